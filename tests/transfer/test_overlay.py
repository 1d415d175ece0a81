import json

import pytest
import yaml

from hermes_memory_os import Scope
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.erase import forgetting
from hermes_memory_os.people.folders import notes_folder
from hermes_memory_os.transfer.batch import nearest_uri
from hermes_memory_os.transfer.overlay import banks, detection, provider
from tests.rig.overlay import Banks, Overlay
from tests.rig.postgres import free_port

OWNER, LIN, MEI = Scope.owner(), Scope.direct("telegram", "41001"), Scope.direct("weixin", "o9x@im.wechat")
FAMILY, STRANGER = Scope.room("telegram", "-100"), Scope.direct("telegram", "9")


@pytest.fixture
def overlay(postgres_server):
    return Overlay(postgres_server)


def with_oddities(old):
    piano = old.node("telegram:41001", "core://家庭/piano", "周三练琴", "周四练琴", priority=2, disclosure="问到安排时")
    old.node("telegram:41001", "core://家庭", "[auto-created: 家庭]")
    old.path("telegram:41001", "用户://no/parent/琴", piano)
    old.add("mg_glossary_keywords", keyword=" DouDou ", node_uuid=piano, namespace="telegram:41001")
    for _ in range(3):
        old.add("mg_access_logs", node_uuid=piano)
    old.node("telegram:41001", "core://links/https://a.example/x", "a title with slashes", name="https://a.example/x")
    old.node("telegram:41001", "core://ci/cd", "CI/CD kettle", name="ci/cd")
    old.node("telegram:41001", "core://ci/cd/", "the same name but for a slash")
    old.path("telegram:41001", "core://ci", piano)
    old.node("telegram:7", "core://mine", "the terminal user's kettle")
    old.node("weixin:o9x@im.wechat", "core://tea", "Mei's kettle")
    old.node("telegram:o9x@im.wechat", "core://tea", "Mei's kettle, by the write pipeline")
    old.node("telegram:group:-100:55", "core://trip", "a topic's kettle")
    old.node("telegram:-100", "core://menu", "the group's kettle, by the write pipeline")
    wifi = old.node("", "core://house/wifi", "everybody's kettle")
    old.add("mg_glossary_keywords", keyword="lins-word", node_uuid=wifi, namespace="telegram:41001")
    old.path("", "core://house/net", wifi, node_uuid=None)
    old.add("mg_paths", path="dangling")
    old.node("", "core://用户档案/health", "unsure: personal, in shared")
    old.node("", "core://house/wifi-key", "unsure: sensitive, in shared", level="sensitive")
    old.node("telegram:abc", "core://mine", "unsure: an id of no platform")
    old.node(None, None, "an earlier text", "unsure: pathless", name="lost")
    old.add("mg_memories", content="unsure: nodeless")
    old.add("mg_search_documents", namespace="telegram:41001", content="stale")
    old.add("mg_access_log", id=1)
    old.save()


def found(profile, scope, query="kettle"):
    return sorted(fact.text for fact in profile.system.memory(scope).search(query))


def waiting(profile, scope=OWNER):
    return sorted(each.write.text for each in approvals.listing(profile.system._core, scope))


def test_every_row_is_accounted_for_and_each_fact_reaches_its_owner_alone(either, overlay):
    with_oddities(overlay)
    before = overlay.contents()
    either.configure(memory_graph={"default_terminal_user": 7})

    rehearsal = either("import", "overlay", "--url", overlay.url, "--dry-run")
    assert found(either, LIN) == waiting(either) == []
    report = either("import", "overlay", "--url", overlay.url)
    assert report == rehearsal | {"dry_run": False}
    assert overlay.contents() == before
    for table, rows in before.items():
        fates = dict(report["rows"][table])
        assert fates.pop("total") == len(rows) == sum(fates.values()), table
    assert report["rows"]["mg_memories"] == {
        "total": 18,
        "imported": 11,
        "folder": 1,
        "review": 5,
        "history_of_review": 1,
    }
    assert {kind: counts["new"] for kind, counts in report["counts"].items()} == {
        "facts": 10,
        "versions": 1,
        "aliases": 3,
        "keywords": 1,
        "proposals": 5,
    }

    assert found(either, STRANGER) == ["everybody's kettle"]
    assert found(either, LIN) == ["CI/CD kettle", "everybody's kettle"]
    assert found(either, MEI) == ["Mei's kettle", "Mei's kettle, by the write pipeline", "everybody's kettle"]
    assert found(either, FAMILY) == ["a topic's kettle", "the group's kettle, by the write pipeline"]
    for scope in (OWNER, Scope.direct("telegram", "7")):
        assert found(either, scope) == ["everybody's kettle", "the terminal user's kettle"]
    assert found(either, STRANGER, "unsure lins-word") == []
    assert len(waiting(either)) == 5
    assert all(text.startswith("unsure") for text in waiting(either))

    piano = either.tool("read", LIN, uri="用户://no/parent/琴", history=True)
    assert (piano["content"], piano["priority"], piano["disclosure"]) == ("周四练琴", 2, "问到安排时")
    assert either.tool("read", LIN, uri="家庭/piano", as_of="2026-05-01")["content"] == "周三练琴"
    assert found(either, LIN, "doudou") == ["周四练琴"]
    assert either.tool("read", LIN, uri="ci/cd")["content"] in ("CI/CD kettle", "the same name but for a slash")
    assert either.tool("read", LIN, uri="links/https:/a.example/x")["content"] == "a title with slashes"

    for proposal in approvals.listing(either.system._core, OWNER):
        approvals.approve(either.system._core, OWNER, proposal.id)
    assert (len(found(either, OWNER, "unsure")), found(either, STRANGER, "unsure")) == (5, [])
    again = either("import", "overlay", "--url", overlay.url)
    assert {counts["new"] for counts in again["counts"].values()} == {0}


