"""What was forgotten stays out of `session_search` and of conversations that go on, for a sole user and in a team."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.host.live.model import Reply, ScriptedModel
from tests.rig.compaction import chatter, compress
from tests.rig.gateway import LIN, ZHOU, Gateway
from tests.rig.hermes import Hermes
from tests.rig.script import Script, call, create

FORGOTTEN = re.compile("48213|甲状腺|live in Lisbon|Claim filed")


@pytest.fixture(scope="module")
def gateway(install, tmp_path_factory):
    with ScriptedModel(Script()) as model:
        hermes = Hermes(install, tmp_path_factory.mktemp("forgetting"), model)
        gateway = Gateway(hermes, allowed=(LIN,))
        hermes.command("setup", "--yes")
        gateway.set_variables(TELEGRAM_ALLOWED_USERS=f"{LIN.id},{ZHOU.id}")  # who has not written yet
        with gateway:
            yield gateway


def search(gateway, person, *searches):
    """The answer to each, in a new conversation."""
    together = Reply(calls=[call("session_search", **arguments).calls[0] for arguments in searches])
    turn = gateway.direct(person, "Look back", model_calls=[together], new_session=True)
    assert turn.reply
    return [json.dumps(result, ensure_ascii=False) for result in turn.tool_results]


def forget(gateway, person, what):
    preview = gateway.command(person, f"/mem forget {what}")
    gateway.command(person, "/mem forget yes")
    return preview


def test_a_sole_users_model_finds_the_rest_of_a_conversation_in_every_way_but_not_what_was_forgotten(gateway):
    home = gateway.hermes.home
    gateway.direct(LIN, "My insurance claim is wv 48213", model_calls=[call("terminal", command="echo Claim filed")])
    gateway.direct(LIN, "周五复查甲状腺，记得带卡")
    gateway.direct(LIN, "I live in Lisbon", model_calls=[create("Lisbon", "core://user", title="city")])
    gateway.direct(LIN, "My sister sells insurance at the Lisbon zoo")
    with closing(sqlite3.connect(home / "state.db")) as hermes_store, hermes_store:
        session, last = hermes_store.execute("SELECT session_id, max(id) FROM messages").fetchone()
        hermes_store.execute("UPDATE sessions SET title = 'Claim WV48213' WHERE id = ?", [session])
    ways = [
        {"query": "insurance"},
        {"session_id": session},
        {"session_id": f"default/{session}"},
        {"session_id": session, "around_message_id": last, "window": 20},
    ]
    searches = [*ways, {}, {"query": "48213"}, {"query": "复查甲状腺"}]
    before = search(gateway, LIN, *searches)
    assert all("48213" in answer for answer in before[:6]) and len(set(FORGOTTEN.findall(before[1]))) == 4

    assert "My insurance claim is wv 48213" in forget(gateway, LIN, "WV-48213")
    forget(gateway, LIN, "甲狀腺")
    forget(gateway, LIN, "core://user/city")
    for name in ("work", "unmarked"):  # profiles with the same conversation, which a sole user may read too
        (other := home / "profiles" / name).mkdir(parents=True)
        with closing(sqlite3.connect(home / "state.db")) as ours, closing(sqlite3.connect(other / "state.db")) as copy:
            ours.backup(copy)
    shutil.copytree(home / "memory-os" / "forgotten", home / "profiles" / "work" / "memory-os" / "forgotten")
    *after, work, unmarked = search(
        gateway, LIN, *searches, *(ways[-1] | {"session_id": f"{name}/{session}"} for name in ("Work", "unmarked"))
    )
    assert "at the Lisbon zoo" in work and not FORGOTTEN.search(work) and "48213" in unmarked
    assert all("at the Lisbon zoo" in answer for answer in after[: len(ways)]) and session in after[4]
    assert not FORGOTTEN.search(str(after[:5])) and [json.loads(answer)["results"] for answer in after[5:]] == [[], []]
    marks = "".join(path.read_text() for path in (home / "memory-os" / "forgotten").rglob("*.json"))
    assert session in marks and not re.search("wv|claim|lisbon|甲|\\\\u", marks, re.IGNORECASE)

    gateway.hermes.configure(memory_os={"wraps": {"session_search": False}})
    [answer] = search(gateway, LIN, {"query": "insurance"})
    gateway.hermes.configure(memory_os={"wraps": {"session_search": True}})
    assert "what was forgotten" in answer and "zoo" not in answer


def test_in_a_team_each_forgets_their_own_and_may_say_it_again(gateway):
    for person in (ZHOU, LIN):
        gateway.direct(person, "The locker is beside Marzipan")
    forget(gateway, ZHOU, "marzipan")
    gateway.direct(ZHOU, "The locker has moved, ask Marzipan")
    [his], [hers] = (search(gateway, person, {"query": "locker"}) for person in (ZHOU, LIN))
    assert "beside Marzipan" in hers and "beside Marzipan" not in his and "ask Marzipan" in his


def test_a_conversation_goes_on_without_it_also_when_resumed_or_compacted(gateway):
    hermes, gone = gateway.hermes, re.compile("(?i)quillon|Ward 9 noted|白内障|Tromsø")
    (hermes.home / "memories" / "USER.md").write_text("Sees Dr Quillon\non Mondays\n§\nLikes rye bread")
    gateway.command(LIN, "/mem add My cabin is in Tromsø")
    gateway.command(LIN, "/new")
    with hermes.open() as system:
        system.memory(Scope.owner()).create("rules://", "Give prices in euros", title="prices")
    noting = [call("terminal", command="echo Ward 9 noted"), create("Dr Quillon is in ward 9", title="quillon")]
    gateway.direct(LIN, "Hello\nDr Quillon is in ward 9", model_calls=noting, saying="Ward 9 noted.")
    gateway.direct(LIN, "List the files", model_calls=[call("terminal", command="printf '白内%s手术' 障")])
    before = gateway.direct(LIN, "Where is my cabin?", saying="Up north.")
    assert len(set(gone.findall(before.request_text))) == 5 and "on Mondays" in before.request_text

    for words in ("quillon", "白内障", "TROMSØ"):
        forget(gateway, LIN, words)
    after = gateway.direct(LIN, "Go on")
    for command in ("/title Wards", "/new", "/resume Wards"):
        gateway.command(LIN, command)
    for turn in (after, gateway.direct(LIN, "And again")):
        assert not gone.findall(turn.request_text) and "on Mondays" not in turn.request_text
        assert all(kept in turn.request_text for kept in ("rye bread", "List the files", "Up north", "in euros"))
    with closing(sqlite3.connect(hermes.home / "state.db")) as hermes_store:
        assert "Dr Quillon is in ward 9" in str(hermes_store.execute("SELECT content FROM messages").fetchall())

    chatter(gateway, LIN, "weather")
    start = len(hermes.model.requests)
    compress(gateway, LIN)
    gateway.direct(LIN, "What next?")
    sent = json.dumps([request.body for request in hermes.model.requests[start:]], ensure_ascii=False)
    assert "Up north" in sent and not gone.findall(sent)
    assert "ward 9" in gateway.direct(LIN, "Dr Quillon is in ward 9").user_text
