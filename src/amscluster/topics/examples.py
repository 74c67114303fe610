"""The user's examples of categories: the documents with a value in the column to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.topics.category_file import LONGEST_NAME, name_key
from amscluster.topics.documents import with_hashes
from amscluster.topics.settings import MAX_CLUSTERS, FitSettings
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError

_MISSING = ("", "-", "na", "n/a", "#n/a", "nan", "null")  # as programs write an empty cell


@dataclass(frozen=True)
class CategoryExamples:
    names: list[str]  # of all categories: those that the settings list, and then the column's
    hashes: np.ndarray  # of the examples' texts, ascending
    classes: np.ndarray  # each one's category, as a place in `names`
    documents: pa.Table | None  # as many as the sample has room for, with their `hash`


def read_examples(
    labelled: Iterable[tuple[pa.Table, pa.ChunkedArray]], settings: FitSettings
) -> CategoryExamples | None:
    """The examples among tables of documents, each with its labels; None without categories."""
    if not (settings.learn_from or settings.categories):
        return None
    names = [*settings.categories]
    numbers = {name_key(name): number for number, name in enumerate(names)}

    def number_of(label: str) -> int:
        if (key := name_key(label)) not in numbers and key not in _MISSING:
            if len(names) == MAX_CLUSTERS or len(label) > LONGEST_NAME:
                raise InputError(
                    f"The column {settings.learn_from!r} holds no categories: it has over "
                    f"{MAX_CLUSTERS} different values, or one of over {LONGEST_NAME} characters."
                )
            numbers[key] = len(names)
            names.append(label.strip())
        return numbers.get(key, -1)

    hashes, classes, documents = [np.zeros(0, np.uint64)], [np.zeros(0, np.int32)], None
    for table, labels in labelled:
        coded = as_text(labels).fill_null("").dictionary_encode()
        own = np.array([*map(number_of, coded.dictionary.to_pylist())], np.int32)[coded.indices]
        if len(found := with_hashes(table.filter(own >= 0), settings.seed)):
            hashes.append(found["hash"].to_numpy())
            classes.append(own[own >= 0])
            found = found.append_column("class", pa.array(classes[-1]))
            both = [found] if documents is None else [documents, found]
            documents = _in_turn(pa.concat_tables(both), settings.sample_size)
    if not names:
        raise InputError(
            f"The column {settings.learn_from!r} is empty. Give a few rows their category there."
        )
    documents = None if documents is None else documents.drop_columns("class")
    return CategoryExamples(names, *_agreed(np.hstack(hashes), np.hstack(classes)), documents)


def _in_turn(examples: pa.Table, limit: int) -> pa.Table:
    """At most `limit` examples, taken from each class in turn so that a rare one loses none."""
    examples = examples.take(np.unique(examples["hash"].to_numpy(), return_index=True)[1])
    classes = examples["class"].to_numpy()
    order = np.argsort(classes, kind="stable")
    turns = np.arange(len(order)) - classes[order].searchsorted(classes[order])
    return examples.take(np.sort(order[np.argsort(turns, kind="stable")[:limit]]))


def _agreed(hashes: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text once. If its copies have different labels, the commonest counts."""
    pairs = pa.table({"hash": hashes, "class": classes}).group_by(["hash", "class"])
    counted = pairs.aggregate([([], "count_all")])
    order = [("hash", "ascending"), ("count_all", "descending"), ("class", "ascending")]
    counted = counted.take(pc.sort_indices(counted, order))
    hashes, first = np.unique(counted["hash"].to_numpy(), return_index=True)
    return hashes, counted["class"].to_numpy()[first]
