"""What every kind of edit has in common, and readers for the values in its entry."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from amscluster.run.edits.targets import LEVELS, TARGET, Node, Target
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor

MAX_LISTED = 500  # keywords of a topic, or topics of a merger
MAX_DOCUMENTS = 100_000  # of one edit
LONGEST_NAME = 200  # or keyword
_MAX_ID = 99_999  # of an added topic; some arrays are as long as the last id
_COMMAS = re.compile("[,，、;；]")

Entry = dict[str, Any]  # an edit as edits.yaml has it, such as {"rename": "3", "to": "体育"}


@dataclass(frozen=True)
class Edit(ABC):
    """One correction. Each kind is a subclass in a module of `kinds/`, where it is found.

    The command line is built from these classes, so their modules import nothing heavy. They
    reach the run through the `Editor`.
    """

    kind: ClassVar[str]  # the entry's first key, and the option's name
    required: ClassVar[tuple[str, ...]] = ()  # the entry's other keys
    optional: ClassVar[tuple[str, ...]] = ()
    document_keys: ClassVar[tuple[str, ...]] = ()  # those that may have a long list of ids
    is_entry: ClassVar[bool] = True  # or else only an option, which stands for other edits
    uses_places: ClassVar[bool] = True  # whether it depends on where the documents are
    usage: ClassVar[str]  # the form of the option's value
    help: ClassVar[str]

    place: str  # where the user said it, for messages

    @classmethod
    @abstractmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        """The edit that an entry with the right keys describes. A mistake raises InputError."""

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        """The entry that the option's value stands for."""
        if not cls.required:
            return {cls.kind: text}
        return dict(zip((cls.kind, cls.required[0]), around_equals(text), strict=True))

    @abstractmethod
    def entry(self) -> Entry:
        """The edit as it is written in edits.yaml."""

    @abstractmethod
    def completed(self, editor: "Editor") -> Iterable["Edit"]:
        """A new edit in the form that goes into the file, with today's meaning spelt out."""

    @abstractmethod
    def apply(self, editor: "Editor") -> None:
        """Make the change, or have the editor note why it cannot be made."""

    @property
    def targets(self) -> tuple[Target, ...]:
        """The existing topics, subtopics or stories that it is about."""
        return ()

    @property
    def documents(self) -> tuple[str, ...]:
        """The ids of the documents that it is about."""
        return ()

    @property
    def new_ids(self) -> tuple[Node, ...] | None:
        """The ids that its entry gives to the topics that it makes. None if it makes none."""
        return None

    @cached_property
    def key(self) -> str:
        """The text under which the run remembers this edit. Stored files depend on it."""
        return json.dumps(self.entry(), ensure_ascii=False)


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Start the message of any mistake with where the user made it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def around_equals(text: str, last: bool = False) -> tuple[str, str]:
    """The two sides of an option's first equals sign, or of its last."""
    if not (match := re.fullmatch(f"(.+{'' if last else '?'})[=＝](.+)", text, re.DOTALL)):
        raise InputError("expected an equals sign, with something on each side.")
    return match[1], match[2]


def read_text(value: Any) -> str:
    if isinstance(value, dict | list | None) or not str(value).strip():
        raise InputError(f"expected some text, not {value!r:.40}.")
    return str(value).strip()


def read_name(value: Any) -> str:
    if len(name := " ".join(read_text(value).split())) > LONGEST_NAME:
        raise InputError(f"a name may have {LONGEST_NAME} characters at most.")
    return name


def read_list(value: Any) -> list[str]:
    """The items of a list, or of a line with commas as typed in either language."""
    items = [*map(read_text, value)] if isinstance(value, list | tuple) else [read_text(value)]
    if len(listed := split_at_commas(items)) > MAX_LISTED:
        raise InputError(f"a list may have {MAX_LISTED} items at most.")
    return listed


def split_at_commas(texts: Iterable[str]) -> list[str]:
    """The texts' pieces. A target is one piece, whatever its name holds."""
    parts = (
        p for text in texts for p in ([text] if TARGET.fullmatch(text) else _COMMAS.split(text))
    )
    return [part for part in map(str.strip, parts) if part]


def read_targets(value: Any) -> tuple[Target, ...]:
    return tuple(map(Target.read, read_list(value)))


def read_ids(value: Any) -> tuple[str, ...]:
    """Documents' ids. Only the run can tell whether a text with commas is one id or several."""
    texts = tuple(map(read_text, value if isinstance(value, list | tuple) else [value]))
    if not 0 < len(texts) <= MAX_DOCUMENTS:
        raise InputError(f"expected the ids of 1 to {MAX_DOCUMENTS:,} documents.")
    return texts


def option_ids(text: str) -> str | list[str]:
    """The ids in an option's value, where @FILE stands for the lines of that file."""
    if not (text.startswith("@") and os.path.isfile(text[1:])):  # noqa: PTH113, for a long text
        return text
    from amscluster.corpus.decode import decode

    lines = decode(Path(text[1:]).read_bytes()).splitlines()
    return [line for line in lines if line.strip()]


def written_list(items: Iterable[object]) -> str | list[str]:
    """The items as an entry has them: a single one stands alone."""
    texts = [*map(str, items)]
    return texts[0] if len(texts) == 1 else texts


def read_learning(entry: Entry) -> tuple[bool, int | None]:
    """Whether other documents follow the edit's own, and the updates before it was made."""
    said = str(entry.get("learn", False)).strip().lower()
    if said not in ("true", "yes", "false", "no"):
        raise InputError("learn is true or false.")
    return said in ("true", "yes"), read_updates(entry)


def learning_entry(learns: bool, updates: int | None) -> Entry:
    return {"learn": True} | ({} if updates is None else {"updates": updates}) if learns else {}


def read_new_ids(entry: Entry) -> tuple[Node, ...]:
    """The ids that an entry gives to the topics that it makes."""
    ids = tuple(target.node for target in read_targets(entry.get("ids", [])))
    if any(level == "story" for level, _ in ids) or len(set(ids)) < len(ids):
        raise InputError("ids are those of different topics and subtopics. Leave out `ids:`.")
    if any(id > _MAX_ID for _, id in ids):
        raise InputError(f"ids go up to {_MAX_ID:,}. Leave out `ids:`.")
    return ids


def written_new_ids(ids: Iterable[Node]) -> list[str]:
    """An entry's `ids`, as `read_new_ids` reads them."""
    return [str(Target(node)) for node in ids]


def read_topic_ids(entry: Entry) -> tuple[Node, ...]:
    """The ids of the one topic that an entry makes and of its subtopic, if it gives them."""
    if (ids := read_new_ids(entry)) and tuple(level for level, _ in ids) != LEVELS:
        raise InputError("ids are a topic's and its subtopic's, such as [9, s40].")
    return ids


def read_updates(entry: Entry) -> int | None:
    """How many updates the run had had when the edit was made, if the entry says."""
    if "updates" not in entry:
        return None
    if not re.fullmatch(r"\d{1,9}", str(entry["updates"])):
        raise InputError("updates is the number of updates before the edit was made.")
    return int(entry["updates"])
