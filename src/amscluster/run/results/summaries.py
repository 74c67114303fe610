"""The files that sum up a run: overview.json, and its tables of topics and trends."""

from pathlib import Path
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.cluster.scores import table_ari, table_nmi
from amscluster.embed.layout import map_layout
from amscluster.run.index import FORMAT, RUN_FILE
from amscluster.run.model_folder import load_summary, load_topics, save_amendments
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.leads import find_events
from amscluster.run.results.overview import (
    EXCERPT_LENGTH,
    MAP_POINTS,
    OVERVIEW_FILE,
    TITLE_LENGTH,
    TO_LABEL_FILE,
    Categories,
    Category,
    Confusion,
    Document,
    KCurve,
    Lead,
    Leads,
    Overview,
    Rising,
    SetAside,
    Stories,
    Update,
    first_reported,
)
from amscluster.run.results.period import Period
from amscluster.run.results.quoting import excerpt, readable, sample_of
from amscluster.run.results.timeline import by_date, count_by_topic, timeline
from amscluster.run.results.to_label import write_to_label
from amscluster.run.results.trends import Trends, find_trends
from amscluster.run.results.watches import follow_watches
from amscluster.run.store import Run
from amscluster.text.markup import one_line
from amscluster.topics.documents import as_matrix
from amscluster.topics.summary import COLUMN_OF, GIVEN, NO_CLUSTER, FitSummary
from amscluster.util.atomic import write_json
from amscluster.util.parallel import in_background, single_threaded_blas
from amscluster.util.parquet_files import write_parquet
from amscluster.util.spreadsheet import write_csv
from amscluster.util.urls import without_secrets

_LISTED = 30
_TYPICAL = 5
_UNCERTAIN = 20
_MAX_LABELS = 2000  # more than this are not categories
_LARGEST_STORIES = 3
_NOTICES, _NOTICE_START = 6, 10


def write_summaries(edited: EditedRun, model: Path, notes: list[str], folder: Path) -> Overview:
    placed, amendments = edited.placed, edited.amendments
    save_amendments(amendments, model, folder / "model")
    write_parquet(edited.tree, folder / "topics.parquet")
    if trends := find_trends(edited):
        write_csv(trends.table, folder / "trends.csv")
        write_csv(by_date(placed, edited.at("topic")), folder / "timeline.csv")
    overview = summarise(edited, model, trends, notes)
    write_csv(_clusters(overview, placed), folder / "clusters.csv")
    if overview["categories"] and overview["kind"] != "predict":
        write_to_label(edited, folder / TO_LABEL_FILE)
    write_json(folder / OVERVIEW_FILE, {"format": FORMAT, **overview})
    write_json(folder / RUN_FILE, {"format": FORMAT})
    return overview


def _clusters(overview: Overview, placed: pa.Table) -> pa.Table:
    clusters, count = placed["cluster"].to_numpy(), overview["clusters"][-1]["cluster"] + 2
    confidence = np.bincount(clusters + 1, placed["confidence"].to_numpy(), count)[1:].tolist()
    is_described = any(each["description"] for each in overview["clusters"])
    return pa.Table.from_pylist(
        [
            {
                "cluster": each["cluster"],
                "name": each["name"],
                "size": each["size"],
                "stability": each["stability"],
                "confidence": round(confidence[each["cluster"]] / max(each["size"], 1), 4),
                "keywords": ", ".join(each["keywords"]),
                "phrases": ", ".join(each["phrases"]),
                "typical": ", ".join(document["id"] for document in each["typical"]),
                **({"description": each["description"]} if is_described else {}),
            }
            for each in overview["clusters"]
        ]
    )


