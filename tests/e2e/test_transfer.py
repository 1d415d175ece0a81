import os
import sqlite3
import subprocess
import zipfile
from contextlib import closing, contextmanager

import pytest

from hermes_memory_os import MemoryOS, Scope
from hermes_memory_os.cli.main import main
from tests.rig.exports import chatgpt, gpt, zipped
from tests.rig.gateway import LIN, MEI, Gateway
from tests.rig.hermes import SECONDS
from tests.rig.limits import bound_by_permissions, read_only
from tests.rig.oversized import YAML
from tests.rig.postgres import Server
from tests.rig.script import Exchange, call, create, graph
from tests.rig.skills import write_raw
from tests.rig.stores import members

FACT = "周宁把NAS备份改到了周六"
OWNER = Scope.owner()


def here(hermes, *arguments):
    """The command in this process, which saves starting another."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HERMES_HOME", str(hermes.home))
        patch.setenv("HOME", str(hermes.folder))
        assert main([str(argument) for argument in arguments]) == 0


def test_what_stock_hermes_remembered_is_recalled_after_the_move_and_after_hermes_backup(stock, tmp_path):
    if (stock.install.site_packages / "plugins/memory/holographic").is_dir():  # Hermes 0.22 no longer ships it
        stock.configure(memory={"provider": "holographic"})
        source, stored = "holographic", call("fact_store", action="add", content=FACT, category="project", tags="nas")
    else:
        source, stored = (
            stock.home / "memories" / "MEMORY.md",
            call("memory", action="add", target="memory", content=FACT),
        )
    stock.chat("The regatta starts at the north pier", model_calls=[stored])
    stock.configure(memory={"provider": ""}, memory_graph={})
    assert "import overlay" in stock.run("hermes-memory-os", "setup", "--yes").stdout
    here(stock, "import", source, "conversations")

    with stock.open() as running:  # so that the newest write is only in SQLite's log
        running.memory(OWNER).create("home", "The spare key is under the blue pot")
        stock.run("hermes", "backup", "-o", tmp_path / "hermes.zip")
    (stock.home / "memory-os").rename(tmp_path / "lost")
    stock.run("hermes", "import", tmp_path / "hermes.zip", "--force")
    exchange = stock.once(
        "NAS 备份是哪天？ Where is the spare key?", model_calls=[graph("search", query="regatta", evidence=True)]
    )
    assert "blue pot" in exchange.block
    # What the system prompt has from MEMORY.md is not sent again.
    assert (FACT in exchange.block) is (source == "holographic")
    with stock.open() as restored:
        assert FACT in restored.memory(OWNER).context_for("NAS 备份是哪天？")
    assert "north pier" in str(exchange.tool_results[0])


def test_a_vaults_property_reaches_the_model_and_a_tag_brings_no_diary(hermes, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Aunt Rosa.md").write_text("---\nbirthday: 1949-06-08\n---\n")
    (vault / "Template.md").write_text("---\ncreated: {{date}}\n---\n")
    for day, place in enumerate(("harbour", "bakery", "library", "station", "market"), 11):
        (vault / f"2024-01-{day}.md").write_text(f"---\ntags: [work]\n---\nLunch with Mei near the {place}")
    here(hermes, "import", vault)
    write_raw(hermes.home, "odd", f"---\nname: odd\n{YAML['aliases']}\n---\nIt must not stop a turn.")

    assert "Lunch with Mei" not in hermes.chat("how does this regex work").request_text
    asked = hermes.chat("When is Aunt Rosa's birthday, and when was that lunch near the bakery?")
    assert "birthday: 1949-06-08" in asked.block
    assert "2024-01-12] Lunch with Mei near the bakery" in asked.block


def test_what_was_said_to_chatgpt_reaches_the_model(hermes, tmp_path):
    said = gpt("user", "My kayak is stored at the Brennick boathouse"), gpt("assistant", "A good place for it.")
    edited_away = [gpt("user", "My kayak is stored at the Ostrava depot")]
    export = zipped(tmp_path / "export.zip", {"conversations-000.json": [chatgpt(*said, abandoned=edited_away)]})
    here(hermes, "import", export)
    sent = hermes.once("Where is my kayak stored?").request_text
    assert "Brennick boathouse" in sent and "Ostrava" not in sent


@contextmanager
def full_disk(hermes):
    """No file may grow beyond 4 MB, and only our log has got that far."""
    with closing(sqlite3.connect(hermes.home / "memory-os" / "memory.db")) as holder:
        holder.executescript("PRAGMA wal_autocheckpoint = 0; CREATE TABLE filler AS SELECT zeroblob(5000000)")
        yield ["prlimit", "--fsize=4000000"]
        holder.execute("DROP TABLE filler")


@contextmanager
def read_only_folder(hermes):
    with read_only(hermes.home / "memory-os"):
        yield bound_by_permissions()


@contextmanager
def corrupt_file(hermes):
    sound = (store := hermes.home / "memory-os" / "memory.db").read_bytes()
    store.write_bytes(broken := b"x" * 200 + sound[200:])
    yield []
    assert store.read_bytes() == broken
    store.write_bytes(sound)


@pytest.mark.newest_hermes
def test_hermes_goes_on_answering_and_the_model_is_told_the_cause(hermes):
    here(hermes, "add", "core://home/nas", FACT)
    hermes.script.on("note this", [create("a kettle")], then="Still here")
    for mishap, cause in ((full_disk, "may be full"), (read_only_folder, "is read-only"), (corrupt_file, "is damaged")):
        start = len(hermes.model.requests)
        with mishap(hermes) as launcher:
            command = [*launcher, hermes.install.program("hermes"), "-z", "note this"]
            reply = subprocess.check_output(
                command, env=hermes.environment, cwd=hermes.folder, text=True, timeout=SECONDS
            )
        exchange = Exchange(hermes.model.requests[start:], reply)
        assert cause in exchange.tool_results[0]["error"]
        assert "Still here" in exchange.reply
        with hermes.open() as system:
            assert [fact.text for fact in system.memory(OWNER).search("NAS kettle")] == [FACT]


@pytest.mark.newest_hermes
def test_the_owner_hears_of_a_deleted_store_and_of_one_that_took_its_place(hermes):
    here(hermes, "add", "core://home/nas", FACT)
    here(hermes, "db", "upkeep")
    daily = hermes.home / "memory-os" / "backups" / "daily.zip"
    (hermes.home / "memory-os" / "memory.db").unlink()
    (stamp := hermes.home / "memory-os" / "upkeep").touch()
    os.utime(stamp, (0, 0))
    exchange = hermes.once("When is the NAS backup?")
    assert str(daily) in exchange.request_text and str(daily) in exchange.reply
    assert FACT.encode() in members(daily)["tables/versions.jsonl"]

    with Server() as server:
        hermes.configure(memory_os={"database_url": server.url})
        assert "was not brought along" in hermes.once("Hello again").reply


def test_a_gateway_works_as_the_application_role_through_a_crash_of_the_server(stock, tmp_path):
    configured = Gateway(stock)
    with Server() as server:
        here(stock, "db", "init", "--admin-url", server.admin_url)
        copy = stock.home / "memory-os" / "postgres-copy.zip"
        stock.setup()
        with configured as gateway:
            gateway.direct(LIN, "记一下备份的安排", model_calls=[create(FACT, "core://home", title="nas")])
            assert FACT not in gateway.direct(MEI, "备份是哪天来着？").request_text

            server.stop("immediate")
            down = gateway.direct(LIN, "再记一条", model_calls=[create("a kettle")])
            assert "server is down" in down.tool_results[0]["error"]
            assert "Done" in down.reply
            server.start()

            os.utime(copy.with_name("upkeep"), (0, 0))
            copy.unlink(missing_ok=True)
            assert FACT in gateway.direct(LIN, "备份是哪天来着？", new_session=True).block
            gateway.wait_for(copy.exists, "the daily backup")
    assert FACT.encode() in members(copy)["tables/versions.jsonl"]

    stock.run("hermes", "backup", "-o", tmp_path / "hermes.zip")
    with zipfile.ZipFile(tmp_path / "hermes.zip") as captured:
        rescued = captured.extract("memory-os/postgres-copy.zip", tmp_path / "unpacked")
    assert main(["restore", rescued, "--yes"]) == 0
    with MemoryOS.open(os.environ["HERMES_HOME"]) as elsewhere:
        assert elsewhere.memory(Scope.direct("telegram", "41001")).search("备份")[0].text == FACT
