"""Exercises the pipeline and the guard for ``doctor``, in a room that belongs to nobody."""

from datetime import date

from hermes_memory_os import dispatch
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import OWNER
from hermes_memory_os.capture import notes, rulings
from hermes_memory_os.capture.extract import extractor
from hermes_memory_os.capture.guard.conversations import Conversations
from hermes_memory_os.capture.review import approvals, readback
from hermes_memory_os.capture.settings import CaptureSettings
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.health import PROBE_URI, probe
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health, outcome, turned_off
from hermes_memory_os.kernel.turns import Prompt


def check_capture(core: Core, language: Language) -> Health:
    mode = core.config.section(CaptureSettings).mode
    if mode == "off":
        return turned_off(language, "memory_os.capture.mode: limited_auto")
    for name in notes.FILES.values():
        if not notes.is_utf8(core.home, OWNER, name):
            cause = language.pick(
                f"{name} is not in UTF-8, so its notes are not read", f"{name} 不是 UTF-8 编码，其中的笔记无法读取"
            )
            return Health("degraded", cause, language.pick(f"Save {name} as UTF-8.", f"请把 {name} 另存为 UTF-8。"))
    with probe(core) as scope:
        graph, read_back = Graph(core, scope), []
        for said in ("记住探针住在码头", "谢谢", "Remember that the probe is blue"):
            for candidate in extractor.extract(said, date.min):
                if write := rulings.decide(graph, candidate).write:
                    _, result = readback.apply(graph, write, "doctor")
                    read_back.append(result.ok)
    claim = Words(
        f"two requests were saved and read back, and thanks were not (mode {mode})",
        f"两条要求已保存并读回，道谢没有被保存（模式 {mode}）",
    )
    return outcome(read_back == [True, True], language, claim)


def check_review(core: Core, language: Language) -> Health:
    with probe(core) as scope:
        page = {"role": "user", "content": "🌐 @url:https://doctor.invalid/page"}
        prompt = Prompt("", history=[page], conversation=scope.chat, turn_id=f"{scope.chat}:1")
        core.service(Conversations).begin(scope, prompt)
        number = dispatch.call_tool(core, "memory_graph_delete", {"uri": PROBE_URI}, scope, prompt).get("proposal")
        held = number and Graph(core, scope).search("探针", 1) and approvals.approve(core, scope, number).changeset
    claim = Words("a change after outside content waited for approval", "读过外部内容之后的更改等到批准才生效")
    return outcome(bool(held), language, claim)
