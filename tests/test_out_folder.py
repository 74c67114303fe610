import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from amscluster import InputError
from amscluster.util.atomic import write_json
from amscluster.util.out_folder import output_folder, recover


def run(path, files, **options):
    with output_folder(path, **options) as staging:
        for name, content in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(content)


def contents(path):
    files = [each for each in path.rglob("*") if each.is_file() and each.name[0] != "."]
    return {each.relative_to(path).as_posix(): each.read_text() for each in files}


def test_a_rerun_replaces_our_files_only(tmp_path):
    run(tmp_path, {"report.html": "1", "model/old.json": "1", "clusters.csv": "1"})
    mine = {"notes.txt": "mine", "model/notes.txt": "mine"}
    for name, content in mine.items():
        (tmp_path / name).write_text(content)
    run(tmp_path, {"report.html": "2", "model/new.json": "2"})
    assert contents(tmp_path) == {"report.html": "2", "model/new.json": "2", **mine}


@pytest.mark.parametrize("name", ["report.html", "model", "model/weights.bin"])
def test_a_users_file_is_refused_before_any_work(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="not written by amscluster"), output_folder(tmp_path):
        pytest.fail("the work began")
    assert contents(tmp_path) == {name: "mine"}


def test_an_unannounced_name_cannot_overwrite_either(tmp_path):
    (tmp_path / "other.csv").write_text("mine")
    with pytest.raises(InputError, match=r"other\.csv"):
        run(tmp_path, {"other.csv": "1"})
    with pytest.raises(InputError, match="is a file"):
        run(tmp_path / "other.csv" / "out", {})
    assert contents(tmp_path) == {"other.csv": "mine"}


@pytest.mark.parametrize("source", ["assignments.csv", "model"])
def test_an_input_is_never_replaced(tmp_path, source):
    files = {"assignments.csv": "1", "model/a.json": "1"}
    run(tmp_path, files)
    with pytest.raises(InputError, match="is an input"):
        run(tmp_path, {"assignments.csv": "2"}, inputs=[tmp_path / source])
    assert contents(tmp_path) == files


def test_a_failure_changes_nothing(tmp_path):
    run(tmp_path / "old", {"report.html": "1"})
    for name in ("old", "new"):
        with pytest.raises(KeyError), output_folder(tmp_path / name) as staging:
            (staging / "report.html").write_text("2")
            raise KeyError
    assert contents(tmp_path) == {"old/report.html": "1"}
    assert not (tmp_path / "new").exists()


OLD = {"assignments.csv": "1", "model/a.json": "1", "report.html": "1", "trends.csv": "1"}
NEW = {"assignments.csv": "2", "model/b.json": "2", "report.html": "2"}


@pytest.mark.parametrize("opened_during_the_run", [False, True])
def test_a_file_that_another_program_holds_open_costs_nothing(
    tmp_path, monkeypatch, opened_during_the_run
):
    run(tmp_path, OLD)
    replace, held = Path.replace, [] if opened_during_the_run else [tmp_path / "report.html"]

    def as_on_windows(source, target):
        if source in held or target in held:
            raise PermissionError(13, "in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match=r"report\.html .* Excel"), output_folder(tmp_path) as new:
        assert opened_during_the_run
        held.append(tmp_path / "report.html")
        for name in ("assignments.csv", "report.html"):
            (new / name).write_text("2")
    assert contents(tmp_path) == OLD
    held.clear()
    run(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_a_change_that_cannot_be_put_back_is_finished_later(tmp_path, monkeypatch):
    run(tmp_path, OLD)
    replace = Path.replace

    def as_under_a_virus_scanner(source, target):
        if source.parts[-2:] in (("new", "report.html"), ("old", "report.html")):
            raise PermissionError(13, "in use")
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(Path, "replace", as_under_a_virus_scanner)
        run(tmp_path, NEW)
    recover(tmp_path)
    assert contents(tmp_path) == NEW


KILLED_AT_A_MOVE = f"""
import os, pathlib, sys
from amscluster.util.out_folder import output_folder
left = int(sys.argv[2])
def die_soon(event, arguments):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os._exit(9)
with output_folder(sys.argv[1]) as staging:
    for name, content in {NEW}.items():
        (staging / name).parent.mkdir(exist_ok=True)
        (staging / name).write_text(content)
    sys.addaudithook(die_soon)
"""


def test_a_kill_at_any_move_leaves_the_old_result_or_the_new(tmp_path):
    outcomes = []
    for moves in range(10):
        out = tmp_path / str(moves)
        run(out, OLD)
        code = subprocess.call([sys.executable, "-c", KILLED_AT_A_MOVE, out, str(moves)])
        recover(out)
        visible = {name: text for name, text in contents(out).items() if name[0] != "."}
        outcomes.append((code, [OLD, NEW].index(visible)))
    assert outcomes == [(9, 0), *[(9, 1)] * 8, (0, 1)]


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    script = """
import sys
from amscluster.util.out_folder import output_folder
with output_folder(sys.argv[1]) as staging:
    (staging / "clusters.csv").write_text("half")
    print(flush=True)
    input()
"""
    command = [sys.executable, "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            run(tmp_path, {"report.html": "1"})
        first.kill()
    run(tmp_path, {"report.html": "2"})
    assert contents(tmp_path) == {"report.html": "2"}


@pytest.mark.parametrize(("refusals", "expected"), [(3, "2"), (1000, "1")])
def test_a_rename_that_windows_refuses_is_tried_again(tmp_path, monkeypatch, refusals, expected):
    run(tmp_path, {"report.html": "1"})
    write_json(tmp_path / "alone.json", 1)
    replace, waits, refused = Path.replace, [], []

    def held_for_a_while(source, target):
        if refused.count((source, target)) < refusals:
            refused.append((source, target))
            error = PermissionError(13, "The file is being used by another process")
            error.winerror = 32
            raise error
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_for_a_while)
    monkeypatch.setattr(time, "sleep", waits.append)
    with suppress(InputError):
        run(tmp_path, {"report.html": "2"})
    with suppress(PermissionError):
        write_json(tmp_path / "alone.json", 2)
    assert contents(tmp_path) == {"report.html": expected, "alone.json": expected}
    assert sum(waits) < 11
