"""Parsing dates and times as people and sites write them."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta, timezone
from typing import NamedTuple

CHINA = timezone(timedelta(hours=8))
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"\b(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?:(?!\d)|(?=\d\d:))",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:[T ]?\d{{4}}(?:\d\d)?| \d\d?:.*)?$",
        rf"(?<!\d){_DAY}[ -]{_MONTH}[ ,-]+{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]
_DAY_AND_MONTH = re.compile(rf"(?<![\d.])(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}(?!\d)")
# 03/05/24 could also begin with its year, so it shows no order, and is read only in a known one.
SHORT_YEAR = re.compile(r"^(\d\d?[-/.]\d\d?[-/.])([0-4]\d)(?= |$)")
_EPOCH = re.compile(r"(\d{9,10})(?:(?:\d{3}){1,3}|\.\d+)?")
_REWRITES = (
    (re.compile(r" (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$"), r" \2 \1"),  # Mar 02 20:39:33 +0800 2024
    (re.compile(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$"), r"\1-\2-\3 \4:\5:\6Z"),
    (re.compile(r"^(\d\d?-[A-Za-z]{3}-)([0-4]\d)(?!\d)"), r"\g<1>20\2"),  # Excel's 2-Mar-24
    (re.compile(r"^([0-4]\d年)"), r"20\1"),
    (re.compile(r"(?<=\d{4}) \(.*\)$"), ""),  # JavaScript names the zone after its offset
)
_TIME = re.compile(
    r"(?:(?P<period>[上下中]午|[早晚]上|凌晨|傍晚) ?)?"
    r"(?P<hour>\d\d?)[:时時点點](?P<minute>\d\d?)分?"
    r"(?::?(?P<second>\d\d)秒?(?:[.,]\d+)?)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?P<utc>Z|GMT|UTC)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?$)?",
    re.IGNORECASE,
)
_COMPACT_TIME = re.compile(r"^(\d{8})[T ]?(\d\d)(\d\d)(\d\d)?$")


class Moment(NamedTuple):
    """A day, with its time of day if one was written."""

    day: date
    time_of_day: time | None = None


def parse_date(text: str, *, local: bool = False) -> date | None:
    """The day of `parse_moment`."""
    return moment.day if (moment := parse_moment(text, local=local)) else None


def parse_moment(text: str, *, local: bool = False, order: str | None = None) -> Moment | None:
    """The first date in the text, with its time. An instant is given in UTC+8.

    With `local`, one written with an offset other than UTC's stays as it is written.
    `order`, which is "dmy" or "mdy", decides a date that reads both ways.
    """
    text = SHORT_YEAR.sub(r"\g<1>20\2", _normalised(text)) if order else _normalised(text)
    for form, usual in _REWRITES:
        text = form.sub(usual, text)
    # Twelve digits may be 202401021530 as well.
    if (epoch := _EPOCH.fullmatch(text)) and not (len(text) == 12 and text.startswith("20")):
        instant = datetime.fromtimestamp(int(epoch[1]), CHINA)
        return Moment(instant.date(), instant.time())
    try:
        day = _written_date(text, order)
    except ValueError:
        return None
    if not day:
        return None
    found = _TIME.search(_COMPACT_TIME.sub(r"\1 \2:\3:\4", text))
    if not found or (clock := _time_of_day(found)) is None:
        return Moment(day)
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    if not (found["utc"] or found["sign"]) or (local and offset):
        return Moment(day, clock)
    instant = datetime.combine(day, clock) + (offset if found["sign"] == "-" else -offset)
    instant += CHINA.utcoffset(None)
    return Moment(instant.date(), instant.time())


def parse_time(text: str) -> time | None:
    """The time in a text that is only a time of day, such as 09:30, 3:05 PM or 下午3点05分."""
    return _time_of_day(found) if (found := _TIME.fullmatch(_normalised(text))) else None


def possible_orders(text: str) -> tuple[str, ...]:
    """The orders of day and month that a date can be read in, or none if the order is no matter."""
    if not (found := _DAY_AND_MONTH.search(text[:300])):
        return ()
    first, second = int(found[1]), int(found[2])
    months = {"dmy": second, "mdy": first}
    return tuple(order for order, month in months.items() if first != second and month <= 12)


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:300]).split())


def _time_of_day(found: re.Match[str]) -> time | None:
    hour, half, period = int(found["hour"]), (found["half"] or "").lower(), found["period"]
    if half == "p" or period in ("下午", "晚上", "傍晚") or (period == "中午" and hour < 3):
        hour = hour % 12 + 12
    elif half == "a" or period in ("上午", "凌晨"):
        hour %= 12
    try:
        return time(hour, int(found["minute"]), int(found["second"] or 0))
    except ValueError:
        return None


def _written_date(text: str, order: str | None) -> date | None:
    for form in _FORMS:
        if found := form.search(text):
            name = found.groupdict().get("name")
            month = _MONTHS.index(name.lower()) + 1 if name else int(found["month"])
            return date(int(found["year"]), month, int(found["day"]))
    if found := _DAY_AND_MONTH.search(text):
        first, second, year = map(int, found.groups())
        if first > 12 or first == second or (order == "dmy" and second <= 12):
            return date(year, second, first)
        if second > 12 or order == "mdy":
            return date(year, first, second)
    return None
