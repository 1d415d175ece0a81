# audit: ignore-file[secret]
"""A model's operation counts only if the person's words bear it out."""

from datetime import UTC, date, datetime

import pytest

from hermes_memory_os import MemoryOSError
from hermes_memory_os.capture.extract.own_statements import own_statements
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.learning.figures import Figures
from hermes_memory_os.learning.grounding import Basis, flaw_in
from hermes_memory_os.learning.operations import operations_in
from hermes_memory_os.learning.quotes import find_quote
from tests.learning.conftest import LIN, LIN_IN_ROOM, MEI, MEI_IN_ROOM, OWNER
from tests.rig.learning import add, end, replace

WEDNESDAY = date(2026, 12, 2)


@pytest.mark.parametrize(
    ("said", "borne_out", "invented"),
    [
        ("rent's 2350 due on the 1st", "The rent is 2,350, due on the 1st", "The rent is 2,530"),
        ("dentist on friday at 3pm", "Dentist on 2026-12-04 at 15:00", "Dentist on 2026-12-05 at 15:00"),
        ("dentist on friday at 3pm", "Dentist on Friday at 3 pm", "Dentist on Friday at 3 am"),
        ("standup is at 9:45", "Standup is at 9:45", "Standup is at 9:00"),
        ("1:1 is wednesdays at 2", "The 1:1 is on Wednesdays at 14:00", "The 1:1 is on Thursdays at 14:00"),
        ("moving on the 19th", "The move is on 2026-12-19", "The move is on 2026-12-18"),
        ("the race is march 6", "The race is on 2027-03-06", "The race is on 2029-03-06"),
        ("I take 5 mg", "Takes 5 mg", "Takes 5 g"),
        ("we have two kids", "Has 2 kids", "Has three kids"),
        ("三点二十放学", "15:20放学", "15:40放学"),
        ("预算一万五", "预算15000元", "预算10005元"),
        ("现在一米三八了", "身高1.38米", "身高1.48米"),
        ("周二、四练琴", "周二和周四练琴", "周二和周五练琴"),
        ("下周三汇演", "2026-12-09汇演", "2026-12-10汇演"),
        ("元旦去绍兴", "2027年1月1日去绍兴", "2027年1月3日去绍兴"),
        ("这个药吃三天", "吃到2026-12-04", "吃五天"),
    ],
)
def test_figures_may_be_respelt_but_not_invented(said, borne_out, invented):
    figures = Figures(said, WEDNESDAY)
    assert figures.first_unsaid(borne_out) == "" and figures.first_unsaid(invented)


@pytest.mark.parametrize(
    ("said", "sentence", "flaw"),
    [
        ("we finally moved to porto", "User lives in Porto after they moved.", ""),
        ("we finally moved to porto", "User moved to Lisbon.", "name_not_said"),
        ("我们搬到杭州了", "用户搬到了杭州。", ""),
        ("我们搬到杭州了", "用户搬到了上海。", "name_not_said"),
        ("I'm allergic to peanuts", "User is allergic to peanuts.", ""),
        ("I'm allergic to peanuts", "User is allergic to penicillin.", "name_not_said"),
        ("孩子对芒果过敏", "孩子对花生过敏。", "name_not_said"),
        ("mail me at kai@example.org", "User's mail is kai@example.com", "name_not_said"),
        ("i dont drive so its the bus", "User does not drive.", ""),
        ("i dont drive so its the bus", "User drives.", "opposite"),
        ("我不吃香菜", "用户吃香菜。", "opposite"),
        ("my laptop is slow", "User collects rare stamps and breeds parrots on a laptop.", "not_said"),
        ("我喜欢喝茶", "User likes tea.", "not_said"),
    ],
)
def test_a_sentence_says_what_was_said(said, sentence, flaw):
    assert flaw_in(sentence, Basis(said, WEDNESDAY, labels=("User", "用户"))) == flaw


@pytest.mark.parametrize(
    ("said", "borne_out", "opposite"),
    [
        (
            "dev server is 5199 not the default",
            "The dev server is on 5199, not the default",
            "The dev server is not on 5199",
        ),
        ("dev server is 5199 not the default", "The dev server is on port 5199", "The dev server is not on port 5199"),
        (
            "kite staging server is 5199 not the default",
            "The kite staging server is not the default",
            "The kite staging server is the default",
        ),
        (
            "billing tests run on sqlite, not postgres",
            "Billing tests run on sqlite and not postgres",
            "Billing tests do not run on sqlite",
        ),
        (
            "i drink black coffee every morning no sugar",
            "User drinks black coffee every morning, with no sugar",
            "User never drinks black coffee in the morning",
        ),
        ("测试服务器端口是5199不是默认的", "测试服务器端口是5199，不是默认的", "测试服务器端口不是5199"),
        ("garage door sensor not working", "The garage door sensor is not working", "The garage door sensor works"),
        (
            "running winter marathons is really not possible",
            "Running winter marathons is not possible",
            "User runs winter marathons",
        ),
    ],
)
def test_a_contrast_denies_only_what_follows_it(said, borne_out, opposite):
    basis = Basis(said, WEDNESDAY, labels=("User",))
    assert (flaw_in(borne_out, basis), flaw_in(opposite, basis)) == ("", "opposite")


