"""Adding a batch to the archive: the one way in for the command, the workflow and Python."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.archive import OWN, Archive, batch_of, documents, with_bookkeeping
from amscluster.run.identity import (
    EVIDENCE_COLUMNS,
    Earlier,
    Kind,
    Verdicts,
    as_evidence,
    evidence_table,
    identify,
    latest_possible_date,
)
from amscluster.run.storage import empty
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError
from amscluster.util.language import worded

_INHERITED = ["title", "url", "date"]  # by a revision whose input lacks them
_TEXT = ["title", "text"]


@dataclass(frozen=True)
class BatchCounts:
    """What became of an input's documents."""

    kinds: Counter[Kind]
    new_ids: tuple[str, ...] = ()  # given to documents whose own ids meant others already
    in_the_future: int = 0

    @property
    def stored(self) -> int:
        return self.kinds["new"] + self.kinds["revised"]

    def lines(self, source: object) -> Iterator[str]:
        """For the console."""
        new, revised, same = (self.kinds[kind] for kind in ("new", "revised", "same"))
        if not self.kinds:
            yield worded(f"{source} has no documents.", f"{source} 中没有文档。")
            return
        yield worded(
            f"{source}: {new:,} new, {revised:,} revised, {same:,} in the run already.",
            f"{source}：新增 {new:,} 篇，修订 {revised:,} 篇，已有 {same:,} 篇。",
        )
        if count := self.kinds["removed"]:
            yield worded(
                f"{count:,} had been removed, and stay out. To bring them back, "
                "update with --restore.",
                f"{count:,} 篇此前已被删除，不再加入。要恢复它们，请在更新时加上 --restore。",
            )
        if count := len(self.new_ids):
            yield worded(
                f"{count:,} came with ids that meant other documents before, and have "
                f"new ones, such as {self.new_ids[0]}.",
                f"{count:,} 篇的编号已被其他文档使用，现已改用新编号，例如 {self.new_ids[0]}。",
            )
        if count := self.in_the_future:
            yield worded(
                f"{count:,} are dated in the future. If that is a slip, correct the "
                "dates and update again.",
                f"{count:,} 篇的日期在将来。如果是笔误，请改正日期后再次更新。",
            )


def add_batch(
    archive: Archive,
    tables: Iterable[pa.Table],
    has_ids: bool,
    restore: bool = False,
    has_dates: bool = True,
    for_refit: bool = False,
) -> BatchCounts:
    """Store an input's new and revised documents as the next batch, if there are any.

    `has_ids` is false if its ids are only row numbers, and `has_dates` if its dates are only those
    of its files. `restore` lets removed documents in again. An input `for_refit` also revises
    documents whose labels or own columns have changed, since the fit may learn from those.
    """
    number = archive.index.latest + 1
    arriving = [table for table in with_bookkeeping(tables, number, has_ids) if len(table)]
    if not arriving:
        return BatchCounts(Counter())
    table = pa.concat_tables(arriving)
    _check_vectors(archive, table)
    undated = pa.nulls(len(table), pa.date32())  # tomorrow's export may have the article too
    verdicts = _identify(archive, table if has_dates else _with(table, "date", undated), restore)
    kinds = np.array([verdict.kind for verdict in verdicts.each], object)
    replaces = pa.array([verdict.current for verdict in verdicts.each], pa.int64())
    has_labels = for_refit and table["label"].null_count < len(table)
    if for_refit:
        names = [n for n in table.column_names if n.startswith(OWN)] + ["label"] * has_labels
        kinds[_with_changed_columns(archive, table.select(names), replaces)] = "revised"
    is_stored = np.isin(kinds, ["new", "revised"])
    if not is_stored.any():
        return BatchCounts(Counter(kinds.tolist()))
    table = _with(table, "replaces", replaces).filter(is_stored)
    table, new_ids = _with_own_ids(archive, table, not has_ids or verdicts.ids_start_again)
    archive.append(number, [_inheriting(archive, table, _INHERITED + ["label"] * (not has_labels))])
    in_the_future = pc.sum(pc.greater(table["date"], latest_possible_date())).as_py() or 0
    return BatchCounts(Counter(kinds.tolist()), new_ids if has_ids else (), in_the_future)


def are_removed(removed: pa.Table, corpus: pa.Table) -> np.ndarray:
    """Which documents of a corpus the run has removed. `removed` is `Archive.removed`."""
    if not (len(removed) and len(corpus)):
        return np.zeros(len(corpus), bool)
    (table,) = with_bookkeeping([corpus.select(["id", *_TEXT, "url", "date"])], 0, has_ids=False)
    arriving = evidence_table(table)
    nothing = table.select(_TEXT)[:0]
    earlier = _removed_like(removed, arriving)
    verdicts = identify(as_evidence(arriving), earlier, lambda *_: (nothing, nothing))
    return np.array([verdict.kind == "removed" for verdict in verdicts.each])


