"""The .xlsx file: written whole or not at all, and never over anything but an earlier export."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from rustpy_xlsxwriter import Format, write_worksheets

from amscluster.report.palette import ACCENT, INK
from amscluster.report.workbook.limits import cells
from amscluster.report.workbook.sheets import Sheet, Style
from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster.util.out_folder import check_closed

# The archive's comment. Excel drops it on saving, so a workbook that holds a user's work is safe.
_MARK = b"amscluster export 1"
_ROWS_AT_ONCE = 500
_OTHER_FILES = 100
_LINE_POINTS = 15.5
_LINKS = ("link", "heading")
_NUMBER_FORMATS: dict[Style, str] = {
    "text": "@",  # so that editing a cell makes no number or formula of it
    "link": "@",
    "heading": "@",
    "date": "yyyy-mm-dd",
    "time": "yyyy-mm-dd hh:mm:ss",
    "number": "General",
    "whole": "0",
    "count": "#,##0",
    "share": "0.0%",
    "decimal": "0.00",
}


def check_replaceable(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() != ".xlsx":
        raise InputError(f"--out {path}: name a file that ends in .xlsx.")
    check_closed(path)
    if path.exists() and not _is_ours(path):
        raise InputError(
            f"{path} was not written by amscluster export, or has been saved since, and would be "
            "overwritten. Move it, or choose another --out."
        )


def write_sheets(sheets: list[Sheet], path: Path) -> None:
    options: dict[str, Any] = {}
    for sheet in sheets:
        for option, value in _options(sheet).items():
            options.setdefault(option, {})[sheet.name] = value
    _allow_open_files(len(sheets))
    with atomic(path) as scratch:
        records: Any = [(sheet.name, _records(sheet)) for sheet in sheets]
        try:
            write_worksheets(records, scratch, inf_value="inf", **options)
        except BaseException as error:
            # A failed write to a temporary file is a Rust panic, whose class cannot be imported.
            if type(error).__name__ == "PanicException" and "Os {" in str(error):
                raise OSError(f"Is the disk of {gettempdir()} full? {error}") from None
            raise
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.comment = _MARK
        check_replaceable(path)


def _is_ours(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _MARK
    except zipfile.BadZipFile:
        return False


def _allow_open_files(sheets: int) -> None:
    """The writer keeps a temporary file for each sheet, and macOS starts with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft < (needed := sheets + _OTHER_FILES):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(needed, hard), hard))


def _records(sheet: Sheet) -> Iterator[dict[str, object]]:
    names = [column.name for column in sheet.columns]
    if not sheet.size:  # the first record gives the header
        yield dict.fromkeys(names)
    for table in sheet.tables:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            for row in zip(*map(cells, batch.columns), strict=True):
                yield dict(zip(names, row, strict=True))


def _options(sheet: Sheet) -> dict[str, Any]:
    columns, header = sheet.columns, int(sheet.caption is not None)
    rows = range(header + 1, header + 1 + sheet.size)
    headings = [rows[row] for row in sheet.headings]
    # Left to themselves, rows would grow to the height of a whole article.
    heights = dict.fromkeys(rows, _LINE_POINTS * sheet.lines)
    heights |= dict.fromkeys(headings, _LINE_POINTS * 1.7)
    heights[header] = _LINE_POINTS * (sheet.header_lines + 0.3)
    white = Format().set_bold().set_font_color("white").set_background_color(INK)
    options = {
        "header_row": header,
        "header_format": white.set_text_wrap().set_align("vcenter").set_align("left").set_indent(1),
        "freeze_panes": {"row": header + 1, "col": 0},
        "autofilter": True,
        "column_widths": [column.width for column in columns],
        "column_formats": [_format(column.style, sheet.lines) for column in columns],
        "row_heights": heights,
        # A row's format replaces that of its texts and dates, so it must suit both.
        "row_formats": dict.fromkeys(headings, _format("date", sheet.lines).set_bold()),
        "url_columns": {c.name: c.label or c.name for c in columns if c.style in _LINKS},
        "ignore_errors": [column.name for column in columns if column.style == "text"],
        "page_setup": {
            "landscape": True,
            "fit_to_pages": (1, 0),
            "repeat_rows": header,
            "print_gridlines": sheet.lines > 1,
        },
    }
    if sheet.caption:
        caption = _format("text", 1).set_bold().set_font_size(13).set_align("vcenter")
        options["merge_ranges"] = [(0, 0, 0, len(columns) - 1, sheet.caption, caption)]
        heights[0] = 2 * _LINE_POINTS
    return options


def _format(style: Style, lines: int) -> Format:
    form = Format().set_num_format(_NUMBER_FORMATS[style]).set_indent(1)
    form = form.set_align("left" if style in ("text", "date", "time", *_LINKS) else "right")
    if style in _LINKS:
        form = form.set_font_color(ACCENT).set_underline()
    if style == "heading":
        form = form.set_bold()
    if lines > 1:
        form = form.set_align("top")
    return form.set_text_wrap() if lines > 1 and style == "text" else form
