"""How well documents are filed under a user's categories: quality_categories.py [SECTION ...]."""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from timing import data_folder

from amscluster.run.estimator_input import as_table
from amscluster.topics.counting import count_sample
from amscluster.topics.documents import as_matrix, text_hashes
from amscluster.topics.embeddings import with_embeddings
from amscluster.topics.examples import CategoryExamples
from amscluster.topics.fit import fit_model
from amscluster.topics.learner.questions import rows_to_label
from amscluster.topics.settings import FitSettings

NINE = ["sogou5", "news6", "bbc5", "sogou9", "headlines10", "skewed9", "giant5", "nlpcc18", "sina"]
EVEN = ["sogou5", "news6", "bbc5", "sogou9", "sina"]
# Checked only after the settings were chosen: a feed, 67 events, and uneven draws of the corpora.
MIXTURES = {
    "uneven travel": ("sogou9", {"travel": 900, "it": 80, "war": 50, "jobs": 30, "finance": 20}),
    "uneven bbc": ("bbc5", {"politics": 400, "sports": 100, "business": 40, "tech": 20}),
    "uneven headlines": (
        "nlpcc18",
        {"car": 500, "food": 250, "baby": 100, "tech": 60, "world": 30},
    ),
}
UNTUNED = ["wire", "events67", *MIXTURES]
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
KEYWORDS = yaml.safe_load(Path(__file__).with_name("category_keywords.yaml").read_text("utf-8"))
KEYWORDS |= dict.fromkeys(["sogou5", "skewed9", "giant5"], KEYWORDS["sogou9"])
KEYWORDS |= {name: KEYWORDS[source] for name, (source, _) in MIXTURES.items()}
DRAWS = range(3)


def read(name: str) -> pd.DataFrame:
    if name in MIXTURES:
        rows, sizes = read(MIXTURES[name][0]), MIXTURES[name][1].items()
        return pd.concat(rows[rows.label == label].sample(n, random_state=0) for label, n in sizes)
    if name == "wire":
        rows = pd.read_parquet(data_folder() / "feeds/wire.parquet")
        return rows.assign(label=rows.section)[rows.groupby("section").id.transform("size") >= 25]
    if name == "events67":
        rows = pd.read_parquet(data_folder() / "stories/events_zh.parquet")
        return rows.assign(label=rows.story)[rows.story.isin(rows.story.value_counts().index[:67])]
    return pd.read_parquet(data_folder() / f"corpora/{name}.parquet")


