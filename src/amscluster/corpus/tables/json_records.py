"""Reading JSON Lines, and records in an array, which may be wrapped in an API's answer."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from amscluster.corpus.stream import line_blocks, whole_text
from amscluster.corpus.tables.cells import is_prose
from amscluster.corpus.tables.names import PROSE_ROLES, role_of
from amscluster.corpus.tables.raw_table import Record
from amscluster.util.errors import InputError

# Files that people put together by hand hold raw tabs and line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"(?:[\s,\ufeff]|//[^\n]*)*+")
_LINES = re.compile(rf'{_GAP.pattern}(?:\{{[^\r\n]*\}}|"[^\r\n]*")[ \t,]*[\r\n]\s*\S')


def json_records(start: str, blocks: Iterable[str], path: Path) -> Iterator[tuple[int, Record]]:
    """Each record with its line, or else its place in the array."""
    if _LINES.match(start):
        values = _by_line(blocks, path)
    else:
        whole = list(_values(whole_text(blocks, path, "JSON Lines"), 1, path))
        # Scrapy's -o appends one array after another.
        joined = [each for value in whole for each in _items(value)]
        values = enumerate(_unwrapped(whole[0]) if len(whole) == 1 else joined, 1)
    is_paged = None
    for number, value in values:
        if is_paged is None:  # each value may be one page of an API's results
            is_paged = isinstance(value, dict) and not _has_words(value) and bool(_nested(value))
        for each in _nested(value) if is_paged else [value]:
            yield number, _record(each, path, number)


def _by_line(blocks: Iterable[str], path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(chain.from_iterable(line_blocks(blocks, path)), 1):
        for value in _values(line.rstrip("\r\n"), number, path):
            yield from ((number, each) for each in _items(value))


def _items(value: Any) -> list[Any]:
    """The records of an array of records, or else the value alone."""
    return value if type(value) is list and all(type(each) is dict for each in value) else [value]


def _values(text: str, line: int, path: Path) -> Iterator[Any]:
    at = 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            line += getattr(error, "lineno", 1) - 1
            reason = getattr(error, "msg", "too deeply nested, or too long a number")
            raise InputError(
                f"{path}, line {line}, is not valid JSON ({reason}). Mend or remove it."
            ) from None
        yield value


def _unwrapped(value: Any) -> list[Any]:
    """The records in an array, under keys such as "data", under their ids, or in columns."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if len(parts) > 1 and all(isinstance(part, dict) and _has_text(part) for part in parts):
        return [{"id": key} | part for key, part in value.items()]
    if not _has_text(value) and (records := _nested(value)):
        return records
    if not _has_words(value) and [] in _within(value):  # an answer with no results
        return []
    columns = [dict(enumerate(part)) if isinstance(part, list) else part for part in parts]
    if not parts or not all(isinstance(c, dict) and c.keys() == columns[0].keys() for c in columns):
        return [value]
    return [dict(zip(value, (c[row] for c in columns), strict=True)) for row in columns[0]]


def _within(value: Any) -> list[Any]:
    """The value, and all values that its keys lead to."""
    parts = [value]
    for part in parts:
        parts += part.values() if isinstance(part, dict) else ()
    return parts


def _nested(value: Any) -> list[Record]:
    """The largest array of records within, and any others whose records have the same keys."""
    arrays = [
        part for part in _within(value) if part and type(part) is list and type(part[0]) is dict
    ]
    most = max(arrays, key=lambda each: len(each) * len(str(each[0])), default=[])
    return [record for each in arrays if each[0].keys() == most[0].keys() for record in each]


def _has_text(record: Record, roles: frozenset[str] = frozenset(["text"])) -> bool:
    return any(isinstance(cell, str) and role_of(key) in roles for key, cell in record.items())


def _has_words(record: Record) -> bool:
    cells = (cell for cell in record.values() if isinstance(cell, str))
    return _has_text(record, PROSE_ROLES) or any(map(is_prose, cells))


def _record(value: object, path: Path, number: int) -> Record:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{path}, row {number}, is not an object such as {{"text": "..."}}.')
    inner = [key for key, part in value.items() if isinstance(part, dict) and _has_text(part)]
    if inner and not _has_text(value):  # as in a search engine's {"_id": 1, "_source": {...}}
        own = value.pop(inner[0])
        return own | value
    return value
