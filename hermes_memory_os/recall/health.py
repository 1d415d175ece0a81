"""Exercises recall and each of its sources for ``doctor``, in a scope that is erased afterwards."""

import time
from functools import partial

from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.evidence import recording
from hermes_memory_os.evidence.hindsight import sync
from hermes_memory_os.evidence.hindsight.client import client_of, left_to_hermes
from hermes_memory_os.evidence.searching import TURNS
from hermes_memory_os.evidence.settings import EvidenceSettings
from hermes_memory_os.graph.health import PROBE_FACT, probe
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health, outcome, turned_off
from hermes_memory_os.kernel.turns import Prompt, Turn
from hermes_memory_os.recall.context import context_for
from hermes_memory_os.recall.policy import recall_policy
from hermes_memory_os.recall.settings import RecallSettings
from hermes_memory_os.semantic import vectors
from hermes_memory_os.semantic.model import model_of

_SAID = "The probe keeps its spare key under the flowerpot."


def check_recall(core: Core, language: Language) -> Health:
    recall = core.config.section(RecallSettings)
    if not recall.enabled or not recall.max_facts:
        return turned_off(language, "memory_os.recall: {enabled: true, max_facts: 5}")
    if mistakes := recall_policy(core.home).mistakes:
        raise mistakes[0]
    with probe(core) as scope:
        related, unrelated = (context_for(core, scope, Prompt(text)) for text in ("探针哪天练琴？", "17×23 是多少"))
    claim = Words(
        "a related message got its fact, and an unrelated one got nothing", "相关的消息得到了事实，无关的消息没有"
    )
    return outcome(PROBE_FACT in related and "[#" not in unrelated, language, claim)


def check_evidence(core: Core, language: Language) -> Health:
    recall = core.config.section(RecallSettings)
    if not (core.config.section(EvidenceSettings).enabled and recall.enabled and recall.max_quotations):
        fix = "memory_os: {evidence: {enabled: true}, recall: {enabled: true, max_quotations: 4}}"
        return turned_off(language, fix)
    with probe(core) as scope:
        recording.record(core, scope, [Turn("1", "doctor", "", f"{_SAID} password=probe1234")], copied=False)
        context = context_for(core, scope, Prompt("Where is the spare key, under the flowerpot?"))
    claim = Words(
        "a recorded turn came back as a quotation, with its secret masked",
        "记录的原话以引文形式找回，其中的密码已遮盖",
    )
    return outcome(_SAID in context and "probe1234" not in context, language, claim)


def check_embeddings(core: Core, language: Language) -> Health:
    if (model := model_of(core)) is None:
        return turned_off(language, "memory_os.embeddings.provider: local")
    near, far = model.meaning("my tooth hurts").closeness(model.passages(["I have a toothache", "The rent is due"]))
    started = time.monotonic()
    tag = model.meaning("Where is the spare key?").model
    if (seconds := time.monotonic() - started) > _wait(core):
        return _too_slow(core, language, seconds)
    if near <= far:
        detail = language.pick(f"{tag} did not tell a paraphrase from an unrelated text", f"{tag} 分不清同义句和无关句")
        return Health("degraded", detail, "memory_os.embeddings.model")
    missing = (partial(vectors.waiting, namespace=OWNER, kind=kind.kind, tag=tag) for kind in (FACTS, TURNS))
    waiting = sum(len(core.database.read(count, OWNER)) for count in missing)
    detail = language.pick(
        f"{tag} told a paraphrase from an unrelated text; {waiting} of the owner's records still lack a vector",
        f"{tag} 能区分同义句和无关句；主人还有 {waiting} 条记录没有向量",
    )
    if guessed := getattr(model.embedder, "guessed_pooling", ""):
        detail += language.pick(
            f"; the model names no pooling, so {guessed} is used: check its model card, and set "
            "memory_os.embeddings.pooling",
            f"；模型没有说明池化方式，暂用 {guessed}：请查看模型说明，并设置 memory_os.embeddings.pooling",
        )
    return Health("verified", detail, str(Command("reindex")) if waiting else "")


def check_hindsight(core: Core, language: Language) -> Health:
    if left_to_hermes(core):
        detail = language.pick("left to Hermes' own Hindsight provider", "由 Hermes 自带的 Hindsight 负责")
        return Health("off", detail)
    if (client := client_of(core)) is None:
        return turned_off(language, "memory_os.hindsight.url")
    bank = sync.new_bank("doctor")
    client.server.call("GET", "/health", None, 5)  # the calls below wait for minutes on a server that is silent
    try:
        client.retain(bank, [{"content": _SAID, "document_id": "probe"}])
        started = time.monotonic()
        found = [result for result in client.recall(bank, "spare key") if result.document == "probe"]
        seconds = time.monotonic() - started
    finally:
        client.delete(bank)
    if not found:
        detail = language.pick("a retained text was not recalled", "存入的文本没有被找回")
        return Health("degraded", detail, language.pick("See Hindsight's log.", "请查看 Hindsight 的日志。"))
    if not found[0].is_scored:
        detail = language.pick(
            "its results have no scores, so a turn that only Hindsight finds is never recalled unasked",
            "它的结果没有分数，因此只有 Hindsight 找到的原话不会被主动想起",
        )
        fix = language.pick("Upgrade Hindsight to 0.8.4 or later.", "请把 Hindsight 升级到 0.8.4 或更高版本。")
        return Health("degraded", detail, fix)
    if seconds > _wait(core):
        return _too_slow(core, language, seconds)
    detail = language.pick("retained, recalled and deleted a text", "存入、找回并删除了一段文本")
    if switches := " ".join(f"{name}=false" for name in client.logs_with_texts()):
        detail += language.pick(
            "; its logs keep texts that forgetting does not reach", "；它的日志会保留文本，遗忘操作无法清除"
        )
        return Health("verified", detail, language.pick(f"Start it with {switches}.", f"请用 {switches} 启动它。"))
    return Health("verified", detail)


def _wait(core: Core) -> float:
    return core.config.section(RecallSettings).wait_seconds


def _too_slow(core: Core, language: Language, seconds: float) -> Health:
    detail = language.pick(
        f"it works, but took {seconds:.1f} s and a turn waits {_wait(core):g} s",
        f"可以使用，但用了 {seconds:.1f} 秒，而每轮只等 {_wait(core):g} 秒",
    )
    fix = language.pick(
        "Use a faster one, or raise extra_wait_seconds and timeout_seconds under memory_os.recall.",
        "请改用更快的服务或模型，或调大 memory_os.recall 下的 extra_wait_seconds 和 timeout_seconds。",
    )
    return Health("degraded", detail, fix)
