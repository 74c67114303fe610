"""A table's column of dates, read as days and times of day."""

import datetime
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.dates import SHORT_YEAR, Moment, parse_moment, parse_time, possible_orders
from amscluster.corpus.log import log
from amscluster.util.arrays import as_text, blank_to_null

# Unless the zone has minutes too, minutes and seconds change no date. Without them few values are
# distinct, so they are taken off before a value is parsed and added to its time afterwards.
_MINUTES = (
    r"(?P<hour>[ T]\d\d?:)(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:\.\d+)?)?"
    r"(?P<zone> ?(?:Z|GMT|UTC)?(?:[-+]\d\d:?00)?)$"
)
_YEARS = range(1600, 2100)  # a stored date outside them is a placeholder, or in the wrong unit
_SPREADSHEET_EPOCH = datetime.datetime(1899, 12, 30)
_TIME = pa.time32("s")
_ORDER_NAMES = {"dmy": "the day first", "mdy": "the month first"}


class Moments(NamedTuple):
    """The days in a column, and the times of day where they are known."""

    days: pa.Array
    times: pa.Array


class DateColumn:
    """The reader of one file's column of dates, which it is given batch by batch.

    A date such as 03/05/2024 reads both ways. Its order is the one that the file's other dates
    show, or else `order`, or else the one that the files beside it show. `in_file` and `in_folder`
    look for those orders, and are called only when such a date is met.
    """

    def __init__(
        self,
        place: str,
        order: str | None = None,
        in_file: Callable[[], set[str]] = set,
        in_folder: Callable[[], set[str]] = set,
    ) -> None:
        self._place, self._given = place, order
        self._in_file, self._in_folder = in_file, in_folder
        self._orders: set[str] = set()
        self._has_looked = False
        self._warned: set[str] = set()

    @property
    def shown_order(self) -> str | None:
        """The order that the input has shown so far, if it has shown just one."""
        return next(iter(self._orders)) if len(self._orders) == 1 else None

    def read(self, column: pa.ChunkedArray) -> pa.Array:
        """The days alone."""
        return self.moments(column).days

    def moments(self, column: pa.ChunkedArray) -> Moments:
        """The days and the times. Times that are all midnight only pad their dates."""
        days, times = _stored(column) or self._written(column)
        has_times = pc.max(times.cast(pa.int32())).as_py()
        return Moments(days, times if has_times else pa.nulls(len(days), _TIME))

    def _written(self, column: pa.ChunkedArray) -> Moments:
        values = blank_to_null(as_text(column))
        coded = _by_hour(values)
        texts = coded.dictionary.to_pylist()
        order = self._order(texts)
        moments = [_moment(text, order) for text in texts]
        if None in moments:
            self._warn_unread(values[coded.indices.index(moments.index(None)).as_py()].as_py())
        days = pa.array([each and each.day for each in moments], pa.date32()).take(coded.indices)
        times = pa.array([each and each.time_of_day for each in moments], _TIME).take(coded.indices)
        if times.null_count < len(times):
            times = pc.add(times.cast(pa.int32()), _seconds_past_hour(values)).cast(_TIME)
        return Moments(days, times)

    def _order(self, texts: list[str]) -> str | None:
        possible = set(map(possible_orders, texts))
        self._orders |= {orders[0] for orders in possible if len(orders) == 1}
        if not (self._orders or self._has_looked) and max(map(len, possible), default=0) > 1:
            self._has_looked = True
            self._orders = self._in_file() or (set() if self._given else set(self._in_folder()))
        if (shown := self.shown_order) and self._given not in (None, shown):
            self._warn(
                "order",
                f"its dates can only be read with {_ORDER_NAMES[shown]}, so that order is used, "
                f"and not --date-order {self._given}.",
            )
        return shown or self._given

    def _warn_unread(self, text: str) -> None:
        if len(possible_orders(text)) > 1 or SHORT_YEAR.match(text):
            self._warn(
                "ambiguous",
                f"{text[:40]!r} could have the day or the month first, so it and others like it "
                "are left empty. Say which with --date-order dmy or --date-order mdy.",
            )
        else:
            self._warn(
                "unread",
                f"{text[:40]!r} is not a whole date, so it and others like it are left empty. "
                "Write dates as 2024-01-31.",
            )

    def _warn(self, kind: str, message: str) -> None:
        if kind not in self._warned:
            self._warned.add(kind)
            log.warning("%s: %s", self._place, message)


def shown_orders(column: pa.ChunkedArray) -> set[str]:
    """The orders of day and month that some date in the column can only be read in."""
    texts = _by_hour(blank_to_null(as_text(column))).dictionary.to_pylist()
    return {orders[0] for orders in map(possible_orders, texts) if len(orders) == 1}


def read_times(column: pa.ChunkedArray) -> pa.Array:
    """A column that holds only times of day, such as 09:30."""
    coded = as_text(column).dictionary_encode()
    return pa.array(map(parse_time, coded.dictionary.to_pylist()), _TIME).take(coded.indices)


def _stored(column: pa.ChunkedArray) -> Moments | None:
    """The moments of a column whose type is a date or a timestamp, if they are credible."""
    is_timestamp = pa.types.is_timestamp(column.type)
    if not (is_timestamp or pa.types.is_date(column.type)):
        return None
    values = column.combine_chunks()
    if is_timestamp and values.type.tz:
        values = pc.local_timestamp(values.cast(pa.timestamp(values.type.unit, "+08:00")))
    days = values.cast(pa.date32(), safe=False)
    if not all(year in _YEARS for year in pc.year(days).drop_null().unique().to_pylist()):
        return None
    times = values.cast(_TIME, safe=False) if is_timestamp else pa.nulls(len(days), _TIME)
    return Moments(days, times)


def _by_hour(values: pa.Array) -> pa.DictionaryArray:
    return pc.replace_substring_regex(values, _MINUTES, r"\100\4").dictionary_encode()


def _seconds_past_hour(values: pa.Array) -> pa.Array:
    found = pc.extract_regex(values, _MINUTES)
    minutes, seconds = (
        pc.utf8_lpad(pc.struct_field(found, name), 1, "0").cast(pa.int32()).fill_null(0)
        for name in ("minute", "second")
    )
    return pc.add(pc.multiply(minutes, 60), seconds).cast(pa.int32())


@lru_cache(maxsize=1 << 16)
def _moment(text: str, order: str | None) -> Moment | None:
    days, _, fraction = text.partition(".")
    if len(days) == 5 and (days + fraction).isdecimal() and 20_000 < int(days) < 60_000:
        moment = _SPREADSHEET_EPOCH + datetime.timedelta(seconds=round(float(text) * 86_400))
        return Moment(moment.date(), moment.time() if fraction else None)
    return parse_moment(text, order=order)
