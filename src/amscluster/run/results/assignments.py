"""assignments.parquet and .csv: a row for each document, with our columns and the input's own."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from amscluster.run.columns import COLUMNS, document_tables
from amscluster.run.results.edited_run import EditedRun
from amscluster.util.arrays import beside
from amscluster.util.atomic import atomic
from amscluster.util.spreadsheet import CsvWriter


def write_assignments(edited: EditedRun, folder: Path) -> None:
    tables = assignment_tables(edited)
    first = next(tables)
    with (
        atomic(folder / "assignments.parquet") as scratch,
        pq.ParquetWriter(scratch, first.schema) as parquet,
        CsvWriter(folder / "assignments.csv", first.schema) as csv,
    ):
        for table in chain([first], tables):
            parquet.write_table(table)
            csv.write(table)


def assignment_tables(edited: EditedRun) -> Iterator[pa.Table]:
    """The rows of assignments.parquet, some at a time.

    Our `date` and `title` stand for the input's columns of those names, if they were read from
    them. One that is spelt otherwise, such as `Date`, stays as it is.
    """
    read_by_name = _read_by_name(edited)
    for ours, theirs in document_tables(edited, "assignments"):
        theirs = theirs.drop_columns([name for name in theirs.column_names if name in read_by_name])
        taken = {name.casefold() for name in theirs.column_names} & {*ours.column_names}
        ours = ours.drop_columns([c.name for c in COLUMNS if c.yields and c.name in taken])
        table = beside(ours, theirs)
        names = table.column_names
        for place, name in enumerate(theirs.column_names, ours.num_columns):
            if name.casefold() in read_by_name:
                names[place] = name
        yield table.rename_columns(names)


def _read_by_name(edited: EditedRun) -> set[str]:
    """The roles that a column of the role's own name has served, if there is one.

    The reader prefers such a column to any other, unless the user names another.
    """
    named, dates = edited.run.archive.index.reading, edited.placed["date"]
    roles = ["title", "date"] if dates.null_count < len(dates) else ["title"]
    return {role for role in roles if named.get(f"{role}_column", role).casefold() == role}
