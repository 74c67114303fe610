"""The file that closes a refresh's batch, with what its pages alone do not say."""

from collections.abc import Mapping
from pathlib import Path

from amscluster.util.atomic import write_json
from amscluster_crawler.digest import SEAL
from amscluster_crawler.formats import read_versioned

FORMAT = 1


def seal(batch: Path, category_of: Mapping[str, str], reprints: Mapping[int, int]) -> None:
    """`reprints` has each one's address and text as keys, so that no other batch need be read."""
    content = {"format": FORMAT, "categories": category_of, "reprints": sorted(reprints.items())}
    write_json(batch / SEAL, content)


def read_seal(batch: Path) -> dict:
    return read_versioned(batch / SEAL, FORMAT, "Restore it, or move its folder away.")
