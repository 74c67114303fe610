"""Moves, splits, hiding, stories and names, through the command and in Python."""

import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from commands import amscluster, files
from edited_news import IS_LATER, NEWS, entries, ids_in, read, save, topic_of, tree
from sklearn.metrics import adjusted_rand_score

from amscluster import InputError, TextClusterer

PLACES = ["cluster", "cluster_name", "subtopic", "subtopic_name", "story"]


def test_ids_may_hold_commas_and_be_copied_from_the_report(tmp_path):
    odd = ["a", "a,b", "x=1", "p，q,r", "8ec7f00d1234", "http://h/?id=1&token=s3cret", "17"]
    news, out = NEWS[::3].copy(), tmp_path / "out"
    news.loc[news.index[: len(odd)], "id"] = odd
    amscluster("cluster", save(news, tmp_path / "a.csv"), "--out", out, "--n-clusters", 3)
    to = (read(out).cluster["a"] + 1) % 3
    typed = f"a,b,x=1， p，q,r,#8ec7…,http://h/?id=1,#17,={to}"
    amscluster("edit", out, "--move", typed)
    assert entries(out)[0]["move"] == odd[1:]
    assert set(read(out).cluster[odd[1:]]) == {to}
    message = amscluster("edit", out, "--move", "a,nothing,17=0", fails=True)
    assert "no document with the id 'nothing'" in message


def test_thousands_of_documents_move_at_once(tmp_path):
    news, out = pd.concat([NEWS[::4]] * 60), tmp_path / "out"
    news["id"] = [f"n{n}" for n in range(len(news))]
    amscluster("cluster", save(news, tmp_path / "a.csv"), "--out", out, "--n-clusters", 2)
    (tmp_path / "ids.txt").write_text("\r\n".join(news.id[1500:2900]), "utf-16")
    amscluster("edit", out, "--move", ",".join(news.id[:1500]) + "=1")
    amscluster("edit", out, "--move", f"@{tmp_path / 'ids.txt'}=0")
    assert read(out).cluster[:2900].tolist() == [1] * 1500 + [0] * 1400


def test_a_split_is_in_place_and_later_documents_follow_it(coarse, later, tmp_path):
    before = read(coarse)
    subjects = (before[before.cluster == 0].category.value_counts() > 15).sum()
    assert subjects > 1
    amscluster("edit", coarse, "--split", f"0={subjects}")
    after, was_in = read(coarse), before.cluster == 0
    assert set(after.cluster[was_in]) == {0, *range(2, subjects + 1)}
    assert adjusted_rand_score(after.category[was_in], after.cluster[was_in]) > 0.8
    assert after[~was_in][PLACES].equals(before[~was_in][PLACES])
    assert tree(coarse, "topic").name.is_unique
    assert not tree(coarse, "topic").name.str.contains("part").any()

    amscluster("update", coarse, later)
    grown = read(coarse)
    assert grown[PLACES[:4]][: len(after)].equals(after[PLACES[:4]])
    new = grown[len(after) :]
    assert (new.cluster == new.category.map(lambda each: topic_of(after, each))).mean() > 0.85
    assert grown.subtopic.map(tree(coarse, "subtopic").parent).tolist() == grown.cluster.tolist()
    amscluster("predict", coarse, later, "--out", tmp_path / "predicted")
    assert read(tmp_path / "predicted").cluster.equals(new.cluster)

    (coarse / ".edits.json").unlink()
    (coarse / "edits.yaml").rename(tmp_path / "edits.yaml")
    amscluster("edit", coarse)
    assert read(coarse).cluster[: len(before)].equals(before.cluster)


def test_the_parts_of_a_split_keep_their_meaning_through_a_refit(coarse):
    amscluster("edit", coarse, "--split", 0, "--rename", "2=mine")
    before = read(coarse)
    assert entries(coarse)[0]["into"] == before.cluster.nunique() - 1
    amscluster("cluster", coarse, "--out", coarse, "--n-clusters", 2, "--seed", 3)
    was, now = (each.cluster_name == "mine" for each in (before, read(coarse)))
    assert (was & now).sum() > 0.8 * (was | now).sum()


