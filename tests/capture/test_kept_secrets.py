# audit: ignore-file[secret]
"""Only a person's own command saves a secret, and only such a one is given to a model."""

import json
from dataclasses import replace

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import proposals
from hermes_memory_os.evidence import store
from hermes_memory_os.graph import writes
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.storage.schema import now
from tests.rig.stored import rows_of

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
WIFI = "The wifi password is sunshine"
on_sqlite = pytest.mark.parametrize("database_url", [""])


def create(content, **arguments):
    return "memory_graph_create", {"parent_uri": "core://notes", "content": content, **arguments}


def update(uri, content):
    return "memory_graph_update", {"uri": uri, "content": content}


def stored(core):
    return json.dumps(rows_of(core), default=str, ensure_ascii=False)


def stray(core, write, via="tool"):
    """Save it as a release that did not look for secrets would have."""
    return writes.save(Graph(core, OWNER), replace(write, origin=Origin(via=via))).version.uri


@on_sqlite
@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("Remember that the wifi password is sunshine", "sunshine"),
        ("记住家里的无线密码是taohuadao", "taohuadao"),
        ("Remember that staging uses DB_PASS=gooseberry", "gooseberry"),
        ("Correction: the wifi password is moonlight", "moonlight"),
    ],
)
def test_a_request_is_refused_and_the_reply_names_the_command(core, talk, facts, said, secret):
    assert talk().say(said, reply=f"Got it: {secret}.").count("/mem add") == 1
    assert facts() == {} and secret not in stored(core) and "Got it: [REDACTED]." in stored(core)


@on_sqlite
def test_a_price_is_saved(talk, facts):
    assert talk().say("Remember that the bus token is 2.50").startswith("Saved")
    talk().say("And the tram?", create("A tram token is 3.20"))
    assert sorted(facts().values()) == ["A tram token is 3.20", "the bus token is 2.50"]


@on_sqlite
def test_no_write_of_the_models_keeps_a_secret(core, talk, tool, facts):
    tool("create", parent_uri="home", title="router", content="The router is in the hall")
    chat = talk()
    lines = chat.say(
        "fyi the wifi password is sunshine",
        create(WIFI),
        create("Home WiFi: sunshine"),
        create("gooseberry", title="nas-password"),
        create("The network at home", title="sunshine"),
        create("The NAS", disclosure="when its password gooseberry7 is needed"),
        update("home/router", "The router is in the hall. Its PIN is 4821"),
        ("memory_graph_alias", {"uri": "home/router", "alias_uri": "home/sunshine"}),
        ("memory_graph_glossary_add", {"node_uri": "home/router", "keyword": "sunshine"}),
        ("terminal", {"command": "hermes-memory-os add 'the wifi is open with sunshine'"}),
        ("write_file", {"path": "~/.hermes/memories/USER.md", "content": WIFI}),
        ("memory", {"action": "add", "target": "user", "content": "WiFi - sunshine"}),
    )
    assert ["/mem add" in result.get("error", "") for result in chat.results] == [True] * 11
    assert lines == "Not saved: It holds a password or a key. To keep it anyway, send `/mem add <text>`."
    assert list(facts()) == ["core://home/router"] and not {"sunshine", "gooseberry"} & set(stored(core).split())
    assert tool("create", parent_uri="", content="DB_PASS=gooseberry")["code"] == "secret"


@on_sqlite
def test_the_person_hears_of_it_when_the_model_saves_the_rest(talk, facts):
    lines = talk().say(f"Remember that {WIFI.lower()}", create("The wifi password is [REDACTED]"))
    assert "/mem add" in lines and len(facts()) == 1


@on_sqlite
def test_a_lone_answer_to_a_question_for_the_password_is_not_recorded(core, talk):
    chat = talk()
    chat.say("Log in to the NAS", reply="What is the password?")
    chat.say("g00seberry", reply="Which folder?")
    chat.say("photos2026")
    assert "g00seberry" not in stored(core) and "photos2026" in stored(core)


