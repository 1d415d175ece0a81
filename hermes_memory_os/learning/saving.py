"""Carries out one run's decisions in one transaction, with one changeset, and marks its turns as read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, update

from hermes_memory_os import dispatch
from hermes_memory_os.accounts.access import is_solo
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Access
from hermes_memory_os.capture import pauses, shadow
from hermes_memory_os.capture.extract.sentence_analysis import share, topic
from hermes_memory_os.capture.guard.graph_tools import QUOTE_CHARS
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.capture.review.proposals import Cause
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.capture.tables import proposals as proposal_rows
from hermes_memory_os.graph import edits, searching, sources, tables, versions
from hermes_memory_os.graph.change import KIND, Change
from hermes_memory_os.graph.naming import name_for
from hermes_memory_os.graph.undo import LEARN
from hermes_memory_os.graph.versions import Draft, Version
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, RULES, Uri
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.learning import cursor, notices
from hermes_memory_os.learning.decisions import Decided
from hermes_memory_os.learning.labels import as_name
from hermes_memory_os.learning.reading import Heard, Reading
from hermes_memory_os.search import feed
from hermes_memory_os.semantic.searching import embed_later
from hermes_memory_os.storage import counters
from hermes_memory_os.text.quoting import clip

Tally = Counter[str]  # of the steps, with "proposed" for those that wait

_LABELS = ("kind", "day", "repeats", "occasions", "keywords")


def save(core: Core, reading: Reading, decisions: Sequence[Decided]) -> Tally | None:
    """None if memory has changed under the model's hands, so that the turns must be read again."""
    settings, namespace = core.config.section(CaptureSettings), reading.namespace
    languages = {message: core.config.language(message.words) for message in reading.new}
    has_others = not is_solo(core)

    def transact(connection: Connection) -> tuple[Tally, int] | None:
        change = Change(connection, namespace, Access(namespace=namespace, author=""))
        if not _still_holds(connection, reading, decisions):
            return None
        run = _Run(change, settings.mode == "limited_auto", has_others)
        for one in decisions:
            run.carry_out(one, languages[one.message] if one.message else Language.EN)
        run.finish(reading, settings.log_days)
        return run.tally, change.counter

    if (saved := core.database.write(transact, namespace)) is None:
        return None
    tally, counter = saved
    after_changes(core, namespace, counter)
    return tally


def after_changes(core: Core, namespace: str, counter: int) -> None:
    core.indexes.analyse(searching.FACTS, namespace, counter)
    embed_later(core, searching.FACTS, [namespace])
    dispatch.graph_changed(core, namespace)


def relabel(change: Change, fact: Version, labelled: Draft) -> None:
    """Labels only help to find a fact, so it gets no new version for them."""
    if labelled != fact.draft:
        values = {name: getattr(labelled, name) for name in _LABELS}
        change.connection.execute(update(tables.versions).where(tables.versions.c.id == fact.id).values(values))
        feed.mark(change.connection, change.namespace, KIND, change.counter, {fact.node_id: True})


def _still_holds(connection: Connection, reading: Reading, decisions: Sequence[Decided]) -> bool:
    namespace = reading.namespace
    if counters.positions(connection, [namespace])[namespace].epoch != reading.epoch:
        return False
    targets = [one.fact for one in decisions if one.fact and one.step != "ignore"]
    current = versions.current(connection, [namespace], [fact.node_id for fact in targets])
    are_unchanged = all(fact.node_id in current and current[fact.node_id].id == fact.id for fact in targets)
    return (
        are_unchanged
        and cursor.are_unread(connection, namespace, reading.ids)
        and not pauses.holds_for(connection, namespace)
    )


