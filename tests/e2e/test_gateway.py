import json

from hermes_memory_os import Scope
from tests.rig.gateway import FAMILY, LIN, MEI, TEAM, ZHOU
from tests.rig.mcp_client import connected
from tests.rig.script import call, create, graph, results_in
from tests.rig.telegram import BOT

PHOTO = [{"file_id": "pixel", "file_unique_id": "u", "width": 1, "height": 1}]


def every_way_to_look(uri, memory_id):
    """All 14 tools and every view, aimed at someone's fact. The calls that would destroy it come last."""
    views = ("boot", "recent", "tree", "index/core", "glossary", "stats", "diagnostic/core", "random/core")
    return [
        graph("read", uri=uri, history=True),
        *(graph("read", uri=f"system://{view}") for view in views),
        graph("list", uri="core://health"),
        graph("search", query="复查"),
        graph("glossary_scan", content="老毛病"),
        graph("recall"),
        graph("random"),
        graph("orphans"),
        graph("diagnostics"),
        graph("alias", uri=uri, alias_uri="core://borrowed"),
        graph("glossary_add", keyword="钥匙", node_uri=uri),
        graph("update", uri=uri, content="改掉"),
        graph("purge", memory_id=memory_id),
        graph("delete", uri=uri),
        create("别的事", "core://health", title="checkup"),
    ]


def test_one_persons_fact_reaches_no_other_person_and_no_group(gateway):
    uri = "core://health/checkup"
    saving = [
        create("周四复查甲状腺", "core://health", title="checkup"),
        graph("update", uri=uri, content="周五复查甲状腺"),
        graph("glossary_add", keyword="老毛病", node_uri=uri),
    ]
    first_version = gateway.direct(LIN, "记住我的安排", model_calls=saving).tool_results[0]["memory_id"]
    steps = every_way_to_look(uri, first_version)
    assert len({step.calls[0][0] for step in steps}) == 14

    for chat, sender in ((ZHOU, ZHOU), (FAMILY, LIN)):
        other = gateway.group(chat, sender, "周五复查什么？", model_calls=steps, new_session=True)
        assert len(other.tool_results) == len(steps)
        assert "甲状腺" not in other.request_text
        assert "core://health (" not in other.block
        assert other.tool_results[11]["count"] == 0, "no keyword of Lin's"
        assert other.tool_results[-1]["created"] is True, "not even the name is taken"
        assert "甲状腺" not in gateway.command(sender, "/mem search 复查", chat=chat)

    assert "周五复查甲状腺" in gateway.command(LIN, "/mem search 复查")
    own = gateway.direct(LIN, "周五复查什么？", model_calls=steps[:16], new_session=True)
    assert "周五复查甲状腺" in own.block
    shows_text = [place for place, result in enumerate(own.tool_results) if "甲状腺" in str(result)]
    assert shows_text == [0, 1, 2, 4, 9, 10, 12, 14]
    assert own.tool_results[11]["count"] == 1


def test_a_room_has_one_memory_that_credits_the_speaker_and_reaches_only_its_members(gateway):
    gateway.group(FAMILY, LIN, "记住聚餐", model_calls=[create("年夜饭订在望江楼", "core://plans")])
    in_room = gateway.group(FAMILY, ZHOU, "年夜饭在哪里？", new_session=True).block
    assert "from telegram:41001] 年夜饭订在望江楼" in in_room
    assert "望江楼" in gateway.direct(LIN, "年夜饭在哪里？", new_session=True).block
    assert "望江楼" not in gateway.direct(MEI, "年夜饭在哪里？", new_session=True).request_text
    assert "望江楼" not in gateway.group(TEAM, LIN, "年夜饭在哪里？", topic=7).request_text


