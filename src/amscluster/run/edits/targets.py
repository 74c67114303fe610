"""How an edit names a topic, a subtopic or a story: 3, s12, story7, or `3 (its found name)`."""

import re
from dataclasses import dataclass
from typing import Literal

from amscluster.topics.summary import HIDDEN
from amscluster.util.errors import InputError

Level = Literal["topic", "subtopic", "story"]
Node = tuple[Level, int]  # a place in the tree of topics

LEVELS: tuple[Level, ...] = ("topic", "subtopic")  # those that a model has
OUT_OF_SIGHT: Node = ("topic", HIDDEN)  # where hidden things go
TARGET = re.compile(
    r"(?is)\s*+(?:(?P<story>story|事件)|(?P<subtopic>s|sub(?:topic)?))?[\s:]*(?P<id>\d{1,9})"
    r"\s*+(?:[(（](?P<name>.*)[)）])?\s*"
)
PREFIXES = {"topic": "", "subtopic": "s", "story": "story"}


@dataclass(frozen=True)
class Target:
    """What an edit is about, perhaps with the name under which it was found."""

    node: Node
    name: str | None = None

    @classmethod
    def read(cls, text: object) -> "Target":
        if not (match := TARGET.fullmatch(str(text))):
            raise InputError(
                f"{str(text)[:40]!r} is neither a topic, such as 3, nor a subtopic, such as s12, "
                "nor a story, such as story7."
            )
        level: Level = "story" if match["story"] else "subtopic" if match["subtopic"] else "topic"
        return cls((level, int(match["id"])), match["name"])

    def __str__(self) -> str:
        number = f"{PREFIXES[self.node[0]]}{self.node[1]}"
        return number if self.name is None else f"{number} ({self.name})"
