"""The error that commands show without a traceback."""


class InputError(ValueError):
    """A problem that the user can mend; the message names the file, row or key, and the fix."""
