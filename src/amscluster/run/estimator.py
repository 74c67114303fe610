"""The delivered clustering as a scikit-learn estimator."""

import logging
from collections.abc import Iterable, Sequence
from copy import deepcopy
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from amscluster.cluster.estimators import seed_from
from amscluster.run import model_folder as files
from amscluster.run.archive import Archive
from amscluster.run.edits.apply import apply_edits
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.file import EditsFile
from amscluster.run.edits.kinds import read_entry, read_option
from amscluster.run.edits.kinds.hide import as_documents
from amscluster.run.edits.memory import EditMemory
from amscluster.run.estimator_input import as_table, vectors_in, with_labels
from amscluster.run.fitting import fit_run
from amscluster.run.folder import reading
from amscluster.run.index import Index, run_folder
from amscluster.run.migrate.formats import stored_index
from amscluster.run.new_documents import add_batch
from amscluster.run.pipeline import start_results, up_to_date
from amscluster.run.results.assignments import assignment_tables
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.summaries import ExampleRows
from amscluster.run.results.to_label import rows_to_label
from amscluster.run.storage import MemoryStorage
from amscluster.run.store import Run
from amscluster.text.word_lists import WordList, text_options
from amscluster.topics.category_file import GivenCategories, read_categories
from amscluster.topics.changes import TopicChanges, apply_steps, chances_after
from amscluster.topics.documents import COLUMNS
from amscluster.topics.model import Model
from amscluster.topics.settings import SAMPLE_SIZE, FitSettings, resolve_model
from amscluster.topics.summary import NO_CLUSTER
from amscluster.util.errors import InputError

_ASSIGNED = {"cluster": np.int32, "subtopic": np.int32, "confidence": np.float32, "fits": np.bool_}
Texts = Iterable[str | None]


