"""Excel workbooks."""

import logging
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from amscluster.corpus import limits
from amscluster.corpus.arrays import numbers, spell, strings
from amscluster.corpus.header import SAMPLE_ROWS, Header, find_header
from amscluster.corpus.rows import Grid, Layout
from amscluster.errors import InputError


def read_workbook(path: Path, wanted: Collection[str] = ()) -> Iterator[Grid]:
    """The sheet with the most usual column names, or else the fullest."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = {}
            for entry in book.sheets_metadata:
                if entry.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(entry.name)
                    header = find_header(_spelt(sheet.to_python(False, SAMPLE_ROWS)), wanted)
                    if header.names:
                        sheets[entry.name] = sheet, header
    except PasswordError as error:
        raise InputError(f"{path} has a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}.") from error
    if not sheets:
        return
    name = max(sheets, key=lambda n: (sheets[n][1].known, sheets[n][0].height * sheets[n][0].width))
    sheet, header = sheets.pop(name)
    if sheets:
        logging.getLogger("amscluster").warning(
            "%s: read the sheet %r, and not %s.", path, name, ", ".join(map(repr, sheets))
        )
    header.report(path)
    yield _grid(sheet.to_python(False, preserve_errors=True), header)


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        limits.check_packing(path.stat().st_size, unpacked, path)
        limits.check_loaded(unpacked, path, "CSV")


def _spelt(rows: list[list[Any]]) -> list[list[str]]:
    return [[spell(cell) or "" for cell in row] for row in rows]


def _grid(rows: list[list[Any]], header: Header) -> Grid:
    from amscluster.corpus.header import distinct_names

    kept = [at for at in range(header.start, len(rows)) if any(map(_has_value, rows[at]))]
    columns = list(zip(*(rows[at] for at in kept), strict=True)) or [()] * len(header.names)
    used = [
        at for at, cells in enumerate(columns) if header.names[at] or any(map(_has_value, cells))
    ]
    layout = Layout(used, distinct_names([header.names[at] for at in used]), any(header.names))
    return layout.grid([_column(columns[at]) for at in used], [at + 1 for at in kept])


def _has_value(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _column(cells: tuple[Any, ...]) -> pa.Array:
    """Numbers where every cell is one or is empty; otherwise text."""
    values = [None if cell == "" else cell for cell in cells]
    present = [value for value in values if value is not None]
    if present and all(type(value) in (int, float) for value in present):
        whole = all(value % 1 == 0 and abs(value) < 2**53 for value in present)
        return numbers(values, "int64" if whole else "float64")
    return strings([spell(getattr(cell, "value", cell)) for cell in cells])
