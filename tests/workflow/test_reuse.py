"""The rules as a user reads, copies and extends them."""

import re
import subprocess
import sys

import pyarrow.parquet as pq
import samples
from filelock import FileLock
from projects import SMALL, Project


def test_a_printed_command_runs_by_hand(project, finished):
    printed = project.run("-n", "-p", "--forceall")
    commands = re.findall(r"^(?:Shell command: )?(\S+ -P -m amscluster step .*)$", printed, re.M)
    assert len(commands) == project.pending("--forceall").total()
    assert not any("{" in command for command in commands)
    for rule, output in ("corpus", "corpus.parquet"), ("embed", "matrices/chi/embedding.parquet"):
        (project.folder / "results/news" / output).unlink()
        (command,) = [each for each in commands if f" step {rule} " in each and output in each]
        subprocess.run(command, shell=True, cwd=project.folder, check=True)
    assert project.results() == finished.results()


def test_a_finished_run_has_no_changes_and_a_benchmark_for_each_job(finished):
    assert "Nothing to be done" in finished.run("-n")  # with Snakemake's own record of params
    out = finished.folder / "results/news"
    logs, times = (
        {path.relative_to(out / folder).with_suffix("") for path in (out / folder).rglob(pattern)}
        for folder, pattern in (("logs", "*.log"), ("benchmarks", "*.tsv"))
    )
    assert logs == times != set()


def test_a_rule_of_the_users_own(project):
    (project.folder / "Snakefile").write_text(f"""
include: {str(samples.ROOT / "Snakefile")!r}

rule spaced:
    input:
        corpus=rules.corpus.output.corpus,
        settings=tracker.settings("spaced"),
    output:
        "spaced.parquet",
    params:
        amscluster=plan.command,
    shell:
        "{{params.amscluster:q}} step count --corpus {{input.corpus:q}} --segmenter whitespace"
        " --output {{output:q}}"

rule copied:  # like a cluster's node, its job reads the Snakefile again
    input:
        "spaced.parquet",
    output:
        "copied.parquet",
    run:
        Path(output[0]).write_bytes(Path(input[0]).read_bytes())
""")
    assert project.pending("copied") == {"spaced": 1, "copied": 1}
    project.run("copied")
    assert pq.read_metadata(project.folder / "copied.parquet").num_rows > 60


def test_as_a_module(tmp_path):
    project = Project.create(tmp_path)
    project.config = {"mine": "no key of amscluster's", "news": dict(SMALL)}
    (tmp_path / "Snakefile").write_text(f"""
configfile: "config.yaml"

module topics:
    snakefile: {str(samples.ROOT / "Snakefile")!r}
    config: config["news"]

use rule * from topics as topics_*
""")
    project.run("topics_tfidf")
    assert len(set(project.results()["matrices/tfidf.parquet"]["document"])) == 60
    project.config["news"]["segmenter"] = "jieba"
    assert project.pending("topics_tfidf") == {"topics_count": 1, "topics_tfidf": 1}


def test_the_command_writes_the_workflows_folder(project, finished):
    command = ["cluster", "news.parquet", "--out", "results/news/clusters"]
    subprocess.run([sys.executable, "-m", "amscluster", *command], cwd=project.folder, check=True)
    ours, theirs = project.results(), finished.results()
    assert ours.keys() == theirs.keys()
    for name in ("clusters/topics.parquet", "clusters/clusters.csv"):
        assert ours[name] == theirs[name]


def test_a_module_heeds_the_lock_and_a_result_that_is_open(project):
    project.config = {"news": project.config}
    (project.folder / "Snakefile").write_text(f"""
configfile: "config.yaml"

def as_on_windows(source, target, replace=Path.replace):
    if source.name == os.environ.get("HELD"):
        raise PermissionError(13, "It is in use")
    return replace(source, target)

Path.replace = as_on_windows

module topics:
    snakefile: {str(samples.ROOT / "Snakefile")!r}
    config: config["news"]

use rule * from topics as topics_*
""")
    out, rescore = project.folder / "results/news", ("topics_scores", "--force")
    before = (out / "scores.csv").stat().st_mtime_ns
    with FileLock(out / ".run.lock"):
        assert "Another run is working" in project.run(*rescore, fails=True)
    project.env["HELD"] = "scores.csv"
    assert "scores.csv cannot be replaced" in project.run(*rescore, fails=True)
    assert (out / "scores.csv").stat().st_mtime_ns == before