def test_a_topic_with_one_subtopic_can_be_split():
    model = TextClusterer(5).fit(NEWS.body)
    subtopics = model.topics_.to_pandas().query("level == 'subtopic' and parent < 2").id
    model.merge(0, 1).merge([f"s{id}" for id in subtopics])
    was_in = model.labels_ == 0
    model.split(0, 2)
    assert adjusted_rand_score(NEWS.category[was_in], model.labels_[was_in]) > 0.8
    np.testing.assert_array_equal(model.predict(NEWS.body), model.labels_)


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--split", "0=1", "2 to 50"),
        ("--split", "0=40", "too few different documents"),
        ("--split", "s0", "only a topic"),
        ("--hide", "0,1,2,3,4", "every topic"),
        ("--hide", "9", "there is no topic 9"),
        ("--hide", "story999", "there is no story 999"),
        ("--merge", "0,story0", "only be merged with other stories"),
        ("--move", "0001=story0", "not to a story"),
        ("--from", "nothing.xlsx", "nothing.xlsx"),
    ],
)
def test_a_mistaken_option_changes_nothing(out, option, value, message):
    before = files(out)
    assert message in amscluster("edit", out, option, value, fails=True)
    assert files(out) == before


def test_a_hidden_topic_counts_nowhere_and_comes_back(out, later, tmp_path):
    before, war = read(out), topic_of(read(out), "war")
    name = tree(out, "topic").name[war]
    amscluster("edit", out, "--hide", war)
    assert read(out).hidden.equals(before.cluster == war)
    amscluster("update", out, later)
    after = read(out)
    assert after.hidden[len(before) :][after.category == "war"].mean() > 0.8
    assert set(after[after.hidden].cluster) == {-1}
    assert after.date.notna().all()
    shown = (~after.hidden).sum()
    overview = json.loads((out / "overview.json").read_bytes())
    assert (overview["documents"], overview["empty"]) == (shown, 0)
    assert tree(out, "topic")["size"].sum() == tree(out, "subtopic")["size"].sum() == shown
    assert pd.read_csv(out / "timeline.csv")["all"].sum() == shown
    for file in ("report.html", "trends.csv", "clusters.csv"):
        assert name not in (out / file).read_text("utf-8")
    amscluster("export", out, "--out", tmp_path / "a.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "a.xlsx", read_only=True)
    cells = {row[0] for sheet in sheets for row in sheet.iter_rows(values_only=True) if row}
    assert cells & set(after.id) == set(after.id[~after.hidden])

    predicted = tmp_path / "predicted"
    amscluster("predict", out, save(NEWS[IS_LATER][::2], tmp_path / "b.csv"), "--out", predicted)
    amscluster("update", predicted, later)
    assert read(predicted).hidden.sort_index().equals(after.hidden[len(before) :])
    assert "is hidden" in amscluster("edit", out, "--rename", f"{war}=x", fails=True)

    (out / "edits.yaml").write_text("")
    amscluster("edit", out)
    assert "hidden" not in read(out)
    assert read(out)[PLACES[:4]][: len(before)].equals(before[PLACES[:4]])


def test_a_number_is_a_topic_where_there_is_one_and_else_a_document(tmp_path):
    out = tmp_path / "out"
    amscluster(
        "cluster",
        save(NEWS[::3].drop(columns="id"), tmp_path / "a.csv"),
        "--out",
        out,
        "--n-clusters",
        3,
    )
    amscluster("edit", out, "--hide", "#1", "--hide", "2,40")
    assert [each["hide"] for each in entries(out)] == ["#1", ["#2", "#40"]]
    assert read(out).query("hidden").id.tolist() == ["1", "2", "40"]
    amscluster("edit", out, "--hide", 1, "--move", "40=0")
    assert tree(out, "topic").index.tolist() == [0, 2]
    assert not read(out).hidden["40"]


def test_stories_are_renamed_merged_and_hidden(tmp_path):
    news, out = NEWS.drop(columns="date"), tmp_path / "out"
    again = news[[n % 40 == 1 for n in news.index]]
    copies = [again.assign(id=again.id + mark, body=again.body + mark) for mark in "bc"]
    amscluster("cluster", save(pd.concat([news, copies[0]]), tmp_path / "a.csv"), "--out", out)
    a, b, c = read(out).story[again.id[:3]]
    amscluster(
        "edit",
        out,
        "--merge",
        f"story{a},事件{b}",
        "--rename",
        f"story {a}=一件事",
        "--hide",
        f"story{c}",
    )
    amscluster("update", out, save(copies[1], tmp_path / "b.csv"))
    for _ in range(2):
        after, stories = read(out), tree(out, "story")
        ids = [[id + mark for mark in ("", "b", "c")] for id in again.id[:3]]
        (story,) = set(after.story[ids[0] + ids[1]])
        assert stories.name[story] == "一件事"
        assert stories["size"].to_dict() == after.story[after.story >= 0].value_counts().to_dict()
        assert after.hidden[ids[2]].all()
        amscluster("cluster", out, "--out", out, "--seed", 2)


def test_a_topic_that_the_user_has_not_named_is_named_for_what_stays_in_it(coarse, later):
    before = read(coarse)
    sports = topic_of(before, "sports")
    other = shutil.copytree(coarse, coarse.with_name("other"))
    leaving = before[(before.cluster == sports) & (before.category != "sports")].id
    move = "--move", f"{','.join(leaving)}={1 - sports}"
    amscluster("edit", coarse, *move)
    name = tree(coarse, "topic").name[sports]
    assert name != before.cluster_name[ids_in(before, sports)[0]]
    for word in name.split(" · "):
        assert NEWS[NEWS.body.str.contains(word)].category.mode()[0] == "sports"
    names = tree(coarse, "topic").name
    amscluster("update", coarse, later)
    assert tree(coarse, "topic").name[:2].equals(names)
    amscluster("edit", other, "--rename", f"{sports}=mine", *move)
    assert tree(other, "topic").name[sports] == "mine"


def test_an_added_topic_is_not_new_in_the_update_and_says_what_it_takes(coarse, later):
    amscluster("update", coarse, later)
    assert "your topic" not in amscluster("edit", coarse, "--add", "体育=比赛,冠军,教练")
    id = tree(coarse, "topic").index[-1]
    update = json.loads((coarse / "overview.json").read_bytes())["update"]
    assert id not in [topic["id"] for topic in update["topics"]]
    size = (read(coarse).cluster == id).sum()
    printed = amscluster("edit", coarse, "--add", "足球=联赛,球队")
    taken = size - (read(coarse).cluster == id).sum()
    assert f"足球 takes {taken} of the {size} documents of your topic {id}, 体育" in printed


def test_the_same_corrections_in_python(tmp_path):
    model = TextClusterer(5).fit(NEWS.body)
    labels = model.labels_
    first, second = np.flatnonzero(labels == 0)[:2]
    model.move([first, second], 1, learn=False).hide(4, positions=[first], learn=False)
    expected = np.where(labels == 4, -1, labels)
    expected[[first, second]] = -1, 1
    np.testing.assert_array_equal(model.labels_, expected)
    assert model.names_[4] is None
    with pytest.raises(InputError, match="no topic 77"):
        model.hide(77)
    with pytest.raises(InputError, match="no text 200"):
        model.move([0, 200], 1)
    model.save(tmp_path)
    loaded = TextClusterer.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict(NEWS.body), np.where(labels == 4, -1, labels))
    assert (loaded.update(NEWS.body).labels_[labels == 4] == -1).all()