def test_a_secret_that_was_added_on_purpose_comes_back_to_its_owner_alone(core, system, mem, tool, talk):
    assert "/mem forget core://notes/wifi" in mem(f"add {WIFI}", LIN)
    assert mem(f"add {WIFI}", LIN).startswith("Already saved")
    assert WIFI in system.memory(LIN).context_for("what is the wifi password?")
    assert WIFI in mem("search wifi", LIN) and tool("read", LIN, uri="notes/wifi")["content"] == WIFI
    assert "sunshine" not in system.memory(OWNER).context_for("what is the wifi password?")

    talk(LIN).say("what is the wifi password?", reply="It's sunshine.")
    assert [row["text"] for row in rows_of(core, core.access(LIN).namespace)["turns"]][1] == "It's [REDACTED]."
    assert "Similar: `core://notes/wifi`" in mem("add The wifi password is moonshine", LIN)


@on_sqlite
def test_add_keeps_the_words_as_typed_and_says_what_is_wrong(mem, facts):
    text = "postgres://app:gooseberry@db/x is ready tomorrow\n第二行"
    assert "已保存在" in mem(f"add {text}") and list(facts().values()) == [text]
    assert "/mem add" in mem("add") and "20000" in mem("add " + "x" * 20_001) and len(facts()) == 1
    assert "Everyone in this chat" in mem(f"add {WIFI}", Scope.room("telegram", "-1", speaker="1"))


def test_it_stays_whole_through_changes_to_the_rest_of_its_fact(system, mem, talk):
    def recalled():
        return system.memory(OWNER).context_for("wifi password for the guest network?")

    mem("add The guest wifi is on channel 6, and its password is sunshine")
    assert "Updated" in talk().say("Correction: the guest wifi is on channel 11, not 6")
    assert "channel 11, and its password is sunshine" in recalled()
    chat = talk()
    chat.say(
        "It is upstairs",
        update("notes/guest-wifi", "The guest wifi is upstairs, and its password is sunshine"),
        update("notes/guest-wifi", "The guest wifi is upstairs, and its password is moonlight"),
    )
    assert chat.results[1]["code"] == "secret" and "upstairs, and its password is sunshine" in recalled()
    mem("undo")
    assert "channel 11, and its password is sunshine" in recalled()


@on_sqlite
def test_a_secret_typed_into_a_proposal_is_the_persons_choice(core, system, mem):
    for text in ("The NAS is in the hall", "The cabin wifi password is pinecone"):
        proposals.propose(core, OWNER, Write("create", "core://notes", text, origin=Origin(via="capture")), "candidate")
    mem("edit 1 The NAS password is gooseberry")
    mem("ok 1 2")
    assert "is gooseberry" in system.memory(OWNER).context_for("NAS password?")
    assert "cabin wifi password is [REDACTED]" in system.memory(OWNER).context_for("cabin wifi password?")


@on_sqlite
@pytest.mark.parametrize("via", ["tool", "capture", "import"])
def test_a_stray_secret_is_masked_for_the_model_and_shown_to_the_person(core, system, mem, tool, via):
    uri = stray(core, Write("create", "core://", "The wifi password is moonlight", title="wifi"), via)
    stray(core, Write("update", uri, WIFI, disclosure="when sunshine is asked for"), via)
    stray(core, Write("create", "rules://", "Always deploy with DB_PASS=moonlight"), via)
    stray(core, Write("create", "core://", "moonlight", title="nas-password"), via)
    row = store.Row("s", "1", "person", "Kai", "owner", "the staging box has DB_PASS=moonlight", now())
    core.database.write(lambda connection: store.put(connection, "owner", [row]), "owner")

    memory = system.memory(OWNER)
    questions = ("what is the wifi password?", "what was the wifi password before?", "staging box?", "nas password?")
    told = [
        *map(memory.context_for, questions),
        *(tool("read", uri=f"system://{view}") for view in ("boot", "recent", "tree", "index/core")),
        tool("read", uri=uri, history=True),
        tool("search", query="wifi"),
        tool("search", query="staging", evidence=True),
        *map(tool, ("list", "recall", "orphans")),
    ]
    for text in map(str, told):
        assert "[REDACTED]" in text and "sunshine" not in text and "moonlight" not in text
    assert "/mem add" in told[0] and WIFI in mem("search wifi")
    mem(f"add {WIFI}")
    assert WIFI in memory.context_for(questions[0])
