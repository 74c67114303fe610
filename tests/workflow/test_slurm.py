import shutil
import subprocess
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
import samples
from projects import Project

ON_SLURM = (
    *("--profile", samples.ROOT / "envs/slurm", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"),
)
SUBMITTED = "has been submitted with SLURM jobid"
DAYS, A_DAY = 420, 50  # enough for two windows of the story search


def has_slurm():
    if not (find_spec("snakemake_executor_plugin_slurm") and shutil.which("scontrol")):
        return False
    return not subprocess.run(["scontrol", "ping"], capture_output=True, timeout=120).returncode


pytestmark = pytest.mark.skipif(not has_slurm(), reason="needs a running Slurm and the slurm extra")


def test_the_shipped_profile_gives_a_local_runs_results(finished, tmp_path):
    project = Project.create(tmp_path, shards=2)
    printed = project.run(*ON_SLURM)
    assert printed.count(SUBMITTED) == 16
    assert "localrule ensemble" in printed
    assert project.results() == finished.results()


def news():
    """Each day starts an event, which is reported on that day and the next two."""
    rng, rows = np.random.default_rng(0), []
    for day in range(DAYS + 1):
        for place in range(A_DAY):
            event = day - place if place < 3 else None
            subject = f"lone{day}x{place}" if event is None else f"event{event + 2}"
            words = [f"{subject}w{n}" for n in rng.permutation(12)[:10]]
            words += [f"desk{(event or place) % 3}w{n}" for n in rng.integers(60, size=5)]
            date = np.datetime64("2024-01-01") + day
            rows.append((f"{day}-{place}", " ".join(words), str(date), subject))
    return pd.DataFrame(rows, columns=["id", "text", "date", "subject"])


def test_a_sharded_story_search_and_a_batch_give_one_local_shards_results(tmp_path):
    documents, report, projects = news(), "results/news/clusters/report.html", []
    for name, shards in (("local", 1), ("slurm", 2)):
        project = Project.create(tmp_path / name, shards=shards, sample_size=1000)
        project.config["updates"] = ["later.csv"]
        documents[:-A_DAY].to_parquet(project.folder / "news.parquet")
        documents[-A_DAY:].to_csv(project.folder / "later.csv", index=False)
        projects.append(project)
    local, slurm = projects
    assert "rule stories" not in local.run(report)
    # One corpus, fit and deliver; two of assign and of stories. The update is a local job.
    printed = slurm.run(report, *ON_SLURM)
    assert printed.count(SUBMITTED) == 7
    assert "mem_mb=1549" in printed  # for the larger window's 11,700 documents, not all 21,000
    assert slurm.results() == local.results()

    out = slurm.folder / "results/news"
    for shard in range(2):
        assert len(pd.read_parquet(out / f"shards/stories{shard}.parquet")) < 0.6 * len(documents)
    stories = pd.read_parquet(out / "clusters/assignments.parquet")["story"]
    by_event = stories.groupby(documents["subject"]).agg(["min", "max", "size"]).query("size > 1")
    assert by_event["min"].tolist() == by_event["max"].tolist()
    assert by_event["min"].is_unique
    assert by_event["min"].min() >= 0
