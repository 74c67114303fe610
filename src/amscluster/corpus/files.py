"""Listing the files of an input. Snakemake imports this at each start, so it is kept light."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from amscluster.util.errors import InputError
from amscluster.util.out_folder import MANIFEST, our_files

_SUFFIXES = {
    "text": "txt text md",
    "html": "html htm shtml xhtml",
    "word": "docx docm",
    "warc": "warc wet",
    "csv": "csv",
    "tsv": "tsv tab",
    "workbook": "xlsx xlsm xls",
    "json": "jsonl ndjson json jl",
    "xml": "xml rss atom",
    "parquet": "parquet pq",
    "sqlite": "db sqlite sqlite3 db3",
}
_FORMATS = {suffix: form for form, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
DOCUMENT_FORMATS = ("text", "html", "word", "warc")
_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "icon\r"}
_SYSTEM_NAMES |= {"_success", "_metadata", "_common_metadata"}  # beside a Parquet dataset's files
_SUFFIX = re.compile(r"(?i)\.(?:[a-z][\w-]{0,10}|7z)$", re.ASCII)  # unlike the end of 增长2.5倍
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
    if any(file_format(name) == "parquet" for name in names):
        names = _in_dataset(folder, names)
    kinds: dict[str, list[str]] = {"tables": [], "documents": [], "bare": [], "sqlite": []}
    for name in names:
        form = file_format(name)
        if name.partition(".")[0].lower() in _NOTES:
            continue
        if form == "sqlite":
            kinds[form].append(name)
        elif form:
            kinds["documents" if form in DOCUMENT_FORMATS else "tables"].append(name)
        elif not _SUFFIX.search(name):
            kinds["bare"].append(name)
    chosen = max(kinds.values(), key=len)
    # A browser saves a page's frames and adverts in a folder named after the page.
    saved = {name.rpartition(".")[0] + "_files" for name in chosen if file_format(name) == "html"}
    chosen = [name for name in chosen if name.rpartition("/")[0] not in saved]
    return chosen, sorted(set(names).difference(chosen))


def _in_dataset(folder: Path, names: list[str]) -> list[str]:
    """The names less Spark's own, which start with _, and those that a Delta table has dropped."""
    dropped: set[str] = set()
    for name in names:  # a log's names sort in the order of its commits
        table, is_log, _ = name.partition("_delta_log/")
        if is_log and name.endswith(".json"):
            for action, path in _delta_actions(folder / name):
                (dropped.add if action == "remove" else dropped.discard)(table + unquote(path))
    return [name for name in names if name not in dropped and not re.search("(?:^|/)_", name)]


def _delta_actions(commit: Path) -> list[tuple[str, str]]:
    """The files that one commit adds or removes."""
    try:
        entries = [json.loads(line) for line in commit.read_bytes().splitlines() if line.strip()]
        return [
            (key, each[key]["path"]) for each in entries for key in ("remove", "add") if key in each
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{commit} is not a Delta log that can be read: {error}.") from error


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
