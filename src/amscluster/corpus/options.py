"""What a user can say about how a source is read."""

from dataclasses import dataclass

from amscluster.util.errors import InputError

DATE_ORDERS = ("dmy", "mdy")


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices for reading. Whatever is None is recognised from the file."""

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    title_column: str | None = None
    date_column: str | None = None
    encoding: str | None = None
    source_column: str | None = None
    weight_column: str | None = None  # used only when it is named
    date_order: str | None = None  # decides dates that read both ways, such as 03/05/2024

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order must be dmy or mdy, not {self.date_order!r}.")


class EmptyInputError(InputError):
    """The source holds no documents, as an export with a header and no rows does."""


class MissingColumnError(InputError):
    """The source lacks the column that was named for `option`, such as --label-column."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option
