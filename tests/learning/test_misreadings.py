"""Each way in which a model can misread a message, beside the reading that must get through."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest
import time_machine

from hermes_memory_os import MemoryOSError
from hermes_memory_os.capture.review import approvals
from hermes_memory_os.graph.versions import Draft
from hermes_memory_os.learning import health
from hermes_memory_os.learning.figures import Figures, weekdays_in
from hermes_memory_os.learning.grounding import Basis, flaw_in
from hermes_memory_os.learning.operations import operations_in
from tests.learning.conftest import LIN_IN_ROOM, MEI_IN_ROOM, OWNER
from tests.rig.learning import add, end, replace


@pytest.mark.parametrize(
    ("old", "said", "new", "verdict"),
    [
        ("User has epilepsy.", "I got diagnosed with asthma", "User has asthma.", "keep_both"),
        ("User has gout.", "I now have migraines", "User has migraines.", "keep_both"),
        ("用户有糖尿病。", "我现在有高血压了", "用户有高血压。", "keep_both"),
        (
            "User takes warfarin 5 mg.",
            "I switched warfarin pharmacy",
            "User's warfarin pharmacy is Boots.",
            "keep_both",
        ),
        ("User takes warfarin 5 mg.", "I started metformin 500 mg", "User takes metformin 500 mg.", "keep_both"),
        ("用户每天吃5毫克氨氯地平。", "开始吃二甲双胍500毫克", "用户吃二甲双胍500毫克。", "keep_both"),
        ("User has epilepsy.", "it is not epilepsy but migraine", "User has migraine.", "review"),
        ("User takes warfarin 5 mg daily.", "warfarin is 3 mg now", "User takes warfarin 3 mg daily.", "replace"),
        ("User takes warfarin 5 mg.", "they switched me to apixaban", "User takes apixaban.", "replace"),
        ("用户每天吃5毫克氨氯地平。", "医生给我换成缬沙坦了", "用户每天吃缬沙坦。", "replace"),
        ("用户每天吃5毫克氨氯地平。", "氨氯地平加到10毫克", "用户每天吃10毫克氨氯地平。", "replace"),
        ("User is vegetarian.", "I am pescatarian now", "User is pescatarian.", "replace"),
    ],
)
def test_a_health_constraint_gives_way_only_to_its_own_change(old, said, new, verdict):
    assert health.on_replacing(old, Draft(new, kind="constraint"), said) == verdict


@pytest.mark.parametrize(
    ("said", "new", "is_kept"),
    [
        ("My sister moved to Porto", "User's sister lives in Porto.", True),
        ("Anna moved to Porto", "Anna lives in Porto.", True),
        ("we settled in Porto", "User lives in Porto.", False),
    ],
)
def test_a_fact_is_not_replaced_by_one_about_somebody_else(teach, facts, said, new, is_kept):
    teach("I live in Leeds", add("I live in Leeds", "User lives in Leeds."))
    teach(said, replace("Leeds", said, new))
    assert set(facts().values()) == {new, *(["User lives in Leeds."] if is_kept else [])}


@pytest.mark.parametrize(
    ("fact", "said", "causes"),
    [
        ("User is allergic to nuts.", "I stopped buying nuts", ["health"]),
        ("User works at Acme.", "I worked late at Acme today", ["conflict"]),
        ("User works at Acme.", "my time at Acme is over", []),
    ],
)
def test_a_doubtful_ending_waits(core, system, teach, fact, said, causes):
    teach(fact, add(fact, fact))
    teach(said, end(fact, said))
    assert [one.cause for one in approvals.listing(core, OWNER)] == causes
    assert bool(system.memory(OWNER).search(fact)) == bool(causes)


@pytest.mark.parametrize(
    ("said", "text", "days", "has_an_end"),
    [
        ("I am allergic to penicillin", "User is allergic to penicillin.", 0, False),
        ("I have epilepsy, see you until tomorrow", "User has epilepsy.", 1, False),
        ("I take warfarin, review tomorrow", "User takes warfarin.", 1, False),
        ("I take amoxicillin until tomorrow", "User takes amoxicillin.", 1, True),
    ],
)
def test_a_health_constraint_has_a_last_day_only_if_one_was_set(core, system, teach, said, text, days, has_an_end):
    last_day = datetime.now(UTC).astimezone(core.config.timezone).date() + timedelta(days)
    teach(said, add(said, text, kind="constraint", until=str(last_day)))
    assert system.memory(OWNER).search(text)
    with time_machine.travel(datetime.now(UTC) + timedelta(4)):
        assert bool(system.memory(OWNER).search(text)) != has_an_end


def test_a_last_day_for_a_saved_medicine_waits(core, teach):
    tomorrow = datetime.now(UTC).astimezone(core.config.timezone).date() + timedelta(1)
    teach("I take warfarin", add("I take warfarin", "User takes warfarin.", kind="constraint"))
    said, text = "my warfarin box lasts until tomorrow", "User takes warfarin, and the box lasts until tomorrow."
    teach(said, replace("warfarin", said, text, kind="constraint", until=str(tomorrow)))
    assert [one.cause for one in approvals.listing(core, OWNER)] == ["health"]


@pytest.mark.parametrize(
    ("said", "borne_out", "invented"),
    [
        ("I take 0.5 mg", "Takes 0.5 mg", "Takes 5 mg"),
        ("I take .5 mg", "Takes 0.5 mg", "Takes 5 mg"),
        ("half a pill of 10 mg", "Half a pill of 10 mg", "Takes 30 mg"),
        ("每天0.25毫克", "每天0.25毫克", "每天25毫克"),
        ("每天零点五毫克", "每天0.5毫克", "每天5毫克"),
        ("rent is 2.5k", "Rent is 2,500", "Rent is 5,000"),
        ("每周一三五跑步", "周一、周三和周五跑步", "周二跑步"),
    ],
)
def test_a_part_of_a_number_is_not_that_number(said, borne_out, invented):
    figures = Figures(said, date(2026, 12, 2))
    assert figures.first_unsaid(borne_out) == "" and figures.first_unsaid(invented)


@pytest.mark.parametrize(
    ("said", "flaw"),
    [("my old pills gave me a cough, I take losartan", ""), ("losartan gave me a cough", "name_not_said")],
)
def test_a_saved_fact_may_name_a_medicine_that_is_only_pointed_to(said, flaw):
    basis = Basis(said, date(2026, 12, 2), saved="User takes ramipril.", is_of_health=True)
    assert flaw_in("User got a cough from ramipril pills.", basis) == flaw


def test_weekdays_may_be_run_together_or_be_a_range():
    assert (weekdays_in("每周一三五"), weekdays_in("monday to wednesday")) == ({0, 2, 4}, {0, 1, 2})


@pytest.mark.parametrize(
    ("said", "quote", "wrong", "reason", "right"),
    [
        (
            "I take metformin daily",
            "I take metformin",
            "User takes insulin daily.",
            "name_not_said",
            "User takes metformin daily.",
        ),
        ("我每天早上吃二甲双胍", "每天早上吃", "用户每天早上吃阿司匹林。", "name_not_said", "用户每天早上吃二甲双胍。"),
        (
            "I take 5 mg of lisinopril and 500 mg of metformin",
            "I take 5 mg",
            "User takes 500 mg of lisinopril.",
            "number_not_said",
            "User takes 500 mg of metformin and 5 mg of lisinopril.",
        ),
        ("Anna is 7 and Ben is 4", "Anna is 7", "Anna is 4.", "number_not_said", "Ben is 4."),
        ("朵朵7岁，乐乐4岁", "朵朵7岁", "朵朵4岁。", "number_not_said", "朵朵7岁。"),
        (
            "My sister is allergic to penicillin",
            "allergic to penicillin",
            "User is allergic to penicillin.",
            "wrong_person",
            "User's sister is allergic to penicillin.",
        ),
        ("我同事对青霉素过敏", "对青霉素过敏", "用户对青霉素过敏。", "wrong_person", "用户的同事对青霉素过敏。"),
        (
            "I live in Leeds and my sister keeps bees",
            "I live in Leeds",
            "User keeps bees.",
            "wrong_person",
            "User lives in Leeds.",
        ),
        ("Does my son have asthma?", "my son", "User's son has asthma.", "question", "User has a son."),
        (
            "My laptop is slow. Should I move to Canada?",
            "My laptop is slow",
            "User is moving to Canada.",
            "question",
            "User's laptop is slow.",
        ),
        ("我怀孕了可以喝咖啡吗", "我怀孕了", "用户喝咖啡。", "question", "用户怀孕了。"),
        (
            "I love pasta. If I moved to Rome I would eat well",
            "I love pasta",
            "User moved to Rome.",
            "supposed",
            "User loves pasta.",
        ),
        (
            "I used to live in Berlin",
            "live in Berlin",
            "User lives in Berlin.",
            "opposite",
            "User used to live in Berlin.",
        ),
        ("I hate cilantro", "I hate cilantro", "User loves cilantro.", "opposite", "User dislikes cilantro."),
        (
            "I live in Portland, ME",
            "I live in Portland",
            "I live in Portland.",
            "no_subject",
            "User lives in Portland, ME.",
        ),
    ],
)
def test_only_the_right_reading_is_saved(teach, facts, refusals, said, quote, wrong, reason, right):
    teach(said, add(quote, wrong, kind="constraint"), add(quote, right, kind="constraint"))
    assert (refusals(), list(facts().values())) == ([reason], [right])


@pytest.mark.parametrize(
    ("said", "quote", "text"),
    [
        ("我对花生过敏能不能吃这个饼干", "我对花生过敏", "用户对花生过敏。"),
        ("我在吃华法林能吃菠菜吗", "我在吃华法林", "用户在吃华法林。"),
        (
            "Can you suggest a dinner given that I'm allergic to shellfish?",
            "I'm allergic to shellfish",
            "User is allergic to shellfish.",
        ),
        ("Is my peanut allergy a problem in Thailand?", "my peanut allergy", "User has a peanut allergy."),
        ("I used to live in Berlin, now Hamburg", "now Hamburg", "User lives in Hamburg."),
        ("我以前住北京现在住上海", "现在住上海", "用户住在上海。"),
        ("I moved to Leeds. Should I live near the station?", "I moved to Leeds", "User lives in Leeds."),
        ("do I need a visa with my German passport?", "my German passport", "User has a German passport."),
        ("I commute on I-95 daily", "I commute on I-95", "User commutes on I-95 daily."),
        ("I have type 1 diabetes", "I have type 1 diabetes", "User has type I diabetes."),
        ("My doctor prescribed metformin", "prescribed metformin", "User takes metformin."),
        ("My wife and I are vegan", "I are vegan", "User is vegan."),
        ("rent was 2000, it went up to 2350", "up to 2350", "User's rent is 2350."),
        ("I can't stand cilantro", "can't stand cilantro", "User hates cilantro."),
    ],
)
def test_a_good_fact_is_not_refused(teach, facts, said, quote, text):
    teach(said, add(quote, text, kind="constraint"))
    assert list(facts().values()) == [text]


@pytest.mark.parametrize(
    ("request_after", "is_learned"),
    [("Translate that into French", False), ("把这句翻译成法语", False), ("Which school is best?", True)],
)
def test_a_text_may_be_handed_over_afterwards(teach, facts, request_after, is_learned):
    teach(f"I live in Lyon. {request_after}", add("I live in Lyon", "User lives in Lyon."))
    assert bool(facts()) == is_learned


def test_in_a_room_a_fact_names_the_member_who_said_it(teach, facts, refusals):
    teach("我住在杭州", add("我住在杭州", "Lin住在杭州。"), scope=LIN_IN_ROOM, speaker="Lin")
    readings = (add("对虾过敏", f"{name}对虾过敏。") for name in ("Lin", "用户", "Mei"))
    teach("我对虾过敏", *readings, scope=MEI_IN_ROOM, speaker="Mei")
    assert refusals(MEI_IN_ROOM) == ["wrong_person"] * 2
    assert set(facts(MEI_IN_ROOM).values()) == {"Lin住在杭州。", "Mei对虾过敏。"}


def test_only_the_final_answer_counts():
    draft, final = (json.dumps(add("x", text)) for text in ("draft", "a </think> tag"))
    for before in (f"<think>{draft}</think>", f"[{draft}]</think>", f"First try: [{draft}]. No, rather: "):
        assert [one.text for one in operations_in(f"{before}[{final}]")] == ["a </think> tag"]
        assert operations_in(f"{before}[]") == []
    assert len(operations_in(f'{{"add": [{draft}], "more": [{final}], "end": []}}')) == 2
    with pytest.raises(MemoryOSError, match="did not answer"):
        operations_in(f"<think>[{draft}] hm")


def test_what_was_said_while_the_pass_was_off_is_not_sent_as_context(talk, run, model, configure):
    chat = talk()
    for is_on, said in ((False, "I have gout"), (True, "I live in Leeds"), (True, "I keep bees")):
        configure(memory_os={"capture": {"model_extraction": is_on}})
        chat.say(said)
        run()
    assert not any("gout" in request.text for request in model.requests)
    assert "Earlier, User: I live in Leeds" in model.requests[-1].text
