"""Deciding which of a table's columns hold the text, the id, the label and the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.dates import parse_date, parse_moment, parse_time, possible_orders
from amscluster.corpus.log import log
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.tables.cells import is_prose
from amscluster.corpus.tables.header import SAMPLE_ROWS
from amscluster.corpus.tables.names import (
    SOURCE_NAMES,
    TIME_NAMES,
    USUAL_NAMES,
    find_column,
    likely_role_of,
    listed,
    name_parts,
    role_of,
    usual_name,
)
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text, blank_to_null, is_text
from amscluster.util.errors import InputError

Samples = dict[str, list[str]]  # each column's first values that are not blank

_NOT_TEXT = {
    "file names or addresses": re.compile(r"\w+://[!-~]+|[^\n，。,]{1,150}\.[A-Za-z]\w{1,4}"),
    "markup or fields": re.compile(r"""(?s)</?[^<>]+>|(?:\{\s*['"]|\[\s*[\[{"]).*[]}],?"""),
}
_PLAINLY_LONGER = 3
_EPOCH = re.compile(r"1\d{9}(?:\d{3})*(?:\.\d+)?")
CHINESE_ROLES = {
    **{"text": "正文", "id": "编号", "label": "标签", "title": "标题", "url": "链接"},
    **{"date": "日期", "time": "时刻", "source": "来源", "weight": "权重"},
}
ROLES = tuple(CHINESE_ROLES)
# A post's "source" is the program that sent it, and a page's may be its address.
_NOT_OUTLET = re.compile(r"(?i)^\w+://|客户端|iphone|android|weibo\.com|twitter (?:for|web)")


@dataclass(frozen=True)
class Roles:
    """What a table's columns are used for."""

    columns: dict[str, str]  # a column's name for "text", and for each other role that has one
    other_texts: list[str]  # the columns that give the text where its own is empty, best first
    guessed: set[str]  # the columns whose names only resemble usual ones, such as note_id


def named_columns(options: ReadOptions) -> dict[str, str]:
    """The user's choice of column for each role that has one."""
    names = {role: getattr(options, f"{role}_column", None) for role in ROLES}
    return {role: str(name) for role, name in names.items() if name is not None}


def assign_roles(raw: RawTable, options: ReadOptions, path: object, literal: bool) -> Roles:
    """The roles of a table's columns: as the user named them, or by their names and values."""
    table, named = raw.table, named_columns(options)
    roles = {
        role: find_column(name, f"--{role}-column", table.column_names, path)
        for role, name in named.items()
    }
    samples = {name: _sample(table[name]) for name in table.column_names}
    free = {name: values for name, values in samples.items() if name not in roles.values()}

    def give(role: str, names: list[str]) -> None:
        if names and role not in roles:
            roles[role] = names[0]
            del free[names[0]]

    def usual(role: str) -> list[str]:
        names = [name for name in free if role_of(name) == role]
        order = USUAL_NAMES[role].split()
        return sorted(names, key=lambda name: (not free[name], order.index(usual_name(name))))

    def likely(role: str, test: Callable[[str], object] = bool) -> list[str]:
        names = (name for name in free if likely_role_of(name) == role and not role_of(name))
        return [name for name in names if _mostly(test, free[name])]

    def holding(test: Callable[[str], object]) -> list[str]:
        return [name for name, values in free.items() if _mostly(test, values)]

    clocks = holding(lambda value: parse_time(value) is not None)
    give("time", [n for n in clocks if likely_role_of(n) == "date" or usual_name(n) in TIME_NAMES])
    give("id", usual("id"))
    give(
        "title",
        usual("title") or [n for n in likely("title") if 2 * len({*free[n]}) > len(free[n])],
    )
    give("url", usual("url") or likely("url", _is_address))
    if "date" not in roles:
        give("date", _date_columns(usual("date") + likely("date", _holds_date), free, table, path))
    give("label", [name for name in usual("label") if not _never_repeat(free[name])])
    # A "subject" that differs in every row is a title.
    give("title", [n for n in usual("label") if _never_repeat(free[n]) and n in holding(is_prose)])
    if "text" not in roles:
        roles["text"] = _text_column(table, free, roles.get("title"), path)
        free.pop(roles["text"], None)
    if not raw.has_header:
        give("url", holding(_is_address))
        give("date", holding(lambda value: len(value) < 32 and _is_date(value)))
        give("id", [name for name in list(free)[:1] if _are_ids(free[name], table[name])])
        give("title", [name for name in holding(_is_sentence) if _never_repeat(free[name])])
        give("label", _label_columns(free))
    give("label", [name for name in likely("label") if not _never_repeat(free[name])])
    if not literal:
        give(
            "id", [name for name in likely("id") if _tells_apart(table[name], table[roles["text"]])]
        )
    halves = {name: name_parts(name) for name in free}
    sources = [name for usual in SOURCE_NAMES.split() for name in free if usual in halves[name]]
    give("source", [name for name in sources if not _mostly(_NOT_OUTLET.search, free[name])])

    others = usual("text") + usual("summary") + likely("summary", is_prose)
    if 2 * len(samples[roles["text"]]) < min(len(table), SAMPLE_ROWS):
        others += [n for n in holding(_is_sentence) if n not in others and _never_repeat(free[n])]
    others = [name for name in others if is_text(table[name].type) and not _fault(free[name])]
    if "text" in named or roles["text"] == roles.get("title"):
        others = []
    elif others and role_of(others[0]) == "text" and role_of(roles["text"]) == "summary":
        # The first rows have no body, but later ones may.
        roles["text"], others[0] = others[0], roles["text"]
    by_name = {name for role, name in roles.items() if role not in named and role != "text"}
    return Roles(roles, others, {name for name in by_name if raw.has_header and not role_of(name)})


def _date_columns(names: list[str], samples: Samples, table: pa.Table, path: object) -> list[str]:
    """These columns, best first: those that hold dates, and written dates before shifted epochs.

    Some crawlers make an epoch time from the local time as if that were UTC.
    """
    names = sorted(names, key=lambda name: not _mostly(_holds_date, samples[name]))
    epochs = [name for name in names if _mostly(_EPOCH.fullmatch, samples[name])]
    if not epochs or epochs[0] != names[0]:
        return names
    for name in (name for name in names if name not in epochs):
        if _is_shifted(table[names[0]], table[name]):
            log.warning(
                "%s: the epoch times in %r disagree with the dates written in %r, which are used. "
                "To use the epoch times, give --date-column %s.",
                *(path, names[0], name, names[0]),
            )
            return [name]
    return names


def _is_shifted(epochs: pa.ChunkedArray, written: pa.ChunkedArray) -> bool:
    """Whether two columns give the same moments, but for a constant error of time zone."""
    cells = (as_text(each[:SAMPLE_ROWS]).fill_null("").to_pylist() for each in (epochs, written))
    moments = zip(*(map(parse_moment, each) for each in cells), strict=True)
    pairs = [(ours, theirs) for ours, theirs in moments if ours and theirs]
    shifts = set()
    for ours, theirs in pairs:
        clock = ours.time_of_day or datetime.min.time()
        their_moment = datetime.combine(theirs.day, theirs.time_of_day or clock)
        shifts.add(
            round((datetime.combine(ours.day, clock) - their_moment) / timedelta(hours=1), 1)
        )
    if not any(theirs.time_of_day for _, theirs in pairs):
        return shifts - {0} in ({24}, {-24})
    return len(shifts) == 1 and 1 <= abs(shift := shifts.pop()) <= 16 and shift % 0.5 == 0


def _tells_apart(ids: pa.ChunkedArray, texts: pa.ChunkedArray) -> bool:
    """Whether a column could hold ids: nearly all its values are there, each with one text."""
    values = blank_to_null(as_text(ids[: 10 * SAMPLE_ROWS])).to_pylist()
    pairs = set(zip(values, as_text(texts[: len(values)]).to_pylist(), strict=True))
    return len(set(values) - {None}) >= 0.9 * len(pairs)


def _text_column(table: pa.Table, free: Samples, title: str | None, path: object) -> str:
    """The text's column: one with a usual name, or the fullest prose, or else the title."""
    strings = {name: values for name, values in free.items() if is_text(table[name].type)}
    faults = {name: kind for name, values in strings.items() if (kind := _fault(values))}
    sound = [name for name in free if name not in faults]
    named = [n for n in sound if role_of(n) == "text" and not pa.types.is_integer(table[n].type)]
    sizes = {name: sum(map(len, values)) for name, values in strings.items() if name in sound}
    least = sum(map(len, _sample(table[title]))) if title else 0
    prose = [
        name
        for name in sizes
        if sizes[name] > least and (role_of(name) == "summary" or _mostly(_is_sentence, free[name]))
    ]
    prose = [name for name in prose if likely_role_of(name) == "text"] or prose
    prose = [n for n in prose if _PLAINLY_LONGER * sizes[n] > max(map(sizes.__getitem__, prose))]
    worded = [name for name in sizes if any(map(str.isalpha, "".join(free[name])))]
    candidates = (
        [name for name in named if free[name]]
        or prose
        or named
        or ([title] if title else worded * (len(strings) == 1))
    )
    if len(candidates) == 1 or (candidates and _never_together(table, candidates)):
        return candidates[0]
    if candidates:
        cause = f"the text could be in {listed(candidates)}"
    elif misread := [name for name in faults if role_of(name) == "text" or len(strings) == 1]:
        cause = f"its column {misread[0]!r} holds {faults[misread[0]]}, such as "
        cause += f"{free[misread[0]][0][:60]!r}, and no column holds prose"
    else:
        cause = f"no column is plainly the text; it has {listed(table.column_names)}"
        cause += ". For rows of numbers, use `amscluster table`"
    raise InputError(f"{path}: {cause}. Name the column to use with --text-column.")


def _fault(values: list[str]) -> str | None:
    """What a column holds instead of text, if it does."""
    return next((kind for kind, form in _NOT_TEXT.items() if _mostly(form.fullmatch, values)), None)


def _never_together(table: pa.Table, names: list[str]) -> bool:
    """Whether these are usual names of the text, and no row has a value under two of them."""
    filled = [pc.indices_nonzero(blank_to_null(as_text(table[n])).is_valid()) for n in names]
    rows = pa.concat_arrays(filled)
    return all(role_of(name) == "text" for name in names) and len(rows.unique()) == len(rows)


def _label_columns(free: Samples) -> list[str]:
    """Columns that repeat, with a name before the code for it; or else the only one."""
    kinds = {name: len(set(values)) for name, values in free.items()}
    names = [name for name in free if 1 < kinds[name] < len(free[name]) or len(free) == 1]
    names = [name for name in names if not _never_repeat(free[name])]
    alike = [name for name in names if kinds[name] == kinds[names[0]]]
    return sorted(alike, key=lambda name: all(map(str.isdecimal, free[name])))


def _sample(column: pa.ChunkedArray) -> list[str]:
    values = blank_to_null(as_text(column.slice(0, 10 * SAMPLE_ROWS))).drop_null()
    return [value[:5000] for value in values[:SAMPLE_ROWS].to_pylist()]


def _mostly(test: Callable[[str], object], values: list[str]) -> bool:
    return sum(1 for value in values if test(value)) > len(values) / 2


def _never_repeat(values: list[str]) -> bool:
    return len(values) > 12 and len(set(values)) > 0.9 * len(values)


def _are_ids(values: list[str], column: pa.ChunkedArray) -> bool:
    are_codes = all(any(map(str.isdigit, value)) and not is_prose(value) for value in values)
    return are_codes and len(blank_to_null(as_text(column)).drop_null().unique()) == len(column) > 5


def _is_address(value: str) -> bool:
    return value.startswith(("http://", "https://"))


def _holds_date(value: str) -> bool:
    return bool(
        parse_date(value) or possible_orders(value) or re.fullmatch(r"[34]\d{4}(\.\d+)?", value)
    )


def _is_date(value: str) -> bool:
    return not value.isdecimal() and not is_prose(value) and parse_date(value) is not None


def _is_sentence(value: str) -> bool:
    """Whether a value is prose, and not a list of keywords or authors."""
    items = re.split(r"[;；|、]|,(?! )", value)
    is_list = len(items) > 1 and len(value.encode()) < 25 * len(items)
    return is_prose(value) and not (is_list and not re.search("[，。！？]", value))
