import datetime
import gzip
import json
import subprocess
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.limits import BATCH_ROWS
from amscluster.corpus.read import count_hint, read_batches
from amscluster.corpus.schema import CORPUS_SCHEMA

WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "gb.CSV": lambda frame, path: frame.to_csv(path, index=False, encoding="gb18030", sep=";"),
    "a.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "a.tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "excel.txt": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "array.json": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "columns.json": lambda frame, path: frame.to_json(path),
    "wrapped.json": lambda frame, path: frame.to_json(path, orient="table", index=False),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    "header",
    [["ID", "Text", "Category", "Title", "Date"], ["编号", "正文", "类别", "标题", "日期"]],
)
def test_every_format_gives_the_same_corpus(tmp_path, texts, name, header):
    columns = [["007", "NA", "1e3"], [texts[0], None, texts[2]], ["教育", "财经", None]]
    columns += [["<script>", "b", "c"], ["2024-01-02", "2024年3月4日 10:00", None]]
    frame = pd.DataFrame(dict(zip(header, columns, strict=True)) | {"source": ["x", "y", "z"]})
    WRITERS[name](frame, tmp_path / name)
    (batch,) = read_batches(tmp_path / name)
    assert batch.documents.schema.equals(CORPUS_SCHEMA, check_metadata=True)
    assert batch.documents.to_pydict() == {
        "id": ["007", "NA", "1e3"],
        "text": [texts[0], "", texts[2]],
        "label": ["教育", "财经", None],
        "title": ["<script>", "b", "c"],
        "url": [None] * 3,
        "date": [datetime.date(2024, 1, 2), datetime.date(2024, 3, 4), None],
        "source": ["x", "y", "z"],
        "weight": [None] * 3,
        "time": [None, datetime.time(10), None],
    }
    assert batch.columns.column_names == [*header[2:], "source"]
    assert batch.extra == ("source",)


@pytest.mark.parametrize(
    ("name", "line", "has_labels"),
    [
        ("a.txt", "{text}", False),
        ("a.txt", "\t{text} ", False),
        ("a.txt", "{label}\t{text}", True),
        ("a.txt", "{label};{text}", True),
        ("a.txt", "{text}\t{label}", True),
        ("a.txt", '"{label}"\t"{text}"', True),
        ("a.txt", "{label},{text}", True),
        ("a.txt", "{n}\t{label}\t{text}", True),
        ("a.txt", "{n}\t{text}", False),
        ("a.tsv", "{label}\t{text}", True),
        ("a.csv", "{label},{text}", True),
        ("a.csv", "{text}", False),
    ],
)
def test_files_with_no_header(save, texts, name, line, has_labels):
    labels = ["教育", "财经", "体育"] * 2
    lines = [line.format(n=n + 1, text=texts[n % 3], label=labels[n]) for n in range(6)]
    corpus = read_corpus(save(name, "\r\n".join(lines) + "\r\n\r\n")).to_pydict()
    assert corpus["text"] == texts * 2
    assert corpus["label"] == (labels if has_labels else [None] * 6)
    assert corpus["id"] == list("123456")


def test_lines_keep_their_tabs_commas_and_quotes(save, caplog):
    lines = ['a\t"Yes, it is\tso', "b\tNo, not at all", "", "without a label", "a\tlast one here"]
    corpus = read_corpus(save("a.txt", "\n".join(lines))).to_pydict()
    assert corpus["text"] == ['"Yes, it is\tso', "No, not at all", lines[3], "last one here"]
    assert corpus["label"] == ["a", "b", None, "a"]
    assert "1 blank line" in caplog.text


def test_commas_in_prose_make_no_columns(save):
    lines = [f"However, the team won {n} games this year" for n in range(9)]
    assert read_corpus(save("a.txt", "\n".join(lines)))["text"].to_pylist() == lines


def test_a_lone_column_keeps_commas_and_empty_documents(save):
    path = save("a.csv", 'text\none, two, 3\n""\n"three, four"\n\n')
    assert read_corpus(path)["text"].to_pylist() == ["one, two, 3", "", "three, four"]


def test_the_text_column_is_found_or_asked_for(save, texts):
    row = f"{texts[0]},{texts[1] * 2}\n"
    assert read_corpus(save("a.csv", "title,story\n" + row))["text"][0].as_py() == texts[1] * 2
    headlines = next(read_batches(save("b.csv", f"标题,来源\n{texts[0]},新华社\n")))
    assert headlines.documents["text"][0].as_py() == texts[0]
    assert headlines.columns.column_names == ["标题", "来源"]
    for header in ("text,content", "question,answer"):
        path = save("c.csv", f"{header}\n{row}")
        first, second = header.split(",")
        with pytest.raises(InputError, match=f"'{first}', '{second}'.*--text-column"):
            read_corpus(path)
        assert read_corpus(path, text_column=first.upper())["text"][0].as_py() == texts[0]
    with pytest.raises(InputError, match=r"no column 'nope'.*'question', 'answer'"):
        read_corpus(path, text_column="nope")
    with pytest.raises(InputError, match="amscluster table"):
        read_corpus(save("d.csv", "x,y\n1,2\n3,4\n"))


def test_bad_ids_are_named(save, small_blocks):
    rows = "id,text\n" + "".join(f"{n:03},words\n" for n in range(300))
    with pytest.raises(InputError, match="duplicate id '007', in documents 8 and 301"):
        read_corpus(save("a.csv", rows + "007,again\n"))
    with pytest.raises(InputError, match="row 302, has no id"):
        read_corpus(save("a.csv", rows + ",words\n"))


