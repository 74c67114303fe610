"""Reading Excel workbooks."""

import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)

from amscluster.corpus import limits
from amscluster.corpus.log import log
from amscluster.corpus.tables.header import SAMPLE_ROWS, Header, find_header
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import distinct_names, spell
from amscluster.util.errors import InputError


def read_workbook(path: Path, wanted: Collection[str] = ()) -> Iterator[RawTable]:
    """The sheet with the most usual column names, or else the fullest."""
    sheets, has_padding = _opened(path, wanted)
    if not sheets:
        return
    sheet, header = max(sheets, key=lambda each: (each[1].known, each[0].height * each[0].width))
    if others := [other.name for other, _ in sheets if other is not sheet]:
        log.warning(
            "%s: read the sheet %r, and not %s.", path, sheet.name, ", ".join(map(repr, others))
        )
    header.check(path)
    yield _read(path, sheet, header, has_padding)


def read_sheets(path: Path, wanted: Collection[str]) -> Iterator[tuple[str, RawTable]]:
    """Every visible sheet, with its name."""
    sheets, has_padding = _opened(path, wanted)
    return ((sheet.name, _read(path, sheet, header, has_padding)) for sheet, header in sheets)


def _opened(path: Path, wanted: Collection[str]) -> tuple[list[tuple[CalamineSheet, Header]], bool]:
    """The sheets, and whether any number is shown with leading zeros."""
    try:
        has_padding = _inspect_archive(path)
        sheets = _sheets(path, wanted)
    except PasswordError as error:
        raise InputError(f"{path} has a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        if cells := re.search(r"(\d+) cells requested", str(error)):  # calamine's own, higher limit
            limits.check_cells(int(cells[1]), path)
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save its table as CSV."
        ) from error
    return sheets, has_padding


def _read(path: Path, sheet: CalamineSheet, header: Header, has_padding: bool) -> RawTable:
    rows = sheet.to_python(False, preserve_errors=True)
    _fill_merged(rows, sheet, header)
    if has_padding:
        _pad_numbers(rows, path, sheet.name)
    return _raw_table(rows, header)


def _inspect_archive(path: Path) -> bool:
    """Check the unpacked size, and tell whether any number is shown with leading zeros."""
    if not zipfile.is_zipfile(path):
        limits.check_loaded(path.stat().st_size, path, "CSV")
        return False
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check_packing(path.stat().st_size, unpacked, path)
        limits.check_loaded(unpacked, path, "CSV")
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    return bool(re.search(rb'formatCode="00+"', styles))


def _sheets(path: Path, wanted: Collection[str]) -> list[tuple[CalamineSheet, Header]]:
    sheets = []
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for entry in book.sheets_metadata:
            if entry.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(entry.name, load_merged_cells=True)
                last_row, last_column = sheet.end or (0, 0)
                limits.check_cells((last_row + 1) * (last_column + 1), path)
                rows = sheet.to_python(False, SAMPLE_ROWS)
                header = find_header([[spell(cell) or "" for cell in row] for row in rows], wanted)
                if header.names:
                    sheets.append((sheet, header))
    return sheets


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet, header: Header) -> None:
    """Copy a cell that is merged down a column, such as a category, to each of its rows."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top >= header.start and left < len(header.names):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _pad_numbers(rows: list[list[Any]], path: Path, sheet: str) -> None:
    """Restore the zeros of an id shown as 007 but stored as 7, which only openpyxl can tell."""
    import openpyxl

    with path.open("rb") as file:
        formatted = openpyxl.load_workbook(file, read_only=True)[sheet]
        for row, cells in zip(rows, formatted.iter_rows(max_row=len(rows)), strict=False):
            for at, cell in enumerate(cells[: len(row)]):
                form = cell.number_format or ""
                if isinstance(row[at], int | float) and re.fullmatch("00+", form):
                    row[at] = (spell(row[at]) or "").zfill(len(form))


def _raw_table(rows: list[list[Any]], header: Header) -> RawTable:
    kept = [at for at in range(header.start, len(rows)) if any(map(_has_value, rows[at]))]
    columns = list(zip(*(rows[at] for at in kept), strict=True)) or [()] * len(header.names)
    used = [
        name or any(map(_has_value, cells))
        for name, cells in zip(header.names, columns, strict=True)
    ]
    names = distinct_names(list(compress(header.names, used)))
    table = pa.Table.from_arrays([_column(cells) for cells in compress(columns, used)], names)
    return RawTable(table, [at + 1 for at in kept], any(header.names))


def _has_value(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _column(cells: Sequence[Any]) -> pa.Array:
    """A column as numbers if every cell is one or is empty, and otherwise as text."""
    kinds = set(map(type, cells))
    has_numbers = kinds != {str} and kinds <= {int, float, str}
    if has_numbers and not any(cell for cell in cells if isinstance(cell, str)):
        values = [None if cell == "" else cell for cell in cells]
        whole = all(value % 1 == 0 and abs(value) < 2**53 for value in values if value)
        return pa.array(values, pa.float64()).cast(pa.int64() if whole else pa.float64())
    # An error such as #DIV/0! has a value.
    return pa.array([spell(getattr(cell, "value", cell)) for cell in cells], pa.large_string())
