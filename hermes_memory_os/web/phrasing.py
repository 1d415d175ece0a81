"""Dates, numbers and names as a person would say them."""

import re
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from hermes_memory_os.base.language import Language, Words
from hermes_memory_os.capture.review.approvals import Diff
from hermes_memory_os.kernel.uri import DEFAULT_DOMAIN, RULES, Uri
from hermes_memory_os.text.dates import WEEKDAYS

_SHORT_BYTES = 3  # three letters, or one Chinese character
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NEAR_DAYS = {-1: Words("Yesterday", "昨天"), 0: Words("Today", "今天"), 1: Words("Tomorrow", "明天")}
# The folders that the product itself makes.
NOTES = Uri(DEFAULT_DOMAIN, ("notes",))
ABOUT_YOU = Uri(DEFAULT_DOMAIN, ("user",))
_OUR_TOPICS = {
    Uri(DEFAULT_DOMAIN): Words("No topic", "未分类"),
    NOTES: Words("Notes", "随手记"),
    ABOUT_YOU: Words("About you", "关于你"),
    Uri(RULES): Words("Standing rules", "长期规则"),
    Uri("cron"): Words("Scheduled jobs", "定时任务"),
}


@dataclass(frozen=True)
class Phrasing:
    language: Language
    zone: tzinfo | None

    @property
    def today(self) -> date:
        return datetime.now(self.zone).date()

    def day(self, when: date) -> str:
        day = when.astimezone(self.zone).date() if isinstance(when, datetime) else when
        if near := _NEAR_DAYS.get((day - self.today).days):
            return near.in_language(self.language)
        short = self.in_the_year(day)
        return (
            short if day.year == self.today.year else self.language.pick(f"{short} {day.year}", f"{day.year}年{short}")
        )

    def in_the_year(self, day: date) -> str:
        return self.language.pick(f"{day.day} {_MONTHS[day.month - 1]}", f"{day.month}月{day.day}日")

    def weekday(self, day: date) -> str:
        return self.language.pick(WEEKDAYS[day.weekday()][:3].title(), f"周{'一二三四五六日'[day.weekday()]}")

    def moment(self, when: datetime) -> str:
        return f"{self.day(when)} {when.astimezone(self.zone):%H:%M}"

    def facts(self, count: int) -> str:
        return self.language.pick(f"{count:,} fact{'' if count == 1 else 's'}", f"{count:,} 条事实")

    def topic(self, uri: Uri) -> str:
        if ours := _OUR_TOPICS.get(uri):
            return ours.in_language(self.language)
        return self.sentence(re.sub("[-_]", " ", uri.name or uri.domain))

    def topic_of(self, fact_uri: str) -> str:
        return self.topic(Uri.stored(fact_uri).parent)

    def room(self, name: str) -> str:
        """A room without a title has only an id, such as telegram:-100."""
        if re.fullmatch(r"\w+:\S+", name, re.ASCII):
            return self.language.pick("from a group", "来自群聊")
        return self.language.pick(f"from the group {name}", f"来自群 {name}")

    def sentence(self, text: str) -> str:
        return text[:1].upper() + text[1:]


def trail_to(topic: Uri) -> list[Uri]:
    """The topics from the top down to this one."""
    first = 1 if topic.domain == DEFAULT_DOMAIN and topic.segments else 0
    return [Uri(topic.domain, topic.segments[:depth]) for depth in range(first, len(topic.segments) + 1)]


def marked(text: str, words: list[str]) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it is one of the words that were searched for."""
    if not words:
        return [(text, False)]
    pattern = "|".join(("(?<![a-z0-9])" if word.isascii() else "") + re.escape(word) for word in words)
    return [(part, bool(number % 2)) for number, part in enumerate(re.split(f"({pattern})", text, flags=re.I)) if part]


def in_phrases(diff: Diff) -> Diff:
    """Joins changes that only a space or a short word keeps apart, since they cannot be read word by word."""
    joined: Diff = []
    removed = added = ""
    for number, (kind, text) in enumerate(diff):
        is_between = (removed or added) and number + 1 < len(diff) and len(text.strip().encode()) <= _SHORT_BYTES
        if kind == "same" and not is_between:
            joined += [("removed", removed), ("added", added), (kind, text)]
            removed = added = ""
        else:
            removed += "" if kind == "added" else text
            added += "" if kind == "removed" else text
    joined += [("removed", removed), ("added", added)]
    return [part for part in joined if part[1]]
