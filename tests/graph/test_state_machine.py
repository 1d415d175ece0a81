"""Random creates, updates, aliases, deletes and undos, against a model that is only two dicts."""

from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.graph import browsing, undo
from hermes_memory_os.graph.graph import Graph

PATHS = st.lists(st.sampled_from("xy"), min_size=1, max_size=3).map(tuple)
FOLDER = None


class GraphMachine(RuleBasedStateMachine):
    """`names` maps a path to FOLDER, a fact's text, or the path that it is an alias of."""

    people = count()

    def __init__(self, system):
        super().__init__()
        self.system = system
        self.scope = Scope.direct("test", f"{next(self.people)}")
        self.graph = Graph(system._core, self.scope)
        self.names = {}
        self.earlier = []
        self.words = (f"word{number}" for number in count())

    def call(self, tool, **arguments):
        return self.system.call_tool(f"memory_graph_{tool}", arguments, self.scope)

    def spelled_out(self, path):
        for depth in range(1, len(path)):
            if isinstance(original := self.names.get(path[:depth]), tuple):
                return self.spelled_out(original + path[depth:])
        return path

    def original(self, path):
        return self.names[path] if isinstance(self.names.get(path), tuple) else path

    def put(self, path, value):
        self.earlier.append(self.names)
        self.names = {path[:depth]: FOLDER for depth in range(1, len(path))} | self.names | {path: value}

    def existing(self, data):
        return data.draw(st.sampled_from(sorted(self.names)))

    @rule(path=PATHS)
    def create(self, path):
        text = next(self.words)
        result = self.call("create", parent_uri="/".join(path[:-1]), title=path[-1], content=text)
        if self.names.get(path := self.spelled_out(path)) is FOLDER:
            assert result["path"] == "/".join(path)
            self.put(path, text)
        else:
            assert result["code"] == "uri_taken"

    @precondition(lambda self: self.names)
    @rule(data=st.data())
    def update(self, data):
        path, text = self.existing(data), next(self.words)
        assert self.call("update", uri="/".join(path), content=text)["updated"]
        self.put(self.original(path), text)

    @precondition(lambda self: self.names)
    @rule(data=st.data(), name=PATHS)
    def alias(self, data, name):
        path = self.existing(data)
        result = self.call("alias", uri="/".join(path), alias_uri="/".join(name))
        name = self.spelled_out(name)
        if self.names[path] is FOLDER:
            assert result["code"] == "not_a_fact"
        elif name not in self.names:
            assert result["alias"] == "core://" + "/".join(name)
            self.put(name, self.original(path))
        else:
            assert result.get("code") == (None if self.original(name) == self.original(path) else "uri_taken")

    @precondition(lambda self: self.names)
    @rule(data=st.data())
    def delete(self, data):
        top = self.existing(data)
        assert self.call("delete", uri="/".join(top))["deleted"]
        self.earlier.append(self.names)
        self.names = {
            path: value
            for path, value in self.names.items()
            if top not in (path[: len(top)], self.original(path)[: len(top)])
        }

    @rule()
    def undo(self):
        try:
            self.graph.change(undo.undo)
            self.names = self.earlier.pop()
        except MemoryOSError as error:
            assert (error.code, self.earlier) == ("nothing_to_undo", [])

    @invariant()
    def the_store_and_its_search_agree_with_the_model(self):
        entries = self.graph.read(
            lambda connection, namespaces: browsing.descendants(connection, namespaces, None, 999)
        )
        stored = {entry.uri.segments: entry.version and entry.version.content for entry in entries}
        assert stored == {path: self.names[self.original(path)] for path in self.names}
        hits = self.system.memory(self.scope).search("x y", limit=999)
        facts = {"core://" + "/".join(path): text for path, text in self.names.items() if isinstance(text, str)}
        assert {hit.uri: hit.text for hit in hits} == facts


def test_any_sequence_of_edits_and_undos_matches_the_model(system):
    run_state_machine_as_test(lambda: GraphMachine(system), settings=settings(max_examples=30, stateful_step_count=25))
