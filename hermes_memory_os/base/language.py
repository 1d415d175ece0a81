"""The two languages that replies to people are written in."""

from enum import StrEnum
from typing import NamedTuple


class Language(StrEnum):
    EN = "en"
    ZH = "zh"

    def pick(self, en: str, zh: str) -> str:
        return zh if self is Language.ZH and zh else en


class Words(NamedTuple):
    """A text in both languages, for wherever it is written before the reader's language is known."""

    en: str
    zh: str

    def in_language(self, language: Language) -> str:
        return language.pick(self.en, self.zh)


def untranslated(text: object) -> Words:
    """For a library's or the system's own message, which exists in English only."""
    return Words(str(text), str(text))


def at_line(line: int, cause: Words) -> Words:
    return Words(f"line {line}: {cause.en}", f"第 {line} 行：{cause.zh}")


def choose_language(setting: str, typed: str, locale: str) -> Language:
    """A fixed setting wins; under ``auto``, Chinese answers Chinese text or a Chinese locale."""
    if setting.lower() in tuple(Language):
        return Language(setting.lower())
    has_han = any("\u4e00" <= character <= "\u9fff" for character in typed)
    return Language.ZH if has_han or locale.lower().startswith("zh") else Language.EN
