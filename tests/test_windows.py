"""What only Windows can show. `.ci/windows` runs these under Wine."""

import csv
import ctypes
import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest
import samples
from report.serving import serving

from amscluster.util.atomic import write_json
from amscluster.util.out_folder import output_folder

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows; see .ci/windows")


def run(folder, *command, fails=False):
    """As a scheduled task does: into a pipe, in the system's code page."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True)
    printed = (done.stdout + done.stderr).decode("mbcs", "replace")
    assert bool(done.returncode) == fails, printed[-5000:]
    assert "Traceback" not in printed, printed[-5000:]
    return printed


def assignments(folder):
    return pq.read_table(folder / "assignments.parquet").to_pydict()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def holds(folder, text):
    """Whether any file has the text, looking inside those that are compressed."""
    for path, data in contents(folder).items():
        if path.suffix == ".parquet":
            data = str(pq.read_table(path).to_pylist()).encode()
        elif path.suffix == ".gz":
            data = gzip.decompress(data)
        if text.encode() in data:
            return True
    return False


@contextmanager
def held_as_excel_does(path):
    """Others may read the file, and may not write, rename or delete it."""
    read_and_write, share_read, existing = 0xC0000000, 1, 3
    kernel32 = ctypes.windll.kernel32
    handle = kernel32.CreateFileW(str(path), read_and_write, share_read, None, existing, 0, None)
    assert handle != -1
    try:
        yield
    finally:
        kernel32.CloseHandle(handle)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "每日 新闻 (R&D)"
    folder.mkdir()
    rows = [[each["title"], each["body"], each["date"]] for each in samples.articles(12)]
    with (folder / "新闻.csv").open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([["标题", "正文", "日期"], *rows])
    return folder


@pytest.fixture
def other_drive(tmp_path):
    drive = os.environ.get("AMSCLUSTER_OTHER_DRIVE")
    if not drive:
        pytest.skip("set AMSCLUSTER_OTHER_DRIVE to a folder on a second drive")
    with tempfile.TemporaryDirectory(prefix="结果 ", dir=drive) as name:
        assert Path(name).drive != tmp_path.drive
        yield Path(name)


def test_cluster_predict_and_split_across_drives(folder, other_drive):
    out = other_drive / "话题"
    run(folder, "amscluster", "cluster", "新闻.csv", "--out", out, "--n-clusters", "5")
    fitted = assignments(out)
    assert len(set(zip(fitted["cluster"], samples.labels(12), strict=True))) <= 8
    assert samples.articles()[0]["title"] in (out / "assignments.csv").read_text("utf-8-sig")

    run(folder, "amscluster", "predict", out, "新闻.csv", "--out", "again")
    assert assignments(folder / "again")["cluster"] == fitted["cluster"]

    run(folder, "amscluster", "split", out, "0", "--out", "parts", "--n-clusters", "2")
    members = [id for id, topic in zip(fitted["id"], fitted["cluster"], strict=True) if topic == 0]
    assert assignments(folder / "parts")["id"] == members


def test_a_rerun_keeps_the_old_result_while_excel_holds_it(folder):
    command = "amscluster", "cluster", "新闻.csv", "--out", "话题", "--n-clusters"
    with held_as_excel_does(folder / "新闻.csv"):
        run(folder, *command, "5")
    out = folder / "话题"
    before = contents(out)
    with held_as_excel_does(out / "assignments.csv"):
        printed = run(folder, *command, "2", fails=True)
    assert "assignments.csv" in printed
    assert "close" in printed.lower()
    assert contents(out).items() >= before.items()

    run(folder, *command, "2")
    assert set(assignments(out)["cluster"]) == {0, 1}


def test_a_file_that_a_scanner_holds_for_a_moment_is_still_replaced(tmp_path):
    def write_report():
        with output_folder(tmp_path) as staging:
            (staging / "report.html").write_text("1")

    for name, write in (
        ("report.html", write_report),
        ("notes.json", lambda: write_json(tmp_path / "notes.json", 1)),
    ):
        write()
        (tmp_path / name).write_text("old")
        with ExitStack() as scanner:
            scanner.enter_context(held_as_excel_does(tmp_path / name))
            threading.Timer(1, scanner.close).start()
            write()
        assert (tmp_path / name).read_text() == "1"


def test_update_undo_and_remove(folder):
    run(folder, "amscluster", "cluster", "新闻.csv", "--out", "话题", "--n-clusters", "5")
    out = folder / "话题"
    fitted = assignments(out)
    later = [each for each in samples.articles(14) if each not in samples.articles(12)]
    with (folder / "今日.csv").open("w", encoding="gbk", newline="") as file:
        rows = [[each["title"], each["body"], each["date"]] for each in later]
        csv.writer(file).writerows([["标题", "正文", "日期"], *rows])
    run(folder, "amscluster", "update", "话题", "今日.csv")
    assert len(assignments(out)["id"]) == 70

    before = contents(out)
    with held_as_excel_does(out / "assignments.csv"):
        assert "close" in run(folder, "amscluster", "undo", "话题", fails=True).lower()
    assert contents(out) == before
    run(folder, "amscluster", "undo", "话题")
    assert assignments(out) == fitted

    title = fitted["title"][0]
    assert holds(out, title)
    (folder / "撤稿.txt").write_text(f"{fitted['id'][0]}\n", "utf-8-sig")  # as Notepad may save it
    run(folder, "amscluster", "remove", "话题", "--ids", "@撤稿.txt")
    assert not holds(out, title)
    left = assignments(out)
    assert (left["id"], left["cluster"]) == (fitted["id"][1:], fitted["cluster"][1:])


def test_a_brief_in_each_format(folder, other_drive):
    run(folder, "amscluster", "cluster", "新闻.csv", "--out", "话题", "--n-clusters", "5")
    for ending in ("json", "md", "html", "docx"):
        run(folder, "amscluster", "brief", "话题", "--out", other_drive / f"简报.{ending}")
    headline = json.loads((other_drive / "简报.json").read_bytes())["leads"][0]["headline"]
    assert headline in assignments(folder / "话题")["title"]
    for ending in ("md", "html"):
        assert headline in (other_drive / f"简报.{ending}").read_text("utf-8")
    word = other_drive / "简报.docx"
    with zipfile.ZipFile(word) as parts:
        assert headline in parts.read("word/document.xml").decode()

    before = contents(other_drive)
    with held_as_excel_does(word):
        assert "close it" in run(folder, "amscluster", "brief", "话题", "--out", word, fails=True)
    assert contents(other_drive) == before


def test_open_corrects_a_run_and_keeps_none_of_its_files_open(folder):
    run(folder, "amscluster", "cluster", "新闻.csv", "--out", "话题", "--n-clusters", "5")
    out, rename = folder / "话题", {"rename": "0", "to": "我的话题"}
    with serving(out) as server:
        assert server.send(f"report/{server.page_data()['shards'][0]['file']}")[0] == 200
        with held_as_excel_does(out / "assignments.csv"):
            assert "close" in server.edit(server.tab(), rename, status=400)["error"][0].lower()
        server.edit(server.tab(), rename)
        assert "我的话题" in assignments(out)["cluster_name"]

        later = f"正文\r\n{samples.articles()[-1]['body'].splitlines()[0]}\r\n".encode("gbk")
        assert server.upload(("今日.csv", later))[0] == 200
        assert len(assignments(out)["id"]) == 61
        for name in ("workbook.xlsx", "brief.docx"):
            assert server.send(name)[1].startswith(b"PK")
        assert not list(folder.rglob("今日.csv"))
        assert server.json("review", {"version": server.tab()})["questions"]
        assert server.send("report/..%5c..%5c%E6%96%B0%E9%97%BB.csv")[0] == 404
        # Windows would refuse this if the server still had one of the run's files open.
        run(folder, "amscluster", "undo", "话题")
        assert len(assignments(out)["id"]) == 60
        assert server.page_data()


def test_an_export_waits_until_excel_lets_go_of_the_workbook(folder, other_drive):
    run(folder, "amscluster", "cluster", "新闻.csv", "--out", "话题", "--n-clusters", "5")
    out = other_drive / "今日.xlsx"
    run(folder, "amscluster", "export", "话题", "--out", out)
    before = contents(other_drive)
    with held_as_excel_does(out):
        assert "close it" in run(folder, "amscluster", "export", "话题", "--out", out, fails=True)
    assert contents(other_drive) == before

    run(folder, "amscluster", "edit", "话题", "--rename", "0=体育")
    run(folder, "amscluster", "export", "话题", "--out", out)
    assert openpyxl.load_workbook(out)["体育"].max_row > 2


def test_the_sample_workflow(folder):
    run(folder, "amscluster", "init", ".")
    run(folder, "amscluster", "run")
    results = folder / "results/sample"
    assert len(list(results.glob("clusterings/*/*/*.parquet"))) == 100
    assert len(assignments(results / "clusters")["id"]) == 200
    assert (results / "report.html").stat().st_size
    with held_as_excel_does(results / "scores.csv"):  # which no job is about to replace
        assert "Nothing to be done" in run(folder, "amscluster", "run")
    run(folder, "amscluster", "run", "--config", "text_colum=x", fails=True)

    crawled = assignments(results / "clusters")
    assert holds(results / "pages", crawled["title"][0])
    run(folder, "amscluster", "remove", results / "clusters", "--ids", crawled["id"][0])
    assert not holds(results / "pages", crawled["title"][0])
    assert assignments(results / "clusters")["id"] == crawled["id"][1:]


def test_plain_snakemake_with_a_source_on_another_drive(folder, other_drive):
    config = f"# 每日新闻\nsource: '{folder / '新闻.csv'}'\ntext_column: 正文\n"
    small = "selectors: [tfidf]\nensemble_sizes: [4]\ntables: []\n"
    (other_drive / "config.yaml").write_text(config + small, "utf-8")
    snakemake = sys.executable, "-m", "snakemake", "-s", samples.ROOT / "Snakefile", "--cores", "2"
    run(other_drive, *snakemake)
    assert len(assignments(other_drive / "results/新闻/clusters")["id"]) == 60

    results = other_drive / "results/新闻"
    before = contents(results / "clusters")
    with held_as_excel_does(results / "clusters/assignments.csv"):
        printed = run(other_drive, *snakemake, "--config", "n_clusters=2", fails=True)
    assert "assignments.csv" in printed
    assert "close" in printed.lower()
    assert contents(results / "clusters") == before

    (other_drive / "Snakefile").write_text(
        f"configfile: 'config.yaml'\nmodule topics:\n    snakefile: {str(snakemake[4])!r}\n"
        "    config: config\nuse rule * from topics as topics_*\n",
        "utf-8",
    )
    as_module = *snakemake[:3], "topics_cluster_report", "--force", "--cores", "2"
    with held_as_excel_does(results / "clusters/assignments.csv"):
        assert "close it" in run(other_drive, *as_module, fails=True)
    assert contents(results / "clusters") == before
