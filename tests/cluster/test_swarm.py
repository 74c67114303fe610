import csv
import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs

from amscluster.cluster.baselines import COMPARED
from amscluster.cluster.kmeans import assign, kmeans_runs
from amscluster.cluster.kmeans_space import Space
from amscluster.cluster.metrics import METRICS
from amscluster.cluster.swarm import (
    PAPER_SETTINGS,
    SwarmSettings,
    ant_labels,
    first_pheromone,
    match,
    relocate,
    swarm_kmeans,
)
from amscluster.util.errors import InputError

IRIS = load_iris().data
SHORT_PAPER = replace(PAPER_SETTINGS, particles=8, generations=8)
both_forms = pytest.mark.parametrize("settings", [SwarmSettings(), SHORT_PAPER])


def grid(side, rows_each=20):
    """Round clusters on a grid, where restarts rarely get every one right, and the best cost."""
    centres = np.array(list(itertools.product(range(side), repeat=2)), float)
    points = make_blobs(rows_each * side**2, centers=centres, cluster_std=0.17, random_state=0)[0]
    return points, KMeans(side**2, init=centres, n_init=1, tol=0).fit(points).inertia_


def assert_consistent(found, points, metric):
    labels, costs = assign(points, found.centres, metric)
    np.testing.assert_array_equal(found.labels, labels)
    assert found.history[-1] == found.cost == pytest.approx(costs.sum())
    assert all(b <= a * (1 + 1e-9) for a, b in itertools.pairwise(found.history))


def test_finds_what_restarts_miss():
    points, best = grid(10)
    assert KMeans(100, n_init=10, random_state=0).fit(points).inertia_ > 1.02 * best
    assert swarm_kmeans(points, 100).cost <= best * (1 + 1e-9)


@both_forms
@pytest.mark.parametrize("metric", METRICS)
def test_result_and_history_are_consistent(metric, settings):
    points = np.vstack([IRIS, np.zeros((2, 4))])
    found = swarm_kmeans(points, 7, metric, 0, settings)
    assert_consistent(found, points, metric)
    assert len(found.history) == found.iterations + 2


@pytest.mark.parametrize("metric", METRICS)
def test_beats_twenty_restarts_under_every_metric(metric):
    restarts = min(run.cost for run in kmeans_runs(IRIS, 15, metric, range(20)))
    assert swarm_kmeans(IRIS, 15, metric).cost < restarts


@pytest.mark.parametrize(("pso", "aco"), list(itertools.product([False, True], repeat=2)))
def test_pso_and_aco_each_lower_the_cost_unaided(pso, aco):
    settings = replace(PAPER_SETTINGS, pso=pso, aco=aco, max_speed=0.05)
    history = swarm_kmeans(IRIS, 5, settings=settings).history
    assert (history[-2] < 0.95 * history[0]) == (pso or aco)


def test_the_same_on_any_number_of_threads(monkeypatch):
    points = make_blobs(3000, 16, centers=9, cluster_std=6, random_state=0)[0]
    found = []
    for threads in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(swarm_kmeans(points, 12, settings=SwarmSettings(generations=2)))
    np.testing.assert_array_equal(found[0].centres, found[1].centres)
    assert found[0].history == found[1].history


def test_a_cluster_that_the_sample_missed_is_found():
    points = np.vstack([grid(2, 3000)[0], [[40.0, 40.0]]])
    found = swarm_kmeans(points, 5, settings=SwarmSettings(sample_rows=200))
    assert np.sum(found.labels == found.labels[-1]) == 1
    assert_consistent(found, points, "euclidean")


@both_forms
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    ("points", "k"),
    [(IRIS, 1), (IRIS[:6], 6), (np.repeat(IRIS[:3], 9, axis=0), 5), (np.zeros((9, 2)), 3)],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_input(points, k, metric, settings):
    [plain] = kmeans_runs(points, k, metric, [0])
    assert swarm_kmeans(points, k, metric, 0, settings).cost == pytest.approx(plain.cost)


def test_matching_keeps_shared_centres_together():
    guide = np.arange(6.0)[:, None]
    centres = np.array([[3.1], [9.0], [1.1], [5.1], [2.1], [4.1]])
    order = match(Space(guide, "euclidean"), centres, guide)
    np.testing.assert_array_equal(centres[order, 0], [9.0, 1.1, 2.1, 3.1, 4.1, 5.1])


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_ants_choose_by_pheromone_and_nearness(metric):
    row, centres = np.array([[0.0, 0.0]]), np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 3.0]])
    pheromone = np.array([0.2, 0.5, 1.0])
    space = Space(np.repeat(row, 40_000, axis=0), metric)
    labels = ant_labels(space, centres, np.log(pheromone)[:, None], 2, np.random.default_rng(0))
    weights = pheromone / cdist(row, centres, metric)[0] ** 2
    np.testing.assert_allclose(np.bincount(labels) / 40_000, weights / weights.sum(), atol=0.01)


def test_first_pheromone_weighs_within_against_between():
    centres = IRIS[[0, 60, 120]]
    between = np.sort(cdist(centres, centres))[:, 1:2]
    expected = between / (between + cdist(centres, IRIS))
    np.testing.assert_allclose(first_pheromone(Space(IRIS, "euclidean"), centres), expected, 1e-6)


def test_relocation_moves_a_wasted_centre_to_a_shared_cluster():
    points = np.repeat([[0.0], [1], [50], [60]], 10, axis=0)
    space = Space(points, "euclidean")
    stuck = space.descend(np.array([[0.0], [1], [55]]))
    assert (stuck.cost, relocate(space, stuck, np.random.default_rng(0)).cost) == (500, 5)


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match="particles must be a whole number of 1 or more"):
        SwarmSettings(particles=0)


@pytest.mark.parametrize("name", COMPARED)
def test_every_optimiser_gives_a_repeatable_result_with_its_history(name):
    found = COMPARED[name](IRIS, 4, 1)
    assert_consistent(found, IRIS, "euclidean")
    assert found.history == COMPARED[name](IRIS, 4, 1).history


def test_oiccabicc_starts_better_than_random_rows():
    points, _ = grid(3)
    random, oiccabicc = (
        np.mean([COMPARED[name](points, 9, seed).cost for seed in range(10)])
        for name in ("random", "oiccabicc")
    )
    assert oiccabicc < 0.8 * random


def test_reaches_the_best_known_cost_on_public_tables(real_data):
    with (real_data / "best_sse.csv").open() as file:
        known = list(csv.DictReader(file))
    for row in known:
        table = np.loadtxt(real_data / "tables" / f"{row['table']}.csv", delimiter=",", skiprows=1)
        costs = [swarm_kmeans(table[:, :-1], int(row["k"]), seed=seed).cost for seed in range(3)]
        assert np.mean(costs) <= 1.0005 * float(row["sse"]), row["table"]
