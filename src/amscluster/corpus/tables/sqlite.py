"""Reading SQLite databases, in which many crawlers keep what they fetch."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.request import pathname2url

from amscluster.corpus import limits
from amscluster.corpus.decode import decode
from amscluster.corpus.log import log
from amscluster.corpus.tables.names import PROSE_ROLES, listed, plain, role_of
from amscluster.corpus.tables.raw_table import Record
from amscluster.util.errors import InputError

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"


class _Merit(NamedTuple):
    """How likely a table is to be the one that is meant. Earlier fields count first."""

    has_rows: bool
    named_columns: int
    has_prose: bool
    rows: int


def sqlite_records(path: Path, wanted: Collection[str]) -> Iterator[tuple[int, Record]]:
    """The numbered rows of the fullest table, among those with the named columns or with a text."""
    address = f"file:{pathname2url(str(path.absolute()))}"
    try:
        # The batches may be taken in another thread than the first.
        database = sqlite3.connect(f"{address}?mode=ro", uri=True, check_same_thread=False)
        with closing(database):
            database.text_factory = _text
            names = [name for (name,) in database.execute(_TABLES) if name[:7] != "sqlite_"]
            merits = {name: _merit(database, name, wanted) for name in names}
            if not merits:
                return
            table = max(merits, key=merits.__getitem__)
            limits.check_rows(merits[table].rows, path)
            if others := [name for name in names if name != table and merits[name].has_rows]:
                log.warning("%s: read the table %r, and not %s.", path, table, listed(others))
            rows = database.execute(f"SELECT * FROM {_quoted(table)}")
            columns = [each[0] for each in rows.description]
            for number, row in enumerate(rows, 1):
                yield number, dict(map(_cell, columns, row))
    except sqlite3.Error as error:
        raise InputError(f"{path} is not an SQLite database that can be read: {error}.") from error


def _merit(database: sqlite3.Connection, table: str, wanted: Collection[str]) -> _Merit:
    (rows,) = database.execute(f"SELECT count(*) FROM {_quoted(table)}").fetchone()
    names = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
    named = len({*map(plain, names)} & {*map(plain, wanted)})
    return _Merit(rows > 0, named, not PROSE_ROLES.isdisjoint(map(role_of, names)), rows)


def _cell(name: str, value: object) -> tuple[str, object]:
    if isinstance(value, bytes) and role_of(name) in PROSE_ROLES:
        return name, decode(value)
    return name, value


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
