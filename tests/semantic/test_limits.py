"""An endpoint's limits: on the length of a text, and on the rate of requests."""

import threading
import time
from email.utils import formatdate
from itertools import count

import pytest
from sqlalchemy import select

from hermes_memory_os import MemoryOSError, Scope
from hermes_memory_os.graph.searching import FACTS
from hermes_memory_os.kernel.runner import Runner
from hermes_memory_os.search import feed, rate_limits
from hermes_memory_os.semantic import vectors
from hermes_memory_os.semantic.model import model_of
from hermes_memory_os.semantic.searching import ask, embed_later
from tests.rig.sentences import fill
from tests.rig.waiting import eventually

OWNER = Scope.owner()
NOTES = [f"note {number}" for number in range(45)]
LONG = "周日有帆船比赛，" + "大家早上在码头集合，" * 90


@pytest.fixture
def stored(plain, embed_with, server, patient):
    """Saves facts, and then turns embeddings on."""

    def store(texts):
        fill(plain, OWNER, texts)
        embed_with(**server.settings())

    return store


@pytest.fixture
def pauses(plain, monkeypatch):
    """How long each wait would have lasted."""
    seconds = []
    monkeypatch.setattr(plain._core.service(Runner).closing, "wait", seconds.append)
    return seconds


def refuse(server, refusal):
    """`refusal` gets a request's texts, and gives an answer or None."""
    usual = server.answer
    server.answer = lambda method, path, body: refusal(body["input"]) or usual(method, path, body)


def made(system):
    """How many records have a vector, and how many were given up."""
    query = select(feed.vectors.c.vector)
    found = system._core.database.read(lambda connection: list(connection.scalars(query)), "owner")
    return sum(map(bool, found)), found.count(b"")


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_a_text_or_a_query_that_is_too_long_is_embedded_by_its_start(plain, stored, server, status):
    stored([*NOTES, LONG])
    refuse(server, lambda texts: max(map(len, texts)) > 300 and (status, {"error": "input is too large to process"}))
    plain.reindex()
    assert made(plain) == (46, 0)
    assert plain.memory(OWNER).search("regatta")[0].text == LONG
    assert ask(plain._core, LONG).meaning.vector == pytest.approx(ask(plain._core, "sailing").meaning.vector)


def test_a_text_on_which_the_server_always_fails_holds_up_no_other(plain, stored, server):
    stored([*NOTES, LONG])
    refuse(server, lambda texts: any("帆船" in text for text in texts) and (500, {}))
    plain.reindex()
    assert made(plain) == (45, 1)


@pytest.mark.parametrize("working_requests", [1, 2, 3, 4])
def test_a_server_that_breaks_down_is_blamed_on_no_text(plain, stored, server, working_requests):
    stored([*NOTES[:3], LONG])
    refuse(server, lambda texts: (len(server.requests) > working_requests or LONG in "".join(texts)) and (500, {}))
    with pytest.raises(MemoryOSError, match="HTTP 500"):
        plain.reindex()
    del server.answer
    plain.reindex()
    assert made(plain) == (4, 0)


def test_a_passing_failure_shortens_no_text(plain, stored, server):
    stored([LONG])
    refuse(server, lambda _: len(server.requests) == 2 and (500, {}))
    plain.reindex()
    assert [LONG in text for text in server.texts if "帆船" in text] == [True, True]


def test_reindex_ends_though_every_other_request_meets_a_rate_limit(plain, stored, server, pauses):
    stored([*NOTES, LONG])
    numbers = count()
    refuse(server, lambda texts: max(map(len, texts)) > 300 and (500, {}))
    refuse(server, lambda _: next(numbers) % 2 == 0 and (429, {}, ("Retry-After", "7")))
    plain.reindex()
    assert made(plain) == (46, 0) and set(pauses) == {7}


@pytest.mark.parametrize(
    ("status", "header", "expected"),
    [
        (429, "", [1, 2, 4, 8, 16, 32, 64]),
        (429, "0", [1, 2, 4, 8, 16, 32, 64]),
        (429, "nan", [1, 2, 4, 8, 16, 32, 64]),
        (429, "70.5", [70.5, 70.5]),
        (429, "a date", [80, 80]),
        (429, "86400", []),
        (503, "70", [70, 70]),
        (503, "", []),
    ],
)
def test_a_limit_that_stays_is_reported_and_what_was_paid_for_is_kept(
    plain, stored, server, pauses, status, header, expected
):
    def limit(_):
        retry_after = formatdate(time.time() + 80, usegmt=True) if header == "a date" else header
        return len(server.requests) > 3 and (status, {}, ("Retry-After", retry_after))

    stored(NOTES)
    refuse(server, limit)
    with pytest.raises(MemoryOSError, match=f"HTTP {status}"):
        plain.reindex()
    assert pauses == pytest.approx(expected, rel=0.2) and made(plain) == (20, 0)


def test_a_turn_never_waits_for_a_rate_limit(plain, stored, server, pauses, monkeypatch):
    monkeypatch.setattr(vectors.Background, "want", lambda *_: None)
    stored(["The regatta is on Sunday"])
    plain.reindex()
    server.status, asked = 429, len(server.requests)
    assert "Sunday" in plain.memory(OWNER).context_for("When is the regatta?")
    assert (pauses, len(server.requests) - asked) == ([], 1)


def test_the_background_waits_too(plain, stored, server, monkeypatch):
    monkeypatch.setattr(rate_limits, "FIRST_PAUSE_SECONDS", 0.001)
    stored(NOTES)
    numbers = count()
    refuse(server, lambda _: next(numbers) % 2 == 0 and (429, {}))
    embed_later(plain._core, FACTS, ["owner"])
    eventually(lambda: made(plain) == (45, 0))


def test_closing_ends_the_wait(plain, stored, server):
    stored([])
    server.status = 429
    (closing := threading.Event()).set()
    with rate_limits.waiting_them_out(closing), pytest.raises(MemoryOSError, match="HTTP 429"):
        model_of(plain._core).passages(["a"])
    assert len(server.requests) == 1
