"""What a correction can say."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from amscluster.util.errors import InputError

MAX_LISTED = 500  # keywords of a topic, or topics of a merger
TOO_LONG_A_LIST = f"a list may have {MAX_LISTED} items at most."
_LONGEST_NAME = 200  # or keyword
_MAX_ID = 99_999  # of an added topic; some arrays are as long as the last id
_TARGET = re.compile(r"(?is)\s*+(s|sub(?:topic)?)?[\s:]*(\d{1,9})\s*+(?:[(（](.*)[)）])?\s*")
_COMMAS = re.compile("[,，、;；]")
# Each action's further keys: those that it needs, and those that it may have.
_KEYS = {
    "rename": ({"to"}, set[str]()),
    "merge": (set[str](), set[str]()),
    "move": ({"to"}, set[str]()),
    "add": ({"keywords"}, {"ids", "updates"}),
}

Level = Literal["topic", "subtopic"]
Node = tuple[Level, int]


@dataclass(frozen=True)
class Target:
    """A topic or a subtopic, perhaps with the name that the fit gave it."""

    node: Node
    name: str | None = None

    @classmethod
    def read(cls, text: object) -> "Target":
        if not (match := _TARGET.fullmatch(str(text))):
            raise InputError(
                f"{str(text)[:40]!r} is neither a topic, such as 3, nor a subtopic, such as s12."
            )
        return cls(("subtopic" if match[1] else "topic", int(match[2])), match[3])

    def __str__(self) -> str:
        number = f"{'s' * (self.node[0] == 'subtopic')}{self.node[1]}"
        return number if self.name is None else f"{number} ({self.name})"


@dataclass(frozen=True)
class Edit:
    place: str  # where the user said it, for messages
    action: str
    targets: list[Target]  # for `add`, the ids that it takes
    text: str = ""  # a name, or a document's id
    keywords: tuple[str, ...] = ()
    updates: int | None = None  # how many the run had had when a topic was added
    in_file: bool = False  # and so perhaps older than the fit, unlike one that is made just now

    @classmethod
    def read(cls, place: str, entry: Any) -> "Edit":
        """From an entry of edits.yaml."""
        try:
            return cls._read(place, entry)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    @classmethod
    def _read(cls, place: str, entry: Any) -> "Edit":
        said = {str(k).lower(): v for k, v in entry.items()} if isinstance(entry, dict) else {}
        actions = [key for key in said if key in _KEYS]
        if len(actions) != 1:
            raise InputError(f"an edit starts with one of {', '.join(_KEYS)}, and a colon.")
        action, subject = actions[0], said.pop(actions[0])
        needed, optional = _KEYS[action]
        for key in sorted(needed - set(said)):
            raise InputError(f"{action} needs `{key}:`.")
        for key in sorted(set(said) - needed - optional):
            raise InputError(f"{action} takes no `{key:.40}:`.")
        if action == "rename":
            return cls(place, action, [Target.read(subject)], _name(said["to"]))
        if action == "move":
            return cls(place, action, [Target.read(said["to"])], _text(subject))
        if action == "merge":
            targets = [*map(Target.read, _listed(subject))]
            if len({target.node for target in targets}) < max(len(targets), 2):
                raise InputError("merge needs two or more different topics.")
            return cls(place, action, targets)
        ids = [*map(Target.read, _listed(said.get("ids", [])))]
        if ids and [target.node[0] for target in ids] != ["topic", "subtopic"]:
            raise InputError("ids are a topic's and its subtopic's, such as [9, s40].")
        if any(target.node[1] > _MAX_ID for target in ids):
            raise InputError(f"ids go up to {_MAX_ID:,}. Leave out `ids:`.")
        if not (keywords := _listed(said["keywords"])):
            raise InputError("add needs one keyword or more.")
        if max(map(len, keywords)) > _LONGEST_NAME:
            raise InputError(f"a keyword may have {_LONGEST_NAME} characters at most.")
        if not re.fullmatch(r"\d{1,9}", updates := str(said.get("updates", 0))):
            raise InputError("updates is the number of updates before the topic was added.")
        count = int(updates) if "updates" in said else None
        return cls(place, action, ids, _name(subject), tuple(keywords), count)

    def entry(self) -> dict[str, Any]:
        targets = [*map(str, self.targets)]
        if self.action == "add":
            entry = {"add": self.text, "keywords": [*self.keywords]}
            return entry | ({"ids": targets, "updates": self.updates} if targets else {})
        if self.action == "merge":
            return {"merge": targets}
        first, second = (
            (targets[0], self.text) if self.action == "rename" else (self.text, targets[0])
        )
        return {self.action: first, "to": second}

    def key(self, target: Target | None = None) -> str:
        """By which the run remembers what this edit, or one of its targets, meant."""
        if target and target.name is not None:
            return str(target)
        if self.action == "add":
            return json.dumps([self.text, *self.keywords], ensure_ascii=False)
        return f"{target or 'document'} {'in' if self.in_file else 'from'} {self._said}"

    @cached_property
    def _said(self) -> str:
        return json.dumps(self.entry(), ensure_ascii=False)


def _text(value: Any) -> str:
    if isinstance(value, dict | list | None) or not str(value).strip():
        raise InputError(f"expected some text, not {value!r:.40}.")
    return str(value).strip()


def _name(value: Any) -> str:
    if len(name := " ".join(_text(value).split())) > _LONGEST_NAME:
        raise InputError(f"a name may have {_LONGEST_NAME} characters at most.")
    return name


def _listed(value: Any) -> list[str]:
    """A list, or a line with commas, as typed in either language."""
    items = [*map(_text, value)] if isinstance(value, list | tuple) else [_text(value)]
    parts = (p for i in items for p in ([i] if _TARGET.fullmatch(i) else _COMMAS.split(i)))
    if len(listed := [part for part in map(str.strip, parts) if part]) > MAX_LISTED:
        raise InputError(TOO_LONG_A_LIST)
    return listed
