"""Telling a run folder's format. Snakemake asks at every start, so this imports nothing heavy."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from amscluster.run.index import (
    INDEX_FILE,
    RUN_FILE,
    Index,
    NewerFormatError,
    Origin,
    is_run,
    workflow_folder_of,
)
from amscluster.util.atomic import read_json

SOURCE_FILE = "source.json"  # of format 1
FORMER_FOLDERS = ("documents", "found")  # of format 2


def is_format_1(folder: Path) -> bool:
    return (folder / SOURCE_FILE).exists() and not (is_run(folder) or is_format_2(folder))


def is_format_2(folder: Path) -> bool:
    return not (folder / INDEX_FILE).exists() and bool(_batch_files(folder))


def stored_index(folder: Path) -> Index | None:
    """What is known of a folder that holds a run's documents, without opening them."""
    if not (is_run(folder) or is_format_2(folder)):
        return None
    if is_format_2(folder):
        return _index_of_format_2(folder)
    try:
        return Index.from_json(read_json(folder / INDEX_FILE))
    except NewerFormatError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        return Index(differs_from_input=True)  # it may, for all that can be told


def _index_of_format_2(folder: Path) -> Index:
    origin: dict[str, Any] = {}
    with suppress(OSError, ValueError, KeyError, TypeError):
        origin = dict(read_json(folder / RUN_FILE)["origin"])
    columns, by_command = origin.pop("columns", {}), origin.pop("by_command", False)
    return Index(
        Origin(**origin, by_workflow=bool(workflow_folder_of(folder))),
        reading=columns,
        latest=int(_batch_files(folder)[-1].stem),
        differs_from_input=by_command,
    )


def _batch_files(folder: Path) -> list[Path]:
    has_results = any((folder / name).is_dir() for name in ("assigned", "found"))
    return sorted(folder.glob(f"documents/{'[0-9]' * 6}.parquet")) if has_results else []
