"""How often each rule finds the true K: the figures in docs/methods/choosing-k.md."""

from collections import Counter
from itertools import product

import numpy as np
from timing import data_folder

from amscluster.cluster.k_choice import KChoice, choose_k
from amscluster.cluster.metrics import METRICS

RULES = ("elbow", "silhouette", "calinski_harabasz")
SEEDS = range(5)
# The default rule was picked on the mixtures of seeds 0 to 199; these are others.
MIXTURE_SEEDS = range(1000, 1200)


def picks(choice: KChoice) -> dict[str, int]:
    return {rule: int(choice.candidates[choice.curves[rule].argmax()]) for rule in RULES}


def mixture(rng: np.random.Generator) -> tuple[np.ndarray, int, list[str]]:
    """Gaussian clusters of unit spread whose centres are at least `gap` apart, and their kinds."""
    columns = rng.choice([2, 2, 3, 5, 10, 20, 50])
    k = int(rng.choice([2, 3, 4, 5, 6, 8, 12, 20]))
    gap, imbalance = rng.choice([3.5, 5, 8]), rng.choice([1, 1, 10])
    shape = rng.choice(["round", "round", "uneven", "stretched"])
    rows = max(rng.choice([300, 1000]), (k + 6) ** 2)
    centres: list[np.ndarray] = []
    reach = gap * k ** (1 / columns) / np.sqrt(2 * columns)
    while len(centres) < k:
        centre = rng.uniform(-reach, reach, columns)
        if all(np.linalg.norm(centre - other) >= gap for other in centres):
            centres.append(centre)
        else:
            reach *= 1.002
    weights = imbalance ** rng.random(k)
    classes = rng.choice(k, rows, p=weights / weights.sum())
    noise = rng.standard_normal((rows, columns))
    for members in classes == np.arange(k)[:, None]:
        if shape == "uneven":
            noise[members] *= rng.uniform(0.5, 1.3)
        elif shape == "stretched":
            axes = np.exp(rng.uniform(-1, 1, columns))
            turn = np.linalg.qr(rng.standard_normal((columns, columns))).Q
            noise[members] = noise[members] * axes / np.sqrt((axes**2).mean()) @ turn
    kinds = {
        "all": True,
        "2 or 3 columns": columns <= 3,
        "10 to 50 columns": columns >= 10,
        "overlapping": gap < 4,
        "unequal sizes": imbalance > 1,
        "stretched": shape == "stretched",
    }
    return np.array(centres)[classes] + noise, k, [kind for kind, holds in kinds.items() if holds]


def public_tables() -> None:
    print("| Table | True K |", " | ".join(RULES), "| change_rate, K ≤ 12 | Clear |")
    for path in sorted((data_folder() / "tables").glob("*.csv")):
        cells = np.loadtxt(path, delimiter=",", skiprows=1)
        points, true_k = cells[:, :-1], len(set(cells[:, -1]))
        choices = [choose_k(points, seed) for seed in SEEDS]
        found = [sorted({picks(choice)[rule] for choice in choices}) for rule in RULES]
        found.append([choose_k(points, rule="change_rate", k_max=12).k])
        shown = " | ".join(", ".join(map(str, ks)) for ks in found)
        print(f"| {path.stem} | {true_k} | {shown} | {sum(each.clear for each in choices)} |")


def mixtures() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    verdicts: Counter[tuple[bool, bool]] = Counter()
    for seed in MIXTURE_SEEDS:
        points, k, kinds = mixture(np.random.default_rng(seed))
        choice = choose_k(points)
        right = [rule for rule, pick in picks(choice).items() if pick == k]
        counts.update(product(kinds, ["sets", *right]))
        verdicts[choice.clear, choice.k == k] += 1
    print("| Mixtures | Sets |", " | ".join(RULES), "|")
    for kind in dict.fromkeys(kind for kind, _ in counts):
        shares = (f"{counts[kind, rule] / counts[kind, 'sets']:.0%}" for rule in RULES)
        print(f"| {kind} | {counts[kind, 'sets']} |", " | ".join(shares), "|")
    print("(clear, right):", dict(verdicts))


def noise() -> None:
    shapes = list(product((50, 200, 1000), (2, 3, 5, 10, 50)))
    for kind, metric in product(("random", "standard_normal"), METRICS):
        clear = [
            shape
            for seed, shape in enumerate(shapes * 2)
            if not (metric == "correlation" and shape[1] == 2)  # such rows point just two ways
            and choose_k(getattr(np.random.default_rng(seed), kind)(shape), metric=metric).clear
        ]
        print(f"{kind} noise, {metric}: called clear at {clear}")


if __name__ == "__main__":
    public_tables()
    mixtures()
    noise()
