"""The rows of an exported workbook or a saved CSV file, as far as they tell of topics."""

from pathlib import Path
from typing import NamedTuple

from amscluster.corpus.files import check_exists
from amscluster.corpus.tables.formats import stream_sheets
from amscluster.run.columns import COLUMNS
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError


class SavedRow(NamedTuple):
    """A row's cells, which are empty where the file lacks the column. COLUMNS has their names."""

    sheet: str
    is_answer: bool  # to a question of to-label.csv, and so the user's word even if nothing moves
    id: str
    cluster: str
    cluster_name: str
    subtopic: str
    subtopic_name: str
    title: str


_NAMES = SavedRow._fields[2:]
# Our files head their columns in one of three ways: by name, in English or in Chinese.
_HEADINGS = [
    {column.name: (column.name, *column.heading)[way] for column in COLUMNS} for way in range(3)
]


def read_saved_rows(path: Path) -> list[SavedRow]:
    """The rows of every sheet that has the documents' ids and topics."""
    check_exists(path)
    rows: list[SavedRow] = []
    for sheet, raw in stream_sheets(path, [each[name] for each in _HEADINGS for name in _NAMES]):
        have = {_letters(name): name for name in reversed(raw.table.column_names)}
        ways = [
            {n: have[_letters(h)] for n, h in each.items() if _letters(h) in have}
            for each in _HEADINGS
        ]
        found = max(ways, key=len)
        if "id" in found and found.keys() & {"cluster", "cluster_name"}:
            blank = [None] * len(raw.table)
            columns = [
                as_text(raw.table[found[n]]).to_pylist() if n in found else blank for n in _NAMES
            ]
            rows += (
                SavedRow(sheet, "suggested" in have, *(cell or "" for cell in cells))
                for cells in zip(*columns, strict=True)
            )
    if not (rows := [row for row in rows if row.id.strip() or row.title.strip()]):
        english, chinese = ((each["id"], each["cluster_name"]) for each in _HEADINGS[1:])
        raise InputError(
            f"{path} has no rows of documents and their topics. It needs the columns id and "
            f"cluster or cluster_name, or {' and '.join(english)}, or {' and '.join(chinese)}."
        )
    return rows


def _letters(heading: str) -> str:
    """The same for cluster_name and Cluster Name."""
    return "".join(filter(str.isalnum, heading.casefold()))
