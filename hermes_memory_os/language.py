"""The two languages that replies to people are written in."""

import re
from enum import StrEnum

_HAN = re.compile("[\u4e00-\u9fff]")


class Language(StrEnum):
    EN = "en"
    ZH = "zh"

    def pick(self, en: str, zh: str) -> str:
        return zh if self is Language.ZH and zh else en


def choose_language(setting: str, typed: str, locale: str) -> Language:
    """A fixed setting wins; under ``auto``, Chinese answers Chinese text or a Chinese locale."""
    if setting.lower() in tuple(Language):
        return Language(setting.lower())
    return Language.ZH if _HAN.search(typed) or locale.lower().startswith("zh") else Language.EN
