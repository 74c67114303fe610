"""What each step of the swarm is worth at equal time, and the default's cost on each table.

Prints the tables of docs/methods/swarm.md. Takes about four minutes of one core.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from bench_kmeans import limited_to
from bench_swarm import Case, public_cases, restarted

from amscluster.cluster.kmeans import kmeans_runs
from amscluster.cluster.swarm import PAPER_SETTINGS, SwarmSettings, swarm_kmeans

DEFAULT = SwarmSettings()
SEEDS, ABLATION_SEEDS = 10, 3
SIZES = ("particles", "generations", "patience")  # shrunk alike, to fit a swarm to a time


def swarm_cost(settings: SwarmSettings, case: Case, seed: int) -> float:
    return swarm_kmeans(case.points, case.k, seed=seed, settings=settings).cost


def restarts_cost(case: Case, seed: int) -> float:
    runs = kmeans_runs(case.points, case.k, "euclidean", [(seed, run) for run in range(5)])
    return min(run.cost for run in runs)


FULL_SIZE = {
    # Without ants to pull centres back, PSO needs slower particles and more patience.
    "PSO alone": replace(
        PAPER_SETTINGS, aco=False, max_speed=0.05, inertia=(0.6, 0.2), patience=40
    ),
    "ACO alone": replace(PAPER_SETTINGS, pso=False, beta=16),
    "The paper's form": PAPER_SETTINGS,
}
RESTARTED: dict[str, Callable[[Case, int], float]] = {
    "Restarts alone (k-means++)": restarts_cost,
    "Default without relocation": partial(swarm_cost, replace(DEFAULT, relocations=0)),
    "Default without PSO and ACO": partial(swarm_cost, replace(DEFAULT, pso=False, aco=False)),
    "Default without PSO": partial(swarm_cost, replace(DEFAULT, pso=False)),
    "Default without ACO": partial(swarm_cost, replace(DEFAULT, aco=False)),
}


def against_best_known(cases: list[Case]) -> None:
    print("| Table | K | Mean | Worst |\n| --- | --- | --- | --- |")
    for case in cases:
        excess = np.array([swarm_cost(DEFAULT, case, seed) for seed in range(SEEDS)])
        excess = excess / case.best_known - 1
        print(f"| {case.name} | {case.k} | {excess.mean():+z.3%} | {excess.max():+z.3%} |")


def trial(case: Case, seed: int) -> Iterator[tuple[str, tuple[float, float]]]:
    """Each variant's cost and seconds, given the time that the default took."""

    def once(settings: SwarmSettings) -> tuple[float, float]:
        return restarted(partial(swarm_cost, settings, case), seed, 0)

    cost, allowed = once(DEFAULT)
    yield "Default", (cost, allowed)
    for name, cost_of in RESTARTED.items():
        # Whole runs, as many as come nearest to the time allowed.
        cost, spent = restarted(partial(cost_of, case), seed, 0)
        if spent < allowed / 1.5:
            cost, spent = restarted(partial(cost_of, case), seed, allowed - spent / 2)
        yield name, (cost, spent)
    for name, settings in FULL_SIZE.items():
        cost, spent = once(settings)
        scale = (allowed / spent) ** 0.5
        sizes = {size: max(2, round(scale * getattr(settings, size))) for size in SIZES}
        yield name, once(replace(settings, **sizes))
        yield f"{name}, full size", (cost, spent)


def ablation(group: str, cases: list[Case]) -> None:
    trials = [[dict(trial(case, seed)) for seed in range(ABLATION_SEEDS)] for case in cases]
    costs, seconds = np.transpose([[list(each.values()) for each in seeds] for seeds in trials])
    excess = (costs / costs.min(axis=(0, 1)) - 1).mean(axis=1)  # variants x cases
    time_used = (seconds / seconds[0]).mean(axis=(1, 2))
    print(f"\n| {group} | Mean | Worst case | Time |\n| --- | --- | --- | --- |")
    for name, above, time in zip(trials[0][0], excess, time_used, strict=True):
        worst = f"{above.max():.3%} ({cases[above.argmax()].name})"
        print(f"| {name} | {above.mean():.3%} | {worst} | {time:.1f} |", flush=True)


if __name__ == "__main__":
    groups = public_cases()
    with limited_to(1):
        against_best_known(next(iter(groups.values())))
        for group, cases in groups.items():
            ablation(group, cases)
