"""How often each of a run's documents has each of the user's keywords."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.stories.signature import as_rows, term_numbers, term_part
from amscluster.text.count import tokenise
from amscluster.text.normalise import normalise
from amscluster.text.options import TextOptions
from amscluster.util.parallel import map_threads

_COUNTS = {"title": 3, "text": 1}
_SHORT = 200  # characters that every document is taken to have more
_STEM = 5  # a word of so many letters also stands for those that start with it
_TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def mentions(
    texts: Iterable[pa.Table], terms: pa.ChunkedArray, keywords: Sequence[str], options: TextOptions
) -> np.ndarray:
    """Documents by keywords: the log of the count, and somewhat less in a long document."""
    patterns = [_pattern(keyword) for keyword in keywords]
    blocks = [np.zeros((0, len(keywords) + 1)), *(_counted(table, patterns) for table in texts)]
    counts, lengths = np.split(np.vstack(blocks), [-1], axis=1)
    # Signatures are of the cleaned text, so they know a word in any spelling.
    signatures = term_part(as_rows(terms, np.uint32))
    for column, keyword in enumerate(keywords):
        if len(numbers := term_numbers(tokenise([keyword], options))):
            found = [(signatures == term).any(axis=1) for term in numbers]
            counts[:, column] = np.maximum(counts[:, column], np.all(found, axis=0))
    return (np.log1p(counts) / (lengths + _SHORT) ** 0.25).astype(np.float32)


def _counted(table: pa.Table, patterns: list[str]) -> np.ndarray:
    """A column for each pattern, and a last one for the length."""
    texts = {name: table[name].fill_null("") for name in _COUNTS}

    def count(pattern: str) -> np.ndarray:
        found = (pc.count_substring_regex(texts[name], pattern).to_numpy() for name in _COUNTS)
        return np.dot(list(_COUNTS.values()), list(found))

    return np.column_stack([*map_threads(count, patterns), pc.utf8_length(texts["text"])])


def _pattern(keyword: str) -> str:
    plain = normalise(keyword).strip()
    forms = {keyword, plain, plain.translate(_TO_FULL_WIDTH)} - {""}
    return "(?i)" + "|".join(map(_as_a_word, sorted(forms)))


def _as_a_word(form: str) -> str:
    start = r"\b" if re.match(r"(?a)\w", form) else ""
    end = r"s?\b" if re.search(r"(?a)\w$", form) and len(form) < _STEM else ""
    return start + r"[\s-]*".join(map(re.escape, form.split())) + end
