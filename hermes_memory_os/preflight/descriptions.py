"""The rules that hold for a person, in words for that person. A rule's own `instead` is written for the model."""

from dataclasses import dataclass

from hermes_memory_os.accounts.access import person_of
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.preflight import never_rules
from hermes_memory_os.preflight.policy import Policies
from hermes_memory_os.preflight.ruleset import Compiled

BUILT_IN = {
    "force-push": Words("A force push, which can destroy other people's work", "强制推送，它可能毁掉别人的工作"),
    "delete-home": Words(
        "Deleting the system, the home folder or Hermes' own data", "删除系统、主目录或 Hermes 自己的数据"
    ),
    "linux-do-topic": Words(
        "Fetching a topic page of linux.do, which shuts programs out", "抓取 linux.do 的话题页，该页面不对程序开放"
    ),
    "media-in-message": Words("Attaching a file in a way that does not arrive", "用无法送达的方式附加文件"),
    "gateway-restart": Words(
        "Stopping the gateway, which cuts off the conversation", "停止或重启网关，这会中断当前对话"
    ),
    "memory-injection": Words("Saving a text that tries to give Hermes orders", "保存试图向 Hermes 下达指令的文字"),
    "by-a-person": Words("Running a command that only a person may run", "运行只有本人才能运行的命令"),
    "console-routes": Words("Using the dashboard's Memory tab in a person's place", "代替本人操作仪表盘的“记忆”页"),
    "policy-edit": Words("Changing these rules", "修改这些规则"),
    "gate-off": Words("Turning off the gate or the plugin", "关闭拦截或本插件"),
    "memory-loss": Words("Destroying or overwriting the store of memories", "毁坏或覆盖记忆库"),
}
_OWNERS = Words("A rule that the owner has set", "所有者设置的规则")
_THEIR_REASON = " Their reason: "


@dataclass(frozen=True)
class RuleInWords:
    name: str  # as the log has it
    text: str
    decision: str  # block, ask, warn or off
    is_built_in: bool


def rules_for(core: Core, scope: Scope, language: Language) -> list[RuleInWords]:
    """A person's own come first. The words of the owner's rules are shown only to the owner."""
    person = person_of(core, scope)
    rules = list(never_rules.ruleset(core.home, person).rules) if person else []
    if person != OWNER:
        rules += never_rules.ruleset(core.home, OWNER, discreet=True).rules[:1]
    rules += sorted(core.service(Policies).current().rules.rules, key=lambda each: each.source == "default")
    return [
        RuleInWords(
            each.name,
            _text(each, language, is_owner=person == OWNER),
            each.rule.decision if each.rule.enabled else "off",
            each.source == "default",
        )
        for each in rules
    ]


def _text(each: Compiled, language: Language, *, is_owner: bool) -> str:
    if each.source == "never" and each.name.startswith("never "):
        subject = each.name.removeprefix("never ")
        reason = each.rule.lesson or each.rule.instead.partition(_THEIR_REASON)[2]
        because = language.pick(f", because {reason}", f"，因为{reason}") if reason else ""
        return language.pick(f"You said never “{subject}”", f"你说过禁止“{subject}”") + because
    if each.name in BUILT_IN:
        return BUILT_IN[each.name].in_language(language)
    return (is_owner and each.rule.instead.strip()) or _OWNERS.in_language(language)
