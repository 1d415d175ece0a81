from datetime import UTC, datetime, timedelta

from hermes_memory_os import Scope, Turn


def test_a_member_is_not_quoted_what_a_shared_fact_no_longer_says(system):
    owner, member = Scope.owner(), system.memory(Scope.direct("telegram", "1"))
    bins = {"parent_uri": "core://home", "title": "bins", "content": "The bins go out on Monday", "shared": True}
    system.call_tool("memory_graph_create", bins, owner)
    member.record([Turn("t", "s", "", "The bins go out on Monday at the kerb", datetime.now(UTC) - timedelta(days=9))])
    question = "When do the bins go out at the kerb?"
    assert "Monday at the kerb" in member.context_for(question)

    changed = {"uri": "core://home/bins", "content": "The bins go out on Friday", "shared": True}
    system.call_tool("memory_graph_update", changed, owner)
    assert "Friday" in member.context_for(question) and "Monday" not in member.context_for(question)
    assert "No longer true" not in member.context_for("When did the bins go out last time?")
