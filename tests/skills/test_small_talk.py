"""Chat gets no hint for a word that it happens to share with a skill."""

import pytest

SKILLS = {
    "showtimes": "Find a movie for the weekend",
    "recipes": "Cook dinner with what is at home",
    "docker": "Build and run containers",
    "shifts": "Plan tomorrow's work",
}


@pytest.fixture
def suggested(suggesting_among):
    return suggesting_among(SKILLS)


@pytest.mark.parametrize(
    ("chat", "asking", "name"),
    [
        ("that movie was really good", "that movie was really good, find me another", "showtimes"),
        ("How was your weekend?", "What is on this weekend, any movie?", "showtimes"),
        ("we had pizza for dinner", "I need an idea for dinner", "recipes"),
        ("back to work tomorrow", "plan my work tomorrow", "shifts"),
        ("my containers were so slow", "my containers keep failing", "docker"),
        ("这电影真好看", "这电影真好看，再推荐一部", "showtimes"),
        ("你喜欢什么电影？", "最近有什么电影？", "showtimes"),
        ("我刚吃了晚餐", "帮我想想晚餐", "recipes"),
    ],
)
def test_a_remark_gets_nothing_and_a_request_with_its_words_gets_the_skill(suggested, chat, asking, name):
    assert suggested(chat) == []
    assert name in suggested(asking)


@pytest.mark.parametrize("message", ["containers", "my docker is so slow", "Docker neu starten"])
def test_a_bare_topic_a_skills_name_and_another_language_still_count(suggested, message):
    assert suggested(message) == ["docker"]


def test_a_trigger_counts_in_chat_too(suggested, skill):
    skill("diary", triggers=["tired"])
    assert suggested("I'm so tired") == ["diary"]
