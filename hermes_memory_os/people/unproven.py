"""Accounts whose id does not prove who is writing."""

from hermes_memory_os.base.language import Language, Words

_WHY = {
    "irc": Words("anyone can take an IRC nick", "任何人都能占用 IRC 昵称"),
    "ntfy": Words("anyone who knows an ntfy topic can write as it", "知道 ntfy 主题的人都能以它的名义发消息"),
    "email": Words(
        "a mail's sender can be forged, and Hermes does not always check it",
        "邮件的发件人可以伪造，而 Hermes 并不总会核验",
    ),
}


def is_unproven(account: str) -> bool:
    return account.partition(":")[0] in _WHY


def warning(accounts: list[str], language: Language) -> str:
    """About those that are unproven; "" if none is."""
    lines = []
    for account in filter(is_unproven, accounts):
        why = _WHY[account.partition(":")[0]]
        warned = language.pick(
            f"Whoever writes as {account} gets this memory and its rights, and {why.en}.",
            f"以 {account} 的名义发消息的人都会得到这份记忆和相应的权限，而{why.zh}。",
        )
        lines.append(warned)
    return " ".join(lines)