@pytest.mark.parametrize("count", [1, BATCH_ROWS - 1, BATCH_ROWS])
def test_totals_and_notes_are_skipped_aloud_wherever_a_batch_ends(save, caplog, count):
    rows = "".join(f"{n},words,5\n" for n in range(count))
    corpus = read_corpus(save("a.csv", f"id,text,views\n{rows}合计,,5\n,　,a note\nempty,,0\n"))
    assert corpus["id"].to_pylist() == [*map(str, range(count)), "empty"]
    assert f"row {count + 2}" in caplog.text


def test_parquet_cells_of_bytes_or_paragraphs_are_text(tmp_path, texts):
    table = pa.table({"text": [[texts[0], None, texts[1]]], "title": [texts[2].encode("gbk")]})
    pq.write_table(table, tmp_path / "a.parquet")
    (row,) = read_corpus(tmp_path / "a.parquet").to_pylist()
    assert (row["text"], row["title"]) == ("\n".join(texts[:2]), texts[2])
    pq.write_table(pa.table({"text": [[{"p": "words"}]]}), tmp_path / "b.parquet")
    assert read_corpus(tmp_path / "b.parquet")["text"].to_pylist() == ['[{"p": "words"}]']


@pytest.mark.parametrize(
    "content",
    [
        {"text": {"0": "a", "1": "b"}, "title": {"1": "B", "0": "A"}},
        [{"text": ["a", None], "title": "A", "\ud800": 1}, {"text": "b", "title": "B"}],
    ],
)
def test_json_cells_stay_with_their_rows(save, content):
    corpus = read_corpus(save("a.json", json.dumps(content))).to_pydict()
    assert (corpus["text"], corpus["title"]) == (["a", "b"], ["A", "B"])


def test_workbook_ids_and_merged_labels_read_as_shown(tmp_path, texts):
    book = openpyxl.Workbook()
    for row in (["id", "label", "text"], [7, "教育", texts[0]], [123456789012, None, texts[1]]):
        book.active.append(row)
    book.active["A2"].number_format = "0000"
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    corpus = read_corpus(tmp_path / "a.xlsx").to_pydict()
    assert corpus["id"] == ["0007", "123456789012"]
    assert corpus["label"] == ["教育", "教育"]


def test_json_values_of_any_kind_become_text(save, small_blocks):
    records = [
        {"id": 2**53 + n, "text": "文\n", "tags": ["a", "文"], "score": n / 2, "seen": n > 9}
        for n in range(60)
    ]
    records[30] |= {"id": "x", "score": "n/a", "tags": {"a": 1}}
    records[45]["id"] = 2**64
    (batch,) = read_batches(save("a.jsonl", "\n".join(map(json.dumps, records))))
    assert batch.documents["id"].to_pylist() == [str(record["id"]) for record in records]
    assert batch.columns["tags"].to_pylist()[29:31] == ['["a", "文"]', '{"a": 1}']


@pytest.mark.parametrize("line", ['{"text": "a",', "[1]", "[" * 100_000], ids=len)
def test_a_bad_json_line_is_named(save, small_blocks, line):
    with pytest.raises(InputError, match="101"):
        read_corpus(save("a.jsonl", '{"text": "a"}\n' * 100 + line))


def test_parquet_streams_and_keeps_its_types(tmp_path):
    size = 5000
    table = pa.table(
        {
            "id": [float(10**11 + n) for n in range(size)],
            "text": ["words"] * size,
            "label": pa.array(["a"] * size).dictionary_encode(),
            "date": pa.array([1704139200] * size, pa.timestamp("s", "UTC")),  # 20:00 on 1 January
            "tags": [[1, 2]] * size,
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    batches = list(read_batches(tmp_path / "a.parquet"))
    assert [len(batch.documents) for batch in batches] == [2000, 2000, 1000]
    last = batches[-1].documents.to_pylist()[-1]
    assert (last["id"], last["label"]) == ("100000004999", "a")
    assert last["date"] == datetime.date(2024, 1, 2)
    assert batches[0].columns["tags"][0].as_py() == [1, 2]
    assert count_hint(tmp_path / "a.parquet") == size
    assert not list(read_batches(tmp_path / "a.parquet", shard=1, shards=2))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", ""), ("a.csv", "id,text\n"), ("a.txt", "\n \n"), ("a.jsonl", ""), ("a.json", "[]")],
)
def test_an_empty_corpus_is_an_error(save, name, content):
    with pytest.raises(InputError, match="is empty"):
        read_corpus(save(name, content))


def test_missing_and_cut_files_are_named(save, tmp_path):
    with pytest.raises(InputError, match=r"nope\.csv does not exist"):
        read_corpus(tmp_path / "nope.csv")
    with pytest.raises(InputError, match=r"a\.txt\.gz cannot be read"):
        read_corpus(save("a.txt.gz", gzip.compress(b"some words\n" * 99)[:-12]))


def test_reading_imports_little(tmp_path, save):
    pq.write_table(pa.table({"text": ["a"], "date": ["2024/1/2"]}), tmp_path / "a.parquet")
    others = [save("a.csv", "id,text\n1,a\n"), save("a.txt", "a\tbcd\n"), save("a.jsonl", '"a"')]
    script = """
import sys
from amscluster import read_corpus
read_corpus(sys.argv[1])
assert "chardet" not in sys.modules
for path in sys.argv[2:]:
    read_corpus(path)
assert not {"turbohtml", "fastwarc", "python_calamine"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.parquet", *others], check=True)


def test_a_file_that_only_starts_as_text_is_refused(tmp_path):
    lines = "这是一行完整的中文新闻正文\n" * 2000
    (tmp_path / "mixed.txt").write_bytes(lines.encode() + lines.encode("gb18030"))
    with pytest.raises(InputError, match=r"mixed\.txt is binary, or mixes encodings"):
        read_corpus(tmp_path / "mixed.txt")
