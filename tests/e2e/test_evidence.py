from hermes_memory_os import Scope
from tests.rig.script import call


def test_what_was_said_through_z_is_recorded_and_a_subagents_prompt_is_not(hermes):
    hermes.script.on("查一下地铁线路", then="二号线")
    steps = [call("delegate_task", goal="查一下地铁线路")]
    hermes.once("我把备用钥匙放在鞋柜第二层了，门锁密码是 8a7b6c5d", model_calls=steps, then="好的，鞋柜")
    with hermes.open() as system:
        memory = system.memory(Scope.owner())
        assert {(hit.role, hit.text) for hit in memory.search_evidence("鞋柜")} == {
            ("person", "我把备用钥匙放在鞋柜第二层了，门锁密码是 [REDACTED]"),
            ("assistant", "好的，鞋柜"),
        }
        assert memory.search_evidence("地铁线路") == []
