"""Names that are spelt like stop words."""

import re

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.text.names import fold_but_names
from hermes_memory_os.text.normalise import fold

WILL, IT, BAND = "Will is allergic to peanuts", "Mara works in IT", "The Who played at our wedding"
OTHERS = ["The plumber who came will send it", "Will check the boiler tomorrow", "The Beatles split in 1970"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *((text, "Will") for text in ("Will", "Will likes jazz", "Will Smith called", "Is Will coming?")),
        *((text, "Will") for text in ("when is will's birthday", "Will的生日", "我和Will吃饭", "Thanks, Will!")),
        *((text, "Will") for text in ("Will and Ana came", "Tell Will I left", "Will doesn't swim", "Will Will go?")),
        ("Don fixes bikes", "Don"),
        ("Is IT down in the US?", "IT US"),
        ("We saw The Who and Doctor Who", "Who Who"),
        ('Dr. He liked "Her"', "He Her"),
        *((text, "") for text in ("Will you do it?", "OK. Will it rain", "Will Ana come?", "Will do", "Will I win")),
        *((text, "") for text in ("Will prices rise?", "Will this work", "ok, Will you go", "Will just check")),
        *((text, "") for text in ("Who is it?", "It is late", "Don't go", "up at 9 AM", "I do NOT like it")),
        *((text, "") for text in ("DO IT NOW", "When Will You Come", "The Beatles", 'I said "What is it"')),
    ],
)
def test_only_a_name_keeps_its_capitals(text, names):
    folded = fold_but_names(text)
    assert re.findall("[A-Z][A-Za-z]*", folded) == names.split()
    assert folded.lower() == fold(text)


@pytest.fixture
def memory(plain):
    memory = plain.memory(Scope.owner())
    for text in (WILL, IT, BAND, *OTHERS):
        memory.create("", text)
    return memory


def test_a_search_finds_them_in_any_case(memory):
    for fact, queries in {WILL: ("Will", "will", "WILL"), IT: ("IT", "it"), BAND: ("The Who", "the who")}.items():
        for query in queries:
            assert [hit.text for hit in memory.search(query)] == [fact], query
    assert memory.search("Will you do it?") == memory.search("the") == []


def test_the_models_search_finds_them_too(tool):
    tool("create", parent_uri="", title="band", content=BAND)
    assert [tool("search", query=query)["count"] for query in ("the who", "the what")] == [1, 0]


def test_a_message_recalls_them_only_where_it_names_them(memory):
    memory.create("", "Will's birthday is on 3 May")
    memory.create("", "Ana's birthday is on 9 June")
    context = memory.context_for("when is Will's birthday")
    assert "3 May" in context.partition("9 June")[0]
    for fact, message in {WILL: "Who is Will?", IT: "who do I know in IT?", BAND: "Do I like The Who?"}.items():
        assert fact in memory.context_for(message)
    for message in ("Will you do it?", "Who is it?", "Will do", "will it"):
        assert memory.context_for(message) == ""
