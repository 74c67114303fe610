from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import read_corpus
from amscluster.corpus.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05",
        "2024/3/5 09:30",
        "发布时间：２０２４年3月5日",
        "2024.03.0509:30",
        "20240305",
        "202403050930",
        "5 March 2024",
        "Mar. 5th, 2024",
        "Mon, 04 Mar 2024 20:00:00 GMT",
        "2024-03-04T16:00:00.000Z",
        "2024-03-04T12:00:00-05:00",
        "Tue Mar 05 20:39:33 +0800 2024",
        "Mon Mar 04 20:39:33 +0000 2024",
        "Mon Mar 04 2024 12:00:00 GMT-0500 (Eastern Standard Time)",
        "2024-03-04T21:31:00+05:30",
        "2024-03-05 21:29:59+05:30",
        "20240304T200000Z",
        "5-Mar-24",
        "24年3月5日",
        "1709568000000000",
        "1709568000",
        "1709568000000",
    ],
)
def test_ways_to_write_one_day(save, text):
    assert read_corpus(save("a.csv", f'text,date\na,"{text}"\n'))["date"][0].as_py() == date(
        2024, 3, 5
    )
    assert parse_date(text) == date(2024, 3, 5)


@pytest.mark.parametrize("text", ["", "03/05/2024", "2024-02-30", "3月5日", "昨天", "0", "2024"])
def test_what_is_unsure_is_empty(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    ("other", "expected"),
    [("13/05/2024", date(2024, 5, 3)), ("05/13/2024", date(2024, 3, 5)), ("45000", None)],
)
def test_a_column_shows_its_order(save, caplog, other, expected):
    corpus = read_corpus(save("a.csv", f"text,date\na,03/05/2024\nb,{other}\n"))
    assert corpus["date"][0].as_py() == expected
    assert corpus["date"][1].as_py() in (date(2024, 5, 13), date(2023, 3, 15))
    assert ("03/05/2024" in caplog.text) == (expected is None)


def test_a_stored_time_in_the_wrong_unit_is_left_empty(tmp_path, caplog):
    times = pa.array([1709600000, 1709600000_000], pa.timestamp("s"))
    pq.write_table(pa.table({"text": ["a", "b"], "date": times}), tmp_path / "a.parquet")
    assert read_corpus(tmp_path / "a.parquet")["date"].to_pylist() == [date(2024, 3, 5), None]
    assert "left empty" in caplog.text
