import os
import signal
import subprocess
import time
from contextlib import suppress

import pytest
import samples
from filelock import FileLock
from projects import UNDRAWN, Project

import amscluster


def wait_for(process, folder, pattern):
    deadline = time.monotonic() + 300
    while not any(folder.glob(pattern)):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_kills_at_five_stages_leave_the_results_of_an_undisturbed_run(finished, tmp_path):
    project = Project.create(tmp_path)
    stages = ["corpus", "count/*", "embed/*", "runs/*", "ensemble/*", "scores"]
    signals = [signal.SIGKILL] * 5 + [signal.SIGINT]
    for number, (stage, how) in enumerate(zip(stages, signals, strict=True)):
        with project.start(installed=True) as process:
            wait_for(process, tmp_path, f"results/news/logs/{stage}.log")
            # Killing Snakemake alone leaves its jobs running as orphans.
            (os.kill if number % 2 == 0 else os.killpg)(process.pid, how)
            if how == signal.SIGINT:
                # Python itself prints a traceback if a job is stopped before our code begins.
                assert f'File "{amscluster.__path__[0]}' not in process.communicate()[0]
    project.run(installed=True)
    assert project.results() == finished.results()
    assert not list(tmp_path.glob("results/**/*.partial.*"))


def test_plain_snakemake_carries_on_with_the_flags_that_it_prints(project, finished):
    (project.folder / "results/news/logs/scores.log").unlink()
    with project.start("--forcerun", "scores") as process:
        wait_for(process, project.folder, "results/news/logs/scores.log")
        os.killpg(process.pid, signal.SIGKILL)
    project.run("--unlock", "--rerun-incomplete")
    project.run("--rerun-incomplete")
    assert project.results() == finished.results()


def test_a_second_run_is_turned_away(project, finished):
    (project.folder / "results/news/logs/scores.log").unlink()
    with project.start("--forcerun", "scores", installed=True) as first:
        wait_for(first, project.folder, "results/news/logs/scores.log")
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            second = project.run("--config", "seed=1", installed=True, fails=True)
        finally:
            os.killpg(first.pid, signal.SIGCONT)
        first.communicate()
    assert "Another run is working" in second
    assert first.returncode == 0
    assert project.results() == finished.results()


def test_a_full_disk(finished, tmp_path):
    project = Project.create(tmp_path)
    results = tmp_path / "results"
    results.mkdir()
    with suppress(OSError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=500k", "tmpfs", results], check=False)
    if not results.is_mount():
        pytest.skip("needs the right to mount a small file system")
    try:
        assert "No space left" in project.run(installed=True, fails=True)
        subprocess.run(["mount", "-o", "remount,size=50m", results], check=True)
        project.run(*UNDRAWN, installed=True)
        assert project.results() == finished.results()
    finally:
        subprocess.run(["umount", "--lazy", results], check=True)


def test_touch_deletes_nothing(project, finished):
    project.run("--touch", "--forceall")
    assert project.results() == finished.results()
    assert not project.pending()


def test_a_source_among_the_results_is_refused(project, finished):
    settings = "--config", "source=results/news/corpus.parquet", "name=news"
    assert "another source" in project.run(*settings, fails=True)
    (project.folder / "results/news/.source.json").unlink()
    assert "is an input, and would be replaced" in project.run(*settings, fails=True)
    assert project.results() == finished.results()


@pytest.mark.parametrize("name", ["scores.csv", "ams/chi/T4.parquet", "clusters/report.html"])
def test_a_users_own_file_is_not_overwritten(tmp_path, name):
    mine = tmp_path / "results/news" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "was not written by amscluster" in Project.create(tmp_path).run(fails=True)
    assert mine.read_text() == "mine"


def test_a_mistyped_column_costs_no_result(project, finished):
    assert "txet" in project.run("--config", "text_column=txet", fails=True)
    assert project.results() == finished.results()
    assert not project.pending()


def test_a_source_that_is_edited_during_a_run_and_restored(tmp_path):
    project, source = Project.create(tmp_path), tmp_path / "news.parquet"
    original = source.read_bytes()
    (tmp_path / "results/news/logs").mkdir(parents=True)
    with FileLock(tmp_path / "results/news/logs/.corpus.log.lock"):  # holds the job back
        process = project.start("corpus")
        wait_for(process, tmp_path, ".snakemake/amscluster/run/news/seen.json")
        samples.write_corpus(source, 13)
    assert "has changed since the workflow started" in process.communicate()[0]
    source.write_bytes(original)
    project.run("corpus")
    assert len(project.results()["corpus.parquet"]["id"]) == 60


def test_a_damaged_record_of_the_source_is_named(project):
    (project.folder / "results/news/.source.json").write_text("")
    printed = project.run("-n", fails=True)
    assert ".source.json" in printed
    assert "Traceback" not in printed
