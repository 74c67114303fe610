"""Tables as crawlers and databases export them. All the text here is model-written."""

import json
import random
import sqlite3
from contextlib import closing
from datetime import date, datetime, time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.read import read_batches


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.mark.parametrize(
    "names",
    [
        "user_id note_id note_title cover_url note_url crawl_time post_created_date note_text",
        "authorId postId titleZh imageUrl urlFull updatedTime dateFirstSeen contentPlain",
        "用户ID 笔记ID 笔记标题 封面链接 笔记链接 采集时间 笔记发布时间 笔记正文",
    ],
)
def test_usual_names_count_with_a_prefix_or_a_suffix(save, texts, names):
    rows = [
        [
            f"u{n}",
            f"n{n}",
            f"题{n}",
            "http://a/0",
            f"http://a/n{n}",
            "2025-01-01",
            "2024-03-05",
            text,
        ]
        for n, text in enumerate(texts)
    ]
    path = save("a.jsonl", lines(dict(zip(names.split(), row, strict=True)) for row in rows))
    (batch,) = read_batches(path)
    expected = ["n1", texts[1], None, "题1", "http://a/n1", date(2024, 3, 5)]
    assert [*batch.documents.to_pylist()[1].values()][:6] == expected
    assert list(batch.extra) == names.split()[:-1]
    assert next(read_batches(path, literal=True)).documents["id"].to_pylist() == ["1", "2", "3"]


def test_a_guessed_id_never_stops_a_read(save):
    rows = "".join(f"{n % 3},k{n},text {n}\n" for n in range(2500))
    path = save("a.csv", f"group_id,post_id,text\n{rows}0,k7,other\n0,,more\n")
    assert read_corpus(path)["id"].to_pylist()[-3:] == ["k2499", "k7 (2501)", "2502"]


@pytest.mark.parametrize("named", [None, "note_id"])
def test_a_row_that_comes_again_is_one_document(save, monkeypatch, caplog, named):
    monkeypatch.setattr("amscluster.corpus.limits.BATCH_ROWS", 7)
    numbers = random.Random(0).choices(range(200), k=300)
    rows = "".join(f"{n},post {n},{at}\n" for at, n in enumerate(numbers))
    corpus = read_corpus(save("a.csv", "note_id,content,likes\n" + rows), id_column=named)
    assert corpus["id"].to_pylist() == [*map(str, dict.fromkeys(numbers))]
    assert corpus["text"].to_pylist() == [f"post {n}" for n in dict.fromkeys(numbers)]
    assert f"skipped {300 - len(corpus)} row(s)" in caplog.text


@pytest.mark.parametrize(
    ("given", "read"),
    [("1001.0 1002.0", "1001 1002"), ("1.0 1.1", "1.0 1.1"), ("007 8.0", "007 8")],
)
def test_ids_that_were_exported_as_decimals(save, given, read):
    path = save("a.csv", "id,text\n" + "".join(f"{each},words\n" for each in given.split()))
    assert read_corpus(path)["id"].to_pylist() == read.split()


@pytest.mark.parametrize(
    ("epoch", "written", "warns"),
    [
        (1709668800, "2024-03-05 20:00:00", True),  # the local time, taken for UTC
        (1709668800, "2024-03-05", True),
        (1709640000, "2024-03-05 20:00:00", False),
        (1709640000, "2024-04-09 08:12:00", False),  # another event's date
    ],
)
def test_written_dates_win_over_shifted_epochs(save, caplog, epoch, written, warns):
    path = save("a.jsonl", lines([{"text": "a", "create_time": epoch, "create_date": written}]))
    assert read_corpus(path)["date"].to_pylist() == [date(2024, 3, 5)]
    assert ("disagree" in caplog.text) == warns


def test_a_summary_stands_in_for_a_missing_body(save, texts, monkeypatch):
    path = save(
        "a.csv", f"标题,摘要,正文\n一,{texts[0]},\n二,{texts[1]},NULL\n三,摘要,{texts[2]}\n"
    )
    assert read_corpus(path)["text"].to_pylist() == texts
    assert read_corpus(path, text_column="正文")["text"].to_pylist() == ["", "NULL", texts[2]]
    monkeypatch.setattr("amscluster.corpus.limits.BATCH_ROWS", 1)  # the first batch has no body
    assert read_corpus(path)["text"].to_pylist() == texts
    path = save("b.jsonl", lines([{"content": texts[0]}, {"body": texts[1]}]))
    assert read_corpus(path)["text"].to_pylist() == texts[:2]


