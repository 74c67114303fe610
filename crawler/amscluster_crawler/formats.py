"""Each file in a pages folder states its format."""

from pathlib import Path
from typing import Any

from amscluster.util.atomic import read_json
from amscluster.util.errors import InputError


def check_format(version: object, known: tuple[int, ...], path: Path) -> None:
    if str(version) not in map(str, known):
        raise InputError(
            f"{path} has storage format {version}, which this amscluster cannot read. "
            "Upgrade amscluster, or move the file out of the pages folder."
        )


def read_versioned(path: Path, version: int, remedy: str) -> dict[str, Any]:
    try:
        content = dict(read_json(path))
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. {remedy}") from None
    check_format(content.get("format"), (version,), path)
    return content
