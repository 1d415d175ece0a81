"""Tells a sentence such as "deploy on fridays" from a command. As a rule, a sentence would match nothing."""

import shutil

from hermes_memory_os.base.lazy_regex import lazy_regex
from hermes_memory_os.preflight.shell.command import SUBCOMMANDS, program_name
from hermes_memory_os.text.normalise import HAN

# Everyday ways to begin "never ...", in case no program has that name.
_OPENINGS = """
accept add agree answer apologise apologize approve ask assume be book break buy call cancel change charge commit
contact create delete deploy disclose discuss do download drop edit email erase ever force forget forward get give
go guess ignore include insult invent leak leave let lie mention merge message modify order overwrite pay post
publish push put read recommend release remind remove reply restart reveal say schedule sell send share ship show
skip speak spend start stop store suggest swear take talk tell text translate trust update upgrade upload wake wipe
work
"""
# Programs too, but followed by nothing except plain words they are meant as verbs: "touch production".
_PROGRAMS_AND_VERBS = """
clear cut find format halt install join kill link mail mount ping print reboot reset shutdown sleep sort split touch
watch write
"""
_LINKS = """
a an the my our your any anything anyone to on in into at from for of about with without unless until before after
during while when if or and over outside
"""
_ENDINGS = """
again anymore automatically directly ever yourself today tonight tomorrow overnight anything everything here there
please
"""
_QUOTED = lazy_regex(r""""[^"]*"|'[^']*'""")
_CHINESE_WORDS = lazy_regex(f"[^./]*[{HAN}][^./]*")  # and so no file's name


def is_known(program: str) -> bool:
    return program_name(program) in (*SUBCOMMANDS, "sudo")


def is_installed_or_known(program: str) -> bool:
    return is_known(program) or bool(shutil.which(program))


def sign_of_a_sentence(command: str) -> str:
    """The word that shows it to be one, or ""."""
    program, *words = _QUOTED.sub("-", command).split()
    for at, word in enumerate(words):
        is_value = at > 0 and words[at - 1].startswith("--")
        is_last = at == len(words) - 1  # as in `nmcli radio wifi on`
        everyday = (_ENDINGS if is_last else f"{_LINKS} {_ENDINGS}").split()
        if not is_value and (word.lower() in everyday or _CHINESE_WORDS.fullmatch(word)):
            return word
    is_plain = bool(words) and all(map(str.isalpha, words)) and words != ["now"]
    if is_plain and program.lower() in _PROGRAMS_AND_VERBS.split():
        return program
    return program if program.lower() in _OPENINGS.split() and not is_installed_or_known(program) else ""
