"""What a user can say about how a source is read."""

from dataclasses import dataclass

from amscluster.util.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """Columns and the encoding; whatever is None is recognised from the file."""

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    title_column: str | None = None
    date_column: str | None = None
    encoding: str | None = None


class MissingColumnError(InputError):
    """The source lacks the column that was named for `option`, such as --label-column."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option
