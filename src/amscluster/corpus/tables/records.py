"""Records, from JSON, XML or fields, gathered into named columns."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.batch import batched
from amscluster.corpus.log import log
from amscluster.corpus.tables.grid import Grid
from amscluster.corpus.tables.names import role_of
from amscluster.util.arrays import spell

Record = dict[str, Any]
_WRAPPERS = ("$oid", "$date", "rendered", "main")  # as in {"id": {"$oid": "5f..."}}
_BATCHES = 25  # at a time, so that the first shows nearly every key


def gather_records(records: Iterable[tuple[int, Record]], path: object) -> Iterator[Grid]:
    """The columns are the keys of the first batch, and their values are read as text."""
    spelt = ((at, {key: _cell(key, each[key]) for key in each}) for at, each in records)
    names: dict[str, None] = {}
    late: set[str] = set()
    for batch in batched(spelt, _bytes, _BATCHES):
        numbers, cells = zip(*batch, strict=True)
        keys = dict.fromkeys(chain.from_iterable(cells))
        names = names or keys
        limits.check_columns(len(names), path)
        late |= keys.keys() - names.keys()
        columns = ([record.get(name) for record in cells] for name in names)
        arrays = [pa.array(column, pa.large_string()) for column in columns]
        yield Grid(pa.table(arrays, [name.encode(errors="replace") for name in names]), numbers)
    if late:
        log.warning("%s: did not read %s, which the first records lack.", path, sorted(late)[:10])


def _bytes(numbered: tuple[int, Record]) -> int:
    return sum(map(len, filter(None, numbered[1].values())))


def _cell(key: str, value: object) -> bytes | None:
    """As bytes, since an escape may be half of a surrogate pair."""
    if isinstance(value, str):
        return value.encode(errors="replace")
    if isinstance(value, list) and role_of(key) and all(isinstance(x, str | None) for x in value):
        value = "\n".join(filter(None, value))  # crawlers store whatever a selector matched
    elif isinstance(value, dict) and role_of(key):
        value = next((value[name] for name in _WRAPPERS if name in value), value)
    return None if (text := spell(value)) is None else _cell(key, text)
