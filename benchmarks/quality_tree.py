"""Topics and subtopics against true classes, over three seeds: quality_tree.py [EMBEDDING_MODEL].

Recovery is each class's best F1 with any one topic or subtopic, averaged over the classes.
"""

import sys
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from processes import corpus
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics.cluster import contingency_matrix

from amscluster import TextClusterer
from amscluster.topics.documents import as_matrix
from amscluster.topics.embeddings import with_embeddings

CORPORA = (
    *("sogou5", "news6", "bbc5", "sogou9", "headlines10"),
    *("skewed9", "giant5", "nlpcc18", "sina"),
)
# Other sizes of classes, which guard against settings that suit only the nine corpora.
MIXTURES = {
    "small": {"news6": dict.fromkeys(("finance", "war", "sports", "society", "culture"), 40)},
    "steep": {"sogou9": {"it": 900, "travel": 300, "war": 100, "health": 35, "sports": 12}},
    "english": {"bbc5": {"politics": 400, "tech": 150, "sports": 60, "business": 30}},
    "short": {"nlpcc18": {"car": 500, "food": 500, "game": 250, "military": 120, "baby": 60}},
    "bilingual": {
        "news6": dict.fromkeys(("finance", "war", "sports", "entertainment"), 190),
        "bbc5": dict.fromkeys(("politics", "tech", "business"), 80),
    },
}
SEEDS = range(3)
ROWS = ("AMI", "Topics found", "Recovery", "ARI between seeds", "AMI, K given")


def mixture(sizes: dict[str, dict[str, int]]) -> pa.Table:
    parts, rng = [], np.random.default_rng(1)
    for name, classes in sizes.items():
        table = pq.read_table(corpus(name))
        for label, size in classes.items():
            rows = np.flatnonzero(table["label"].to_numpy() == label)
            parts.append(table.take(rng.permutation(rows)[:size]))
    return pa.concat_tables(parts)


def recovery(labels: list[str], fit: TextClusterer) -> float:
    tables = (contingency_matrix(labels, level) for level in (fit.labels_, fit.subtopics_))
    f1 = [2 * table / (table.sum(axis=0) + table.sum(axis=1, keepdims=True)) for table in tables]
    return np.hstack(f1).max(axis=1).mean()


def measure(table: pa.Table, model: str | None) -> list[float]:
    columns = table.to_pydict()
    labels, titles = columns["label"], columns.get("title")
    # Embedded once, as the texts stand: cleaning differs a little from seed to seed.
    vectors = as_matrix(with_embeddings(table, model)) if model else None

    def fits(k: int | str) -> list[TextClusterer]:
        clusterers = (TextClusterer(k, seed) for seed in SEEDS)
        return [each.fit(columns["text"], titles=titles, vectors=vectors) for each in clusterers]

    found = fits("auto")
    assert all(fit.subtopics_.max() < 2 * len(labels) ** 0.5 for fit in found)
    return [
        np.mean([ami(labels, fit.labels_) for fit in found]),
        np.mean([fit.n_clusters_ for fit in found]),
        np.mean([recovery(labels, fit) for fit in found]),
        np.mean([ari(one.labels_, other.labels_) for one, other in combinations(found, 2)]),
        np.mean([ami(labels, fit.labels_) for fit in fits(len(set(labels)))]),
    ]


def show(tables: dict[str, pa.Table], model: str | None) -> None:
    scores = np.array([measure(table, model) for table in tables.values()]).T
    print("\n| |", *(f"{name} |" for name in tables), "mean |")
    for name, row in zip(ROWS, scores, strict=True):
        digits = 1 if name == "Topics found" else 3
        print(f"| {name} |", *(f"{x:.{digits}f} |" for x in (*row, row.mean())), flush=True)


if __name__ == "__main__":
    model = sys.argv[1] if sys.argv[1:] else None
    show({name: pq.read_table(corpus(name)) for name in CORPORA}, model)
    show({name: mixture(sizes) for name, sizes in MIXTURES.items()}, model)
