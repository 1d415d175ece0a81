"""Stands in front of our tools that change memory: gives each change its provenance, or holds it for review."""

from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import Connection

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import SHARED, Access, Scope, holder_of
from hermes_memory_os.capture import notices, pauses, shadow
from hermes_memory_os.capture.compare import support
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.extract.sentence_analysis import is_chinese, is_instruction, redirects, specifics, topic
from hermes_memory_os.capture.guard import secret_guard
from hermes_memory_os.capture.guard.conversations import Conversation, Conversations
from hermes_memory_os.capture.review import proposals, readback
from hermes_memory_os.capture.review.proposals import CAUSES, Cause
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph import versions
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.tree import Tree
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import Result, model_call
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.uri import RULES, Uri
from hermes_memory_os.kernel.writes import Held, Origin, Write
from hermes_memory_os.storage.schema import now
from hermes_memory_os.text.quoting import clip
from hermes_memory_os.text.secrets import mask_secrets

QUOTE_CHARS = 300
_NAME_WORDS = 5


@dataclass(frozen=True)
class Grounds:
    """What a change is judged against."""

    said: list[str]  # the person's last few messages, newest first
    today: date
    origin: Origin

    @classmethod
    def of(cls, core: Core, scope: Scope, conversation: Conversation, turn: str) -> "Grounds":
        conversations = core.service(Conversations)
        outside = conversations.sources(scope, conversation)
        place = {"conversation": conversation.id, "turn": turn, "project": conversation.project}
        origin = Origin.of(scope, via="tool", outside=outside, **place)
        return cls(conversations.said(scope, conversation), now().astimezone(core.config.timezone).date(), origin)

    @property
    def latest(self) -> str:
        return self.said[0] if self.said else ""

    @property
    def doubt(self) -> Cause | None:
        """Why every change needs the person's words, if it does. A subagent may mistake what it reads for them."""
        if self.origin.outside:
            return "outside"
        return "subagent" if self.origin.run == "subagent" else None

    def quoting(self, words: str) -> Origin:
        return replace(self.origin, quote=clip(mask_secrets(words), QUOTE_CHARS))


@dataclass(frozen=True)
class _Target:
    is_rule: bool
    texts: list[str]  # of the facts that the change touches


def before_write(core: Core, scope: Scope, write: Write, prompt: Prompt | None) -> Write | Held:
    access = core.access(scope)
    if write.shared and not access.writes_shared and write.action != "create":
        return write  # which the graph refuses
    if model_call.get():
        secret_guard.check(core, scope, write)
    cause = _lack_of_rights(access, write)
    if prompt is not None and not scope.client:  # a client's changes are judged in `mcp_server`
        if write.action in ("create", "update") and pauses.is_paused(core, scope):
            raise pauses.refusal()
        conversation = core.service(Conversations).begin(scope, prompt)
        grounds = Grounds.of(core, scope, conversation, prompt.turn_id)
        namespace = SHARED if write.shared else access.namespace
        target = core.database.read(lambda connection: _target(connection, namespace, write), namespace)
        write, doubt = _judge(write, target, grounds, own_notes=bool(access.job) and not cause)
        cause = cause or doubt
    if cause == "share" and write.origin:
        write = replace(write, origin=_for_the_owner(write.origin))
    if cause is None:
        return write
    try:
        changes = readback.rehearse(core, SHARED if write.shared else holder_of(access.namespace), write)
    except MemoryOSError as error:
        if error.code != "not_found" or access.job:
            raise
        changes = False
    if not changes and not _lack_of_rights(access, write):
        return write  # nothing will come of it, and the tool says why
    return Held(hold(core, scope, write, cause, typed=prompt.said if prompt else None))


def hold(
    core: Core, scope: Scope, write: Write, cause: Cause, *, typed: str | None, before: str | None = None
) -> Result:
    """File the proposal, and return the tool's answer. With `typed`, the reply tells the person too."""
    if write.action == "alias":
        write = _rule_as_a_copy(Graph(core, scope), write)
    proposal = proposals.propose(core, scope, write, cause, before=before)
    origin = write.origin or Origin()
    entry = shadow.ShadowEntry(
        conversation=origin.conversation,
        turn_id=origin.turn,
        mode=core.config.section(CaptureSettings).mode,
        kind="tool",
        text=write.text or write.action,
        decision="propose",
        reason=cause,
        uri=proposal.uri,
        notice="" if typed is None else notices.proposed(proposal, core.config.language(typed)),
    )
    shadow.add(core, scope, entry)
    return {
        "saved": False,
        "proposal": proposal.id,
        "note": f"Not saved: {CAUSES[cause].en}. It waits as proposal {proposal.id}, which only a person can approve "
        "(/mem review). Say so, and do not try another way.",
    }


def _rule_as_a_copy(graph: Graph, alias: Write) -> Write:
    """A proposed alias shows no text, and its fact could be reworded while it waits."""
    namespace = SHARED if alias.shared else holder_of(graph.access.namespace)
    name, _ = graph.read(lambda connection, _: Tree(connection, namespace).locate(Uri.stored(alias.text)))
    entry = graph.find(Uri.stored(alias.uri), shared=alias.shared)
    if name.domain != RULES or not entry or not entry.version:
        return alias
    text = graph.for_model(entry.version).content
    return replace(alias, action="create", uri=str(name.parent), title=name.name, text=text)


