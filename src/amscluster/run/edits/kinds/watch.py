"""The edit that saves a search, for the brief and the report to follow by day."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from amscluster.run.edits.edit import Edit, Entry, read_name, read_text
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.run.edits.editor import Editor

_LONGEST_QUERY, _MAX_BRACKETS = 1000, 50
_QUOTED = re.compile('["“][^"“”]+["”]')


@dataclass(frozen=True)
class Watch(Edit):
    kind, required = "watch", ("for",)
    uses_places = False
    usage, help = "NAME=QUERY", 'follow a search by day, as in 英伟达="英伟达 OR Nvidia"'

    name: str
    query: str

    @classmethod
    def from_entry(cls, place: str, entry: Entry) -> Self:
        query = " ".join(read_text(entry["for"]).split())
        if len(query) > _LONGEST_QUERY or len(re.findall("[(（]", query)) > _MAX_BRACKETS:
            raise InputError(
                f"a search may have {_LONGEST_QUERY:,} characters and {_MAX_BRACKETS} brackets."
            )
        # Nobody looks at a saved search again, so what would quietly find nothing is refused.
        bare = _QUOTED.sub("x", query)
        if slip := re.search(r"(?<=\S )(?:or|not|and|Or|Not|And|或|\|)(?= \S)", bare):
            raise InputError(
                f"write OR, NOT and AND so, in capitals. To find {slip[0]!r}, put it in quotes."
            )
        if re.search(r"^(?:OR|AND)\b|\b(?:OR|AND|NOT)$", bare):
            raise InputError("OR and AND need a word on each side, and NOT one after it.")
        return cls(place, read_name(entry["watch"]), query)

    def entry(self) -> Entry:
        return {"watch": self.name, "for": self.query}

    def completed(self, editor: "Editor") -> Iterator[Edit]:
        yield self

    def apply(self, editor: "Editor") -> None:
        """A watch changes no topic."""


def watches_among(edits: Iterable[Edit]) -> dict[str, str]:
    """Each watch's query by its name. A later one of the same name replaces the earlier."""
    return {edit.name: edit.query for edit in edits if isinstance(edit, Watch)}
