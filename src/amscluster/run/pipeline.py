"""From the archive and a model to a run's stored results: the fit's part, and each update's."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from amscluster.run.archive import Archive, first_key
from amscluster.run.index import FOUND_FILE, KINDS
from amscluster.run.storage import KeyedRows, Storage
from amscluster.run.store import Findings, Run, by_key, part_file, part_numbers
from amscluster.stories.windows import Joiner
from amscluster.text.options import TextOptions
from amscluster.topics.changes import TopicChanges, apply_steps
from amscluster.topics.documents import COLUMNS
from amscluster.util.errors import InputError
from amscluster.util.progress import SILENT, Progress

if TYPE_CHECKING:
    from amscluster.topics.model import Model


def up_to_date(
    archive: Archive,
    load_model: Callable[[], "Model"],
    progress: Progress = SILENT,
    load_shown: Callable[[], TopicChanges] = lambda: TopicChanges([]),
) -> Run:
    """The run, once every batch has its results: a new one, and any whose files are damaged.

    The model is loaded only if there is such work. So are the topics as the user was last shown
    them, with the steps of any edits, so that an update does not find the user's own again.
    """
    storage, index, findings = archive.storage, archive.index, Findings.read(archive.storage)
    later = [number for number in index.batches if number > index.fitted]
    parts = sorted({0, *later, *part_numbers(storage)})
    whole = 0
    while (
        whole < len(parts) and parts[whole] in findings.topics and _is_whole(archive, parts[whole])
    ):
        whole += 1
    model = cache(load_model)
    # A part's stories continue those before it, so all that follow a damaged one are made again.
    for number in parts[whole:]:
        delete_part(storage, number)
    for number in parts[whole:]:
        if not number:
            topics = findings.topics.get(0, TopicChanges(model().topics))
            _assign_first_part(archive, model(), topics, findings, progress)
        elif number in later:
            _store_update(archive, model(), load_shown, number, findings, progress)
    if parts[whole:]:
        findings.write(storage)
    return Run(archive, findings)


def start_results(
    archive: Archive,
    model: "Model",
    topics: TopicChanges,
    progress: Progress = SILENT,
    known: pa.Table | None = None,
    searched: Iterable[pa.Table] | None = None,
) -> Run:
    """Replace all results with a new model's. `known` has rows that it has assigned already."""
    forget_results(archive)
    findings = Findings()
    _assign_first_part(archive, model, topics, findings, progress, known, searched)
    findings.write(archive.storage)
    return Run(archive, findings)


def forget_results(archive: Archive) -> None:
    """Make way for the results of a model that covers every batch so far."""
    for number in part_numbers(archive.storage):
        delete_part(archive.storage, number)
    archive.storage.delete(FOUND_FILE)
    archive.index.fitted, archive.index.last_added_nothing = archive.index.latest, False
    archive.save_index()


def delete_part(storage: Storage, number: int) -> None:
    for kind in KINDS:
        storage.delete(part_file(kind, number))


def store_assignments(
    storage: Storage, number: int, keys: np.ndarray, assigned: Iterable[pa.Table]
) -> None:
    """Store a part's assignments, which have a row for each of these keys."""

    def with_keys() -> Iterator[pa.Table]:
        done = 0
        for table in assigned:
            yield table.append_column("key", pa.array(keys[done : done + len(table)]))
            done += len(table)

    storage.write(part_file("assigned", number), with_keys())


def store_first_part(
    storage: Storage,
    keys: np.ndarray,
    dates: pa.ChunkedArray,
    assigned: Iterable[pa.Table],
    options: TextOptions,
    progress: Progress = SILENT,
    searched: Iterable[pa.Table] | None = None,
) -> None:
    """Store the fit's assignments and stories. `searched` has the windows of the story search."""
    progress.start("Assigning", len(keys))
    store_assignments(storage, 0, keys, progress.counting(assigned))
    progress.start("Finding stories")
    if searched is None:
        from amscluster.run.story_search import search_windows  # joining them needs no Numba

        stored = KeyedRows([storage.content(part_file("assigned", 0))], [keys], keys[:0])
        searched = search_windows(dates, stored.take, options)
    joiner = Joiner(len(keys))
    entries = (by_key(joiner.entries(window), keys) for window in searched)
    storage.write(part_file("stories", 0), entries, compress=False)  # hashes do not shrink
    storage.write(part_file("headlines", 0), [by_key(joiner.headlines(), keys)])


def note_first_part(storage: Storage, findings: Findings, topics: TopicChanges) -> None:
    """Enter the fit's topics, and the number of its stories, in the findings."""
    stories = storage.read(part_file("headlines", 0), ["id"])["id"].to_numpy()
    findings.topics[0], findings.story_counts[0] = topics, int(stories.max(initial=-1)) + 1


def _assign_first_part(
    archive: Archive,
    model: "Model",
    topics: TopicChanges,
    findings: Findings,
    progress: Progress,
    known: pa.Table | None = None,
    searched: Iterable[pa.Table] | None = None,
) -> None:
    rows = archive.current(archive.index.fitted)
    assigned = (apply_steps(each, topics.steps) for each in _assigned(model, rows, known))
    dates = rows.read(["date"])["date"] if len(rows) else pa.chunked_array([], pa.date32())
    store_first_part(archive.storage, rows.keys, dates, assigned, model.options, progress, searched)
    note_first_part(archive.storage, findings, topics)


def _store_update(
    archive: Archive,
    model: "Model",
    load_shown: Callable[[], TopicChanges],
    number: int,
    findings: Findings,
    progress: Progress,
) -> None:
    from amscluster.run.story_search import add_stories, replace_lost_headlines
    from amscluster.run.update import find_new_topics

    place = archive.index.batches.index(number)
    storage, rows = archive.storage, archive.current(number).part(slice(place, place + 1))
    known = Run(archive, findings, number - 1).found
    progress.start("Assigning", len(rows))
    assigned = [
        apply_steps(each, known.steps) for each in progress.counting(_assigned(model, rows))
    ]
    store_assignments(storage, number, rows.keys, assigned)
    progress.start("Finding stories")
    add_stories(archive, findings, number, model.options)
    if number not in findings.topics:  # else only its files were lost, and its topics stand
        progress.start("Looking for new subjects")
        findings.topics[number] = find_new_topics(
            Run(archive, findings, number), model, load_shown()
        )
    if steps := findings.topics[number].steps:
        store_assignments(
            storage, number, rows.keys, (apply_steps(each, steps) for each in assigned)
        )
    if len(rows.hidden):
        replace_lost_headlines(Run(archive, findings, number), model.options)


def _assigned(model: "Model", rows: KeyedRows, known: pa.Table | None = None) -> Iterable[pa.Table]:
    return model.assign(rows.tables(COLUMNS), known) if len(rows) else [model.blank()]


def _is_whole(archive: Archive, part: int) -> bool:
    """Whether a part's files open, and cover just the documents that they should."""
    storage, index = archive.storage, archive.index
    try:
        keys, *_ = (storage.read(part_file(kind, part), ["key"])["key"] for kind in KINDS)
    except (FileNotFoundError, InputError, KeyError):
        return False
    if not part:
        return np.array_equal(keys, archive.current(index.fitted).keys)
    if not index.fitted < part <= index.latest:
        return False
    stored = archive.versions.keys
    return np.array_equal(
        keys, stored[slice(*stored.searchsorted([first_key(part), first_key(part + 1)]))]
    )
