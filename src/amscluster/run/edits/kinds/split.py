"""The edit that splits a topic in place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, read_new_ids, read_updates, written_new_ids
from amscluster.run.edits.targets import Node, Target
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor

_MAX_PARTS = 50


@dataclass(frozen=True)
class Split(Edit):
    kind, optional = "split", ("into", "ids", "updates")
    usage, help = "3[=N]", "split a topic in place, into N topics or as many as it seems to hold"

    target: Target
    count: int | None
    ids: tuple[Node, ...]  # of the new topics and subtopics; the largest part keeps the old id
    updates: int | None

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        if (target := Target.read(entry["split"])).node[0] != "topic":
            raise InputError(f"only a topic can be split, and not a {target.node[0]}.")
        into = str(entry.get("into", "auto")).strip().lower()
        if into != "auto" and not (re.fullmatch(r"\d\d?", into) and 2 <= int(into) <= _MAX_PARTS):
            raise InputError(f"a topic is split into 2 to {_MAX_PARTS} topics.")
        count = None if into == "auto" else int(into)
        return cls(place, target, count, read_new_ids(entry), read_updates(entry))

    @classmethod
    def option_entry(cls, text: str) -> Entry:
        return dict(zip(("split", "into"), re.split("[=＝]", text, maxsplit=1), strict=False))

    def entry(self) -> Entry:
        ids = written_new_ids(self.ids)
        more = {"into": self.count, "ids": ids or None, "updates": self.updates}
        return {"split": str(self.target)} | {k: v for k, v in more.items() if v is not None}

    @property
    def targets(self) -> tuple[Target, ...]:
        return (self.target,)

    @property
    def new_ids(self) -> tuple[Node, ...]:
        return self.ids

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        from amscluster.run.edits.splitting import learn_split

        edit = replace(self, target=editor.named(self, self.target), updates=editor.updates)
        if learnt := learn_split(editor, edit, self.target.node[1], self.count, edit.updates):
            ids = tuple((topic["level"], topic["id"]) for topic in learnt["topics"])
            edit = replace(edit, count=len(learnt["examples"]), ids=ids)
            editor.memory.added[edit.key] = learnt
        yield edit

    def apply(self, editor: "Editor") -> None:
        from amscluster.run.edits.splitting import apply_split

        if not (nodes := editor.nodes(self)):
            editor.keep_ids(self, self.ids)
        for _, topic in nodes:
            editor.learns_from(self.updates)
            apply_split(editor, self, topic, self.count, self.updates)
