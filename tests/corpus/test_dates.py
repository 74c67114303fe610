from datetime import date, time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import read_corpus
from amscluster.corpus.dates import parse_date
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.util.errors import InputError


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


def dates_of(path, **options):
    return read_corpus(path, **options)["date"].to_pylist()


@pytest.mark.parametrize(("order", "day"), [("dmy", date(2024, 5, 3)), ("mdy", date(2024, 3, 5))])
@pytest.mark.parametrize("written", ["03/05/2024", "3/5/24 9:30"])
def test_the_given_order_decides_a_date_that_reads_both_ways(save, caplog, order, day, written):
    path = save("a.csv", f"text,date\na,{written}\n")
    assert dates_of(path, date_order=order) == [day]
    assert not caplog.text
    assert dates_of(path) == [None]
    assert "--date-order" in caplog.text
    with pytest.raises(InputError, match="dmy or mdy"):
        read_corpus(path, date_order="ymd")


@pytest.mark.parametrize("order", [None, "dmy", "mdy"])
def test_the_last_row_of_a_long_file_shows_the_order(save, caplog, order):
    rows = "a,03/05/2024\n" * 4500
    path = save("a.csv", f"A title\n\ntext,date\n{rows}b,13/05/2024\n")
    batches = [*read_batches(path, ReadOptions(date_order=order))]
    assert batches[0].documents["date"][0].as_py() == date(2024, 5, 3)
    assert {batch.date_order for batch in batches} == {"dmy"}
    assert caplog.text.count("above the table") == 1
    assert caplog.text.count("can only be read with the day first") == (order == "mdy")


def test_another_file_of_the_folder_shows_the_order(save):
    folder = save("in/a.csv", "text,date\na,03/05/2024\n").parent
    save("in/b.csv", "text,date\nb,05/13/2024\n")
    assert dates_of(folder) == [date(2024, 3, 5), date(2024, 5, 13)]
    assert next(read_batches(folder, shards=2)).date_order == "mdy"
    save("in/c.csv", "text,date\nc,13/05/2024\nd,01/06/2024\n")
    assert dates_of(folder) == [None, date(2024, 5, 13), date(2024, 5, 13), date(2024, 6, 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05", None),
        ("2024-03-05 00:00:00", None),
        ("2024-03-05 9:07", time(9, 7)),
        ("2024-03-05 00:07:31.250", time(0, 7, 31)),
        ("2024-03-04T20:15:09Z", time(4, 15, 9)),
        ("2024-03-04T21:31:00+05:30", time(0, 1)),
        ("Tue Mar 05 20:39:33 +0800 2024", time(20, 39, 33)),
        ("March 5, 2024 3:05 PM", time(15, 5)),
        ("March 5, 2024 12:05:10 a.m.", time(0, 5, 10)),
        ("2024/3/5 下午 3:05:00", time(15, 5)),
        ("2024年3月5日 9时7分", time(9, 7)),
        ("202403050930", time(9, 30)),
        ("20240305093015", time(9, 30, 15)),
        ("45356.75", time(18)),
        ("1709602215", time(9, 30, 15)),
    ],
)
def test_times_of_day(save, text, expected):
    (row,) = read_corpus(save("a.csv", f'text,date\na,"{text}"\n')).to_pylist()
    assert (row["date"], row["time"]) == (date(2024, 3, 5), expected)


def test_a_stored_instant_and_a_column_of_times(tmp_path, save):
    instants = pa.array([1709602215_500, None], pa.timestamp("ms", "UTC"))
    pq.write_table(pa.table({"text": ["a", "b"], "time": instants}), tmp_path / "a.parquet")
    assert read_corpus(tmp_path / "a.parquet")["time"].to_pylist() == [time(9, 30, 15), None]
    (row,) = read_corpus(save("a.csv", "时间,正文,发布日期\n09:30,a,2024-03-05\n")).to_pylist()
    assert (row["date"], row["time"]) == (date(2024, 3, 5), time(9, 30))
