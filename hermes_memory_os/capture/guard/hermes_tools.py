"""The same guard for the other ways into memory: Hermes' ``memory`` tool, its files, and our command."""

import json
import re
from collections.abc import Mapping
from typing import Any

from hermes_memory_os.accounts.access import has_owners_files, namespace_of
from hermes_memory_os.base.boundary import attempt
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.capture import notes, pauses
from hermes_memory_os.capture.compare import support
from hermes_memory_os.capture.extract.sentence_analysis import is_instruction
from hermes_memory_os.capture.guard import graph_tools, note_secrets, secret_guard
from hermes_memory_os.capture.guard.conversations import Conversation, Conversations, Handling
from hermes_memory_os.capture.guard.graph_tools import Grounds
from hermes_memory_os.capture.mirror import syncing
from hermes_memory_os.capture.mirror.meaning import NoteEdit
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.normalise import tidy, unstorable
from hermes_memory_os.text.secrets import MASK

_ACTIONS = ("add", "replace", "patch", "remove")
_OUR_COMMAND = r"memory[-_]os\b(?![/\\])[^\n;|&]{0,200}?"
_DECIDING = lazy_regex(rf"{_OUR_COMMAND}\b(?:review\W+(?:ok|no|edit|rollback)|signin)\b")
_CHANGING = lazy_regex(rf"{_OUR_COMMAND}[\s\"'](?:add|undo|import|forget|restore)\b")
_ADDING = lazy_regex(rf"{_OUR_COMMAND}[\s\"']add\b")
_WRITTEN = ("command", "code", "content", "new_string", "patch")  # the arguments that hold what a call would write
_NOTES_FILE = lazy_regex(r"memories[/\\]+(?:MEMORY|USER)\.md", re.IGNORECASE)

_Diversion = tuple[Handling, str]  # what became of an operation, and what the model is told


def refusal_of(core: Core, scope: Scope, call: ToolCall) -> str:
    """What the model is told in place of the call's result; "" if the call may run."""
    text = _command_or_path(call)
    if _DECIDING.search(text) and call.name in ("terminal", "execute_code"):
        return "Only a person decides a proposal. Ask them to use /mem review."
    if not call.conversation or scope.audience == "nobody":
        return ""
    conversations = core.service(Conversations)
    conversation = conversations.get(call.conversation)
    conversations.note_call(conversation, call.name, call.arguments)
    if call.name == "memory":
        return _check_notes(core, scope, call, conversation)
    if _ADDING.search(text) or _NOTES_FILE.search(text):
        written = [str(call.arguments.get(name) or "") for name in _WRITTEN]
        if secret_guard.any_holds_one(core, scope, written):
            return secret_guard.FOR_THE_MODEL
        if any(MASK in part for part in written):
            return note_secrets.HIDES_A_SECRET
    if _CHANGING.search(text) or _NOTES_FILE.search(text):
        if scope.run == "subagent":
            return "A subagent reaches memory only through the memory tools."
        if conversations.sources(scope, conversation):
            return "This conversation has read outside content, so memory is reached only through the memory tools."
    return ""


def follow_call(core: Core, scope: Scope, call: ToolCall) -> None:
    """After a call of Hermes' memory tool. The file shows what came of it: a failed or staged one changed nothing."""
    name, operations = notes.file_of(call.arguments), notes.operations(call.arguments)
    if scope.job or scope.audience == "nobody":
        if holder := OWNER if has_owners_files(core, scope) else namespace_of(core, scope):
            syncing.keep_out_of_graph(core, holder, NoteEdit(file=name, operations=operations))
        return
    conversation = core.service(Conversations).get(call.conversation)
    grounds = Grounds.of(core, scope, conversation, call.turn)
    edit = NoteEdit(
        file=name,
        operations=operations,
        origin=grounds.origin,
        said=grounds.said,
        today=grounds.today,
        short_of_room=name in conversation.full_notes,
    )
    syncing.follow_notes(core, scope, edit)


def _command_or_path(call: ToolCall) -> str:
    if call.name in ("terminal", "execute_code"):
        return str(call.arguments.get("command") or call.arguments.get("code") or "")
    if call.name in ("write_file", "patch"):
        patched = re.findall(r"File: .*", str(call.arguments.get("patch")))
        return " ".join([str(call.arguments.get("path") or ""), *patched])
    return ""