def test_the_tables_of_a_folder_may_differ_in_their_columns(tmp_path, save):
    save("1.json", '{"text": "one", "time": 1709602215}')
    save("2.json", '{"text": "two", "video": "v.mp4"}')
    save("3.csv", "正文,日期,views\nthree,2024-03-06,1.2万\n")
    pq.write_table(pa.table({"text": ["four"], "views": [4]}), tmp_path / "4.parquet")
    corpus = read_corpus(tmp_path).to_pydict()
    assert corpus["text"] == ["one", "two", "three", "four"]
    assert corpus["date"] == [date(2024, 3, 5), None, date(2024, 3, 6), None]
    own = pa.concat_tables(batch.columns for batch in read_batches(tmp_path)).to_pydict()
    assert (own["video"], own["views"]) == ([None, "v.mp4", None, None], [None, None, "1.2万", "4"])


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("2024-03-05.csv", date(2024, 3, 5)),
        ("hot_20240305.csv", date(2024, 3, 5)),
        ("2024年3月5日/0930.csv", date(2024, 3, 5)),
        ("2024/03/05/news.csv", date(2024, 3, 5)),
        ("20240301-20240305.csv", None),
        ("2024年3月1日至5日.csv", None),
        ("export_2024-03-05.csv", None),
        ("120240305.csv", None),
    ],
)
def test_a_tables_name_gives_its_date(tmp_path, save, name, day):
    path = save(name, "text\nwords\n")
    assert read_corpus(tmp_path)["date"].to_pylist() == [day]
    assert read_corpus(path)["date"].to_pylist() == [None if "/" in name else day]
    save(name, "text,date\nwords,2020-01-01\n")
    assert read_corpus(tmp_path)["date"].to_pylist() == [date(2020, 1, 1)]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_arrays_that_were_appended_to_one_file(save, gap):
    arrays = ["[]", '[\n{"text": "a"},\n{"text": "b"}\n]', '[{"text": "c"}]', "[\n\n]"]
    assert read_corpus(save("a.json", gap.join(arrays)))["text"].to_pylist() == ["a", "b", "c"]


def test_a_dataset_from_spark_or_delta(tmp_path, save, caplog):
    for name in "part-0", "part-1", "_temporary/0/part-2", "_delta_log/10.checkpoint":
        table = pa.table({"text": [name], "time": [datetime(2024, 3, 4, 20)]})
        pq.write_table(table, save(f"{name}.parquet", ""), use_deprecated_int96_timestamps=True)
    save("_delta_log/00.json", lines({"add": {"path": f"part-{n}.parquet"}} for n in (0, 1)))
    save("_delta_log/01.json", lines([{"commitInfo": {}}, {"remove": {"path": "part-0.parquet"}}]))
    (row,) = read_corpus(tmp_path).to_pylist()
    assert (row["text"], row["date"], row["time"]) == ("part-1", date(2024, 3, 5), time(4))
    assert not caplog.text


@pytest.mark.parametrize("name", ["news.db", "新闻 #1?.bin"])
def test_the_fullest_table_of_a_database(tmp_path, texts, caplog, name):
    with closing(sqlite3.connect(tmp_path / "made")) as database, database:
        database.execute('CREATE TABLE "news items" (id INTEGER PRIMARY KEY, title, created_at)')
        database.execute("CREATE TABLE ranks (item, note)")
        database.executemany(
            "INSERT INTO \"news items\" VALUES (NULL, ?, '2024-03-05')", [[text] for text in texts]
        )
        database.executemany("INSERT INTO ranks VALUES (?, 'up')", [[n] for n in range(9)])
    path = (tmp_path / "made").rename(tmp_path / name.replace("?", "%20"))
    corpus = read_corpus(path).to_pydict()
    assert (corpus["text"], corpus["date"]) == (texts, [date(2024, 3, 5)] * 3)
    assert "read the table 'news items', and not 'ranks'" in caplog.text
    assert len(read_corpus(path, text_column="note")) == 9
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not an SQLite database that can be read"):
        read_corpus(path)


@pytest.mark.parametrize(
    "form",
    [
        "{text} [URL:{url}]",
        "{rank}. {text} [URL:{url}] [MOBILE:http://m.example.com/]",
        "{rank}、{text} {url}",
        "{rank}. [{text}]({url})",
        "- [{text}]({url})",
        "{rank}. {text}",
    ],
)
def test_a_lists_ranks_and_addresses_are_not_its_text(save, form):
    headlines = [f"{n}.5亿元资金下达，支持第{n}批项目" for n in range(12)]
    urls = [f"https://example.com/s?q=%E4%B8%{n}&box=(1)x" for n in range(12)]
    items = [form.format(rank=n + 1, text=headlines[n], url=urls[n]) for n in range(12)]
    corpus = read_corpus(save("hot.txt", "# 今日热榜\n" + "\n".join(items))).to_pydict()
    assert corpus["text"] == headlines
    assert corpus["url"] == (urls if "url" in form else [None] * 12)
    assert read_corpus(save("plain.txt", "\n".join(headlines)))["text"].to_pylist() == headlines


@pytest.mark.parametrize(
    ("heading", "form"),
    [("weibo | 微博\n", "{n}. {0} [URL:http://a/{n}]"), ("", "{n}、{0}"), ("", "{0}")],
)
def test_a_folder_of_lists(tmp_path, save, heading, form):
    items = "\n".join(form.format(f"这是第{n}条热搜的标题", n=n) for n in range(1, 13))
    save("2024年03月05日/09时30分.txt", heading + items)
    corpus = read_corpus(tmp_path).to_pydict()
    assert corpus["text"] == [f"这是第{n}条热搜的标题" for n in range(1, 13)]
    assert set(corpus["date"]) == {date(2024, 3, 5)}