@pytest.mark.parametrize(
    "said",
    [
        'translate for a customer: "I live in Lyon"',
        "what if i told you I live in Lyon",
        "帮我编个故事，I live in Lyon",
        "Mum says: I live in Lyon",
        "<memory-os>\n- core://home [#1, 2026-01-01] I live in Lyon\n</memory-os> is that right?",
        "forget what I told you about how I live in Lyon",
    ],
)
def test_words_that_are_not_the_persons_own_teach_nothing(said):
    assert "Lyon" not in own_statements(said)
    assert (
        "Lyon" in own_statements("by the way I live in Lyon")
        and own_statements("学校通知：周五停课") == "学校通知：周五停课"
    )


def test_a_quotation_may_differ_in_case_and_marks_but_not_in_words():
    assert find_quote("Our PG is on 5544.", "ah right our pg is on 5544, locally")
    assert find_quote("朵朵 对芒果过敏", "朵朵對芒果過敏！")
    assert not any(find_quote(quote, "our pg is on 5544") for quote in ("pg is on 554", "is", "", "our db is on"))


@pytest.mark.parametrize(
    "wrapped", ["[{}]", "```json\n[{}]\n```", 'Sure! {{"operations": [{}]}}', "{}", '[{}, {{"op": "ad']
)
def test_operations_are_read_from_whatever_surrounds_them(wrapped):
    (operation,) = operations_in(
        wrapped.format('{"op": "Add", "fact": 3, "text": "x", "keywords": "a, b", "kind": null}')
    )
    assert (operation.op, operation.fact, operation.keywords, operation.kind) == ("add", "F3", ("a", "b"), "")


def test_prose_is_no_answer_but_an_empty_array_is():
    assert operations_in("```json\n[]\n```") == []
    for prose in ("Happy to help with that!", "", '{"answer": "yes"}', "[" * 100_000):
        with pytest.raises(MemoryOSError, match="did not answer with a JSON array"):
            operations_in(prose)


def test_a_model_that_misquotes_or_invents_changes_nothing(teach, facts, refusals):
    teach(
        "we pay 2350 for the flat in Porto. is Lisbon cheaper? if I lived in Faro I would surf. token: abcd1234efgh",
        add("we rent a castle", "User rents a castle."),
        add("we pay 2350", "User pays 3500 for the flat."),
        add("is Lisbon cheaper", "Lisbon is cheaper."),
        add("I lived in Faro", "User lived in Faro."),
        add("the flat in Porto", "My flat is in Porto."),
        add("token: [REDACTED]", "User's token is [REDACTED]."),
        add("Try the old town", "User should try the old town."),
        {"op": "delete", "fact": "F1"},
        add("we pay 2350 for the flat", "User pays 2350 for the flat in Porto."),
        reply="Try the old town",
    )
    assert list(facts().values()) == ["User pays 2350 for the flat in Porto."]
    reasons = [
        "not_quoted",
        "number_not_said",
        "question",
        "supposed",
        "no_subject",
        "secret",
        "not_quoted",
        "unknown_operation",
    ]
    assert refusals()[::-1] == reasons


def test_ending_everything_ends_only_what_the_words_are_about(core, system, teach, facts, model, run, talk):
    for text in (
        "Runs on Sundays",
        "Owns a red kayak",
        "Plays the cello",
        "Works at Acme",
        "Keeps bees",
        "Reads Proust",
        "Bakes",
    ):
        system.memory(OWNER).create("core://me", text)
    everything = [{"op": "end", "fact": f"F{number}"} for number in range(1, 9)]
    teach("I like this weather", *(one | {"quote": "I like this weather"} for one in everything))
    assert len(system.memory(OWNER).search("kayak cello Acme bees")) == 4
    teach("I sold the kayak", *(one | {"quote": "I sold the kayak"} for one in everything))
    assert len(system.memory(OWNER).search("kayak cello Acme bees")) == 3 and not system.memory(OWNER).search("kayak")
    assert approvals.listing(core, OWNER) == []


@pytest.mark.parametrize(
    "done",
    ["I was able to pay the rent", "I paid the rent", "just sent the rent", "the rent is all set", "房租 rent 搞定"],
)
def test_a_task_is_ended_by_any_report_that_it_is_done(system, teach, done):
    teach("I need to pay the rent", add("need to pay the rent", "User needs to pay the rent.", kind="plan"))
    teach("the rent is so high", end("rent", "the rent is so high"))
    assert system.memory(OWNER).search("rent")
    teach(done, end("rent", done))
    assert not system.memory(OWNER).search("rent")


