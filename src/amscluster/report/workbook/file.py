"""The .xlsx file: written whole or not at all, and never over anything but an earlier export."""

import math
import sys
import zipfile
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from amscluster.report.palette import ACCENT, INK
from amscluster.report.workbook.limits import cells
from amscluster.report.workbook.sheets import CHART_POINTS, Column, Sheet, Style
from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster.util.out_folder import check_closed

# The archive's comment. Excel drops it on saving, so a workbook that holds a user's work is safe.
_MARK = b"amscluster export 1"
_ROWS_AT_ONCE = 500
_OTHER_FILES = 100
_LINE_POINTS = 15.5
_CAPTION_POINTS = 28
_PIXELS = 4 / 3  # in a point
_HEADER = {
    **{"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True},
    **{"align": "left", "valign": "vcenter", "indent": 1},
}
_SHADING = {"type": "2_color_scale", "min_color": "#ffffff", "max_color": "#7fa9d9"}
_NUMBER_FORMATS: dict[Style, str] = {
    "text": "@",  # so that editing a cell makes no number or formula of it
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
    _allow_open_files(len(sheets))
    with atomic(path) as scratch, TemporaryDirectory(ignore_cleanup_errors=True) as rows:
        # In this mode a row goes to a temporary file as soon as the next one starts.
        book = Workbook(scratch, {"constant_memory": True, "tmpdir": rows, "use_zip64": True})
        try:
            for sheet in sheets:
                page = book.add_worksheet(sheet.name)
                _lay_out(book, page, sheet)
                _fill(book, page, sheet)
            book.close()
        except (OSError, FileCreateError) as error:
            raise OSError(f"{error}. Is the disk of {gettempdir()} or {path} full?") from error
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


def _lay_out(book: Workbook, page: Worksheet, sheet: Sheet) -> None:
    """All but the rows of data: the columns, the caption, the charts and the header."""
    header, last = sheet.header_row, len(sheet.columns) - 1
    # Left to themselves, rows would grow to the height of a whole article.
    page.set_default_row(_LINE_POINTS * sheet.lines)
    for place, column in enumerate(sheet.columns):
        page.set_column(place, place, column.width, book.add_format(_format(column, sheet.lines)))
    if sheet.caption:
        look = {"bold": True, "font_size": 13, "valign": "top" if sheet.charts else "vcenter"}
        page.set_row(0, _CAPTION_POINTS + CHART_POINTS * bool(sheet.charts))
        page.write_string(0, 0, sheet.caption, book.add_format(look))
    _draw(book, page, sheet)
    page.set_row(header, _LINE_POINTS * (sheet.header_lines + 0.3))
    heading = book.add_format(_HEADER)
    for place, column in enumerate(sheet.columns):
        page.write_string(header, place, column.heading, heading)
    if not sheet.charts:  # which would then take half of the window for good
        page.freeze_panes(header + 1, 0)
    if sheet.shaded:
        cells = header + 1, sheet.shaded[0], header + sheet.size, sheet.shaded[-1]
        page.conditional_format(*cells, _SHADING)
    page.autofilter(header, 0, header + sheet.size, last)
    page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(header)
    page.hide_gridlines(int(sheet.lines == 1))  # in print


def _draw(book: Workbook, page: Worksheet, sheet: Sheet) -> None:
    """The charts stand side by side in the caption's row, so the table starts where any does."""
    left = 0
    for each in sheet.charts:
        chart: Any = book.add_chart(each.kind)
        for series in each.series:
            chart.add_series(series)
        chart.set_title({"name": each.title, "name_font": {"size": 11}})
        chart.set_x_axis(each.x_axis)
        chart.set_y_axis(each.y_axis)
        chart.set_legend({"none": len(each.series) == 1, "font": {"size": 8}})
        chart.set_size({"width": each.width, "height": (CHART_POINTS - 6) * _PIXELS})
        chart.show_hidden_data()  # whatever a filter hides
        place = {"x_offset": left, "y_offset": int(_CAPTION_POINTS * _PIXELS), "object_position": 3}
        page.insert_chart(0, 0, chart, place | {"description": each.title})
        left += each.width + 8


def _fill(book: Workbook, page: Worksheet, sheet: Sheet) -> None:
    def write_fraction(row: int, place: int, value: float, form: Any) -> None:
        if math.isfinite(value):
            page.write_number(row, place, value, form)
        elif not math.isnan(value):
            page.write_string(row, place, str(value), form)

    # The writer's own `write` would make formulas, links and numbers of some texts.
    writers: dict[type, Callable[..., object]] = {
        **{str: page.write_string, bool: page.write_boolean, int: page.write_number},
        **{float: write_fraction, date: page.write_datetime, datetime: page.write_datetime},
    }
    usual = [_format(column, sheet.lines) for column in sheet.columns]
    plain, bold = ([book.add_format(f | more) for f in usual] for more in ({}, {"bold": True}))
    names = [column.name for column in sheet.columns]
    linked = {place: c.link for place, c in enumerate(sheet.columns) if c.link}
    row, headings = sheet.header_row, {sheet.header_row + 1 + each for each in sheet.headings}
    for batch in (each for table in sheet.tables for each in table.to_batches(_ROWS_AT_ONCE)):
        targets = {place: batch[name].to_pylist() for place, name in linked.items()}
        for at, values in enumerate(zip(*(cells(batch[name]) for name in names), strict=True)):
            row += 1
            formats = bold if row in headings else plain
            if row in headings:
                page.set_row(row, _LINE_POINTS * 1.7)
            for place, value in enumerate(values):
                if value is None or value == "":
                    continue
                if place in targets and (target := targets[place][at]):
                    page.write_url(row, place, target, formats[place], value)
                else:
                    writers[type(value)](row, place, value, formats[place])


def _format(column: Column, lines: int) -> dict[str, Any]:
    is_left = column.style in ("text", "date", "time")
    form = {"num_format": _NUMBER_FORMATS[column.style], "indent": 1}
    form |= {"align": "left" if is_left else "right"}
    if column.link:
        form |= {"font_color": ACCENT, "underline": 1}
    if lines > 1:
        form |= {"valign": "top", "text_wrap": column.style == "text" and not column.link}
    return form
