"""The batch of documents that every reader gives, and how batches are sized."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.schema import CORPUS_SCHEMA

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """Consecutive documents of an input, with the input's own columns for them."""

    documents: pa.Table  # CORPUS_SCHEMA
    columns: pa.Table  # the input's own columns for the same rows, less the text and the id
    extra: tuple[str, ...] = ()  # those of them that are not among MAIN_COLUMNS too
    numbered: bool = False  # the ids are row numbers, and not the user's own (a column, a path)
    date_order: str | None = None  # "dmy" or "mdy", if the input has shown it so far
    dated_by_name: bool = False  # the dates are those in the files' names


def corpus_table(columns: Mapping[str, pa.Array]) -> pa.Table:
    """A table of CORPUS_SCHEMA, cast to its types and null in the columns that are not given."""
    size = len(columns["text"])
    arrays = [
        columns[field.name].cast(field.type)
        if field.name in columns
        else pa.nulls(size, field.type)
        for field in CORPUS_SCHEMA
    ]
    return pa.Table.from_arrays(arrays, schema=CORPUS_SCHEMA)


def batched(items: Iterable[T], size: Callable[[T], int], times: int = 1) -> Iterator[list[T]]:
    """The items in lists, each ending at `times` a batch's rows or at a batch's bytes."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) >= times * limits.BATCH_ROWS or total >= limits.BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
