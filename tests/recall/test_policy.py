import json

import pytest

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.base.language import Language
from hermes_memory_os.cli.main import main
from hermes_memory_os.dispatch import gather
from hermes_memory_os.kernel.turns import Prompt
from hermes_memory_os.recall.context import context_for

POLICY = """\
query_expansion:
  enabled: true
  max_queries: 3
  expansions:
    发文件: [sendDocument, chat_id, curl]
    cron: timer unit
disclosure:
  rules:
    - {name: travel, patterns: [出差, itinerary], query: loyalty card number, priority: 9}
routing_preflight:
  hindsight_api: unused
  bank_id: unused
  rules:
    - task_type: scraping
      trigger_patterns: [scrape]
      recall_queries: [rate limit]
      preferred_method: the site's API
      avoid_methods: [headless browser]
      strategy_hint: Look for a sitemap first.
"""
FACTS = [
    "Use sendDocument for PDFs",
    "curl is not installed",
    "A timer unit runs the report",
    "The egg timer is broken",
    "Loyalty card number 88231",
    "Their rate limit is 10 a minute",
]


@pytest.fixture
def policy(memory, plain_home):
    for text in FACTS:
        memory.create("", text)
    return plain_home / "memory_policy.yaml"


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("把上季度的销售汇总发文件给财务", FACTS[0]),
        ("Add a CRONjob", FACTS[2]),
        ("下周去成都出差", FACTS[4]),
        ("Scrape the catalogue", FACTS[5]),
    ],
)
def test_each_kind_of_rule_brings_up_its_fact_and_no_other(memory, policy, message, wanted):
    assert memory.context_for(message) == ""
    policy.write_text(POLICY)
    assert [text for text in FACTS if text in memory.context_for(message)] == [wanted]


def test_expansions_serve_typed_searches_start_at_a_word_and_can_be_turned_off(memory, policy):
    policy.write_text(POLICY)
    assert [fact.text for fact in memory.search("发文件")] == [FACTS[0]]
    assert memory.context_for("an acronym") == ""
    policy.write_text(POLICY.replace("enabled: true", "enabled: false"))
    assert memory.search("发文件") == []


@pytest.mark.parametrize("message", ["下周出差", "去旅行", "Let’s go", "I'm off"])
def test_chinese_commas_separate_patterns_and_both_apostrophes_are_one(memory, policy, message):
    policy.write_text(POLICY.replace("出差, itinerary", "出差，旅行、let's go, i’m off"))
    assert FACTS[4] in memory.context_for(message)


def test_a_rule_falls_back_on_evidence(memory, say, plain_home):
    (plain_home / "memory_policy.yaml").write_text(POLICY)
    say("My loyalty card number is 5512")
    assert "5512" in memory.context_for("Draft an itinerary")


def test_a_strategy_is_given_once_in_a_conversation(system, policy):
    policy.write_text(POLICY)
    first = context_for(system._core, Scope.owner(), Prompt("scrape it all"))
    assert "Hint: Look for a sitemap first.\nPrefer: the site's API\nAvoid: headless browser" in first
    again = Prompt("scrape it all", history=[{"role": "user", "content": first}])
    assert context_for(system._core, Scope.owner(), again) == ""


def test_a_mistake_costs_its_own_section_and_only_the_owner_is_told_its_line(system, memory, policy):
    policy.write_text(POLICY.replace("patterns: [出差", "paterns: [出差"))
    assert FACTS[2] in memory.context_for("cron")
    first = Prompt("hello", first_turn=True)
    assert "line 9: disclosure.rules.paterns is not a known key" in context_for(system._core, Scope.owner(), first)
    assert context_for(system._core, Scope.direct("telegram", "2"), first) == ""


def test_a_mistake_in_the_expansions_does_not_stop_a_typed_search(system, memory, policy):
    policy.write_text("query_expansion: {max_queries: many}")
    memory.create("core://home", "The kettle is in the attic")
    assert [fact.text for fact in memory.search("kettle")] == ["The kettle is in the attic"]
    told = context_for(system._core, Scope.owner(), Prompt("hello", first_turn=True))
    assert "line 1: query_expansion.max_queries" in told


def test_an_unknown_key_under_recall_stops_recall_and_no_search(memory, say, configure):
    say("The kettle is in the attic")
    configure(recall={"timeout_second": 9})
    with pytest.raises(
        MemoryOSError, match=r"recall\.timeout_second is not a known key \(did you mean timeout_seconds"
    ):
        memory.context_for("Where is the kettle?")
    assert [said.text for said in memory.search_evidence("kettle")] == ["The kettle is in the attic"]


def test_explain_shows_the_turns_text_and_accounts_for_each_score(memory, policy, say, capsys):
    policy.write_text(POLICY)
    memory.create("core://user", "Prefers a printed itinerary", priority=1)
    say("I lost my itinerary last week")
    assert main(["explain", "itinerary", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["context"] == memory.context_for("itinerary")
    card, printed, quotation = report["items"]
    assert (card["route"], card["outcome"], quotation["outcome"]) == ("rule", "offered", "fact_answers")
    assert printed["factors"] == {"profile": 1.2, "priority": 1.1}
    assert printed["score"] == pytest.approx(sum(printed["parts"].values()) * 1.2 * 1.1, rel=0.01)

    main(["explain", "itinerary"])
    assert "offered; brought up by the disclosure rule travel" in capsys.readouterr().out
    main(["explain", "那呢", "--after", "itinerary"])
    assert "这是追问" in (text := capsys.readouterr().out) and "优先级 1.10" in text
    main(["explain", "thanks"])
    assert "would get nothing" in capsys.readouterr().out


def test_explain_in_chat_shows_only_the_askers_own_memory(system, memory, configure):
    memory.create("", "豆豆周四练琴")
    (command,) = (one for one in gather("chat_commands") if one.name == "explain")
    ours, theirs = (
        command.run(system._core, scope, "哪天练琴", Language.ZH)
        for scope in (Scope.owner(), Scope.direct("telegram", "2"))
    )
    assert "豆豆周四练琴" in ours and "已提供" in ours
    assert "豆豆" not in theirs and "没有匹配" in theirs
    configure(recall={"enabled": False})
    assert command.run(system._core, Scope.owner(), "哪天练琴", Language.EN) == "Recall is off here."
