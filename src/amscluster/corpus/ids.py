"""Making sure that each id names one document."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster.corpus.log import log
from amscluster.util.errors import InputError

_SEEN = np.dtype([("text", np.uint64), ("day", np.int32), ("position", np.int32)])


def check_unique_ids(ids: pa.ChunkedArray, source: object) -> None:
    """Refuse ids that repeat, naming the first that comes twice."""
    ids = ids.cast(pa.large_string())
    if len(pc.unique(ids)) == len(ids):
        return
    # Codes are given in order of appearance, so the first that falls behind is a repeat.
    codes = ids.combine_chunks().dictionary_encode().indices.to_numpy()
    again = int(np.argmax(codes != np.arange(len(codes))))
    raise _duplicate(source, ids[again].as_py(), codes[again], again)


class SeenIds:
    """The ids of the tables read so far, which decide what becomes of an id that comes again.

    A row whose id and text have come before is dropped, unless it is in another file and has
    another date. An id that another file gave to another document gets this file's name before it,
    and so do all the ids of a file whose first id is such, as when each day's export counts from 1.
    Within one file, an id with two texts is an error, or is numbered if `is_lenient`.
    """

    def __init__(self, is_lenient: bool) -> None:
        self._is_lenient = is_lenient
        # Hashes in a few sorted arrays take 24 bytes a document, a tenth of what a dict would.
        self._levels: list[tuple[np.ndarray, np.ndarray]] = []
        self._count = self.repeats = 0
        self.start_file("", "")

    def start_file(self, path: object, name: str) -> None:
        """Say that the rows from here on are those of this file."""
        self._path, self._name, self._first = path, name, self._count
        self._counts_anew = False

    def add(self, documents: pa.Table) -> tuple[pa.Array, list[int]]:
        """Each row's id, made distinct, and the rows that only repeat an earlier one."""
        seen = np.empty(len(documents), _SEEN)
        seen["text"] = _hashes(documents["text"]) ^ (_hashes(documents["title"]) >> 1)
        seen["day"] = documents["date"].cast(pa.int32()).fill_null(0).to_numpy()
        seen["position"] = np.arange(self._count, self._count + len(seen))
        self._count += len(seen)
        ids, keys = documents["id"].combine_chunks(), _hashes(documents["id"])
        if self._counts_anew or len(np.unique(keys)) < len(keys) or self._has_any(keys):
            return self._add_singly(ids.to_pylist(), seen)
        self._store(keys, seen)
        return ids, []

    def report(self, source: object) -> None:
        """Warn of the rows that were dropped."""
        if self.repeats:
            log.warning(
                "%s: skipped %d row(s) with the id and the text of an earlier row.",
                source,
                self.repeats,
            )

    def _add_singly(self, ids: list[str], seen: np.ndarray) -> tuple[pa.Array, list[int]]:
        added: dict[int, np.void] = {}
        repeats = []
        for row, (given, this) in enumerate(zip(ids, seen, strict=True)):
            in_file, number = f"{self._name}:{given}", this["position"] - self._first
            ids[row] = in_file if self._counts_anew else given
            while True:
                key = xxhash.xxh3_64_intdigest(ids[row].encode())
                if (earlier := added[key] if key in added else self._find(key)) is None:
                    added[key] = this
                    break
                is_this_file = earlier["position"] >= self._first
                same_day = earlier["day"] == this["day"]
                if earlier["text"] == this["text"] and (is_this_file or same_day):
                    repeats.append(row)
                    break
                if not is_this_file and ids[row] == given:
                    ids[row] = in_file
                    self._counts_anew |= bool(number == 0) and given in ("0", "1")
                elif self._is_lenient:
                    ids[row] += f" ({number + 1})"
                else:
                    raise _duplicate(self._path, given, earlier["position"] - self._first, number)
        self._store(np.fromiter(added, np.uint64), np.array([*added.values()], _SEEN))
        self.repeats += len(repeats)
        return pa.array(ids, pa.string()), repeats

    def _has_any(self, keys: np.ndarray) -> bool:
        keys = np.sort(keys)
        return any(
            (known.take(known.searchsorted(keys), mode="clip") == keys).any()
            for known, _ in self._levels
        )

    def _find(self, key: int) -> np.void | None:
        for known, seen in self._levels:
            at = known.searchsorted(np.uint64(key))
            if at < len(known) and known[at] == key:
                return seen[at]
        return None

    def _store(self, keys: np.ndarray, seen: np.ndarray) -> None:
        """Add a level, merged with those that are not much larger, so that levels stay few."""
        while self._levels and len(self._levels[-1][0]) <= 2 * len(keys):
            known, earlier = self._levels.pop()
            keys, seen = np.concatenate([known, keys]), np.concatenate([earlier, seen])
        if len(keys):
            order = keys.argsort(kind="stable")
            self._levels.append((keys[order], seen.take(order)))


def _hashes(column: pa.ChunkedArray) -> np.ndarray:
    if column.null_count == len(column):
        return np.full(len(column), xxhash.xxh3_64_intdigest(b""), np.uint64)
    values = column.fill_null("").cast(pa.large_binary()).combine_chunks()
    _, offsets, data = values.buffers()
    ends = np.frombuffer(offsets, np.int64, len(values) + 1, 8 * values.offset).tolist()
    view = memoryview(data or b"")
    hashes = [xxhash.xxh3_64_intdigest(view[start:end]) for start, end in pairwise(ends)]
    return np.array(hashes, np.uint64)


def _duplicate(source: object, name: str, first: int, again: int) -> InputError:
    return InputError(
        f"{source} has the duplicate id {name!r}, in documents {first + 1} and {again + 1}. "
        "Make the ids unique, or name another column with --id-column."
    )
