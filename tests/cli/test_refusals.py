"""Input past a limit, and a damaged run: the cause is named, and the folder stays as it was."""

import os
import shutil
import zipfile

import pytest
import samples
from commands import amscluster, files


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    news = samples.write_corpus(folder / "news.parquet", 8)
    amscluster("cluster", news, "--out", folder / "run", "--n-clusters", 2)
    amscluster("edit", folder / "run", "--rename", "0=x")
    (folder / "later.csv").write_text(f"id,text\na,{samples.texts()[9].split()[0]}\n", "utf-8")
    return folder


@pytest.fixture
def run(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "run"


COMMANDS = {
    "update": ["run", "later.csv"],
    "edit": ["run"],
    "export": ["run", "--out", "run/topics.xlsx"],
    "cluster": ["later.csv", "--out", "run"],
    "predict": ["run", "later.csv", "--out", "run/predicted"],
    "split": ["run", 0, "--out", "run/split"],
}


def assert_refused(run, commands, cause):
    before = files(run)
    for command in commands.split():
        message = amscluster(command, *COMMANDS[command], fails=True).splitlines()[-1]
        assert cause in message
        assert len(message) < 400
    assert files(run) == before


def test_a_document_past_the_limit(run, monkeypatch):
    monkeypatch.setattr("amscluster.corpus.limits.MAX_DOCUMENT_BYTES", 20)
    assert_refused(run, "update cluster predict", "the limit for one document")


EDITS = {
    "5,000,000 bytes": "#" * 5_000_001,
    "line 1: a list may have 500": "- merge: [" + "1, " * 100_000,
    "500 items": "- add: x\n  keywords: " + "a," * 501,
    "line 2: this is no edit": "- merge: &both [0, 1]\n- merge: *both",
    "line 1: this is no edit": "- " * 100_000,
    "line 3: the edits are one list": "- merge: [0, 1]\n---\n- merge: [0, 1]",
    "a name may have 200": "- rename: 0\n  to: " + "x" * 201,
    "a keyword may have 200": "- add: x\n  keywords: a" + " " * 100_000 + "b",
    "is neither a topic": "- rename: " + "x" * 100_000 + "\n  to: x",
    "line 501: edits may add 500": "".join(f"- {{add: x{n}, keywords: a}}\n" for n in range(501)),
    "ids go up to": "- {add: x, keywords: 比赛, ids: [999999999, s999999999]}",
    "updates is the number": "- {add: x, keywords: 比赛, updates: " + "9" * 5000 + "}",
}


@pytest.mark.parametrize("cause", EDITS)
def test_edits_past_a_limit(run, cause):
    (run / "edits.yaml").write_text(EDITS[cause], "utf-8")
    assert_refused(run, "update edit export cluster", cause)


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def blank(path):
    with path.open("r+b") as file:
        file.write(b"PAR1" + bytes(200))


def nest(path):
    path.write_text("[" * 100_000)


def inflate(path):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("more.npy", bytes(70_000_000))


@pytest.mark.parametrize(
    ("name", "harm", "commands", "cause"),
    [
        (".edits.json", nest, "update edit export", ".edits.json is damaged"),
        ("archive/000000.parquet", blank, "update edit export split", "parquet is damaged"),
        ("archive/000000.parquet", os.remove, "update edit export split", "it held documents"),
        ("model/topics.json", nest, "update edit split predict", "topics.json is not JSON"),
        ("model/arrays.npz", inflate, "update split predict", "unpacks to more than"),
    ],
)
def test_a_damaged_file(run, name, harm, commands, cause):
    harm(run / name)
    assert_refused(run, commands, cause)


def test_an_enormous_file(run, monkeypatch):
    monkeypatch.setattr("amscluster.util.atomic._MAX_JSON_BYTES", 1_000_000)
    os.truncate(run / "model/topics.json", 1_000_001)
    assert_refused(run, "update edit split", "topics.json is over the 1,000,000 bytes")


def test_a_config_whose_aliases_multiply(tmp_path):
    lines = (f"- &a{n} [{f'*a{n - 1}, ' * 10}]\n" for n in range(1, 8))
    (tmp_path / "my.yaml").write_text("tables:\n- &a0 x\n" + "".join(lines))
    printed = amscluster("check-site", "sample", "--configfile", tmp_path / "my.yaml", fails=True)
    assert "my.yaml has over a million values" in printed
