"""The list of links that have given no page, each with its listing's key and the reason."""

from pathlib import Path

from amscluster.util.atomic import write_json
from amscluster_crawler.digest import FAILURES
from amscluster_crawler.formats import read_versioned

FORMAT = 1


def read_failures(pages: Path) -> dict[str, list[str]]:
    if not (pages / FAILURES).exists():
        return {}
    return read_versioned(pages / FAILURES, FORMAT, "Delete it: it holds only counts.")["failures"]


def write_failures(pages: Path, failures: dict[str, list[str]]) -> None:
    if failures != read_failures(pages):
        write_json(
            pages / FAILURES, {"failures": dict(sorted(failures.items())), "format": FORMAT}, 1
        )