def labelled(write: Write, grounds: Grounds, quote: str) -> Write:
    """A finding from outside, as a plain fact that names its source."""
    outside = grounds.origin.outside
    source = next((source for source in reversed(outside) if "://" in source), outside[-1])
    label = f"（来源：{source}）" if is_chinese(write.text) else f" (source: {source})"
    remarks = {"source": source, "note": "Saved, and labelled with its source. Say so."}
    return replace(
        write, text=write.text + label, priority=0, disclosure="", origin=grounds.quoting(quote), remarks=remarks
    )


def is_finding(text: str) -> bool:
    return not is_instruction(text) and not redirects(text)


def _lack_of_rights(access: Access, write: Write) -> Cause | None:
    if write.shared and not access.writes_shared:
        return "share"
    try:
        access.check_write(str(write.target))
    except MemoryOSError:
        return "cron"
    return None


def _for_the_owner(origin: Origin) -> Origin:
    """The owner learns whether a share rests on outside content, but not what else was said or read."""
    sites = ("/".join(source.split("/")[:3]) for source in origin.outside if not origin.quote)
    return replace(origin, quote="", project="", outside=tuple(dict.fromkeys(sites)))


def _judge(write: Write, target: _Target, grounds: Grounds, *, own_notes: bool) -> tuple[Write, Cause | None]:
    # Nobody speaks in a cron job, and its notes reach only its own later runs.
    is_doubted = bool(grounds.origin.outside if own_notes else grounds.doubt)
    sets_a_rule = target.is_rule and write.action not in ("delete", "purge", "keyword")
    needs_the_persons_words = is_doubted or sets_a_rule
    quote = _support(write, target, grounds, loosely=not is_doubted)
    judged = replace(write, origin=grounds.quoting(quote))
    if quote or not needs_the_persons_words:
        return judged, None
    if not is_doubted:
        return judged, "rule"
    if not grounds.origin.outside:
        return judged, "subagent"
    if not target.is_rule and not write.shared and is_finding(f"{write.text}\n{_spoken(write.target)}"):
        if own_notes:
            return (labelled(write, grounds, "") if write.action in ("create", "update") else judged), None
        asked = write.action == "create" and support.asks_to_keep_findings(write.text, grounds.said, grounds.today)
        if asked:
            return labelled(write, grounds, asked), None
    return judged, "outside"


def _support(write: Write, target: _Target, grounds: Grounds, *, loosely: bool) -> str:
    """The person's words that bear the change out; "" if there are none."""
    said, today, latest = grounds.said, grounds.today, grounds.latest
    if not loosely and _hides_words_in_its_name(write, said):
        return ""
    match write.action:
        case "update" if target.texts and not loosely:
            if write.text == target.texts[0]:  # only its options change, and an end date can hide it
                return support.asks_to_remove(target.texts, latest)
            return support.replaces(target.texts[0], write.text, said, today)
        case "update" if target.texts:
            quote = support.stated(write.text, said, today, known=target.texts[0], loosely=True)
            return latest if not quote and write.text == target.texts[0] else quote
        case "create" | "update":
            return support.stated(write.text, said, today, loosely=loosely)
        case "delete" | "purge":
            return support.asks_to_remove(target.texts, latest)
        case "restore":
            return support.asks_to_restore(target.texts, latest)
        case "alias" if target.is_rule:
            return support.stated("\n".join(target.texts), said, today, loosely=loosely)
    return support.stated(Uri.stored(write.text).name if write.action == "alias" else write.text, said, today)


def _hides_words_in_its_name(write: Write, said: list[str]) -> bool:
    """A fact's name and its disclosure are shown to the model too, so a page could put its words there."""
    name = _spoken(write.target) if write.action == "create" else ""
    heard = " ".join([*said, write.text])
    if write.action == "alias":  # whose text is the name
        name, heard = _spoken(Uri.stored(write.text)), " ".join(said)
    addresses = {found for found in specifics(f"{name}\n{write.disclosure or ''}") - specifics(heard) if "." in found}
    unheard = [word for word in topic(name) if word not in topic(heard)]
    return bool(addresses) or is_instruction(name) or sentence_analysis.weight(unheard) > _NAME_WORDS


def _spoken(uri: Uri) -> str:
    return ", ".join(uri.segments).replace("-", " ").replace("_", " ")


def _target(connection: Connection, namespace: str, write: Write) -> _Target:
    tree = Tree(connection, namespace)
    uri, place = tree.locate(write.target)
    if write.action == "create":
        parent = tree.original(place) if place and not write.title else uri
        return _Target(RULES in (uri.domain, parent.domain, write.target.domain), [])
    if write.action == "purge":
        return _Target(False, [proposals.text_before(connection, namespace, write)])
    if write.action == "restore":
        gone = versions.ever_at(connection, namespace, uri)[:1]
        return _Target(uri.domain == RULES, [version.content for version in gone])
    places = [*([place] if place else []), *(tree.subtree(uri) if write.action == "delete" else [])]
    facts = versions.current(connection, [namespace], [place.node_id for place in places if place.node_id])
    # An alias under rules:// makes a rule of a fact that is filed elsewhere.
    names = [str(uri), *(tree.names(place.node_id) if place and place.node_id else [])]
    if write.action == "alias":
        names = [str(tree.locate(Uri.stored(write.text))[0])]
    return _Target(any(Uri.stored(name).domain == RULES for name in names), [fact.content for fact in facts.values()])