def test_a_repeat_brings_what_changed_there_and_respects_what_changed_here(profile, overlay):
    (profile.home / ".env").write_text(f"MEMORY_GRAPH_DB_URL={overlay.url}\n")
    nodes = {
        name: overlay.node("", f"core://{name}", f"{name} at first") for name in ("there", "here", "both", "deleted")
    }
    overlay.save()
    profile("import", "overlay", "--map", "shared=owner")
    profile("undo")
    assert profile("import", "overlay", "--map", "shared=owner")["counts"]["facts"]["new"] == 4
    for name in ("here", "both"):
        profile.tool("update", OWNER, uri=name, content=f"{name} corrected here")
    profile.tool("delete", OWNER, uri="deleted")
    for name in ("there", "both"):
        overlay.save(f"UPDATE mg_memories SET deprecated = true WHERE node_uuid = '{nodes[name]}'")
        overlay.add("mg_memories", node_uuid=nodes[name], content=f"{name} corrected there")
    overlay.save()
    for _ in range(2):
        profile("import", "overlay", "--map", "shared=owner")
        assert profile.facts() == {
            "core://there": "there corrected there",
            "core://here": "here corrected here",
            "core://both": "both corrected here",
            "core://both-2": "both corrected there",
        }
    assert found(profile, STRANGER, "corrected") == []
    assert "does not have" in profile("import", "overlay", "--map", "sharde=owner", code=1)["error"]


def test_rows_that_a_policy_hides_even_from_an_admin_stop_the_import(profile, overlay):
    overlay.node("", "core://open", "kettle")
    overlay.node("telegram:41001", "core://secret", "kettle", level="private")
    overlay.save("ALTER POLICY isolation ON mg_memories USING (security_level = 'public')")
    assert "hides 1 rows of mg_memories" in profile("import", "overlay", "--url", overlay.url, code=1)["error"]
    assert found(profile, LIN) == []
    profile("import", "overlay", "--url", overlay.admin_url)
    assert found(profile, LIN) == ["kettle", "kettle"]


def test_a_database_that_is_not_the_overlays_is_named_without_its_password(profile, postgres_server):
    assert "MEMORY_GRAPH_DB_URL" in profile("import", "overlay", code=1)["error"]
    assert "has no table mg_edges" in profile("import", "overlay", "--url", postgres_server.url, code=1)["error"]
    refusal = profile("import", "overlay", "--url", f"postgresql://mg_app:hunter2@127.0.0.1:{free_port()}/x", code=1)
    assert (refusal["code"], "hunter2" in refusal["error"]) == ("overlay_unavailable", False)


def proposal(name, namespace, text, status="pending"):
    candidate = {"content": text, "target_path": f"core://p/{name}", "namespace_security_scope": namespace}
    return json.dumps({"proposal_id": name, "status": status, "candidate": candidate}, ensure_ascii=False) + "\n"


