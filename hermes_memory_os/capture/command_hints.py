"""Gives the ready command to somebody who asks in their own words for what only a command does."""

from hermes_memory_os.accounts.access import person_of
from hermes_memory_os.base.language import Language
from hermes_memory_os.base.scope import Scope
from hermes_memory_os.capture import notices
from hermes_memory_os.capture.extract import commands_meant
from hermes_memory_os.capture.extract.commands_meant import Ban
from hermes_memory_os.kernel.core import Core


def lines(core: Core, scope: Scope, said: str, language: Language) -> list[str]:
    if scope.run != "turn" or scope.job or scope.audience == "nobody":
        return []
    found = []
    if (words := commands_meant.words_to_forget(said)) is not None:
        found.append(notices.how_to_forget(words, language))
    arguments = (_argument(core, ban) for ban in commands_meant.bans(said))
    if (argument := next(filter(None, arguments), "")) and person_of(core, scope):
        found.append(notices.how_to_block(argument, language))
    return found


def _argument(core: Core, ban: Ban) -> str:
    from hermes_memory_os.preflight import never_rules  # with the shell parser, which few turns need

    return never_rules.argument_for(core.home, ban.subject, is_quoted=ban.is_quoted, says_run=ban.says_run)
