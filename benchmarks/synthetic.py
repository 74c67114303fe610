"""Synthetic corpora of any size: real sentences, recombined within their category."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from timing import data_folder

from amscluster.util.atomic import atomic

_SENTENCE = re.compile(r"[^。！？\n]{4,}[。！？]?")
_BATCH = 2000
_A_DAY = 1000  # documents
_FIRST_DAY = np.datetime64("2020-01-01")


def synthetic_corpus(documents: int, after: int = 0) -> Path:
    """A Parquet file, made once. Each document has as many sentences as one of sogou9's.

    Its ids and dates carry on from those of a corpus of `after` documents.
    """
    name = f"amscluster-benchmarks/articles{after}+{documents}.parquet"
    path = Path(tempfile.gettempdir()) / name
    if path.exists():
        return path
    real = pq.read_table(data_folder() / "corpora/sogou9.parquet").to_pydict()
    pools, lengths = defaultdict(list), []
    for text, label in zip(real["text"], real["label"], strict=True):
        found = _SENTENCE.findall(text)
        pools[label] += found
        lengths.append(max(1, len(found)))
    sentences = pa.array([sentence for pool in pools.values() for sentence in pool])
    sizes = np.array([len(pool) for pool in pools.values()])
    rng = np.random.default_rng(after + documents)
    schema = pa.schema(dict.fromkeys(("id", "label", "text"), pa.string()) | {"date": pa.date32()})
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema) as writer:
        for first in range(0, documents, _BATCH):
            ids = after + np.arange(first, min(documents, first + _BATCH))
            labels, counts = rng.integers(len(pools), size=len(ids)), rng.choice(lengths, len(ids))
            owners = np.repeat(labels, counts)
            drawn = sentences.take((sizes.cumsum() - sizes)[owners] + rng.integers(sizes[owners]))
            texts = pc.binary_join(pa.ListArray.from_arrays([0, *counts.cumsum()], drawn), "")
            dates = _FIRST_DAY + ids // _A_DAY
            columns = [ids.astype(str), np.array(list(pools))[labels], texts, dates]
            writer.write_table(pa.table(columns, schema=schema))
    return path