def test_pending_proposals_notes_and_banks_go_to_their_people(profile, monkeypatch):
    (queue := profile.home / "logs" / "memory_review_queue").mkdir(parents=True)
    pending = proposal("a", "telegram:41001", "林的提议") + proposal("b", "", "nobody's") + proposal("c", "", "decided")
    (queue / "review_proposals.jsonl").write_text(pending)
    (queue / "review_proposals.current.jsonl").write_text(proposal("c", "", "decided", "rejected"))
    for folder, text in (("user_lin", "Lin's kettle\n§\n第二条"), ("somebody", "a stray note")):
        (profile.home / "memories" / folder).mkdir(parents=True)
        (profile.home / "memories" / folder / "USER.md").write_text(text)
    (profile.home / "memories" / "41001").symlink_to("user_lin")
    monkeypatch.setattr(banks, "PAGE", 2)
    listed = {"hindsight-41001": ["sailing 1", "sailing 2", "sailing 3"], "h-weixin-o9x@im.wechat": ["sailing Mei"]}
    with Banks(listed | {"hindsight": ["sailing, anybody's"], "crm": ["sailing, another program's"]}) as server:
        (profile.home / "hindsight").mkdir()
        settings = {"api_url": server.url, "apiKey": "k", "bank_id_template": "h-{platform}-{user}"}
        (profile.home / "hindsight" / "config.json").write_text(json.dumps(settings))
        server.status = 500
        assert "HTTP 500" in profile("import", "overlay", "--url", "none", code=1)["error"]
        assert waiting(profile) == []
        server.status = 200
        for _ in range(2):
            profile("import", "overlay", "--url", "none")
    assert {(method, key) for method, _, _, key in server.requests} == {("GET", "Bearer k")}

    assert waiting(profile, LIN) == ["林的提议"]
    assert waiting(profile) == ["a stray note", "nobody's", "sailing, anybody's"]
    assert [found(profile, scope) for scope in (LIN, OWNER)] == [["Lin's kettle"], []]
    assert (notes_folder(profile.home, "user:telegram:41001") / "USER.md").read_text() == "Lin's kettle\n§\n第二条"
    assert [len(profile.system.memory(scope).search_evidence("sailing")) for scope in (LIN, MEI, OWNER)] == [3, 1, 0]

    (queue / "review_proposals.jsonl").write_text(pending + "{cut short\n")
    assert "line 4" in profile("import", "overlay", "--url", "none", "--hindsight", "none", code=1)["error"]


@pytest.mark.parametrize("place", ["shared file", "variables"])
def test_the_providers_other_settings_count_while_it_is_on(profile, tmp_path, monkeypatch, place):
    monkeypatch.setenv("HOME", str(tmp_path))
    with Banks({"ours": ["sailing, anybody's"], "crm": ["sailing, another program's"]}) as server:
        if place == "shared file":
            (tmp_path / ".hindsight").mkdir()
            settings = {"api_url": server.url, "apiKey": "k", "banks": {"hermes": {"bankId": "ours"}}}
            (tmp_path / ".hindsight" / "config.json").write_text(json.dumps(settings))
            profile("import", "overlay", "--url", "none")
            assert server.requests == []
        else:
            monkeypatch.setattr(provider, "_CLOUD_URL", server.url)
            (profile.home / ".env").write_text("HINDSIGHT_API_KEY=k\nHINDSIGHT_BANK_ID=ours\n")
        profile.configure(memory={"provider": "hindsight"})
        profile("import", "overlay", "--url", "none")
    assert waiting(profile) == ["sailing, anybody's"] and {request[3] for request in server.requests} == {"Bearer k"}


@pytest.mark.parametrize(
    ("chosen", "variables", "url"),
    [
        ("hindsight", "HINDSIGHT_API_KEY=k", "https://api.hindsight.vectorize.io"),
        ("hindsight", "HINDSIGHT_MODE=local_external", "http://localhost:8888"),
        ("hindsight", "HINDSIGHT_MODE=local_embedded\nHINDSIGHT_API_KEY=k", ""),
        ("hindsight", "", ""),
        ("mem0", "HINDSIGHT_API_KEY=k", ""),
    ],
)
def test_a_default_address_of_hindsight_is_only_one_that_hermes_uses(profile, chosen, variables, url):
    profile.configure(memory={"provider": chosen})
    (profile.home / ".env").write_text(variables)
    assert banks.configured_url(profile.system._core.config) == url


def test_banks_are_recognised_as_hermes_fills_in_its_template(profile):
    profile("people", "link", "weixin:o9x@im.wechat", "--yes")
    with Banks(
        {"h-weixin-o9x-im-wechat": ["sailing by chat"], "h-cli": ["sailing in the terminal"], "h-crm": ["other"]}
    ) as server:
        (profile.home / "hindsight").mkdir()
        settings = {"api_url": server.url, "bank_id_template": "h-{platform}-{user}"}
        (profile.home / "hindsight" / "config.json").write_text(json.dumps(settings))
        profile("import", "overlay", "--url", "none")
    assert [hit.text for hit in profile.system.memory(MEI).search_evidence("sailing")] == ["sailing by chat"]
    assert waiting(profile) == ["sailing in the terminal"]


