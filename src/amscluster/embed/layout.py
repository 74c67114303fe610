"""A map of documents in two dimensions: t-SNE's forces, with repulsion computed on a mesh.

Neighbours attract each other and all documents repel. The clustering sets where documents start
and holds each cluster loosely together, but a document whose neighbours are elsewhere leaves it.
Positions are complex numbers.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from amscluster.util.norms import unit_rows
from amscluster.util.parallel import map_threads

NEIGHBOURS = 10
CANDIDATES = 2000  # the most documents among which neighbours are sought
MESH = 48
STEPS = 80
NUDGES = 30
COHESION = 0.07  # a cluster's pull on its documents, where their neighbours' is 1
KINSHIP = 0.005  # the pull between related clusters
STRANGER = 0.7  # the weight of a neighbour from another cluster
EXAGGERATION = (5.0, 1.6)  # attraction over repulsion, at the first step and at the last
GRAVITY = 0.001  # keeps islands near, and the map wider than tall

Plane = NDArray[np.complex64]


def map_layout(points: NDArray[np.float32], labels: ArrayLike, seed: int) -> NDArray[np.float32]:
    """Place unit rows on a plane: n x 2, within -1 to 1, with the long axis level."""
    count = len(points)
    if count < 2:
        return np.zeros((count, 2), np.float32)
    random = np.random.default_rng(seed)
    order = random.permutation(count)  # so that any slice of rows is a fair sample
    points = np.asarray(points, np.float32)[order]
    clusters = np.unique(np.asarray(labels)[order], return_inverse=True)[1]
    places = _settle(points, clusters, random)
    layout = np.empty((count, 2), np.float32)
    layout[order] = _upright(_uncover(places, random))
    return layout


def _neighbours(points: NDArray[np.float32]) -> NDArray[np.intp]:
    """Near rows, k x n, nearest first: the best of each slice, which is cheaper than sorting."""
    candidates = np.arange(min(len(points), CANDIDATES))
    slices = np.array_split(candidates, min(2 * NEIGHBOURS, len(points)))
    nearest = np.empty((len(slices), len(points)), np.intp)
    closeness = np.empty(nearest.shape, np.float32)

    def search(place: int) -> None:
        members = slices[place]
        similarities = points @ points[members].T
        similarities[members, members - members[0]] = -np.inf
        best = similarities.argmax(axis=1)
        nearest[place], closeness[place] = members[best], similarities[np.arange(len(best)), best]

    map_threads(search, range(len(slices)))
    kept = min(NEIGHBOURS, math.isqrt(len(points)))
    return np.take_along_axis(nearest, np.argsort(-closeness, axis=0, kind="stable")[:kept], 0)


def _directions(points: NDArray[np.float32], clusters: NDArray[np.intp]) -> NDArray[np.float32]:
    """Unit vectors for the way in which each cluster differs from the average cluster."""
    sizes = np.bincount(clusters)
    sums = np.add.reduceat(points[np.argsort(clusters, kind="stable")], np.cumsum(sizes) - sizes)
    centres = unit_rows(sums)
    return unit_rows(centres - centres.mean(axis=0))


def _principal_plane(rows: NDArray[np.float32]) -> Plane:
    axes = np.linalg.eigh(rows.T @ rows)[1]
    plane = rows @ axes[:, -1] + 1j * (rows @ axes[:, -2:][:, 0])
    return (plane / max(plane.std(), 1e-3)).astype(np.complex64)


def _noise(count: int, random: np.random.Generator) -> Plane:
    return random.standard_normal(2 * count, np.float32).view(np.complex64)


def _settle(
    points: NDArray[np.float32], clusters: NDArray[np.intp], random: np.random.Generator
) -> Plane:
    count, sizes = len(points), np.bincount(clusters).astype(np.float32)
    neighbours = _neighbours(points)
    targets, ranks = neighbours.ravel(), np.arange(len(neighbours))[:, None]
    weights = np.where(clusters[neighbours] == clusters, 1, STRANGER) / (3 + ranks)
    degrees = weights.sum(axis=0) + np.bincount(targets, weights.ravel(), count)
    weights, degrees = weights.astype(np.float32), degrees.astype(np.float32)
    # Distinct clusters share no neighbours, so related ones need springs of their own.
    directions = _directions(points, clusters)
    kin = _neighbours(directions)[:3]
    kinship = KINSHIP * np.maximum((directions[kin] * directions).sum(axis=2), 0)

    places = 2 * _principal_plane(directions)[clusters] + 0.1 * _noise(count, random)
    velocity = np.zeros_like(places)
    for exaggeration in np.geomspace(*EXAGGERATION, STEPS).tolist():
        pulls = _spring(places[neighbours] - places) * weights
        attraction = (pulls.sum(axis=0) - _sums(targets, pulls.ravel(), count)) / degrees
        centres = _sums(clusters, places, len(sizes)) / sizes
        attraction += COHESION * _spring(centres[clusters] - places)
        attraction += ((centres[kin] - centres) * kinship).sum(axis=0)[clusters]
        gravity = GRAVITY * places.real + 4j * GRAVITY * places.imag
        velocity = 0.8 * velocity + attraction + _repulsion(places) / exaggeration - gravity
        places = places + velocity
    return places


def _spring(offsets: Plane) -> Plane:
    return offsets * (1 / (1 + offsets.real**2 + offsets.imag**2))


def _sums(groups: NDArray[np.intp], values: Plane, length: int) -> Plane:
    sums = np.zeros(length, np.complex64)
    np.add.at(sums, groups, values)
    return sums


def _repulsion(places: Plane) -> Plane:
    """The push of all documents on each: spread them on a mesh, convolve, and read back."""
    x, y = places.real - places.real.min(), places.imag - places.imag.min()
    # Cells come in a few sizes, so that their kernels can be reused.
    cell = float(1.2 ** np.ceil(np.log(max(x.max(), y.max(), 1) / (MESH - 2)) / np.log(1.2)))
    (right, column), (up, row) = np.modf(x / cell), np.modf(y / cell)
    corners = (row * MESH + column).astype(np.intp) + np.array([[0], [1], [MESH], [MESH + 1]])
    shares = np.array([(1 - right) * (1 - up), right * (1 - up), (1 - right) * up, right * up])
    density = np.bincount(corners.ravel(), shares.ravel(), MESH**2).astype(np.float32)
    spectrum = np.fft.fft2(density.reshape(MESH, MESH), (2 * MESH, 2 * MESH), norm="ortho")
    closeness, push = _kernels(cell)
    total = float((np.abs(spectrum) ** 2 * closeness).sum())
    field = np.fft.ifft2(spectrum * push, norm="ortho")[:MESH, :MESH].ravel()
    return (field[corners] * shares).sum(axis=0) * (len(places) / total)


@lru_cache(maxsize=32)
def _kernels(cell: float) -> tuple[NDArray[np.float32], Plane]:
    """The spectra of t-SNE's closeness and of its repulsive force."""
    steps = np.fft.fftfreq(2 * MESH, 1 / (2 * MESH)) * cell
    offsets = steps + 1j * steps[:, None]
    closeness = 1 / (1 + np.abs(offsets) ** 2)
    push = np.fft.fft2(offsets * closeness**2)
    return np.fft.fft2(closeness).real.astype(np.float32), push.astype(np.complex64)


def _uncover(places: Plane, random: np.random.Generator) -> Plane:
    """Nudge documents that lie under another's dot, so that a crowd looks as large as it is."""
    dot = float(places.std()) / min(25 + math.sqrt(len(places)) / 2, 65) or 1.0
    places = places / dot
    for _ in range(NUDGES):
        shifted = places + _noise(1, random)  # or the dots would line up on the cells
        cells = np.floor(shifted.real).astype(np.int64) * 2**20 + np.floor(shifted.imag).astype(int)
        covered = np.ones(len(places), bool)
        covered[np.unique(cells, return_index=True)[1]] = False
        places[covered] += 0.5 * _noise(int(covered.sum()), random)
    return places


def _upright(places: Plane) -> NDArray[np.float32]:
    """Centre the map, lay its long axis level and scale it."""
    places = places - places.mean()
    places = places * np.exp(-0.5j * np.angle((places**2).sum()))
    layout = np.column_stack([places.real, places.imag])
    return layout / max(np.abs(layout).max(), 1e-9)
