"""Reading each file format, writing CSV, and extracting articles."""

import io
import json
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import trafilatura
from charset_normalizer import from_path
from timing import Row, data_folder, paired
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from amscluster import read_corpus
from amscluster.corpus.decode import decode
from amscluster.util.spreadsheet import write_csv


def rows() -> list[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        return [*_tables(Path(scratch)), _text_folder(), *_pages(Path(scratch))]


def _row(what: str, path: Path, against: str, theirs: Callable[[Path], object]) -> Row:
    seconds = paired(partial(read_corpus, path), partial(theirs, path), rounds=3)
    return Row(f"read_corpus, {what}", against, *seconds)


def _tables(scratch: Path) -> list[Row]:
    parquet = data_folder() / "corpora" / "sogou9.parquet"
    frame = pd.read_parquet(parquet)
    # Excel holds neither control characters nor more than 32,767 characters a cell.
    frame["text"] = frame["text"].str.replace(r"[\x00-\x1f]", " ", regex=True).str[:32_000]
    frame.to_csv(scratch / "a.csv", index=False)
    frame.to_csv(scratch / "gb.csv", index=False, encoding="gb18030")
    frame.to_csv(scratch / "a.tsv", index=False, sep="\t")
    frame.to_json(scratch / "a.jsonl", orient="records", lines=True, force_ascii=False)
    frame.to_excel(scratch / "a.xlsx", index=False)
    (scratch / "a.txt").write_text("\n".join(frame["label"] + "\t" + frame["text"]), "utf-8")
    csv = partial(pd.read_csv, dtype=str)
    formats = [
        ("Parquet", parquet, "pyarrow.parquet.read_table", pq.read_table),
        ("CSV", "a.csv", "pandas.read_csv", csv),
        ("CSV", "a.csv", "pandas with its pyarrow engine", partial(pd.read_csv, engine="pyarrow")),
        ("CSV in GB18030", "gb.csv", "pandas, told the encoding", partial(csv, encoding="gb18030")),
        ("TSV", "a.tsv", "pandas.read_csv", partial(csv, sep="\t")),
        ("label<TAB>text", "a.txt", "pandas", partial(csv, sep="\t", header=None, quoting=3)),
        ("JSON Lines", "a.jsonl", "pandas.read_json", partial(pd.read_json, lines=True)),
        ("XLSX", "a.xlsx", "pandas with calamine", partial(pd.read_excel, engine="calamine")),
    ]
    found = [_row(f"sogou9 as {what}", scratch / name, *rival) for what, name, *rival in formats]
    table, out = pa.Table.from_pandas(frame), scratch / "out.csv"
    seconds = paired(partial(write_csv, table, out), partial(frame.to_csv, out), rounds=3)
    return [*found, Row("writing sogou9 as CSV", "pandas.to_csv", *seconds)]


def _text_folder() -> Row:
    def detected(folder: Path) -> list[str]:
        return [str(from_path(path).best()) for path in folder.glob("*/*.txt")]

    return _row("a folder of .txt", data_folder() / "folders", "charset-normalizer", detected)


def _pages(scratch: Path) -> list[Row]:
    folder = data_folder() / "pages"
    lines = (data_folder() / "pages.jsonl").read_text("utf-8").splitlines()
    gold = {page["file"]: page["body"] for page in map(json.loads, lines)}
    with (scratch / "a.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for name in gold:
            body = (folder / name).read_bytes()
            http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(
                    f"http://a.test/{name}", "response", io.BytesIO(body), http_headers=http
                )
            )

    def extracted(folder: Path) -> dict[str, str]:
        return {name: _trafilatura((folder / name).read_bytes()) for name in gold}

    def archived(path: Path) -> list[str]:
        with path.open("rb") as file:
            return [_trafilatura(r.content_stream().read()) for r in ArchiveIterator(file)]

    corpus = read_corpus(folder).to_pydict()
    ours = dict(zip(corpus["id"], corpus["text"], strict=True))
    note = f"{_quality(ours, gold)}; trafilatura {_quality(extracted(folder), gold)}"
    pages = _row(f"{len(gold)} saved pages", folder, "trafilatura", extracted)
    return [
        Row(pages.interface, pages.against, pages.ours, pages.theirs, "50 pages/s", note=note),
        _row("the same as WARC", scratch / "a.warc.gz", "warcio and trafilatura", archived),
    ]


def _trafilatura(page: bytes) -> str:
    """At its most accurate on these pages: given decoded text, in precision mode."""
    return trafilatura.extract(decode(page), favor_precision=True, include_comments=False) or ""


def _quality(texts: dict[str, str], gold: dict[str, str]) -> str:
    scores = []
    for name, body in gold.items():
        found, wanted = (Counter(pairwise("".join(text.split()))) for text in (texts[name], body))
        scores.append(2 * (found & wanted).total() / (found.total() + wanted.total()))
    return f"F1 {sum(scores) / len(scores):.3f}, {sum(score < 0.5 for score in scores)} under 0.5"


if __name__ == "__main__":
    for row in rows():
        print(f"{row.interface}: {row.theirs / row.ours:.1f}x {row.against}. {row.note}")
