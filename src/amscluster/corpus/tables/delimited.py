"""CSV, TSV and their kin, read as strings."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import Row
from amscluster.corpus.tables.dialect import RowError, split_rows
from amscluster.corpus.tables.grid import Grid
from amscluster.corpus.tables.rows import Layout, gather
from amscluster.corpus.tables.sniffing import Sniffed
from amscluster.util.errors import InputError


def read_delimited(lines: Iterator[str], sniffed: Sniffed, path: Path) -> Iterator[Grid]:
    header, dialect = sniffed.header, sniffed.dialect
    if not header.names:
        return
    header.check(path)

    def numbered() -> Iterator[tuple[int, Row]]:
        number, width = header.start, len(header.names)
        doubtful = []
        try:
            for row, source in split_rows(islice(lines, sniffed.lines_above, None), dialect, width):
                number += 1
                if len(source) > 4 and all(x.count(dialect.separator) == width - 1 for x in source):
                    doubtful.append(number)
                yield number, row
        except RowError as fault:
            raise InputError(f"{path}, row {number + 1}, {fault}") from None
        if 0 < len(doubtful) < number / 10:
            log.warning(
                "%s, row %d: quotes join several lines that look like rows into one cell. "
                "If they are rows, remove the quotes.",
                path,
                doubtful[0],
            )

    yield from gather(numbered(), Layout.of(header, sniffed.rows, dialect.separator), path)
