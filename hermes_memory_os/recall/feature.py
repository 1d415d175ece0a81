from functools import partial

from hermes_memory_os.config import Section
from hermes_memory_os.core import Core
from hermes_memory_os.extension import Check
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.graph.uses import Uses
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.recall import health
from hermes_memory_os.recall.context import compose
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.scope import Scope
from hermes_memory_os.semantic.searching import Pace, embed_later
from hermes_memory_os.turns import Prompt


@hookimpl
def settings() -> list[type[Section]]:
    return [RecallSettings]


@hookimpl
def turn_context(core: Core, scope: Scope, prompt: Prompt) -> str:
    core.service(Pace).takes_turns = True
    context = compose(core, scope, prompt, on_a_turn=True)
    if context.selection:
        core.service(Uses).note(one.version.node_id for one in context.selection.facts if one.outcome == "offered")
    return context.text


@hookimpl
def after_turn(core: Core, scope: Scope) -> None:
    core.service(Uses).write_if_due()
    embed_later(core, FACTS, core.access(scope).readable)


@hookimpl
def health_checks(core: Core) -> list[Check]:
    checks = {
        "recall": health.check_recall,
        "evidence": health.check_evidence,
        "embeddings": health.check_embeddings,
        "hindsight": health.check_hindsight,
    }
    return [Check(name, partial(check, core)) for name, check in checks.items()]
