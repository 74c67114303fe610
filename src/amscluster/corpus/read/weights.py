"""A table's column of counts, such as comments or reads, as people and sites write them."""

import math
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.log import log
from amscluster.util.arrays import as_text, blank_to_null

_UNITS = {"": 1, "k": 1e3, "千": 1e3, "w": 1e4, "万": 1e4, "萬": 1e4, "十万": 1e5, "m": 1e6}
_UNITS |= {"百万": 1e6, "千万": 1e7, "亿": 1e8, "億": 1e8, "b": 1e9}
_UNITS |= {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_GROUPED = r"[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?"
_POINT_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?\+?$")
_BLANK = re.compile(r"(?i)nan|n/?a|null|none|[-—/]+|无")
# Words may stand around the number, as in 阅读 10万+ or "12 comments".
_COUNT = re.compile(
    rf"[^\d−#-]{{0,12}}?(?:(?P<grouped>{_GROUPED})|(?P<plain>\d*[.,]?\d+(?:e[-+]?\d+)?))"
    rf" ?(?P<unit>{'|'.join(sorted(_UNITS, key=len, reverse=True))})(?![a-z])\D{{0,12}}"
)


class WeightColumn:
    """The reader of one file's column of weights, which it is given batch by batch."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._has_warned = False

    def read(self, column: pa.ChunkedArray) -> pa.Array:
        """The counts, null where a cell is empty or holds none."""
        coded = pc.dictionary_encode(blank_to_null(as_text(column)))
        texts = coded.dictionary.to_pylist()
        # Counts are whole, so 1.234 is a thousand and more unless another value has decimals.
        if all(_POINT_GROUPED.search(text) for text in texts if "." in text):
            texts = [text.replace(".", "") for text in texts]
        counts = [*map(parse_count, texts)]
        unread = [
            t for t, n in zip(texts, counts, strict=True) if n is None and not _BLANK.fullmatch(t)
        ]
        if unread and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%s: %r is not a count such as 1,234 or 1.2万, so it and others like it give no "
                "weight.",
                self._place,
                unread[0][:40],
            )
        return pa.array(counts, pa.float64()).take(coded.indices)


def parse_count(text: str) -> float | None:
    """The number in 1,234, 1.2万, 10万+ or 3.5k. A negative number is no count."""
    found = _COUNT.fullmatch(unicodedata.normalize("NFKC", text[:60]).casefold())
    if not found:
        return None
    digits = re.sub("[, ']", "", found["grouped"] or found["plain"].replace(",", "."))
    count = round(float(digits) * _UNITS[found["unit"]], 9)
    return count if math.isfinite(count) else None
