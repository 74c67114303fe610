"""Floors for categories and updates on real news, just under the measured figures."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from amscluster import TextClusterer


def shuffled(real_data, name):
    rows = pd.read_parquet(real_data / f"corpora/{name}.parquet").sample(frac=1, random_state=0)
    return rows.assign(place=rows.groupby("label").cumcount())


@pytest.mark.parametrize(("name", "floor"), [("news6", 0.87), ("giant5", 0.78)])
def test_five_examples_a_class(real_data, name, floor):
    rows = shuffled(real_data, name)
    model = TextClusterer(only_categories=True)
    model.fit(rows.text, learn_from=rows.label.where(rows.place < 5))
    filed, rest = np.array([*model.names_, ""])[model.labels_], rows.place >= 5
    assert f1_score(rows.label[rest], filed[rest], labels=model.names_, average="macro") > floor


def test_a_class_with_no_examples_stays_out(real_data):
    rows = shuffled(real_data, "news6")
    labels = rows.label.where((rows.place < 20) & (rows.label != "war"))
    model = TextClusterer().fit(rows.text, learn_from=labels)
    assert f1_score(rows.label == "war", model.labels_ >= 5) > 0.89


def test_an_update_finds_a_class_that_was_held_back_and_invents_none(real_data):
    rows = shuffled(real_data, "news6")
    known, held = rows[rows.label != "war"], rows[rows.label == "war"]
    model = TextClusterer().fit(known.text[known.place < 110])
    count = model.n_clusters_
    assert model.update(known.text[known.place.between(110, 139)]).n_clusters_ == count
    model.update([*known.text[known.place.between(140, 169)], *held.text[:60]])
    assert model.n_clusters_ == count + 1
    later = pd.concat([known[known.place >= 170], held[60:90]])
    assert f1_score(later.label == "war", model.predict(later.text) == count) > 0.89
