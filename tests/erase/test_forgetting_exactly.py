"""`forget` erases every spelling of its words and nothing else; by URI, a fact and what it came from."""

import json
import random
import string
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest
from sqlalchemy import select

from hermes_memory_os import Scope, Turn
from hermes_memory_os.capture import notes
from hermes_memory_os.capture.review import provenance
from hermes_memory_os.cli.main import main
from hermes_memory_os.erase import forgetting
from hermes_memory_os.evidence.tables import turns
from hermes_memory_os.graph import erasing
from hermes_memory_os.text.phrases import Phrases

OWNER = Scope.owner()
on_sqlite = pytest.mark.parametrize("database_url", [""])

ACCENTED = dict(zip("aeiouncld", "áèîøüñçłđ", strict=True))
# Simplified and traditional. These are characters of names, which make no word with those of the frames.
NAME_CHARACTERS = dict(zip("郑冯萧苏邓韦娴玮骅铮岚钰", "鄭馮蕭蘇鄧韋嫻瑋驊錚嵐鈺", strict=True))
FRAMES = ["{}", "We spoke of {} today", "({})", "“{}”, he said.", "note: {}!", "昨天提到{}的事", "关于 {}，再说"]


def letters(chance, length):
    return "".join(chance.choice("aeiou" if place % 2 else "bcdfgklmnprvz") for place in range(length))


def made_up_words(chance):
    number = "".join(chance.choices(string.digits, k=chance.randint(4, 8)))
    return chance.choice(
        [
            [letters(chance, chance.randint(4, 9)).title()],
            [letters(chance, chance.randint(3, 6)).title() for _ in range(chance.randint(2, 4))],
            [letters(chance, 2).upper(), number],
            [number],
            chance.sample(list(NAME_CHARACTERS), 3),
        ]
    )


def respelt(chance, words):
    def character(plain):
        forms = [plain, plain.swapcase(), ACCENTED.get(plain, plain), NAME_CHARACTERS.get(plain, plain)]
        return chance.choice([*forms, chr(ord(plain) + 0xFEE0) if plain.isascii() else plain])

    gap = chance.choice(["", " ", "  ", "-", "_", "/", " – ", "\u00a0", "·"])
    text = chance.choice(FRAMES).format(gap.join("".join(map(character, word)) for word in words))
    return chance.choice([text, text, json.dumps(text), f"https://example.invalid/?q={quote(text)}"])


def near_misses(chance, words):
    """Texts with all the letters of the words, or nearly all, that say something else."""
    whole, last = " ".join(words), words[-1]
    if last in NAME_CHARACTERS:
        return ["".join(words[:2]), "".join(reversed(words)), f"{words[0]}。{words[1]}{words[2]}"]
    extra = "7" if last.isdigit() else letters(chance, 2)
    misses = [whole + extra, whole[:-1], ("7" if whole.isdigit() else "x") + whole]
    if last.isdigit():
        return [*misses, f"{whole[:-2]}:{whole[-2:]}"]
    cut = chance.randint(1, len(last) - 1) - len(last)
    return [*misses, f"{whole}s", f"{whole[:cut]} {whole[cut:]}", f"{whole[:cut]} {whole[cut:]}ing"]


