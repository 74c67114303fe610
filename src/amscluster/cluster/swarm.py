"""PSO-ACO: a swarm searches for the k-means centres of least cost.

docs/methods/swarm.md says which steps are the paper's or reconstructed, and what each is worth.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from amscluster.cluster.kmeans import Problem, Seed
from amscluster.cluster.kmeans_space import Solution, Space, Tiles
from amscluster.util.errors import InputError, check_counts
from amscluster.util.parallel import map_threads, thread_count

ACCELERATION = 2.0  # the paper's c1 and c2
# Below this many rows x columns x clusters a particle's turn is mostly Python, under the GIL.
MIN_WORK_FOR_THREADS = 500_000

TINY = 1e-30  # keeps logarithms finite in float32
MOST_RELOCATED = 8
SETTLING_ITERATIONS = 10


@dataclass(frozen=True)
class SwarmSettings:
    """The swarm's size, its steps, and their constants.

    Its `particles` each start by `init`, "k-means++" or "random". It stops after `generations`, or
    after `patience` in a row that each gain less than `tolerance`, as a share of the cost. Of a
    larger input it searches `sample_rows` rows, or 10 K if that is more.

    `pso` moves the centres. `inertia` is omega in the first generation and the last, and
    `max_speed` is Vmax, as a share of each column's range.

    `aco` has ants choose each row's cluster. `alpha` weighs pheromone and `beta` nearness, and
    `persistence` is rho, the share of pheromone that outlasts a generation.

    Not in the paper: `descend` runs k-means in every generation, not only after the last, and each
    particle then attempts `relocations` of its centres.
    """

    particles: int = 4
    generations: int = 20
    patience: int = 4
    tolerance: float = 1e-4
    init: str = "k-means++"
    sample_rows: int = 10_000

    pso: bool = True
    inertia: tuple[float, float] = (0.9, 0.4)
    max_speed: float = 0.05

    aco: bool = True
    alpha: float = 1.0
    beta: float = 16.0
    persistence: float = 0.9

    descend: bool = True
    relocations: int = 4

    def __post_init__(self) -> None:
        counts = "particles", "generations", "patience", "sample_rows"
        check_counts(**{name: getattr(self, name) for name in counts})
        if not 0 <= self.persistence <= 1:
            raise InputError(f"persistence must be from 0 to 1, not {self.persistence}.")


PAPER_SETTINGS = SwarmSettings(
    particles=30,
    generations=40,
    patience=10,
    init="random",
    max_speed=0.5,
    alpha=0.25,
    beta=8.0,
    descend=False,
    relocations=0,
)


def swarm_kmeans(
    points: np.ndarray,
    n_clusters: int,
    metric: str = "euclidean",
    seed: Seed = 0,
    settings: SwarmSettings = SwarmSettings(),
) -> Solution:
    """The cheapest clustering that the swarm finds, the same on any number of threads.

    Its iterations are the generations, and its history the best cost at the start, after each
    generation and after the closing k-means.
    """
    problem = Problem(points, n_clusters, metric)
    whole, rng = problem.space, np.random.default_rng(seed)
    size = max(settings.sample_rows, 10 * n_clusters)
    sampled = len(whole.rows) > size
    space = Space(rng.choice(whole.rows, size, replace=False), metric) if sampled else whole

    swarm = _Swarm(space, n_clusters, settings, rng)
    inertias = iter(np.linspace(*settings.inertia, settings.generations))
    leaders = _until_idle(swarm.leader, lambda _: swarm.advance(next(inertias)), settings)
    if sampled:
        judged = (_judge(whole, leader.centres) for leader in leaders)
        leaders = list(accumulate(judged, partial(min, key=_cost)))
    threads = thread_count()
    best = whole.descend(leaders[-1].centres, threads=threads)
    if sampled:  # the sample may have missed a small, far cluster
        step = partial(_improve, whole, attempts=settings.relocations, rng=rng, threads=threads)
        best = _until_idle(best, step, settings)[-1]
    history = tuple(map(_cost, [*leaders, best]))
    return problem.answer(replace(best, iterations=len(leaders) - 1, history=history))


@dataclass
class _Particle:
    rng: np.random.Generator
    now: Solution
    best: Solution
    velocity: np.ndarray


class _Swarm:
    """Particles whose centres all stand in the leader's order, as the pheromone's rows do."""

    def __init__(
        self, space: Space, n_clusters: int, settings: SwarmSettings, rng: np.random.Generator
    ) -> None:
        self.space, self.settings = space, settings
        self.map = map_threads if space.rows.size * n_clusters >= MIN_WORK_FOR_THREADS else map
        self.max_speed = settings.max_speed * np.ptp(space.rows, axis=0)
        rngs = rng.spawn(settings.particles)

        def start(rng: np.random.Generator) -> Solution:
            return self._refine(space.start(settings.init, n_clusters, rng), rng)

        starts = list(self.map(start, rngs))
        self.leader = min(starts, key=_cost)
        starts = [self._aligned(each) for each in starts]
        self.particles = [
            _Particle(rng, each, each, np.zeros_like(each.centres))
            for rng, each in zip(rngs, starts, strict=True)
        ]
        if settings.aco:
            fitness = [self._fitness(each) for each in starts]
            mean = np.average([each.centres for each in starts], axis=0, weights=fitness)
            self.pheromone = first_pheromone(space, mean)

    def advance(self, inertia: float) -> Solution:
        """One generation; returns the leader."""
        settings = self.settings
        scent = settings.alpha * np.log(self.pheromone + TINY) if settings.aco else None
        list(self.map(lambda particle: self._turn(particle, inertia, scent), self.particles))
        leader = min((particle.best for particle in self.particles), key=_cost)
        if leader.cost < self.leader.cost:
            self.leader = leader
            for particle in self.particles:
                particle.best = self._aligned(particle.best)
                particle.now = self._aligned(particle.now)
        if settings.aco:
            self.pheromone *= settings.persistence
            rows = np.arange(len(self.space.rows))
            for particle in self.particles:
                deposit = self._fitness(particle.now) / settings.particles
                self.pheromone[particle.now.labels, rows] += deposit
        return self.leader

    def _turn(self, particle: _Particle, inertia: float, scent: np.ndarray | None) -> None:
        rng, centres, choices = particle.rng, particle.now.centres, None
        if self.settings.pso:
            own, social = ACCELERATION * rng.random((2, *centres.shape))
            velocity = (
                inertia * particle.velocity
                + own * (particle.best.centres - centres)
                + social * (self.leader.centres - centres)
            )
            particle.velocity = np.clip(velocity, -self.max_speed, self.max_speed)
            centres = centres + particle.velocity
        if scent is not None:
            choices = ant_labels(self.space, centres, scent, self.settings.beta, rng)
            centres = self.space.middles(choices, centres)
        found = self._refine(centres, rng)
        if choices is not None and not self.settings.descend:
            found = replace(found, labels=choices)
        particle.now = self._aligned(found)
        particle.best = min(particle.best, particle.now, key=_cost)

    def _refine(self, centres: np.ndarray, rng: np.random.Generator) -> Solution:
        space, settings = self.space, self.settings
        found = space.descend(centres) if settings.descend else _judge(space, centres)
        return _improve(space, found, settings.relocations, rng)

    def _aligned(self, found: Solution) -> Solution:
        order = match(self.space, found.centres, self.leader.centres)
        return replace(found, centres=found.centres[order], labels=order.argsort()[found.labels])

    def _fitness(self, found: Solution) -> float:
        """The paper's Q / cost, with the leader's cost for Q so that units don't matter."""
        return self.leader.cost / found.cost if found.cost else 1.0


