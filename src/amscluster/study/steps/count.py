"""Clean and segment one shard of the corpus, and count its terms."""

from functools import partial
from pathlib import Path

import numpy as np

from amscluster.study.matrices import write_matrix
from amscluster.text.count import merge_counts
from amscluster.text.word_lists import WordFiles
from amscluster.topics.counting import count_terms, draw_sample, learn_cleaner
from amscluster.topics.documents import WORTH_PROCESSES, cost, pieces
from amscluster.util.parallel import stream_processes
from amscluster.util.parquet_files import count_rows, read_tables, shard_rows, take_rows
from amscluster.util.progress import SILENT

_STRETCHES, _STRETCH = 20, 200


def run(corpus: Path, output: Path, words: WordFiles, shard: int = 0, shards: int = 1) -> None:
    # Every shard learns from the same few stretches of rows, so none reads a large corpus whole.
    starts = np.linspace(0, count_rows(corpus), _STRETCHES, endpoint=False, dtype=int)
    rows = np.unique(starts[:, None] + np.arange(_STRETCH))
    sample = draw_sample(take_rows(corpus, rows, ["title", "text"]), len(rows), 0, SILENT)
    cleaner = learn_cleaner(sample, words.read())
    documents = pieces(read_tables(corpus, shard_rows(corpus, shard, shards)), 0)
    parts = stream_processes(partial(count_terms, cleaner), documents, cost, WORTH_PROCESSES)
    write_matrix(output, merge_counts(list(parts)), "count")
