"""The options for reading a table of numbers. This is light enough for `--help` to import."""

from dataclasses import dataclass

MISSING = ("stop", "skip", "fill")


@dataclass(frozen=True)
class TableOptions:
    """The user's choices for reading a table of numbers."""

    id_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] = ()  # the features; by default, every column of measurements
    exclude: tuple[str, ...] = ()
    decimal: str | None = None  # "." or ","; by default, what the cells show
    missing: str = "stop"