def _identify(archive: Archive, table: pa.Table, restore: bool) -> Verdicts:
    versions, arriving = archive.versions, evidence_table(table)
    rows, returning_ids = _candidates(archive, table)
    keys = versions.keys[rows]
    is_current = ~np.isin(keys, archive.current().hidden)
    evidence = as_evidence(evidence_table(versions.take(rows, EVIDENCE_COLUMNS)))
    earlier = [] if restore else _removed_like(archive.removed(), arriving)
    earlier += [
        Earlier(each, "current" if current else "replaced", key)
        for each, current, key in zip(evidence, is_current.tolist(), keys.tolist(), strict=True)
    ]

    def texts(own_rows: list[int], other_keys: list[int]) -> tuple[pa.Table, pa.Table]:
        own = table.select(_TEXT).take(np.array(own_rows, np.int64))
        return own, versions.take(versions.keys.searchsorted(other_keys), _TEXT)

    return identify(as_evidence(arriving), earlier, texts, returning_ids)


def _candidates(archive: Archive, table: pa.Table) -> tuple[np.ndarray, int]:
    """The archive's rows that may be arriving again, and how many arriving ids it has seen."""
    versions = archive.versions
    names = [
        name for name in ("text_digest", "url", "given_id") if table[name].null_count < len(table)
    ]
    held = versions.read(names)
    shares = {name: _is_in(held[name], table[name]) for name in names}
    by_id = np.flatnonzero(shares.pop("given_id", []))
    returning = 0
    if len(by_id):
        # Every day's export has a row 5. Only the likely ones are compared.
        holders = versions.take(by_id, ["id", "given_id", "counts_rows", "date"])
        returning = int(_is_in(table["given_id"], holders["given_id"]).sum())
        is_likely = ~holders["counts_rows"].to_numpy() | _is_in(holders["date"], table["date"])
        is_likely |= pc.equal(holders["id"], holders["given_id"]).to_numpy()
        by_id = by_id[is_likely | (batch_of(versions.keys[by_id]) == archive.index.latest)]
    return np.union1d(by_id, np.flatnonzero(reduce(np.logical_or, shares.values()))), returning


def _removed_like(removed: pa.Table, arriving: pa.Table) -> list[Earlier]:
    shares = (_is_in(removed[name], arriving[name]) for name in ("text", "address"))
    by_id = _is_in(removed["id"], arriving["id"])
    by_id &= ~removed["counts_rows"].to_numpy() | _is_in(removed["title"], arriving["title"])
    alike = removed.filter(reduce(np.logical_or, shares, by_id))
    return [Earlier(each, "removed") for each in as_evidence(alike)]


def _with_changed_columns(archive: Archive, given: pa.Table, keys: pa.Array) -> np.ndarray:
    """The rows in which `given` differs from the archive's versions with these keys, each once."""
    held = pa.concat_tables(documents(archive.versions, ["key", "label"]))
    held = held.take(pc.index_in(keys, held["key"].combine_chunks()))
    differs = np.zeros(len(keys), bool)
    for name in given.column_names:
        before = as_text(held[name]).fill_null("") if name in held.column_names else ""
        differs |= np.asarray(pc.not_equal(as_text(given[name]).fill_null(""), before))
    rows = np.flatnonzero(held["key"].is_valid().to_numpy())
    rows = rows[np.unique(keys.take(rows), return_index=True)[1]]
    return rows[differs[rows]]


def _with_own_ids(
    archive: Archive, table: pa.Table, all_anew: bool
) -> tuple[pa.Table, tuple[str, ...]]:
    """A new document whose id is taken gets its update's number before it, as in u2-5.

    Without the letter, Excel would take that for a date.
    """
    taken = archive.versions.read(["id"])["id"]
    prefix = f"u{archive.index.latest + 1}-"
    while any(pc.any(pc.starts_with(ids, prefix)).as_py() for ids in (taken, table["id"])):
        prefix += "-"
    is_new = table["replaces"].is_null().to_numpy()
    clashes = is_new & (all_anew or _is_in(table["id"], taken.filter(_is_in(taken, table["id"]))))
    ids = pc.if_else(clashes, pc.binary_join_element_wise(prefix, table["id"], ""), table["id"])
    return _with(table, "id", ids), tuple(ids.filter(clashes).to_pylist())


def _inheriting(archive: Archive, table: pa.Table, names: list[str]) -> pa.Table:
    """A revised document keeps its id, and what its new version does not say."""
    replaced = table["replaces"].drop_null().to_numpy()
    if not len(replaced):
        return table
    earlier = archive.versions.take(archive.versions.keys.searchsorted(replaced), ["id", *names])
    earlier = earlier.take(pc.index_in(table["replaces"], pa.array(replaced)))
    table = _with(table, "id", pc.coalesce(earlier["id"], table["id"]))
    for name in names:
        table = _with(table, name, pc.coalesce(table[name], earlier[name]))
    return table


def _check_vectors(archive: Archive, table: pa.Table) -> None:
    held, given = (
        each["vector"].type.list_size if "vector" in each.column_names else 0
        for each in (empty(archive.versions.contents[-1]), table)
    )
    if held != given:
        raise InputError(
            f"The run's documents have vectors of {held} numbers, but these have {given}. "
            "Give both the same kind, or none."
        )


def _is_in(many: pa.ChunkedArray, few: pa.ChunkedArray) -> np.ndarray:
    return pc.is_in(many, few.combine_chunks(), skip_nulls=True).to_numpy()


def _with(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)
