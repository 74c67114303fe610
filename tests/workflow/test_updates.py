from contextlib import chdir

import commands
import pandas as pd
import samples
from projects import Project

CLUSTERS = "results/news/clusters"
REPORT = f"{CLUSTERS}/report.html"


def write_batch(project, day):
    (project.folder / "later").mkdir(exist_ok=True)
    news = pd.DataFrame(samples.articles())[["title", "body", "date"]]
    news[news.index % 40 // 4 == 3 + day].to_csv(project.folder / f"later/{day}.csv", index=False)


def amscluster(project, *arguments):
    with chdir(project.folder):
        commands.amscluster(*arguments)


def delivered(project):
    return {name: each for name, each in project.results().items() if name.startswith("clusters")}


def test_batches_and_edits_give_what_a_clean_run_gives(project, tmp_path):
    project.config["updates"] = ["later/*.csv"]
    write_batch(project, 0)
    project.run(REPORT)
    amscluster(project, "edit", "results/news", "--rename", "0=第一", "--add", "招生=学校,学生")
    edits = (project.folder / CLUSTERS / "edits.yaml").read_bytes()
    shards = {f: f.stat().st_mtime_ns for f in (project.folder / CLUSTERS).glob("report/*.js")}
    write_batch(project, 1)
    assert project.pending() == {"update": 1, "cluster_report": 1, "provenance": 1, "report": 1}
    project.run(REPORT)
    assert [file.stat().st_mtime_ns for file in shards] == [*shards.values()]
    assert len([*(project.folder / CLUSTERS).glob("report/*.js")]) == len(shards) + 1 == 3
    assignments = pd.read_parquet(project.folder / CLUSTERS / "assignments.parquet")
    assert assignments.id[[59, 60, 80]].tolist() == ["0059", "u1-1", "u2-1"]
    assert {"第一", "招生"} < set(assignments.cluster_name)

    clean = Project.create(tmp_path / "clean", updates=["later/0.csv", "later/1.csv"])
    for day in (0, 1):
        write_batch(clean, day)
    (clean.folder / CLUSTERS).mkdir(parents=True)
    (clean.folder / CLUSTERS / "edits.yaml").write_bytes(edits)
    clean.run(REPORT)
    assert delivered(clean) == delivered(project)
    assert (project.folder / CLUSTERS / "edits.yaml").read_bytes() == edits


def test_a_mistaken_edit_stops_the_workflow_before_any_job(project, finished):
    (project.folder / CLUSTERS / "edits.yaml").write_text("- rename: 77\n  to: x\n")
    assert "line 1: there is no topic 77" in project.run(fails=True)
    assert project.results() == finished.results()


def test_the_command_updates_by_the_columns_that_the_config_names(project):
    project.config["text_column"] = "text"
    project.run(REPORT)
    bodies = [each["body"] for each in samples.articles()[12:15]]
    later = pd.DataFrame({"正文": ["见附件"] * 3, "text": bodies})
    later.to_csv(project.folder / "later.csv", index=False)
    amscluster(project, "update", "results/news", "later.csv")
    assert commands.archived(project.folder / CLUSTERS, "text").text[60:].tolist() == bodies
