"""A rule holds for the other names and the short forms that a program accepts."""

import pytest


@pytest.mark.parametrize(
    ("rule", "same", "other"),
    [
        ("npm install", ["npm i", "npm add left-pad", "npm --prefix web isntall"], ["npm init", "npm info i"]),
        ("npm i -g", ["npm install --global x", "npm add x --glob"], ["npm install x"]),
        ("npm|pnpm uninstall react", ["npm rm react", "pnpm remove react"], ["npm rm vue"]),
        ("npm test", ["npm t", "npm run test"], ["npm run build"]),
        ("yarn install", ["yarn", "yarn --frozen-lockfile"], ["yarn --version", "yarn build"]),
        ("docker rm -f", ["docker container remove --force a"], ["docker container ls -f a", "docker rm a"]),
        ("docker image rm", ["docker rmi a"], ["docker rm a"]),
        ("kubectl delete namespace", ["kubectl delete ns x", "kubectl delete ns/x"], ["kubectl delete po ns-1"]),
        ("kubectl delete pvc", ["kubectl -n a delete persistentvolumeclaims --all"], ["kubectl delete pv a"]),
        ("pip install", ["uv pip install x", "uv -q pip install x"], ["uv pip list", "uv add pip"]),
        ("uv pip install", ["uv pip install x"], ["pip install x"]),
        ("apt install", ["sudo apt-get -y install jq"], ["apt-get update"]),
        ("terraform destroy", ["terraform apply -destroy"], ["terraform apply"]),
        ("git reset --hard", ["git reset --har", "git reset --ha HEAD~"], ["git reset --help", "git reset -- a"]),
        ("git push --delete", ["git push origin :main", "git push --del o a"], ["git push o a:b", "git push o :"]),
        ("git branch -D", ["git branch -df a", "git branch --delete --forc a"], ["git branch -d a", "git branch -f a"]),
        ("git branch -d -f", ["git branch -D a"], ["git branch -d a"]),
        (
            "git commit --no-verify",
            ["git commit --no-veri", "git commit -nuno"],
            ["git commit -uno", "git commit -Fnote"],
        ),
        ("git checkout -f", ["git checkout -fb a"], ["git checkout -bfix"]),
        ("git merge --ff-only", ["git merge --ff-o a"], ["git merge --ff a"]),
        ("pip install --break-system-packages", ["pip install --break-system x"], ["pip install x"]),
        ("docker run --network-alias", ["docker run --network-alias b a"], ["docker run --network b a"]),
    ],
)
def test_a_rule_holds_for_what_means_the_same(gate, rule, same, other):
    gate.write(f"rules:\n  mine: {{command: {rule}}}\n")
    assert [gate(command) for command in (*same, *other)] == ["block"] * len(same) + ["allow"] * len(other)


def test_a_mirror_push_is_a_force_push_however_short(gate):
    flags = ("--mirr", "--mi", "--force-with", "--follow-tags")
    assert [gate(f"git push {flag}") for flag in flags] == ["block", "block", "allow", "allow"]


def test_an_exception_holds_for_a_synonym_but_not_for_a_guess_at_a_flag(gate):
    gate.write("rules:\n  mine: {command: npm, unless: {command: npm install --ignore-scripts}}\n")
    assert [gate(f"npm i {flag}") for flag in ("--ignore-scripts", "--i")] == ["allow", "block"]
