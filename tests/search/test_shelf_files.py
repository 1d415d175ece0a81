import random
import shutil
from datetime import UTC, datetime

import pytest

from hermes_memory_os import MemoryOS, Scope, Turn
from hermes_memory_os.erase import forgetting, whole_namespace
from hermes_memory_os.search import feed, indexes
from hermes_memory_os.search.shelf_files import ShelfFiles
from hermes_memory_os.text.terms import term_id
from hermes_memory_os.upkeep import daily
from tests.rig.sentences import sentences

MAY = datetime(2023, 5, 8, 12, tzinfo=UTC)
OWNER, MEI = Scope.owner(), Scope.direct("telegram", "41002")
QUESTION = "王芳在宁波订了车票"


@pytest.fixture(autouse=True)
def small_stores_get_files(monkeypatch):
    monkeypatch.setattr(indexes, "_WORTH_A_FILE", 40)


@pytest.fixture
def pages_read(monkeypatch):
    read, page = [], feed.page
    monkeypatch.setattr(feed, "page", lambda *args, **named: read.append(named) or page(*args, **named))
    return read


def record(home, texts, scope=OWNER, name="t"):
    with MemoryOS.open(home) as system:
        system.memory(scope).record(
            Turn(f"{name}{n}", f"{name}{n // 7}", "", text, MAY) for n, text in enumerate(texts)
        )


def search(home, query, scope=OWNER):
    """As a new process does."""
    with MemoryOS.open(home) as system:
        return [(hit.text, hit.score) for hit in system.memory(scope).search_evidence(query)]


def files(home):
    return sorted((home / "memory-os" / ".cache").glob("*"))


def holds(home, word):
    return any(term_id(word).to_bytes(4, "little") in file.read_bytes() for file in files(home))


def test_a_new_process_reads_the_file_and_what_came_since_and_ranks_alike(home, pages_read):
    record(home, sentences(100))
    search(home, QUESTION)
    record(home, ["王芳退了去宁波的车票"], name="new")
    record(home, ["This one was said again, in other words"])
    pages_read.clear()
    from_the_file = search(home, QUESTION)
    assert from_the_file
    assert not pages_read
    (file,) = files(home)
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    file.unlink()
    assert search(home, QUESTION) == from_the_file
    assert pages_read


def test_a_small_store_has_no_file_and_a_file_far_behind_is_made_anew(plain_home):
    record(plain_home, sentences(30))
    assert search(plain_home, QUESTION)
    assert not files(plain_home)
    for name, word in [("first", "raft"), ("second", "kayak")]:
        record(plain_home, [word] * 50, name=name)
        search(plain_home, word)
        assert holds(plain_home, word)


def test_a_damaged_file_changes_no_result(plain_home):
    record(plain_home, sentences(60))
    expected, chance = search(plain_home, QUESTION), random.Random(0)
    (file,) = files(plain_home)
    whole = file.read_bytes()
    for place in chance.sample(range(len(whole)), 12):
        for damaged in (whole[:place], whole[:place] + b"\xff" * 8 + whole[place + 8 :]):
            file.write_bytes(damaged)
            assert search(plain_home, QUESTION) == expected


def test_a_store_that_was_put_back_from_a_copy_is_not_searched_by_the_file_of_its_lost_future(plain_home, tmp_path):
    store = plain_home / "memory-os" / "memory.db"
    record(plain_home, sentences(60))
    shutil.copy(store, tmp_path / "copy.db")
    record(plain_home, ["We took the ferry"], name="later")
    search(plain_home, "ferry")
    shutil.copy(tmp_path / "copy.db", store)
    record(plain_home, ["We hired a kayak"], name="later")
    assert [text for text, _ in search(plain_home, "kayak")] == ["We hired a kayak"]
    assert not search(plain_home, "ferry")


def forget(home, words):
    with MemoryOS.open(home) as system:
        forgetting.erase(system._core, OWNER, forgetting.plan(system._core, OWNER, words))


def test_forgetting_reaches_the_file(home):
    record(home, [*sentences(60), "We took the ferry"])
    search(home, "ferry")
    assert holds(home, "ferri")
    forget(home, "ferry")
    assert not holds(home, "ferri")


def test_a_file_that_is_written_just_after_an_erasure_does_not_stay(plain_home, monkeypatch):
    record(plain_home, [*sentences(60), "We took the ferry"])
    write = ShelfFiles.write

    def write_late(*arguments):
        monkeypatch.setattr(ShelfFiles, "write", write)
        forget(plain_home, "ferry")
        write(*arguments)
        assert holds(plain_home, "ferri")

    monkeypatch.setattr(ShelfFiles, "write", write_late)
    search(plain_home, "ferry")
    assert not holds(plain_home, "ferri")


def test_erasing_a_person_reaches_their_file(plain, plain_home):
    record(plain_home, [*sentences(60), "We took the ferry"], MEI)
    search(plain_home, "ferry", MEI)
    assert holds(plain_home, "ferri")
    whole_namespace.erase(plain._core, whole_namespace.holdings(plain._core, plain._core.access(MEI).namespace))
    assert not holds(plain_home, "ferri")


def test_the_daily_upkeep_takes_out_what_is_gone_and_what_a_killed_process_left(plain, plain_home):
    record(plain_home, ["We took the ferry", *sentences(60)])
    search(plain_home, "ferry")
    (file,) = files(plain_home)
    shutil.copy(file, file.with_name(f".{file.name}.draft"))
    record(plain_home, ["We hired a kayak"])
    daily.run(plain._core)
    assert files(plain_home) == [file]
    assert (holds(plain_home, "ferri"), holds(plain_home, "kayak")) == (False, True)
