from datetime import date, timedelta

import pyarrow as pa
import pytest

from amscluster.run.results.timeline import timeline as counted


def timeline(days):
    return counted(pa.table({"date": days, "cluster": [0] * len(days)}), [0])


def days(count, start=date(2024, 1, 1)):
    return [start + timedelta(day) for day in range(count)]


@pytest.mark.parametrize("count", [5, 75])
@pytest.mark.parametrize("slips", [[date(1970, 1, 1)], [date(1900, 1, 1), date(1970, 1, 1)] * 30])
def test_dates_that_stand_for_none_are_left_out_of_the_timeline(count, slips):
    assert timeline(days(count) + slips) == timeline(days(count))
    assert timeline(days(count))["unit"] == "day"


def test_so_are_a_few_slips_on_either_side_but_not_another_season():
    assert timeline([*days(75), date(2004, 1, 5), date(2042, 1, 5)]) == timeline(days(75))
    history = timeline(days(75) + days(20, date(2004, 1, 5)))
    assert sum(count for (count,) in history["counts"]) == 95
