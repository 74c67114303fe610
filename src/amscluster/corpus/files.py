"""Listing the files of an input. Snakemake imports this at each start, so it is kept light."""

import os
from collections.abc import Iterator
from pathlib import Path

from amscluster.util.errors import InputError
from amscluster.util.manifest import MANIFEST, our_files

_SUFFIXES = {
    "text": "txt text md",
    "html": "html htm shtml xhtml",
    "warc": "warc wet",
    "csv": "csv",
    "tsv": "tsv tab",
    "workbook": "xlsx xlsm xls",
    "json": "jsonl ndjson json jl",
    "xml": "xml rss atom",
    "parquet": "parquet pq",
}
_FORMATS = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
DOCUMENT_FORMATS = ("text", "html", "warc")
_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}
_SYSTEM_NAMES |= {"_success", "_metadata", "_common_metadata"}  # beside a Parquet dataset's files
_NOTES = {"readme", "license", "licence"}


def file_format(path: Path | str) -> str | None:
    """The format that a file's suffix names, such as "csv" for news.csv.gz."""
    name = os.fspath(path).lower().removesuffix(".gz")
    return _FORMATS.get(name.rpartition(".")[2]) if "." in name else None


def check_exists(path: Path) -> None:
    """Refuse a path at which there is nothing."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")


def source_files(path: Path | str) -> list[Path]:
    """The files that would be read, sorted."""
    path = Path(path)
    check_exists(path)
    return [path / name for name in list_folder(path)[0]] if path.is_dir() else [path]


def list_folder(folder: Path) -> tuple[list[str], list[str]]:
    """The sorted relative paths of the files to read, and of those that are passed over.

    A folder holds either documents or tables, whichever are more.
    """
    names = sorted(_walk(folder, "", frozenset()))
    kinds: dict[str, list[str]] = {"tables": [], "documents": [], "bare": []}
    for name in names:
        stem, _, suffix = name.rpartition("/")[2].partition(".")
        form = file_format(name)
        if stem.lower() in _NOTES and "/" not in name:
            continue
        if form:
            kinds["documents" if form in DOCUMENT_FORMATS else "tables"].append(name)
        elif not suffix or suffix.isdigit():
            kinds["bare"].append(name)
    chosen = max(kinds.values(), key=len)
    # A browser saves a page's frames and adverts in a folder named after the page.
    saved = {name.rpartition(".")[0] + "_files" for name in chosen if file_format(name) == "html"}
    chosen = [name for name in chosen if name.rpartition("/")[0] not in saved]
    return chosen, sorted(set(names).difference(chosen))


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[str]:
    real = folder.resolve()
    if real in above:  # a link back to a parent
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    has_results = any(entry.name == MANIFEST for entry in entries)
    results = {name.partition("/")[0] for name in our_files(folder)} if has_results else set()
    for entry in entries:
        name = entry.name
        if name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES or name in results:
            continue
        if entry.is_dir():
            yield from _walk(folder / name, f"{prefix}{name}/", above | {real})
        elif entry.is_file() or entry.is_symlink():
            yield prefix + name
