"""Where a model's quotation stands in a message, and whether it asserts anything there."""

import re

from hermes_memory_os.capture.extract.cues import about_people
from hermes_memory_os.capture.extract.sentence_analysis import is_question, pattern, plain, unquoted
from hermes_memory_os.text.normalise import HAN, fold

# A clause ends at a mark, before a word that begins another, or at the space that many type for a comma in Chinese.
_GIVEN = r"~(?:given|since|considering|seeing~as|now~that|as)~(?=(?:that~)?(?:i|we|my|our)\b)"
_CLAUSE = pattern(rf"(?:(?![,;。!?\n]|[.:]~|~(?:so|but|because)~|{_GIVEN}|(?<=[{HAN}])~(?=[{HAN}])).)+[?]?")
# A statement that runs into a question with no mark between them: "我怀孕了|可以喝咖啡吗"
_RUNS_INTO_A_QUESTION = pattern(
    r"""(?:(?!是不是|有没有|会不会|是否|[能可]).)+?(?:过敏|了|(?:在[吃服用打喝]|[有是得患]|不[吃喝])[^能可不没]{2,12}?)
    (?=(?:还|那|请问)?(?:能|可以|可不可以|要不要|该|应该|需要|适合|会不会|是不是|有没有|有什么|怎么))"""
)
# It hands over what stands before it: "Translate that into French"
_TO_BE_TRANSLATED = pattern(
    r"""(?:\b(?:translate|rephrase|rewrite|proofread)~(?:that|this|it|the~above)\b
    | \b(?:say|put|write)~(?:that|this|it)~in(?:to)?~(?-i:[A-Z]|\w+(?:ish|ese|ench|man|ian)\b)
    | (?:这句|这段|上面|以上)[^,。]{0,8}(?:翻译|翻成|译成|怎么说)
    | (?:^|[,。~])(?:请|帮我)?翻译?成.[语文])[^:\n]{0,40}$"""
)
_YES_OR_NO = pattern(
    r"""^\W*(?:is|are|am|was|were|do|does|did|can|could|would|should|shall|will|have|has)~
    | [吗么]\W*$ | 是不是|有没有|能不能|要不要|会不会|是否"""
)
_REASON = pattern(r"\W*(?:given|since|considering|seeing~as|now~that|as|because)~(?:that~)?(?:i|we|my|our)\b")
_MOST_OF_A_CLAUSE = 0.7
# "If I moved to Rome", "要是我搬去上海"
_SUPPOSING = pattern(r"^\W*(?:(?:and|so|but)~)?(?:if|what~if|suppose|imagine|i~wish)\b|如果|假如|要是|万一|假设")
_POSSESSIVE = pattern(r"\b(?:my|our)\b|我(?:的|们的?|家|[爸妈儿女老])|咱")
_ASKS = pattern(r"^\W*(?:whats|hows|wheres|any(?:one)?~know)\b")


def find_quote(quote: str, words: str) -> re.Match[str] | None:
    """Where it stands in `plain(words)`. Case, spaces and punctuation may differ."""
    parts = re.findall(r"\d+(?:[.:]\d+)*|[^\W_]", plain(quote))
    if sum(2 if not part.isascii() else len(part) for part in parts) < 4:
        return None
    body = r"[\W_]{0,4}".join(map(re.escape, parts))
    return re.search(rf"(?<![a-z\d]){body}(?![a-z\d])" if fold(quote).isascii() else body, plain(words), re.IGNORECASE)


def clauses(words: str) -> list[re.Match[str]]:
    shape, found = plain(words), list[re.Match[str]]()
    for clause in _CLAUSE.finditer(shape):
        premise = _RUNS_INTO_A_QUESTION.match(shape, *clause.span()) if is_question(clause[0].strip()) else None
        found += [premise, *_CLAUSE.finditer(shape, premise.end(), clause.end())] if premise else [clause]
    return found


def asks_yes_or_no(clause: str) -> bool:
    return is_question(clause.strip()) and _YES_OR_NO.search(clause) is not None


def is_only_asked(quote: re.Match[str], words: str) -> bool:
    """A part of an open question is taken for granted by it: "How far is the coast from here in Leeds?"."""
    touched = clauses_at(quote, words)
    if not all(_is_asked(clause) for clause in touched):
        return False
    if any(_YES_OR_NO.search(clause) for clause in touched):
        return not _POSSESSIVE.search(quote[0]) or _covers(quote, touched)
    return _covers(quote, touched) and not _POSSESSIVE.search(quote[0])


def _is_asked(clause: str) -> bool:
    """The mark of "Any ideas, given that I am vegan?" belongs to the clause before."""
    return not _REASON.match(clause) and bool(is_question(clause.strip()) or _ASKS.match(clause))


def is_handed_over(quote: str, said: str) -> bool:
    """`said` is the whole message, with the request that `own_statements` leaves out."""
    found = find_quote(quote, said)
    return bool(found and _TO_BE_TRANSLATED.search(plain(said), found.end()))


def _covers(quote: re.Match[str], touched: list[str]) -> bool:
    return len(quote[0]) >= _MOST_OF_A_CLAUSE * len("".join(touched).strip())


def is_only_supposed(quote: re.Match[str], words: str) -> bool:
    return any(_SUPPOSING.search(clause) for clause in clauses_at(quote, words)[:1])


def is_anothers_words(quote: re.Match[str], words: str) -> bool:
    """An "I" between quotation marks is not the speaker."""
    is_in_marks = set(unquoted(words)[quote.start() : quote.end()]) == {"□"}
    return is_in_marks and about_people.FIRST_PERSON.search(_stretch_in_marks(quote, words)) is not None


def _stretch_in_marks(quote: re.Match[str], words: str) -> str:
    stretches = re.finditer("□+", unquoted(words))
    return next(plain(words)[one.start() : one.end()] for one in stretches if one.end() > quote.start())


def clauses_at(quote: re.Match[str], words: str) -> list[str]:
    return [one[0] for one in clauses(words) if one.start() < quote.end() and one.end() > quote.start()]
