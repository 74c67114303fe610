"""A run from day to day: updates, edits and what is rising."""

import shutil
import subprocess
import sys
from datetime import date, timedelta
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import samples
import yaml
from commands import amscluster, archived, files
from filelock import FileLock

from amscluster import InputError, TextClusterer
from amscluster.run.edits.apply import apply_edits
from amscluster.run.edits.file import EditsFile

NEWS = pd.DataFrame(samples.articles())[["title", "body", "category"]]
NEWS.insert(0, "id", [f"{n:04}" for n in range(len(NEWS))])
IS_WAR, IS_LATER = NEWS.category == "war", NEWS.index % 5 == 0


def save(frame, path):
    frame.to_csv(path, index=False)
    return path


def read(folder, name="assignments"):
    return pd.read_parquet(folder / f"{name}.parquet")


def topic_of(table, category):
    return int(table[table.category == category].cluster.mode()[0])


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    first = save(NEWS[~IS_WAR & ~IS_LATER], folder / "first.csv")
    amscluster("cluster", first, "--out", folder / "out", "--n-clusters", 4)
    return folder


@pytest.fixture
def out(fitted, tmp_path):
    """A run of four subjects, beside its first.csv."""
    return shutil.copytree(fitted, tmp_path, dirs_exist_ok=True) / "out"


def test_a_new_subject_becomes_a_topic_and_nothing_earlier_changes(out, tmp_path):
    before, tree = read(out), read(out, "topics").query("level != 'story'")
    later = save(NEWS[IS_WAR | IS_LATER].assign(desk="night"), tmp_path / "later.csv")
    assert "New topic 4: " in amscluster("update", out, later)
    after, grown = read(out), read(out, "topics")
    columns = ["id", "cluster", "cluster_name", "subtopic", "subtopic_name", "title"]
    pd.testing.assert_frame_equal(after[columns][: len(before)], before[columns])
    assert after.desk.isna().tolist() == [True] * 128 + [False] * 72
    kept = grown.query("level != 'story' and added == 0")[["level", "id", "name"]]
    assert kept.to_numpy().tolist() == tree[["level", "id", "name"]].to_numpy().tolist()
    is_new = after.cluster == 4
    assert (after.category[is_new] == "war").mean() > 0.9
    assert is_new.sum() >= 35
    assert grown.query("level == 'topic' and added == 1")["size"].tolist() == [is_new.sum()]

    amscluster("predict", out, later, "--out", tmp_path / "predicted")
    assert read(tmp_path / "predicted").cluster.tolist() == after.cluster[128:].tolist()
    stored = files(out)
    assert "0 new, 0 revised, 72 in the run already" in amscluster("update", out, later)
    assert files(out) == stored


def test_more_of_the_same_is_no_new_topic(out, tmp_path):
    assert "No new topic" in amscluster(
        "update", out, save(NEWS[IS_LATER & ~IS_WAR], tmp_path / "b.csv")
    )
    assert not len(read(out, "topics").query("level != 'story' and added > 0"))


def test_a_subject_that_trickles_in_is_found_once():
    old, war = NEWS[~IS_WAR & ~IS_LATER], NEWS[IS_WAR]
    model = TextClusterer(4).fit(old.body, titles=old.title)
    for day in range(8):
        batch = pd.concat([war[day::8], NEWS[IS_LATER & ~IS_WAR][day::8]])
        earlier = model.labels_
        model.update(batch.body, titles=batch.title)
        np.testing.assert_array_equal(model.labels_[:-9], earlier)
    assert model.n_clusters_ == 5
    assert (model.labels_[-9:-4] == 4).sum() >= 4
    assert 4 not in model.labels_[-4:]


def test_inputs_without_ids_neither_collide_nor_double(tmp_path):
    out, bare = tmp_path / "out", NEWS.drop(columns="id")[~IS_WAR]
    amscluster("cluster", save(bare[::2], tmp_path / "a.csv"), "--out", out)
    amscluster("update", out, save(bare[1::4], tmp_path / "b.csv"))
    amscluster("update", out, save(bare, tmp_path / "all.csv"))
    assert sorted(read(out).title) == sorted(bare.title)
    assert read(out).id.is_unique


