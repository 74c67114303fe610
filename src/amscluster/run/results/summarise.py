"""From a run to its overview."""

from pathlib import Path
from typing import cast

import numpy as np

from amscluster.embed.layout import map_layout
from amscluster.run.model_folder import load_summary, load_topics
from amscluster.run.results import tally
from amscluster.run.results.overview import KCurve, Overview, Rising, Update
from amscluster.run.results.placement import Placement
from amscluster.run.results.showcase import Showcase
from amscluster.run.results.timeline import timeline
from amscluster.run.results.trends import Trends
from amscluster.topics.documents import as_matrix
from amscluster.topics.summary import COLUMN_OF, NO_CLUSTER
from amscluster.util.parallel import meanwhile, single_threaded_blas

_LISTED = 30


def summarise(
    placement: Placement, model: Path, trends: Trends | None, notes: list[str]
) -> Overview:
    run, placed, stories = placement.run, placement.placed, placement.at("story")
    topics = placement.amendments.at("topic")
    origin, summary, showcase = run.origin, load_summary(model), Showcase(placed)
    clusters, ids = placed["cluster"].to_numpy(), [topic.id for topic in topics]
    mapped, typical = showcase.mapped, {id: showcase.typical(id) for id in ids}
    points = as_matrix(run.take("assigned", mapped, ["point"]), "point")
    quoted = np.concatenate([mapped, showcase.uncertain, *typical.values()])
    with single_threaded_blas(), meanwhile(showcase.documents, run, quoted) as quoting:
        places = map_layout(points, clusters[mapped], summary.seed)
    shown, (x, y) = quoting.result(), places.astype(np.float64).round(4).T.tolist()
    predicted = origin.kind == "predict"
    unfit = ~placed["fits"].to_numpy() & (clusters != NO_CLUSTER)
    return {
        "kind": origin.kind,
        "source": origin.name,
        "model_written": origin.model_written,
        "documents": len(clusters),
        "empty": int(np.count_nonzero(clusters == NO_CLUSTER)),
        "set_aside": tally.set_aside(run.columns("assigned", ["had_markup", "notice"])),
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
                "size": int(np.count_nonzero(clusters == topic.id)),
                "keywords": topic.keywords,
                "phrases": topic.phrases,
                "stability": topic.stability,
                "typical": [shown[row] for row in typical[topic.id]],
            }
            for topic in topics
        ],
        "stories": tally.story_summary(stories),
        "update": _update(placement),
        "rising": _rising(trends) if trends else None,
        "edits": notes,
        "k_curve": cast(KCurve | None, summary.k_curve),
        "map": {"documents": [shown[row] for row in mapped], "x": x, "y": y},
        "timeline": timeline(placed, ids),
        "uncertain": [shown[row] for row in showcase.uncertain],
        "confusion": tally.confusion(placed, ids),
    }


def _update(placement: Placement) -> Update | None:
    last, tree = placement.run.parts[-1], placement.tree
    if not last.number:
        return None
    new = tree.filter(tree["added"].to_numpy() == last.number).sort_by([("size", "descending")])
    rows = new.select(["level", "id", "parent", "name", "size"]).to_pylist()
    topics, subtopics, stories = ([row for row in rows if row["level"] == at] for at in COLUMN_OF)
    return {
        "number": last.number,
        "documents": last.size,
        "topics": topics,
        "subtopics": [row for row in subtopics if row["parent"] not in {t["id"] for t in topics}],
        "stories": stories[:_LISTED],
        "n_stories": len(stories),
    }


def _rising(trends: Trends) -> Rising:
    rising = trends.table.filter(trends.table["rising"]).drop_columns("rising")
    return {
        "first": trends.first,
        "last": trends.last,
        "risers": rising[:_LISTED].to_pylist(),
    }
