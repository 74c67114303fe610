"""The hidden file in which an output folder lists the files that are ours."""

from pathlib import Path, PureWindowsPath

from amscluster.util.atomic import read_json, write_json

MANIFEST = ".amscluster.json"
_FORMAT = 1
# The workflow wrote run folders of format 1 with no list.
_UNLISTED = {
    *("assignments.parquet", "assignments.csv", "clusters.csv", "overview.json", "report.html"),
    *("source.json", "model/model.json", "model/arrays.npz"),
}


def our_files(folder: Path) -> set[str]:
    """Paths, relative to the folder, that an earlier run wrote."""
    try:
        if not (folder / MANIFEST).exists():
            source = read_json(folder / "source.json")
            return _UNLISTED if (source["format"], source["id_column"]) == (1, "id") else set()
        names = read_json(folder / MANIFEST)["files"]
        return {name for name in names if not PureWindowsPath(name).anchor and ".." not in name}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def record_files(folder: Path, names: set[str]) -> None:
    write_json(folder / MANIFEST, {"format": _FORMAT, "files": sorted(names)})
