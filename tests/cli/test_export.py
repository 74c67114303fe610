"""amscluster export, read back by openpyxl and calamine."""

import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from commands import amscluster, files
from openxml_audit import OpenXmlValidator, ValidationSeverity
from python_calamine import CalamineWorkbook

from amscluster.report.workbook import limits, reorder

NEWS = pd.DataFrame(samples.articles(24))[["title", "body", "category"]]
NEWS.insert(0, "id", [f"{n:04}" for n in range(len(NEWS))])
NEWS["date"] = [date(2024, 3, 1) + timedelta(n * 7 % 30) for n in range(len(NEWS))]
NEWS["url"] = [f"https://news.invalid/{n}" for n in range(len(NEWS))]
SUMMARIES = {"Overview", "Stories", "Rising", "By date", "Compared", "Notes"}


def sheets(path):
    """Each sheet's rows by their header, which a caption may precede."""
    book, found = CalamineWorkbook.from_path(path), {}
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        header, *rows = rows[1:] if name.split()[0] in ("Overview", "Stories", "Rising") else rows
        found[name] = [dict(zip(header, row, strict=True)) for row in rows]
    return found


def documents(path):
    topics = {name: rows for name, rows in sheets(path).items() if name not in SUMMARIES}
    listed = [row | {"sheet": name} for name, rows in topics.items() for row in rows]
    assert len({row["ID"] for row in listed}) == len(listed)
    return {row["ID"]: row for row in listed}


def target(book, cell):
    """The row that a link leads to, by its header, and its sheet."""
    name, place = cell.hyperlink.location.rsplit("!", 1)
    sheet = book[name.strip("'")]
    row = sheet[sheet[place].row]
    return {head.value: each.value for head, each in zip(sheet[1], row, strict=True)}, sheet.title


