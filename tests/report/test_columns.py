"""The documents' columns, in every file that lists documents."""

from datetime import date

import pandas as pd
import pytest
from commands import amscluster
from report.news import NEWS, assignments, save

SEEN = date(2024, 4, 1)
GIVEN = NEWS[60:70].assign(date="2024/3/5", seen=SEEN)


@pytest.mark.parametrize(
    ("renamed", "options", "own", "day"),
    [
        ({}, [], ["category", "url", "seen"], date(2024, 3, 5)),
        ({"date": "Date", "title": "标题"}, [], ["标题", "category", "Date", "url", "seen"], None),
        (
            {},
            ["--date-column", "seen"],
            ["category", "input_date", "url", "seen"],
            date(2024, 4, 1),
        ),
    ],
)
def test_the_assignments_have_the_date_and_the_title(morning, tmp_path, renamed, options, own, day):
    given, out = save(GIVEN.rename(columns=renamed), tmp_path / "in.csv"), tmp_path / "out"
    amscluster("predict", morning, given, "--out", out, *options)
    table = assignments(out)
    assert table.columns.tolist()[-len(own) - 2 :] == ["date", "title", *own]
    assert set(table.date) == {day or date(2024, 3, 5)}
    assert table.title.tolist() == GIVEN.title.tolist()
    assert pd.read_csv(out / "assignments.csv").columns.tolist() == table.columns.tolist()
