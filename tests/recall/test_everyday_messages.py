"""What people really type: long requests, general questions, whole subjects, and matters that have changed."""

from datetime import UTC, datetime, timedelta

import pytest

from hermes_memory_os import Turn


def exchange(memory, *texts, days_ago=30, project=""):
    """Record a conversation in which the person and the assistant take turns."""
    at, session = datetime.now(UTC) - timedelta(days=days_ago), texts[0][:20]
    roles = ("person", "assistant")
    memory.record(
        Turn(f"{session}{place // 2}", session, "", text, at + timedelta(seconds=place), roles[place % 2], project)
        for place, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        (
            "I'm allergic to penicillin",
            "The doctor wants to put me on a course of penicillin for this chest infection, is there anything I "
            "should mention before I collect it?",
        ),
        ("我对头孢过敏", "今天嗓子发炎去了社区医院，医生给开了一盒头孢让饭后吃"),
    ],
)
def test_one_rare_word_is_enough_in_a_long_message(memory, fact, message):
    for text in (fact, "The bins go out on Monday", "车位在地下二层"):
        memory.create("", text)
    context = memory.context_for(message)
    assert fact in context and "bins" not in context and "车位" not in context


def test_of_many_facts_about_someone_a_long_message_gets_the_constraint(memory):
    for hobby in range(12):
        memory.create("", f"Tamsin took up hobby {hobby}")
    memory.create("", "Tamsin has had a severe sesame allergy ever since she was a very small child")
    message = "Tamsin is coming round on her way back from the airport, which takeaway near the harbour would suit us"
    assert "sesame" in memory.context_for(message)


@pytest.mark.parametrize("message", ["Ok continue", "继续", "take notes", "I can't remember"])
def test_a_nod_and_our_own_words_match_nothing(memory, say, message):
    say("ok continue with the next chapter")
    say("继续写下一章")
    memory.create("notes", "Remember: the gate code is 4471")
    assert memory.context_for(message) == ""
    assert "4471" in memory.context_for("gate code?")


def test_a_general_question_gets_one_fact_at_most_and_a_personal_one_gets_all(memory, say):
    for name in ("atlas", "birch", "cedar"):
        memory.create("", f"{name} listens on a port of its own")
    say("the port authority sent another letter about the mooring")
    general = memory.context_for("how do I scan a port with nmap on ubuntu")
    assert general.count("listens") == 1 and "mooring" not in general
    assert memory.context_for("which port do my services use").count("listens") == 3


@pytest.mark.parametrize("message", ["What do you know about Noor?", "tell me about Noor", "说说Noor的情况"])
def test_a_question_about_someone_gets_all_their_current_facts(memory, tool, message):
    liked = [
        f"{colour} {thing}" for colour in ("red", "blue", "green") for thing in ("kites", "maps", "ferns", "bells")
    ]
    for thing in liked:
        memory.create("", f"Noor collects {thing}")
    memory.create("", "Omar collects stamps")
    memory.create("", "Noor collects spoons", valid_until="2001-01-01")
    context = memory.context_for(message)
    assert all(context.count(f"collects {thing}") == 1 for thing in liked)
    assert "stamps" not in context and "spoons" not in context


def test_a_subject_that_is_too_large_says_how_much_is_left_out(memory):
    for number in range(90):
        memory.create("", f"Noor keeps item {number} in the cupboard under the stairs")
    context = memory.context_for("What do you know about Noor?")
    assert f"(and at least {90 - context.count('Noor keeps')} more)" in context and len(context) < 4000


