# audit: ignore-file[home-path, chat-id, secret]
import subprocess

import pytest

KEY = "sk-" + "a1B2" * 8
TRY = "try:\n    work()\n"


def found(cli, path):
    return [(warning["line"], warning["rule"]) for warning in cli("audit", path, "--json")["warnings"]]


@pytest.mark.parametrize(
    ("name", "code", "line", "rule"),
    [
        ("a.py", TRY + "except Exception:\n    pass\n", 3, "swallowed-exception"),
        ("a.py", TRY + "except:\n    # never mind\n    ...\n", 3, "swallowed-exception"),
        ("a.py", TRY + "except (OSError, BaseException) as e:\n    return None\n", 3, "swallowed-exception"),
        ("a.py", "with contextlib.suppress(Exception):\n    work()\n", 1, "swallowed-exception"),
        ("a.js", "try { work() } catch (e) {}", 1, "empty-catch"),
        ("a.ts", "try { work() } catch {\n  // never mind\n}", 1, "empty-catch"),
        ("a.tsx", "work().catch(() => {})", 1, "empty-catch"),
        ("a.py", "x = 1\nnotes = f'/home/lin/{x}'", 2, "home-path"),
        ("a.py", r"notes = 'C:\\Users\\lin'", 1, "home-path"),
        ("a.mjs", "read('/Users/lin/notes')", 1, "home-path"),
        ("backup", "#!/usr/bin/env bash\ncp -r /root/.hermes .", 2, "home-path"),
        ("a.py", "send(-1001234567890)", 1, "chat-id"),
        ("a.py", "send('telegram:-1001234567890')", 1, "chat-id"),
        ("a.py", "send(chat_id=7654321)", 1, "chat-id"),
        ("a.py", "HOME_CHAT_ID: str = '7654321'", 1, "chat-id"),
        ("a.ts", "send({chatId: '7654321'})", 1, "chat-id"),
        ("a.sh", "CHAT_ID=7654321", 1, "chat-id"),
        ("notes.md", f"# Setup\n\nUse {KEY}", 3, "secret"),
        ("a.yaml", "password: 'k3J9x0Qw7Lm2Zp'", 1, "secret"),
    ],
)
def test_a_mistake_is_reported_with_its_line(cli, tmp_path, name, code, line, rule):
    (tmp_path / name).write_text(code)
    assert found(cli, tmp_path / name) == [(line, rule)]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", TRY + "except OSError:\n    pass\n"),
        ("a.py", TRY + "except HTTPException:\n    pass\n"),
        ("a.py", TRY + "except Exception:\n    log.exception('work')\n    return None\n"),
        ("a.py", "# once in /home/lin\nurl = 'https://example.com/home/page'\nsend(chat_id=settings.chat)"),
        ("a.py", "token = request.headers.get('x')\nlimit = 7654321"),
        ("a.js", "try { work() } catch (e) { log(e) }\nwork().then(() => {})"),
        ("a.sh", 'cp -r "$HOME/.hermes" .'),
    ],
)
def test_sound_code_is_left_alone(cli, tmp_path, name, code):
    (tmp_path / name).write_text(code)
    assert found(cli, tmp_path / name) == []


def test_it_warns_by_default_fails_on_request_and_never_prints_the_secret(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("AST_GREP_FAIL_ON_WARNINGS", raising=False)
    script = tmp_path / "a.py"
    script.write_text(f"key = '{KEY}'\r\n", encoding="utf-16")
    printed = cli("audit", script)
    assert f"{script}:1: secret" in printed
    assert KEY not in printed

    monkeypatch.setenv("AST_GREP_FAIL_ON_WARNINGS", "1")
    cli("audit", script, code=1)
    script.write_text(f"key = '{KEY}'  # audit: ignore[home-path]")
    cli("audit", script, code=1)
    script.write_text(f"key = '{KEY}'  # audit: ignore[secret]")
    cli("audit", script)


def test_a_secret_is_masked_also_where_only_the_line_before_shows_it_to_be_one(cli, tmp_path):
    (tmp_path / "a.md").write_text("Send it as Authorization: Bearer\nk3J9x0Qw7Lm2Zp")
    printed = cli("audit", tmp_path / "a.md")
    assert ("a.md:2: secret" in printed, "k3J9" in printed) == (True, False)


def test_a_checkout_within_a_checkout_is_read(cli, tmp_path):
    for folder in ("project", "project/plugins/cloned"):
        subprocess.run(["git", "init", "-q", tmp_path / folder], check=True)
        (tmp_path / folder / "a.py").write_text("x = '/home/lin'")
    assert found(cli, tmp_path / "project") == [(1, "home-path")] * 2


def test_a_folder_is_read_without_installed_ignored_and_binary_files(cli, tmp_path):
    project = tmp_path / "project"
    for name in ("src/a.py", "node_modules/b.js", "build/c.py"):
        (project / name).parent.mkdir(parents=True)
        (project / name).write_text("x = '/home/lin'")
    (project / "logo.png").write_bytes(b"\x89PNG\0\0")
    assert len(found(cli, project)) == 2

    (project / ".gitignore").write_text("build/\nnode_modules/\n")
    subprocess.run(["git", "init", "-q", project], check=True)
    report = cli("audit", project, "--json")
    assert [warning["file"] for warning in report["warnings"]] == [str(project / "src/a.py")]
    assert report["skipped"] == [str(project / "logo.png")]
    assert "There is no" in cli("audit", project / "missing", code=1)