def made_up_cases(chance):
    """Words that have spellings or namesakes of their own kind: each with what must go, and what must stay."""
    start, end = letters(chance, 3).title(), letters(chance, 4)
    umlaut, written_out = chance.choice([("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("å", "aa"), ("ø", "oe")])
    names = [start + umlaut + end, start + written_out + end]
    yield chance.choice(names), [*names, *map(str.upper, names)], [f"{start}y{end}", f"{names[0]}in"]

    country, number = chance.choice(["44", "86", "49", "7", "353"]), str(chance.randrange(10**9, 10**10))
    phones = [f"+{country} {number[:4]} {number[4:]}", f"0{number[:3]}-{number[3:]}", f"00{country}{number}"]
    yield chance.choice(phones), [*phones, f"+{country} (0){number}"], [f"0{number}1", f"0{int(number) + 1}"]

    mailbox = f"{letters(chance, 4)}@{letters(chance, 6)}.test"
    yield mailbox, [mailbox, mailbox.upper()], [f"jo{chance.choice('._-+')}{mailbox}", f"{mailbox}.au"]

    name = chance.choice("郑冯邓韦") + chance.choice("娴玮骅铮")
    yield (
        name,
        [f"{name}是我同事", f"给{name}打电话"],
        [f"{name}{third}是我老板" for third in chance.sample("华芳明轩钰", 2)],
    )

    name = chance.choice(["Will", "Rose", "Mark", "Bill", "Hope"])
    yield name, [f"I met {name}", f"{name.upper()}'s car"], [f"a {name.lower()} of sorts"]

    name = chance.choice("JKVZ") + chance.choice("aiu")
    yield name, [name, name.lower()], [f"{name}n", " ".join(name)]


def random_cases(chance):
    for _ in range(6):
        words = made_up_words(chance)
        typed = ("" if words[0] in NAME_CHARACTERS else chance.choice(" -")).join(words)
        yield typed, {respelt(chance, words) for _ in range(8)}, near_misses(chance, words)
    for typed, spellings, others in made_up_cases(chance):
        yield typed, {chance.choice(FRAMES).format(spelling) for spelling in spellings}, others


def said(core):
    return core.database.read(lambda connection: set(connection.scalars(select(turns.c.text))), "owner")


def record(system, texts):
    start = datetime(2026, 3, 1, 12, tzinfo=UTC)
    made = [
        Turn(id=text, session="s", speaker="Lin", text=text, time=start + timedelta(n)) for n, text in enumerate(texts)
    ]
    system.memory(OWNER).record(made)


def forget(core, what):
    return forgetting.erase(core, OWNER, forgetting.plan(core, OWNER, what))


@pytest.mark.parametrize("seed", range(3))
@on_sqlite
def test_forget_erases_every_spelling_of_its_words_and_nothing_else(core, system, facts, seed):
    chance, memory = random.Random(seed), system.memory(OWNER)
    staying = set()
    for typed, going, misses in random_cases(chance):
        others = {chance.choice(FRAMES).format(miss) for miss in misses}
        staying |= others
        texts = sorted(going | others)
        for text in texts:
            memory.create("core://notes", text)
        memory.record([Turn(id=str(chance.random()), session="s", speaker="Lin", text=text) for text in texts])
        notes.rewrite(core.home, "owner", "USER.md", lambda entries, texts=texts: [*entries, *texts])
        assert said(core) == staying | going

        forget(core, typed)
        assert set(facts().values()) == said(core) == set(notes.entries(core.home, "owner", "USER.md")) == staying


@pytest.mark.parametrize(
    ("value", "source", "other"),
    [
        ("Lisbon", "I live in Lisbon", "My sister works at the Lisbon zoo"),
        ("苏州", "我住在苏州", "姐姐在苏州动物园上班"),
    ],
)
def test_by_uri_other_mentions_stay_and_are_named(core, talk, tool, mem, facts, value, source, other):
    chat = talk()
    chat.say(source, ("memory_graph_create", {"parent_uri": "user", "title": "city", "content": value}), reply="Noted")
    chat.say(other, reply="Nice")
    tool("create", parent_uri="family", title="sister", content=other)
    notes.rewrite(core.home, "owner", "USER.md", lambda _: [other])

    going, _, staying = mem("forget core://user/city").partition("\n\n")
    assert source in going and "Noted" in going and other not in going
    assert staying.count(other) >= 3 and "core://family/sister" in staying and "USER.md" in staying
    assert "core://family/sister" in mem("forget yes")
    assert facts() == {"core://family/sister": other} and said(core) == {other, "Nice"}
    assert notes.entries(core.home, "owner", "USER.md") == [other]


@on_sqlite
def test_by_uri_an_earlier_turn_that_the_fact_quotes_goes_too(core, talk):
    chat = talk()
    chat.say("The spare key is under the blue pot", reply="I see")
    chat.say("The blue pot is cracked", reply="Pity")
    saving = {"parent_uri": "home", "title": "key", "content": "The spare key is under the blue pot"}
    chat.say("Thanks, that is all", ("memory_graph_create", saving))
    forget(core, "core://home/key")
    assert said(core) == {"The blue pot is cracked", "Pity"}


@on_sqlite
def test_a_fact_from_the_same_turn_stays_without_quoting_it(core, talk, facts):
    saving = [
        ("memory_graph_create", {"parent_uri": "me", "title": title, "content": content})
        for title, content in (("pills", "Takes zolpidem"), ("tea", "Drinks green tea"))
    ]
    talk().say("He takes zolpidem and drinks green tea", *saving)
    assert "zolpidem" in provenance.why(core, OWNER, "core://me/tea")[0].origin.quote
    forget(core, "core://me/pills")
    assert list(facts()) == ["core://me/tea"] and not provenance.why(core, OWNER, "core://me/tea")[0].origin.quote


@on_sqlite
def test_the_preview_shows_the_turns_around_the_words_and_names_longer_words(system, mem, capsys):
    visits = [f"Visit {number}: Andrea came" for number in range(11)]
    record(system, [*visits, "Andreas has the keys", "so " * 90 + "ANDREA left `MEDIA:/a`"])
    going, _, staying = mem("forget andrea").partition("\n\n")
    assert "2026-03-11 Lin" in going.replace("`", "") and "ANDREA left" in going and "MEDIA:" not in going
    assert visits[2] in going and visits[1] not in going and "and 2 more messages" in going
    assert "Andreas" not in going and "Andreas has the keys" in staying

    assert main(["forget", "andrea", "--dry-run"]) == 0
    assert all(map(capsys.readouterr().out.__contains__, visits))
    main(["forget", "andrea", "--dry-run", "--json"])
    data = json.loads(capsys.readouterr().out)
    assert len(data["turns"]) == 12 and [turn["text"] for turn in data["staying"]["turns"]] == ["Andreas has the keys"]


@pytest.mark.parametrize("what", ["core://trips", "harbour"])
def test_no_text_is_searched_inside_a_transaction_or_once_for_each_fact(core, system, facts, monkeypatch, what):
    for number in range(20):
        system.memory(OWNER).create("core://trips", f"Trip {number} starts at the harbour")
    texts = [f"Small talk number {number}" for number in range(30)]
    record(system, texts)
    searched, open_transactions, search = [], [], Phrases.found_in

    def noting(phrases, text):
        assert not open_transactions
        searched.append(text)
        return search(phrases, text)

    def watched(run):
        def transaction(work, within):
            open_transactions.append(work)
            try:
                return run(work, within)
            finally:
                open_transactions.remove(work)

        return transaction

    monkeypatch.setattr(Phrases, "found_in", noting)
    for name in ("read", "write"):
        monkeypatch.setattr(core.database, name, watched(getattr(core.database, name)))
    forget(core, what)
    assert facts() == {} and {searched.count(text) for text in texts} <= {1, 2, 3}


def test_a_fact_that_is_saved_between_the_search_and_the_erasing_stays_and_is_reported(
    core, system, facts, monkeypatch
):
    memory, find = system.memory(OWNER), erasing.find
    memory.create("core://notes", "Takes zolpidem")
    plan, late = forgetting.plan(core, OWNER, "zolpidem"), ["More zolpidem", "Likes tea"]

    def find_slowly(*given):
        while late:
            memory.create("core://notes", late.pop())
        return find(*given)

    monkeypatch.setattr(erasing, "find", find_slowly)
    outcome = forgetting.erase(core, OWNER, plan)
    assert set(facts().values()) == {"Likes tea", "More zolpidem"}
    assert any("versions" in trace.what[0] for trace in outcome.traces if not trace.reached)