@pytest.mark.parametrize("dropped", [[], ["title"]])
def test_ids_that_start_again_each_day_lose_nothing(tmp_path, dropped):
    out, news = tmp_path / "out", NEWS.drop(columns=["id", *dropped])
    for day, rows in enumerate([news[::4], pd.concat([news[:8:4], news[1::8]])]):
        save(rows.assign(序号=range(1, len(rows) + 1)), tmp_path / f"{day}.csv")
    amscluster("cluster", tmp_path / "0.csv", "--out", out, "--n-clusters", 2)
    assert "such as u1-3" in amscluster("update", out, tmp_path / "1.csv")
    assert "Nothing was added" in amscluster("update", out, tmp_path / "1.csv")
    stored = archived(out, "text")
    assert stored.text.tolist() == [*news.body[::4], *news.body[1::8]]


def test_an_update_reads_the_columns_that_were_named(tmp_path):
    out, odd = tmp_path / "out", NEWS.assign(甲=NEWS.body, body="同上")
    amscluster("cluster", save(odd[::2], tmp_path / "a.csv"), "--out", out, "--text-column", "甲")
    amscluster("update", out, save(odd[1:4:2], tmp_path / "b.csv"))
    amscluster("update", out, save(NEWS[5:6], tmp_path / "c.csv"))
    stored = archived(out, "text")
    assert stored.text.tolist()[100:] == NEWS.body[1:6:2].tolist()


def test_edits_last_through_updates_reach_predict_and_can_be_undone(out, tmp_path):
    before = read(out)
    edu, health, sports = (topic_of(before, name) for name in ("edu", "health", "sports"))
    moved = before[before.cluster == edu].id.iloc[0]
    edits = (
        "--rename",
        f"{sports}==体育",
        "--merge",
        f"{edu}，{health}",
        "--move",
        f"{moved}={sports}",
    )
    amscluster("edit", out, *edits)
    amscluster("update", out, save(NEWS[IS_LATER & ~IS_WAR], tmp_path / "later.csv"))
    after = read(out)
    expected = before.cluster.replace(health, edu).mask(before.id == moved, sports)
    assert after.cluster[:128].tolist() == expected.tolist()
    assert set(after[after.cluster == sports].cluster_name) == {"=体育"}
    assert health not in set(after.cluster)
    parents = read(out, "topics").query("level == 'subtopic'").set_index("id").parent
    assert after.subtopic.map(parents).tolist() == after.cluster.tolist()
    assert "=体育" in (out / "report.html").read_text("utf-8")
    amscluster("predict", out / "model", tmp_path / "later.csv", "--out", tmp_path / "predicted")
    columns = ["cluster", "cluster_name"]
    assert read(tmp_path / "predicted")[columns].equals(after[columns][128:].reset_index(drop=True))

    (out / "edits.yaml").write_text("# none\n")
    amscluster("edit", out)
    assert read(out)[columns][:128].equals(before[columns])


def test_an_update_applies_the_edits_once(out, tmp_path, monkeypatch):
    amscluster(
        "edit", out, "--rename", "0=x", "--merge", "1,2", "--move", "0001=3", "--add", "y=患者"
    )
    applying = Mock(wraps=apply_edits)
    monkeypatch.setattr("amscluster.run.edits.folder.apply_edits", applying)
    amscluster("update", out, save(NEWS[IS_LATER], tmp_path / "later.csv"))
    assert applying.call_count == 1
    assert read(out).cluster[0] == 3


def test_a_typed_number_cannot_mean_a_topic_that_the_update_finds(out, tmp_path):
    (out / "edits.yaml").write_text("- {rename: 4, to: x}")
    later = save(NEWS[IS_WAR | IS_LATER], tmp_path / "later.csv")
    assert "line 1: there is no topic 4" in amscluster("update", out, later, fails=True)


