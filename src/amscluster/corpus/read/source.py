"""Reading a user's file or folder as a corpus. This chooses the reader and checks its result."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus import limits
from amscluster.corpus.batch import Batch
from amscluster.corpus.files import DOCUMENT_FORMATS, check_exists, file_format, list_folder
from amscluster.corpus.log import log
from amscluster.corpus.options import EmptyInputError, MissingColumnError, ReadOptions
from amscluster.corpus.read.file_names import dates_in_names
from amscluster.corpus.read.from_tables import read_rows
from amscluster.corpus.read.many_articles import clipped_articles, exported_articles
from amscluster.corpus.read.roles import named_columns
from amscluster.corpus.read.table_files import File
from amscluster.corpus.stream import first_bytes
from amscluster.corpus.tables.formats import holds_list, holds_records, plain_text_start
from amscluster.util.errors import InputError

_DEFAULTS = ReadOptions()
# Formats that are not read, and what to do instead.
_REMEDIES = {
    "doc rtf odt wps": "Open it in Word, and save it as .docx",
    "pdf caj ppt pptx": "Export its articles as Word, text or Excel files",
    "zip rar 7z tar tgz bz2 xz zst": "Unpack it, and give the folder or the file inside",
    "pkl pickle feather arrow dta sav rds rdata duckdb mdb accdb": "Save its table as CSV",
    "mht mhtml webarchive": "Save the page as HTML",
}
_LONG_ARTICLE = 10_000  # bytes of text
_LONG_BOOK = 200_000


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
    path: Path | str,
    options: ReadOptions = _DEFAULTS,
    *,
    shard: int = 0,
    shards: int = 1,
    literal: bool = False,
) -> Iterator[Batch]:
    """Stream documents in input order.

    Shards are contiguous ranges of a folder's sorted documents. A single file is all in shard 0,
    and so is a folder of tables, whose ids and columns depend on each other.

    `literal` gives the documents and ids that release 0.1.0 found, whose runs keep no documents:
    no file is divided, no list is stripped of its ranks, and no id is guessed or respelt.
    """
    path = Path(path).expanduser()
    check_exists(path)
    if path.is_dir():
        batches = _read_folder(path, options, shard, shards, literal)
    elif shard:
        return
    else:
        batches = _read_file(path, options, literal)
    count = empty = size = 0
    for batch in batches:
        texts = batch.documents["text"]
        if not count:
            _check_varied(texts, path)
        count += len(texts)
        limits.check_rows(count, path)
        empty += pc.sum(pc.match_substring_regex(texts, r"^[\s\pZ]*$")).as_py()
        size += texts.nbytes
        yield batch
    if count:
        _check_plausible(path, count, empty, size)
    elif shards == 1 or not path.is_dir():
        raise EmptyInputError(f"{path} is empty: it has no documents.")


def _check_varied(texts: pa.ChunkedArray, path: Path) -> None:
    """Warn if most of the first texts are one text, such as a site's request to log in."""
    counts = pc.value_counts(texts[:200].combine_chunks())
    text, count = counts[int(counts.field("counts").to_numpy().argmax())].as_py().values()
    if text.strip() and count >= 10 and count > len(texts[:200]) / 2:
        log.warning("%s: most of the first documents have one text, %r.", path, text[:60])