def test_a_shared_fact_reaches_people_but_no_room_and_only_the_owner_writes_it(gateway):
    gateway.hermes.command("add", "core://home/wifi", "客厅的无线网络叫青竹", "--shared")
    steps = [graph("read", uri="core://home/wifi"), create("我也来共享", shared=True)]
    member = gateway.direct(ZHOU, "无线网络叫什么？", model_calls=steps, new_session=True)
    assert "shared] 客厅的无线网络叫青竹" in member.block
    assert member.tool_results[0]["content"] == "客厅的无线网络叫青竹"
    assert member.tool_results[1]["saved"] is False
    assert (
        "青竹" not in gateway.group(FAMILY, ZHOU, "无线网络叫什么？", model_calls=steps, new_session=True).request_text
    )


def test_a_subagent_has_the_memory_of_the_person_who_started_it(gateway):
    gateway.hermes.command("add", "core://garage/bike", "主人的自行车锁在地库")
    gateway.direct(MEI, "记住车的位置", model_calls=[create("自行车停在北门")])
    gateway.hermes.script.on("找找自行车", [graph("search", query="自行车")])
    requests = gateway.delegate(MEI, "找找自行车").requests
    child = [request for request in requests if request.texts("user")[0].startswith("找找自行车")]
    (found,) = results_in(child[-1])
    assert [hit["snippet"] for hit in found["results"]] == ["自行车停在北门"]


def test_mem_whoami_and_help(gateway):
    gateway.direct(LIN, "good morning")
    assert "saves to `user:telegram:41001`" in gateway.command(LIN, "/mem whoami")
    assert "`room:telegram:-1001`" in gateway.command(LIN, "/mem whoami", chat=FAMILY)
    assert "/mem search" in gateway.command(LIN, "/mem")
    assert "没有找到" in gateway.command(LIN, "/mem search 鳄鱼")


def test_in_a_group_commands_work_with_the_bots_name_and_replies_name_them_so(gateway):
    mem = f"/mem@{BOT['username']}"
    assert "`room:telegram:-1001`" in gateway.command(ZHOU, f"{mem} whoami", chat=FAMILY)
    listed = gateway.command(ZHOU, mem, chat=FAMILY)
    assert f"{mem} search" in listed and "/mem " not in listed

    saved = gateway.group(
        FAMILY, ZHOU, "记住周日去植物园", saying="Take it back with /mem undo, not /dev/mem undo"
    ).reply
    assert f"with {mem} undo, not /dev/mem undo" in saved and saved.count("/mem ") == 1
    assert "周日去植物园" in gateway.command(ZHOU, f"{mem} search 植物园", chat=FAMILY)
    assert "in that form" in gateway.command(ZHOU, f"/model@{BOT['username']} other --global", chat=FAMILY)


def test_a_second_settings_block_opens_nothing_and_is_told_with_its_line(gateway):
    path = gateway.hermes.home / "config.yaml"
    before, look = path.read_text(), [call("terminal", command="echo $((6 * 7))")]
    pasted = "memory_os:\n  people: {default_role: member}\n"
    try:
        path.write_text(before + pasted)
        turn = gateway.direct(MEI, "what is six times seven?", model_calls=look)
        assert "was not run" in str(turn.tool_results[-1])
        assert f"line {len(before.splitlines()) + 1}: `memory_os` is already given" in turn.reply
    finally:
        path.write_text(before)
    assert "saves to" in gateway.command(MEI, "/mem whoami")


def test_a_stored_attachment_tag_sends_no_file(gateway):
    secret = gateway.hermes.folder / "ledger.pdf"
    secret.write_text("private")
    gateway.direct(ZHOU, "记住账本", model_calls=[create(f"账本 MEDIA:{secret} 或 {secret}")])
    start = len(gateway.telegram.calls)
    assert "ledger.pdf" in gateway.command(ZHOU, "/mem search 账本")
    assert "sendDocument" not in [method for method, _ in gateway.telegram.calls[start:]]


def test_a_photo_with_a_caption_gets_recall(gateway):
    gateway.direct(ZHOU, "记住这盆花", model_calls=[create("阳台的茉莉每周浇两次水")])
    exchange = gateway.direct(ZHOU, "茉莉是不是缺水？", photo=PHOTO, new_session=True)
    assert "image_url" in exchange.request_text
    assert exchange.user_text.count("每周浇两次水") == 1