def test_a_topic_from_keywords_keeps_its_id_beside_later_ones(tmp_path):
    out = tmp_path / "out"
    amscluster("cluster", save(NEWS[~IS_WAR], tmp_path / "a.csv"), "--out", out, "--n-clusters", 2)
    amscluster("edit", out, "--add", "健康=患者，医生,医院")
    added = read(out)
    assert (added.category[added.cluster == 2] == "health").mean() > 0.85
    assert (added.cluster_name == "健康").sum() > 30
    assert "New topic 3: " in amscluster("update", out, save(NEWS[IS_WAR], tmp_path / "b.csv"))
    assert read(out).cluster[:160].tolist() == added.cluster.tolist()
    (out / "edits.yaml").unlink()
    amscluster("edit", out)
    assert set(read(out).cluster) == {0, 1, 3}


def test_after_a_refit_an_edit_follows_its_topic_or_says_that_it_cannot(out, tmp_path):
    before = read(out)
    health = topic_of(before, "health")
    (out / "edits.yaml").write_text(f"  - Rename: {health}  # mine\n    to: 健康", "gb18030")
    amscluster("edit", out, "--move", f"0001={health}")
    typed = (out / "edits.yaml").read_text("utf-8")
    assert "# mine" in typed
    assert len(yaml.safe_load(typed)) == 2
    # Health becomes the smallest topic, or the largest, so that its number changes.
    more = NEWS.category != "health" if health < 3 else NEWS.category == "health"
    other = save(NEWS[~IS_WAR & (~IS_LATER | more)][::-1], tmp_path / "other.csv")
    printed = amscluster("cluster", other, "--out", out, "--n-clusters", 4, "--seed", 1)
    after = read(out).set_index("id")
    assert f"line 1: {health} is now {topic_of(after, 'health')}" in printed
    assert after[after.cluster_name == "健康"].category.value_counts()["health"] >= 30
    assert after.cluster_name["0001"] == "健康"

    printed = amscluster("cluster", out, "--out", out, "--n-clusters", 1)
    assert "line 1: not applied" in printed
    assert "健康" not in set(read(out).cluster_name)
    assert ">edits.yaml, line 1: not applied" in (out / "report.html").read_text("utf-8")
    assert "line 1: not applied" in amscluster("edit", out)
    assert (out / "edits.yaml").read_text("utf-8") == typed


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("- rename: 9\n  to: x", "line 3: there is no topic 9"),
        ("- rename: 1 (another)\n  to: x", "line 3: topic 1 was found as"),
        ("- move: 1\n  to: 0", "line 3: there is no document with the id '1'"),
        ("- merge: [0, s999]", "line 3: there is no subtopic 999"),
        ("- merge: [0, 1]\n- rename: 1\n  to: x", "line 4: 1 is merged into topic 0"),
        ("- renmae: 1", "line 3: an edit starts with one of"),
        ("- add: x\n  keywords: [zyxxyz]", "line 3: no document has any of zyxxyz"),
        ("- rename: 1\n to: [", "line 4: "),
    ],
)
def test_a_mistake_names_its_line_and_changes_nothing(out, tmp_path, entry, message):
    (out / "edits.yaml").write_text(f"- rename: 0\n  to: fine\n{entry}\n")
    before, later = files(out), save(NEWS[IS_LATER], tmp_path / "later.csv")
    for arguments in (["edit", out], ["update", out, later], ["cluster", later, "--out", out]):
        assert message in amscluster(*arguments, fails=True)
    assert files(out) == before


