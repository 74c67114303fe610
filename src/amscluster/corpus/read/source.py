"""Reading a user's file or folder as a corpus. This chooses the reader and checks its result."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.batch import Batch
from amscluster.corpus.files import DOCUMENT_FORMATS, check_exists, file_format, list_folder
from amscluster.corpus.ids import SeenIds
from amscluster.corpus.log import log
from amscluster.corpus.options import EmptyInputError, MissingColumnError, ReadOptions
from amscluster.corpus.read.from_tables import File, read_rows
from amscluster.corpus.read.roles import named_columns
from amscluster.corpus.stream import first_bytes
from amscluster.corpus.tables.formats import holds_records
from amscluster.util.errors import InputError

_DEFAULTS = ReadOptions()


def read_corpus(
    path: Path | str,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    title_column: str | None = None,
    date_column: str | None = None,
    source_column: str | None = None,
    weight_column: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
) -> pa.Table:
    """Read the file or folder at `path` into a table of documents.

    The table's columns are id, text, label, title, url, date, source, weight and time.
    `text_column`, `id_column`, `label_column`, `title_column`, `date_column`, `source_column` and
    `weight_column` name the input's columns, and `encoding` names a Python codec. `date_order`,
    which is "dmy" or "mdy", decides dates such as 03/05/2024. Whatever is None is recognised from
    the file, but a weight is read only when its column is named.
    """
    options = ReadOptions(
        text_column=text_column,
        id_column=id_column,
        label_column=label_column,
        title_column=title_column,
        date_column=date_column,
        source_column=source_column,
        weight_column=weight_column,
        date_order=date_order,
        encoding=encoding,
    )
    return pa.concat_tables(batch.documents for batch in read_batches(path, options))


def read_batches(
    path: Path | str, options: ReadOptions = _DEFAULTS, *, shard: int = 0, shards: int = 1
) -> Iterator[Batch]:
    """Stream documents in input order.

    Shards are contiguous ranges of a folder's sorted files; a single file is all in shard 0.
    """
    path = Path(path).expanduser()
    check_exists(path)
    if path.is_dir():
        batches = _read_folder(path, options, shard, shards)
    elif shard:
        return
    elif not first_bytes(path):
        batches = iter(())
    elif file_format(path) in ("html", "warc") or first_bytes(path).startswith(b"WARC/"):
        batches = _read_documents(path.parent, [path.name], slice(None), options)
    else:
        batches = read_rows([File(path)], slice(None), options)
    ids = SeenIds(path)
    count = 0
    for batch in batches:
        count += len(batch.documents)
        limits.check_rows(count, path)
        if not batch.numbered:
            ids.add(batch.documents["id"])
        yield batch
    ids.check()
    if not count and (shards == 1 or not path.is_dir()):
        raise EmptyInputError(f"{path} is empty: it has no documents.")


def count_hint(path: Path | str) -> int | None:
    """The number of documents, where that is cheap to know."""
    path = Path(path).expanduser()
    if path.is_dir():
        names = list_folder(path)[0]
        is_plain = names and "warc" not in map(file_format, names)
        return len(names) if is_plain and _are_documents(path, names, None) else None
    if file_format(path) == "parquet" and path.exists():
        from amscluster.corpus.tables.parquet import open_parquet

        with open_parquet(path) as file:
            return int(file.metadata.num_rows)
    return None


def _read_folder(folder: Path, options: ReadOptions, shard: int, shards: int) -> Iterator[Batch]:
    names, others = list_folder(folder)
    passed = ", ".join(others[:10]) + (f" and {len(others) - 10} more" if others[10:] else "")
    if not names:
        raise (InputError if others else EmptyInputError)(
            f"{folder} has no documents: no .txt, .html or WARC files, and no tables."
            + (f" These cannot be read: {passed}." if others else "")
        )
    if others and shard == 0:
        log.warning("%s: did not read %s.", folder, passed)
    share = slice(-(-len(names) * shard // shards), -(-len(names) * (shard + 1) // shards))
    if _are_documents(folder, names, options.encoding):
        return _read_documents(folder, names, share, options)
    return read_rows([File(folder / name, name) for name in names], share, options)


def _are_documents(folder: Path, names: list[str], encoding: str | None) -> bool:
    """Whether the files are documents, or else tables, as text files full of records are too."""
    texts = [name for name in names[:5] if file_format(name) in ("text", None)]
    are_tables = 2 * sum(holds_records(folder / name, encoding) for name in texts) > len(names[:5])
    return file_format(names[0]) in (*DOCUMENT_FORMATS, None) and not are_tables


def _read_documents(
    folder: Path, names: list[str], share: slice, options: ReadOptions
) -> Iterator[Batch]:
    from amscluster.corpus.read.from_files import read_files

    for role, name in named_columns(options).items():
        if name != role:
            option = f"--{role}-column"
            message = f"{folder} holds documents, not a table. Leave out {option}."
            raise MissingColumnError(message, option)
    return read_files(folder, names, share, options.encoding)
