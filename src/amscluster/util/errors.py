"""The error that commands show without a traceback."""


class InputError(ValueError):
    """A problem that the user can mend; the message names the file, row or key, and the fix."""


MISTAKES = (InputError, OSError, MemoryError)  # the user's or the machine's, not ours


def describe_failure(error: BaseException) -> str:
    """A user's mistake or the machine's, in words that are safe to print."""
    if isinstance(error, MemoryError):
        return "Out of memory. Give the job more, or lower sample_size."
    return "\n".join(map(printable, str(error).split("\n")))


def printable(text: str) -> str:
    """Users' text must not reach a terminal as escape codes."""
    return "".join(each if each.isprintable() else " " for each in text)
