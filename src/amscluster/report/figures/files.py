"""The files of one figure. Standard library only: the workflow plans its jobs with it."""

from pathlib import Path

PRINT_FORMATS = (".pdf", ".svg")


def translation(png: Path) -> Path:
    """The figure in the other language, for the report's readers."""
    return png.parent / "translated" / f"{png.stem}.svg"


def companions(*pngs: str) -> list[str]:
    """What is written along with these figures."""
    return [
        file.as_posix()
        for png in map(Path, pngs)
        for file in (*map(png.with_suffix, PRINT_FORMATS), translation(png))
    ]
