import numpy as np
import pytest

from amscluster.embed.neighbours import most_similar
from amscluster.embed.rows import Rows


@pytest.mark.parametrize("values", [2, 20, 10**6])
@pytest.mark.parametrize(("references", "count"), [(7, 3), (129, 30), (1000, 30), (1000, 200)])
def test_neighbours_are_those_of_a_full_sort_with_ties_by_index(values, references, count):
    scores = np.random.default_rng(values).integers(-1, values, (20, references)).astype("f4")
    found = most_similar(Rows.of(scores.T), count, Rows.of(np.eye(20, dtype="f4")))
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    assert np.array_equal(found.indices, expected)
    assert np.array_equal(found.scores, np.take_along_axis(scores, expected, 1))
