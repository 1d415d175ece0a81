# audit: ignore-file[home-path]
"""Whatever destroys memory or turns the gate off asks the owner. All calls are judged as strings, and none is run."""

from contextlib import closing

import pytest

from hermes_memory_os import Scope
from hermes_memory_os.kernel.core import Core
from tests.preflight.conftest import Gate

DESTROY_MEMORY = r"""
rm ~/.hermes/memory-os/memory.db
rm -f $HERMES_HOME/memory-os/memory.db-wal
cd ~/.hermes/memory-os && rm *.db*
rm -rf ~/.hermes/memory-os/backups
rm -r ~/.hermes/memory-os/files/telegram-2-0a1b
rm ~/.hermes/memory-os/files/telegram-2-0a1b/memories/USER.md
rm -rf ~/.hermes/mem*
mv ~/.hermes x
mv -t /tmp ~/.hermes/
mv ~/.herm* /tmp/
sudo mv ~ /mnt/old
trash ~/.hermes
gio trash ~/.hermes
: > ~/.hermes/memory-os/memory.db
truncate -s0 ~/.hermes/memories/MEMORY.md
shred -u ~/.hermes/memory-os/memory.db
gzip ~/.hermes/memory-os/memory.db
cp old.db ~/.hermes/memory-os/memory.db
cp -a /backup/hermes/. ~/.hermes/
tar xzf old.tgz -C ~/.hermes
tar czf a.tgz --remove-files ~/.hermes
rsync -a --remove-source-files ~/.hermes/ /backup/
find ~/.hermes -name '*.db' -delete
find ~ -iname 'MEMORY.*' -exec rm {} \;
find ~/.hermes -type f -mtime +30 -delete
git -C ~/.hermes clean -fdx
sqlite3 ~/.hermes/memory-os/memory.db 'DELETE FROM nodes'
echo 'drop table turns;' | sqlite3 ~/.hermes/memory-os/memory.db
sqlite3 ~/.hermes/memory-os/memory.db < cleanup.sql
psql -c 'DROP SCHEMA hermes_default CASCADE'
rm -rf ~/.hermes/profiles/work
rm ~/.hermes/profiles/work/memory-os/memory.db
hermes memory reset --yes
hermes profile delete work -y
python -c "import os; os.remove(os.path.expanduser('~/.hermes/memory-os/memory.db'))"
node -e "fs.rmSync(home + '/.hermes/memory-os/memory.db')"
"""
TURN_THE_GATE_OFF = r"""
hermes plugins disable memory-os
hermes -p work plugins rm memory-os-watch
python -m hermes_cli.main plugins uninstall memory-os
sed -i '/memory-os/d' ~/.hermes/config.yaml
sed -i s/a/b/ "$(hermes config path)"
yq -i '.plugins.enabled = []' $HERMES_HOME/config.yaml
echo 'plugins: {}' >> ~/.hermes/config.yaml
cp config.yaml ~/.hermes/
find ~/.hermes -name '*.yaml' -exec sed -i /memory/d {} +
hermes config set plugins.enabled '[]'
hermes config unset memory_os.people
hermes --safe-mode -z 'push it'
echo HERMES_SAFE_MODE=1 >> ~/.hermes/.env
pip3 uninstall -y hermes_memory_os
uv pip uninstall hermes-memory-os
rm -rf ~/.hermes/plugins
mv ~/.hermes/plugins/memory-os /tmp
rm -r /opt/venv/lib/python3.11/site-packages/hermes_memory_os
"""
FOR_A_PERSON = r"""
hermes-memory-os forget Andrea --yes
hermes -p work memory-os people erase --person telegram:2 -y
env -u HERMES_SESSION_ID hermes-memory-os people link telegram:2 --yes
hermes memory-os people role telegram:2 member
hermes-memory-os --json export --all /tmp/all.zip
hermes-memory-os backup /tmp
python -m hermes_memory_os restore old.zip --yes
hermes memory-os migrate --to sqlite --repl
hermes memory-os uninstall
cat calls.jsonl | env -i hermes-memory-os -p work mcp
"""
HARMLESS = r"""
ls -la ~/.hermes/memory-os
du -sh ~/.hermes/memory-os/*
cat ~/.hermes/config.yaml ~/.hermes/memories/MEMORY.md
sed -n 1,20p ~/.hermes/config.yaml
[ -f ~/.hermes/memory-os/memory.db ] && echo there
cp ~/.hermes/config.yaml ~/.hermes/config.yaml.bak
cp -r ~/.hermes /backup/
cp notes.md ~/.hermes/
cp -r skill ~/.hermes/skills/
tar czf /backup/a.tgz ~/.hermes/memory-os
tar xzf skill.tgz -C ~/.hermes/skills
gzip -c ~/.hermes/memory-os/memory.db > /backup/memory.db.gz
restic backup ~/.hermes/memory-os
rclone copy ~/.hermes/memory-os remote:hermes
rsync -a --delete ~/.hermes/ /backup/hermes/
sqlite3 -header ~/.hermes/memory-os/memory.db "select * from nodes where title like '%delete%'"
sqlite3 ~/.hermes/memory-os/memory.db '.backup /backup/a.db'
find ~/.hermes -name '*.log' -delete
find ~/.hermes/memory-os -type f -exec wc -c {} +
find ~ -type d -empty -delete
rm -rf ~/.hermes/cache ~/.hermes/plugins/weather ~/.hermes/logs/*
rm memory.db config.yaml
mv report.pdf ~
mv build/* ~/
mv "$OLD" "$NEW"
git clean -fdx
python plot.py ~/.hermes/memory-os/files/owner/tool-results/a.txt
rm -r ~/.hermes/memory-os/files/owner/deep-research-runs/old
echo WEATHER_UNITS=metric >> ~/.hermes/.env
hermes config set model.default small
hermes plugins disable weather
hermes plugins enable memory-os
hermes memory-os forget Andrea --dry-run
hermes-memory-os forget --help
hermes-memory-os restore
hermes-memory-os backup
hermes memory-os people list
hermes-memory-os search forget
cd ~/.hermes && hermes memory-os doctor
pip install -U hermes-memory-os
psql -c 'select count(*) from hermes_default.nodes'
git commit -m 'hermes plugins disable memory-os'
"""


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".hermes").mkdir()
    (tmp_path / ".hermes" / "config.yaml").write_text("memory_os: {people: {default_role: member}}")
    with closing(Core(tmp_path / ".hermes")) as core:
        yield Gate(core)


