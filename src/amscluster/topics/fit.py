"""Fitting a model to a counted sample of documents."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.embed.rows import Rows
from amscluster.text import reprints
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import Counts
from amscluster.text.languages import languages
from amscluster.topics.build_tree import build_tree
from amscluster.topics.counting import CountedSample
from amscluster.topics.documents import as_matrix, strings
from amscluster.topics.embeddings import with_embeddings
from amscluster.topics.features import Features
from amscluster.topics.kept_topics import KeptTopics
from amscluster.topics.model import Model, Profiles, known_share
from amscluster.topics.naming import Namer
from amscluster.topics.settings import FitSettings
from amscluster.topics.summary import COLUMN_OF, NO_CLUSTER, FitSummary, Topic
from amscluster.topics.views import fit_views, joined
from amscluster.util.errors import InputError
from amscluster.util.parallel import single_threaded_blas
from amscluster.util.progress import SILENT, Progress

_ENOUGH_ORIGINALS = 5  # a cluster
_GLANCE = 300  # documents that show the languages


@dataclass(frozen=True)
class Fit:
    model: Model
    known: pa.Table  # the sample's assignments


def fit_model(
    counted: CountedSample,
    settings: FitSettings,
    progress: Progress = SILENT,
    kept: KeptTopics | None = None,
) -> Fit:
    cleaner, sample, counts = counted.cleaner, counted.documents, counted.counts
    originals = _originals(counts, counted.sketches, settings.n_clusters)
    if settings.embedding_model:
        progress.start("Embedding", len(sample))
        sample = with_embeddings(
            sample, settings.embedding_model, settings.embedding_prompt, progress
        )
    progress.start("Clustering")
    vectors = as_matrix(sample)
    features = Features.fit(Counts(counts.matrix[originals], counts.terms), vectors[originals])
    rows = features.rows(counts, vectors)
    copies = np.count_nonzero(np.diff(counts.matrix.indptr)) - len(originals)
    # Rows with nothing in common with any other would only blur the graph.
    fitted = originals[rows.squared_lengths[originals] > 0]
    fitted_rows = rows[fitted]
    kept = kept and kept.of(sample["hash"].take(fitted))
    model = _fit_rows(
        fitted_rows, known_share(counts, rows)[fitted], features, cleaner, settings, kept
    )
    known = model.assign_rows(sample, counts, rows)
    namer = Namer(features.words(fitted_rows), features.terms, sample, cleaner.options, fitted)
    described = _topics(model, namer, known.select(["cluster", "subtopic"]).take(fitted))
    is_placed = known["cluster"].to_numpy() != NO_CLUSTER
    copies += (sample["occurrences"].to_numpy()[is_placed] - 1).sum()
    scripts = [] if vectors.size else languages(strings(sample[:_GLANCE], "text"))
    summary = replace(model.summary, reprints=int(copies), scripts=scripts)
    return Fit(replace(model, summary=summary, topics=described), known)


def _originals(counts: Counts, sketches: np.ndarray, n_clusters: int | None) -> np.ndarray:
    """The documents to learn from: each text once, and no reprint if there are enough others."""
    distinct = reprints.distinct(sketches)
    distinct = distinct[np.diff(counts.matrix.indptr)[distinct] > 0]
    if not len(distinct):
        raise InputError("No document has a word to cluster by. Check the text column.")
    originals = distinct[~reprints.is_reprint(sketches[distinct])]
    return originals if len(originals) >= _ENOUGH_ORIGINALS * (n_clusters or 4) else distinct


def _fit_rows(
    rows: Rows,
    known: np.ndarray,
    features: Features,
    cleaner: Cleaner,
    settings: FitSettings,
    kept: KeptTopics | None,
) -> Model:
    seed = settings.seed
    with single_threaded_blas():
        views, graph = fit_views(rows, features.scripts(rows), np.random.default_rng(seed))
        points = views.points(rows)
        words = Rows(features.words(rows), rows.vectors)
        built = build_tree(words, points, graph, settings.n_clusters, seed, kept)
        labels, winner = built.tree.place(joined(points))[0], built.ensemble.members[0]
        silhouette = mean_silhouettes(points[winner.view], [labels], "cosine", seed)[0]
    summary = FitSummary(
        view=winner.view + (" + vectors" if rows.vectors.size else ""),
        metric=winner.metric,
        n_runs=len(built.ensemble.members),
        agreement=built.agreement,
        silhouette=float(silhouette),
        k_curve=built.k_curve,
        fitted_on=len(rows),
        reprints=0,
        seed=seed,
        sample_size=settings.sample_size,
    )
    parts = features, views, built.tree, built.ensemble, Profiles.fit(rows.terms, labels, known)
    name, prompt = settings.embedding_model, settings.embedding_prompt
    return Model(cleaner, name, prompt, *parts, summary, built.topics)


def _topics(model: Model, namer: Namer, assigned: pa.Table) -> list[Topic]:
    members = [
        np.flatnonzero(assigned[COLUMN_OF[t.level]].to_numpy() == t.id) for t in model.topics
    ]
    return namer.tree(model.topics, members)
