"""Requests in one language for skills that are described in another."""

import pytest
from sqlalchemy import update

from hermes_memory_os.skills import uses
from hermes_memory_os.skills.tables import skill_uses
from hermes_memory_os.text import translating

SKILLS = {
    "decks": "Create and edit slides",
    "ledger": "Read and write Excel spreadsheets",
    "stars": "Daily horoscope",
    "outline": "Draw a mind map",
    "atlas": "Show a map of a city",
    "lamps": "Control the lights of a room",
    "tickets": "预订火车票",
    "general": "Use it to get help and make things",
}


@pytest.fixture
def suggested(suggesting_among):
    return suggesting_among(SKILLS)


@pytest.mark.parametrize(
    ("message", "name"),
    [
        *((message, "decks") for message in ("做一份幻灯片", "做一份幻燈片", "帮我做个PPT")),
        ("把这些数字整理成表格", "ledger"),
        ("帮我看看星座运势和占星", "stars"),
        ("来一张思维导图", "outline"),
        ("把灯关了", "lamps"),
        ("find me a train", "tickets"),
    ],
)
def test_a_request_finds_a_skill_in_the_other_language(suggested, message, name):
    assert suggested(message)[0] == name


@pytest.mark.parametrize("message", ["你好", "谢谢，辛苦了", "我需要你帮忙做点东西", "番茄炒蛋", "龢龘"])
def test_words_of_any_request_suggest_nothing(suggested, message):
    assert suggested(message) == []


def test_an_english_request_does_not_open_the_dictionary(suggested, monkeypatch):
    monkeypatch.delattr(translating, "_dictionary")
    assert suggested("edit my slides") == ["decks"]


def test_what_a_released_store_learned_still_counts(core, suggested):
    uses.learn(core, "owner", "quarterly pitch", ["decks"])
    core.database.write(lambda connection: connection.execute(update(skill_uses).values(analyser=3)), "owner")
    assert suggested("quarterly pitch") == ["decks"]
