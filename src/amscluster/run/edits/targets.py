"""How an edit names a topic or a subtopic: 3, s12, or `3 (its found name)`."""

import re
from dataclasses import dataclass
from typing import Literal

from amscluster.util.errors import InputError

Level = Literal["topic", "subtopic"]
Node = tuple[Level, int]  # a place in the tree of topics

LEVELS: tuple[Level, ...] = ("topic", "subtopic")
TARGET = re.compile(r"(?is)\s*+(s|sub(?:topic)?)?[\s:]*(\d{1,9})\s*+(?:[(（](.*)[)）])?\s*")


@dataclass(frozen=True)
class Target:
    """A topic or a subtopic that an edit is about, perhaps with the name that the fit gave it."""

    node: Node
    name: str | None = None

    @classmethod
    def read(cls, text: object) -> "Target":
        if not (match := TARGET.fullmatch(str(text))):
            raise InputError(
                f"{str(text)[:40]!r} is neither a topic, such as 3, nor a subtopic, such as s12."
            )
        return cls(("subtopic" if match[1] else "topic", int(match[2])), match[3])

    def __str__(self) -> str:
        number = f"{'s' * (self.node[0] == 'subtopic')}{self.node[1]}"
        return number if self.name is None else f"{number} ({self.name})"
