"""What both ``explain`` and the chat commands call the parts of a profile and the days of an agenda."""

from collections.abc import Sequence
from datetime import date

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.text.dates import WEEKDAYS

PROFILE_PARTS = {
    "constraint": Words("Constraints", "禁忌与限制"),
    "pinned": Words("Pinned", "置顶"),
    "identity": Words("You and your people", "你和身边的人"),
    "preference": Words("Preferences", "偏好"),
}
_DAYS_NAMED = 3


def days_in_words(days: Sequence[date], language: Language) -> str:
    named = [
        language.pick(
            f"{WEEKDAYS[day.weekday()][:3].title()} {day:%m-%d}", f"{day:%m-%d} 周{'一二三四五六日'[day.weekday()]}"
        )
        for day in days
    ]
    if len(days) > 2 and (days[-1] - days[0]).days == len(days) - 1:
        return f"{named[0]} {language.pick('to', '至')} {named[-1]}"
    return language.pick(", ", "、").join(named[:_DAYS_NAMED]) + (" …" if named[_DAYS_NAMED:] else "")