def _check_plausible(path: Path, count: int, empty: int, size: int) -> None:
    """Warn of a result that is plainly not a corpus, whatever format it came from."""
    has_overhead = path.is_dir() or file_format(path) in ("workbook", "parquet", "sqlite")
    whole = max(size, path.stat().st_size // (10 if has_overhead else 1))
    is_large = whole > _LONG_ARTICLE or file_format(path) == "word"  # which is packed
    if empty > count / 2:
        log.warning(
            "%s: %d of its %d documents have no text. If the text is in another column, name it "
            "with --text-column. Saved pages whose text a script shows cannot be read.",
            *(path, empty, count),
        )
    elif size > count * _LONG_BOOK or (count == 1 and is_large):
        log.warning(
            "%s gave only %d document(s), with %.1f kB of text. If it holds more articles, export "
            "them as a table with a row for each, or save each as a file in one folder.",
            *(path, count, size / 1000),
        )


def count_hint(path: Path | str) -> int | None:
    """The number of documents, where that is cheap to know."""
    path = Path(path).expanduser()
    if path.is_dir():
        names = list_folder(path)[0]
        is_plain = names and not {"warc", "word"} & {*map(file_format, names)}
        return len(names) if is_plain and _are_documents(path, names, None, False) else None
    if file_format(path) == "parquet" and path.exists():
        from amscluster.corpus.tables.parquet import open_parquet

        with open_parquet(path) as file:
            return int(file.metadata.num_rows)
    return None


def _read_file(path: Path, options: ReadOptions, literal: bool) -> Iterator[Batch]:
    form, head = file_format(path), first_bytes(path)
    if not head:
        return iter(())
    suffix = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    if remedies := [text for suffixes, text in _REMEDIES.items() if suffix in suffixes.split()]:
        raise InputError(f"{path} is a .{suffix} file, which cannot be read. {remedies[0]}.")
    if form in ("html", "word"):
        is_table = not literal and holds_records(path, options.encoding)
    elif form == "warc" or head.startswith(b"WARC/"):
        is_table = False
    else:
        is_table = literal or not _holds_articles(path, options)
    if is_table:
        return read_rows([File(path)], options, literal)
    return _read_documents(path, [path.name], slice(None), options, literal)


def _holds_articles(path: Path, options: ReadOptions) -> bool:
    """Whether a text file's documents are articles of several lines, and not its lines or rows."""
    start = plain_text_start(path, options.encoding)
    is_small = path.stat().st_size <= limits.MAX_DOCUMENT_BYTES
    return bool(exported_articles(start) or (is_small and clipped_articles(start)))


def _read_folder(
    folder: Path, options: ReadOptions, shard: int, shards: int, literal: bool
) -> Iterator[Batch]:
    names, others = list_folder(folder)
    passed = ", ".join(others[:10]) + (f" and {len(others) - 10} more" if others[10:] else "")
    if not names:
        raise (InputError if others else EmptyInputError)(
            f"{folder} has no documents: no .txt, .docx, .html or WARC files, and no tables."
            + (f" These cannot be read: {passed}." if others else "")
        )
    if others and shard == 0:
        log.warning("%s: did not read %s.", folder, passed)
    if _are_documents(folder, names, options.encoding, literal):
        share = slice(-(-len(names) * shard // shards), -(-len(names) * (shard + 1) // shards))
        return _read_documents(folder, names, share, options, literal)
    return read_rows([File(folder / name, name) for name in names if not shard], options, literal)


def _are_documents(folder: Path, names: list[str], encoding: str | None, literal: bool) -> bool:
    """Whether the files are documents, or else tables, as files of records or headlines are too."""
    days = dates_in_names(names[:5])
    tables = sum(
        holds_records(folder / name, encoding)
        or (not literal and holds_list(folder / name, encoding, name in days))
        for name in names[:5]
        if file_format(name) in ("text", "word", None)
    )
    return file_format(names[0]) in (*DOCUMENT_FORMATS, None) and 2 * tables <= len(names[:5])


def _read_documents(
    path: Path, names: list[str], share: slice, options: ReadOptions, literal: bool
) -> Iterator[Batch]:
    """The documents of a folder's files, or of the one file at `path`."""
    from amscluster.corpus.read.from_files import read_files

    for role, name in named_columns(options).items():
        if name != role:
            option = f"--{role}-column"
            message = f"{path} holds documents, not a table. Leave out {option}."
            raise MissingColumnError(message, option)
    is_alone = not path.is_dir()
    folder = path.parent if is_alone else path
    return read_files(folder, names, share, options.encoding, literal, is_alone)
