"""Scores on real data, each held just under its present figure, at the default seed."""

import numpy as np
import pandas as pd
import pytest
from commands import amscluster
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics.cluster import contingency_matrix

from amscluster import TextClusterer

MARGIN = 0.01  # other processors and libraries round differently


def read(real_data, name):
    return pd.read_parquet(real_data / f"{name}.parquet")


def fitted(table):
    extras = {"titles": "title", "dates": "date"}
    given = {key: table[name] for key, name in extras.items() if name in table}
    return TextClusterer().fit(table["text"], **given)


def best_f1(classes, *levels):
    tables = (contingency_matrix(classes, level) for level in levels)
    return np.hstack([2 * t / (t.sum(0) + t.sum(1, keepdims=True)) for t in tables]).max(axis=1)


def b_cubed(truth, stories):
    stories = np.where(stories < 0, len(stories) + np.arange(len(stories)), stories)
    table = pd.DataFrame({"truth": truth, "story": stories})
    table["size"] = table.groupby("story")["story"].transform("size")
    table = table.dropna()
    shared = table.groupby(["truth", "story"])["story"].transform("size")
    precision = (shared / table["size"]).mean()
    recall = (shared / table.groupby("truth")["story"].transform("size")).mean()
    return 2 * precision * recall / (precision + recall)


@pytest.mark.parametrize(
    ("name", "mutual_information", "recovery"),
    [
        ("sogou5", 0.762, 0.889),
        ("news6", 0.743, 0.887),
        ("bbc5", 0.907, 0.971),
        ("headlines10", 0.528, 0.676),
        ("skewed9", 0.686, 0.708),
        ("giant5", 0.266, 0.711),
        ("sina", 0.742, 0.707),
    ],
)
def test_topics(real_data, name, mutual_information, recovery):
    table = read(real_data, f"corpora/{name}")
    fit, labels = fitted(table), table["label"].to_numpy()
    whole = ami(labels, fit.labels_)
    found = whole, best_f1(labels, fit.labels_, fit.subtopics_).mean()
    assert min(np.subtract(found, (mutual_information, recovery))) > -MARGIN, found
    if name != "giant5":  # whose surest documents are all of one class
        sure = np.argsort(-fit.confidence_)[: len(labels) // 2]
        assert ami(labels[sure], fit.labels_[sure]) > whole + 0.05


@pytest.mark.parametrize(
    ("name", "score"), [("events_zh", 0.922), ("events_en", 0.911), ("aggregator", 0.838)]
)
def test_stories(real_data, name, score):
    table = read(real_data, f"stories/{name}")
    assert b_cubed(table["story"], fitted(table).stories_) > score - MARGIN


def test_bulletins_of_different_places_do_not_chain(real_data):
    stories = fitted(read(real_data, "feeds/posts")).stories_
    assert np.bincount(stories[stories >= 0]).max() < 80


def test_an_update_files_known_subjects_and_finds_a_new_one(real_data, tmp_path):
    table = read(real_data, "corpora/sogou5").sample(frac=1, random_state=0)
    is_first = (np.arange(len(table)) < 1000) & (table["label"] != "war")
    first, later = table[is_first], table[1000:]
    for name, part in (("first", first), ("later", later)):
        part[["id", "text"]].to_parquet(tmp_path / f"{name}.parquet", index=False)
    out = tmp_path / "out"
    amscluster("cluster", tmp_path / "first.parquet", "--out", out)
    amscluster("update", out, tmp_path / "later.parquet")
    topics = pd.read_parquet(out / "assignments.parquet")["cluster"][len(first) :]
    found = ami(later["label"], topics), best_f1(later["label"], topics)[-1]  # war's
    assert min(np.subtract(found, (0.728, 0.942))) > -MARGIN, found