def summarise(edited: EditedRun, model: Path, trends: Trends | None, notes: list[str]) -> Overview:
    run, placed, stories = edited.run, edited.placed, edited.at("story")
    topics = edited.amendments.at("topic")
    origin, summary, examples = run.origin, load_summary(model), ExampleRows(placed)
    clusters, ids = placed["cluster"].to_numpy(), [topic.id for topic in topics]
    mapped, typical = examples.mapped, {id: examples.typical(id) for id in ids}
    points = as_matrix(run.take("assigned", mapped, ["point"]), "point")
    quoted = np.concatenate([mapped, examples.uncertain, *typical.values()])
    with single_threaded_blas(), in_background(examples.documents, run, quoted) as quoting:
        places = map_layout(points, clusters[mapped], summary.seed)
    shown, (x, y) = quoting.result(), places.astype(np.float64).round(4).T.tolist()
    sizes = dict(zip(*edited.at("topic").select(["id", "size"]).to_pydict().values(), strict=True))
    predicted, period = origin.kind == "predict", Period.of(edited)
    unfit = ~placed["fits"].to_numpy() & (clusters != NO_CLUSTER)
    return {
        "kind": origin.kind,
        "source": origin.name,
        "model_written": origin.model_written,
        "documents": len(clusters) - edited.hidden,
        "hidden": edited.hidden,
        "empty": edited.unplaced,
        "set_aside": _set_aside(run.columns("assigned", ["had_markup", "notice"])),
        "unjoined_scripts": summary.scripts if len(summary.scripts) > 1 else [],
        "reprints": 0 if predicted else summary.reprints,
        "fitted_on": summary.fitted_on,
        "fitted_topics": sum(topic.level == "topic" for topic in load_topics(model)),
        "unfit": int(unfit.sum()) if predicted else 0,
        "view": summary.view,
        "metric": summary.metric,
        "seed": summary.seed,
        "clusters": [
            {
                "cluster": topic.id,
                "name": topic.name,
                "description": topic.description,
                "size": sizes[topic.id],
                "keywords": topic.keywords,
                "phrases": topic.phrases,
                "stability": topic.stability,
                "typical": [shown[row] for row in typical[topic.id]],
            }
            for topic in topics
        ],
        "stories": _story_summary(stories),
        "leads": _leads(edited, period),
        "watches": [each.summary() for each in follow_watches(edited, period)],
        "update": _update(edited),
        "rising": _rising(edited, trends) if trends else None,
        "edits": [without_secrets(note) for note in notes],
        "k_curve": cast(KCurve | None, summary.k_curve),
        "map": {"documents": [shown[row] for row in mapped], "x": x, "y": y},
        "timeline": timeline(placed, ids),
        "uncertain": [shown[row] for row in examples.uncertain],
        "confusion": _confusion(placed, ids),
        "categories": _categories(summary),
    }


def _leads(edited: EditedRun, period: Period) -> Leads | None:
    if not (period.last or edited.latest_update):
        return None
    items: list[Lead] = []
    for event in find_events(edited, period):
        sources = edited.run.take("documents", event.rows, ["source"])["source"]
        row, outlets = int(event.rows[0]), len(sources.drop_null().unique())
        items.append(Lead(headline=event.headline, row=row, size=len(event.rows), outlets=outlets))
    return {"day": period.last.isoformat() if period.last else None, "items": items}


def _update(edited: EditedRun) -> Update | None:
    if not edited.latest_update:
        return None
    (number, added), tree = edited.latest_update, edited.tree
    new = tree.filter(tree["added"].to_numpy() == number).sort_by([("size", "descending")])
    rows = new.select(["level", "id", "parent", "name", "size"]).to_pylist()
    topics, subtopics, stories = ([row for row in rows if row["level"] == at] for at in COLUMN_OF)
    return {
        "number": number,
        "documents": len(added),
        "topics": topics,
        "subtopics": [row for row in subtopics if row["parent"] not in {t["id"] for t in topics}],
        "stories": stories[:_LISTED],
        "n_stories": len(stories),
    }


def _rising(edited: EditedRun, trends: Trends) -> Rising:
    rising = trends.table.filter(trends.table["rising"]).drop_columns("rising")
    risers = rising[:_LISTED].to_pylist()
    for riser in risers:
        riser["size"] = edited.looked_up(riser["level"], "size", pa.array([riser["id"]]))[0].as_py()
    return {"first": trends.first, "last": trends.last, "risers": risers}