def test_a_mistaken_option_or_a_second_writer_changes_nothing(out):
    before = files(out)
    printed = amscluster("edit", out, "--rename", "0=fine", "--merge", "0,7", fails=True)
    assert "--merge 0,7: there is no topic 7" in printed
    with FileLock(out / ".amscluster.lock"):
        assert "Another run is writing" in amscluster("edit", out, "--rename", "0=x", fails=True)
    assert files(out) == before


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_an_update_that_cannot_write_changes_nothing(out, tmp_path):
    import resource

    before, later = files(out), save(NEWS[IS_LATER], tmp_path / "later.csv")
    done = subprocess.run(
        [sys.executable, "-m", "amscluster", "update", out, later],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode
    assert "Traceback" not in done.stderr
    assert files(out) == before


def test_what_rises_is_measured_against_the_past_and_the_days_volume(tmp_path):
    rng = np.random.default_rng(0)
    usual = dict.fromkeys("abcd", 10)
    days = [usual] * 11 + [{"a": 30, "b": 30, "c": 30, "d": 90}]
    rows = [
        (date(2024, 3, 1) + timedelta(day), kind, " ".join(f"{kind}w{n}x" for n in words))
        for day, counts in enumerate(days)
        for kind, count in counts.items()
        for words in rng.integers(300, size=(count, 30))
    ]
    news = pd.DataFrame(
        [*rows, (date(2099, 1, 1), *rows[0][1:])], columns=["date", "category", "text"]
    )
    out = tmp_path / "out"
    printed = amscluster("cluster", save(news, tmp_path / "a.csv"), "--out", out, "--n-clusters", 4)
    trends, risen = pd.read_csv(out / "trends.csv"), topic_of(read(out), "d")
    assert trends.score.is_monotonic_decreasing
    topics = trends.query("level == 'topic'")
    assert topics.iloc[0][["id", "recent", "expected"]].tolist() == [risen, 90, 45]
    assert topics.rising.tolist() == [True, False, False, False]
    assert f"topic {risen}: " in printed.partition("Rising on 2024-03-12:")[2]
    timeline = pd.read_csv(out / "timeline.csv", index_col="date")
    assert (
        timeline.iloc[:, 1:].to_numpy().tolist()
        == pd.crosstab(news.date, read(out).cluster).to_numpy().tolist()
    )

    news["date"] = rng.permutation(news.date)
    amscluster("cluster", save(news, tmp_path / "a.csv"), "--out", out, "--n-clusters", 4)
    assert not pd.read_csv(out / "trends.csv").rising.any()


def test_an_update_keeps_the_named_columns_that_it_has_also_after_a_refit(tmp_path):
    out, odd = tmp_path / "out", NEWS.assign(甲=NEWS.body, body="同上")
    named = "--text-column", "甲", "--label-column", "category"
    amscluster("cluster", save(odd[::4], tmp_path / "a.csv"), "--out", out, *named)
    amscluster("cluster", out, "--out", out, "--n-clusters", 2)
    amscluster("update", out, save(odd[1:2].drop(columns="category"), tmp_path / "b.csv"))
    assert archived(out, "text").text.iloc[-1] == NEWS.body[1]


def test_a_refit_of_a_folder_keeps_the_word_settings_that_are_not_given(tmp_path):
    out, words = tmp_path / "out", tmp_path / "words.txt"
    words.write_text("比赛\n", "utf-8")
    amscluster("cluster", save(NEWS[::8], tmp_path / "a.csv"), "--out", out, "--stop-words", words)
    amscluster("cluster", out, "--out", out, "--dictionary", words)
    model = TextClusterer.load(out)
    assert (model.stop_words, model.dictionary) == (["比赛"], ["比赛"])


@pytest.mark.parametrize("place", [".", "clusters"])
def test_a_run_inside_its_input_folder_reads_that_folders_new_files(tmp_path, place):
    for day in (1, 2):
        save(NEWS[day::8], tmp_path / f"{day}.csv")
        amscluster("cluster", tmp_path, "--out", tmp_path / place, "--n-clusters", 2)
        assert len(read(tmp_path / place)) == 25 * day


def test_a_split_called_clusters_does_not_stand_for_its_run(out):
    amscluster("split", out, 0, "--out", out / "clusters", "--n-clusters", 2)
    amscluster("edit", out, "--rename", "0=outer")
    assert "outer" in set(read(out).cluster_name)


def test_after_a_refit_a_bare_number_is_not_mixed_up_with_todays(out):
    (out / "edits.yaml").write_text("- rename: 0\n  to: old\n")
    assert "line 1: not applied" in amscluster("cluster", out, "--out", out, "--n-clusters", 1)
    (out / "edits.yaml").write_text("- rename: 0\n  to: reworded\n")
    assert "line 1: 0 meant another topic" in amscluster("edit", out, fails=True)
    (out / "edits.yaml").write_text("- rename: 0\n  to: old\n")
    amscluster("edit", out, "--rename", "0=old")
    assert set(read(out).cluster_name) == {"old"}


def test_copied_edits_wait_for_their_documents(out, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    (other / "edits.yaml").write_text("- {move: '0000', to: 3}\n- {add: x, keywords: zyxxyz}\n")
    printed = amscluster("cluster", tmp_path / "first.csv", "--out", other, "--n-clusters", 4)
    assert printed.count("not applied") == 2
    printed = amscluster("update", other, save(NEWS[:1], tmp_path / "later.csv"))
    assert printed.count("not applied") == 1
    assert read(other).iloc[-1][["cluster", "confidence"]].tolist() == [3, 1]


@pytest.mark.parametrize(
    "typed",
    [
        "- rename：3\r\n  to：体育，新闻：国内\r\n- merge：1，2\r\n",
        "-rename:3\n\tto:体育，新闻：国内\n-\tmerge :[1，2]",
        "－\u3000rename：３\n\u3000to： 体育，新闻：国内\n- merge:\n\t- 1\n\t- 2",
        "---\n- {rename：3，to：体育，新闻：国内}  # mine\n-｛merge：[1, 2]｝",
    ],
)
def test_edits_may_be_typed_on_a_chinese_keyboard(tmp_path, typed):
    (tmp_path / "edits.yaml").write_bytes(typed.encode("gbk"))
    entries = [edit.entry() for edit in EditsFile.read(tmp_path).edits]
    assert entries == [{"rename": "3", "to": "体育，新闻：国内"}, {"merge": ["1", "2"]}]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "gbk") for name in ("农业", "医药", "证券", "食品", "A股")]
    + [(name, "utf-8") for name in ("农业", "Educação", "дело", "£5 café", "Ελλάδα")],
)
def test_one_short_name_is_read_in_either_encoding(tmp_path, name, encoding):
    (tmp_path / "edits.yaml").write_text(f"- rename: 3\n  to: {name}\n", encoding)
    assert EditsFile.read(tmp_path).edits[0].name == name


