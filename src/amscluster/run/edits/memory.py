"""What a run remembers of its edits, so that each goes on meaning what it first meant."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from amscluster.run.edits.edit import Edit
from amscluster.run.edits.targets import Target
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError

_FILE = ".edits.json"
_FORMAT = 2
# Topics were not renamed in format 1, and keep their names until the edits change.
NAMED_AS_FOUND: dict[str, Any] = {"key": None, "lessons": {}, "topics": [], "steps": []}


def target_key(edit: Edit, target: Target) -> str:
    """A target with a name means the same in every edit. A bare number is known by its edit."""
    return f"{target} in {edit.key}" if target.name is None else str(target)


def documents_key(edit: Edit) -> str:
    return f"document in {edit.key}"


@dataclass
class EditMemory:
    """The content of .edits.json. It holds no document's row, since rows change."""

    # Each target's id today, or None once a refit has left it with no clear successor.
    targets: dict[str, int | None] = field(default_factory=dict)
    # For each edit that names documents, their ids and the digests of their texts.
    documents: dict[str, dict[str, int]] = field(default_factory=dict)
    added: dict[str, Any] = field(default_factory=dict)  # the topics and steps that an edit made
    # By level, the ids that edits have given out. Topics that are found pass them over.
    reserved: dict[str, list[int]] = field(default_factory=lambda: {"topic": [], "subtopic": []})
    # What follows from all the edits together, and is worked out again when any of them changes.
    derived: dict[str, Any] = field(default_factory=dict)
    # The steps that each series of review answers led to, by a digest of all that they depend on.
    refilings: dict[str, Any] = field(default_factory=dict)
    # The names that topics have had by their content, which an exported file may still show.
    former_names: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "EditMemory":
        try:
            content = read_json(folder / _FILE)
            if (form := content.pop("format")) not in (1, _FORMAT):
                raise ValueError("another format")
            if form == 1:  # a move had one document, whose id is in its key
                content["documents"] = {
                    key: {json.loads(key[key.index("{") :])["move"]: digest}
                    for key, digest in content["documents"].items()
                }
                content["derived"] = NAMED_AS_FOUND
            return cls(**content)
        except FileNotFoundError:
            return cls()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder / _FILE} is damaged ({error}). Delete it, and check your edits' numbers."
            ) from None

    def write(self, folder: Path) -> None:
        if self != EditMemory():
            write_json(folder / _FILE, {"format": _FORMAT, **asdict(self)})

    def knows(self, edit: Edit) -> bool:
        """Whether an earlier command has settled what the edit means."""
        return (
            all(target_key(edit, target) in self.targets for target in edit.targets)
            and (not edit.documents or documents_key(edit) in self.documents)
            and (edit.new_ids is None or edit.key in self.added)
        )

    def digests_of(self, edit: Edit) -> list[int]:
        return [*self.documents.get(documents_key(edit), {}).values()]

    def forget_others(self, edits: list[Edit]) -> None:
        """Keep only these edits, so that one which is made again means what it says then."""
        used = _keys(edits)
        for kept in (self.targets, self.documents, self.added):
            for key in kept.keys() - used:
                del kept[key]

    def check_reworded(self, edits: list[Edit]) -> None:
        """Refuse an edit that was changed, and still has a bare number from before a refit."""
        outdated = {
            number
            for key in self.targets.keys() - _keys(edits)
            if (number := key.partition(" in ")[0]).lstrip("story") != str(self.targets[key])
        }
        for edit in edits:
            for target in (target for target in edit.targets if target.name is None):
                if str(target) in outdated and target_key(edit, target) not in self.targets:
                    raise InputError(
                        f"{edit.place}: {target} meant another {target.node[0]} before the refit, "
                        "so this changed edit is unclear. Delete it, and make it again with the "
                        "options of `amscluster edit`."
                    )


def _keys(edits: list[Edit]) -> set[str]:
    keys = {target_key(edit, target) for edit in edits for target in edit.targets}
    return keys.union(*((edit.key, documents_key(edit)) for edit in edits))
