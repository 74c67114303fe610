"""A run: the archive's documents, and what the model has made of them.

Results are stored in parts. Part 0 covers the documents that the model was fitted on, and each
later part one update. They name documents by key, and can be made again from the archive and the
model. A `Run` shows the current documents as rows from 0, oldest first.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from amscluster.run.archive import Archive, batch_of, documents
from amscluster.run.index import FORMAT, FOUND_FILE, KINDS, Kind
from amscluster.run.storage import Content, KeyedRows, Storage, read
from amscluster.stories.history import NO_STORY, History
from amscluster.topics.changes import TopicChanges
from amscluster.topics.documents import digests, text_hashes


def part_file(kind: Kind, number: int) -> str:
    return f"{kind}/{number:06}.parquet"


def part_numbers(storage: Storage) -> list[int]:
    """The parts of which some file is stored."""
    stems = {name.split("/")[1].partition(".")[0] for kind in KINDS for name in storage.names(kind)}
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def by_key(table: pa.Table, keys: np.ndarray) -> pa.Table:
    """Entries or headlines as they are stored: rows change when documents leave; keys do not."""
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name in columns.keys() & {"row", "original"}:
        columns[name] = keys[columns[name].to_numpy()]
    return pa.table({"key": columns.pop("row")} | columns)


@dataclass
class Findings:
    """found.json: what each part brought. It outlasts the part's documents."""

    topics: dict[int, TopicChanges] = field(default_factory=dict)
    story_counts: dict[int, int] = field(default_factory=dict)  # the ids in use after each part

    @classmethod
    def read(cls, storage: Storage) -> "Findings":
        """Nothing, if the file is lost or damaged."""
        try:
            parts = {int(n): each for n, each in storage.read_json(FOUND_FILE)["parts"].items()}
            return cls(
                {n: TopicChanges.from_json(each) for n, each in parts.items()},
                {n: int(each["stories"]) for n, each in parts.items()},
            )
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return cls()

    def write(self, storage: Storage) -> None:
        parts: dict[str, Any] = {
            str(number): {"stories": self.story_counts[number], **topics.to_json()}
            for number, topics in sorted(self.topics.items())
        }
        storage.write_json(FOUND_FILE, {"format": FORMAT, "parts": parts})

    def until(self, last: int) -> "Findings":
        return Findings(
            {n: each for n, each in self.topics.items() if n <= last},
            {n: each for n, each in self.story_counts.items() if n <= last},
        )


class Run:
    def __init__(self, archive: Archive, findings: Findings, last: int | None = None) -> None:
        """The run as it stood after the batch `last`. Each part so far must have been stored."""
        self.archive, self.origin = archive, archive.index.origin
        self.fitted = archive.index.fitted
        self.last = max(archive.index.latest if last is None else last, self.fitted)
        self.findings = findings.until(self.last)
        self.parts = [number for number in part_numbers(archive.storage) if number <= self.last]
        self._documents = archive.current(self.last)
        self.keys = self._documents.keys

    def __len__(self) -> int:
        return len(self.keys)

    def until(self, update: int) -> "Run":
        """As it stood after that update; or as it is, if those documents have all been removed."""
        earlier = Run(self.archive, self.findings, min(update, self.last))
        return earlier if len(earlier) else self

    @cached_property
    def updates(self) -> np.ndarray:
        """The update that brought each document, or 0 if the model was fitted on it."""
        batches = batch_of(self.keys)
        return np.where(batches > self.fitted, batches, 0)

    @property
    def latest_update(self) -> int:
        """Its number, or 0 if there has been none since the fit."""
        return self.last if self.last > self.fitted else 0

    @property
    def latest_rows(self) -> range:
        """The documents of the latest update, which are the last."""
        first = self.updates.searchsorted(self.last) if self.latest_update else len(self)
        return range(int(first), len(self))

    def batches(self) -> Iterator[tuple[int, KeyedRows]]:
        """Each batch that still has documents, with its number."""
        for place in range(len(self._documents.contents)):
            if len(rows := self._documents.part(slice(place, place + 1))):
                yield int(batch_of(rows.keys[0])), rows

    @cached_property
    def found(self) -> TopicChanges:
        """The topics of the fit and of every update, before any edit."""
        return sum((each for _, each in sorted(self.findings.topics.items())), TopicChanges([]))

    def columns(self, kind: Literal["documents", "assigned"], names: list[str]) -> pa.Table:
        """These columns for every document."""
        return self._rows(kind).read(names)

    def take(
        self, kind: Literal["documents", "assigned"], rows: np.ndarray, names: list[str]
    ) -> pa.Table:
        """These columns for a few documents, in the order of `rows`."""
        return self._rows(kind).take(rows, names)

    def tables(self, columns: list[str]) -> Iterator[pa.Table]:
        """Every document, a few at a time, with those of `columns` that its batch has."""
        return self._documents.tables(columns)

    def documents(self, ours: list[str] | None = None) -> Iterator[pa.Table]:
        """Every document, with some or all of our columns, and the own columns of any input."""
        return documents(self._documents, ours)

    def digests(self, seed: int) -> np.ndarray:
        """A hash of each document's title and text, the same in any run. `seed` is this one's."""
        return digests(self.columns("assigned", ["hash"])["hash"].to_numpy(), seed)

    @cached_property
    def earlier_digests(self) -> set[tuple[str, int]]:
        """The id and the digest of each version of a document that a revision has replaced."""
        versions = self.archive.versions
        rows = np.flatnonzero(np.isin(versions.keys, self._documents.hidden))
        replaced = versions.take(rows, ["id", "title", "text"])
        return set(zip(replaced["id"].to_pylist(), text_hashes(replaced, 0).tolist(), strict=True))

    @cached_property
    def history(self) -> History:
        """The entries of all its stories."""
        return self.history_before(self.last + 1)

    def history_before(self, part: int) -> History:
        contents = [self._content("stories", number) for number in self.parts if number < part]
        count = max((n for at, n in self.findings.story_counts.items() if at < part), default=0)
        return History(contents, self.keys[self.updates < part], count)

    @cached_property
    def stories(self) -> np.ndarray:
        """Each document's story. One that is left alone in its story has none."""
        stories = self.history.stories
        return np.where(np.bincount(stories + 1)[stories + 1] > 1, stories, NO_STORY)

    def headlines(self) -> pa.Table:
        """By `id`, each story's `name`, `keywords`, the `row` that it is named after, and `added`.

        The last headline counts that was taken from a current document.
        """
        table = pa.concat_tables(read(self._content("headlines", n)) for n in self.parts)
        keys, ids = table["key"].to_numpy(), table["id"].to_numpy()
        usable = np.flatnonzero(np.isin(keys, self.keys) & np.isin(ids, self.stories))[::-1]
        chosen = usable[np.unique(ids[usable], return_index=True)[1]]
        parts, counts = np.array(sorted(self.findings.story_counts.items())).T
        added = parts[np.maximum.accumulate(counts).searchsorted(ids[chosen], "right")]
        table = (
            table.drop_columns("key")
            .take(chosen)
            .append_column("added", pa.array(added, pa.int32()))
        )
        return table.append_column("row", pa.array(self.keys.searchsorted(keys[chosen])))

    def _rows(self, kind: Literal["documents", "assigned"]) -> KeyedRows:
        return self._documents if kind == "documents" else self._assigned

    @cached_property
    def _assigned(self) -> KeyedRows:
        contents = [self._content("assigned", number) for number in self.parts]
        return KeyedRows.of(contents, self._documents.hidden)

    def _content(self, kind: Kind, number: int) -> Content:
        return self.archive.storage.content(part_file(kind, number))
