"""The only two ways in which documents leave a run: `undo` and `remove`."""

import datetime
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.archive import EARLIER_INPUTS, Archive, batch_of
from amscluster.run.index import KINDS
from amscluster.run.new_documents import are_removed
from amscluster.run.pipeline import delete_part
from amscluster.run.storage import Storage, stream
from amscluster.run.store import Findings, part_file, part_numbers
from amscluster.run.suggested_names import store_suggestions
from amscluster.util.errors import InputError
from amscluster.util.language import worded

_LISTED = 5


def undo_update(archive: Archive) -> str:
    """Take back the last update, and say what that did. The model is not needed for it."""
    index, storage, number = archive.index, archive.storage, archive.index.latest
    if index.last_added_nothing:
        index.last_added_nothing = False
        archive.save_index()
        further = worded(
            f" Undo again to take back update {number}.", f"再撤销一次即可撤回第 {number} 次更新。"
        )
        return worded(
            "The last update added nothing, so nothing has changed.",
            "上次更新没有加入文档，因此没有任何变化。",
        ) + (further if number else "")
    if not number:
        raise InputError(
            "The run has no update to take back. `amscluster remove` erases documents."
        )
    before, kept = archive.current(), archive.current(number - 1)
    _check_some_stay(len(kept))
    keys = before.keys[batch_of(before.keys) == number]
    if number > index.fitted:
        delete_part(storage, number)
        if (findings := Findings.read(storage)).topics:
            findings.until(number - 1).write(storage)
    else:
        _erase_results(storage, keys)
    archive.drop_latest()
    store_suggestions(archive)
    revised = len(keys) - (len(before) - len(kept))
    return worded(
        f"Took back update {number}: {len(keys) - revised:,} documents have left, and "
        f"{revised:,} have their earlier version again.",
        f"已撤回第 {number} 次更新：移出 {len(keys) - revised:,} 篇文档，"
        f"{revised:,} 篇恢复为此前的版本。",
    )


def select(archive: Archive, ids: Sequence[str], before: datetime.date | None) -> pa.ChunkedArray:
    """The ids of the current documents that have these ids or an earlier date."""
    held = archive.current().read(["id", "date"])
    wanted = pa.array(ids, pa.string())
    is_chosen = pc.is_in(held["id"], wanted)
    if unknown := wanted.filter(
        pc.invert(pc.is_in(wanted, held["id"].filter(is_chosen)))
    ).to_pylist():
        listed = ", ".join(map(repr, unknown[:_LISTED])) + ", …" * (len(unknown) > _LISTED)
        raise InputError(f"The run has no document with the id {listed}. Nothing was removed.")
    if before:
        is_chosen = pc.or_(is_chosen, pc.less(held["date"], before).fill_null(False))
    chosen = held.filter(is_chosen)
    _check_some_stay(len(held) - len(chosen))
    return chosen["id"]


def versions_of(archive: Archive, ids: pa.ChunkedArray) -> np.ndarray:
    """The rows in `archive.versions` of every version of these documents."""
    held = archive.versions.read(["id"])["id"]
    return np.flatnonzero(pc.is_in(held, ids.combine_chunks()).to_numpy())


def remove_documents(archive: Archive, rows: np.ndarray) -> list[str]:
    """Erase these rows of `archive.versions` from the archive and the stored results.

    The ids of other documents that have the same text are returned, since those stay.
    """
    storage = archive.storage
    erased = archive.versions.take(rows, ["key", "text_digest"])
    archive.erase(erased["key"].to_numpy())
    _erase_results(storage, erased["key"].to_numpy())
    store_suggestions(archive)
    removed = archive.removed()
    for name in storage.names(EARLIER_INPUTS):
        flags = [are_removed(removed, table) for table in stream(storage.content(name))]
        storage.keep_rows(name, ~np.concatenate([np.zeros(0, bool), *flags]))
    left = archive.current().read(["id", "text_digest"])
    is_copy = pc.is_in(left["text_digest"], erased["text_digest"].combine_chunks())
    return list(left["id"].filter(is_copy).to_pylist())


def _erase_results(storage: Storage, keys: np.ndarray) -> None:
    for number in part_numbers(storage):
        try:
            held = [storage.read(part_file(kind, number), ["key"])["key"] for kind in KINDS]
        except (FileNotFoundError, InputError):
            held = []  # a damaged part may have their text too, and is made again
        kept = [~np.isin(each.to_numpy(), keys) for each in held]
        if not held or (number and not any(each.any() for each in kept)):
            delete_part(storage, number)
            continue
        for kind, flags in zip(KINDS, kept, strict=True):
            storage.keep_rows(part_file(kind, number), flags, compress=kind != "stories")


def _check_some_stay(count: int) -> None:
    if not count:
        raise InputError("That would leave the run with no documents. Delete its folder instead.")