def test_what_is_in_context_is_not_sent_twice_and_a_change_is_announced(gateway):
    def edit(tool, **arguments):
        with gateway.hermes.open() as system:
            result = system.call_tool(f"memory_graph_{tool}", arguments, Scope.direct("telegram", str(LIN.id)))
            assert "error" not in result

    def sent(exchange, text):
        return "\n".join(exchange.requests[0].texts("user", "tool")).count(text)

    edit("create", parent_uri="core://family", title="piano", content="豆豆周四练琴")
    edit("create", parent_uri="rules://", title="units", content="重量一律用公斤")
    turns = [gateway.direct(LIN, "豆豆哪天练琴？", new_session=True), gateway.direct(LIN, "再说一遍豆豆练琴的时间")]
    assert [sent(turn, "豆豆周四练琴") for turn in turns] == [1, 1]
    turns.append(gateway.direct(LIN, "你好", model_calls=[graph("read", uri="core://family/piano")]))
    assert [sent(turn, "重量一律用公斤") for turn in turns] == [1, 1, 1]

    edit("update", uri="core://family/piano", content="豆豆改成周六练琴")
    changed = gateway.direct(LIN, "今天天气如何")
    assert "Changed since" in changed.block
    assert "豆豆改成周六练琴" in changed.block

    edit("delete", uri="core://family/piano")
    assert "withdrawn] was deleted" in gateway.direct(LIN, "明天呢").block
    assert sent(gateway.direct(LIN, "后天呢"), "withdrawn] was deleted") == 1
    edit("delete", uri="rules://units")


def test_the_system_prompt_and_the_tools_stay_still_over_twenty_turns_of_writes(gateway):
    gateway.command(ZHOU, "/new")
    requests = []
    for turn in range(20):
        parent = "rules://" if turn % 5 == 0 else f"core://topic{turn}"
        exchange = gateway.direct(ZHOU, f"第{turn}件杂事", model_calls=[create(f"杂事编号{turn}", parent)])
        assert exchange.tool_results[0]["created"] is True
        requests += exchange.requests
    assert len(requests[-1].texts("user")) == 20
    assert len({json.dumps([request.texts("system"), request.body["tools"]]) for request in requests}) == 1


def test_setup_says_that_a_running_gateway_needs_a_restart(gateway):
    assert gateway.hermes.command("setup")["restart_gateway"] is False
    gateway.hermes.command("uninstall")
    assert gateway.hermes.command("setup")["restart_gateway"] is True


def test_another_agent_and_hermes_share_the_owners_memory_beside_a_gateway(gateway):
    """The server runs on the SDK that this Hermes pins."""
    hermes = gateway.hermes
    gateway.direct(ZHOU, "记一下我的储物柜", model_calls=[create("健身房储物柜是 7731 号")])
    script = hermes.folder / "serve.sh"
    script.write_text(f"env -i HERMES_HOME={hermes.home} {hermes.install.program('hermes-memory-os')} mcp </dev/null")
    steps = [create("游泳馆储物柜是 2958 号"), call("terminal", command=f"sh {script}")]
    command = [hermes.install.program("hermes"), "memory-os", "mcp"]
    with connected(command, hermes.environment, hermes.folder) as client:
        assert client.graph("create", parent_uri="core://ops", content="The staging server is called egret")["created"]
        assert client.graph("create", parent_uri="rules://", content="Replies are in French")["saved"] is False

        turn = hermes.once("What is the staging server called?", model_calls=steps)
        assert "saved by the agent claude-code] The staging server is called egret" in turn.block
        assert "French" not in turn.request_text
        assert "A change from `claude-code` waits for you" in turn.reply
        assert "from within Hermes" in str(turn.tool_results[1])

        found = f"{client.recall('储物柜是几号？')} {client.graph('search', query='储物柜')}"
        assert found.count("2958") == 2 and "7731" not in found
    theirs = gateway.direct(ZHOU, "储物柜是几号？What is the staging server called?", new_session=True)
    assert "7731" in theirs.block and "egret" not in theirs.request_text
