"""How long steps tell whoever is watching."""


class Progress:
    """Tells no one; the command draws bars with a subclass."""

    def start(self, step: str, total: int | None = None) -> None:
        """A step begins, and the one before it is over."""

    def advance(self, done: int) -> None:
        """This many more documents are done."""


SILENT = Progress()