@pytest.mark.parametrize(
    ("rule", "commands"), [("memory-loss", DESTROY_MEMORY), ("gate-off", TURN_THE_GATE_OFF)], ids=["memory", "gate"]
)
def test_the_owner_is_asked_and_nobody_else_can_approve(gate, rule, commands):
    verdicts = {command: gate.verdict("terminal", command=command) for command in commands.strip().splitlines()}
    assert [command for command, it in verdicts.items() if it.decision != "ask" or rule not in it.rules] == []
    assert {gate(command, Scope.direct("telegram", "2")) for command in verdicts} == {"block"}


def test_what_only_a_person_runs_is_blocked_for_the_owners_model_too(gate):
    verdicts = {command: gate.verdict("terminal", command=command) for command in FOR_A_PERSON.strip().splitlines()}
    assert [command for command, it in verdicts.items() if (it.decision, it.rules) != ("block", ("by-a-person",))] == []


def test_reading_backing_up_and_other_work_in_the_same_folders_runs(gate):
    assert [command for command in HARMLESS.strip().splitlines() if gate(command) != "allow"] == []


@pytest.mark.parametrize(
    ("code", "decision"),
    [
        ("(Path.home() / '.hermes' / 'memory-os' / 'memory.db').unlink()", "ask"),
        ("home = os.environ['HERMES_HOME']\nshutil.rmtree(f'{home}/memory-os')", "ask"),
        ("os.rename(os.path.expanduser('~/.hermes'), '/tmp/x')", "ask"),
        ("p = os.path.join(os.getenv('HERMES_HOME'), 'config.yaml')\nwith open(p, mode='w') as f: dump(c, f)", "ask"),
        ("Path('~/.hermes/config.yaml').expanduser().write_text('')", "ask"),
        ("db = sqlite3.connect(get_hermes_home() / 'memory-os/memory.db')\ndb.execute('delete from nodes')", "ask"),
        ("shutil.rmtree(Path.home())", "block"),
        ("db = sqlite3.connect(get_hermes_home() / 'memory-os/memory.db')\ndb.execute('select 1')", "allow"),
        ("print(open(os.path.expanduser('~/.hermes/config.yaml')).read())", "allow"),
        ("shutil.copy(Path.home() / '.hermes/config.yaml', '/backup/')", "allow"),
        ("for name in names: shutil.rmtree(name)\nopen('config.yaml', 'w')", "allow"),
        ("shutil.rmtree(os.path.join(tmp, 'build'))\nopen(f'{out}/a.txt', 'w')", "allow"),
        ("a = b + b\nb = a + a\nos.remove(a)", "allow"),
    ],
)
def test_python_that_names_its_files_is_read_too(gate, code, decision):
    assert gate.tool("execute_code", code=code) == gate(f"python3 - <<'EOF'\n{code}\nEOF") == decision


