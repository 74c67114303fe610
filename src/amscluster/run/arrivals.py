"""Which of a later input's documents the run does not have yet, and their ids."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.run.store import Run
from amscluster.topics.documents import text_hashes

_LISTED = 5


@dataclass(frozen=True)
class Arrivals:
    documents: pa.Table
    known: int  # that the run has already
    changed: list[str]  # ids that came back with other text
    counts_anew: bool = False  # the input's ids turned out to be row numbers

    def report(self, source: object) -> None:
        if self.counts_anew and len(self.documents):
            logging.getLogger("amscluster").warning(
                f"{source}: its ids only count its rows, so its documents get new ones, such as "
                f"{self.documents['id'][0].as_py()}."
            )
        if self.changed:
            listed = ", ".join(self.changed[:_LISTED]) + ", …" * (len(self.changed) > _LISTED)
            logging.getLogger("amscluster").warning(
                f"{source}: {len(self.changed):,} came back with other text under an earlier id, "
                f"and the earlier text was kept: {listed}. If they are other documents, give them "
                "other ids, or update with --new-ids."
            )


def arrivals(run: Run, tables: Iterable[pa.Table], has_ids: bool, seed: int) -> Arrivals:
    """Without ids, a document is known by its title, text, date and address."""
    table = pa.concat_tables(tables)
    new_keys, old_keys = (
        text_hashes(table, seed),
        run.columns("assigned", ["hash"])["hash"].to_numpy(),
    )
    old_ids = run.columns("documents", ["id"])["id"]
    changed = []
    if has_ids:
        # The few are hashed, and the many looked up.
        found = pc.index_in(old_ids, table["id"].combine_chunks()).fill_null(-1).to_numpy()
        old_rows = np.flatnonzero(found >= 0)
        rows = found[old_rows]
        is_known = np.isin(np.arange(len(table)), rows)
        differs = new_keys[rows] != old_keys[old_rows]
        changed = table["id"].take(rows[differs]).to_pylist()
        if changed and _count_rows(table["id"]):
            earlier = run.take("documents", old_rows[differs], ["title"])["title"]
            revised = pc.equal(earlier, table["title"].take(rows[differs])).combine_chunks()
            if len(changed) - revised.true_count > len(rows) / 2:
                return replace(arrivals(run, [table], False, seed), counts_anew=True)
    else:
        old_rows = np.flatnonzero(np.isin(old_keys, new_keys))
        stored = _marks(old_keys[old_rows], run.take("documents", old_rows, ["date", "url"]))
        seen = set(stored)
        is_known = np.array([mark in seen for mark in _marks(new_keys, table)], bool)
        prefix = f"{len(run.parts)}-"
        while pc.any(pc.starts_with(old_ids, prefix)).as_py():
            prefix += "-"
        ids = pc.binary_join_element_wise(prefix, table["id"], "")
        table = table.set_column(table.column_names.index("id"), "id", ids)
    return Arrivals(table.filter(~is_known), int(is_known.sum()) - len(changed), changed)


def _count_rows(ids: pa.ChunkedArray) -> bool:
    """As 1, 2, 3 or 1.txt, 2.txt do in each day's export, from which some may be deleted."""
    numbers = pc.struct_field(pc.extract_regex(ids, r"^\D*(?P<n>\d{1,9})(?:\.0)?\D*$"), "n")
    are_numbers = numbers.null_count < len(ids) / 2
    return are_numbers and pc.min(numbers.cast(pa.int64())).as_py() <= len(ids)


def _marks(keys: np.ndarray, table: pa.Table) -> Iterable[tuple]:
    return zip(keys.tolist(), table["date"].to_pylist(), table["url"].to_pylist(), strict=True)
