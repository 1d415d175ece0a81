"""Other names that programs have for one command. A rule that gives one of them holds for all."""

from collections import defaultdict
from collections.abc import Iterator

from hermes_memory_os.preflight.shell.command import is_flag, program_name

_KUBERNETES_KINDS = """
namespace|namespaces|ns pod|pods|po deployment|deployments|deploy service|services|svc node|nodes|no secret|secrets
configmap|configmaps|cm statefulset|statefulsets|sts daemonset|daemonsets|ds replicaset|replicasets|rs job|jobs
cronjob|cronjobs|cj ingress|ingresses|ing persistentvolume|persistentvolumes|pv serviceaccount|serviceaccounts|sa
persistentvolumeclaim|persistentvolumeclaims|pvc customresourcedefinition|customresourcedefinitions|crd|crds
"""
# In the form of a rule's `command`. Commas part the spellings that differ in length.
_SAME = (
    "npm install|i|add|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall|install-test|it",
    "npm ci|clean-install|ic|install-clean",
    "npm uninstall|un|remove|rm|r|unlink",
    "npm update|up|upgrade|udpate",
    "npm publish|pu|pub|publ|publi|publis",
    "npm run|run-script|rum|urn",
    "npm test|t|tst, npm run|run-script test",
    "npm start, npm run|run-script start",
    "npm exec|x, npx",
    "npm init|create",
    "npm link|ln",
    "pnpm install|i",
    "pnpm remove|rm|uninstall|un",
    "pnpm update|up|upgrade",
    "yarn upgrade|up",
    "yarn publish, yarn npm publish",
    "bun install|i",
    "bun add|a",
    "bun remove|rm",
    "cargo build|b",
    "cargo run|r",
    "cargo test|t",
    "cargo remove|rm",
    "gem install|i",
    "conda remove|uninstall",
    "brew uninstall|remove|rm",
    "apt|apt-get",
    "git add|stage",
    *(
        f"kubectl {verb} {names}|{names.replace('|', '/*|')}/*"  # also as in `ns/shop`
        for verb in ("delete", "edit", "patch", "get")
        for names in _KUBERNETES_KINDS.split()
    ),
    "helm uninstall|un|delete|del",
    "terraform destroy, terraform apply -destroy",
    "docker rm, docker container rm|remove",
    "docker rmi, docker image rm|remove",
    "docker volume rm|remove",
    "docker network rm|remove",
    *(f"docker {verb}, docker container {verb}" for verb in ("run", "exec", "start", "stop", "restart", "kill")),
    *(f"docker {verb}, docker image {verb}" for verb in ("push", "pull")),
    "docker build, docker image|buildx|builder build",
    "hermes-memory-os, hermes memory-os",
)
_Spelling = list[str]


def _by_program() -> dict[str, list[tuple[_Spelling, list[_Spelling]]]]:
    found = defaultdict(list)
    for line in _SAME:
        group = [spelling.split() for spelling in line.split(",")]
        for spelling in group:
            for program in spelling[0].split("|"):
                if not any(map(is_flag, spelling)):
                    found[program].append((spelling, group))
    return dict(found)


_BY_PROGRAM = _by_program()


def with_synonyms(words: list[str]) -> Iterator[list[str]]:
    """A pattern's words, and then the same with each other name of its command. Its flags come after its operands."""
    yield words
    for program in words[0].split("|"):
        for spelling, group in _BY_PROGRAM.get(program_name(program), ()):
            pairs = zip(spelling[1:], words[1:], strict=False)
            if len(words) >= len(spelling) and all(set(a.split("|")) & set(b.split("|")) for a, b in pairs):
                yield from ([*other, *words[len(spelling) :]] for other in group)
