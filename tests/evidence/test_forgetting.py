from hermes_memory_os import Scope
from hermes_memory_os.erase import copies
from hermes_memory_os.evidence import forgetting, recording
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.kernel.turns import FinishedTurn, Prompt
from hermes_memory_os.storage.erasure import Erasure, Source


def test_a_turn_goes_with_its_reply_whether_recorded_or_waiting_and_others_stay(system):
    core, lin = system._core, Scope.direct("telegram", "1")

    def finish(said, turn_id, scope=None):
        turn = FinishedTurn(Prompt(said, said=said, turn_id=turn_id), f"noted {turn_id}")
        recording.enqueue(core, scope or Scope.owner(), turn)

    finish("週五復查 甲狀腺", "first")
    finish("the source of a fact", "source")
    finish("周五买菜", "kept")
    finish("复查甲状腺", "hers", lin)
    core.service(Runner).drain([recording.RECORD])
    finish("再说一次：复查甲状腺", "waiting")
    finish("the source of another", "late")

    assert len(forgetting.mentions(core.database, "owner", Erasure(("owner",), ("复查甲状腺", " ")))) == 2
    erasure = Erasure(("owner",), ("复查甲状腺",), frozenset([Source("", "source"), Source("", "late")]))
    copies.erase(Graph(core, Scope.owner()), erasure)
    assert forgetting.erase(core.database, "owner", erasure) == 4
    core.service(Runner).drain([recording.RECORD])
    assert {hit.id for hit in system.memory(Scope.owner()).search_evidence("noted 甲状腺")} == {"kept"}
    assert system.memory(lin).search_evidence("甲状腺")
