"""The edit that hides junk: topics, subtopics, stories or documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import (
    MAX_LISTED,
    Edit,
    Entry,
    learning_entry,
    option_ids,
    read_ids,
    read_learning,
    read_targets,
    split_at_commas,
    written_list,
)
from amscluster.run.edits.targets import OUT_OF_SIGHT, TARGET, Target

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor, Teaching


@dataclass(frozen=True)
class Hide(Edit):
    """It lists either nodes of the tree or documents. `#17` is a document, where 17 is a topic."""

    kind, optional, document_keys = "hide", ("learn", "updates"), ("hide",)
    usage = "3"
    help = "hide topics, subtopics or stories, or documents as ID,ID or @FILE; '#3' is a document"

    listed: tuple[Target, ...]
    ids: tuple[str, ...]
    learns: bool
    updates: int | None
    may_be_ids: bool = False  # an option's numbers are documents' ids if they are no topics

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        texts = read_ids(entry["hide"])
        if _are_targets(texts):
            return cls(place, read_targets(texts), (), *read_learning(entry), "option" in entry)
        return cls(place, (), texts, *read_learning(entry))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        ids = option_ids(text)
        return {
            "hide": ids if ids == text else as_documents(tuple(ids)),
            "learn": True,
            "option": True,
        }

    def entry(self) -> Entry:
        hidden = written_list(self.listed or as_documents(self.ids))
        return {"hide": hidden} | learning_entry(self.learns, self.updates)

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.listed

    @property
    def documents(self) -> tuple[str, ...]:
        return self.ids

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        edit, numbers = replace(self, updates=editor.updates), tuple(map(str, self.listed))
        is_no_node = any(editor.found_name(each.node) is None for each in self.listed)
        if self.may_be_ids and is_no_node and all(map(editor.documents.id_of, numbers)):
            yield replace(edit, listed=(), ids=numbers)
        elif self.listed:
            listed = tuple(editor.named(self, each) for each in self.listed)
            # Later documents come to a topic by themselves, but a story has an end.
            learns = self.learns and any(each.node[0] == "story" for each in listed)
            yield replace(edit, listed=listed, learns=learns)
        else:
            yield replace(edit, ids=editor.documents.ids_in(self))

    def apply(self, editor: "Editor") -> None:
        rows = editor.rows(self) if self.ids else []
        for node in editor.nodes(self):
            if node[0] == "story":
                rows += editor.story_rows(node[1], self.updates)
            if node not in editor.heirs:  # as a subtopic is, once its topic is hidden
                editor.hide(node)
        teaches: Teaching = "junk" if self.ids else "story"
        editor.place(self, rows, OUT_OF_SIGHT, teaches if self.learns else None, self.updates)


def _are_targets(texts: tuple[str, ...]) -> bool:
    """Whether they all read as topics, subtopics or stories. No topic is written 007."""
    pieces = split_at_commas(texts)
    matches = map(TARGET.fullmatch, pieces)
    return 0 < len(pieces) <= MAX_LISTED and all(m and not re.match("0.", m["id"]) for m in matches)


def as_documents(ids: tuple[str, ...]) -> tuple[str, ...]:
    """The ids in a form that is not read as topics."""
    return tuple(f"#{id}" for id in ids) if _are_targets(ids) else ids
