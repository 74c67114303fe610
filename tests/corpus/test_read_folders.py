import os

import pyarrow as pa
import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.files import source_files
from amscluster.corpus.read import count_hint, read_batches
from amscluster.util.out_folder import output_folder


def test_a_folder_of_categories(tmp_path, save, texts, caplog):
    save("教育/2024/b.TXT", texts[0], "gb18030")
    save("war/a.txt", "")
    save("war/c.html", f"<title>标题</title><nav>首页</nav><p>{texts[1]}</p>", "gbk")
    for name in ("war/photo.jpg", "README.txt", "war/c_files/ad.html", ".DS_Store", "Thumbs.db"):
        save(name, "x")
    corpus = read_corpus(tmp_path).to_pydict()
    assert corpus["id"] == ["war/a.txt", "war/c.html", "教育/2024/b.TXT"]
    assert corpus["text"] == ["", texts[1], texts[0]]
    assert corpus["label"] == ["war", "war", "教育"]
    assert "did not read README.txt, war/c_files/ad.html, war/photo.jpg." in caplog.text
    assert source_files(tmp_path) == [tmp_path / name for name in corpus["id"]]
    assert count_hint(tmp_path) == 3


@pytest.mark.parametrize("shards", [2, 3, 9])
def test_shards_join_to_the_whole(tmp_path, save, shards):
    for n in range(7):
        save(f"{n % 2}/{n}.txt" if n else "z.html", f"Document {n} has a sentence in it.")
    batches = [b for n in range(shards) for b in read_batches(tmp_path, shard=n, shards=shards)]
    assert pa.concat_tables(batch.documents for batch in batches).equals(read_corpus(tmp_path))
    assert len({batch.columns.schema for batch in batches}) == 1


def test_many_pages_read_the_same_in_processes(tmp_path, save, texts, monkeypatch):
    for n in range(40):
        save(f"{n}.html", f"<p>{n}{texts[n % 3]}</p>")
    alone = read_corpus(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr("amscluster.corpus.read.from_files._MIN_BYTES_FOR_PROCESSES", 1000)
    monkeypatch.setattr("amscluster.corpus.limits.BATCH_ROWS", 5)
    assert read_corpus(tmp_path).equals(alone)


def test_ids_that_clash_between_tables_get_the_files_name(tmp_path, save, caplog):
    save("a.csv", "序号,正文\n1,甲\n2,乙\n")
    save("b.csv", "序号,正文\n1,丙\n2,丁\n3,戊\n")  # counts from 1 again
    save("c.csv", "序号,正文\n2,乙\n3,己\n")  # overlaps a.csv
    save("d.csv", "序号,正文\n3,庚\n4,辛\n")
    corpus = read_corpus(tmp_path).to_pydict()
    assert corpus["id"] == ["1", "2", "b.csv:1", "b.csv:2", "b.csv:3", "3", "d.csv:3", "4"]
    assert corpus["text"] == list("甲乙丙丁戊己庚辛")
    assert "skipped 1 row(s)" in caplog.text
    shards = [b.documents for n in range(3) for b in read_batches(tmp_path, shard=n, shards=3)]
    assert pa.concat_tables(shards).to_pydict() == corpus


def test_a_folder_of_tables(tmp_path, save):
    save("a.csv", "text,source\none,x\n")
    save("b/c.csv", "source,text\ny,two\n")
    corpus = read_corpus(tmp_path).to_pydict()
    assert (corpus["id"], corpus["label"]) == (["a.csv:1", "b/c.csv:1"], [None, "b"])
    save("d.csv", "source,total\nx,1\ny,1\n")
    with pytest.raises(InputError, match=r"d\.csv has other columns than a\.csv"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("out", [".", "out"])
def test_our_own_results_are_not_documents(tmp_path, save, out):
    save("a.txt", "words")
    with output_folder(tmp_path / out) as staging:
        (staging / "report.html").write_text("<p>A report.</p>")
    assert read_corpus(tmp_path)["id"].to_pylist() == ["a.txt"]


def test_links_and_names_from_chinese_windows(tmp_path, save):
    save(os.fsdecode("体育新闻/一.txt".encode("gbk")), "words")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert read_corpus(tmp_path)["label"].to_pylist() == ["体育新闻"]


def test_faults_are_named(tmp_path, save):
    save("a.pdf", "x")
    with pytest.raises(InputError, match=r"no documents.*a\.pdf"):
        read_corpus(tmp_path)
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"gone\.txt cannot be read"):
        read_corpus(tmp_path)
    (tmp_path / "gone.txt").unlink()
    save("b.txt", bytes(range(256)) * 4)
    with pytest.raises(InputError, match=r"b\.txt is a binary file"):
        read_corpus(tmp_path)


def test_the_sogou_files_as_published(real_data):
    corpus = read_corpus(real_data / "folders").to_pydict()
    assert len(set(corpus["label"])) == 5
    for name, text, source in zip(corpus["id"], corpus["text"], corpus["source"], strict=True):
        whole = (real_data / "folders" / name).read_bytes().decode("gb18030", "replace")
        if source:
            assert text.split() == whole.replace(f"新闻来源：{source}", "").split()
        else:
            assert text == whole


def test_one_bad_page_does_not_stop_a_folder(tmp_path, save, texts, caplog):
    save("a.html", bytes(range(256)) * 4)
    save("b.html", f"<p>{texts[0]}</p>")
    assert read_corpus(tmp_path)["text"].to_pylist() == texts[:1]
    assert "a.html is a binary file" in caplog.text
    for n in range(12):
        save(f"{n}.html", f"<p>{texts[1]}</p>", "gbk")
    with pytest.raises(InputError, match="--encoding"):
        read_corpus(tmp_path, encoding="utf-8")
