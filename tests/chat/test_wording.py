"""The console's wording names no tool, argument or chat command, and its Chinese has no English in it."""

import ast
import re
from functools import partial
from pathlib import Path

import pytest

import hermes_memory_os
from hermes_memory_os import MemoryOSError, Scope, dispatch
from hermes_memory_os.base.language import Language
from hermes_memory_os.capture.review import approvals, shares
from hermes_memory_os.capture.review.proposals import propose
from hermes_memory_os.chat.wording import for_person
from hermes_memory_os.graph import edits, restoring, shared_copies, undo
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Write
from hermes_memory_os.storage import failures

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
FOR_THE_MODEL = re.compile(r"memory_graph|/mem\b|shared=|`\w+`|`\{\w+\}`")


def check(what):
    english, chinese = (for_person(what, language) for language in Language)
    assert english and not FOR_THE_MODEL.search(english)
    assert chinese and not re.search("[A-Za-z]{2}", re.sub(r"\w+://[\w/]*|`.*`|'.*'|URI|Hermes", "", chinese))
    return english


def test_every_refusal_and_note_has_words_for_a_person(core, tool):
    def run(name, scope=OWNER, **arguments):
        return partial(dispatch.run_tool, core, f"memory_graph_{name}", arguments, scope)

    graph = Graph(core, OWNER)
    node_id = tool("create", parent_uri="home", title="kettle", content="The kettle is red")["node_uuid"]
    tool("update", uri="home/kettle", content="The old kettle is blue")
    tool("create", parent_uri="home", title="bins", content="Bins go out on Monday", shared=True)
    shares.share(graph, node_id)
    removal = propose(core, OWNER, Write("delete", "core://home/kettle"), "outside").id
    edit = partial(run, "update", uri="home/kettle", content="x")
    outcomes = {
        "already exists": [run("create", parent_uri="home", title="kettle", content="other")],
        "1 to 20,000 characters": [edit(content=" "), edit(content="x" * 20_001)],
        "The priority must be": [edit(priority=value) for value in ("high", "11", "-1", "1.5")],
        "at most 500 characters": [edit(disclosure="x" * 501)],
        "characters that cannot be used": [
            edit(content="a\x00"),
            run("create", parent_uri="", title="a://b", content="x"),
        ],
        "not a date": [edit(valid_until="soon")],
        "not a valid URI": [run("create", parent_uri="a//b", content="x")],
        "read-only": [run("create", parent_uri="system://", content="x")],
        "not there": [
            edit(uri="home/none"),
            run("delete", uri="home/none"),
            partial(graph.change, lambda change: edits.pin(change, "no-such-node", "in")),
            partial(restoring.restore, graph, 99),
        ],
        "in shared memory": [edit(uri="home/bins")],
        "Only the owner": [run("delete", LIN, uri="home/bins"), run("delete", LIN, uri="home/bins", shared=True)],
        "owner's approval": [run("create", LIN, parent_uri="", content="Lin has a van", shared=True)],
        "from its history": [partial(graph.change, partial(undo.undo, number=1))],
        "undone already": [partial(graph.change, partial(undo.undo, number=99))],
        "no proposal 99": [partial(approvals.approve, core, OWNER, 99)],
        "no text to reword": [partial(approvals.edit, core, OWNER, removal, "x")],
        "rolled back": [partial(approvals.roll_back, core, OWNER, removal)],
        "already saved": [run("create", parent_uri="home", content="The old kettle is blue")],
        "A similar fact": [run("create", parent_uri="home", content="The old kettle is blue now")],
        "ordinary fact": [run("create", parent_uri="core://rules", content="Answer briefly")],
        "bring it up to date": [edit()],
        "out of date": [lambda: shared_copies.of(graph)[node_id]],
        "has changed since": [partial(approvals.approve, core, OWNER, removal)],
        "take it back": [run("delete", uri="home/kettle")],
        "cannot be reached": [lambda: failures.unavailable("memory.db", OSError("database is locked"))],
    }
    for expected, actions in outcomes.items():
        for action in actions:
            try:
                outcome = action()
            except MemoryOSError as error:
                outcome = error
            assert expected in check(outcome)
    assert for_person(run("create", parent_uri="", content="Otters hold hands")(), Language.ZH) == ""


def test_the_reason_of_a_change_is_put_into_words(core, talk, mem):
    talk().say("Remember that the kettle is red")
    mem(f"ok {propose(core, OWNER, Write('create', 'core://', 'Leo is six'), 'candidate').id}")
    mem("undo")
    undone, approved, asked = Graph(core, OWNER).read(lambda connection, _: undo.recent(connection, "owner", 3))
    assert for_person(undone, Language.ZH) == "" and "proposal 1" in check(approved) and "asked" in check(asked)


@pytest.mark.parametrize("pattern", ["graph/*.py", "graph/tools/writing.py", "capture/review/*.py"])
def test_no_error_of_the_graph_or_of_review_is_only_for_the_model(pattern):
    paths = Path(hermes_memory_os.__file__).parent.glob(pattern)
    calls = (node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    errors = [call for call in calls if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "MemoryOSError"]
    unworded = [ast.unparse(call) for call in errors if not call.keywords]
    assert errors and [text for text in unworded if FOR_THE_MODEL.search(text)] == []
