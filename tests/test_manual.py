"""The manual names only what exists."""

import ast
import os
import re
import subprocess
import sys
from argparse import ArgumentParser

import pytest

from hermes_memory_os.cli.main import add_commands
from hermes_memory_os.dispatch import gather
from tests.rig.installs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page, text):
    def is_dead(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return not target.exists() or (anchor and anchor not in anchors_of(target))

    return [link for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text) if is_dead(link)]


def unknown_words(text):
    """The subcommands and flags in a text that the command or /mem does not have."""
    add_commands(root := ArgumentParser())
    chat = {"help", *(command.name for command in gather("chat_commands"))}
    unknown = [name for name in re.findall(r"`/mem ([a-z]+)", text) if name not in chat]
    for line in re.findall(r"(?:^|[`/]|&& )hermes[- ]memory-os ([^`'#&\n]+)", text, re.MULTILINE):
        parser = root
        for word in re.findall(r"(?<![^\s\[])-*[a-z][a-z-]*(?![^\s\]])", line):
            below = next((action.choices for action in parser._actions if isinstance(action.choices, dict)), {})
            if word in below:
                parser = below[word]
            elif word not in parser._option_string_actions and (below or word.startswith("-")):
                unknown.append(word)
    return unknown


def test_a_mistake_would_be_found():
    assert dead_links(ROOT / "README.md", "[a](docs/no.md) [b](#nowhere) [c](#limits)") == ["docs/no.md", "#nowhere"]
    text = "`/mem nap`, `hermes-memory-os gate nap`, `hermes memory-os doctor --live --nap`"
    assert unknown_words(text) == ["nap", "nap", "--nap"]


def test_no_message_spells_the_command_itself():
    """Its spelling depends on the install and the profile, so messages take it from `installation.Command`."""
    add_commands(root := ArgumentParser())
    names = next(action.choices for action in root._actions if isinstance(action.choices, dict))
    spelled = re.compile(rf"""(?<!`)[`">]hermes-memory-os ({"|".join(names)})\b""")
    assert spelled.search("Run `hermes-memory-os doctor`.")
    sources = [path for pattern in ("*.py", "*.html") for path in (ROOT / "hermes_memory_os").rglob(pattern)]
    assert [path.name for path in sources if spelled.search(path.read_text())] == []


@each_page
def test_links_and_commands_exist(page):
    assert dead_links(page, page.read_text()) == []
    assert unknown_words(page.read_text()) == []


def test_both_readmes_link_every_page_and_the_first_steps_first():
    english, chinese = (
        re.findall(r"\]\((docs/[^)#]+\.md)", (ROOT / readme).read_text()) for readme in ("README.md", "README.zh.md")
    )
    assert english == chinese
    assert english[0] == "docs/first-steps.md"
    assert {ROOT / link for link in english} == set(ROOT.glob("docs/**/*.md"))


def test_both_readmes_give_the_same_figures_and_the_benchmarks_have_each():
    def figures(text):
        return sorted(re.findall(r"\d+(?:[.,]\d+)*%?", text, re.ASCII))

    english, chinese = (
        figures(re.search(r"(?:^\|.*\n)+", (ROOT / readme).read_text(), re.MULTILINE)[0])
        for readme in ("README.md", "README.zh.md")
    )
    assert english == chinese
    assert any(figure.endswith("%") for figure in english), "the first table should be that of the figures"
    assert set(english) - set(figures((ROOT / "docs/benchmarks.md").read_text())) == set()


def test_the_error_codes_listed_are_those_of_the_code():
    raised, texts = set(), set()
    for path in (ROOT / "hermes_memory_os").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Call(func=ast.Name(id="MemoryOSError" | "plan_failed"), args=[ast.Constant(value=code), *_]):
                    raised.add(code)
                case ast.Constant(value=str(text)):
                    texts.add(text)
    first_column = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/errors.md").read_text(), re.MULTILINE)
    listed = set(re.findall(r"`([^`]+)`", " ".join(first_column)))
    put_together = {"http_<status>", "search_failed", "extractor_failed", "browser_failed"}
    assert "bad_argument" in raised
    assert raised - listed == set(), "add these to docs/errors.md"
    assert listed - texts - put_together == set(), "take these out of docs/errors.md"


@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readmes_program_recalls_what_it_saved(readme, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    [program] = re.findall(r"```python\n(.*?)```", (ROOT / readme).read_text(), re.DOTALL)
    exec(program, {})
    assert "core://family/piano" in capsys.readouterr().out


@pytest.mark.parametrize(("ci", "code", "outcome"), [("", 0, "2 skipped"), ("true", 1, "2 errors")])
def test_without_initdb_and_chromium_their_tests_skip_except_in_ci(ci, code, outcome):
    program = "import pytest, sys, tests.rig.postgres as rig; rig.binaries = lambda: None; sys.exit(pytest.main())"
    one_of_each = "(keyboard and 390-zh) or (erasing and postgres)"
    chosen = ["tests/web/test_browser.py", "tests/storage/test_claims.py", "-k", one_of_each]
    command = [sys.executable, "-c", program, "-p", "no:cacheprovider", *chosen]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | {"PATH": "", "CI": ci}, capture_output=True, text=True)
    assert done.returncode == code and outcome in done.stdout, done.stdout
    assert "install the postgresql package" in done.stdout and "install the chromium package" in done.stdout
