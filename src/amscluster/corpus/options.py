"""What a user can say about how a source is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Columns and the encoding; whatever is None is recognised from the file."""

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    title_column: str | None = None
    date_column: str | None = None
    encoding: str | None = None
