from hermes_memory_os.harness.goals import Work
from hermes_memory_os.host import goal_ledger, hooks


def test_a_subagents_work_counts_for_its_parent_and_missing_usage_is_estimated():
    goal_ledger.begin_turn("parent", "[Continuing toward your standing goal]\nGoal: tidy")
    hooks.subagent_start(parent_session_id="parent", child_session_id="child")
    hooks.post_api_request(session_id="parent", usage={"total_tokens": 100}, assistant_tool_call_count=1)
    hooks.post_api_request(session_id="child", usage=None, assistant_content_chars=80)
    hooks.post_api_request(session_id="stranger", usage={"total_tokens": 7})
    assert goal_ledger.take_work("parent") == Work(tokens=120, tool_calls=1, automatic=True)
    assert goal_ledger.take_work("parent") == Work()
