from functools import partial

from hermes_memory_os.base.boundary import attempt_within
from hermes_memory_os.base.config import Section
from hermes_memory_os.base.deadlines import at_most
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.graph.uses import Uses
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Check
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.kernel.turns import Prompt, Quotation
from hermes_memory_os.recall import asked_quotations, health
from hermes_memory_os.recall.chat_commands import COMMANDS
from hermes_memory_os.recall.context import compose
from hermes_memory_os.recall.explaining import explain
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.semantic.model import CurrentModel
from hermes_memory_os.semantic.searching import embed_later
from hermes_memory_os.text.quoting import for_chat

_ITEMS_IN_CHAT = 8


@hookimpl
def settings() -> list[type[Section]]:
    return [RecallSettings]


@hookimpl
def turn_context(core: Core, scope: Scope, prompt: Prompt) -> str:
    core.service(CurrentModel).takes_turns = True
    seconds = at_most(core.config.section(RecallSettings).timeout_seconds)
    context = attempt_within(seconds, "recall", lambda: compose(core, scope, prompt, on_a_turn=True))
    if isinstance(context, MemoryOSError):
        raise context
    if context.selection:
        # Not a room's facts, since the room can see how often each was used.
        offered = (one.version for one in context.selection.facts if one.outcome == "offered")
        core.service(Uses).note(fact.node_id for fact in offered if fact.namespace in core.access(scope).readable)
    return context.text


@hookimpl
def after_turn(core: Core, scope: Scope) -> None:
    core.service(Uses).write_if_due()
    embed_later(core, FACTS, core.access(scope).readable)


@hookimpl
def search_sources(core: Core, scope: Scope, query: str, limit: int, with_outside: bool) -> list[Quotation]:
    return asked_quotations.find(Graph(core, scope), query, limit, with_outside=with_outside)


@hookimpl
def chat_commands() -> list[ChatCommand]:
    summary = Words("show what a message would recall, and why", "查看一条消息会回忆起什么，以及原因")
    return [ChatCommand("explain", "<message>", summary, _explain), *COMMANDS]


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [
        Check("recall", partial(health.check_recall, core)),
        Check("evidence", partial(health.check_evidence, core)),
        Check("embeddings", partial(health.check_embeddings, core)),
        Check("hindsight", partial(health.check_hindsight, core)),
    ]


def _explain(core: Core, scope: Scope, text: str, language: Language) -> str:
    if not text:
        return language.pick("Give a message: /mem explain When is piano?", "请给出一条消息：/mem explain 哪天练琴")
    core.access(scope)  # a caller without memory gets that error, and not "recall is off"
    found = explain(core, scope, text, language)
    if found.intent is None:
        return found.notes[0]
    items = sorted(found.items, key=lambda item: item.outcome != "offered")[:_ITEMS_IN_CHAT]
    reasons = ("; ".join(filter(None, [item.verdict, item.arithmetic])) for item in items)
    lines = [f"{for_chat(item.text)} ({item.date})\n{for_chat(why)}" for item, why in zip(items, reasons, strict=True)]
    if more := len(found.items) - len(items):
        lines.append(language.pick(f"and {more} more", f"另有 {more} 条"))
    nothing = language.pick("Nothing in memory matches.", "记忆中没有匹配的内容。")
    return "\n\n".join([for_chat(found.notes[0]), *(lines or [nothing])])
