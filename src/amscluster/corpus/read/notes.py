"""Rows of units, totals or notes in a table of documents."""

from pathlib import Path

import pyarrow.compute as pc

from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import TOTAL
from amscluster.corpus.tables.grid import Grid
from amscluster.util.arrays import as_text, blank_to_null, is_text


def without_notes(grid: Grid, roles: dict[str, str], path: Path) -> Grid:
    """Such a row has no text, and either begins as a total or lacks both its id and a title."""
    table = grid.table
    if not (grid.has_header and is_text(table[roles["text"]].type)):
        return grid
    is_empty = pc.match_substring_regex(as_text(table[roles["text"]]), r"^[\s\pZ]*$")
    if not (empty := pc.indices_nonzero(is_empty.fill_null(True)).to_pylist()):
        return grid

    def cells(column: str | int | None) -> list[str | None]:
        if column is None:
            return [None] * len(table)
        return blank_to_null(as_text(table[column])).to_pylist()

    firsts, ids, titles = map(cells, (0, roles.get("id"), roles.get("title")))
    notes = [
        at
        for at in empty
        if TOTAL.fullmatch(firsts[at] or "") or ("id" in roles and not (ids[at] or titles[at]))
    ]
    if notes:
        rows = ", ".join(str(grid.row_numbers[at]) for at in notes[:10]) + "…" * (len(notes) > 10)
        log.warning("%s: skipped the totals or notes in row %s.", path, rows)
    return grid.without(set(notes))
