"""How long steps tell whoever is watching."""

from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Documents = TypeVar("Documents", bound=Sized)


class Progress:
    """A receiver of progress that shows nothing. The command draws bars with a subclass."""

    def start(self, step: str, total: int | None = None) -> None:
        """A step begins, and the one before it is over."""

    def advance(self, done: int) -> None:
        """This many more documents are done."""

    def counting(self, batches: Iterable[Documents]) -> Iterator[Documents]:
        for batch in batches:
            yield batch
            self.advance(len(batch))


SILENT = Progress()
