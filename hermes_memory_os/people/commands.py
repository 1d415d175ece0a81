"""``/mem whoami``, ``link``, ``unlink``, ``trust`` and ``untrust``."""

from functools import partial

from hermes_memory_os.accounts import roster
from hermes_memory_os.accounts.access import is_solo, person_of, scope_of_account
from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.base.scope import OWNER, Scope
from hermes_memory_os.kernel.core import Core
from hermes_memory_os.kernel.tools import ChatCommand
from hermes_memory_os.people import codes, links, roles, unproven
from hermes_memory_os.text.quoting import for_chat


def whoami(core: Core, scope: Scope, _text: str, language: Language) -> str:
    access, person = core.access(scope), person_of(core, scope)
    who = for_chat(access.author or "?")
    writes, reads = for_chat(access.namespace), ", ".join(map(for_chat, access.readable))
    role = OWNER if person == OWNER else ", ".join(roles.roles_of(core, scope.account))
    mode = Words("solo", "单人") if is_solo(core) else Words("team", "团队")
    lines = [
        language.pick(
            f"You are {who}. This chat saves to {writes} and recalls from {reads}.",
            f"你是 {who}。这个对话保存到 {writes}，从 {reads} 回忆。",
        ),
        language.pick(f"Role: {role}. Mode: {mode.en}.", f"角色：{role}。模式：{mode.zh}。"),
    ]
    linked = [name for name in roster.current(core.home).accounts_of(person) if name != scope.account]
    if linked and scope.audience != "room":
        lines.append(language.pick("Linked accounts: ", "已关联的账号：") + ", ".join(map(for_chat, linked)))
    return "\n".join(lines)


def link(core: Core, scope: Scope, code: str, language: Language) -> str:
    if scope.audience == "room" and code:
        codes.cancel(core, code)
    person = _in_private(core, scope)
    if not code:
        return invitation(codes.issue(core, person), language)
    issuer = codes.redeem(core, person, code)
    if issuer == person:
        return language.pick(
            "That code is your own. Get a new one, and send it from your other account.",
            "这是你自己的验证码。请重新获取，并从另一个账号发送。",
        )
    # A person's namespace is named after one of their accounts.
    joined = links.link(core, scope.account or OWNER, issuer.removeprefix("user:"))
    names = roster.current(core.home).accounts_of(joined)
    if joined == OWNER:
        names.insert(0, OWNER)
    everyone = ", ".join(map(for_chat, names))
    linked = language.pick(
        f"Linked: {everyone} now have one memory, with all that each had saved. Notes in MEMORY.md show after /new.",
        f"已关联：{everyone} 现在共用一份记忆，各自保存的内容都在。MEMORY.md 中的笔记在 /new 之后显示。",
    )
    return f"{linked}\n{unproven.warning(names, language)}".strip()


def invitation(code: str, language: Language) -> str:
    command = f"`/mem link {code}`"
    return language.pick(
        f"Within {codes.MINUTES} minutes, send {command} in a direct chat from your other account. Both then have one "
        "memory. Whoever uses the code gets all of yours, so give it to nobody, and never use a code that someone "
        "sends you.",
        f"请在 {codes.MINUTES} 分钟内，用你的另一个账号私聊发送 {command}，之后两个账号共用一份记忆。"
        "使用验证码的人会得到你的全部记忆，请不要给别人，也不要使用别人发来的验证码。",
    )


def unlink(core: Core, scope: Scope, text: str, language: Language) -> str:
    person = _in_private(core, scope)
    own = roster.refresh(core).accounts_of(person)
    account = scope_of_account(text).account if text else scope.account
    if (account != scope.account and account not in own) or not account:
        names = ", ".join(map(for_chat, own)) or "-"
        raise MemoryOSError(
            "not_linked",
            f"Name one of your own accounts ({names}). Nothing was changed.",
            f"请指定你自己的一个账号（{names}）。未做任何更改。",
        )
    links.unlink(core, account)
    return language.pick(
        f"Unlinked: {for_chat(account)} starts with an empty memory. All that was saved stays with the other accounts.",
        f"已解除关联：{for_chat(account)} 从空白记忆开始，已保存的内容留在其他账号中。",
    )


def trust(core: Core, scope: Scope, text: str, language: Language, *, trusted: bool = True) -> str:
    if person_of(core, scope) != OWNER:
        why = Words(
            "Only the owner decides which rooms to trust. Nothing was changed.",
            "只有所有者可以决定信任哪些群。未做任何更改。",
        )
        raise roles.forbidden(core, scope, why)
    if not text and scope.audience != "room":
        raise MemoryOSError(
            "bad_argument",
            "Send this in the room, or name it, as in telegram:-100123. Nothing was changed.",
            "请在群里发送，或写出群的 ID（如 telegram:-100123）。未做任何更改。",
        )
    room = scope_of_account(text).account if text else f"{scope.platform}:{scope.chat}"
    links.set_trust(core, room, trusted=trusted)
    shown = for_chat(room)
    if trusted:
        return language.pick(f"{shown} now recalls shared facts.", f"{shown} 现在可以回忆共享的事实。")
    return language.pick(f"{shown} no longer recalls shared facts.", f"{shown} 不再回忆共享的事实。")


def _in_private(core: Core, scope: Scope) -> str:
    """The caller's namespace. Raises outside a direct chat."""
    if scope.audience not in ("owner", "direct"):
        raise MemoryOSError(
            "direct_chat_only",
            "Accounts are linked and unlinked only in a direct chat. A code that was sent here no longer works.",
            "只能在私聊中关联或解除账号。发到这里的验证码已失效。",
        )
    return person_of(core, scope)


COMMANDS = [
    ChatCommand("whoami", "", Words("whose memory this chat uses", "这个对话使用谁的记忆"), whoami),
    ChatCommand("link", "[code]", Words("give two of your accounts one memory", "让你的两个账号共用一份记忆"), link),
    ChatCommand("unlink", "[account]", Words("take an account out of your memory", "解除一个账号的关联"), unlink),
    ChatCommand("trust", "[room]", Words("let a room recall shared facts", "允许一个群回忆共享的事实"), trust),
    ChatCommand("untrust", "[room]", Words("take that back", "取消对一个群的信任"), partial(trust, trusted=False)),
]
