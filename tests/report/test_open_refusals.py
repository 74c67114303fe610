"""What `amscluster open` refuses. One server takes all of it, and its run must stay as it was."""

import gzip
import os
import shutil
import sys

import psutil
import pytest
from commands import amscluster, files
from report.serving import serving

from amscluster.cli.server.uploads import MAX_UPLOAD_BYTES
from amscluster.corpus.limits import MAX_DOCUMENT_BYTES

RENAME = {"rename": "0", "to": "体育"}


@pytest.fixture(scope="module")
def server(morning, tmp_path_factory):
    top = tmp_path_factory.mktemp("open")
    folder = shutil.copytree(morning, top / "run")
    (top / "private.js").write_text("private")
    (top / "tmp").mkdir()
    with serving(folder, env=os.environ | {"TMPDIR": str(top / "tmp")}) as server:
        yield server


@pytest.fixture(autouse=True)
def _nothing_changes(server):
    before = files(server.folder.parent)
    yield
    assert files(server.folder.parent) == before


def shard(server):
    return f"report/{server.page_data()['shards'][0]['file']}"


def test_it_listens_on_loopback_only(server):
    listening = psutil.Process(server.process.pid).net_connections()
    assert [each.laddr for each in listening if each.status == "LISTEN"] == [
        ("127.0.0.1", server.port)
    ]


def test_every_page_and_file_needs_the_secret(server):
    for path in ("", "report.html", shard(server), "version", "workbook.xlsx"):
        assert server.send(path)[0] == 200
        assert server.headers["Cache-Control"] == "no-store"
        assert server.headers["Referrer-Policy"] == "no-referrer"
        assert "Set-Cookie" not in server.headers
        for root in ("/", f"{server.root[:-2]}/", f"{server.root[:-1]}x/", "/%E4%B8%AD/", "/x/../"):
            status, content = server.send(root + path)
            assert status == 403
            assert server.root.encode() not in content
    for path in ("edits", "undo", "documents"):
        assert server.send(f"/{path}", {"version": server.tab(), "entries": [RENAME]})[0] == 403


def test_another_host_is_refused(server):
    assert server.send("", Host=f"localhost:{server.port}")[0] == 200
    for host in (f"news.example:{server.port}", "127.0.0.1", "127.0.0.1.news.example"):
        assert server.send("", Host=host)[0] == 403
        body = {"version": server.tab(), "entries": [RENAME]}
        assert server.send("edits", body, Host=host, Origin=f"http://{host}")[0] == 403


@pytest.mark.parametrize("origin", ["https://news.example", "http://127.0.0.1:1", "null", None])
def test_another_origin_is_refused(server, origin):
    body = {"version": server.tab(), "entries": [RENAME]}
    assert server.send("edits", body, Origin=origin)[0] == 403
    assert server.send("edits", method="OPTIONS", Origin=origin)[0] == 403
    assert server.send(shard(server), Origin=origin)[0] == (403 if origin else 200)


def test_only_the_reports_own_files_are_served(server):
    held = [path.as_posix() for path in files(server.folder)]
    assert "archive/000000.parquet" in held
    paths = [path for path in held if not path.endswith((".js", "report.html"))]
    paths += ["../private.js", "report/../../private.js", "report/..%2f..%2fprivate.js"]
    paths += ["report/..%5c..%5cprivate.js", "report/%00.js", "report/", "archive/", "static/x.js"]
    assert {server.send(path)[0] for path in paths} == {404}


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_out_of_the_run_is_not_followed(server):
    link = server.folder / "report/00-aa.js"
    link.symlink_to(server.folder.parent / "private.js")
    assert server.send("report/00-aa.js")[0] == 404
    link.unlink()


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"rename": "99", "to": "x"}, "there is no topic 99"),
        ({"rename": "0", "to": " "}, "expected some text"),
        ({"rename": "0", "to": "\ud800"}, "JSON"),
        ({"move": {"rows": [10**30]}, "to": "0"}, "rows of some"),
        ({"move": {"rows": [-1]}, "to": "0"}, "rows of some"),
        ({"move": {"rows": []}, "to": "0"}, "expected the ids"),
        ({"move": "@../private.js", "to": "0"}, "no document with the id"),
        ({"from": "../private.js"}, "an edit starts with"),
    ],
)
def test_a_bad_entry_is_named_and_its_companions_wait(server, entry, said):
    assert said in server.edit(server.tab(), RENAME, entry, status=400)["error"][0]


def test_bad_requests(server):
    for body in (b"{", b"[]", b"[" * 100_000, {"version": 1}, {"version": server.tab()}):
        assert server.send("edits", body)[0] == 400
    assert server.send("edits", b" " * 6_000_000)[0] == 413
    assert server.send("edits")[0] == 405
    assert server.send("workbook.xlsx?language=fr")[0] == 400
    assert "Reload" in server.edit("of another server", RENAME, status=409)["error"][0]
    assert "edits.yaml" in server.json("undo", {"version": server.tab()}, 400)["error"][0]


@pytest.mark.parametrize(
    "name", ["../../../x.csv", "/x.csv", "C:x.csv", "NUL.csv", "..", "", "长" * 99 + ".csv"]
)
def test_an_upload_cannot_choose_its_place(server, name):
    assert server.upload((name, b"text\nfootball\n"))[0] == 400


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("long.jsonl", lambda: b'{"text": "%b"}\n' % (b"a" * (MAX_DOCUMENT_BYTES + 1))),
        ("packed.csv.gz", lambda: gzip.compress(b"text\n" + b"a" * 70_000_000, 1)),
        ("broken.xlsx", lambda: b"PK\3\4 and no more"),
    ],
)
def test_an_upload_is_refused_as_the_file_would_be(server, name, content, tmp_path, monkeypatch):
    (tmp_path / name).write_bytes(content := content())
    monkeypatch.chdir(tmp_path)
    printed = amscluster("update", server.folder, name, fails=True)
    status, answer = server.upload((name, content))
    assert status == 400
    assert answer["error"][0] in printed


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    assert server.send("documents", b"", Content_Length=str(MAX_UPLOAD_BYTES + 1))[0] == 413


def test_a_folder_that_is_no_run(tmp_path):
    assert "is not the output folder" in amscluster("open", tmp_path, "--no-browser", fails=True)
    assert not any(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="needs a script as the browser")
def test_the_browser_is_started_without_the_secret(copy, tmp_path):
    os.mkfifo(pipe := tmp_path / "address")
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nopen('{pipe}', 'w').write(sys.argv[1])")
    browser.chmod(0o755)
    with serving(copy, (), env=os.environ | {"BROWSER": str(browser)}) as server:
        path = pipe.read_text().removeprefix(f"http://{server.host}")
        assert path != server.root
        assert server.send(path)[0] == 302
        assert server.headers["Location"] == server.address
        assert server.send(path)[0] == 403