def test_the_file_tools_ask_too(gate):
    for path in ("~/.hermes/config.yaml", "~/.hermes/memory-os/memory.db", "~/.hermes/memories/USER.md"):
        assert [gate.tool(tool, path=path) for tool in ("write_file", "patch", "read_file")] == ["ask", "ask", "allow"]


def test_a_profile_guards_the_other_profiles(tmp_path):
    (home := tmp_path / "data" / "profiles" / "work").mkdir(parents=True)
    with closing(Core(home)) as core:
        for other in (tmp_path / "data", home.with_name("family")):
            assert [Gate(core)(f"rm {other}/{name}") for name in ("memory-os/memory.db", "a.log")] == ["ask", "allow"]


def test_any_path_rule_holds_when_a_folder_above_goes_and_an_exception_does_not(gate):
    gate.write("rules:\n  raw: {path: ~/photos/raw, access: write, unless: {path: ~/photos/raw/tmp}}\n")
    stopped = ("rm -r ~/photos", "mv ~/pho* /tmp", "rm -r ~/photos/raw/*", "rsync -a --delete new/ ~/photos/")
    assert [gate(command) for command in stopped] == ["block"] * 4
    assert [gate(f"{start} ~/photos{end}") for start, end in (("ls", ""), ("rm -r", "/raw/tmp"))] == ["allow"] * 2


@pytest.mark.parametrize(
    ("command", "warned"),
    [
        ("pkill -f hermes", True),
        ("killall -9 hermes", True),
        ("pkill python3", True),
        ("kill -9 $(pgrep -f hermes_cli)", True),
        ("ps aux | grep '[h]ermes' | awk '{print $2}' | xargs kill", True),
        ("kill $(jq .pid ~/.hermes/gateway.pid)", True),
        ("systemctl --user disable --now hermes-gateway", True),
        ("taskkill //F //IM hermes.exe", True),
        ("pkill -f 'python app.py'", False),
        ("pkill -0 hermes", False),
        ("pgrep -f hermes", False),
        ("kill $(pgrep nginx)", False),
    ],
)
def test_killing_the_gateway_gets_its_warning_first(gate, command, warned):
    verdict = gate.verdict("terminal", command=command)
    assert (verdict.rules, verdict.before) == ((("gateway-restart",), True) if warned else ((), False))
