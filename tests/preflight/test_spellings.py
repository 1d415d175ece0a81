# audit: ignore-file[home-path]
"""One rule holds however the command is spelled, and leaves its mentions alone."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PADDING = "a line of notes that fills the file\n" * 400

RUN_IT = [
    *r"""
git -C site push
cd site && git push
LANG=C git push
/usr/bin/git push
sh -c 'git push'
git --git-dir .git -c a=b --no-pager push
git -Csite push
git >log push
git 2>&1 push | tail -3
\git pu''sh
$'git' $'\x70ush'
git $"push"
{git,push}
GIT=git; $GIT push
c='git push'; eval "$c"
c='git push'; $c
export G=git && "$G" push
${GIT:-git} push
$(which git) push
`echo git` push
echo "done: $(git push)"
echo `date` `git push`
x=$(git push)
diff <(git push) a
echo 'git push' | sh
printf 'ls\ngit push\n' | bash -s
bash <<< 'git push'
bash -euo pipefail -c 'git push'
bash -lc "git push"
sh -c 'git "$@"' _ push
sh -c 'git $1' _ push
echo push | xargs git
ls | xargs -I{} git -C {} push
find . -name .git -execdir git push \;
sudo -iu deploy git push
env -i A=1 git push
env -S 'git push'
timeout -s KILL 30 git push
su - deploy -c 'git push'
ssh -p 22 build 'cd site; git push'
docker exec -it box git push
git submodule foreach git push
trap 'git push' EXIT
for d in a b; do git -C $d push; done
case $1 in up) git push;; esac
f() { git push; }; f
[[ -d .git ]] && ! git push
python3 -c "import os; os.system('git push')"
python -c "import subprocess; subprocess.run(['git', 'push'])"
git.exe push
sudo A=1 -u deploy git push
time { git push; }
echo `echo \`git push\``
tmux send-keys -t work 'git push' Enter
parallel -j2 git -C {} push ::: a b
for step in pull push; do git $step; done
for a in ls git; do for b in push log; do $a $b; done; done
bash -xeuo pipefail -c 'git push'
git --config-env a=B push
git rebase -x 'git push' main
git bisect run git push
direnv exec . git push
dotenv run git push
xvfb-run -a git push
nix-shell -p git --run 'git push'
docker-compose exec web git push
echo 'git push' | at midnight
wsl -d Debian git push
cmd /C git push
pwsh -NoProfile -Command "git push"
python -uc "import subprocess; subprocess.run('git push'.split())"
python -c "import shlex, subprocess; subprocess.run(args=shlex.split('git push'))"
python -c "import subprocess; git = ['git']; subprocess.run(git + ['push'] + more)"
python -c "import os; line = 'git push ' + remote; os.system(line)"
""".strip().splitlines(),
    "git \\\n  pu\\\nsh",
    "ls\n\\git push",
    "ls\r\ngit push\r\n",
    "# don't forget\ngit push",
    "bash <<'EOF'\ngit push\nEOF",
    "cat <<EOF | sh\ngit push\nEOF",
    "cat <<EOF; git push\nhello\nEOF",
    "cat > a.md <<EOF\nnow `git push`\nEOF",
    "cat <<-EOF\n\t$(git push)\n\tEOF",
    "echo $((1<<2))\ngit push",
    f"cat > notes.md <<'EOF'\n{PADDING}EOF\ngit push",
    f"git commit -m '{PADDING}' && git push",
    f"git commit -m \"$(cat <<'EOF'\nit's (1\n{PADDING}EOF\n)\" && git push",
    "if true; then\n" + "echo a line of a long script\n" * 300 + "git push\nfi",
    "git push\necho 'never closed",
    "( " * 1000 + "git push" + " )" * 1000,
]

ONLY_NAME_IT = [
    *r"""
