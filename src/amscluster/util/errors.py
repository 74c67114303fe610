"""The error that commands show without a traceback, and checks that raise it."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """A problem that the user can mend; the message names the file, row or key, and the fix."""


MISTAKES = (InputError, OSError, MemoryError)  # the user's or the machine's, not ours


def describe_failure(error: BaseException) -> str:
    """A user's mistake or the machine's, in words that are safe to print."""
    if isinstance(error, MemoryError):
        return "Out of memory. Give the job more, or lower sample_size."
    return "\n".join(map(printable, str(error).split("\n")))


def printable(text: str) -> str:
    """The text with spaces for control characters, which a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in text)


def check_counts(least: int = 1, **values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}: choose one of {', '.join(choices)}.")