class Corpus:
    """A labelled corpus, segmented once. Its rows are its distinct texts."""

    def __init__(self, name: str) -> None:
        self.name, rows = name, read(name)
        table = as_table(rows.text, None, rows.get("title"))
        self.counted = count_sample([table], FitSettings())
        place = {each: n for n, each in enumerate(text_hashes(table, 0).tolist())}
        self.hashes = self.counted.documents["hash"].to_numpy()
        self.rows = rows.iloc[[place[each] for each in self.hashes.tolist()]]
        self.names, self.classes = np.unique(self.rows.label.to_numpy(str), return_inverse=True)

    def each_class(self, count: int, draw: int) -> np.ndarray:
        """So many examples of each class, but at most half of it."""
        rng = np.random.default_rng(draw)
        classes = (np.flatnonzero(self.classes == n) for n in range(len(self.names)))
        return np.concatenate([rng.permutation(c)[: min(count, len(c) // 2)] for c in classes])

    def at_random(self, count: int, draw: int) -> np.ndarray:
        rows = np.random.default_rng(draw).permutation(len(self.classes))
        return rows[: min(count, len(rows) // 2)]

    def filed(self, examples: np.ndarray, settings: FitSettings) -> pa.Table:
        """The assignments, with each document's `class`, or -1 in a topic that is no category."""
        examples = np.sort(examples)
        given = CategoryExamples([*self.names], self.hashes[examples], self.classes[examples], None)
        fit = fit_model(self.counted, settings, examples=given)
        names = [topic.name for topic in fit.model.topics if topic.by_user]
        classes = np.append(self.names.searchsorted(names), -1)
        return fit.known.append_column(
            "class", [classes[fit.known["cluster"].to_numpy().clip(max=len(names))]]
        )

    def macro_f1(self, examples: np.ndarray, predicted: np.ndarray) -> float:
        true, predicted = np.delete(self.classes, examples), np.delete(predicted, examples)
        return float(f1_score(true, predicted, labels=np.unique(true), average="macro"))

    @cached_property
    def words(self) -> list[str]:
        """The peers' input: each text's words, as the segmenter cuts them."""
        import rjieba

        texts = (
            self.rows.get("title", pd.Series("", self.rows.index)).fillna("") + " " + self.rows.text
        )
        return [" ".join(w for w in rjieba.cut(text.lower()) if w.isalnum()) for text in texts]

    @cached_property
    def vectors(self) -> np.ndarray:
        return as_matrix(with_embeddings(self.counted.documents, MINILM))


CLOSED = FitSettings(learn_from="label", only_categories=True)
corpus = cache(Corpus)


def ours(data: Corpus, examples: np.ndarray) -> np.ndarray:
    return data.filed(examples, CLOSED)["class"].to_numpy()


def ours_with_embeddings(data: Corpus, examples: np.ndarray) -> np.ndarray:
    return data.filed(examples, replace(CLOSED, embedding_model=MINILM))["class"].to_numpy()


def svm(data: Corpus, examples: np.ndarray) -> np.ndarray:
    rows = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(data.words)
    return LinearSVC().fit(rows[examples], data.classes[examples]).predict(rows)


def minilm(data: Corpus, examples: np.ndarray) -> np.ndarray:
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    return model.fit(data.vectors[examples], data.classes[examples]).predict(data.vectors)


def fasttext(data: Corpus, examples: np.ndarray) -> np.ndarray:
    """With no pretrained vectors, and the many epochs that so few examples need."""
    from fasttext import train_supervised

    shuffled = np.random.default_rng(0).permutation(examples)
    with tempfile.TemporaryDirectory() as folder:
        lines = (f"__label__{data.classes[row]} {data.words[row]}\n" for row in shuffled)
        (path := Path(folder, "train.txt")).write_text("".join(lines), "utf-8")
        epochs = max(50, 20_000 // len(examples))
        # With one thread and a rate of 1, training ended in NaN.
        model = train_supervised(str(path), epoch=epochs, lr=0.5, dim=50, thread=10, verbose=0)
    return np.array(
        [int(best[0].removeprefix("__label__")) for best in model.predict(data.words)[0]]
    )


METHODS = {each.__name__: each for each in (ours, svm, minilm, fasttext, ours_with_embeddings)}


def show(title: str, names: list[str], score: Callable[[Corpus, int], float]) -> None:
    scores = [np.mean([score(corpus(name), draw) for draw in DRAWS]) for name in names]
    cells = (f"{each:.2f}" for each in scores)
    print(f"| {title} |", " | ".join(cells), f"| {np.mean(scores):.3f} |", flush=True)


def examples(names: list[str], methods: list[str]) -> None:
    """Macro F1 on the documents that were no examples."""

    def score(method: str, count: int, data: Corpus, draw: int) -> float:
        rows = data.each_class(count, draw) if count == 5 else data.at_random(count, draw)
        return data.macro_f1(rows, METHODS[method](data, rows))

    for title, count in (("5 a class", 5), ("400 at random", 400)):
        for method in methods:
            show(f"{title}: {method}", names, partial(score, method, count))


def chosen(names: list[str], methods: list[str]) -> None:
    """Ten labels a class, as two lists of what to label. Each draw has another seed."""

    def score(data: Corpus, draw: int) -> float:
        settings, count = replace(CLOSED, seed=draw), 5 * len(data.names)
        points = as_matrix(fit_model(data.counted, FitSettings(seed=draw)).known, "point")
        first = rows_to_label(points, None, count)
        confidence = data.filed(first, settings)["confidence"].to_numpy()
        rest = np.delete(np.arange(len(points)), first)
        both = np.r_[first, rest[rows_to_label(points[rest], confidence[rest], count)]]
        return data.macro_f1(both, data.filed(both, settings)["class"].to_numpy())

    show("10 a class, chosen by us", [name for name in names if name != "events67"], score)


def keywords(names: list[str], methods: list[str]) -> None:
    """A name and three keywords a class, and no example. Each draw has another seed."""

    def score(data: Corpus, draw: int) -> float:
        listed = [KEYWORDS[data.name][label] for label in data.names]
        categories = {name: words for name, *words in listed}
        settings = FitSettings(seed=draw, categories=categories, only_categories=True)
        none = np.zeros(0, int)
        given = CategoryExamples([*categories], data.hashes[none], none, None)
        fit = fit_model(data.counted, settings, examples=given)
        kept = [[*categories].index(topic.name) for topic in fit.model.topics if topic.by_user]
        return data.macro_f1(none, np.array([*kept, -1])[fit.known["cluster"].to_numpy()])

    show("A name and three keywords", [name for name in names if name in KEYWORDS], score)


def left_out(names: list[str], methods: list[str]) -> None:
    """With 20 examples a class. In each draw, every third class in turn is the one with none."""

    def outside(data: Corpus, rows: np.ndarray) -> np.ndarray:
        filed = data.filed(rows, FitSettings(learn_from="label"))
        return np.delete((filed["class"].to_numpy() < 0) & (filed["cluster"].to_numpy() >= 0), rows)

    def score(data: Corpus, draw: int) -> float:
        rows, scores = data.each_class(20, draw), []
        for missing in range(draw, len(data.names), len(DRAWS)):
            kept = rows[data.classes[rows] != missing]
            scores.append(f1_score(np.delete(data.classes, kept) == missing, outside(data, kept)))
        return float(np.mean(scores))

    def share(count: int, data: Corpus, draw: int) -> float:
        return float(outside(data, data.each_class(count, draw)).mean())

    if even := [name for name in names if name in EVEN]:
        show(f"F1 of the class with no examples ({', '.join(even)})", even, score)
    for count in (5, 20):
        show(f"Share outside, with {count} of every class", names, partial(share, count))


SECTIONS = {each.__name__: each for each in (examples, chosen, keywords, left_out)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--corpora", nargs="+", default=NINE, help="or: untuned")
    parser.add_argument("--methods", nargs="+", default=["ours", "svm"], choices=METHODS)
    arguments = parser.parse_args()
    corpora = UNTUNED if arguments.corpora == ["untuned"] else arguments.corpora
    print("| |", " | ".join(corpora), "| mean |")
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](corpora, arguments.methods)
