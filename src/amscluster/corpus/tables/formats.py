"""Recognising a table's format, and handing the file to its reader."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.files import check_exists, file_format
from amscluster.corpus.log import quietly
from amscluster.corpus.stream import first_bytes, line_blocks, text_blocks
from amscluster.corpus.tables.cells import is_prose
from amscluster.corpus.tables.delimited import read_delimited, sniff
from amscluster.corpus.tables.fields import field_keys, field_records
from amscluster.corpus.tables.json_records import json_records
from amscluster.corpus.tables.lines import (
    check_unwrapped,
    is_headline_list,
    is_table,
    label_position,
    read_lines,
)
from amscluster.corpus.tables.raw_table import (
    RawTable,
    join,
    tables_from_records,
    without_repeated_headers,
)
from amscluster.corpus.tables.xml_records import record_tag, xml_records
from amscluster.util.errors import InputError

_START_CHARACTERS = 300_000
_PARQUET, _SQLITE, _WORKBOOKS = b"PAR1\x15", b"SQLite f", (b"PK\3\4", b"\xd0\xcf\x11\xe0\xa1")
_BINARY_TABLES = (_PARQUET, _SQLITE, *_WORKBOOKS)
_JSON = re.compile(r'(?:\[\s*\]\s*)*(?:\[\s*)?\{\s*"[^"]*"\s*:')
_WHOLE_TABLE = re.compile(
    r"(?i)(?:<[?!][^<>]*>\s*)*<(?:html|head|meta|style|body|table|(?:\w+:)?workbook)[\s>]"
)
_EMPTY_FEED = re.compile(r"(?s)(?:<[?!][^<>]*>\s*)*<(rss|feed)\b(?!.*<(?:item|entry)\b).*</\1>")
_SPACED_NUMBERS = re.compile(r"^ *[-+.\d][-+.\deE]* +[-+.\d]", re.MULTILINE | re.ASCII)


def read_raw_table(path: Path | str, encoding: str | None = None) -> RawTable:
    """A whole table. Delimited text comes as strings, untouched."""
    path = Path(path)
    check_exists(path)
    raws, cells = [], 0
    for raw in stream_raw_tables(path, encoding, documents=False):
        cells += raw.table.num_rows * raw.table.num_columns
        limits.check_cells(cells, path)
        raws.append(raw)
    if not cells:
        raise InputError(f"{path} has no rows of data.")
    return join(raws)


def stream_raw_tables(
    path: Path,
    encoding: str | None,
    wanted: Collection[str] = (),
    *,
    documents: bool = True,
    literal: bool = False,
) -> Iterator[RawTable]:
    """Chunks of a table, all with one schema, less any repeats of its header."""
    return without_repeated_headers(_raw_tables(path, encoding, wanted, documents, literal), path)


def stream_sheets(path: Path, wanted: Collection[str]) -> Iterator[tuple[str, RawTable]]:
    """Each sheet of a workbook with its name, or else the chunks of a table with none."""
    if first_bytes(path).startswith(_WORKBOOKS):
        from amscluster.corpus.tables.workbook import read_sheets

        return read_sheets(path, wanted)
    return (("", chunk) for chunk in stream_raw_tables(path, None, wanted, documents=False))


def holds_records(path: Path, encoding: str | None) -> bool:
    """Whether a text file, a page or a Word file is plainly a table, and not one document."""
    with suppress(InputError):
        if file_format(path) in ("html", "word"):
            from amscluster.corpus.tables.markup import has_table_of_documents

            return has_table_of_documents("".join(_markup_blocks(path, encoding)), path)
        start = _start(next(text_blocks(path, encoding)))
        lines = [line for line in start.splitlines()[:-1] if line.strip()]
        if len(lines) >= 20 and (at := label_position(lines)) is not None:
            labels = {line.split("\t")[at] for line in lines}
            return len(labels) <= len(lines) / 4 and any(map(is_prose, lines))
        return bool(_JSON.match(start) or record_tag(start) or field_keys(start))
    return False


def holds_list(path: Path, encoding: str | None, is_dated: bool) -> bool:
    """Whether a text file is a list of headlines. `is_dated` says that its name gives a day."""
    lines = plain_text_start(path, encoding).splitlines()
    return is_headline_list([line for line in lines if line.strip()][:200], is_dated)


def plain_text_start(path: Path, encoding: str | None) -> str:
    """The start of a file that is plain text with no columns or fields, or else nothing."""
    if file_format(path) not in ("text", None) or first_bytes(path).startswith(_BINARY_TABLES):
        return ""
    with quietly(), suppress(InputError):
        start = _start(next(text_blocks(path, encoding)))[: _START_CHARACTERS // 3]
        is_marked_up = _JSON.match(start) or _WHOLE_TABLE.match(start) or record_tag(start)
        if start and not (is_marked_up or field_keys(start)):
            return "" if is_table(start, sniff(start.splitlines(True), "\t", ())) else start
    return ""


def _markup_blocks(path: Path, encoding: str | None) -> Iterator[str]:
    if file_format(path) != "word":
        return text_blocks(path, encoding)
    from amscluster.corpus.pages.word import word_as_html

    return iter([word_as_html(path)])


def _raw_tables(
    path: Path, encoding: str | None, wanted: Collection[str], documents: bool, literal: bool
) -> Iterator[RawTable]:
    """A file's chunks. Exports are often misnamed, so the content tells the format."""
    form, head = file_format(path), first_bytes(path)
    if not head:
        return iter(())
    if form == "parquet" or head.startswith(_PARQUET):
        from amscluster.corpus.tables.parquet import read_parquet

        return read_parquet(path)
    if head == _SQLITE:
        from amscluster.corpus.tables.sqlite import sqlite_records

        return tables_from_records(sqlite_records(path, wanted), path)
    if form == "word":
        from amscluster.corpus.tables.markup import read_markup

        return read_markup(_markup_blocks(path, encoding), path, wanted)
    if head.startswith(_WORKBOOKS):
        from amscluster.corpus.tables.workbook import read_workbook

        return read_workbook(path, wanted)
    blocks = text_blocks(path, encoding)
    first = next(blocks)
    start, blocks = _start(first), chain([first], blocks)
    if form == "json" or start.rstrip() == "[]" or _JSON.match(start):
        return tables_from_records(json_records(first, blocks, path), path)
    if form == "html" or _WHOLE_TABLE.match(start):
        from amscluster.corpus.tables.markup import read_markup

        return read_markup(blocks, path, wanted)
    if _EMPTY_FEED.match(start):
        return iter(())
    if tag := record_tag(start):
        return tables_from_records(xml_records(blocks, path, tag), path)
    return _read_text(start, line_blocks(blocks, path), path, wanted, documents, literal)


def _start(first_block: str) -> str:
    return first_block[:_START_CHARACTERS].lstrip()


def _read_text(
    start: str,
    blocks: Iterator[list[str]],
    path: Path,
    wanted: Collection[str],
    documents: bool,
    literal: bool,
) -> Iterator[RawTable]:
    is_csv = file_format(path) in ("csv", "workbook")
    first = next(blocks, [])
    lines: Iterator[str] = chain(first, chain.from_iterable(blocks))
    sample = sniff(first, "," if is_csv else "\t", wanted)
    if documents and not is_csv:
        if sample.header.known < 2 and (keys := field_keys(start)):
            return tables_from_records(field_records(lines, keys), path)
        if not is_table(start, sample):
            if not literal:
                check_unwrapped(first, path, is_meant=bool(wanted))
            return read_lines(lines, path, literal)
    elif not documents and len(sample.header.names) == 1 and _SPACED_NUMBERS.search(start[:9000]):
        lines, sample = map(_tabbed, lines), sniff([*map(_tabbed, first)], "\t", wanted)
    return read_delimited(lines, sample, path)


def _tabbed(line: str) -> str:
    """Columns lined up with spaces, as NumPy writes them, with tabs between them instead."""
    return "\t".join(line.split()) + "\n"
