"""``migrate`` is killed just before each of its commits, and on both sides of the change of ``.env``."""

import multiprocessing
import os
import signal
from contextlib import closing
from itertools import count

import pytest

from hermes_memory_os import MemoryOS, MemoryOSError, Scope
from hermes_memory_os.base import config_file
from hermes_memory_os.cli.main import main
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.storage import whereabouts
from hermes_memory_os.storage.opening import open_database
from hermes_memory_os.storage.postgres import Postgres
from hermes_memory_os.storage.sqlite import SQLite

OWNER = Scope.owner()
STEPS = 5


def migrate_until_killed(home, to, last_step):
    steps = count()

    def step():
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def stepwise(bulk):
        def run(database, work, *, writes):
            def then_step(connection):
                result = work(connection)
                step()
                return result

            return bulk(database, then_step if writes else work, writes=writes)

        return run

    replace = config_file.replace
    config_file.replace = lambda *arguments: (step(), replace(*arguments), step())
    SQLite.bulk, Postgres.bulk = stepwise(SQLite.bulk), stepwise(Postgres.bulk)
    os.environ["HERMES_HOME"] = str(home)
    os._exit(main(["migrate", "--to", to]))


def takes_writes(home, url):
    try:
        with closing(open_database(Core(home).config, url)) as database:
            return database.write(lambda _: True, ())
    except MemoryOSError as error:
        assert error.code == "store_moved"
        return False


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_at_most_one_store_takes_writes_and_the_same_command_finishes_the_move(profile, postgres_server):
    home, url, saved, seen = profile.home, postgres_server.url, [], set()
    profile("migrate", "--to", url)
    for last_step in range(STEPS):
        for to, old, new in (("sqlite", url, ""), (url, "", url)):
            with MemoryOS.open(home) as gateway:
                saved.append(gateway.memory(OWNER).create("", f"kettle {len(saved)}").text)
            arguments = home, to, last_step
            child = multiprocessing.get_context("fork").Process(target=migrate_until_killed, args=arguments)
            child.start()
            child.join()
            assert child.exitcode == -signal.SIGKILL

            seen.add(state := (takes_writes(home, old), takes_writes(home, new)))
            assert state != (True, True)
            if state[0]:  # and what the old store still takes must arrive too
                with MemoryOS.open(home) as gateway:
                    saved.append(gateway.memory(OWNER).create("", f"kettle {len(saved)}").text)
            if (url in (home / ".env").read_text()) != bool(new):
                profile("migrate", "--to", to)
            assert sorted(profile.facts().values()) == sorted(saved)
            assert not takes_writes(home, old) and not whereabouts.has_news(home)
    assert seen == {(True, False), (False, False), (False, True)}


def test_a_closed_store_is_never_copied_over_what_was_written_since(profile, postgres_server):
    profile("migrate", "--to", postgres_server.url)
    profile.system.memory(OWNER).create("", "kettle")
    settings = (profile.home / ".env").read_bytes()
    (profile.home / ".env").unlink()
    assert profile("migrate", "--to", postgres_server.url, "--replace", code=1)["code"] == "store_moved"
    (profile.home / ".env").write_bytes(settings)
    assert list(profile.facts().values()) == ["kettle"]


def test_an_env_file_that_cannot_be_written_leaves_a_move_that_can_be_finished(profile, postgres_server):
    profile.system.memory(OWNER).create("", "kettle")
    (profile.home / ".env").symlink_to(profile.home / "no-such-folder" / ".env")
    init = "db", "init", "--admin-url", postgres_server.admin_url
    assert profile(*init, code=1)["code"] == "move_unfinished"
    (profile.home / ".env").unlink()
    profile(*init, "--new-password")
    assert list(profile.facts().values()) == ["kettle"]
