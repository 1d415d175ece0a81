"""From a candidate to what is done with it. Nothing here changes anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.capture.compare import conflicts, slots
from hermes_memory_os.capture.compare.conflicts import Known
from hermes_memory_os.capture.extract import relative_dates, sentence_analysis
from hermes_memory_os.capture.extract.cues import about_people, corrections
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.sentence_analysis import is_chinese, plain, share, topic, values
from hermes_memory_os.capture.review.proposals import Cause
from hermes_memory_os.capture.shadow import Decision
from hermes_memory_os.graph import searching
from hermes_memory_os.graph.dates import parse_moment
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.secrets import MASK

_NEIGHBOURS = 12
_PARENTS = {"rule": f"{RULES}://", "preference": "core://preferences"}
_DAY = lazy_regex(r"\d{4}-\d\d-\d\d")
SIGNED = lazy_regex(r"\[[^\]\n]{1,100}\] ")


@dataclass(frozen=True)
class Ruling:
    decision: Decision
    reason: str
    write: Write | None = None
    cause: Cause = "candidate"
    replaces: Known | None = None


def decide(
    graph: Graph, candidate: Candidate, *, speaker: str = "", context: str = "", apart: Sequence[str] = ()
) -> Ruling:
    """Facts that say one of the texts in `apart` are left out of account."""
    if candidate.kind == "noise":
        return Ruling("ignore", candidate.why_noise)
    if MASK in candidate.text:
        return Ruling("fail" if candidate.asked or candidate.kind == "correction" else "ignore", "secret")
    known = [fact for fact in _neighbours(graph, candidate, context) if fact.text not in apart]
    settled = conflicts.settle(candidate, known, speaker=speaker, context=context)
    if settled.outcome == "duplicate":
        return Ruling("ignore", "duplicate", replaces=settled.fact)
    end = parse_moment("until", candidate.until, graph.zone).isoformat() if candidate.until else None
    parent = "core://plans" if end else _PARENTS.get(candidate.kind, "core://notes")
    write = Write("create", parent, _signed(graph, candidate.whole or candidate.text, speaker), valid_until=end)
    if settled.fact:
        text, end = _signed(graph, settled.text, speaker), _end_after(graph, candidate, settled.fact, settled.text)
        write = Write("update", settled.fact.uri, text, valid_until=end)
    if settled.outcome == "doubt":
        return Ruling("propose", "conflict", write, "conflict", settled.fact)
    if write.target.domain == RULES and sentence_analysis.waives_confirmation(write.text):
        return Ruling("propose", "waiver", write, "waiver")
    if settled.outcome == "supersede":
        return Ruling("write", "correction", write, replaces=settled.fact)
    if not candidate.lasting:
        return Ruling("ignore", "nothing_to_correct")
    if candidate.asked:
        return Ruling("write", "request", write)
    if candidate.kind == "correction" and corrections.CORRECTING.match(plain(candidate.quote)):
        return Ruling("write", "correction", write)
    return Ruling("propose", "in_passing", write)


def saved_by_model(candidates: Sequence[Candidate], saved: Sequence[str]) -> set[Candidate]:
    """`saved` are the model's texts. One in the other language that is like no candidate counts as a translation."""

    def alike(candidate: Candidate, text: str) -> bool:
        ours, theirs = topic(candidate.text), topic(text)
        return max(share(ours, theirs), share(theirs, ours)) >= 0.5

    real = [candidate for candidate in candidates if candidate.kind != "noise"]
    matched = {candidate for candidate in real if any(alike(candidate, text) for text in saved)}
    spare = [text for text in saved if not any(alike(candidate, text) for candidate in real)]
    for candidate in sorted(set(real) - matched, key=lambda candidate: (not candidate.asked, real.index(candidate))):
        other_language = (text for text in spare if is_chinese(text) != is_chinese(candidate.text))
        if translation := next(other_language, None):
            spare.remove(translation)
            matched.add(candidate)
    return matched


def _end_after(graph: Graph, candidate: Candidate, fact: Known, text: str) -> str | None:
    """The `Write.valid_until` of a corrected fact. A moved plan ends on its new day, and a lasting fact never."""
    last_day = candidate.until
    if text != candidate.text or (fact.ends and not last_day):
        days = set(_DAY.findall(" ".join(relative_dates.split(text)[1].values())))
        if not fact.ends or _days_of(text) == _days_of(fact.text):
            return None
        last_day = max(days) if days - set(_DAY.findall(fact.text)) else ""
    return parse_moment("until", last_day, graph.zone).isoformat() if last_day else ""


def _days_of(text: str) -> list[set[str]]:
    return [value.senses for value in values(text) if value.kind in ("date", "weekday")]


def _neighbours(graph: Graph, candidate: Candidate, context: str) -> list[Known]:
    """The chat's own facts that are in force. In a room, "I" is somebody else in another person's fact."""
    hints = context if candidate.kind == "correction" else ""
    query = f"{candidate.text} {candidate.old} {slots.other_words(candidate.text)} {hints}"
    facts = [hit.version for hit in searching.find(graph.core, [graph.access.namespace], query, _NEIGHBOURS)]
    known = []
    for fact in facts:
        signed = SIGNED.match(fact.content) if _in_room(graph) else None
        is_rule = Uri.stored(fact.uri).domain == RULES
        is_someone_elses = signed and fact.author != graph.access.author
        if fact.expired or is_someone_elses or (candidate.kind == "rule" and not is_rule):
            continue
        text = fact.content[signed.end() :] if signed else fact.content
        known.append(Known(fact.uri, text, ends=fact.valid_until is not None, is_labelled=bool(fact.kind)))
    return known


def _signed(graph: Graph, text: str, speaker: str) -> str:
    """In a room, a text that says "I" gets the speaker's name in front."""
    name = " ".join((speaker or graph.access.author).replace("]", ")").split())[:100]
    needs_a_name = _in_room(graph) and about_people.FIRST_PERSON.search(plain(text))
    return f"[{name}] {text}" if name and needs_a_name else text


def _in_room(graph: Graph) -> bool:
    return graph.access.namespace.startswith("room:")