def test_a_wide_space_within_an_id_stays(tmp_path):
    (tmp_path / "edits.yaml").write_text("- move: 甲\u3000乙.txt\u3000# 注\n  to: 3", "utf-8")
    assert EditsFile.read(tmp_path).edits[0].documents == ("甲\u3000乙.txt",)


def test_an_estimator_is_independent_of_the_run_that_it_was_loaded_from(out):
    model, before = TextClusterer.load(out), read(out)
    for folder in (out, out / "model"):
        with pytest.raises(InputError, match="is a run's folder"):
            model.rename(0, "x").save(folder)
    amscluster("cluster", out, "--out", out, "--n-clusters", 2)
    assert model.update(NEWS.body[IS_WAR]).labels_[:128].tolist() == before.cluster.tolist()


def test_a_document_moved_to_an_emptied_topic_gets_its_subtopic(out):
    before = read(out)
    health = topic_of(before, "health")
    amscluster("edit", out, "--add", "健康=患者,医生", "--move", f"0001={health}")
    assert read(out).subtopic[0] in set(before[before.cluster == health].subtopic)
    assert "adds this topic already" in amscluster(
        "edit", out, "--add", "健康=患者,医生", fails=True
    )


def test_illegible_edits_are_not_applied(tmp_path):
    (tmp_path / "edits.yaml").write_bytes("- {rename: 3, to: 体育新闻}".encode("utf-8-sig")[:-2])
    with pytest.raises(InputError, match="Save it as UTF-8"):
        EditsFile.read(tmp_path)
