from functools import partial

from hermes_memory_os.config import Section
from hermes_memory_os.core import Core
from hermes_memory_os.extension import Check, Health
from hermes_memory_os.graph.health import PROBE_FACT, outcome, probe
from hermes_memory_os.hookspecs import hookimpl
from hermes_memory_os.language import Language
from hermes_memory_os.recall.context import context_for
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.scope import Scope
from hermes_memory_os.turns import Prompt


@hookimpl
def settings() -> list[type[Section]]:
    return [RecallSettings]


@hookimpl
def turn_context(core: Core, scope: Scope, prompt: Prompt) -> str:
    return context_for(core, scope, prompt)


@hookimpl
def health_checks(core: Core) -> list[Check]:
    return [Check("recall", partial(_check_recall, core))]


def _check_recall(core: Core, language: Language) -> Health:
    recall = core.config.section(RecallSettings)
    if not recall.enabled or not recall.max_facts:
        fix = "memory_os.recall: {enabled: true, max_facts: 5}"
        return Health("off", language.pick("turned off in config.yaml", "已在 config.yaml 中关闭"), fix)
    with probe(core) as scope:
        related, unrelated = (context_for(core, scope, Prompt(text)) for text in ("探针哪天练琴？", "17×23 是多少"))
    return outcome(
        PROBE_FACT in related and not unrelated,
        language,
        "a related message got its fact, and an unrelated one got nothing",
        "相关的消息得到了事实，无关的消息没有",
    )
