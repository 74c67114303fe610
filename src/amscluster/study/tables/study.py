"""Zhou and Zhao's experiments on one table: the K of each rule, and each optimiser's results."""

import logging
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from amscluster.study.tables.model import ColumnScale
from amscluster.study.tables.options import BUILT_IN, STUDY_FORMAT
from amscluster.util.atomic import write_json
from amscluster.util.errors import InputError

SEEDS = 5
MAX_ROWS = 5000  # a larger table is studied on a sample
MAX_CLASSES = 100
PAPER_RULE_K_MAX = 12  # its 30 runs at every K are most of the study's time

PAPER_K = {"iris": 3, "wine": 4, "yeast": 4}
PAPER_SILHOUETTE_PEAK = {"iris": 2, "wine": 3, "yeast": 3}


def study_table(table: str, out: Path, seed: int = 0, seeds: int = SEEDS) -> None:
    """Study a built-in table or a file, min-max scaled, over seeds from `seed`; write JSON."""
    values, classes = load_builtin(table) if table in BUILT_IN else _read(Path(table), seed)
    points = ColumnScale.fit(values, "minmax").apply(values)
    true_k = len(np.unique(classes[classes >= 0]))
    distinct = len(np.unique(points, axis=0))
    if max(true_k, 2) > min(distinct, MAX_CLASSES):
        raise InputError(
            f"{table} has {true_k} labels and {distinct} distinct rows. The study needs two or "
            f"more distinct rows, no more labels than those, and at most {MAX_CLASSES} labels."
        )
    run_seeds = range(seed, seed + seeds)
    selection = _select_k(points, true_k, run_seeds)
    targets: dict[int, list[str]] = {}
    if table in PAPER_K:
        targets[PAPER_K[table]] = ["paper"]
    if true_k > 1:
        targets.setdefault(true_k, []).append("true")
    else:
        targets[mode(sorted(selection["picks"]["elbow"]))] = ["chosen"]
    result = {
        "format": STUDY_FORMAT,
        "table": table if table in BUILT_IN else Path(table).stem,
        "rows": len(points),
        "true_k": true_k if true_k > 1 else None,
        "paper_k": {
            "change_rate": PAPER_K.get(table),
            "silhouette": PAPER_SILHOUETTE_PEAK.get(table),
        },
        **selection,
        "trials": [
            {"k": k, "k_from": " and ".join(sources), **trial}
            for k, sources in targets.items()
            for trial in _optimise(points, classes, k, run_seeds)
        ],
    }
    write_json(out, result)


def _read(path: Path, seed: int) -> tuple[np.ndarray, np.ndarray]:
    from amscluster.corpus.numbers.options import TableOptions
    from amscluster.corpus.numbers.read import read_number_table

    data = read_number_table(path, TableOptions(missing="skip"))
    rows = np.flatnonzero(~np.isnan(data.values).any(axis=1))
    if not len(rows):
        raise InputError(f"Every row of {path} has a missing value. Fill them in.")
    if skipped := len(data.values) - len(rows):
        logging.getLogger("amscluster").warning(
            "%s: left out %d row(s) with missing values.", path, skipped
        )
    if len(rows) > MAX_ROWS:
        rows = np.random.default_rng(seed).choice(rows, MAX_ROWS, replace=False)
    return data.values[rows], data.classes[1][rows]


def _select_k(points: np.ndarray, true_k: int, seeds: range) -> dict[str, Any]:
    """Each rule's pick under each seed, and the paper's two curves."""
    from amscluster.cluster.k_choice import choose_k

    ours = [choose_k(points, seed) for seed in seeds]
    k_max = min(int(ours[0].candidates[-1]), max(PAPER_RULE_K_MAX, true_k + 1))
    papers = [choose_k(points, seed, rule="change_rate", k_max=k_max) for seed in seeds]
    # The silhouette's peak, like the change rate, is read from the paper's averaged curve.
    searches = {"change_rate": papers, "silhouette": papers, "calinski_harabasz": ours}
    searches["elbow"] = ours
    return {
        "picks": {
            rule: [int(each.candidates[each.curves[rule].argmax()]) for each in choices]
            for rule, choices in searches.items()
        },
        "k_max": {rule: int(choices[0].candidates[-1]) for rule, choices in searches.items()},
        "candidates": papers[0].candidates.tolist(),
        "silhouette": [each.curves["silhouette"].tolist() for each in papers],
        "change_rate": [each.scores.tolist() for each in papers],
    }


def _optimise(
    points: np.ndarray, classes: np.ndarray, k: int, seeds: range
) -> list[dict[str, Any]]:
    from amscluster.cluster.baselines import COMPARED
    from amscluster.cluster.scores import ari, nmi

    known = classes >= 0
    trials = []
    for name, optimiser in COMPARED.items():
        optimiser(points[:: -(-len(points) // (10 * k))], k, 0)  # loading kernels is not timed
        runs, milliseconds = [], []
        for seed in seeds:
            start = time.perf_counter()
            runs.append(optimiser(points, k, seed))
            milliseconds.append(1000 * (time.perf_counter() - start))
        scored = [(classes[known], run.labels[known]) for run in runs if known.any()]
        trials.append(
            {
                "optimiser": name,
                "cost": [run.cost for run in runs],
                "iterations": [run.iterations for run in runs],
                "history": [run.history for run in runs],
                "nmi": [nmi(*pair) for pair in scored],
                "ari": [ari(*pair) for pair in scored],
                "milliseconds": milliseconds,
            }
        )
    return trials


def load_builtin(name: str) -> tuple[np.ndarray, np.ndarray]:
    """A table's measurements, and each row's class as a number."""
    if name == "yeast":
        path, first = Path(__file__).with_name("data") / "yeast.csv", 1
    else:
        # scikit-learn's own files: importing it takes longer than studying them.
        package = find_spec("sklearn")
        assert package and package.origin
        file = {"iris": "iris.csv", "wine": "wine_data.csv"}[name]
        path, first = Path(package.origin).parent / "datasets" / "data" / file, 0
    cells = np.loadtxt(path, dtype=str, delimiter=",", skiprows=1)
    return cells[:, first:-1].astype(float), np.unique(cells[:, -1], return_inverse=True)[1]