def test_each_project_gets_its_own_steps_unless_the_other_is_named(memory):
    exchange(memory, "to deploy run make ship", project="atlas")
    exchange(memory, "to deploy run fly launch", project="birch")
    here = memory.context_for("deploy this", project="atlas")
    assert "make ship" in here and "fly launch" not in here
    assert "fly launch" in memory.context_for("how do we deploy birch", project="atlas")


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("I live in Lisbon", "I moved to Porto", "any good bakeries in Lisbon?"),
        ("我住在杭州", "我搬到苏州了", "杭州有什么好吃的"),
    ],
)
def test_the_old_never_comes_without_the_new(memory, say, old, new, message, is_saved):
    if is_saved:
        memory.create("", old)
    else:
        say(old)
    say("I moved the sofa to the window", days_ago=-1)
    assert old in memory.context_for(message)
    say(new, days_ago=-2)
    context = memory.context_for(message)
    assert old in context and new in context and "sofa" not in context


def test_a_complaint_comes_with_the_reply_that_fixed_it(memory):
    exchange(memory, "webpack keeps crashing with heap errors", "Raise max-old-space-size to 4096.", "that did it")
    context = memory.context_for("webpack is crashing again")
    assert "max-old-space-size" in context and "that did it" in context


@pytest.mark.parametrize(
    "handed_over", ["Translate to French: I am allergic to walnuts", "Write a story in which I am allergic to walnuts"]
)
def test_a_text_that_was_handed_over_is_not_recalled_as_true_of_the_speaker(memory, say, handed_over):
    say(handed_over)
    assert memory.context_for("am I allergic to walnuts?") == ""
    say("I am allergic to walnuts")
    assert memory.context_for("am I allergic to walnuts?").count("walnuts") == 1


@pytest.mark.parametrize(
    ("said", "question"),
    [("we signed the lease on a flat in Ghent", "where do I live?"), ("今天去星河科技入职了", "我在哪上班")],
)
def test_a_question_about_home_or_work_finds_it_in_other_words(memory, say, said, question):
    say(said)
    say("the kettle is broken")
    context = memory.context_for(question)
    assert said in context and "kettle" not in context


def test_a_question_about_someone_else_gets_no_fact_about_the_speaker_for_one_word(memory):
    memory.create("", "I prefer a kayak with a rudder")
    assert memory.context_for("Which kayak did Ravi borrow for the big regatta in Oslo harbour?") == ""
    assert "rudder" in memory.context_for("Which kayak should I borrow for the big regatta in Oslo harbour?")


@pytest.mark.parametrize(
    ("fact", "said_later"),
    [
        ("I live in Lisbon", ["I moved to Porto", "we moved to postgres 16"]),
        ("我住在朝阳区", ["上个月搬到通州了", "我同事搬到上海了"]),
        ("I take 10mg lisinopril", ["my lisinopril is 20mg"]),
        ("我每天吃5毫克氨氯地平", ["医生把氨氯地平加到10毫克了"]),
        ("My wife is Ana", ["ana and i got divorced"]),
    ],
)
def test_a_fact_of_the_profile_comes_with_what_changed_it(memory, say, fact, said_later):
    memory.create("", fact)
    for days, text in enumerate(said_later, 1):
        say(text, days_ago=-days)
    context = memory.context_for("hello", first_turn=True)
    assert fact in context and said_later[0] in context


@pytest.mark.parametrize(
    ("message", "asks_for_all"),
    [
        *((text, True) for text in ("what do u know about me? be honest", "你对我有什么了解", "你都知道我些啥")),
        *((text, False) for text in ("你知道为什么", "你知道这是什么", "我不知道吃什么", "老王的情况你知道多少")),
    ],
)
def test_only_a_question_about_oneself_gets_everything(memory, message, asks_for_all):
    memory.create("", "备用钥匙在花盆下面")
    assert ("花盆" in memory.context_for(message)) is asks_for_all


@pytest.mark.parametrize("message", ["whats on my shopping list", "shopping list pls", "看下购物清单"])
def test_a_list_comes_whole(memory, message):
    for number in range(12):
        memory.create("", f"Shopping list 购物清单: item {number}")
    assert memory.context_for(message).count(": item") == 12


def test_what_is_said_of_ones_life_in_a_repository_holds_in_the_others(memory):
    exchange(memory, "my driving test is at the Croydon centre", project="atlas")
    assert "Croydon" in memory.context_for("where is my driving test", project="birch")
