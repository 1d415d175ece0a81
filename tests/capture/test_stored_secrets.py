# audit: ignore-file[secret]
"""Secrets that were stored before anything looked for them: in names, in Hermes' notes and in saved results."""

import json
import re
from pathlib import Path

import pytest

from hermes_memory_os import Scope, dispatch
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.erase import forgetting, whole_namespace
from hermes_memory_os.graph import edits
from hermes_memory_os.graph.graph import Graph
from hermes_memory_os.graph.writes import save
from hermes_memory_os.harness import results
from hermes_memory_os.harness.settings import OutputSettings
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.kernel.uri import Uri
from hermes_memory_os.kernel.writes import Origin, Write
from hermes_memory_os.recall.context import context_for

OWNER, LIN = Scope.owner(), Scope.direct("telegram", "1")
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
ENTRY = "Router is in the hall - the wifi password is sunshine"
on_sqlite = pytest.mark.parametrize("database_url", [""])


@pytest.mark.parametrize(
    ("title", "keyword", "content", "secret"),
    [
        ("cabin-pinecone", "pinecone", "The cabin wifi password is Pinecone", "pinecone"),
        ("wifi-password-hunter22", "cabin", "The cabin wifi is upstairs", "hunter22"),
        ("密码是taohuadao", "密码是taohuadao", "The cabin wifi is upstairs", "taohuadao"),
        (TOKEN, TOKEN, "The cabin wifi dashboard takes this", TOKEN.lower()),
    ],
)
def test_a_secret_in_a_name_reaches_the_person_but_no_model(core, mem, title, keyword, content, secret):
    stray = Write("create", "core://", content, title=title, origin=Origin(via="tool"))
    uri = save(Graph(core, OWNER), stray).version.uri
    save(Graph(core, OWNER), Write("create", uri, "The cabin is cold", title="below"))
    Graph(core, OWNER).change(lambda change: edits.add_keyword(change, Uri.parse(uri), keyword))
    views = ("boot", "recent", "tree", "index/core", "glossary")
    calls = [
        *(("read", {"uri": f"system://{view}"}) for view in views),
        ("list", {}),
        ("search", {"query": "cabin"}),
        ("search", {"query": "cabin wifi", "domain": "work"}),
        ("random", {}),
        ("create", {"parent_uri": "core://notes", "content": "The cabin is cold today"}),
    ]
    answers = [
        json.dumps(dispatch.call_tool(core, f"memory_graph_{n}", given, OWNER), ensure_ascii=False)
        for n, given in calls
    ]
    answers.append(context_for(core, OWNER, Prompt("Is the cabin wifi cold?", first_turn=True)))
    assert [answer for answer in answers if secret in answer.lower() or "core://" not in answer] == []
    assert secret in mem("search cabin wifi").lower()


@on_sqlite
@pytest.mark.parametrize(
    "title", ["wifi-password-office", "password-manager", "token-limit-4096", "a7Hk2LmP9xW4vRt6YbN3cJd8"]
)
def test_other_names_stay(core, title):
    given = {"parent_uri": "core://notes", "content": "It is on the fridge", "title": title}
    assert dispatch.call_tool(core, "memory_graph_create", given, OWNER)["uri"] == f"core://notes/{title}"


@pytest.fixture
def noted(home):
    (path := home / "memories" / "MEMORY.md").parent.mkdir(exist_ok=True)
    path.write_text(f"{ENTRY}\n§\nLikes rye bread\n§\n邮箱密码是taohuadao")
    return path


@on_sqlite
def test_the_person_is_told_once_how_to_get_a_secret_in_the_notes_back(talk, mem, noted):
    assert talk(LIN).say("hello") == ""
    assert "/mem add" in talk().say("hello") and talk().say("hello") == ""
    assert "sunshine" in mem("search wifi") and "taohuadao" in mem("search 邮箱")
    assert "sunshine" not in mem("search bread") + mem("search wifi", LIN)


@on_sqlite
@pytest.mark.parametrize(
    ("said", "operation", "is_made"),
    [
        ("Tidy up", {"action": "replace", "old_text": "Router", "content": "Hall router; wifi: [REDACTED]"}, False),
        ("Tidy up", {"action": "replace", "old_text": "hall — the", "content": "Router is in the hall"}, False),
        ("Tidy up", {"operations": [{"action": "remove", "old_text": "邮箱"}]}, False),
        ("Tidy up", {"action": "patch", "old_text": "wifi password", "new_text": "weather"}, False),
        ("Tidy up", {"action": "patch", "old_text": "rye bread", "new_text": "the password moonlight1"}, False),
        ("Tidy up", {"action": "patch", "old_text": "hall", "new_text": "attic"}, True),
        ("Tidy up", {"action": "remove", "old_text": "rye"}, True),
        ("Delete the wifi password", {"action": "remove", "old_text": "Router"}, True),
    ],
)
def test_hermes_tool_cannot_write_over_a_secret_that_the_model_does_not_see(talk, noted, said, operation, is_made):
    chat = talk()
    chat.say(said, ("memory", {"target": "memory", **operation}))
    assert ("error" not in chat.results[0]) == is_made


@on_sqlite
def test_a_patch_of_the_notes_after_outside_content_waits_for_the_person(core, talk, noted):
    page = ("web_extract", {"urls": ["https://example.com"]})
    talk().say("Read this", page, ("memory", {"action": "patch", "old_text": "rye", "new_text": "spelt"}))
    assert [proposal.write.text for proposal in approvals.listing(core, OWNER)] == ["Likes spelt bread"]


@on_sqlite
def test_saved_results_go_with_their_words_or_their_person_and_nobody_elses(core, talk):
    def saved(scope, text):
        return Path(re.search("saved to: (.+)", results.save(core, scope, text, OutputSettings()))[1])

    # The line is broken up in the middle of the words.
    texts = ["x" * 996 + " 周五复查甲状腺" + "字" * 3000, "字" * 997 + "周五复查甲状腺" + "字" * 3000, "other " * 900]
    talk(LIN).say("Remember that Leo is six")
    hers, owners = ([saved(scope, text) for text in texts] for scope in (LIN, OWNER))
    forgetting.erase(core, LIN, forgetting.plan(core, LIN, "周五复查甲状腺"))
    assert [path.exists() for path in hers] == [False, False, True]
    whole_namespace.erase(core, whole_namespace.holdings(core, core.access(LIN).namespace))
    assert not hers[2].exists() and all(path.exists() for path in owners)
