import gzip
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import InputError, read_corpus
from amscluster.corpus.tables.formats import read_raw_table
from amscluster.corpus.tables.parquet import read_parquet

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from amscluster import InputError, read_corpus
for path in sys.argv[1:]:
    try:
        read_corpus(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's memory limit")
def test_input_past_a_limit_is_refused_within_a_gigabyte(tmp_path, save):
    letters, lines = gzip.compress(b"a" * 10**7), gzip.compress((b"a" * 999 + b"\n") * 10**4)
    pq.write_table(pa.table({"text": ["a" * 17_000_000]}), tmp_path / "long.parquet")
    archive = zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED)
    with archive:
        archive.writestr("xl/sharedStrings.xml", bytes(70_000_000))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "text"
    book.save(tmp_path / "far.xlsx")
    causes = {
        save("line.txt.gz", letters * 400): "16 MB",
        save("line.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "') + letters * 400): "16 MB",
        save("quote.csv.gz", gzip.compress(b'id,text\n1,"') + lines * 400): "16 MB",
        save("folder/a.txt.gz", letters * 400).parent: "16 MB",
        tmp_path / "long.parquet": "16 MB",
        save("lines.txt.gz", lines * 400): "200 times",
        save("array.json.gz", gzip.compress(b"[") + lines * 400): "200 times",
        tmp_path / "bomb.xlsx": "200 times",
        tmp_path / "far.xlsx": "50,000,000 cells",
        save("wide.csv", ("a," * 500_000 + "\n") * 3): "20,000 columns",
        save("wide.jsonl", "{" + "".join(f'"{n}":1,' for n in range(10**5)) + '"a":1}'): "20,000",
    }
    result = subprocess.run([sys.executable, "-c", CAPPED, *causes], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    for (path, cause), message in zip(causes.items(), result.stdout.splitlines(), strict=True):
        assert path.name in message
        assert cause in message


def test_rows_are_limited(tmp_path, save, monkeypatch):
    monkeypatch.setattr("amscluster.corpus.limits.MAX_ROWS", 3)
    pq.write_table(pa.table({"text": list("abcd")}), tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", save("a.txt", "a\nb\nc\nd\n")):
        with pytest.raises(InputError, match="more than 3 rows"):
            read_corpus(path)


def test_a_table_that_is_loaded_whole_is_limited(save, monkeypatch):
    monkeypatch.setattr("amscluster.corpus.limits.MAX_LOADED_CELLS", 3)
    with pytest.raises(InputError, match="more than 3 cells"):
        read_raw_table(save("a.csv", "1,2\n3,4\n"))


def test_a_document_near_the_limit_is_read(save):
    text = "some words, \n" * 1_000_000
    assert read_corpus(save("a.csv", f'id,text\n1,"{text}"\n2,b\n'))["text"][0].as_py() == text


def test_a_long_text_that_parquet_stores_once_is_still_read_a_little_at_a_time(tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] * 1000, ["新闻" * 500_000])
    pq.write_table(pa.table({"text": texts}), tmp_path / "same.parquet", store_schema=False)
    assert len(next(read_parquet(tmp_path / "same.parquet")).table) == 2
