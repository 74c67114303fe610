"""Drawing the sample that a model learns from, and cleaning and segmenting documents.

Worker processes import this module, so it stays free of Numba.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.stories.signature import signed
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import TITLE_WEIGHT, Counts, Tokens, merge_counts, tokenise
from amscluster.text.options import TextOptions
from amscluster.text.reprints import fingerprints
from amscluster.topics.documents import WORTH_PROCESSES, cost, cut, lengths, strings, with_hashes
from amscluster.topics.settings import FitSettings
from amscluster.util.errors import InputError
from amscluster.util.parallel import thread_count, worker_map
from amscluster.util.progress import SILENT, Progress

_NOTICE_LENGTH, _OPENING_LENGTH = 80, 200
_ENOUGH = 4000  # documents to learn the boilerplate from, or half the sample if that is more

_SAMPLE_BYTES = 400_000_000


@dataclass(frozen=True)
class Segmented:
    """Some documents, cleaned, and their tokens."""

    documents: pa.Table
    tokens: Tokens

    def counts(self) -> Counts:
        return self.tokens.counts(TITLE_WEIGHT)


@dataclass(frozen=True)
class CountedSample:
    """The documents that a model learns from, cleaned, with their counts of terms."""

    cleaner: Cleaner
    documents: pa.Table  # as `count_piece` leaves them, with their `occurrences`
    counts: Counts
    fingerprints: np.ndarray  # equal for documents with the same sequence of words


def learn_cleaner(sample: pa.Table, options: TextOptions) -> Cleaner:
    sample = sample[: max(_ENOUGH, len(sample) // 2)]
    return Cleaner.learn(strings(sample, "title"), strings(sample, "text"), options)


def clean(cleaner: Cleaner, documents: pa.Table) -> pa.Table:
    """The documents with a cleaned `title` and `text`, a `headline`, `had_markup` and a `notice`.

    The notice is the start of the longest passage of boilerplate that a document lost. Documents
    that have been cleaned already stay as they are.
    """
    if "notice" in documents.column_names:
        return documents
    left = cleaner.clean(strings(documents, "title"), strings(documents, "text"))
    notices = [max(each, key=len)[:_NOTICE_LENGTH] if each else None for each in left.boilerplate]
    columns = {
        "title": pa.array(left.titles, pa.large_string()),
        "text": pa.array(left.bodies, pa.large_string()),
        "headline": pa.array(left.headlines, pa.large_string()),
        "had_markup": pa.array(left.had_markup, pa.bool_()),
        "notice": pa.array(notices, pa.string()),
    }
    return pa.table(dict(zip(documents.column_names, documents.columns, strict=True)) | columns)


def segment(cleaner: Cleaner, documents: pa.Table) -> Segmented:
    cleaned = clean(cleaner, documents)
    titles, bodies = strings(cleaned, "title"), strings(cleaned, "text")
    return Segmented(cleaned, tokenise(bodies, cleaner.options, titles))


def count_terms(cleaner: Cleaner, documents: pa.Table) -> Counts:
    return segment(cleaner, documents).counts()


def count_sample(
    documents: Iterable[pa.Table],
    settings: FitSettings,
    progress: Progress = SILENT,
    total: int | None = None,
    examples: pa.Table | None = None,
) -> CountedSample:
    """Draw the sample, learn its boilerplate, and clean and count its documents.

    `examples` are documents, with their `hash`, that join the sample if it lacks them.
    """
    progress.start("Sampling", total)
    sample = draw_sample(documents, settings.sample_size, settings.seed, progress)
    if examples is not None:
        more = examples.filter(pc.invert(pc.is_in(examples["hash"], sample["hash"])))
        more = more.append_column("occurrences", pa.array(np.ones(len(more), np.int64)))
        sample = pa.concat_tables([sample, more.select(sample.column_names).cast(sample.schema)])
    progress.start("Segmenting", len(sample))
    options = settings.options
    parts, warm_up_item = [], (Cleaner(options), sample.take([0]))
    with worker_map(_count_pair, warm_up_item, cost(sample) >= WORTH_PROCESSES) as count:
        cleaner = learn_cleaner(sample, options)
        for part in count((cleaner, piece) for piece in cut(sample, thread_count())):
            parts.append(part)
            progress.advance(len(part[0]))
    cleaned, counts, prints = zip(*parts, strict=True)
    return CountedSample(
        cleaner, pa.concat_tables(cleaned), merge_counts(counts), np.concatenate(prints)
    )


def _count_pair(pair: tuple[Cleaner, pa.Table]) -> tuple[pa.Table, Counts, np.ndarray]:
    return count_piece(*pair)


def count_piece(cleaner: Cleaner, piece: pa.Table) -> tuple[pa.Table, Counts, np.ndarray]:
    """The cleaned documents with their signatures, and their term counts and fingerprints."""
    segmented = segment(cleaner, piece)
    tokens = segmented.tokens
    return signed(segmented.documents, tokens), segmented.counts(), fingerprints(tokens)


def text_facts(documents: pa.Table) -> dict[str, pa.ChunkedArray]:
    """What a run keeps of counted documents, whatever their topics."""
    return {
        "hash": documents["hash"],
        "opening": pc.utf8_slice_codeunits(documents["text"], 0, _OPENING_LENGTH),
        "had_markup": documents["had_markup"],
        "notice": documents["notice"],
        "title": pc.utf8_slice_codeunits(documents["headline"], 0, _OPENING_LENGTH),
        "terms": documents["terms"],
        "sketch": documents["sketch"],
    }


def draw_sample(tables: Iterable[pa.Table], limit: int, seed: int, progress: Progress) -> pa.Table:
    """The distinct texts with the lowest hashes, in that order, with their `occurrences`."""
    held: list[pa.Table] = []
    ceiling, added_rows, added_bytes = np.iinfo(np.uint64).max, 0, 0
    for piece in (with_hashes(table, seed) for table in tables):
        progress.advance(len(piece))
        piece = piece.filter(piece["hash"].to_numpy() <= ceiling)
        held.append(piece.append_column("occurrences", pa.array(np.ones(len(piece), np.int64))))
        added_rows, added_bytes = added_rows + len(piece), added_bytes + piece.nbytes
        if added_rows > limit or added_bytes > _SAMPLE_BYTES:
            held, added_rows, added_bytes = [_lowest(held, limit)], 0, 0
            if len(held[0]) == limit or lengths(held[0]).sum() >= _SAMPLE_BYTES:
                ceiling = held[0]["hash"][-1].as_py()
    if not sum(map(len, held)):
        raise InputError("There are no documents to cluster.")
    return _lowest(held, limit)


def _lowest(held: list[pa.Table], limit: int) -> pa.Table:
    table = pa.concat_tables(held)
    _, first, which = np.unique(table["hash"].to_numpy(), return_index=True, return_inverse=True)
    occurrences = np.bincount(which, table["occurrences"].to_numpy()).astype(np.int64)
    count = min(limit, np.cumsum(lengths(table)[first]).searchsorted(_SAMPLE_BYTES) + 1)
    table = table.drop_columns("occurrences").take(first[:count])
    return table.append_column("occurrences", pa.array(occurrences[:count]))