def _check_notes(core: Core, scope: Scope, call: ToolCall, conversation: Conversation) -> str:
    """Notes on the conversation what was done in place of the call, which its result will not show."""
    name, wanted = notes.file_of(call.arguments), notes.operations(call.arguments)
    grounds, texts = Grounds.of(core, scope, conversation, call.turn), notes.new_texts(call.arguments)
    handled = conversation.handled[texts] = set()
    if any(item.get("action") in ("add", "replace", "patch") for item in wanted) and _is_paused(core, scope):
        return str(pauses.refusal())
    if secret_guard.any_holds_one(core, scope, texts):
        handled.add("secret")
        return secret_guard.FOR_THE_MODEL
    entries = notes.entries(core.home, core.access(scope).namespace, name)
    if any(note_secrets.would_lose_one(entries, item, grounds.latest) for item in wanted):
        return note_secrets.HIDES_A_SECRET
    if notes.is_short_of_room(core.config.hermes, name, entries, texts):
        conversation.full_notes.add(name)
    if len(wanted) == 1 and (answer := _done_already(core, scope, call, entries)):
        handled.add("saved")
        return answer
    diverted = list(filter(None, (_divert(core, scope, name, item, grounds) for item in wanted)))
    handled.update(handling for handling, _ in diverted)
    answers = [answer for _, answer in diverted]
    if 0 < len(diverted) < len(wanted):
        answers.append("The other operations were not made; repeat the call with only those.")
    return " ".join(answers)


def _done_already(core: Core, scope: Scope, call: ToolCall, entries: list[str]) -> str:
    """A model may correct a fact and then its entry. Hermes would not find the old words, and report a failure."""
    name, old = notes.file_of(call.arguments), str(notes.operations(call.arguments)[0].get("old_text") or "").strip()
    if not old or any(notes.letters(old) in notes.letters(entry) for entry in entries):
        return ""
    namespace = core.access(scope).namespace
    entry = attempt("reading the notes", lambda: syncing.rewritten_in(core, namespace, name, call.turn, old))
    if entry not in entries:
        return ""
    return (
        f"No need: that entry of {name} changed with its fact, and now reads {json.dumps(entry, ensure_ascii=False)}."
    )


def _is_paused(core: Core, scope: Scope) -> bool:
    """Hermes' own notes go on working while our store is down."""
    try:
        return pauses.is_paused(core, scope)
    except MemoryOSError:
        return False


def _divert(core: Core, scope: Scope, name: str, item: Mapping[str, Any], grounds: Grounds) -> _Diversion | None:
    """None for an operation that may go to Hermes."""
    action, said, today = item.get("action"), grounds.said, grounds.today
    text, old = tidy(notes.new_text(item)), str(item.get("old_text") or "").strip()
    if action not in _ACTIONS or not (text or action == "remove") or not (old or action == "add"):
        return None  # which Hermes refuses
    sets_a_rule = action != "remove" and is_instruction(text)
    if not grounds.doubt and (not sets_a_rule or support.stated(text, said, today, loosely=True)):
        return None
    if unstorable(text) or len(text) > MAX_CONTENT_CHARS:
        return "refused", "Not saved: the text is too long, or is not valid."
    if action == "add":
        return None if support.stated(text, said, today) else _divert_addition(core, scope, name, text, grounds)
    entries = {entry for entry in notes.entries(core.home, core.access(scope).namespace, name) if old in entry}
    if len(entries) != 1:
        shown = json.dumps(old[:60], ensure_ascii=False)
        return "refused", f"{len(entries)} entries of {name} hold {shown}; nothing was changed."
    (entry,) = entries
    if action == "patch":  # which changes only the words that it names
        text = tidy(entry.replace(old, text, 1))
    if action == "remove":
        write, quote = Write("delete", name, origin=grounds.origin), support.asks_to_remove([entry], grounds.latest)
    else:
        write, quote = Write("update", name, text, origin=grounds.origin), support.replaces(entry, text, said, today)
    return None if quote else _propose(core, scope, write, grounds, before=entry)


def _divert_addition(core: Core, scope: Scope, name: str, text: str, grounds: Grounds) -> _Diversion:
    write = Write("create", "rules://" if is_instruction(text) else notes.PARENTS[name], text, origin=grounds.origin)
    is_finding = grounds.doubt == "outside" and graph_tools.is_finding(text)
    if not is_finding or not (asked := support.asks_to_keep_findings(text, grounds.said, grounds.today)):
        return _propose(core, scope, write, grounds)
    uri = writes.save(Graph(core, scope), graph_tools.labelled(write, grounds, asked)).version.uri
    answer = f"Saved with its source at {uri}, and not in {name}, since it comes from outside. Do not save it again."
    return "saved", answer


def _propose(core: Core, scope: Scope, write: Write, grounds: Grounds, before: str | None = None) -> _Diversion:
    result = graph_tools.hold(core, scope, write, grounds.doubt or "rule", typed=grounds.latest, before=before)
    return "proposed", result["note"]
