import gzip

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster import read_corpus
from amscluster.corpus.options import EmptyInputError

EMPTY = {
    "header.csv": "\ufeff序号,标题,正文\r\n,,\r\n",
    "titled.csv": "每日导出\n\nid,title,text\n",
    "unusual.csv": "what,when\n",
    "header.tsv": "id\ttext\n",
    "header.txt": "id\ttext\n",
    "array.json": "[ ]\n",
    "answer.json": '{"code": 0, "data": {"total": 0, "list": []}}',
    "feed.xml": "<rss><channel><title>News</title><link>a</link></channel></rss>",
    "blank.jsonl": "\n",
    "packed.csv.gz": gzip.compress(b""),
    "page.xls": "<html><table><tr><td>id</td><td>text</td></tr></table></html>",
    "in/header.csv": "id,text\n",
    "in/.hidden": "",
    **{f"zero.{end}": "" for end in ["csv", "xlsx", "parquet", "json", "html", "warc", "txt"]},
}


@pytest.mark.parametrize("named", [{}, {"text_column": "story", "id_column": "key"}])
@pytest.mark.parametrize("name", [*EMPTY, "header.xlsx", "header.parquet"])
def test_an_input_without_documents_has_its_own_error(save, tmp_path, name, named):
    path = save(name, EMPTY.get(name, ""))
    if name == "header.xlsx":
        book = openpyxl.Workbook()
        book.active.append(["序号", "正文"])
        book.save(path)
    elif name == "header.parquet":
        pq.write_table(pa.table({"text": pa.array([], pa.string())}), path)
    with pytest.raises(EmptyInputError, match="no documents"):
        read_corpus(tmp_path / name.partition("/")[0], **named)
