from hermes_memory_os import Scope
from hermes_memory_os.evidence import forgetting, recording
from hermes_memory_os.storage.runner import Runner
from hermes_memory_os.turns import FinishedTurn, Prompt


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

    assert len(core.database.read(lambda c: forgetting.mentions(c, "owner", ["复查甲状腺", " "]), "owner")) == 2
    assert core.database.write(lambda c: forgetting.erase(c, "owner", ["复查甲状腺"], ["source"]), "owner") == 4
    core.service(Runner).drain([recording.RECORD])
    assert {hit.id for hit in system.memory(Scope.owner()).search_evidence("noted 甲状腺")} == {"kept"}
    assert system.memory(lin).search_evidence("甲状腺")
