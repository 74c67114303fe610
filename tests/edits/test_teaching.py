"""Other documents, and later ones, follow the user's corrections where those show a pattern."""

import numpy as np
import pandas as pd
from commands import amscluster
from edited_news import IS_LATER, NEWS, ids_in, read, save, topic_of

PITCHES = [
    "限时特价全场五折",
    "厂家直销正品保证",
    "添加客服领取优惠券",
    "下单买一送一包邮",
    "数量有限赶快抢购",
    "支持货到付款",
]


def lumped(table):
    """A subject that shares its topic with a larger one, that topic, and its documents' ids."""
    table = table[table.cluster == 0]
    subject = table.category.value_counts().index[1]
    return subject, table[table.category == subject].id.tolist()


def share(table, subject, topic):
    """The Jaccard overlap of a subject and a topic."""
    first, second = table.category == subject, table.cluster == topic
    return (first & second).sum() / (first | second).sum()


def test_a_topic_is_learnt_from_a_few_documents(coarse, later):
    before = read(coarse)
    subject, ids = lumped(before)
    odd = ids_in(before, 1)[0]
    printed = amscluster("edit", coarse, "--new", f"我的={','.join([*ids[::4], odd])}")
    after = read(coarse)
    assert set(after.cluster_name[[*ids[::4], odd]]) == {"我的"}
    assert share(after, subject, 2) > 0.7
    assert f"{(after.cluster == 2).sum() - len(ids[::4]) - 1} other documents moved" in printed
    assert "use --move ID,ID=2" in amscluster("edit", coarse, "--new", f"我的={ids[1]}", fails=True)
    amscluster("update", coarse, later)
    assert read(coarse).cluster[: len(after)].equals(after.cluster)
    assert share(read(coarse)[len(after) :], subject, 2) > 0.6
    amscluster("cluster", coarse, "--out", coarse, "--n-clusters", 3, "--seed", 1)
    assert share(read(coarse), subject, read(coarse).cluster[odd]) > 0.7


def test_like_moves_teach_and_the_users_own_placements_stand(coarse, later, tmp_path):
    before = read(coarse)
    subject, (stays, *ids) = lumped(before)
    printed = amscluster(
        "edit", coarse, "--move", f"{stays}=0", "--move", f"{','.join(ids[::3])}=1"
    )
    after = read(coarse)
    followed = after[(after.cluster != before.cluster) & ~after.id.isin(ids[::3])]
    assert len(followed) > 10
    assert (followed.category == subject).mean() > 0.85
    assert f"{len(followed)} other documents moved" in printed
    assert after.cluster[stays] == 0
    amscluster("update", coarse, later)
    grown = read(coarse)
    assert grown.cluster[: len(after)].equals(after.cluster)
    assert topic_of(grown[len(after) :], subject) == 1

    # Neither a later day's scattered moves nor the removal of its examples undo the lesson.
    amscluster("remove", coarse, "--ids", ",".join(ids[::3]))
    scattered = grown[grown.category != subject].groupby("category").head(1)
    amscluster("edit", coarse, *(f"--move={id}={1 - at}" for id, at in scattered.cluster.items()))
    assert set(read(coarse).cluster[followed.id]) == {1}


def test_moves_that_were_written_without_learn_move_nothing_else(coarse):
    before = read(coarse)
    ids = lumped(before)[1][::3]
    (coarse / "edits.yaml").write_text("".join(f"- {{move: '{id}', to: 1}}\n" for id in ids))
    amscluster("edit", coarse)
    assert read(coarse).cluster.equals(before.cluster.mask(before.id.isin(ids), 1))


def test_scattered_moves_move_nothing_else(out):
    before = read(out)
    scattered = before.groupby("cluster").head(2).cluster
    options = [
        f"--move={id}={(at + 1 + n % 2) % 5}" for n, (id, at) in enumerate(scattered.items())
    ]
    assert "0 other documents moved" in amscluster("edit", out, *options)
    assert (read(out).cluster != before.cluster).sum() == len(scattered)


def test_junk_like_the_hidden_is_hidden_and_news_is_not(tmp_path):
    rng, out = np.random.default_rng(0), tmp_path / "out"
    texts = ["，".join(rng.permutation(PITCHES)[:4]) + f"，{n}号店。" for n in range(24)]
    adverts = pd.DataFrame({"id": [f"ad{n}" for n in range(24)], "body": texts, "category": "ad"})
    amscluster(
        "cluster",
        save(pd.concat([NEWS[~IS_LATER], adverts[:14]]), tmp_path / "a.csv"),
        "--out",
        out,
    )
    amscluster("edit", out, "--hide", "ad0,ad1,ad2,ad3", "--move", "ad4=0")
    amscluster("update", out, save(pd.concat([NEWS[IS_LATER], adverts[14:]]), tmp_path / "b.csv"))
    after = read(out)
    assert after.hidden.equals((after.category == "ad") & (after.id != "ad4"))

    few = after[after.category == "health"].id[:4]
    amscluster("edit", out, "--hide", ",".join(few))
    assert read(out).hidden.sum() - after.hidden.sum() <= len(few) + 2
