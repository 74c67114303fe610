"""Several views of a corpus, each a linear map of a document's features.

Views are first worked out on the neighbour graph, and then regressed on the features. That evens
out the graph's noise, and places a new document exactly as a fitted one, with no search.

This is done twice. The first pass gives a draft, which shows the terms that keep to one topic, and
makes neighbours of short texts that share a subject but no word. The second pass uses both.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from amscluster.embed.graph import neighbour_graph, walk, weighty_terms
from amscluster.embed.linear import (
    latent_points,
    partial_whitening,
    principal_axes,
    ridge,
)
from amscluster.embed.rows import Rows
from amscluster.text.weights import document_frequencies
from amscluster.util.norms import unit_rows
from amscluster.util.parallel import map_threads

MAP_VIEW = "neighbourhood"

_DIMENSIONS_BY_ROOT = 2.0  # latent ones, by the square root of the number of documents
_DIMENSIONS = 48, 128
# Each view's steps on the graph, and the share of the latent dimensions that it keeps.
_Walks = dict[str, tuple[int, float]]
_WALKS = {MAP_VIEW: (2, 1 / 2), "diffusion": (5, 3 / 8)}
_DRAFT_WALK = {"draft": (3, 1 / 3)}
_DRAFT_WEIGHT = np.float32(0.2)
_RIDGE_PENALTY = 2.0
_RIDGE_STEPS, _DRAFT_RIDGE_STEPS = 2, 1
_TOPICALITY_POWER = 0.7
_PRIOR_DOCUMENTS = 3  # of the usual topicality, which steady a rare term's
_CROWD_COSINE, _CROWD_SHARE, _CROWD_PROBES = 0.7, 0.1, 500
_LANGUAGE_SHARE = 0.1
_LANGUAGE_CENTRING = 0.85  # what is left holds together a language that has only one topic


@dataclass(frozen=True)
class Views:
    """The linear map from a document's features to its points in all the views."""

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
    rows = Rows(rows.terms, rows.vectors @ whitening)
    dimensions = int(np.clip(_DIMENSIONS_BY_ROOT * np.sqrt(len(rows)), *_DIMENSIONS))

    def fit(
        terms: sparse.csr_array, draft: np.ndarray, walks: _Walks, ridge_steps: int
    ) -> tuple[Views, sparse.csr_array]:
        graph = neighbour_graph(Rows(weighty_terms(terms), np.hstack([rows.vectors, draft])))
        latent = latent_points(Rows(terms, rows.vectors), dimensions, rng)
        points = unit_rows(latent)
        weights = _uncrowded(walk(graph, points, 1), rng)
        targets = _walked(graph, _centred_by_language(points, weights, languages), weights, walks)
        stacked = np.hstack(list(targets.values()), dtype=np.float32)
        widths = {name: target.shape[1] for name, target in targets.items()}
        return Views(ridge(rows, stacked, _RIDGE_PENALTY, ridge_steps, latent), widths), graph

    no_draft = np.zeros((len(rows), 0), np.float32)
    draft = joined(fit(rows.terms, no_draft, _DRAFT_WALK, _DRAFT_RIDGE_STEPS)[0].points(rows))
    terms = _weighted_by_topicality(rows.terms, draft)
    views, graph = fit(terms, _DRAFT_WEIGHT * draft, _WALKS, _RIDGE_STEPS)
    views.weights[terms.shape[1] :] = whitening @ views.weights[terms.shape[1] :]
    return views, graph


def _walked(
    graph: sparse.csr_array, points: np.ndarray, weights: np.ndarray, walks: _Walks
) -> dict[str, np.ndarray]:
    """For each view, the points after its steps on the graph, along their principal axes."""
    targets, taken = {}, 0
    for name, (steps, share) in walks.items():
        points, taken = walk(graph, points, steps - taken), steps
        centred = points - np.average(points, 0, weights)
        width = round(share * points.shape[1])
        targets[name] = centred @ principal_axes(centred * np.sqrt(weights)[:, None], width)[0]
    return targets


def _weighted_by_topicality(terms: sparse.csr_array, draft: np.ndarray) -> sparse.csr_array:
    """Unit rows in which a term counts for more the more alike its documents are in the draft.

    "Goalkeeper" and "yesterday" may be equally rare, but only the first keeps to one topic.
    """
    presence = sparse.csr_array(
        (np.ones_like(terms.data), terms.indices, terms.indptr), terms.shape
    )
    counts, sums = document_frequencies(terms), presence.T @ draft
    # The mean cosine between two documents that have the term.
    cosines = (np.einsum("ij,ij->i", sums, sums) - counts) / np.maximum(counts * (counts - 1), 1)
    evidence = counts * np.sqrt(np.maximum(cosines, 0))
    usual = max(evidence.sum() / max(counts.sum(), 1), 1e-6)
    topicality = (evidence + _PRIOR_DOCUMENTS * usual) / (counts + _PRIOR_DOCUMENTS)
    presence.data = terms.data * (topicality**_TOPICALITY_POWER).astype(np.float32)[terms.indices]
    return unit_rows(presence)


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
    """The points less their mean, and less most of the mean of each language with a fair share.

    The gap between two languages would dwarf the gaps between their topics.
    """
    centred = points - np.average(points, 0, weights)
    for language in np.flatnonzero(np.bincount(languages) >= _LANGUAGE_SHARE * len(points)):
        own = languages == language
        centred[own] -= _LANGUAGE_CENTRING * np.average(centred[own], 0, weights[own])
    return centred