def faults(path):
    """Departures from the standard's schema, and rows that a sheet has twice or out of order."""
    errors = OpenXmlValidator().validate(path).errors
    found = [str(error) for error in errors if error.severity == ValidationSeverity.ERROR]
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/\w+.xml").match, archive.namelist()):
            rows = [*map(int, re.findall(rb'<row r="(\d+)"', archive.read(name)))]
            found += [f"{name}: rows"] * (rows != list(range(1, len(rows) + 1)))
    return found


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A run whose last day brings twelve reports of one event, and which has an empty document."""
    event = NEWS.iloc[[0] * 12].assign(id=[f"e{n}" for n in range(12)], date=date(2024, 3, 31))
    lines = NEWS.body[0].replace("。", "。\n").split()
    event["body"] = ["".join(lines[n % 4 :: 2]) + NEWS.body[n + 1][:80] for n in range(12)]
    empty = NEWS[:1].assign(id="empty", title="", body="")
    folder = tmp_path_factory.mktemp("fitted")
    pd.concat([NEWS, event, empty]).to_csv(folder / "news.csv", index=False)
    amscluster("cluster", folder / "news.csv", "--out", folder / "run", "--n-clusters", 5)
    return folder


@pytest.fixture
def run(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path, dirs_exist_ok=True) / "run"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "话题.xlsx"


def test_every_document_is_on_its_topics_sheet_and_links_lead_there(run, out, monkeypatch):
    monkeypatch.setattr(reorder, "_LEAST_BLOCK", 7)
    before = files(run)
    assert "133 documents" in amscluster("export", run, "--out", out)
    assert files(run) == before
    assigned, tree = (pd.read_parquet(run / f"{n}.parquet") for n in ("assignments", "topics"))
    stories, found = tree[tree.level == "story"].set_index("id"), documents(out)
    assert len(found) == len(assigned)
    for row in assigned.fillna({"cluster_name": "No topic", "subtopic_name": ""}).itertuples():
        shown = found[row.id]
        assert (shown["sheet"], shown["Subtopic"]) == (row.cluster_name, row.subtopic_name)
        assert shown["Topic"] == (row.cluster_name if row.cluster >= 0 else "")
        assert shown["Story"] == stories.name.get(row.story, "")
        assert (shown["Confidence"], shown["category"]) == (row.confidence, row.category)
    for row in NEWS.itertuples():
        shown = [found[row.id][name] for name in ("Title", "Text", "Date", "Link")]
        assert shown == [row.title, row.body, row.date, row.url]
    assert not {"input_title", "input_date", "url"} & found["0000"].keys()

    book, listed = openpyxl.load_workbook(out), sheets(out)
    nodes = tree[(tree.level != "story") & (tree["size"] > 0)]
    assert {
        (row["Topic"] or row["Subtopic"], row["Documents"], row["First date"], row["Keywords"])
        for row in listed["Overview"][:-1]
    } == {(n.name, n.size, n.first_date, ", ".join(n.keywords)) for n in nodes.itertuples()}
    assert sum(row["Share"] for row in listed["Overview"] if row["Topic"]) == pytest.approx(1)
    for _, topic, subtopic, *_ in book["Overview"].iter_rows(min_row=3):
        row, sheet = target(book, topic if topic.value else subtopic)
        assert sheet == topic.value if topic.value else row["Subtopic"] == subtopic.value
    assert [row["Documents"] for row in listed["Stories"]] == sorted(stories["size"])[::-1] != []
    for _, story, *_ in book["Stories"].iter_rows(min_row=3):
        assert target(book, story)[0]["Story"] == story.value
    rising = pd.read_csv(run / "trends.csv").query("rising")
    assert [(r["Name"], r["Score"]) for r in listed["Rising"]] == [
        *zip(rising.name, rising.score, strict=True)
    ]
    assert len(rising)
    assert {r["Date"]: r["All"] for r in listed["By date"]}[date(2024, 3, 31)] == 12
    for sheet in book:
        assert sheet.freeze_panes in ("A2", "A3") or sheet.title == "Overview"
        assert sheet.auto_filter.ref.endswith(str(sheet.max_row))


def test_the_xml_follows_the_standard(run, out, tmp_path):
    amscluster("export", run, "--out", out)
    assert faults(out) == []
    with zipfile.ZipFile(out) as good, zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad:
        for name in good.namelist():
            content = good.read(name).replace(b'barDir val="bar"', b'barDir val="baz"')
            twice = b'<row r="2"/></sheetData>' if "sheet2" in name else b"</sheetData>"
            bad.writestr(name, content.replace(b"</sheetData>", twice))
    found = "".join(faults(tmp_path / "bad.xlsx"))
    assert "baz" in found
    assert "sheet2.xml: rows" in found


def test_the_charts_draw_the_topics_sizes_and_days(run, out):
    amscluster("export", run, "--out", out)
    book, assigned = openpyxl.load_workbook(out), pd.read_parquet(run / "assignments.parquet")

    def charted(number, part):
        """Each series' values, from the cells that it refers to."""
        with zipfile.ZipFile(out) as archive:
            chart = archive.read(f"xl/charts/chart{number}.xml").decode()
        for cells in re.findall(rf"<c:{part}><c:\w+Ref><c:f>\(?(.*?)\)?</c:f>", chart):
            places = (each.split("!") for each in cells.split(","))
            found = (
                book[name.strip("'")][f"{at}:{at}" if ":" not in at else at] for name, at in places
            )
            yield [cell.value for rows in found for (cell,) in rows]

    (names,), (sizes,) = charted(1, "cat"), charted(1, "val")
    assert dict(zip(names, sizes, strict=True)) == assigned.cluster_name.value_counts().to_dict()
    assert [sum(series) for series in charted(2, "val")] == sizes == sorted(sizes)[::-1]
    assert {day.date() for day in next(charted(2, "cat"))} == set(assigned.date)


