"""Cleaning and segmenting on all cores. Workers import this module, so it stays free of Numba."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.stories.signature import signed
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import Counts, Tokens, merge_counts, tokenise
from amscluster.text.options import TextOptions
from amscluster.text.reprints import sketches
from amscluster.topics.documents import WORTH_PROCESSES, cost, cut, strings
from amscluster.topics.sample import draw_sample
from amscluster.topics.settings import FitSettings
from amscluster.util.parallel import helpers, thread_count
from amscluster.util.progress import SILENT, Progress

_TITLE_WEIGHT = 3  # a word in a title counts as this many in the body
_NOTICE_LENGTH, _OPENING_LENGTH = 80, 200
_ENOUGH = 4000  # documents to learn the boilerplate from, or half the sample if that is more


@dataclass(frozen=True)
class Segmented:
    """Some documents, cleaned, and their tokens."""

    documents: pa.Table
    tokens: Tokens

    def counts(self) -> Counts:
        return self.tokens.counts(_TITLE_WEIGHT)


@dataclass(frozen=True)
class CountedSample:
    cleaner: Cleaner
    documents: pa.Table  # as `count_piece` leaves them, with their `occurrences`
    counts: Counts
    sketches: np.ndarray  # for reprints


def learn_cleaner(sample: pa.Table, options: TextOptions) -> Cleaner:
    sample = sample[: max(_ENOUGH, len(sample) // 2)]
    return Cleaner.learn(strings(sample, "title"), strings(sample, "text"), options)


def clean(cleaner: Cleaner, documents: pa.Table) -> pa.Table:
    """With the cleaned `title` and `text`, `had_markup`, and as `notice` the start of the longest
    passage that went. Documents that have been through this stay as they are."""
    if "notice" in documents.column_names:
        return documents
    left = cleaner.clean(strings(documents, "title"), strings(documents, "text"))
    notices = [max(each, key=len)[:_NOTICE_LENGTH] if each else None for each in left.boilerplate]
    columns = {
        "title": pa.array(left.titles, pa.large_string()),
        "text": pa.array(left.bodies, pa.large_string()),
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
) -> CountedSample:
    progress.start("Sampling", total)
    sample = draw_sample(documents, settings.sample_size, settings.seed, progress)
    progress.start("Segmenting", len(sample))
    options = settings.options
    parts, rehearsal = [], (Cleaner(options), sample.take([0]))
    with helpers(_count_pair, rehearsal, cost(sample) >= WORTH_PROCESSES) as count:
        cleaner = learn_cleaner(sample, options)
        for part in count((cleaner, piece) for piece in cut(sample, thread_count())):
            parts.append(part)
            progress.advance(len(part[0]))
    cleaned, counts, sketched = zip(*parts, strict=True)
    return CountedSample(
        cleaner, pa.concat_tables(cleaned), merge_counts(counts), np.vstack(sketched)
    )


def _count_pair(pair: tuple[Cleaner, pa.Table]) -> tuple[pa.Table, Counts, np.ndarray]:
    return count_piece(*pair)


def count_piece(cleaner: Cleaner, piece: pa.Table) -> tuple[pa.Table, Counts, np.ndarray]:
    """The cleaned documents with their signatures for stories, their counts and their sketches."""
    segmented = segment(cleaner, piece)
    sketched = sketches(segmented.tokens)
    return signed(segmented.documents, segmented.tokens, sketched), segmented.counts(), sketched


def text_facts(documents: pa.Table) -> dict[str, pa.ChunkedArray]:
    """What a run keeps of counted documents, whatever their topics."""
    return {
        "hash": documents["hash"],
        "opening": pc.utf8_slice_codeunits(documents["text"], 0, _OPENING_LENGTH),
        "had_markup": documents["had_markup"],
        "notice": documents["notice"],
        "title": pc.utf8_slice_codeunits(documents["title"], 0, _OPENING_LENGTH),
        "terms": documents["terms"],
        "sketch": documents["sketch"],
    }
