"""Behind a real PgBouncer. ``--pooler`` runs every other test of PostgreSQL behind one too."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from dotenv import dotenv_values

from hermes_memory_os import Scope
from hermes_memory_os.accounts import roster
from hermes_memory_os.base.language import Language
from hermes_memory_os.storage import url_options
from hermes_memory_os.storage.opening import schema_of
from hermes_memory_os.upkeep.store_health import check_database
from tests.rig.pooler import IGNORED, MODES
from tests.rig.postgres import sql
from tests.rig.stores import LIN, fill, lasting_view

OWNER = Scope.owner()
_LEFT_BEHIND = """
    SELECT current_setting('search_path'), current_setting('statement_timeout'),
        coalesce(current_setting('memory_os.namespaces', true), ''), (SELECT count(*) FROM pg_prepared_statements),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
        (SELECT count(*) FROM pg_cursors WHERE name <> ''), (SELECT count(*) FROM pg_listening_channels())
"""


@pytest.fixture
def on(new_profile):
    def make(url, **settings):
        (profile := new_profile()).configure(memory_os={"database_url": url, **settings})
        return profile

    return make


@pytest.fixture
def database(direct_server):
    """The name of a new one, in which the role may use `public`, as every role may before PostgreSQL 15."""
    sql(direct_server.admin_url, f"CREATE DATABASE {(name := f'db_{secrets.token_hex(4)}')} OWNER hermes")
    return name


def in_database(url, name):
    return f"{url.rpartition('/')[0]}/{name}"


@pytest.mark.parametrize("ignored", ["", IGNORED], ids=["refusing", "ignoring"])
@pytest.mark.parametrize("mode", MODES)
def test_two_profiles_share_nothing(start_pooler, database, on, mode, ignored):
    # In transaction mode, two connections to the server serve all.
    size = 2 if mode == "transaction" else 20
    with start_pooler(mode, ignore_startup_parameters=ignored, default_pool_size=size) as pooler:
        url = in_database(pooler.url, database)
        profiles = {"kettle": on(url), "teapot": on(url)}
        systems = [(word, profile.restart()) for word, profile in profiles.items() for _ in range(2)]

        def write(number):
            word, system = systems[number % 4]
            system.memory(OWNER).create("", f"{word} {number}")
            return {hit.text.split()[0] for hit in system.memory(OWNER).search("kettle teapot")} == {word}

        with ThreadPoolExecutor(6) as threads:
            assert all(threads.map(write, range(24)))
        for word, profile in profiles.items():
            profile("restore", profile("backup")["path"], "--yes")
            assert [text.split()[0] for text in profile.facts().values()] == [word] * 12
        assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_nothing_is_left_on_a_connection_and_what_others_left_does_no_harm(start_pooler, on):
    with start_pooler("transaction", default_pool_size=1) as pooler:
        untouched = sql(pooler.url, _LEFT_BEHIND)
        first, second = on(pooler.url), on(pooler.url, postgres={"statement_seconds": 7})
        first.system.memory(LIN).create("", "kettle")
        first("backup")
        assert sql(pooler.url, _LEFT_BEHIND) == untouched

        theirs = schema_of(first.system._core.config)
        sql(pooler.url, f'SET search_path = "{theirs}"', "SET memory_os.namespaces = '{*}'")
        assert second.system.memory(LIN).search("kettle") == [] != first.system.memory(LIN).search("kettle")
        timeout = second.system._core.database.read(lambda c: c.exec_driver_sql("SHOW statement_timeout").scalar(), ())
        assert timeout == "7s"
        health = check_database(first.system._core, Language.EN)
        assert (health.state, health.detail.rpartition("; ")[2]) == ("verified", "through a pooler")


def test_db_init_keeps_the_poolers_name_for_the_database(start_pooler, profile):
    profile.system.memory(OWNER).create("", "kettle")
    with start_pooler("transaction") as pooler:
        profile("db", "init", "--admin-url", in_database(pooler.admin_url, "alias"))
        url = dotenv_values(profile.home / ".env")["MEMORY_OS_DATABASE_URL"]
        assert url.endswith(f":{pooler.port}/alias") and list(profile.facts().values()) == ["kettle"]
        same = pooler.direct(in_database(url, "postgres"))
        assert profile("migrate", "--to", same, "--replace", code=1)["code"] == "same_store"


def test_a_store_that_the_first_release_put_in_public_is_named_and_opens_whole(start_pooler, database, on):
    with start_pooler("transaction", ignore_startup_parameters=IGNORED) as pooler:
        url = in_database(pooler.url, database)
        beside = on(url)
        beside.facts()
        fill((maker := on(url, store="public")).system, 1, steps=8)
        stored = lasting_view(maker.system)

        # That release also made the profile's own schema, and left it empty.
        first, second = on(url, store="hermes_default"), on(url)
        sql(url, "CREATE SCHEMA hermes_default")
        for profile in (first, second):
            for command in (["tree"], ["db", "init", "--admin-url", in_database(pooler.admin_url, database)]):
                assert "`memory_os.store: public`" in profile(*command, code=1)["error"]
        first.configure(memory_os={"database_url": url, "store": "public"})
        roster.refresh(first.system._core)
        assert lasting_view(first.system) == stored
        second("db", "new")
        assert second.facts() == {} != first.facts()

        # One that began on a direct connection has a store in both places.
        (beside.data / "store.json").unlink()
        assert "`memory_os.store: public`" in beside.text("db", "new")


def test_another_programs_tables_in_public_are_no_store(direct_server, database, on):
    url = in_database(direct_server.url, database)
    sql(url, "CREATE TABLE alembic_version (version_num text)", "CREATE TABLE namespaces ()")
    assert on(url).facts() == {}


def test_a_pooler_on_another_machine_needs_tls_to_be_demanded():
    urls = ["db.example/x", "db.example/x?sslmode=prefer", "db.example/x?sslmode=verify-full", "127.0.0.1:6432/x", "/x"]
    assert [url for url in urls if url_options.may_be_overheard(f"postgresql://{url}")] == urls[:2]
