"""The write pipeline: a turn's words go into the job table, and a job writes, proposes or ignores each candidate."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import notices, rulings, shadow
from hermes_memory_os.capture.extract.extractor import Candidate
from hermes_memory_os.capture.extract.own_words import MAX_CHARS
from hermes_memory_os.capture.extract.sentence_analysis import specifics, topic
from hermes_memory_os.capture.guard import secret_guard
from hermes_memory_os.capture.guard.conversations import Conversation, Conversations
from hermes_memory_os.capture.guard.graph_tools import QUOTE_CHARS
from hermes_memory_os.capture.review import approvals, proposals, provenance, readback
from hermes_memory_os.capture.rulings import Ruling
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph.change import Change
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.runner import JobKind, Runner
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.storage import jobs
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import MASK, mask_secrets

_CONTEXT_CHARS = 200
_TEMPORARY_ERRORS = frozenset({"store_unavailable", "outcome_unknown", "bad_config"})  # worth another try


def words_of(prompt: Prompt) -> str:
    """Cut only after masking, since half a secret would not be recognised."""
    storable = prompt.said[: 2 * MAX_CHARS].replace("\x00", " ").encode(errors="replace").decode()
    return mask_secrets(storable)[:MAX_CHARS]


def day_of(core: Core, prompt: Prompt) -> date:
    return prompt.time.astimezone(core.config.timezone).date()


def enqueue(core: Core, scope: Scope, prompt: Prompt, conversation: Conversation, candidates: list[Candidate]) -> None:
    settings, namespace = core.config.section(CaptureSettings), core.access(scope).namespace
    outside = core.service(Conversations).sources(scope, conversation)
    earlier = "".join(core.service(Conversations).said(scope, conversation)[1:2])  # the person's previous message
    saved_by_model = [attempt.text for attempt in conversation.attempts if not attempt.failure]
    place = {"conversation": prompt.conversation, "turn": prompt.turn_id, "project": prompt.project}
    origin = Origin.of(scope, via="capture", outside=outside, **place)
    # A reply that may repeat a page must not choose which fact a correction replaces.
    last = [] if outside else prompt.history[-1:]
    replies = [message["content"] for message in last if message.get("role") == "assistant"]
    corrects = any(candidate.kind == "correction" for candidate in candidates)
    payload = {
        "scope": asdict(scope),
        "origin": origin.stored(),
        "mode": settings.mode,
        "language": core.config.language(prompt.said).value,
        "speaker": prompt.speaker,
        "saved": [clip(mask_secrets(text), QUOTE_CHARS) for text in saved_by_model],
        "context": " ".join(mask_secrets(text)[:_CONTEXT_CHARS] for text in (earlier, *replies)) if corrects else "",
        "candidates": [asdict(candidate) for candidate in candidates],
    }
    core.service(Runner).enqueue(CAPTURE, namespace, payload)


def _capture(core: Core, job: jobs.Job) -> None:
    """Safe to repeat: what was written is then a duplicate, and what was proposed is already waiting."""
    turn = job.payload
    candidates, origin = [Candidate(**candidate) for candidate in turn["candidates"]], Origin.load(turn["origin"])
    graph = Graph(core, Scope(**turn["scope"]))
    # Since the job was queued, the account may have been unlinked, or these words forgotten.
    if graph.access.namespace != job.namespace or not core.database.read(partial(jobs.exists, job=job), job.namespace):
        return
    by_model = rulings.saved_by_model(candidates, turn["saved"])
    for candidate in candidates:
        if candidate in by_model and MASK not in candidate.text:
            ruling = _beside_the_model(graph, candidate, turn)
        else:
            ruling = rulings.decide(graph, candidate, speaker=turn["speaker"], context=turn["context"])
        if ruling.write and ruling.reason == "in_passing" and approvals.was_rejected(core, graph.scope, ruling.write):
            ruling = Ruling("ignore", "rejected_before")
        entry = shadow.ShadowEntry(
            conversation=origin.conversation,
            turn_id=origin.turn,
            mode=turn["mode"],
            kind=candidate.kind,
            text=candidate.text,
            decision=ruling.decision,
            reason=ruling.reason,
            uri=ruling.replaces.uri if ruling.replaces else "",
        )
        if turn["mode"] == "limited_auto":
            quoted = replace(origin, quote=clip(candidate.quote, QUOTE_CHARS))
            entry = _carry_out(graph, candidate, ruling, quoted, entry, Language(turn["language"]))
        shadow.add(core, graph.scope, entry)


CAPTURE = JobKind("capture", _capture)


def _beside_the_model(graph: Graph, candidate: Candidate, turn: Mapping[str, Any]) -> Ruling:
    """A model that saves a correction as a new fact, or in its own notes, leaves the old value standing."""
    if candidate.kind != "correction":
        return Ruling("ignore", "saved_by_model")
    stale = rulings.decide(graph, candidate, speaker=turn["speaker"], context=turn["context"], apart=turn["saved"])
    if stale.reason != "correction" or not stale.replaces or not stale.write:
        return Ruling("ignore", "saved_by_model")
    saved = [hit.version for text in turn["saved"] for hit in graph.search(text, 5) if hit.version.content == text]
    if any(one.origin.via != "notes" for one in provenance.of_versions(graph, saved)):
        return Ruling("propose", "conflict", Write("delete", stale.replaces.uri), "conflict", stale.replaces)
    # A note that says all that the corrected fact would say takes its place. Its text is for the notice.
    note = next((fact.content for fact in saved if _says_all_of(fact.content, stale.write.text)), "")
    return replace(stale, write=Write("delete", stale.replaces.uri, note)) if note else stale


def _says_all_of(text: str, other: str) -> bool:
    return set(topic(other)) <= set(topic(text)) and specifics(other) <= specifics(text)


def _carry_out(
    graph: Graph, candidate: Candidate, ruling: Ruling, origin: Origin, entry: shadow.ShadowEntry, language: Language
) -> shadow.ShadowEntry:
    # Somebody who asked, corrected or laid down a rule expects it to hold, and is told what happened.
    corrects = candidate.kind == "correction" and ruling.reason != "in_passing"
    expects = candidate.asked or corrects or candidate.kind == "rule"
    if ruling.write is None:
        if expects and candidate.kind == "correction" and ruling.replaces:
            return replace(entry, notice=notices.unchanged(ruling.replaces.text, language))
        refusal = notices.not_saved(secret_guard.FOR_THE_PERSON, language)
        return replace(entry, notice=refusal) if ruling.decision == "fail" else entry
    write = replace(ruling.write, origin=origin)
    try:
        if ruling.decision == "propose":
            proposal = proposals.propose(graph.core, graph.scope, write, ruling.cause)
            return replace(entry, uri=proposal.uri, notice=notices.proposed(proposal, language) if expects else "")
        uri, result = readback.apply(graph, write, ruling.reason, first=partial(_check_unchanged, ruling))
        if not result.ok:
            raise readback.missed(result)
    except MemoryOSError as error:
        if error.code in _TEMPORARY_ERRORS:
            raise
        notice = notices.not_saved(error, language) if expects else ""
        return replace(entry, decision="fail", reason=error.code, notice=notice)
    notice = notices.saved(write.text, language, replaced=ruling.replaces.text if ruling.replaces else "")
    return replace(entry, uri=uri, notice=notice)


def _check_unchanged(ruling: Ruling, change: Change) -> None:
    if ruling.replaces and ruling.write:
        present = proposals.text_before(change.connection, change.namespace, ruling.write)
        if not present.endswith(ruling.replaces.text):
            raise MemoryOSError(
                "stale", "The fact was changed at the same moment. Say it again.", "这条事实刚被改动过，请再说一次。"
            )
