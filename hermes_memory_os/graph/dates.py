"""Dates as tools take and give them: ISO 8601, in the profile's time zone."""

from datetime import UTC, date, datetime, time, tzinfo

from hermes_memory_os.base.errors import MemoryOSError
from hermes_memory_os.base.language import Words
from hermes_memory_os.text.quoting import clip


def parse_moment(argument: str, text: str, zone: tzinfo | None) -> datetime:
    """A date alone means the end of that day. No `zone` means the machine's."""
    try:
        try:
            moment = datetime.combine(date.fromisoformat(text.strip()), time.max)
        except ValueError:
            moment = datetime.fromisoformat(text.strip())
        if not 1971 <= moment.year <= 9999:
            raise ValueError(moment.year)
        # The end of 9999, which stands for "for ever", does not exist in every time zone.
        if moment.year == 9999:
            moment = moment.replace(day=min(moment.day, 28))
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        shown = repr(clip(text, 40))
        raise MemoryOSError(
            "bad_argument",
            f"`{argument}` must be a date after 1970 such as 2026-03-31 or 2026-03-31T18:00, not {shown}. "
            "Nothing was changed.",
            f"`{argument}` 应是 1970 年之后的日期，如 2026-03-31 或 2026-03-31T18:00，而不是 {shown}。未做任何更改。",
            for_person=Words(
                f"{shown} is not a date after 1970, such as 2026-03-31. Nothing was changed.",
                f"{shown} 不是 1970 年之后的日期（如 2026-03-31）。未做任何更改。",
            ),
        ) from None


def stamp(moment: datetime | None, zone: tzinfo | None) -> str | None:
    return moment.astimezone(zone).isoformat(timespec="seconds") if moment else None


def day(moment: datetime, zone: tzinfo | None) -> str:
    return moment.astimezone(zone).date().isoformat()
