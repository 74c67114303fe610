"""A table's column of dates."""

import datetime
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.dates import DAY_AND_MONTH, parse_date
from amscluster.corpus.log import log
from amscluster.util.arrays import as_text, blank_to_null

# Unless the zone has minutes too, they change no date. Without them, few values are distinct.
_MINUTES = r"([ T]\d\d?:)[0-5]\d(?::[\d.]+)?( ?(?:Z|GMT|UTC)?(?:[-+]\d\d:?00)?)$"
_YEARS = range(1600, 2100)  # a stored date outside them is a placeholder, or in the wrong unit
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class DateColumn:
    """Reads a column batch by batch, learning whether it puts the day or the month first."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._day_first: bool | None = None
        self._warned = False

    def read(self, column: pa.ChunkedArray) -> pa.Array:
        if pa.types.is_timestamp(column.type) and column.type.tz:
            column = column.cast(pa.timestamp(column.type.unit, "+08:00"))
        if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            column = column.cast(pa.date32(), safe=False)
            if all(year in _YEARS for year in pc.year(column).drop_null().unique().to_pylist()):
                return column.combine_chunks()
        values = blank_to_null(as_text(column))
        coded = pc.replace_substring_regex(values, _MINUTES, r"\100\2").dictionary_encode()
        texts = coded.dictionary.to_pylist()
        if self._day_first is None:
            pairs = filter(None, map(DAY_AND_MONTH.match, texts))
            orders = {int(p[1]) > 12 for p in pairs if max(int(p[1]), int(p[2])) > 12}
            self._day_first = orders.pop() if len(orders) == 1 else None
        days = [_day(text, self._day_first) for text in texts]
        if None in days and not self._warned:
            self._warned = True
            log.warning(
                "%s: %r is not a whole date that reads only one way, so it and others like it "
                "are left empty. Write dates as 2024-01-31.",
                self._place,
                values[coded.indices.index(days.index(None)).as_py()].as_py()[:40],
            )
        return pa.array(days, pa.date32()).take(coded.indices)


@lru_cache(maxsize=1 << 16)
def _day(text: str, day_first: bool | None) -> datetime.date | None:
    serial = text.partition(".")[0]
    if len(serial) == 5 and serial.isdecimal() and 20_000 < int(serial) < 60_000:
        return _SPREADSHEET_EPOCH + datetime.timedelta(int(serial))
    return parse_date(text, day_first=day_first)
