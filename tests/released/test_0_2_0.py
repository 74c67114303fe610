"""What release 0.2.0 stored opens whole, and the commands work on it."""

import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import samples
import yaml
from commands import amscluster, archived, files
from projects import Project

from amscluster import TextClusterer

PLACES = ["id", "cluster", "cluster_name", "subtopic", "subtopic_name", "story", "confidence"]


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.2.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def places(folder):
    return pd.read_parquet(folder / "assignments.parquet", columns=PLACES)


def tree(folder):
    return pd.read_parquet(folder / "topics.parquet", columns=["level", "id", "name", "size"])


def later_file(folder):
    news = pd.DataFrame(samples.articles()[39::40])[["title", "body", "date"]]
    news.to_csv(folder / "later.csv", index=False)
    return folder / "later.csv"


@pytest.mark.parametrize("run", ["run/topics", "workflow/results/news/clusters"])
def test_a_run_keeps_its_documents_topics_and_names(released, run):
    out = released / run
    before, nodes = places(out), tree(out)
    texts = pd.read_parquet(out / "documents", columns=["id", "title", "text"])
    amscluster("edit", out)
    pd.testing.assert_frame_equal(places(out), before)
    pd.testing.assert_frame_equal(tree(out), nodes)
    pd.testing.assert_frame_equal(archived(out, *texts), texts)
    assert not {"documents", "found"} & {path.name for path in out.iterdir()}

    assert "5 new" in amscluster("update", out, later_file(released))
    assert "Took back update 3" in amscluster("undo", out)
    pd.testing.assert_frame_equal(places(out), before)
    assert "Took back update 2" in amscluster("undo", out)
    assert places(out).id.tolist() == [id for id in before.id if not id.startswith("2-")]


def test_a_run_knows_its_inputs_again_and_is_read_without_being_changed(released):
    out = released / "run/topics"
    before, stored = places(out), files(out)
    amscluster("export", out, "--out", released / "topics.xlsx")
    assert TextClusterer.load(out).labels_.tolist() == before.cluster.tolist()
    assert files(out) == stored
    for name in "first", "second", "third":
        assert "0 new, 0 revised" in amscluster("update", out, released / f"run/{name}.csv")


def test_a_model_assigns_as_it_did(released):
    out = released / "run/topics"
    amscluster("predict", out, released / "run/second.csv", "--out", released / "new")
    stored = places(out).set_index("id").cluster_name
    assigned = places(released / "new").set_index("id").cluster_name
    assert assigned.to_dict() == stored[assigned.index].to_dict()
    assert "军事" in set(assigned)


def test_a_refit_has_the_old_settings_and_keeps_the_users_topics(released):
    out = released / "run/topics"
    before = places(out)
    amscluster("cluster", out, "--out", out)
    model = TextClusterer.load(out)
    assert (model.random_state, model.k_curve_) == (3, None)
    assert places(out).id.tolist() == before.id.tolist()
    assert {"第一", "军事", "招生"} <= set(places(out).cluster_name)


@pytest.mark.parametrize("lost", ["found/000001.json", "stories/000002.parquet", "run.json"])
def test_a_run_with_a_lost_file_loses_no_document(released, lost):
    out = released / "run/topics"
    before = places(out)
    (out / lost).unlink()
    amscluster("cluster", released / "run/first.csv", "--out", out)
    assert places(out).id.tolist() == before.id.tolist()


def test_the_workflow_follows_on_without_fitting_again(released):
    folder = released / "workflow"
    project = Project(folder, yaml.safe_load((folder / "config.yaml").read_text()))
    out = folder / "results/news/clusters"
    before = places(out)
    (folder / "inbox/1.csv").unlink()
    shutil.move(later_file(released), folder / "inbox")
    assert project.pending("cluster_report") == {"update": 1, "cluster_report": 1}
    project.run("cluster_report")
    pd.testing.assert_frame_equal(
        places(out)[:70].drop(columns="story"), before.drop(columns="story")
    )
    assert len(places(out)) == 75


def test_a_table_model_assigns_as_it_did(released):
    groups = released / "table/groups"
    amscluster("predict", groups, released / "table/articles.csv", "--out", released / "new")
    old, new = (pd.read_parquet(out / "assignments.parquet") for out in (groups, released / "new"))
    assert new[["id", "cluster", "cluster_name"]].equals(old[["id", "cluster", "cluster_name"]])
