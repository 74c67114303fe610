"""What a run remembers of its edits, so that each goes on meaning what it first meant."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from amscluster.run.edits.entries import Edit
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError

_FILE = ".edits.json"
_FORMAT = 1


@dataclass
class Ledger:
    # By an edit's key. A target is None once a refit has left it with no clear successor.
    targets: dict[str, int | None] = field(default_factory=dict)
    documents: dict[str, int] = field(default_factory=dict)  # a moved one's digest
    added: dict[str, Any] = field(default_factory=dict)  # a keyword topic and its claim
    # By level, the ids that keyword topics have had. Topics that are found pass them over.
    reserved: dict[str, list[int]] = field(default_factory=lambda: {"topic": [], "subtopic": []})

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        try:
            content = read_json(folder / _FILE)
            if content.pop("format") != _FORMAT:
                raise ValueError("another format")
            return cls(**content)
        except FileNotFoundError:
            return cls()
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder / _FILE} is damaged ({error}). Delete it, and check your edits' numbers."
            ) from None

    def knows(self, edit: Edit) -> bool:
        """Whether what the edit means was settled by an earlier command."""
        if edit.action == "add":
            return edit.key() in self.added
        has_document = edit.action != "move" or edit.key() in self.documents
        return has_document and all(edit.key(target) in self.targets for target in edit.targets)

    def reword(self, edit: Edit, written: Edit) -> None:
        """Know a new edit by the words in which it goes into the file."""
        if edit.action == "move":
            self.documents[written.key()] = self.documents[edit.key()]
        for target in written.targets if edit.action != "add" else ():
            self.targets.setdefault(written.key(target), target.node[1])

    def forget_others(self, edits: list[Edit]) -> None:
        """An edit that is made again later should mean what it says then."""
        for kept in (self.targets, self.documents, self.added):
            for key in _unused(kept, edits):
                del kept[key]

    def check_reworded(self, edits: list[Edit]) -> None:
        """An edit that was changed may still have a bare number from before a refit."""
        outdated = {
            number
            for key in _unused(self.targets, edits)
            if (number := key.partition(" in ")[0]).lstrip("s") != str(self.targets[key])
        }
        for edit in (edit for edit in edits if edit.action != "add"):
            for target in (target for target in edit.targets if target.name is None):
                if str(target) in outdated and edit.key(target) not in self.targets:
                    raise InputError(
                        f"{edit.place}: {target} meant another {target.node[0]} before the refit, "
                        "so this changed edit is unclear. Delete it, and make it again with the "
                        "options of `amscluster edit`."
                    )

    def write(self, folder: Path) -> None:
        if self != Ledger():
            write_json(folder / _FILE, {"format": _FORMAT, **asdict(self)})


def _unused(kept: dict[str, Any], edits: list[Edit]) -> set[str]:
    used = (edit.key(target) for edit in edits for target in (None, *edit.targets))
    return set(kept).difference(used) if kept else set()
