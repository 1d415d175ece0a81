"""``/command@bot``, the form in which a command reaches a bot in a Telegram group that needs a mention."""

import re
from functools import cache

from hermes_memory_os.dispatch import gather

_ADDRESSED = re.compile(r"(/[\w-]+)@(\w+)[,:-]*\s+\S")


def with_arguments_apart(typed: str, cleaned: str) -> str:
    """Hermes takes the bot's name out of ``/mem@bot list`` along with the space after it, which leaves ``/memlist``."""
    if not (addressed := _ADDRESSED.match(typed)) or cleaned.startswith(f"{addressed[1]}@{addressed[2]}"):
        return cleaned
    command = addressed[1]
    return f"{command} {cleaned.removeprefix(command).lstrip()}" if cleaned.startswith(command) else cleaned


def addressed_to(bot: str, text: str) -> str:
    """The text, with the bot's name in each of our commands that it names."""
    return _our_command().sub(f"/mem@{bot}", text) if "/mem " in text else text


@cache
def _our_command() -> re.Pattern[str]:
    """Neither the end of a path, such as /dev/mem, nor a folder of that name."""
    names = "|".join(re.escape(name) for name in ("help", *(command.name for command in gather("chat_commands"))))
    return re.compile(rf"(?<![\w/.~-])/mem(?= (?:{names})\b)", re.ASCII)
