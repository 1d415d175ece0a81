"""Small words that a topic leaves out, but that can turn a statement round: "in" for "on", 后 for 前."""

from bisect import bisect
from typing import NamedTuple

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.extract.cues import corrections
from hermes_memory_os.capture.extract.sentence_analysis import blanked, plain, share, topic, values
from hermes_memory_os.text.normalise import HAN
from hermes_memory_os.text.remembering import remembered

# The words of a family can take each other's place. Those joined by a slash mean the same.
_FAMILIES = {
    "preposition": """on/onto/upon in/into/inside at to/towards/toward from for by with without of off out outside up
        down over/above under/below/beneath/underneath behind in_front_of beside/next_to near opposite between among
        before after until/till since during through across around/about within against except via per""",
    "conjunction": "and/和/与/及/跟 or/或/或者 but if/如果 unless/除非 when while because/因为 so/所以",
    "amount": """all each any some both either only/只 most/最 least more/更 less/fewer once twice always usually
        sometimes""",
    "person": "he/him/his/他 she/her/hers/她 they/them/their/他们/她们",
    "tense": "is/are/am was/were will_be",
    "modal": "can/may/能/可以 could/might/可能 should/应该 must/必须 will/would",
    "介词": "在 从 到 向/往 给 被 把 让",
    "方位": "前 后 上 下 里/内/中 外 左 右 旁",
}
# A statement can gain one of these and still say the same.
_OPTIONAL = frozenset({"on", "in", "at", "to", "of", "and", "is", "each", "he", "she", "they", "在", "里"})
_SENSES = {
    word.replace("_", " "): (family, alike.partition("/")[0])
    for family, words in _FAMILIES.items()
    for alike in words.split()
    for word in alike.split("/")
}
_LONGEST_FIRST = sorted(_SENSES, key=len, reverse=True)
_ENGLISH = "|".join(word for word in _LONGEST_FIRST if word.isascii())
_CHINESE = "|".join(word for word in _LONGEST_FIRST if not word.isascii())
_WORD = lazy_regex(
    rf"""(?i)[之以]?(?P<side>[前后上下里内中外左右旁])[面边头侧]?"""
    rf"""|(?P<small>(?a:(?<![\w-])(?:{_ENGLISH})(?![\w'-]))|{_CHINESE})|[{HAN}]|[^\W{HAN}]+"""
)
_BETWEEN_CLAUSES = lazy_regex(r"([，；。;\n]|[,.] | and | but )")
_PREPOSITIONS = "|".join(word for word in _LONGEST_FIRST if _SENSES[word][0] == "preposition")
LEADING_PREPOSITION = lazy_regex(rf"(?i)(?:{_PREPOSITIONS}) ")
TRAILING_PREPOSITION = lazy_regex(rf"(?i)\b(?:{_PREPOSITIONS}) (?:(?:an?|the|my|our) )?$")


class SmallWord(NamedTuple):
    start: int
    end: int
    family: str
    sense: str
    before: str  # the nearest word with a sense of its own, or the kind of a value
    after: str

    @property
    def anchor(self) -> str:
        """What it belongs to: the mat in "on the mat" and in 垫子上, and the heating in "the heating is on"."""
        follows_it = self.family in ("方位", "tense")
        return (self.before or self.after) if follows_it else (self.after or self.before)

    def stands_for(self, other: "SmallWord") -> bool:
        return (self.family, self.anchor) == (other.family, other.anchor)


@remembered
def found_in(text: str) -> list[SmallWord]:
    """Not the "to" of "moved to", which only says that there was a change, nor the 上 of 上午八点."""
    shape = corrections.CHANGED.sub(lambda found: " " * len(found[0]), plain(text))
    weighty = []  # each value and each word with a sense of its own, by its position
    for value in values(text):
        shape = blanked(shape, value.start, value.end)
        weighty.append((value.start, value.kind))
    small = []
    for word in _WORD.finditer(shape):
        if sense := _SENSES.get((word["side"] or word["small"] or "").lower()):
            small.append((word, sense))
        elif senses := topic(word[0]):
            weighty.append((word.start(), senses[0]))
    weighty.sort()
    places, units = [start for start, _ in weighty], ["", *(unit for _, unit in weighty), ""]
    found = []
    for word, sense in small:
        place = bisect(places, word.start())
        found.append(SmallWord(*word.span(), *sense, before=units[place], after=units[place + 1]))
    return found


def without(text: str, *, only_at_values: bool = False) -> str:
    """With spaces in their place."""
    kinds = {value.kind for value in values(text)}
    for word in found_in(text):
        if word.anchor in kinds or not only_at_values:
            text = blanked(text, word.start, word.end)
    return text


def swapped(saved: str, said: str) -> str:
    """`saved`, with each small word of `said` in place of another one that stands at the same word."""
    clauses, subject = _BETWEEN_CLAUSES.split(saved), topic(without(said))
    meant = [place for place, clause in enumerate(clauses) if share(subject, topic(clause)) == 1]
    if len(meant) != 1:
        return _swapped(saved, said)
    # One pill may be taken before dinner, and another after it.
    clauses[meant[0]] = _swapped(clauses[meant[0]], said)
    return "".join(clauses)


def _swapped(saved: str, said: str) -> str:
    ours, theirs = found_in(said), found_in(saved)
    fresh = _beyond(ours, theirs)
    stale = _beyond(theirs, ours) if fresh else []
    swaps = {}
    for new in fresh:
        rivals = [old for old in stale if old.stands_for(new) and old not in swaps]
        closest = [old for old in rivals if (old.before, old.after) == (new.before, new.after)] or rivals
        if len(closest) == 1:
            swaps[closest[0]] = said[new.start : new.end]
    for old in sorted(swaps, reverse=True):
        word = swaps[old].capitalize() if saved[old.start].isupper() else swaps[old].lower()
        saved = saved[: old.start] + word + saved[old.end :]
    return saved


def adds_one(saved: str, said: str) -> bool:
    """Whether `said` has a small word, such as "only", that `saved` lacks."""
    return bool({word.sense for word in found_in(said)} - {word.sense for word in found_in(saved)} - _OPTIONAL)


def contrast(right: str, wrong: str) -> bool:
    """Whether `wrong` is little more than another small word for `right`: "after dinner, not before"."""
    rivals = (new.family == old.family and new.sense != old.sense for new in found_in(right) for old in found_in(wrong))
    return any(rivals) and set(topic(without(wrong))) <= set(topic(right))


def _beyond(ours: list[SmallWord], theirs: list[SmallWord]) -> list[SmallWord]:
    known = {(word.sense, word.anchor) for word in theirs}
    return [word for word in ours if (word.sense, word.anchor) not in known]