class ExampleRows:
    """The rows of the few documents that stand for the rest: typical, uncertain, or on the map.

    Ties go by the texts' hashes, so the order of the rows plays no part.
    """

    def __init__(self, assigned: pa.Table) -> None:
        self._assigned = assigned
        self._hashes, self._clusters, self._typicality = (
            assigned[name].to_numpy() for name in ("hash", "cluster", "typicality")
        )
        placed = np.flatnonzero(self._clusters != NO_CLUSTER)
        reported = placed[placed >= first_reported(len(assigned))]
        self.mapped = reported[np.argsort(self._hashes[reported], kind="stable")[:MAP_POINTS]]
        self.uncertain = self._lowest(placed, assigned["confidence"].to_numpy()[placed], _UNCERTAIN)

    def typical(self, id: int, level: str = "topic") -> np.ndarray:
        members = np.flatnonzero(self._assigned[COLUMN_OF[level]].to_numpy() == id)
        return self._lowest(members, -self._typicality[members], _TYPICAL)

    def _lowest(self, rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
        """The rows with the lowest values, and no text twice."""
        distinct = near = np.zeros(0, np.intp)
        while len(distinct) < count and len(near) < len(rows):  # sorts only as many as it must
            last = min(10 * max(count, len(near)), len(rows) - 1)
            near = np.flatnonzero(~(values > np.partition(values, last)[last]))
            distinct = near[np.unique(self._hashes[rows[near]], return_index=True)[1]]
        return rows[distinct[np.argsort(values[distinct], kind="stable")[:count]]]

    def documents(self, run: Run, rows: np.ndarray) -> dict[int, Document]:
        stored = run.take("documents", rows, ["id", "title", "url"]).to_pylist()
        assigned = self._assigned.select(["cluster", "confidence", "date"]).take(rows).to_pylist()
        return {
            row: {
                "row": row,
                "id": without_secrets(each["id"]),
                "title": each["title"] and one_line(readable(each["title"]), TITLE_LENGTH),
                "excerpt": opening,
                # The sample's addresses lead nowhere.
                "url": None if run.origin.model_written else _address(each["url"]),
                "date": placed["date"] and placed["date"].isoformat(),
                "cluster": placed["cluster"],
                "confidence": round(placed["confidence"], 3),
            }
            for row, each, opening, placed in zip(
                rows.tolist(), stored, _excerpts(run, rows), assigned, strict=True
            )
        }


def _address(url: str | None) -> str | None:
    return url and without_secrets(url)


def _excerpts(run: Run, rows: np.ndarray) -> list[str]:
    """A stored opening is the text's own, unless markup or boilerplate was taken out of it."""
    cleaned = run.take("assigned", rows, ["opening", "had_markup", "notice"])
    kept = [without_secrets(opening) for opening in cleaned["opening"].to_pylist()]
    is_cut = cleaned["notice"].is_valid().to_numpy()
    changed = np.flatnonzero(is_cut | cleaned["had_markup"].to_numpy())
    texts = kept.copy()
    stored = run.take("documents", rows[changed], ["text"])["text"]
    for place, text in zip(changed, stored, strict=True):
        texts[place] = readable(text.as_py())
    return [
        excerpt(text, rest if cut else None, EXCERPT_LENGTH)
        for text, rest, cut in zip(texts, kept, is_cut, strict=True)
    ]


def _story_summary(stories: pa.Table) -> Stories:
    sizes = stories["size"].to_numpy()
    largest = stories.take(np.argsort(-sizes, kind="stable")[:_LARGEST_STORIES]).to_pylist()
    return {
        "count": len(sizes),
        "documents": int(sizes.sum()),
        "largest": [(story["name"], story["size"]) for story in largest],
    }


def _confusion(placed: pa.Table, topics: list[int]) -> Confusion | None:
    # The labels that the model has learnt from say nothing of how good it is.
    placed = placed.filter(placed["confidence"].to_numpy() < GIVEN)
    placed = placed.select(["label", "cluster"]).drop_null()
    coded = placed["label"].combine_chunks().dictionary_encode()
    if not 1 < len(coded.dictionary) <= _MAX_LABELS:
        return None
    labels, ranks = np.unique(coded.dictionary.to_numpy(False), return_inverse=True)
    # Empty documents are scored too: leaving them out would flatter us.
    table = count_by_topic(ranks[coded.indices.to_numpy()], placed["cluster"].to_numpy(), topics)
    counts = table[:, topics].tolist()
    return {"labels": [*labels], "counts": counts, "nmi": table_nmi(table), "ari": table_ari(table)}


def _categories(summary: FitSummary) -> Categories | None:
    if not (learnt := summary.categories):
        return None
    names = learnt["names"]
    table = np.array(learnt["confusion"] or np.zeros((len(names),) * 2), np.int64)
    wrong = table - np.diag(table.diagonal())
    each: list[Category] = [
        {
            "name": name,
            "examples": learnt["examples"][n],
            "recall": float(table[n, n] / table[n].sum()) if table[n].any() else None,
            "taken_for": names[wrong[n].argmax()] if wrong[n].any() else None,
            "mistakes": int(wrong[n].max()),
        }
        for n, name in enumerate(names)
    ]
    return {"each": each, "accuracy": summary.accuracy, "left_out": learnt["left_out"]}


def _set_aside(assigned: pa.Table) -> SetAside:
    notices = assigned["notice"].drop_null()
    found = pc.value_counts(notices)
    texts, counts = found.field("values"), found.field("counts").to_numpy()
    room = (counts - 1) * pc.utf8_length(texts).to_numpy()
    ranked = pa.table({"room": -room, "text": texts, "count": counts})
    chief: dict[str, tuple[str, int]] = {}
    for each in ranked.sort_by([("room", "ascending"), ("text", "ascending")])[:100].to_pylist():
        text = " ".join(each["text"].replace("\0", " ").split())
        if not any(start in text for start in chief):
            chief[text[:_NOTICE_START]] = sample_of(text), each["count"]
    return {
        "markup": int(np.count_nonzero(assigned["had_markup"].to_numpy())),
        "boilerplate": len(notices),
        "notices": list(chief.values())[:_NOTICES],
    }
