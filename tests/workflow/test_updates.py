import shutil
from contextlib import chdir

import commands
import pandas as pd
import samples
from months import holding, places, save
from projects import Project

from amscluster.workflow.digests import PACKAGES, code_versions
from amscluster.workflow.steps import step_modules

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


def test_no_change_to_the_inbox_takes_a_document_or_renumbers_one(project):
    out, inbox = project.folder / CLUSTERS, project.folder / "later"
    project.config["updates"] = ["today.csv", "later/*.csv"]
    held = places(out)

    def grows_by(count):
        nonlocal held
        earlier, held = held, places(out)
        assert len(held) == len(earlier) + count
        kept = held[: len(earlier)]
        assert kept.drop(columns="story").equals(earlier.drop(columns="story"))
        assert kept.story[earlier.story >= 0].equals(earlier.story[earlier.story >= 0])

    write_batch(project, 0)
    (inbox / "0.csv").replace(project.folder / "today.csv")
    write_batch(project, 5)
    assert "today.csv: 20 new" in project.run(REPORT)
    grows_by(40)

    write_batch(project, 1)
    amscluster(project, "update", "results/news", "later/1.csv")
    (inbox / "1.csv").unlink()
    grows_by(20)

    write_batch(project, 2)
    (inbox / "2.csv").replace(project.folder / "today.csv")  # over yesterday's
    write_batch(project, 3)  # late, and before 5.csv in the glob
    (inbox / "5.csv").unlink()
    (inbox / "4.csv").write_text("title,body,date\n")
    (inbox / "bad.parquet").write_text("no table")
    project.config["updates"] = ["later/*.parquet", "today.csv", "later/*.csv"]
    assert "bad.parquet" in project.run(REPORT, fails=True)
    grows_by(0)  # yesterday's results stand
    shutil.rmtree(inbox)
    (project.folder / "today.csv").unlink()
    project.run(REPORT)
    grows_by(40)
    assert not project.pending(REPORT)


def test_an_undone_file_stays_out_while_it_lies_in_the_inbox(project):
    project.config["updates"] = ["later/*.csv"]
    write_batch(project, 0)
    project.run(REPORT)
    amscluster(project, "undo", "results/news")
    project.run(REPORT, "--forceall")
    assert len(places(project.folder / CLUSTERS)) == 60


def test_only_the_user_refits_a_followed_run(project, tmp_path):
    out = project.folder / CLUSTERS
    write_batch(project, 0)
    amscluster(project, "update", "results/news", "later/0.csv")
    amscluster(project, "edit", "results/news", "--rename", "0=第一")
    before = places(out)
    for name, folder in PACKAGES.items():
        shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("*.nb?"))
    with (tmp_path / "amscluster/topics/views.py").open("a") as source:
        source.write("\n")
    project.env["PYTHONPATH"] = str(tmp_path)
    assert project.pending(REPORT) == {"cluster_report": 1}
    project.env.clear()

    project.config["n_clusters"] = 3
    project.run(REPORT)
    after = places(out)
    assert (after.id.equals(before.id), after.cluster.nunique()) == (True, 3)
    assert "第一" in set(after.cluster_name)
    assert not project.pending(REPORT)


def test_only_the_steps_that_draw_depend_on_matplotlib():
    drawing = {
        name
        for name, module in step_modules().items()
        if "matplotlib" in code_versions(module)["libraries"]
    }
    assert "score_figures" in drawing
    assert not drawing & {
        "corpus",
        "fit",
        "assign",
        "deliver",
        "start_run",
        "embed",
        "runs",
        "scores",
    }


def test_asking_about_the_workflow_changes_no_file(project):
    before = commands.files(project.folder / "results")
    for option in "--dag", "--summary":
        project.run(option, "--config", "seed=1")
    assert commands.files(project.folder / "results") == before
    assert not project.pending()


def test_a_removed_document_leaves_every_result_for_good(project):
    out, article = project.folder / "results/news", samples.articles(12)[7]
    secrets = article["title"], article["body"][10:30]
    before = places(out / "clusters")
    assert {"corpus.parquet", "report.html"} <= set(map(str, holding(out, *secrets)))
    amscluster(project, "remove", "results/news", "--ids", "0007")
    assert not holding(project.folder / "results", *secrets)
    project.run("--forcerun", "corpus")
    assert not holding(project.folder / "results", *secrets)
    assert places(out / "clusters").equals(before.drop(7).reset_index(drop=True))
    assert len(pd.read_parquet(out / "ams/chi/T4.parquet")) == 59


def test_the_daily_job_goes_on_when_the_whole_source_has_been_removed(project):
    project.config["updates"] = ["later/*.csv"]
    news = pd.DataFrame(samples.articles())[["title", "body"]].assign(date="2026-06-01")
    amscluster(project, "update", "results/news", save(news[20::8], project.folder / "a.csv"))
    amscluster(project, "remove", "results/news", "--before", "2026-06-01")
    held = len(places(project.folder / CLUSTERS))
    save(news[13::40], project.folder / "later/b.csv")
    project.run()
    assert len(places(project.folder / CLUSTERS)) == held + 5
