"""The documents' columns, in every file that lists documents."""

from datetime import date, time

import pandas as pd
import pyarrow as pa
import pytest
from commands import amscluster
from report.news import NEWS, assignments, save
from report.page_actions import saved

from amscluster.run import columns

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


def test_one_entry_gives_every_output_a_new_column(visit, copy, tmp_path, monkeypatch):
    desks = [("day", "night")[row % 2] for row in range(len(NEWS))]
    desk = columns.Column("desk", ("Desk", "班次"), lambda edited: pa.array(desks))
    monkeypatch.setattr(columns, "COLUMNS", [*columns.COLUMNS, desk])
    amscluster("edit", copy)
    amscluster("export", copy, "--out", tmp_path / "topics.xlsx")
    sheets = pd.read_excel(tmp_path / "topics.xlsx", None, engine="openpyxl").values()
    workbook = pd.concat(sheet for sheet in sheets if "ID" in sheet).rename(columns=str.lower)
    csv = pd.read_csv(copy / "assignments.csv")
    for table in (assignments(copy), csv, workbook, saved(visit(copy))):
        assert table.sort_values("id").desk.tolist() == desks


@pytest.mark.parametrize(("name", "ours"), [("date", True), ("time", False)])
def test_a_time_of_day_is_kept_and_takes_no_users_name(morning, tmp_path, name, ours):
    given = NEWS[60:70].assign(date="2024/3/5 9:30").rename(columns={"date": name})
    amscluster("predict", morning, save(given, tmp_path / "in.csv"), "--out", tmp_path / "out")
    assert set(assignments(tmp_path / "out").time) == {time(9, 30) if ours else "2024/3/5 9:30"}


def test_hidden_documents_are_marked_in_the_assignments_and_not_on_the_page(visit, copy):
    amscluster("edit", copy, "--hide", 0)
    table = assignments(copy)
    assert 0 < table.hidden.sum() < len(table)
    assert sorted(saved(visit(copy)).id) == sorted(table.id[~table.hidden])
    assert f"hide another {table.hidden.sum()} documents" in (copy / "report.html").read_text(
        "utf-8"
    )
