"""Reading records that have a field to a line, such as "Title: ...", "【标题】" or "TI  - "."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from amscluster.corpus.tables.names import PROSE_ROLES, likely_role_of, role_of
from amscluster.corpus.tables.raw_table import Record

_KEY = re.compile(
    r"\s*(?:【([^】]{1,20})】[:：]?|(%[A-Z\d]|[A-Z][A-Z\d])(?:  -|\s|$)"
    r"|\{?([^\W\d][\w -]{0,30})\}?[:：])"
)
_SENTENCE = re.compile(r"。|[a-z]{2}\. [A-Z][a-z]*(?: [a-z]+){3}|^.{150}")
# The tags of RIS, RefWorks, EndNote and news archives.
_TAGS = {"title": "TI T1 %T HD", "summary": "AB %X", "text": "LP TD", "date": "DA PD %8"}
_NAMES = {tag: name for name, tags in _TAGS.items() for tag in tags.split()}


def field_keys(start: str) -> list[str]:
    """The keys of most records, first the one that opens each; none if these are not records."""
    keys = [_split(line)[0] for line in start.splitlines() if line.strip()]
    counts = Counter(filter(None, keys))
    worded = [key for key in counts if role_of(_NAMES.get(key, key)) in PROSE_ROLES]
    size = max(map(counts.__getitem__, worded), default=0)
    first = next((key for key in keys[:10] if counts[key] >= 0.9 * size), None)
    if not first or size < max(2, len(keys) / 100):
        return []
    records = "\n".join(["", *keys, ""]).split(f"\n{first}\n")[1:]
    spread = Counter(key for record in records for key in set(record.split("\n")) if key)
    others = [key for key in counts if key != first and (spread[key] >= size / 2 or key in worded)]
    return [first, *others] if others else []


def field_records(lines: Iterable[str], keys: Sequence[str]) -> Iterator[tuple[int, Record]]:
    """Each record with its first line.

    A line without a key goes on with the field above it, unless that holds one value, as a date
    does. If no key names a body, the body is the prose that has no key.
    """
    roles = {key: likely_role_of(_NAMES.get(key, key)) for key in keys}
    has_body = not {"text", "summary"}.isdisjoint(roles.values())
    record: Record = {}
    field: list[str] = []
    begun, role = 0, None
    for number, line in enumerate(lines, 1):
        key, value = _split(line)
        if key == keys[0]:
            if begun:
                yield begun, _joined(record)
            record, begun = {}, number
        if key in roles:
            field, line, role = record.setdefault(_NAMES.get(key, key), []), value, roles[key]
        elif field and role in ("id", "date", "url") and line.strip():
            field, role = record.setdefault("other lines" if has_body else "text", []), None
        elif field and not has_body and _SENTENCE.search(line):
            field = record.setdefault("text", [])
        if line := line.strip():
            field.append(line)
    yield begun, _joined(record)


def _joined(record: Record) -> Record:
    return {name: "\n".join(lines) for name, lines in record.items()}


def _split(line: str) -> tuple[str, str]:
    found = _KEY.match(line)
    return (found[found.lastindex or 0], line[found.end() :]) if found else ("", line)