def test_the_workbook_speaks_chinese_when_asked_or_when_the_system_does(run, out, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    assert "已导出 133 篇文档" in amscluster("export", run, "--out", out)
    book = openpyxl.load_workbook(out)
    assert book.sheetnames[:6] == ["概览", "事件", "正在升温", "按日期", "对比", "说明"]
    assert book.sheetnames[-1] == "无主题"
    ours = [row for sheet in book.worksheets[:3] for row in sheet[1:2]]
    ours += [*book["说明"].rows, book.worksheets[5][1]]
    words = set(re.findall("[A-Za-z]+", " ".join(str(c.value or "") for row in ours for c in row)))
    assert words <= {
        "news",
        "csv",
        "category",
        "amscluster",
        "Excel",
        "edit",
        "from",
        "xlsx",
        "dev",
    }
    amscluster("export", run, "--out", out, "--language", "en")
    assert openpyxl.load_workbook(out).sheetnames[0] == "Overview"


def test_odd_values_arrive_as_they_were_or_the_change_is_said(tmp_path, out):
    count = len(NEWS)

    def column(odd, rest=None, kind=None):
        return pa.array([*odd, *([None] * count if rest is None else list(rest))[len(odd) :]], kind)

    ids = ["1234567890123456789", "007", "1e5", "=1+1", "https://me:secret@news.invalid/a"]
    titles = [
        "=HYPERLINK(A1)",
        "a\x00b\x0b\ufffec",
        "_x000D_ _x0041_",
        "a\r\nb\rc",
        "#N/A",
        "<r>&</r>",
    ]
    texts = ["𠮷" * 20_000, "x" + "𠮷" * 20_000, "\r\n \n" + "字" * 32_767]
    texts += ["<p>caf&eacute; <b>Hua</b>wei</p><p>two</p>"]
    addresses = [
        *("HTTP://me:secret@news.invalid/a b?c=[d]&e=%41%#f", "file:///C:/a.exe", "internal:A1"),
        *("mailto:a@news.invalid", "https://news.invalid/" + "[" * 1000),
        "https://news.invalid/" + "a" * 2000,
    ]
    table = {
        "id": column(ids, NEWS.id),
        "title": column(titles, NEWS.title),
        "text": column(texts, NEWS.body),
        "url": column(addresses, NEWS.url),
        "=sum": column([2**63 - 1, 12, -(10**15)]),
        "Story": column(["1", "20", " 3.5"]),
        "code": column(["1", "020"]),
        "born": column([date(1899, 12, 31), date(1900, 3, 1)]),
        "seen": column([datetime(2024, 5, 6, 7, 8, 9), datetime(1800, 1, 1)]),
        "ratio": column([0.1, float("inf"), float("nan")], kind="float32"),
        "tags": column([["a", "b"]]),
        "read": column([True, False]),
    }
    pq.write_table(pa.table(table), tmp_path / "odd.parquet")
    amscluster("cluster", tmp_path / "odd.parquet", "--out", tmp_path / "run", "--n-clusters", 5)
    printed = amscluster("export", tmp_path / "run", "--out", out)
    found = documents(out)
    rows = [found[id] for id in (*ids[:4], "https://news.invalid/a", "0005")]

    def values(name, count):
        return [row[name] for row in rows[:count]]

    assert values("Title", 6) == [titles[0], "a b  c", titles[2], "a\nb\nc", *titles[4:]]
    assert values("Text", 3) == ["𠮷" * 16_383 + "…", "x" + "𠮷" * 16_382 + "…", texts[2][4:]]
    assert rows[3]["Text"] == "café Huawei\ntwo"
    assert faults(out) == []
    assert values("Link", 5) == ["http://news.invalid/a%20b?c=%5Bd%5D&e=%41%25#f", "", "", "", ""]
    assert values("url", 6)[1:] == addresses[1:]
    assert values("=sum", 3) == ["9223372036854775807", 12, "-1000000000000000"]
    assert values("input_Story", 3) == [1, 20, 3.5]
    assert values("code", 2) == ["1", "020"]
    assert values("born", 2) == ["1899-12-31", date(1900, 3, 1)]
    assert values("seen", 2) == [datetime(2024, 5, 6, 7, 8, 9), "1800-01-01 00:00:00.000"]
    assert values("ratio", 3) == [0.1, "inf", ""]
    assert values("tags", 1) + values("read", 2) == ['["a", "b"]', True, False]

    cells = [cell for sheet in openpyxl.load_workbook(out) for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type in "fe"]
    outside = [cell.hyperlink.target for cell in cells if cell.hyperlink and cell.hyperlink.target]
    assert len(outside) == count - 4
    assert {"http://news.invalid/a%20b?c=%5Bd%5D&e=%41%25", addresses[5]} <= set(outside)
    assert all(link.startswith(("http://news.invalid", "https://news.invalid")) for link in outside)
    with zipfile.ZipFile(out) as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
    notes = [row["Note"] for row in sheets(out)["Notes"] if row["About"] == "Changed for Excel"]
    assert all(note in printed for note in notes)
    assert [
        (note.split()[1], note.split()[-1]) for note in notes if "name differs" not in note
    ] == [
        *(("cut", "2."), ("whose", "1."), ("written", "2."), ("written", "2.")),
        *(("that", "4."), ("whose", "3.")),
    ]


def test_edits_reach_the_workbook_before_they_are_applied(run, out):
    amscluster("edit", run, "--rename", "0=History", "--merge", "3,4")
    with (run / "edits.yaml").open("a", encoding="utf-8") as file:
        file.write("- {rename: 1, to: \"'体育/足球#1': [女足]?\"}\n- {move: empty, to: 1}\n")
        file.write("- {rename: 2, to: overview}\n- {rename: 3, to: 长" + "名" * 150 + "}\n")
    before = files(run)
    assert "Sheets whose name differs" in amscluster("export", run, "--out", out)
    assert files(run) == before
    names = [
        "History (topic 0)",
        "’体育 足球#1’ 女足",
        "overview (topic 2)",
        "长" + "名" * 29 + "…",
    ]
    book = openpyxl.load_workbook(out)
    assert book.sheetnames[len(SUMMARIES) :] == names
    topics = [row[1] for row in book["Overview"].iter_rows(min_row=3) if row[1].value]
    assert [target(book, cell)[1] for cell in topics] == names
    assert topics[1].value == "'体育/足球#1': [女足]?"
    amscluster("edit", run)
    applied = pd.read_parquet(run / "assignments.parquet")
    assert {id: row["sheet"] for id, row in documents(out).items()} == {
        row.id: names[row.cluster] for row in applied.itertuples()
    }

    (run / "edits.yaml").write_text("- {rename: 9, to: x}\n")
    written = out.read_bytes()
    assert "edits.yaml, line 1" in amscluster("export", run, "--out", out, fails=True)
    assert out.read_bytes() == written


def test_a_full_sheet_is_continued(run, out, monkeypatch):
    amscluster("export", run, "--out", out)
    whole = documents(out)
    monkeypatch.setattr(limits, "SHEET_LINKS", 20)
    assert "Sheets that continue another" in amscluster("export", run, "--out", out)
    book, found = openpyxl.load_workbook(out), sheets(out)
    assert max(len(rows) for name, rows in found.items() if name != "By date") == 20
    assert [row["ID"] for rows in found.values() for row in rows if "ID" in row] == list(whole)
    for _, _, subtopic, *_ in book["Overview"].iter_rows(min_row=3):
        assert not subtopic.value or target(book, subtopic)[0]["Subtopic"] == subtopic.value


def test_an_updates_other_columns_and_an_emptied_topic(run, out, tmp_path):
    later = NEWS[:2].assign(id=["a", "b"], body=NEWS.body[:2] + "。", desk="night")
    later.rename(columns={"title": "标题"}).to_csv(tmp_path / "later.csv", index=False)
    amscluster("update", run, tmp_path / "later.csv")
    members = pd.read_parquet(run / "assignments.parquet").query("cluster == 4")
    amscluster("edit", run, *(f"--move={id}=0" for id in members.id))
    amscluster("export", run, "--out", out)
    found = documents(out)
    assert [found["a"][name] for name in ("Title", "desk", "Reprint of")] == [
        *(NEWS.title[0], "night", "0000")
    ]
    assert "标题" not in found["a"]
    assert not any(row["ID"] for row in sheets(out)[members.cluster_name.iloc[0]])


def test_only_an_untouched_export_is_replaced(run, out, tmp_path, monkeypatch):
    assert ".xlsx" in amscluster("export", run, "--out", tmp_path / "news.csv", fails=True)
    amscluster("export", run, "--out", out)
    before = files(tmp_path)

    def held(source, target):
        raise PermissionError(13, "The file is in use")

    def full(*_):
        raise OSError(28, "No space left on device")

    for owner, name, fault, message in (
        (Path, "replace", held, "open in Excel"),
        (reorder.Reordered, "_read", full, "No space"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, fault)
            assert message in amscluster("export", run, "--out", out, fails=True)
        assert files(tmp_path) == before

    book = openpyxl.load_workbook(out)
    book["Overview"]["L3"] = "my remark"
    book.save(out)
    (tmp_path / "no.xlsx").write_text("no workbook")
    before = files(tmp_path)
    for path in (out, tmp_path / "no.xlsx"):
        assert "not written by amscluster" in amscluster("export", run, "--out", path, fails=True)
    assert files(tmp_path) == before


def test_a_results_folder_is_exported_without_numba_or_the_models_arrays(run, out, tmp_path):
    (tmp_path / "results").mkdir()
    (run / "model/arrays.npz").unlink()
    (run / "edits.yaml").write_text("- {merge: [0, 1]}\n")
    run.rename(tmp_path / "results/clusters")
    export = "-m", "amscluster", "export", tmp_path / "results", "--out", out
    done = subprocess.run([sys.executable, "-X", "importtime", *export], capture_output=True)
    assert done.returncode == 0
    imported = {line.split(b"|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {b"numba", b"sklearn", b"matplotlib", b"pyarrow"} == {b"pyarrow"}
    assert len(documents(out)) == 133


def test_a_folder_of_the_first_release(tmp_path, out):
    with tarfile.open(samples.ROOT / "tests/released/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    run = tmp_path / "run/topics"
    moved = (tmp_path / "run/news.csv").rename(tmp_path / "moved.csv")
    before = files(run)
    assert "--run-input" in amscluster("export", run, "--out", out, fails=True)
    amscluster("export", run, "--out", out, "--run-input", moved)
    assert files(run) == before
    stored, found = pd.read_parquet(run / "assignments.parquet"), documents(out)
    assert [found[id]["sheet"] for id in stored.id] == stored.cluster_name.tolist()
    assert all(row["Text"] for row in found.values())
    amscluster("export", tmp_path / "workflow/results/news", "--out", out)
    assert len(documents(out)) == 60