def _until_idle(
    first: Solution, step: Callable[[Solution], Solution], settings: SwarmSettings
) -> list[Solution]:
    """The first solution and each step's, until steps stop gaining or the generations run out."""
    found, idle = [first], 0
    while idle < settings.patience and len(found) <= settings.generations:
        found.append(step(found[-1]))
        idle = 0 if found[-1].cost < found[-2].cost * (1 - settings.tolerance) else idle + 1
    return found


def _judge(space: Space, centres: np.ndarray) -> Solution:
    labels, costs, _ = space.nearest(centres)
    return Solution(labels, centres, float(costs.sum(dtype=np.float64)), 0)


def _improve(
    space: Space, found: Solution, attempts: int, rng: np.random.Generator, threads: int = 1
) -> Solution:
    for _ in range(attempts if len(found.centres) > 1 and found.cost > 0 else 0):
        found = min(found, relocate(space, found, rng, threads), key=_cost)
    return found


def _cost(found: Solution) -> float:
    return found.cost


def gaps(space: Space, centres: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The cost from each of centres to each of others."""
    return Tiles(space.as_centres(others), space.metric).costs(centres)


def match(space: Space, centres: np.ndarray, guide: np.ndarray) -> np.ndarray:
    """The order that puts each centre in the place of its counterpart in guide.

    The closest pairs go first. The cheapest matching overall would shift a whole chain of shared
    centres to make room for one that differs.
    """
    costs = gaps(space, guide, centres)
    order = np.empty(len(guide), np.intp)
    places, left = np.arange(len(guide)), np.arange(len(guide))
    while len(places):
        wanted = costs.argmin(axis=1)
        mutual = costs.argmin(axis=0)[wanted] == np.arange(len(places))
        order[places[mutual]] = left[wanted[mutual]]
        free = np.ones(len(left), bool)
        free[wanted[mutual]] = False
        places, left, costs = places[~mutual], left[free], costs[~mutual][:, free]
    return order


def first_pheromone(space: Space, centres: np.ndarray) -> np.ndarray:
    """k x n, high where a row is near a centre compared with that centre's nearest neighbour."""
    between = gaps(space, centres, centres)
    np.fill_diagonal(between, np.inf)
    within = space.costs(centres)
    with np.errstate(over="ignore"):
        ratio = within / (between.min(axis=1, keepdims=True) + TINY)
    return (1 / (1 + (ratio if space.absolute else np.sqrt(ratio)))).astype(np.float32)


def ant_labels(
    space: Space, centres: np.ndarray, scent: np.ndarray, beta: float, rng: np.random.Generator
) -> np.ndarray:
    """Draw each row's cluster in proportion to exp(scent) / distance ** beta."""
    costs = space.costs(centres)
    costs += TINY
    weights = np.divide(costs.min(axis=0), costs, out=np.empty(costs.shape, np.float32))
    np.log(np.maximum(weights, TINY, out=weights), out=weights)
    weights *= beta if space.absolute else beta / 2
    weights += scent
    weights -= weights.max(axis=0)
    np.exp(np.maximum(weights, -60, out=weights), out=weights)  # subnormal results are slow
    for k in range(1, len(weights)):
        weights[k] += weights[k - 1]
    draws = rng.random(weights.shape[1], np.float32) * weights[-1]
    return (weights[:-1] <= draws).sum(axis=0, dtype=np.int32)


def relocate(space: Space, found: Solution, rng: np.random.Generator, threads: int = 1) -> Solution:
    """Add a few centres where the cost is high, settle, and drop as many that are least missed.

    This is a randomised breath of breathing k-means (Fritzke 2020).
    """
    count = rng.integers(1, min(len(found.centres), MOST_RELOCATED) + 1)
    labels, costs, _ = space.nearest(found.centres)
    # Costly rows of costly clusters: the row's cost alone would favour lone outliers.
    cluster_costs = np.bincount(labels, costs)
    running = np.cumsum(costs * (cluster_costs / (cluster_costs.max() or 1))[labels])
    extra = space.rows[np.searchsorted(running, rng.random(count) * running[-1])]
    centres = space.descend(np.vstack([found.centres, extra]), SETTLING_ITERATIONS, threads).centres
    for _ in range(count):
        labels, best, second = space.nearest(centres)
        least_missed = np.bincount(labels, second - best, len(centres)).argmin()
        centres = np.delete(centres, least_missed, axis=0)
    return space.descend(centres, threads=threads)
