import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.dispatch import all_tools
from tests.rig.stored import rows_of

GOOD = {"parent_uri": "core://a", "content": "text"}

BAD = [
    ("create", {"parent_uri": "a"}, "`content` is required"),
    ("create", GOOD | {"content": None}, "`content` is required"),
    ("create", GOOD | {"content": ["a"]}, "`content`: Input should be a valid string"),
    ("create", GOOD | {"content": " \n"}, "1 to 20000 characters"),
    ("create", GOOD | {"content": "x" * 20_001}, "1 to 20000 characters"),
    ("create", GOOD | {"content": "a\x00b"}, "NUL character at position 1"),
    ("create", GOOD | {"title": "\ud800"}, "lone surrogate"),
    ("create", GOOD | {"title": "a\nb"}, "line break"),
    ("create", GOOD | {"title": "core://a/b"}, "`title`: give only the last segment"),
    ("create", GOOD | {"title": "x" * 600}, "over 512 characters"),
    ("create", GOOD | {"parent_uri": "/".join("x" * 16)}, "more than 16 levels"),
    ("create", GOOD | {"parent_uri": "core://a//b"}, "empty"),
    ("create", GOOD | {"parent_uri": "core://a/../b"}, ".."),
    ("create", GOOD | {"parent_uri": "://a"}, "the domain"),
    ("create", GOOD | {"parent_uri": "core:/a"}, "followed by ://"),
    ("create", GOOD | {"parent_uri": "system://boot"}, "read-only"),
    ("create", GOOD | {"priority": "high"}, "`priority`"),
    ("create", GOOD | {"priority": True}, "whole number"),
    ("create", GOOD | {"priority": 11}, "less than or equal to 10"),
    ("create", GOOD | {"valid_until": "next week"}, "such as 2026-03-31"),
    ("create", GOOD | {"disclosure": "x" * 501}, "at most 500"),
    ("create", GOOD | {"namespace": "shared"}, "`namespace` is not a known key"),
    ("create", GOOD | {"titel": "x"}, "did you mean title?"),
    ("update", {"uri": "core://missing", "content": "x"}, "nothing at core://missing"),
    ("delete", {"uri": "core://"}, "whole domain"),
    ("delete", {"uri": ""}, "whole domain"),
    ("alias", {"uri": "core://kept", "alias_uri": "x"}, "is a folder"),
    ("glossary_add", {"keyword": " ", "node_uri": "kept/fact"}, "`keyword`"),
    ("glossary_add", {"keyword": "\x1f", "node_uri": "kept/fact"}, "`keyword`"),
    ("delete", {"uri": "kept/fact", "restore": True}, "restore that folder"),
    ("search", {"query": "x", "domain": "core://kept"}, "'core://kept' is not a valid"),
    ("search", {"query": "x", "limit": 0}, "`limit`"),
    ("purge", {"memory_id": 10**30}, "`memory_id`"),
    ("read", "core://kept", "JSON object"),
    ("forget", {}, "There is no tool"),
]


def everything(system):
    return rows_of(system._core)


def test_bad_arguments_get_an_error_that_names_the_cause_and_change_nothing(system, tool):
    tool("create", parent_uri="kept", title="fact", content="stays")
    before = everything(system)
    assert before["versions"]
    for name, arguments, cause in BAD:
        result = system.call_tool(f"memory_graph_{name}", arguments, Scope.owner())
        assert result.keys() == {"error", "code"}, (name, result)
        assert cause in result["error"]
    assert everything(system) == before


def test_what_models_often_send_works(tool):
    saved = tool("create", parent_uri="core://a/", title=2026, content=42, priority="2", domain=None, shared="false")
    assert (saved["uri"], saved["priority"]) == ("core://a/2026", 2)
    assert tool("read", uri=" core://a/2026/ ", as_of=None, history="")["content"] == "42"
    assert tool("update", uri="/a/2026", content="43", priority=None, domain="")["priority"] == 2
    assert tool("search", query=43, limit="5000", domain="core://")["count"] == 1
    assert tool("list", uri=None)["parent"] == tool("list", uri="core://")["parent"] == "(root)"
    assert tool("purge", memory_id=str(saved["memory_id"]))["deleted_memory_id"] == saved["memory_id"]


def test_a_uri_may_be_copied_from_a_result_or_a_reply(tool):
    assert tool("create", parent_uri=tool("list")["parent"], title="a", content="x")["uri"] == "core://a"
    assert tool("create", parent_uri="`core://a`", title="b", content="y")["uri"] == "core://a/b"
    assert tool("create", parent_uri='""', title="c", content="z")["uri"] == "core://c"


def test_a_call_that_works_but_not_as_it_was_meant_says_so(tool):
    for parent, misfiled in (("rules", True), ("Rules://", True), ("rules://", False), ("chess", False)):
        result = tool("create", parent_uri=parent, content=f"Castle early in {parent}")
        assert ("standing instruction" in result.get("note", "")) == misfiled
    assert "without `domain`" in tool("search", query="castle", domain="all")["note"]
    assert "note" not in tool("search", query="kettle", domain="all") | tool("search", query="castle", domain="core")


def test_no_arguments_make_a_tool_raise(system):
    words = st.sampled_from(["a", "a/b", "core://a", "rules://", "system://recent/²", "9999-12-31", "%", "\u0301"])
    values = st.one_of(words, words, st.text(max_size=6), st.integers(), st.none(), st.booleans(), st.floats())

    @settings(max_examples=400)
    @given(st.data(), st.sampled_from([tool for tool in all_tools().values() if tool.toolset == "memory_graph"]))
    def call(data, tool):
        fields = tool.arguments.model_fields
        required = {name: values for name, field in fields.items() if field.is_required()}
        arguments = data.draw(st.fixed_dictionaries(required)) | data.draw(
            st.dictionaries(st.sampled_from(sorted(fields)), values, max_size=1)
        )
        result = system.call_tool(tool.name, arguments, Scope.owner())
        assert result.get("code") not in ("store_unavailable", "outcome_unknown"), result

    call()


@pytest.mark.parametrize("scope", [("telegram", ""), ("telegram", None), ("", "1"), ("a:b", "1"), ("x", "1\x00")])
def test_an_empty_or_malformed_identity_is_refused(scope):
    with pytest.raises(MemoryOSError) as refused:
        Scope.direct(*scope)
    assert refused.value.code == "bad_scope"


def test_the_public_interface_works_as_the_readme_shows(tmp_path):
    with MemoryOS.open(tmp_path / "new home") as system:
        scope = Scope.direct("telegram", "41001")
        memory = system.memory(scope)
        fact = memory.create("core://family", "豆豆周四练琴", title="piano")
        (hit,) = memory.search("练琴", limit=5)
        assert (hit.uri, hit.text) == (fact.uri, "豆豆周四练琴")
        assert hit.score > 0
        assert "豆豆周四练琴" in memory.context_for("周四有什么安排？")
        assert memory.context_for("17×23 是多少") == ""
        assert system.call_tool("memory_graph_read", {"uri": fact.uri}, scope)["content"] == "豆豆周四练琴"
        assert system.memory(Scope.direct("discord", "41001")).search("练琴") == []
        with pytest.raises(MemoryOSError, match="already exists"):
            memory.create("core://family", "别的", title="piano")
