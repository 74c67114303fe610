"""Fitting a model to a counted sample of documents."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from amscluster.cluster.silhouette import mean_silhouettes
from amscluster.embed.rows import Rows
from amscluster.stories.signature import as_rows
from amscluster.text.cleaning import Cleaner
from amscluster.text.count import Counts
from amscluster.text.languages import languages
from amscluster.text.reprints import numbers_agree, similar_pairs
from amscluster.topics.build_tree import build_tree
from amscluster.topics.counting import CountedSample
from amscluster.topics.documents import as_matrix, strings
from amscluster.topics.embeddings import with_embeddings
from amscluster.topics.examples import CategoryExamples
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
    examples: CategoryExamples | None = None,
) -> Fit:
    """Fit a model to a counted sample, and name its topics.

    `kept` are topics that a refit must keep, and `examples` stand for the user's categories.
    """
    cleaner, sample, counts = counted.cleaner, counted.documents, counted.counts
    originals, copies = _originals(counted, settings.n_clusters)
    if settings.embedding_model:
        progress.start("Embedding", len(sample))
        sample = with_embeddings(
            sample, settings.embedding_model, settings.embedding_prompt, progress
        )
    progress.start("Clustering")
    vectors = as_matrix(sample)
    features = Features.fit(Counts(counts.matrix[originals], counts.terms), vectors[originals])
    rows = features.rows(counts, vectors)
    # Rows with nothing in common with any other would only blur the graph.
    fitted = originals[rows.squared_lengths[originals] > 0]
    if examples:  # even an example that is a reprint has something to teach
        given = np.isin(sample["hash"].to_numpy(), examples.hashes) & (rows.squared_lengths > 0)
        fitted = np.r_[fitted, np.setdiff1d(np.flatnonzero(given), fitted)]
    fitted_rows = rows[fitted]
    kept = kept and kept.of(sample["hash"].take(fitted))
    taught = (sample.take(fitted), examples) if examples else None
    model = _fit_rows(
        fitted_rows, known_share(counts, rows)[fitted], features, cleaner, settings, kept, taught
    )
    known = model.assign_rows(sample, counts, rows)
    namer = Namer(features.words(fitted_rows), features.terms, sample, cleaner.options, fitted)
    described = _topics(model, namer, known.select(["cluster", "subtopic"]).take(fitted))
    is_placed = known["cluster"].to_numpy() != NO_CLUSTER
    copies += (sample["occurrences"].to_numpy()[is_placed] - 1).sum()
    scripts = [] if vectors.size else languages(strings(sample[:_GLANCE], "text"))
    summary = replace(model.summary, reprints=int(copies), scripts=scripts)
    return Fit(replace(model, summary=summary, topics=described), known)


def _originals(counted: CountedSample, n_clusters: int | None) -> tuple[np.ndarray, int]:
    """The rows to learn from, and how many of the other rows are reprints.

    Each sequence of words is learnt from once. So are texts that are nearly the same, if enough
    others remain. Bulletins that differ in their numbers are left out too, but are no reprints.
    """
    has_terms = np.flatnonzero(np.diff(counted.counts.matrix.indptr))
    if not len(has_terms):
        raise InputError("No document has a word to cluster by. Check the text column.")
    # In an order that depends on the words alone.
    rows = has_terms[np.argsort(counted.fingerprints[has_terms], kind="stable")]
    is_distinct = np.diff(counted.fingerprints[rows], prepend=~counted.fingerprints[rows[:1]]) != 0
    sketches = as_rows(counted.documents["sketch"], np.uint16)[rows]
    is_original, is_reprint = is_distinct.copy(), np.zeros(len(rows), bool)
    for earlier, later in similar_pairs(sketches, np.arange(len(rows))):
        is_original[later] = False
        is_reprint[later] |= numbers_agree(sketches[earlier], sketches[later])
    kept = (
        is_original if is_original.sum() >= _ENOUGH_ORIGINALS * (n_clusters or 4) else is_distinct
    )
    return rows[kept], int(np.count_nonzero(is_reprint & ~kept))


def _fit_rows(
    rows: Rows,
    known: np.ndarray,
    features: Features,
    cleaner: Cleaner,
    settings: FitSettings,
    kept: KeptTopics | None,
    taught: tuple[pa.Table, CategoryExamples] | None,
) -> Model:
    seed = settings.seed
    with single_threaded_blas():
        views, graph = fit_views(rows, features.scripts(rows), np.random.default_rng(seed))
        points = views.points(rows)
        words = Rows(features.words(rows), rows.vectors)
        if taught:
            from amscluster.topics.categories import build_category_tree  # it needs scipy.special

            filed = build_category_tree(*taught, rows, words, points, graph, settings, kept)
            built, labels = filed.built, filed.labels
        else:
            built = build_tree(words, points, graph, settings.n_clusters, seed, kept)
            labels = built.tree.place(joined(points))[0]
        winner = built.ensemble.members[0]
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
        categories=filed.summary if taught else None,
    )
    parts = features, views, built.tree, built.ensemble, Profiles.fit(rows.terms, labels, known)
    name, prompt = settings.embedding_model, settings.embedding_prompt
    return Model(
        cleaner, name, prompt, *parts, summary, built.topics, filed.categories if taught else None
    )


def _topics(model: Model, namer: Namer, assigned: pa.Table) -> list[Topic]:
    members = [
        np.flatnonzero(assigned[COLUMN_OF[t.level]].to_numpy() == t.id) for t in model.topics
    ]
    pairs = zip(model.topics, namer.tree(model.topics, members), strict=True)
    return [replace(new, name=old.name) if old.by_user else new for old, new in pairs]