RULES = """\
rules:
  - {name: 旅行, patterns: [出差, trip], Query: passport visa, priority: "8"}
tool_blocks:
  - {tool: web_extract, url_pattern: 'intranet\\.example', reason: It needs a login., alternative: Ask for a copy.}
  - {tool: web_extract, url_pattern: '(?<!x)y'}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_its_settings_are_converted_once_and_take_effect(profile, encoding):
    (profile.home / "config.yaml").write_text("# mine\nmodel: x\n")
    (profile.home / "memory_policy.yaml").write_text("# my rules\nquery_expansion:\n  enabled: true\n")
    written = {
        "disclosure_rules": RULES,
        "memory_write_config": "memory_write:\n  mode: Shadow\n  auto_write_threshold: 1\n",
    }
    for name, text in written.items():
        (profile.home / f"{name}.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    profile.system.memory(OWNER).create("papers", "The passport and visa are in the blue folder")
    call = "web_extract", {"urls": ["https://intranet.example/a"]}, OWNER
    assert "blue folder" not in profile.system.memory(OWNER).context_for("下周出差")
    assert profile.system.gate.check(*call).decision == "allow"
    assert "disclosure_rules.yaml" in detection.signs(profile.system._core.config)

    report = profile("import", "overlay", "--url", "none")
    assert report["settings"] == {"capture": {"mode": "shadow"}, "disclosure_rules": 1, "gate_rules": 1}
    assert [cause in " ".join(report["notes"]) for cause in ("auto_write_threshold", "RE2")] == [True, True]
    assert "blue folder" in profile.system.memory(OWNER).context_for("下周出差")
    assert "Ask for a copy." in profile.system.gate.check(*call).message
    files = [(profile.home / name).read_text() for name in ("config.yaml", "memory_policy.yaml")]
    assert [text.partition("\n")[0] for text in files] == ["# mine", "# my rules"]
    assert yaml.safe_load(files[0])["memory_os"] == {"capture": {"mode": "shadow"}}
    profile("import", "overlay", "--url", "none")
    assert [(profile.home / name).read_text() for name in ("config.yaml", "memory_policy.yaml")] == files


@pytest.mark.parametrize("path", ["", "/", "a//b/", "../x", "a\nb", "x/" * 40, "长" * 512, " a / b "])
@pytest.mark.parametrize("domain", ["core", "system", "two words", ""])
def test_any_name_of_the_overlay_becomes_a_valid_uri(domain, path):
    uri = nearest_uri(domain, path)
    assert type(uri).parse(f"{uri}-100") and type(uri).parse(str(uri)) == uri
    assert uri.segments and uri.domain != "system"


def test_facts_that_went_to_the_wrong_owner_are_named_and_can_be_moved(either, overlay):
    overlay.node("", "core://mine", "my kettle")
    overlay.save()
    either("import", "overlay", "--url", overlay.url)
    as_mine = "import", "overlay", "--url", overlay.url, "--map", "shared=owner"
    assert "imported earlier for shared" in either.text(*as_mine)
    assert found(either, STRANGER) == ["my kettle"]
    either("undo", "--shared")
    for _ in range(2):
        assert either(*as_mine)["elsewhere"] == {}
        assert (found(either, OWNER), found(either, STRANGER)) == (["my kettle"], [])


def test_a_forgotten_fact_and_a_forgotten_proposal_stay_out_of_the_next_import(profile, overlay):
    overlay.node("", "core://house/wifi", "everybody's kettle")
    overlay.node(None, None, "a pathless kettle", name="lost")
    overlay.save()
    command = "import", "overlay", "--url", overlay.url, "--map", "shared=owner"
    profile(*command)
    assert (found(profile, OWNER), waiting(profile)) == (["everybody's kettle"], ["a pathless kettle"])
    core = profile.system._core
    forgetting.erase(core, OWNER, forgetting.plan(core, OWNER, "kettle"))
    assert list(profile(*command)["left_out"].values()) == [2]
    assert found(profile, OWNER) == waiting(profile) == []
    profile(*command, "--also-forgotten")
    assert (found(profile, OWNER), waiting(profile)) == (["everybody's kettle"], ["a pathless kettle"])
