"""Vectors from a sentence-transformers model, cached between runs."""

import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from amscluster.topics.documents import as_lists, strings
from amscluster.topics.settings import model_identity
from amscluster.util.entities import unescape
from amscluster.util.errors import InputError
from amscluster.util.progress import SILENT, Progress

_READ_CHARACTERS = 4000  # models read a few hundred tokens; the rest would only be tokenised
_ENCODED_AT_ONCE = 256


def with_embeddings(
    documents: pa.Table, name: str | None, prompt: str | None = None, progress: Progress = SILENT
) -> pa.Table:
    """Cleaned documents with the model's vectors, or as they are if there is no model.

    The model reads `prompt` before each text. With None it reads its own default, if it has one.
    """
    if name is None:
        return documents
    if "vector" in documents.column_names:
        raise InputError("Give either an embedding model or your own vectors, not both.")
    pairs = zip(strings(documents, "title"), strings(documents, "text"), strict=True)
    openings = (f"{title} {text[:_READ_CHARACTERS]}" for title, text in pairs)
    texts = [" ".join(unescape(text).split()) for text in openings]
    before = "" if prompt is None else prompt + "\n"  # no text has a line break
    keys = [xxhash.xxh3_128_digest((before + text).encode()) for text in texts]
    vectors: dict[bytes, bytes] = {}
    with closing(_open_cache(name)) as store:
        for key in keys:
            vectors.update(store.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
        progress.advance(len(keys) - len(missing))
        by_length = sorted(missing, key=lambda key: (len(missing[key]), key))
        for first in range(0, len(by_length), _ENCODED_AT_ONCE):
            batch = by_length[first : first + _ENCODED_AT_ONCE]
            encoded = _load(name).encode(
                [missing[key] for key in batch], prompt=prompt, show_progress_bar=False
            )
            new = dict(zip(batch, map(bytes, encoded.astype("<f4")), strict=True))
            with store:
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
            vectors.update(new)
            progress.advance(len(batch))
    matrix = np.array([np.frombuffer(vectors[key], "<f4") for key in keys])
    return documents.append_column("vector", as_lists(matrix))


def _open_cache(name: str) -> sqlite3.Connection:
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("AMSCLUSTER_CACHE") or user_cache_path("amscluster"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"vectors-1-{xxhash.xxh3_64_hexdigest(model_identity(name).encode())}.sqlite"
    store = sqlite3.connect(path, timeout=600)
    store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
    return store


@cache
def _load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            "An embedding model needs the embeddings extra. In amscluster's folder, run: "
            'pip install ".[embeddings]"'
        ) from error
    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The embedding model {name!r} is neither a model's folder nor a name that the hub "
            f"serves: {str(error).splitlines()[0]}"
        ) from error