class TextClusterer(ClusterMixin, TransformerMixin, BaseEstimator):
    """Sort texts into named topics, with no labels and no need to say how many.

    `n_clusters` is "auto" or the number of topics. The model learns from at most `sample_size`
    texts, and `random_state` seeds it. `segmenter` is "rjieba", "jieba" or "whitespace".
    `dictionary` and `stop_words` are files, or lists of their lines. `embedding_model` is a
    sentence-transformers name or folder, which reads `embedding_prompt` before each text; your own
    vectors go to `fit` and `predict` instead.

    `categories` are your own topics: a mapping from each name to its keywords, a list of names, or
    a YAML file. `fit` takes examples of them as `learn_from`. With `only_categories`, no other
    topic is made.

    Fitted, a value a text: `labels_` (-1 for no usable text), `subtopics_`, `confidence_` and
    `stories_` (-1 for a text that shares its event with no other). `topics_` is the tree, as in
    topics.parquet. Lists by id, with None for one that was merged away: a topic's `names_`,
    `keywords_`, `phrases_`, `stability_` and `typical_` (the texts' positions), `subtopic_names_`
    and a story's `headlines_`. What was chosen: `n_clusters_`, `view_`, `metric_` and `k_curve_`
    (None if K was given). `model_` is what `save` writes. `documents_` is a table as in
    assignments.parquet, and `accuracy_` the categories' in cross-validation, or None.

    It holds its texts, for updates and edits. `save` writes none of them.
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        random_state: Any = 0,
        *,
        segmenter: str = "rjieba",
        dictionary: WordList = None,
        stop_words: WordList = None,
        embedding_model: str | None = None,
        embedding_prompt: str | None = None,
        sample_size: int = SAMPLE_SIZE,
        categories: GivenCategories = None,
        only_categories: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.segmenter = segmenter
        self.dictionary = dictionary
        self.stop_words = stop_words
        self.embedding_model = embedding_model
        self.embedding_prompt = embedding_prompt
        self.sample_size = sample_size
        self.categories = categories
        self.only_categories = only_categories

    def fit(
        self,
        X: Texts,
        y: Any = None,
        *,
        vectors: Any = None,
        titles: Any = None,
        dates: Any = None,
        learn_from: Any = None,
    ) -> Self:
        """Sort the texts `X`. Their `vectors` may come second; labels in `y` are ignored.

        `titles` and `dates` have a value or None for each text. Dates keep apart stories that
        use the same words at different times. `learn_from` has the category of each text that is
        an example, and None, NaN, "" or -1 for the others.
        """
        settings, archive = self._settings(learn_from is not None), Archive(MemoryStorage())
        documents = as_table(X, vectors_in(y) if vectors is None else vectors, titles, dates)
        if learn_from is not None:
            documents = with_labels(documents, learn_from)
        archive.start([documents], False, Index())
        run, model = fit_run(archive, settings)
        return self._keep(model, run, [], EditMemory())

    def fit_predict(self, X: Texts, y: Any = None, **options: Any) -> np.ndarray:
        """`labels_` after `fit`, which takes `y` and the `options`."""
        return self.fit(X, y, **options).labels_

    def fit_transform(self, X: Texts, y: Any = None, **options: Any) -> np.ndarray:
        """`transform` of the texts `X` after `fit`, which takes `y` and the `options`."""
        tables = self.fit(X, y, **options)._run.tables(COLUMNS)
        return self._chances(tables)

    def transform(self, X: Texts, vectors: Any = None, *, titles: Any = None) -> np.ndarray:
        """Each text's score from 0 to 1 for each topic, whose id is its column.

        The topic that `predict` gives has the highest. `vectors` and `titles` are as in `fit`.
        """
        check_is_fitted(self)
        return self._chances([as_table(X, vectors, titles)])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each column of `transform`. The `input_features` are ignored."""
        check_is_fitted(self)
        return np.array([f"topic{id}" for id in range(len(self.names_))], object)

    @property
    def documents_(self) -> pa.Table:
        """A row for each text, as in assignments.parquet."""
        check_is_fitted(self)
        return pa.concat_tables(assignment_tables(self._edited))

    def to_label(self, count: int | None = None) -> np.ndarray:
        """The positions of `count` texts whose labels would teach the most, as `to-label` does."""
        check_is_fitted(self)
        return rows_to_label(self._edited, count)

    def predict(self, X: Texts, vectors: Any = None, *, titles: Any = None) -> np.ndarray:
        """Each text's topic; `vectors` and `titles` are as in `fit`."""
        return self.assign(X, vectors, titles=titles)["cluster"]

    def assign(self, X: Texts, vectors: Any = None, *, titles: Any = None) -> dict[str, np.ndarray]:
        """Each text's `cluster`, `subtopic`, `confidence` and `fits` (False if it suits none).

        `vectors` and `titles` are as in `fit`.
        """
        check_is_fitted(self)
        assigned = self.model_.assign([as_table(X, vectors, titles)])
        parts = [apply_steps(part, self._amendments.steps) for part in assigned]
        columns = {
            name: np.concatenate([np.zeros(0, kind), *(part[name].to_numpy() for part in parts)])
            for name, kind in _ASSIGNED.items()
        }
        for name in ("cluster", "subtopic"):  # a text that would be hidden is in no topic
            columns[name] = columns[name].clip(min=NO_CLUSTER)
        return columns | {"confidence": columns["confidence"].clip(max=1)}

    def update(
        self, X: Texts, vectors: Any = None, *, titles: Any = None, dates: Any = None
    ) -> Self:
        """Add texts, but for those that it has. Earlier ones keep their topics, and come first.

        `vectors`, `titles` and `dates` are as in `fit`.
        """
        renames = self._renames()
        archive = Archive(
            MemoryStorage.copy_of(self._run.archive.storage)
        )  # a mistake changes nothing
        add_batch(archive, [as_table(X, vectors, titles, dates)], has_ids=False)
        return self._keep(
            self.model_,
            up_to_date(archive, lambda: self.model_, load_shown=lambda: self._amendments),
            self._edits,
            self._memory,
            renames,
        )

    def rename(self, topic: int | str, name: str) -> Self:
        """Give the `topic` this `name`.

        In every correction, 3 is a topic, "s12" a subtopic and "story7" a story.
        """
        return self._edit("rename", topic, to=name)

    def merge(self, *topics: Any) -> Self:
        """Merge the `topics`, or stories, into the first. They may also come as one list."""
        return self._edit("merge", _listed(topics))

    def move(self, position: int | Iterable[int], topic: int | str, *, learn: bool = True) -> Self:
        """Move the text at this `position` in `labels_`, or at each of several, to the `topic`.

        With `learn`, other texts follow where the moves so far show a pattern.
        """
        return self._edit("move", self._ids(position), to=topic, learn=learn)

    def split(self, topic: int, n_clusters: int | str = "auto") -> Self:
        """Split the `topic` into `n_clusters`. The largest keeps its id, and the rest are new."""
        return self._edit("split", topic, into=n_clusters)

    def hide(self, *topics: Any, positions: Iterable[int] = (), learn: bool = True) -> Self:
        """Hide `topics`, subtopics or stories, and the texts at `positions`. Their label is -1.

        With `learn`, texts that are much like the hidden stories and texts are hidden too.
        """
        lists = [*map(str, _listed(topics))], as_documents(tuple(self._ids(positions)))
        entries = ({"hide": each, "learn": learn} for each in lists if each)
        return self._apply(*(read_entry("hide", entry) for entry in entries))

    def correct_from(self, path: str | Path) -> Self:
        """Take the topics that were changed in the workbook or CSV file at `path`."""
        return self._apply(read_option("from", str(path)))

    def add_topic(self, name: str, keywords: Iterable[str]) -> Self:
        """A topic with this `name` and the next id, of texts like those with the `keywords`."""
        return self._edit(
            "add", name, keywords=keywords if isinstance(keywords, str) else [*keywords]
        )

    def new_topic(self, name: str, positions: Iterable[int]) -> Self:
        """A topic with this `name` and the next id, of the texts at `positions` and their like."""
        return self._edit("new", name, documents=self._ids(positions))

    def save(self, path: str | Path) -> None:
        """Write the model's folder at `path`, which `load` and `amscluster predict` read."""
        self._apply()
        folder = Path(path)
        run = folder.parent if folder.name == "model" else run_folder(folder)
        if stored_index(run):
            raise InputError(
                f"{run} is a run's folder, whose model goes with its documents. Save in another "
                "folder, or change the run with `amscluster edit` and `amscluster update`."
            )
        files.check_replaceable(folder)
        files.save_model(self.model_, folder)
        files.save_amendments(self._amendments, folder, folder)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """`path` is a model's folder, with no texts; or a run's, with its documents and edits."""
        folder = run_folder(Path(path))
        model = files.load_model(files.model_folder(folder))
        settings, words = model.settings, model.options
        dictionary = [f"{word} {count or ''}".strip() for word, count in words.dictionary]
        loaded = cls(
            settings.n_clusters or "auto",
            settings.seed,
            segmenter=words.segmenter,
            dictionary=dictionary or None,
            stop_words=list(words.stop_words) or None,
            embedding_model=model.embedding_model,
            embedding_prompt=model.embedding_prompt,
            sample_size=settings.sample_size,
            categories=settings.categories or None,
            only_categories=settings.only_categories,
        )
        if stored_index(folder):
            with reading(folder) as opened:
                opened.run()
                # A copy, since the folder may be refitted or moved while the estimator lives.
                run = up_to_date(Archive(MemoryStorage.copy_of(opened.storage)), lambda: model)
            edits, memory = EditsFile.read(folder).edits, EditMemory.read(folder)
            memory.check_reworded(edits)
            return loaded._keep(model, run, edits, memory)
        archive = Archive(MemoryStorage())
        archive.start([as_table([], None, None)], False, Index())
        run = start_results(archive, model, files.load_amendments(files.model_folder(folder)))
        return loaded._keep(model, run, [], EditMemory())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _settings(self, has_examples: bool) -> FitSettings:
        if self.n_clusters != "auto" and not isinstance(self.n_clusters, Integral):
            raise InputError(f"n_clusters must be 'auto' or a whole number: {self.n_clusters!r}.")
        return FitSettings(
            None if self.n_clusters == "auto" else int(self.n_clusters),
            seed_from(self.random_state),
            text_options(self.segmenter, self.dictionary, self.stop_words),
            resolve_model(self.embedding_model),
            self.sample_size,
            self.embedding_prompt,
            "label" if has_examples else None,
            read_categories(self.categories),
            bool(self.only_categories),
        )

    def _chances(self, tables: Iterable[pa.Table]) -> np.ndarray:
        pieces = self.model_.assign_with_chances(tables)
        scores = (chances_after(*piece, self._amendments) for piece in pieces)
        return np.vstack([np.zeros((0, len(self.names_))), *scores])

    def _ids(self, positions: int | Iterable[int]) -> list[str]:
        """The ids of the texts at these positions, or where a mask is true."""
        check_is_fitted(self)
        rows = np.array([*positions] if isinstance(positions, Iterable) else [positions])
        if rows.dtype == bool and len(rows) == len(self.labels_):
            rows = np.flatnonzero(rows)
        for row in rows[~np.isin(rows, np.arange(len(self.labels_))) | (rows.dtype == bool)]:
            raise InputError(f"There is no text {row}, but {len(self.labels_)} in all.")
        return self._run.take("documents", rows.astype(int), ["id"])["id"].to_pylist()

    def _edit(self, kind: str, subject: Any, **more: Any) -> Self:
        return self._apply(read_entry(kind, {kind: subject, **more}))

    def _apply(self, *new: Edit) -> Self:
        new = (*self._renames(), *new)
        return self._keep(self.model_, self._run, self._edits, self._memory, new)

    def _renames(self) -> list[Edit]:
        """The edits for the names that the user has set in the lists."""
        check_is_fitted(self)
        lists = {"topic": ("", self.names_), "subtopic": ("s", self.subtopic_names_)}
        renames = []
        for topic in self._amendments.topics:
            mark, names = lists[topic.level]
            if topic.id < len(names) and names[topic.id] != topic.name:
                renames.append({"rename": f"{mark}{topic.id}", "to": names[topic.id]})
        return [read_entry("names_", entry) for entry in renames]

    def _keep(
        self,
        model: Model,
        run: Run,
        edits: list[Edit],
        memory: EditMemory,
        new: Sequence[Edit] = (),
    ) -> Self:
        summary, memory = model.summary, deepcopy(memory)  # a mistaken edit changes nothing
        corrected = apply_edits(run, model.options, summary.seed, edits, memory, new=new)
        self._edited = edited = EditedRun.of(run, corrected)
        placed, self.topics_ = edited.placed, edited.tree
        self.model_, self._run, self._edits, self._memory = model, run, corrected.edits, memory
        self._amendments = now = edited.amendments
        self.labels_, self.subtopics_, self.stories_, self.confidence_ = (
            placed[name].to_numpy().copy()
            for name in ("cluster", "subtopic", "story", "confidence")
        )
        self.confidence_, self.accuracy_ = self.confidence_.clip(max=1), summary.accuracy
        self.view_, self.metric_, self.k_curve_ = summary.view, summary.metric, summary.k_curve
        self.n_clusters_, examples = len(now.at("topic")), ExampleRows(placed)
        self.names_, self.subtopic_names_ = (
            _by_id(now, at, "name") for at in ("topic", "subtopic")
        )
        self.keywords_, self.phrases_ = (_by_id(now, "topic", of) for of in ("keywords", "phrases"))
        self.stability_ = np.array(_by_id(now, "topic", "stability"), float)
        self.typical_ = [
            None if name is None else examples.typical(id).tolist()
            for id, name in enumerate(self.names_)
        ]
        stories = edited.at("story")
        headlines = dict(zip(stories["id"].to_pylist(), stories["name"].to_pylist(), strict=True))
        self.headlines_ = [*map(headlines.get, range(max(headlines, default=-1) + 1))]
        for remark in corrected.remarks:
            logging.getLogger("amscluster").warning("%s", remark)
        return self


def _listed(topics: tuple[Any, ...]) -> list[Any]:
    """Arguments that may also come as one list."""
    return [*(topics[0] if len(topics) == 1 and not np.isscalar(topics[0]) else topics)]


def _by_id(amendments: TopicChanges, level: str, field: str) -> list[Any]:
    values = {topic.id: getattr(topic, field) for topic in amendments.at(level)}
    return [values.get(id) for id in range(amendments.next_id(level))]