class _Run:
    def __init__(self, change: Change, writes: bool, has_others: bool) -> None:
        self._change, self._writes, self._has_others = change, writes, has_others
        self._log: list[shadow.ShadowEntry] = []
        self._changed: list[str] = []
        self._taught: set[str] = set()  # the ids of the turns that gave a fact
        self.tally = Tally()

    def carry_out(self, one: Decided, language: Language) -> None:
        row = one.message.row if one.message else None
        decision: shadow.Decision = "propose" if one.review else "write"
        entry = shadow.ShadowEntry(
            conversation=row.session if row else "",
            turn_id=row.turn_id if row else "",
            mode="limited_auto" if self._writes else "shadow",
            kind="learned",
            text=one.operation.text or (one.fact.content if one.fact else ""),
            decision="ignore" if one.step == "ignore" else decision,
            reason=one.reason if one.step == "ignore" else one.step,
            uri=one.fact.uri if one.fact else "",
        )
        if self._writes and one.message and one.step != "ignore":
            if one.review:
                entry = replace(entry, notice=self._propose(one, one.message, one.review, language))
            else:
                uri, notice = self._write(one, one.message, language)
                entry = replace(entry, uri=uri, notice=notice)
        self.tally["proposed" if entry.decision == "propose" else one.step] += 1
        self._log.append(entry)

    def finish(self, reading: Reading, log_days: int) -> None:
        change, connection = self._change, self._change.connection
        shadow.write(connection, change.namespace, self._log, log_days)
        if not self._writes:  # the turns stay unread, for `learn`
            cursor.dequeue(connection, change.namespace, reading.ids)
            return
        cursor.mark_read(connection, change.namespace, reading.ids)
        if self._changed:
            change.author = ""
            change.record(LEARN, self._changed[0])
        # What the patterns had proposed from these turns now needs no review.
        for waiting in self._proposals("pending", "candidate"):
            if (
                waiting.origin.turn in self._taught
                and Uri.stored(waiting.write.uri).domain != RULES
                and self._covers(waiting)
            ):
                connection.execute(delete(proposal_rows).where(proposal_rows.c.id == waiting.id))

    def _covers(self, waiting: proposals.Proposal) -> bool:
        learned = " ".join(
            entry.text for entry in self._log if entry.turn_id == waiting.origin.turn and entry.decision == "write"
        )
        return share(topic(waiting.write.text), topic(learned)) >= 0.5

    def _write(self, one: Decided, message: Heard, language: Language) -> tuple[str, str]:
        change, fact, row = self._change, one.fact, message.row
        change.author, change.origin, change.said_at = row.author, _origin(change.namespace, one, message), row.said_at
        notice = ""
        if fact and one.step == "confirm":
            relabel(change, fact, one.draft or fact.draft)
            saved = fact
        elif fact:
            was_learned = versions.origins_of(change.connection, [fact.id])[fact.id].via == "learned"
            change.touch([fact.node_id])
            draft = one.draft or replace(fact.draft, valid_until=row.said_at)
            saved = change.write(fact.node_id, fact.uri, draft, fact)
            self._changed.append(saved.uri)
            notice = "" if was_learned else notices.changed(fact, one.draft, language)
        else:
            saved = self._add(one, one.draft or Draft(one.operation.text))
            if notices.is_worth_sharing(one, message, has_others=self._has_others):
                notice = notices.offer_to_share(saved, language)
        if one.step != "end":
            sources.note(change.connection, saved, row.session, row.turn_id)
        self._taught.add(row.turn_id)
        return saved.uri, notice

    def _add(self, one: Decided, draft: Draft) -> Version:
        change = self._change
        for twin in versions.with_text(change.connection, change.namespace, draft.content):
            if not twin.retired_at and not twin.expired:  # which was not among those that the model was shown
                return twin
        folder = change.tree.locate(_folder(one, draft).child("fact"))[0].parent  # which may go by another name
        name = edits.unused_name(change, folder, as_name(one.operation.name) or name_for(draft.content))
        saved = edits.add(change, folder, name, draft).version
        self._changed.append(saved.uri)
        return saved

    def _propose(self, one: Decided, message: Heard, cause: Cause, language: Language) -> str:
        change, write = self._change, _as_write(one, _origin(self._change.namespace, one, message))
        before = proposals.text_before(change.connection, change.namespace, write)
        for earlier in self._proposals("pending") + self._proposals("rejected"):
            is_same_change = (earlier.write.action, earlier.write.uri) == (write.action, write.uri)
            # The patterns may have proposed the rule already, in the person's own words.
            if is_same_change and (
                earlier.origin.turn == message.row.turn_id
                or (earlier.write.text, earlier.before) == (write.text, before)
            ):
                return ""
        if len(self._proposals("pending")) >= proposals.MAX_PENDING:
            return ""
        number = proposals.add(change.connection, change.namespace, message.row.author, write, cause, before=before)
        return notices.waits(proposals.fetch(change.connection, proposal_rows.c.id == number)[0], language)

    def _proposals(self, status: str, *causes: Cause) -> list[proposals.Proposal]:
        wanted = [proposal_rows.c.cause.in_(causes)] if causes else []
        ours = proposal_rows.c.namespace == self._change.namespace, proposal_rows.c.status == status
        return proposals.fetch(self._change.connection, *ours, *wanted)


def _origin(namespace: str, one: Decided, message: Heard) -> Origin:
    row = message.row
    platform, _, room = namespace.removeprefix("room:").partition(":") if message.in_room else ("", "", "")
    if ":" in row.author:
        platform = row.author.partition(":")[0]
    return Origin(
        via="learned",
        platform=platform,
        room=room,
        quote=clip(one.quote, QUOTE_CHARS),
        conversation=row.session,
        turn=row.turn_id,
        project=row.project,
    )


def _folder(one: Decided, draft: Draft) -> Uri:
    if draft.kind == "project" and as_name(draft.project):
        return Uri(DEFAULT_DOMAIN, ("projects", as_name(draft.project)))
    return Uri(DEFAULT_DOMAIN, (as_name(one.operation.topic) or as_name(one.operation.subject) or "notes",))


def _as_write(one: Decided, origin: Origin) -> Write:
    if one.fact and not one.draft:
        return Write("delete", one.fact.uri, origin=origin)
    draft = one.draft or Draft(one.operation.text)
    if one.fact:
        given = {name: value for name, value in asdict(draft).items() if name in _LABELS}
        return Write("update", one.fact.uri, draft.content, labels=given, origin=origin)
    return Write("create", f"{RULES}://", draft.content, origin=origin)
