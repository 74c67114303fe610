"""Several views of a corpus, each a linear map of a document's features.

Views are first worked out on the neighbour graph, and then regressed on the features. That evens
out the graph's noise, and places a new document exactly as a fitted one, with no search.
In their centring no crowd of like documents counts for over a tenth, and each script with a tenth
of the documents is centred apart.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.embed.graph import neighbour_graph, walk, weighty_terms
from amscluster.embed.linear import (
    latent_axes,
    latent_points,
    partial_whitening,
    principal_axes,
    ridge,
)
from amscluster.embed.rows import Rows
from amscluster.util.norms import scale_rows, unit_rows
from amscluster.util.parallel import map_threads

MAP_VIEW = "neighbourhood"

_DIMENSIONS_BY_ROOT = 2.0  # latent ones, by the square root of the number of documents
_DIMENSIONS = 48, 128
# Steps on the graph, and the share of the latent dimensions that is kept:
_WALKS = {MAP_VIEW: (2, 1 / 2), "diffusion": (5, 3 / 8)}
_DRAFT_WALK = {"draft": (3, 1 / 3)}
_DRAFT_WEIGHT = np.float32(0.3)
_RIDGE_PENALTY = 2.0
_RIDGE_STEPS, _DRAFT_RIDGE_STEPS = 2, 1
_CROWD_COSINE, _CROWD_SHARE, _CROWD_PROBES = 0.7, 0.1, 500
_LANGUAGE_SHARE = 0.1
_LANGUAGE_CENTRING = 0.85  # what is left holds together a language that has only one topic


@dataclass(frozen=True)
class Views:
    weights: np.ndarray  # features by the dimensions of all views
    widths: dict[str, int]

    def points(self, rows: Rows) -> dict[str, np.ndarray]:
        blocks = np.split(rows.times(self.weights), np.cumsum(list(self.widths.values()))[:-1], 1)
        return {name: unit_rows(block) for name, block in zip(self.widths, blocks, strict=True)}


def joined(points: dict[str, np.ndarray]) -> np.ndarray:
    """All the views side by side."""
    return unit_rows(np.hstack(list(points.values())))


def fit_views(
    rows: Rows, languages: np.ndarray, rng: np.random.Generator
) -> tuple[Views, sparse.csr_array]:
    """The views, and their neighbour graph. `languages` has a number for each document's."""
    # A few directions hold most of an embedding's spread, and would merge the topics along them.
    whitening = partial_whitening(rows.vectors, rng)
    rows, terms = Rows(rows.terms, rows.vectors @ whitening), weighty_terms(rows.terms)
    graph = neighbour_graph(Rows(terms, rows.vectors))
    dimensions = int(np.clip(_DIMENSIONS_BY_ROOT * np.sqrt(len(rows)), *_DIMENSIONS))
    latent = latent_points(rows, dimensions, rng)
    points = unit_rows(latent)
    weights = _uncrowded(walk(graph, points, 1), rng)
    if weights.mean() < 0.8:  # the crowd has taken axes that the others need
        roots = np.sqrt(weights)
        weighted = Rows(scale_rows(rows.terms, roots), rows.vectors * roots[:, None])
        points = unit_rows(rows.times(latent_axes(weighted, dimensions, rng)))
    points = _centred_by_language(points, weights, languages)

    def regressed(walks: dict[str, tuple[int, float]], ridge_steps: int) -> Views:
        targets, walked, taken = {}, points, 0
        for name, (steps, share) in walks.items():
            walked, taken = walk(graph, walked, steps - taken), steps
            centred = walked - np.average(walked, 0, weights)
            width = round(share * points.shape[1])
            targets[name] = centred @ principal_axes(centred * np.sqrt(weights)[:, None], width)[0]
        stacked = np.hstack(list(targets.values()), dtype=np.float32)
        widths = {name: target.shape[1] for name, target in targets.items()}
        return Views(ridge(rows, stacked, _RIDGE_PENALTY, ridge_steps, latent), widths)

    # Two short texts on one subject may share no word. A draft of the views makes them neighbours.
    draft = joined(regressed(_DRAFT_WALK, _DRAFT_RIDGE_STEPS).points(rows))
    graph = neighbour_graph(Rows(terms, np.hstack([rows.vectors, _DRAFT_WEIGHT * draft])))
    views = regressed(_WALKS, _RIDGE_STEPS)
    views.weights[terms.shape[1] :] = whitening @ views.weights[terms.shape[1] :]
    return views, graph


def _uncrowded(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Weights under which no crowd of like documents counts for more than a share of the corpus.

    Seen from a mean that lies in such a crowd, all the other topics would look alike.
    """
    probes = points[rng.permutation(len(points))[:_CROWD_PROBES]]
    blocks = np.array_split(points, 1 + len(points) // _CROWD_PROBES)
    near = map_threads(lambda block: (probes @ block.T > _CROWD_COSINE).sum(0, np.int16), blocks)
    return _CROWD_SHARE / np.maximum(np.concatenate(near) / np.float32(len(probes)), _CROWD_SHARE)


def _centred_by_language(
    points: np.ndarray, weights: np.ndarray, languages: np.ndarray
) -> np.ndarray:
    """The gap between two languages would dwarf the gaps between their topics."""
    centred = points - np.average(points, 0, weights)
    for language in np.flatnonzero(np.bincount(languages) >= _LANGUAGE_SHARE * len(points)):
        own = languages == language
        centred[own] -= _LANGUAGE_CENTRING * np.average(centred[own], 0, weights[own])
    return centred
