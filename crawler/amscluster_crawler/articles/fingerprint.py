"""Fingerprints of a text's clauses, by which a crawl knows a reprint as soon as it arrives."""

import re
import zlib

import numpy as np

from amscluster_crawler.addresses import hash_key

_SKETCH_SIZE = 16
MIN_SHARED_CLAUSES = 0.6

# What a reprint adds to or changes in its original, on lines of their own.
_CREDIT = re.compile(
    r"^\W{0,3}(原标题|(本文|文章|稿件)?(来源|转载?自)|(责任)?编辑|责编|作者|source|editor)\W.{0,80}$",
    re.M,
)
_CLAUSE = re.compile(r"[^\W_][\w ]*")


def clauses_of(text: str) -> list[str]:
    """The clauses of a normalised text, without spaces and without lines of credits."""
    return [clause.replace(" ", "") for clause in _CLAUSE.findall(_CREDIT.sub("", text))]


def text_key_of(clauses: list[str]) -> int:
    """A hash of a whole text, from its clauses."""
    return hash_key("".join(clauses))


def title_key_of(title: str) -> int | None:
    """A hash of a normalised title's letters and digits, or None if it has none."""
    letters = re.sub(r"\W", "", title)
    return hash_key(letters) if letters else None


def sketch_of(clauses: list[str]) -> bytes:
    """A bottom-k sketch of the clauses: the smallest of their hashes."""
    hashes = sorted({zlib.crc32(clause.encode()) for clause in clauses})[:_SKETCH_SIZE]
    return np.array(hashes, "<u4").tobytes()


def are_alike(sketch: bytes, other: bytes) -> bool:
    """Whether two texts share most clauses, by their sketches' estimate of the Jaccard index."""
    ours, theirs = (set(np.frombuffer(each, "<u4").tolist()) for each in (sketch, other))
    lowest = sorted(ours | theirs)[:_SKETCH_SIZE]
    return len((ours & theirs).intersection(lowest)) / max(len(lowest), 1) >= MIN_SHARED_CLAUSES
