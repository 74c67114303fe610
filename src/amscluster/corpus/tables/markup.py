"""Reading the tables in HTML or XML that sites export under Excel's suffix."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import turbohtml

from amscluster.corpus import limits
from amscluster.corpus.stream import whole_text
from amscluster.corpus.tables.header import SAMPLE_ROWS, find_header
from amscluster.corpus.tables.names import PROSE_ROLES, role_of
from amscluster.corpus.tables.raw_table import ColumnLayout, RawTable, tables_from_rows
from amscluster.util.errors import InputError

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"


def read_markup(blocks: Iterable[str], path: Path, wanted: Collection[str]) -> Iterator[RawTable]:
    """The fullest table of an HTML page or an XML spreadsheet, in chunks."""
    rows = _table_rows(blocks, path)
    header = find_header(rows[:SAMPLE_ROWS], wanted)
    header.check(path)
    if header.names:
        yield from tables_from_rows(
            islice(enumerate(rows, 1), header.start, None), ColumnLayout.of(header, rows), path
        )


def has_table_of_documents(html: str, path: Path) -> bool:
    """Whether a page's fullest table has usual column names, among them a text's or a title's."""
    with suppress(InputError):
        header = find_header(_table_rows([html], path)[:SAMPLE_ROWS])
        return header.known > 1 and not PROSE_ROLES.isdisjoint(map(role_of, header.names))
    return False


def _table_rows(blocks: Iterable[str], path: Path) -> list[list[str]]:
    """The rows of the fullest table."""
    text = whole_text(blocks, path, "CSV").lstrip()
    try:
        if re.search(r"<(?:\w+:)?Workbook\s", text[:2000]):
            sheets = ElementTree.fromstring(text).iter(f"{_SHEET}Table")
            tables = [list(map(_sheet_row, sheet.iter(f"{_SHEET}Row"))) for sheet in sheets]
        else:
            tables = turbohtml.parse(re.sub(r"(?i)<br\s*/?>|</p>", "\n", text)).tables()
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error}). Save its table as CSV.") from error
    rows = max(tables, key=lambda table: sum(map(len, table)), default=[])
    if not rows or (len(rows) == 1 and not any(map(role_of, rows[0]))):
        raise InputError(f"{path} is HTML with no table. If it is an article, name it .html.")
    # A title that spans the table is given once for each column.
    return [row[:1] if len(set(row)) == 1 and not at else row for at, row in enumerate(rows)]


def _sheet_row(row: ElementTree.Element) -> list[str]:
    cells: list[str] = []
    for cell in row.iter(f"{_SHEET}Cell"):
        place = min(int(cell.get(f"{_SHEET}Index", 0)), limits.MAX_COLUMNS)
        cells += [*[""] * (place - 1 - len(cells)), "".join(cell.itertext()).strip()]
    return cells
