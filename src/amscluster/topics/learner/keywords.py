"""Examples from keywords: the documents in whose neighbourhoods a class's keywords are common."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.stories.signature import as_rows, term_numbers, term_part
from amscluster.text.count import TITLE_WEIGHT, tokenise
from amscluster.text.normalise import normalise
from amscluster.text.options import TextOptions
from amscluster.topics.learner.graph import DocumentGraph, Examples
from amscluster.util.parallel import map_threads

_COUNTS = {"title": TITLE_WEIGHT, "text": 1}
_SHORT = 200  # characters that every document is taken to have more
_STEM = 5  # a word of so many letters also stands for those that start with it
_TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_SMOOTHING = 0.7, 3
_FLOOR = 0.3  # added to each keyword's lift, so that one which is missing does not veto the others
_PEAK = 20  # documents that show how high a class's scores go
_SHARE, _FEWEST, _MOST = 0.4, 3, 100  # of the documents that mention a class, taken as examples


def keyword_examples(
    graph: DocumentGraph, uses: Sequence[np.ndarray], taken: np.ndarray
) -> Examples:
    """The surest documents of each class, whose `uses` are the `mentions` of its keywords.

    A class whose keywords no document has gets none. The rows `taken` are never chosen.
    """
    scores = np.column_stack([_keyword_scores(graph, each) for each in uses])
    ranked = np.sort(np.column_stack([scores, np.zeros(len(graph))]), axis=1)
    leads = scores - np.where(scores == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    is_free, chosen = np.ones(len(graph), bool), {}
    is_free[taken] = False
    # The rarest class chooses first, so that it is not left without a document.
    for number in np.argsort([each.any(axis=1).sum() for each in uses], kind="stable").tolist():
        rows = np.flatnonzero(uses[number].any(axis=1) & is_free)
        ahead = np.count_nonzero(leads[rows, number] >= 0)
        count = np.clip(int(_SHARE * ahead), np.clip(ahead, 1, _FEWEST), _MOST)
        chosen[number] = rows[np.argsort(-leads[rows, number], kind="stable")[:count]]
        is_free[chosen[number]] = False
    classes = np.repeat([*chosen], [len(rows) for rows in chosen.values()])
    return Examples(np.concatenate([*chosen.values()]), classes)


def _keyword_scores(graph: DocumentGraph, uses: np.ndarray) -> np.ndarray:
    """The geometric mean of the keywords' lifts, which no single one can carry. Its peak is 1."""
    uses = uses[:, uses.any(axis=0)]
    if not uses.size:
        return np.zeros(len(graph))
    lifts = graph.smoothed(uses / uses.mean(axis=0), *_SMOOTHING)
    scores = np.exp(np.log(lifts + _FLOOR).mean(axis=1)) - _FLOOR
    return scores / np.sort(scores)[-_PEAK:].mean()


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
