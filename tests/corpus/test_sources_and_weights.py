from datetime import date, time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import read_corpus
from amscluster.corpus.corpus_file import corpus_batches, corpus_rows, write_corpus
from amscluster.corpus.options import ReadOptions
from amscluster.corpus.read import read_batches
from amscluster.corpus.read.weights import parse_count


@pytest.mark.parametrize("name", ["source", "来源", "媒体名称", "Publisher", "Source-文献来源"])
def test_usual_names_of_an_outlet(save, name):
    corpus = read_corpus(save("a.csv", f"text,{name}\na, 新华社\nb,来源：澎湃新闻\nc,\n"))
    assert corpus["source"].to_pylist() == ["新华社", "澎湃新闻", None]


def test_an_outlet_in_a_record_and_a_source_that_is_no_outlet(save):
    path = save("a.jsonl", '{"text": "a", "source": {"id": null, "name": "Daily"}}\n')
    assert read_corpus(path)["source"].to_pylist() == ["Daily"]
    path = save("a.csv", "text,source,who\na,iPhone客户端,央视\n")
    assert read_corpus(path)["source"].to_pylist() == [None]
    assert read_corpus(path, source_column="who")["source"].to_pylist() == ["央视"]


@pytest.mark.parametrize(
    ("text", "count"),
    {
        **{"0": 0, "1,234": 1234, "1 234 567": 1234567, "#DIV/0!": None, "１２": 12},
        **{"1.2万": 12000, "10万+": 1e5, "1.1w": 11000, "3.5K": 3500, "2亿": 2e8, "1,5k": 1500},
        **{"阅读 100000+": 1e5, "12 mentions": 12, "356 万热度": 356e4, "1.2E+05": 12e4, ".5": 0.5},
        **{"-3": None, "评论": None, "2024-03-05": None, "1e999": None, "nan": None},
    }.items(),
)
def test_counts_as_people_write_them(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize(
    ("cells", "counts"),
    [("12 1.011 1.234.567 n/a", [12, 1011, 1234567, None]), ("1.011 0.5", [1.011, 0.5])],
)
def test_a_column_shows_whether_its_points_part_thousands(save, caplog, cells, counts):
    path = save("a.csv", "text,reads\n" + "".join(f"a,{cell}\n" for cell in cells.split()))
    assert read_corpus(path, weight_column="reads")["weight"].to_pylist() == counts
    assert not caplog.text


def test_a_weight_is_used_only_when_named(save, caplog):
    path = save("a.csv", "text,weight\na,1.2万\nb,\nc,many\n")
    assert read_corpus(path)["weight"].to_pylist() == [None] * 3
    assert read_corpus(path, weight_column="weight")["weight"].to_pylist() == [12000, None, None]
    assert "'many' is not a count" in caplog.text


def test_the_corpus_file_keeps_what_was_read_and_the_users_own_columns(save, tmp_path):
    path = save("a.csv", "text,date,source,weight,time\na,13/05/2024 9:30,来源：甲,10万+,long\n")
    (read,) = read_batches(path, ReadOptions(weight_column="weight"))
    write_corpus(tmp_path / "corpus.parquet", [corpus_rows(read)])
    names = pq.read_schema(tmp_path / "corpus.parquet").names
    assert names[:9] == ["id", "text", "label", "title", "url", "date", "source", "weight", "time"]
    (kept,) = corpus_batches(tmp_path / "corpus.parquet")
    assert kept.documents == read.documents
    assert [*kept.documents.to_pylist()[0].values()][6:] == ["甲", 1e5, time(9, 30)]
    own = {"source": "来源：甲", "weight": "10万+", "time": "long"}
    assert kept.columns.select(kept.extra).to_pylist() == [own]
    assert (kept.date_order, kept.numbered) == ("dmy", True)


def test_a_corpus_file_of_version_1_opens(tmp_path):
    row = {"id": "1", "text": "a", "label": "b", "title": "c", "url": "d", "date": date(2024, 1, 2)}
    pq.write_table(pa.Table.from_pylist([row | {"weight": "heavy"}]), tmp_path / "corpus.parquet")
    (batch,) = corpus_batches(tmp_path / "corpus.parquet")
    assert batch.documents.to_pylist() == [row | dict.fromkeys(["source", "weight", "time"])]
    assert batch.columns["weight"].to_pylist() == ["heavy"]
