"""The dates and titles that files' names give, as in 2024-03-05_央行宣布下调准备金率.txt."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

from amscluster.corpus.files import file_format

_YEAR = r"(?<!\d)(19[4-9]\d|20[0-4]\d)"
_DATE = re.compile(
    rf"{_YEAR}(?:[-_./ 年]{{1,2}}(\d\d?)[-_./ 月]{{1,2}}(\d\d?)(?!\d)日?"
    r"|[-_/]?([01]\d)[-_/]?([0-3]\d)(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?(?!\d))"
)
# The day on which a file was exported is not the day of its articles.
_EXPORTED = re.compile(r"(?i)export|backup|download|导出|導出|匯出|备份|下载|截至|截止")
_RANGE = re.compile(r"[至到~～]|[-—–]\d\d?[月日]|[ _]to[ _]")
_HEADLINE = re.compile(r"(?:[^一-鿿]*+[一-鿿]){7}|(?:[^A-Za-z]*+[A-Za-z]{2,}+){4}")


def dates_in_names(names: Sequence[str]) -> dict[str, datetime.date]:
    """The date in each relative path that has one, if most have. A few may be mere numbers."""
    days = {name: day for name in names if (day := _date_in(name))}
    return days if 2 * len(days) > len(names) else {}


def titles_in_names(names: Sequence[str]) -> dict[str, str]:
    """The names that read as headlines, less their numbers, unless they are one name numbered."""
    titles = {name: title for name in names if (title := _title_in(name))}
    wordings = {re.sub(r"[\d\W]", "", title) for title in titles.values()}
    return titles if len(wordings) > 0.8 * len(titles) > 0.4 * len(names) else {}


def _date_in(name: str) -> datetime.date | None:
    """The last date in the path. A name that gives a period gives no date."""
    found = [*_DATE.finditer(name)]
    base = name.rfind("/")
    if not found or _EXPORTED.search(name, base + 1) or _RANGE.match(name, found[-1].end()):
        return None
    if len({each.groups() for each in found if each.start() > base}) > 1:
        return None
    with suppress(ValueError):
        return datetime.date(*map(int, filter(None, found[-1].groups())))
    return None


def _title_in(name: str) -> str | None:
    name = name.rpartition("/")[2].removesuffix(".gz")
    stem = name.rpartition(".")[0] if file_format(name) else name
    if stem.isascii() and " " not in stem:
        return None
    parts = _DATE.sub("_", stem).split("_")  # the others may be a category or a site
    title = re.sub(r"^[-\s\]】]*(?:\d+(?:[-、 ]|\.(?!\d)))*", "", max(parts, key=len)).strip(
        "- [【"
    )
    return title if _HEADLINE.match(title) else None
