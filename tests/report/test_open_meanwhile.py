"""`amscluster open` beside other tabs and commands, and when it is killed."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import samples
from commands import amscluster, files
from report.news import NEWS, assignments, save
from report.serving import serving

from amscluster.run.folder import changing
from amscluster.util.out_folder import held


@pytest.fixture(scope="module")
def running(morning, tmp_path_factory):
    with serving(shutil.copytree(morning, tmp_path_factory.mktemp("open") / "run")) as server:
        yield server


@pytest.fixture
def server(running, morning):
    """The one server, with its run as it was at first."""
    shutil.rmtree(running.folder)
    shutil.copytree(morning, running.folder)
    return running


def move(row, topic):
    return {"move": {"rows": [row]}, "to": str(topic)}


def revision(row, path):
    return save(NEWS.loc[[row]].assign(body=NEWS.body[row] + "记者随后作了更正。"), path)


def test_edits_from_two_tabs_at_once_are_all_kept(server):
    tab = server.tab()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: server.edit(tab, {"rename": n, "to": f"题{n}"}), range(4)))
    assert sorted(entry["to"] for entry in server.entries()) == ["题0", "题1", "题2", "题3"]
    assert set(assignments(server.folder).cluster_name) >= {"题0", "题1", "题2", "题3"}


@pytest.mark.parametrize("other", [{"merge": ["0", "1"]}, {"split": "0", "into": 2}, {"hide": "0"}])
def test_no_edit_goes_to_a_topic_that_has_changed(server, other):
    tab = server.tab()
    server.edit(tab, other)
    for entry in ({"rename": "0", "to": "体育"}, move(100, 0), {"merge": ["2", "0"]}):
        assert "has changed" in server.edit(tab, entry, status=409)["error"][0]
    server.edit(tab, {"rename": "2", "to": "体育"})
    assert len(server.entries()) == 2


def test_a_refit_gives_the_numbers_other_meanings(server):
    tab, before = server.tab(), assignments(server.folder).cluster
    amscluster("cluster", server.folder, "--out", server.folder, "--n-clusters", 2)
    assert (before[assignments(server.folder).cluster == 0] == 0).mean() < 0.8
    server.edit(tab, {"rename": "0", "to": "体育"}, status=409)


def test_undo_takes_back_only_what_its_page_showed(server):
    server.edit(server.tab(), {"rename": "0", "to": "甲"})
    tab = server.tab()
    amscluster("edit", server.folder, "--rename", "1=乙")
    server.json("undo", {"version": tab}, 409)
    server.json("undo", {"version": server.tab()})
    assert [entry["to"] for entry in server.entries()] == ["甲"]


def test_rows_mean_the_documents_that_the_page_showed(server, tmp_path):
    tab, before = server.tab(), assignments(server.folder)
    amscluster("remove", server.folder, "--ids", NEWS.id[10])
    amscluster("update", server.folder, revision(11, tmp_path / "revised.csv"))
    topic = (before.cluster[100] + 1) % 4
    for row in (10, 11):
        assert "revised or removed" in server.edit(tab, move(row, topic), status=409)["error"][0]
    server.edit(tab, move(100, topic))
    assert [entry["move"] for entry in server.entries()] == [NEWS.id[100]]
    assert assignments(server.folder).set_index("id").cluster[NEWS.id[100]] == topic


def test_an_edit_waits_for_a_command(server):
    tab = server.tab()
    with ThreadPoolExecutor() as pool:
        with changing(server.folder, keep_outputs=True):
            editing = pool.submit(server.edit, tab, {"rename": "0", "to": "体育"})
            time.sleep(0.3)
            assert not editing.done()
            assert server.tab() == tab  # the page can be read meanwhile
        editing.result()
    assert len(server.entries()) == 1


def test_a_command_waits_for_the_page(copy, tmp_path):
    with ThreadPoolExecutor() as pool:
        with held(copy, 0), changing(copy, keep_outputs=True):
            updating = pool.submit(amscluster, "update", copy, revision(11, tmp_path / "a.csv"))
            time.sleep(0.5)
            assert not updating.done()
        assert "1 revised" in updating.result()


def test_the_page_follows_edits_typed_into_the_file(server):
    server.tab()
    (server.folder / "edits.yaml").write_text("- rename: 0\n  to: 体育 # typed\n", "utf-8")
    assert server.page_data()["topics"][0]["name"] == "体育"
    assert "体育" in set(assignments(server.folder).cluster_name)
    (server.folder / "edits.yaml").write_text("- renme: 0\n")
    status, content = server.send("")
    assert (status, b"edits.yaml, line 1" in content) == (400, True)


def test_reading_changes_nothing(server, morning):
    times = {path: path.stat().st_mtime_ns for path in server.folder.glob("[!.]*")}
    server.tab()
    assert server.send("workbook.xlsx")[0] == 200
    assert files(server.folder) == files(morning)
    assert times == {path: path.stat().st_mtime_ns for path in times}


def test_an_upload_gives_what_update_gives_and_leaves_no_copy(server, copy, tmp_path):
    texts = [f"{each['body'][:80]}今日续报。" for each in samples.articles()[:5]]
    pd.DataFrame({"正文": texts}).to_csv(path := tmp_path / "新闻 2024-03-16.csv", index=False)
    amscluster("update", copy, path)
    status, answer = server.upload((path.name, path.read_bytes()))
    assert (status, answer["kinds"]) == (200, {"new": 5})
    pd.testing.assert_frame_equal(assignments(server.folder), assignments(copy))
    assert files(server.folder).keys() == files(copy).keys()


@pytest.mark.parametrize("stage", ["uploads", "new/assignments.parquet"])
def test_a_kill_leaves_a_whole_run(copy, tmp_path, stage):
    content = revision(11, tmp_path / "today.csv").read_bytes()
    with serving(copy) as server, ThreadPoolExecutor() as pool:
        server.edit(server.tab(), {"rename": "0", "to": "体育"})
        uploading = pool.submit(server.upload, ("today.csv", content))
        while not ((copy / ".amscluster.partial" / stage).exists() or uploading.done()):
            pass
        server.process.kill()
    amscluster("update", copy, tmp_path / "today.csv")
    table = assignments(copy)
    assert sorted(table.id) == sorted(NEWS.id)
    assert "体育" in set(table.cluster_name)
    assert not list(copy.rglob("today.csv"))