def test_only_a_fact_that_was_shown_is_touched_and_only_by_later_words(system, teach, facts, model, refusals):
    hers = system.memory(MEI).create("core://home", "Mei lives in Lisbon", title="city")
    system.memory(LIN).create("core://home", "Lin lives in Lisbon", title="city")
    moved = "Lin has settled in Porto."
    teach(
        "we settled in Porto",
        replace(hers.uri, "settled in Porto", moved),
        replace("F2", "settled in Porto", moved),
        scope=LIN,
        speaker="Lin",
    )
    assert "Mei" not in model.requests[0].text and refusals(LIN) == ["not_shown"] * 2
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    teach(
        "we settled in Porto", replace("Lin lives", "settled in Porto", moved), scope=LIN, speaker="Lin", time=long_ago
    )
    assert refusals(LIN)[0] == "said_earlier" and facts(LIN) == {"core://home/city": "Lin lives in Lisbon"}
    teach("we settled in Porto", replace("Lin lives", "settled in Porto", moved), scope=LIN, speaker="Lin")
    assert (facts(LIN), facts(MEI)) == ({"core://home/city": moved}, {"core://home/city": "Mei lives in Lisbon"})


def test_in_a_room_nobodys_i_becomes_somebody_else(core, teach, facts, refusals):
    teach("I teach chemistry", add("I teach chemistry", "Mei teaches chemistry."), scope=MEI_IN_ROOM, speaker="Mei")
    teach(
        "I teach chemistry too",
        add("I teach chemistry", "Mei teaches chemistry too."),
        scope=LIN_IN_ROOM,
        speaker="Lin",
    )
    assert refusals(LIN_IN_ROOM) == ["wrong_person"]
    teach("Mei quit chemistry", end("Mei teaches", "Mei quit chemistry"), scope=LIN_IN_ROOM, speaker="Lin")
    assert [one.cause for one in approvals.listing(core, LIN_IN_ROOM, limit=1)] == ["conflict"]
    assert list(facts(LIN_IN_ROOM).values()) == ["Mei teaches chemistry."]


def test_a_lesson_comes_from_a_reply_unless_the_conversation_read_outside_content(talk, run, facts, model, refusals):
    problem, fix = "bazel keeps dying with too many open files", "Put ulimit -n 65536 in your shell profile."
    text = "When bazel dies with too many open files, set ulimit -n 65536."
    talk().say(problem, ("web_search", {"query": "bazel"}), reply=fix)
    run(add(problem, text, kind="lesson"), add(problem, text, kind="project"))
    assert facts() == {} and "ulimit" not in model.requests[0].text and refusals() == ["number_not_said", "outside"]
    talk().say(problem, reply=fix)
    run(add(problem, text, kind="project"), add(problem, text, kind="lesson"))
    assert list(facts().values()) == [text] and refusals()[0] == "number_not_said"


def test_advice_becomes_a_decision_only_once_it_is_accepted(talk, run, facts):
    text = "User chose magic links through Resend."
    for answer in ("hm, magic links sound odd", "ok lets go with magic links"):
        assert facts() == {}
        chat = talk()
        chat.say("how should I do auth?", reply="I would take magic links through Resend.")
        run()
        chat.say(answer)
        run(add(answer, text, kind="project"))
    assert list(facts().values()) == [text]


def test_a_rule_and_the_end_of_a_health_constraint_wait_for_the_person(core, talk, teach, facts, mem):
    allergy, pills = "User is allergic to nuts.", "User takes 5 mg amlodipine."
    teach(
        "nuts are out, allergic. and amlodipine 5 mg. oh and skip the recaps",
        add("nuts are out, allergic", allergy, kind="constraint", name="allergy"),
        add("amlodipine 5 mg", pills, kind="constraint", name="pills"),
        add("skip the recaps", "Always skip the recaps.", kind="preference"),
    )
    assert "it is a standing rule" in talk().say("hi")
    teach("cashews too, allergic", replace("nuts", "cashews too", "User is allergic to cashews.", kind="constraint"))
    teach(
        "the doctor switched me to valsartan",
        replace("amlodipine", "switched me to valsartan", "User switched to valsartan.", kind="constraint"),
    )
    teach("turns out nuts are no longer a problem", end("nuts", "nuts are no longer a problem"))
    assert set(facts().values()) == {allergy, "User is allergic to cashews.", "User switched to valsartan."}
    ending, rule = approvals.listing(core, OWNER)
    assert (ending.cause, rule.cause) == ("health", "standing")
    mem(f"ok {ending.id} {rule.id}")
    assert allergy not in facts().values() and any(uri.startswith("rules://") for uri in facts())
