"""amscluster name, against a server of our own on this machine."""

import json
import os
import shutil
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import samples
from commands import amscluster, files
from openpyxl import load_workbook

from amscluster import TextClusterer
from amscluster.run import language_model
from amscluster.run.language_model import read_answer

pytest.importorskip("openai")

NEWS = pd.DataFrame(samples.articles())[["title", "body"]]
NEWS.insert(0, "id", [f"doc{n:04}" for n in range(len(NEWS))])
KEY = "sk-not-a-real-key"


def completion(content):
    return 200, {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        status, reply = self.server.answer(len(self.server.asked), body["messages"][0]["content"])
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(language_model, "_RETRIES", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        server.answer = lambda n, _: completion(f"Name: 名称{n}号\nDescription: 第{n}组的说明。")
        server.handle_error = lambda *_: None  # a client that has stopped waiting
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("naming")
    NEWS[NEWS.index % 9 > 0].to_csv(folder / "first.csv", index=False)
    NEWS[::9].to_csv(folder / "later.csv", index=False)
    amscluster("cluster", folder / "first.csv", "--out", folder / "out", "--n-clusters", 5)
    return folder


@pytest.fixture
def out(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path, dirs_exist_ok=True) / "out"


def name(out, server, *options, fails=False):
    return amscluster("name", out, "--model", "small", "--url", server.url, *options, fails=fails)


def topics(out):
    return pd.read_parquet(out / "topics.parquet").query("level == 'topic'").set_index("id")


def test_it_sends_what_it_says_and_no_more(out, server):
    before = files(out)
    preview = name(out, server, "--dry-run")
    assert (server.asked, files(out)) == ([], before)
    printed = name(out, server)
    assert f"Sending {len(server.asked)} requests to small at {server.url}" in printed
    assert {each[:2] for each in server.asked} == {("/v1/chat/completions", f"Bearer {KEY}")}
    for *_, body in server.asked:
        (message,) = body.pop("messages")
        assert body == {"model": "small"}
        assert message["content"] in preview
        assert 1 <= sum(f"- {title}\n" in message["content"] for title in NEWS.title) <= 5
        assert not any(text[:25] in message["content"] for text in (*NEWS.body, *NEWS.id))
    assert not any(KEY.encode() in content for content in files(out).values())
    count = len(server.asked)
    assert "nothing is sent" in name(out, server)
    assert len(server.asked) == count


def test_names_last_until_a_refit_and_never_replace_the_users(out, server, tmp_path):
    found = topics(out).name.tolist()
    amscluster("edit", out, "--rename", "1=我的主题")
    name(out, server)
    amscluster("edit", out, "--rename", "2=名称3号")
    amscluster("update", out, tmp_path / "later.csv")
    expected = ["名称1号", "我的主题", "名称3号", found[3], "名称4号"]
    assert topics(out).name.tolist() == expected
    assert topics(out).description[0] == "第1组的说明。"
    for file in ("report.html", "clusters.csv"):
        assert "第1组的说明。" in (out / file).read_text("utf-8")
    assert TextClusterer.load(out).names_ == expected
    amscluster("predict", out, tmp_path / "first.csv", "--out", tmp_path / "predicted")
    for folder in (out, tmp_path / "predicted"):
        assert set(pd.read_parquet(folder / "assignments.parquet").cluster_name) == {*expected}
    plain = shutil.copytree(out, tmp_path / "plain")
    (plain / "model/suggested_names.json").unlink()
    amscluster("edit", plain)
    assert topics(plain).name[0] == found[0]
    amscluster("cluster", out, "--out", out)
    assert topics(out).description.isna().all()
    assert not any("名称1号".encode() in content for content in files(out).values())


def test_a_workbook_with_suggested_names_can_be_corrected(out, server, tmp_path):
    name(out, server)
    amscluster("export", out, "--out", tmp_path / "a.xlsx")
    name(out, server, "--again")
    assert "名称1号" not in set(topics(out).name)
    book = load_workbook(tmp_path / "a.xlsx")
    assert "第1组的说明。" in {cell for row in book["Overview"].values for cell in row}
    header, row = book["名称1号"][1:2]
    cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
    cells["Topic"].value = "名称2号"
    book.save(tmp_path / "a.xlsx")
    amscluster("edit", out, "--from", tmp_path / "a.xlsx")
    assert (
        pd.read_parquet(out / "assignments.parquet").set_index("id").cluster[cells["ID"].value] == 1
    )
    assert len(topics(out)) == 5


def test_an_answer_leaves_with_a_document_that_it_may_quote(out, server):
    found = topics(out).name[0]
    server.answer = lambda _, text: completion(text.split("\n- ")[1])
    name(out, server)
    title = topics(out).name[0]
    amscluster("remove", out, "--ids", NEWS.set_index("title").id[title])
    assert topics(out).name[0] == found
    assert topics(out).name[1] in set(NEWS.title)
    assert [path for path, content in files(out).items() if title.encode() in content] == []


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": {"message": f"Wrong key {KEY}\x1b[2J"}}), "Check OPENAI_API_KEY"),
        ((500, "Out of memory" * 9999), "status 500: Out of memory"),
        ((307, ""), "status 307"),
        ((200, "<html>Sign in</html>"), "OpenAI-compatible"),
        ((200, {"choices": []}), "OpenAI-compatible"),
        ((200, [1]), "OpenAI-compatible"),
        (completion(None), "held a name"),
        (completion("<think>Let me"), "held a name"),
    ],
    ids=range(8),
)
def test_a_failure_changes_nothing(out, server, reply, message):
    before, server.answer = files(out), lambda *_: reply
    printed = name(out, server, fails=True)
    assert message in printed
    assert (KEY in printed, "\x1b" in printed, len(printed) < 1000) == (False, False, True)
    assert {path for path, *_ in server.asked} == {"/v1/chat/completions"}
    assert files(out) == before


def test_answers_before_a_failure_are_kept_and_not_asked_for_again(out, server):
    usual = server.answer
    server.answer = lambda n, text: usual(n, text) if n < 3 else (429, {})
    assert "Kept 2 of" in name(out, server, fails=True)
    server.answer = usual
    name(out, server)
    assert topics(out).name.tolist() == [f"名称{n}号" for n in (1, 2, 4, 5, 6)]


def test_a_slow_server_a_closed_port_a_bad_address_and_a_missing_extra(out, server, monkeypatch):
    server.answer = lambda *_: time.sleep(0.5) or completion("late")
    assert "--timeout" in name(out, server, "--timeout", 0.05, fails=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server.url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        assert "Could not reach" in name(out, server, fails=True)
    for server.url in ("", "localhost:8080", "http://[", "http://localhost:port"):
        assert "expected an address" in name(out, server, fails=True)
    monkeypatch.setitem(sys.modules, "openai", None)
    assert 'pip install ".[names]"' in name(out, server, fails=True)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "Sure!\n\n**Name:** Football\n**Description:** Match reports.",
            ("Football", "Match reports."),
        ),
        ("<think>Name: no</think>\n1. 名称：“足球”\n2. 描述：比赛报道", ("足球", "比赛报道")),
        ('```json\n{"name": "Chips", "description": "On\\nchips"}\n```', ("Chips", "On chips")),
        ("Chips.", ("Chips", "")),
        ("A\x1b[2J\u202eB\ud800\n" + "x" * 10**6, ("A[2JB", "x" * 199 + "…")),
        ("y" * 99, ("y" * 59 + "…", "")),
        *[
            (text, None)
            for text in ("", "Name: ...", "3", "Description: x", '{"name": 1}', "[" * 9999)
        ],
    ],
    ids=range(12),
)
def test_an_answer_becomes_two_short_lines(answer, expected):
    assert read_answer(answer) == expected


def test_a_real_server(out):
    """docs/development.md says how to start one."""
    if not (url := os.environ.get("AMSCLUSTER_TEST_SERVER")):
        pytest.skip("set AMSCLUSTER_TEST_SERVER to the address of a local server")
    found = topics(out).name
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    print(amscluster("name", out, "--model", model, "--url", url, "--language", "en"))
    assert (topics(out).name != found).any()
    assert topics(out).name.str.len().between(1, 60).all()
