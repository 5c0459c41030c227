"""The London date of a moment that a report gives in any time zone."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from ingest_pipeline.extraction.dates import Order, read_date

_CLOCK = re.compile(
    r"(?:^|[ T])(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? *(?:([ap])\.?m\b\.?)? *(.*)", re.IGNORECASE
)
_BEFORE_CLOCK = ", /"
_OFFSET = re.compile(r"(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?")
_HOURS_AHEAD = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6},
    **{"PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11},
}


def day_part(text: str) -> str:
    clock = _CLOCK.search(text)
    return text[: clock.start()].rstrip(_BEFORE_CLOCK) if clock else text


def london_date(text: str, zone: str, order: Order) -> date | None:
    """`zone` counts where the text names none. With no time or no known zone, the day is as written."""
    clock = _CLOCK.search(text)
    if clock is None:
        return _day(text, order)
    day = _day(text[: clock.start()].rstrip(_BEFORE_CLOCK), order)
    hour, minute, half, own_zone = clock.groups()
    ahead = _minutes_ahead(own_zone or zone)
    if day is None or ahead is None or not date.min.year < day.year < date.max.year:
        return day
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    return _in_london(day, (hours * 60 + int(minute) - ahead) // 60)


_day = lru_cache(maxsize=4096)(read_date)


@lru_cache(maxsize=64)
def _minutes_ahead(zone: str) -> int | None:
    name = zone.strip().upper()
    if offset := _OFFSET.fullmatch(name):
        return int(offset[1] + "1") * (int(offset[2]) * 60 + int(offset[3] or 0))
    return _HOURS_AHEAD[name] * 60 if name in _HOURS_AHEAD else None


@lru_cache(maxsize=16_384)
def _in_london(day: date, utc_hour: int) -> date:
    moment = datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(hours=utc_hour)
    return moment.astimezone(ZoneInfo("Europe/London")).date()