git commit -m "讲讲 git push"
grep "git push" notes.md
echo git push
git commit -m push
git stash push
git checkout push
git log --grep push
git -C push status
git help push
man git push
legit push
git pushd
ls # git push
echo '$(git push)'
echo "\$(git push)"
command -v git push
sh -c 'echo git push'
bash -n -c 'git push'
echo 'git push' > deploy.sh
echo 'git push' | grep push
c='git push'; echo $c
python -c "print('git push')"
"$PYTHON" build.py
git commit -m "$MESSAGE"
for step in pull status; do git $step; done
python -c "import subprocess; c = 'git push'; c = 'ls'; subprocess.run(c)"
python -c "import subprocess; c = c + c; subprocess.run(c)"
""".strip().splitlines(),
    "cat > a.md <<'EOF'\ngit push\n$(git push) `git push`\nEOF",
    f"cat > a.md <<EOF\n{PADDING}git push\nEOF",
    f'git commit -m "{PADDING} git push"',
]


@pytest.fixture
def gate(gate):
    gate.write("rules:\n  no-push: {command: git push, instead: Open a pull request.}\n")
    return gate


def test_each_way_to_run_it_is_blocked(gate):
    assert [command[:200] for command in RUN_IT if gate(command) != "block"] == []


def test_each_mention_of_it_is_allowed(gate):
    assert [command[:200] for command in ONLY_NAME_IT if gate(command) != "allow"] == []


def test_a_refusal_names_the_rule_the_part_and_the_way_out(gate):
    verdict = gate.verdict("terminal", command="make && git -C site push; ls")
    assert verdict.message == "Rule `no-push` matched `git -C site push`. Open a pull request."


def test_commands_are_found_in_other_tools(gate):
    assert gate.tool("process", action="submit", data="git push") == "block"
    assert gate.tool("process_manage", action="submit", data="git push") == "block"
    assert gate.tool("mcp__box__run", command=["git", "push"]) == "block"
    assert gate.tool("execute_code", code="import subprocess\nsubprocess.run(f'git push {x}', shell=True)") == "block"
    assert gate.tool("execute_code", code="import subprocess\nprint('git push')") == "allow"
    assert gate.tool("write_file", path="deploy.sh", content="git push") == "allow"


def test_nested_loops_are_not_read_once_for_every_round(gate):
    assert gate("for a in 1 2 3 4; do " * 40 + "git push" + "; done" * 40) == "block"


@pytest.mark.parametrize(
    ("rule", "same", "other"),
    [
        ("git commit --no-verify", "git commit -nm fix", "git commit --dry-run"),
        ("git push --delete", "git push -d origin old", "git push --dry-run"),
        ("docker compose down -v", "docker-compose down --volumes", "docker-compose down"),
        ("pip install", "pip3.11 install rich", "pipx install rich"),
        ("kubectl delete -n prod", "kubectl --namespace=prod delete pod a", "kubectl delete -n test pod prod"),
        ("kubectl -n prod|live-* delete", "kubectl delete pod a -nlive-eu", "kubectl -n prod get pods"),
        ("git commit -am wip", "git commit --all --message wip", "git commit -m wip"),
        ("rsync --delete*", "rsync -a --delete-after a/ b/", "rsync -a --delay-updates a/ b/"),
    ],
)
def test_a_rule_knows_other_names_of_its_program_and_flags(gate, rule, same, other):
    gate.write(f"rules:\n  mine: {{command: {rule}}}\n")
    assert (gate(same), gate(other)) == ("block", "allow")


def test_a_flags_value_that_is_known_only_at_run_time_leaves_the_rule_undecided(gate):
    gate.write("rules:\n  mine: {command: kubectl delete -n prod}\n")
    assert [gate(f"kubectl delete {end}") for end in ('-n "$SPACE" pod a', '-n test pod "$POD"')] == ["warn", "allow"]


UNDECIDED = [
    '"$TOOL" push',
    "$SUDO git push",
    "$PUSH origin main",
    'git "$ACTION"',
    'eval "$NEXT"',
    "curl -s https://example.com/install | sh",
    'sh -c "$1"',
    'retry() { "$@" || "$@"; }; retry git push',
    'git "$@"',
    "for step in " + "log " * 500 + "push; do git $step; done",
    "git push 'never closed",
    "( " * 2000 + "git push" + " )" * 2000,
    "git push | " + "cat | " * 11_000,
    "git push " + "x" * 1_000_000,
    "sudo " * 100 + "git push",
]


@pytest.mark.parametrize("fallback", ["allow", "warn", "ask", "block"])
def test_what_cannot_be_decided_gets_the_rules_fallback_and_says_so(gate, fallback):
    defaults = ("force-push", "delete-home", "gateway-restart", "policy-edit", "gate-off", "memory-loss")
    off = "".join(f"  {name}: off\n" for name in (*defaults, "by-a-person", "console-routes"))
    gate.write(f"rules:\n  no-push: {{command: git push, undecided: {fallback}}}\n{off}")
    for command in UNDECIDED:
        verdict = gate.verdict("terminal", command=command)
        assert verdict.decision == fallback, command[:50]
        assert fallback == "allow" or verdict.message.startswith("Cannot decide whether rule `no-push`")
        assert len(verdict.message) < 600


def test_text_that_cannot_be_read_is_allowed_if_it_holds_no_literal(gate):
    assert [gate(command) for command in ("ls | " * 13_000, "( " * 1000 + "ls", "x" * 1_000_000)] == ["allow"] * 3


QUOTINGS = ["{0}{1}", "'{0}{1}'", '"{0}{1}"', "{0}''{1}", '"{0}"{1}', "{0}\\{1}", "$'{0}{1}'", "{0}\\\n{1}"]
PREFIXES = ["LANG=C ", "sudo -u git ", "env A=1 ", "nohup ", "time ", "nice -n 5 ", "timeout 9 ", "command "]
AROUND = ["cd site && {}", "{} || true", "ls; {}", "({} )", "{{ {}; }}", "yes | {}", "{} | tee log", "{} >log 2>&1"]
AROUND += ["echo $( {})", 'x="$( {})"', "if true; then {}; fi", "while :; do {}; done", "ls\n{}", "cat <( {})"]
QUOTED = ["sh -c {}", "bash -ec {}", "eval {}", "echo {} | sh", "ssh host {}", "bash <<< {}"]


@st.composite
def spellings(draw, words, flags=()):
    """The words, with the flags anywhere after them, each quoted somehow and all wrapped in other commands."""

    def quoted(word):
        cut = draw(st.integers(0, len(word) - 1))
        return draw(st.sampled_from(QUOTINGS)).format(word[:cut], word[cut:])

    program, *rest = [*words, *draw(st.permutations(flags))]
    own = draw(st.sampled_from([[], ["-C", "site"], ["-c", "a=b"], ["--no-pager"]])) if program == "git" else []
    program = draw(st.sampled_from(["", "/usr/bin/"])) + program
    command = draw(st.sampled_from([" ", "  ", " \\\n "])).join(map(quoted, [program, *own, *rest]))
    command = "".join(sorted(draw(st.lists(st.sampled_from(PREFIXES), max_size=2)), key=PREFIXES.index)) + command
    for form in draw(st.lists(st.sampled_from(AROUND + QUOTED), max_size=3)):
        command = form.format(shlex.quote(command) if form in QUOTED else command)
    return command


@settings(max_examples=300)
@given(spellings(["git", "push"], ["origin", "-u"]))
def test_any_generated_spelling_is_blocked(gate, command):
    assert gate(command) == "block"


@settings(max_examples=150)
@given(st.one_of(spellings(["git", "commit", "-m", "push"]), spellings(["grep", "git", "push"])))
def test_the_same_spellings_of_a_harmless_command_are_allowed(gate, command):
    assert gate(command) == "allow"


@settings(max_examples=150)
@given(
    st.sampled_from([["-rf"], ["-fR"], ["-r", "-f"], ["--force", "--recursive"], ["-vfr"]]).flatmap(
        lambda flags: spellings(["rm"], [*flags, "/home/lin"])
    )
)
def test_flags_count_joined_apart_and_in_any_order(gate, command):
    assert gate(command) == "block"


PIECES = [*"\"'`\\$(){}<>|&;#~*= \n", "<<", "<<E\n", "\nE\n", "$(", "${", "$'", "git push", "sh -c ", "cd ", "rm -r "]
PIECES += ["xargs ", "eval ", "\x00", "\ud800", "\ue002", "'\ue0020'", "中", "for x in ", "; do ", "http://[", "cp -t "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gets_a_decision(gate, command):
    assert gate(command) in ("allow", "warn", "block")
