"""The same guard for the other ways into memory: Hermes' ``memory`` tool, its files, and our command."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import notes, pauses
from hermes_memory_os.capture.compare import support
from hermes_memory_os.capture.extract import sentence_analysis
from hermes_memory_os.capture.guard import graph_tools, note_secrets, secret_guard
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.capture.guard.graph_tools import Grounds
from hermes_memory_os.capture.review.proposals import Cause
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.versions import MAX_CONTENT_CHARS
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.verdicts import ToolCall, Verdict
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.text.normalise import tidy, unstorable
from hermes_memory_os.text.secrets import MASK

REROUTED = "Saved with its source at"
_RULE = "memory-review"
_ACTIONS = ("add", "replace", "patch", "remove")
_OUR_COMMAND = r"memory[-_]os\b(?![/\\])[^\n;|&]{0,200}?"
_DECIDING = re.compile(rf"{_OUR_COMMAND}\b(?:review\W+(?:ok|no|edit|rollback)|signin)\b")
_CHANGING = re.compile(rf"{_OUR_COMMAND}[\s\"'](?:add|undo|import|forget|restore)\b")
_ADDING = re.compile(rf"{_OUR_COMMAND}[\s\"']add\b")
_WRITTEN = ("command", "code", "content", "new_string", "patch")  # the arguments that hold what a call would write
_NOTES_FILE = re.compile(r"memories[/\\]+(?:MEMORY|USER)\.md", re.IGNORECASE)


def check(core: Core, scope: Scope, call: ToolCall) -> Verdict | None:
    text = _command_or_path(call)
    if _DECIDING.search(text) and call.name in ("terminal", "execute_code"):
        return Verdict("block", "Only a person decides a proposal. Ask them to use /mem review.", (_RULE,))
    if not call.conversation or scope.audience == "nobody":
        return None
    conversations = core.service(Conversations)
    conversation = conversations.get(call.conversation)
    conversations.note_call(conversation, call.name, call.arguments)
    if call.name == "memory":
        return _check_notes(core, scope, call, Grounds.of(core, scope, conversation, call.turn))
    if _ADDING.search(text) or _NOTES_FILE.search(text):
        written = [str(call.arguments.get(name) or "") for name in _WRITTEN]
        if secret_guard.any_holds_one(core, scope, written):
            return Verdict("block", secret_guard.FOR_THE_MODEL, (_RULE,))
        if any(MASK in part for part in written):
            return Verdict("block", note_secrets.HIDES_A_SECRET, (_RULE,))
    if not (_CHANGING.search(text) or _NOTES_FILE.search(text)):
        return None
    if scope.run == "subagent":
        return Verdict("block", "A subagent reaches memory only through the memory tools.", (_RULE,))
    if conversations.sources(scope, conversation):
        reason = "This conversation has read outside content, so memory is reached only through the memory tools."
        return Verdict("block", reason, (_RULE,))
    return None


def operations(arguments: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Hermes 0.19 also takes several at once."""
    batch = arguments.get("operations")
    return [item for item in batch if isinstance(item, Mapping)] if batch and isinstance(batch, list) else [arguments]


def _command_or_path(call: ToolCall) -> str:
    if call.name in ("terminal", "execute_code"):
        return str(call.arguments.get("command") or call.arguments.get("code") or "")
    if call.name in ("write_file", "patch"):
        return " ".join(
            [str(call.arguments.get("path") or ""), *re.findall(r"File: .*", str(call.arguments.get("patch")))]
        )
    return ""


def _check_notes(core: Core, scope: Scope, call: ToolCall, grounds: Grounds) -> Verdict | None:
    name = notes.FILES.get(str(call.arguments.get("target")), "MEMORY.md")
    wanted = operations(call.arguments)
    if any(item.get("action") in ("add", "replace", "patch") for item in wanted) and _is_paused(core, scope):
        return Verdict("block", str(pauses.refusal()), (_RULE,))
    if secret_guard.any_holds_one(core, scope, [notes.new_text(item) for item in wanted]):
        return Verdict("block", secret_guard.FOR_THE_MODEL, (_RULE,))
    entries, typed = notes.entries(core.home, core.access(scope).namespace, name), "".join(grounds.said[:1])
    if any(note_secrets.would_lose_one(entries, item, typed) for item in wanted):
        return Verdict("block", note_secrets.HIDES_A_SECRET, (_RULE,))
    answers = [answer for item in wanted if (answer := _divert(core, scope, name, item, grounds))]
    if not answers:
        return None
    rest = " The other operations were not made; repeat the call with only those." * (len(answers) < len(wanted))
    return Verdict("block", " ".join(answers) + rest, (_RULE,))


def _is_paused(core: Core, scope: Scope) -> bool:
    """Hermes' own notes go on working while our store is down."""
    try:
        return pauses.is_paused(core, scope)
    except MemoryOSError:
        return False


def _divert(core: Core, scope: Scope, name: str, item: Mapping[str, Any], grounds: Grounds) -> str:
    """What became of an operation that may not go to Hermes; "" for one that may."""
    action, said, today = item.get("action"), grounds.said, grounds.today
    text, old = tidy(notes.new_text(item)), str(item.get("old_text") or "").strip()
    if action not in _ACTIONS or not (text or action == "remove") or not (old or action == "add"):
        return ""  # which Hermes refuses
    cause: Cause = grounds.doubt or "rule"
    if cause == "rule" and (
        action == "remove"
        or not sentence_analysis.is_instruction(text)
        or support.stated(text, said, today, loosely=True)
    ):
        return ""
    if unstorable(text) or len(text) > MAX_CONTENT_CHARS:
        return "Not saved: the text is too long, or is not valid."
    typed = said[0] if said else ""
    if action == "add":
        if support.stated(text, said, today):
            return ""
        parent = (
            "rules://"
            if sentence_analysis.is_instruction(text)
            else "core://user"
            if name == "USER.md"
            else "core://notes"
        )
        write = Write("create", parent, text, origin=grounds.origin)
        if (
            cause == "outside"
            and graph_tools.is_finding(text)
            and (asked := support.asks_to_keep_findings(text, said, today))
        ):
            uri = writes.save(Graph(core, scope), graph_tools.labelled(write, grounds, asked)).version.uri
            return f"{REROUTED} {uri}, and not in {name}, since it comes from outside. Do not save it again."
        return str(graph_tools.hold(core, scope, write, cause, typed=typed)["note"])
    namespace = core.access(scope).namespace
    if len(entries := {entry for entry in notes.entries(core.home, namespace, name) if old in entry}) != 1:
        return f"{len(entries)} entries of {name} hold {json.dumps(old[:60], ensure_ascii=False)}; nothing was changed."
    (entry,) = entries
    if action == "patch":  # which changes only the words that it names
        action, text = "replace", tidy(entry.replace(old, text, 1))
    if support.replaces(entry, text, said, today) if action == "replace" else support.asks_to_remove([entry], typed):
        return ""
    write = Write("update", name, text) if action == "replace" else Write("delete", name)
    return str(
        graph_tools.hold(core, scope, replace(write, origin=grounds.origin), cause, typed=typed, before=entry)["note"]
    )
