"""How text becomes words. Standard library only, so that the command starts at once."""

from dataclasses import dataclass

SEGMENTERS = ("rjieba", "jieba", "whitespace")
SELECTORS = ("tfidf", "mi", "ig", "chi", "wllr")


@dataclass(frozen=True)
class TextOptions:
    """How text is cut into words.

    It holds word lists and not the files that they came from, so a saved model needs no other file.
    """

    segmenter: str = "rjieba"
    dictionary: tuple[tuple[str, int | None], ...] = ()  # word, frequency
    stop_words: tuple[str, ...] = ()  # beside the built-in Chinese and English ones
    site_words: tuple[str, ...] = ()  # stop words that were learnt from the corpus
