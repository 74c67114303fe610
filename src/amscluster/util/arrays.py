"""Arrow columns as text, and their names."""

import json
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc


def is_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return is_text(kind.value_type)
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def as_text(column: pa.ChunkedArray) -> pa.Array:
    """Any column as one array of large strings; lists and records become JSON."""
    values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    # Arrow would write a whole float such as an id as 1.2e+10.
    if not (pa.types.is_floating(values.type) or isinstance(values.type, pa.BaseExtensionType)):
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
            return values.cast(pa.large_string())
    return pa.array(map(spell, values.to_pylist()), pa.large_string())


def spell(value: object) -> str | None:
    """A cell's value as a person would type it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and value != value:
        return None
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


def blank_to_null(values: pa.Array) -> pa.Array:
    """Trimmed strings, null where nothing is left."""
    trimmed = pc.utf8_trim_whitespace(values)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Blank names become column1, column2 by position; repeats get .1, .2."""
    result: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        stem = name = name or f"column{position}"
        while name in result:
            repeats[stem] = repeats.get(stem, 0) + 1
            name = f"{stem}.{repeats[stem]}"
        result[name] = None
    return list(result)


def beside(ours: pa.Table, theirs: pa.Table) -> pa.Table:
    """Our columns and then the user's, which take a prefix where the names clash."""
    taken = {name.casefold() for name in ours.column_names}
    names = [f"input_{name}" if name.casefold() in taken else name for name in theirs.column_names]
    names = distinct_names([*ours.column_names, *names])
    return pa.Table.from_arrays([*ours.columns, *theirs.columns], names=names)
