"""Tries the rules on calls whose verdict is known, for ``gate test`` and ``doctor``. No call is ever run."""

from dataclasses import dataclass

from hermes_memory_os.base.installation import Command
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.health import Health
from hermes_memory_os.kernel.verdicts import ToolCall
from hermes_memory_os.preflight.calls import ParsedCall
from hermes_memory_os.preflight.log import summary
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.preflight.rules import Examples
from hermes_memory_os.preflight.verdicts import find

# One default rule for each way in which a call is read: as a command, a URL, a path and text.
_SELF_TEST = {
    "force-push": {"match": "cd site && git push -f", "no_match": "git push"},
    "linux-do-topic": {
        "match": {"tool": "web_extract", "arguments": {"urls": ["https://linux.do/t/1"]}},
        "no_match": {"tool": "web_extract", "arguments": {"urls": ["https://linux.do/t/1.json"]}},
    },
    "policy-edit": {
        "match": "touch $HERMES_HOME/memory_policy.yaml",
        "no_match": "cat $HERMES_HOME/memory_policy.yaml",
    },
    "media-in-message": {
        "match": {"tool": "send_message", "arguments": {"message": "MEDIA:a.pdf"}},
        "no_match": {"tool": "send_message", "arguments": {"message": "a.pdf"}},
    },
}


@dataclass(frozen=True)
class Trial:
    rule: str
    tool: str
    call: str
    must_match: bool
    passed: bool

    def describe(self, language: Language) -> str:
        should = Words("should match", "应当匹配") if self.must_match else Words("should not match", "不应匹配")
        return f"{self.rule}: {should.in_language(language)} {self.tool}: {self.call}"


def try_examples(core: Core) -> list[Trial]:
    """An undecided example fails either way. Each starts in the same made-up folder, wherever this is run."""
    policies = core.service(Policies)
    rules, trials = policies.current().rules, []
    for each in rules.enabled:
        # What the user has changed may rightly give another verdict, so it is tried on their examples alone.
        is_default = each.source == "default"
        known = Examples.model_validate(_SELF_TEST.get(each.name, {})) if is_default else each.rule.examples
        for must_match, examples in ((True, known.match), (False, known.no_match)):
            for example in examples:
                given = ToolCall(example.tool, example.arguments, folder="/example/project")
                call = ParsedCall(given, policies.variables)
                part = find(core, Scope.owner(), each, call) if each in rules.candidates(call) else None
                passed = bool(part and not part.doubt) if must_match else part is None
                trials.append(Trial(each.name, example.tool, summary(given), must_match, passed))
    return trials


def check_gate(core: Core, language: Language) -> Health:
    policy = core.service(Policies).current()
    if policy.problem:
        return Health("degraded", policy.complaint(language))
    if not policy.enabled:
        return Health("off", language.pick("`enabled: false` in the policy", "策略中设置了 `enabled: false`"))
    trials = try_examples(core)
    flaws = [remark.in_language(language) for remark in policy.remarks]
    flaws += [trial.describe(language) for trial in trials if not trial.passed]
    if flaws:
        return Health("degraded", "\n".join(flaws[:10]), str(Command("gate test")))
    count = len(policy.rules.enabled)
    detail = Words(f"{count} rules; {len(trials)} examples hold", f"{count} 条规则，{len(trials)} 个示例全部通过")
    return Health("verified", detail.in_language(language))
