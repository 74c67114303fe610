"""Reading files, pages and tables as documents."""

from amscluster.corpus.read.source import count_hint, read_batches, read_corpus

__all__ = ["count_hint", "read_batches", "read_corpus"]
