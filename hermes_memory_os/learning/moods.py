"""Whether a fact rests on words that assert nothing, whichever other words the model quotes for it."""

from collections.abc import Callable

from hermes_memory_os.capture.extract.cues import about_people
from hermes_memory_os.capture.extract.sentence_analysis import pattern, plain
from hermes_memory_os.learning import quotes
from hermes_memory_os.learning.grounding import rests_on_what_is_cut

# A question takes these for granted: "Is my peanut allergy a problem?", "我儿子能去吗"
_GRANTED = pattern(
    rf"""\b(?:with|for|on|to|of|about|in|at|from)~(?:my|our)(?:~[\w'-]+){{1,3}}
    | \b(?:my|our)~[\w'-]+(?:~(?!(?:ha(?:ve|s|d)|be|is|get|got|need|still|really|a|an|the|to|in|\w+ic|\w+ing)\b)
    [\w'-]+(?=~\w))?(?:~(?:allergy|intolerance))? | (?:{about_people.KIN.pattern}) | 我的.{{2,4}}"""
)
_IS_A_REQUEST = pattern(r"\b(?:can|could|would|will|do)~you\b|\b(?:is|are)~there\b|帮我|推荐")
_SUPPOSES_OF_THEMSELVES = pattern(r"\b(?:if|suppose|imagine|wish)~(?:i|we)\b.*|(?:如果|假如|要是|万一|假设)我.*")
_IS_OPEN = pattern(
    r"""\b(?:if|when(?:ever)?|unless|whether|would|may|might|consider\w*|wonder\w*|think\w*|ask\w*|wants?|wishes)\b
    | 如果|假如|要是|万一|的话|时[,就]|是否|考虑|可能|想"""
)
_ONCE = pattern(
    r"""(?<!\bam~)(?<!'m~)(?<!\bis~)(?<!\bare~)(?<!\bget~)(?<!\bgot~)\bused~to~(?:(?!~(?:and|now)~).)*
    | (?:以前|曾经|从前)(?:(?!现在|后来|如今).)*"""
)
_IS_PAST = pattern(
    r"\b(?:\w+ed|was|were|had|former\w*|previous\w*|once|ex|no~longer)\b|以前|之前|从前|曾|原[来先]|过(?!敏)"
)
_STILL = pattern(r"\bstill\b|\bagain\b|现在也|现在还|一直|以前就")


def why_not_asserted(text: str, words: str) -> str:
    """As the shadow log has it; "" if the words assert what the sentence needs."""
    if not _IS_OPEN.search(plain(text)):
        if _rests_on(text, words, _without_what_is_asked):
            return "question"
        if _rests_on(text, words, _without_what_is_supposed):
            return "supposed"
    may_be_outdated = not _IS_PAST.search(plain(text)) and not _STILL.search(plain(words))
    return "opposite" if may_be_outdated and _rests_on(text, words, lambda clause: _ONCE.sub(" ", clause)) else ""


def _rests_on(text: str, words: str, asserted_part: Callable[[str], str]) -> bool:
    asserted = " ".join(asserted_part(clause[0]) for clause in quotes.clauses(words))
    return rests_on_what_is_cut(text, words, asserted)


def _without_what_is_asked(clause: str) -> str:
    if not quotes.asks_yes_or_no(clause) or _IS_A_REQUEST.search(clause):
        return clause
    return " ".join(found[0] for found in _GRANTED.finditer(clause))


def _without_what_is_supposed(clause: str) -> str:
    return _SUPPOSES_OF_THEMSELVES.sub(" ", clause)
