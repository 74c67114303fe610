"""report.html: the page of a run, and in the workflow of the study around it too."""

from pathlib import Path
from typing import Any, NamedTuple

from amscluster.report.html import charts
from amscluster.report.html.catalogue import NAMED_STORIES, TEXTS_FOLDER, Catalogue
from amscluster.report.html.page import clip, clip_middle, render_page, save_page, web_url
from amscluster.report.html.study import Study, study_parts
from amscluster.report.palette import colour
from amscluster.report.scores import METRIC_NAMES, view_name
from amscluster.run.results.overview import (
    EXCERPT_LENGTH,
    MAP_POINTS,
    TITLE_LENGTH,
    Document,
    Overview,
)

__all__ = ["Study", "render_report", "write_report"]

PAGE_BYTES = 9_500_000
_PASSED_ON = (
    "edited",
    "first",
    "count",
    "latest",
    "dates",
    "columns",
    "saved",
    "heirs",
    "filters",
    "periods",
    "shards",
)


class Detail(NamedTuple):
    """How much a page holds of the parts that can be large."""

    map_points: int
    typical: int  # documents for each cluster
    stories: int  # that are named
    keywords: int  # of each topic and subtopic
    image_bytes: int


# Real corpora fit at the first or second; the last fits whatever the texts and URLs are.
_DETAILS = (
    Detail(MAP_POINTS, 5, NAMED_STORIES, 12, 4_000_000),
    Detail(MAP_POINTS // 2, 3, NAMED_STORIES // 2, 12, 3_000_000),
    Detail(MAP_POINTS // 5, 1, NAMED_STORIES // 5, 5, 2_000_000),
    Detail(200, 0, 200, 0, 0),
)


def write_report(
    overview: Overview,
    catalogue: Catalogue,
    path: Path,
    study: Study | None = None,
    texts: str = TEXTS_FOLDER,
) -> None:
    """Write one offline page of under 10 MB. `texts` leads from it to the catalogue's shards."""
    save_page(render_report(overview, catalogue, study, path.parent, texts), path)


def render_report(
    overview: Overview,
    catalogue: Catalogue,
    study: Study | None = None,
    folder: Path = Path(),
    texts: str = TEXTS_FOLDER,
    served: dict[str, Any] | None = None,
) -> bytes:
    """The page for a `folder`. With `served`, which its scripts get, it can change the run."""
    clusters, unfit = overview["clusters"], dict(catalogue["unfit"])
    left_out = unfit if overview["kind"] == "predict" else {}  # of the topics' sizes and shares
    clusters = [c | {"size": c["size"] - left_out.get(c["cluster"], 0)} for c in clusters]
    largest = charts.largest(clusters)
    curve, timeline, confusion = overview["k_curve"], overview["timeline"], overview["confusion"]
    bars = charts.timeline(timeline, clusters) if timeline else None
    view, metric = overview["view"], overview["metric"]
    parts = {
        "overview": overview,
        "catalogue": catalogue,
        "texts": texts,
        "served": served,
        "unfit": sum(unfit.values()),
        "left_out": left_out,
        "assigned": sum(cluster["size"] for cluster in clusters),
        "names": {cluster["cluster"]: cluster["name"] for cluster in clusters},
        "largest": [clusters[place] for place in largest],
        "others": [cluster for place, cluster in enumerate(clusters) if place not in largest],
        "view": view_name(view),
        "metric": METRIC_NAMES.get(metric, (metric, metric)),
        "curve": curve and charts.k_curve(curve, overview["fitted_topics"]),
        "timeline": bars,
        "day_bars": charts.day_bars,
        "categories": overview.get("categories"),
        "confusion": confusion and charts.confusion(confusion, clusters),
    }
    for detail in _DETAILS:
        chart = charts.document_map(overview["map"], clusters, detail.map_points)
        page = render_page(
            "report.html",
            typical=detail.typical,
            shortened=detail is not _DETAILS[0],
            map=chart,
            data=_script_data(overview, catalogue, chart, detail)
            | {"folder": texts, "served": served, "edges": bars["edges"] if bars else []},
            study=study and study_parts(study, folder, detail.image_bytes),
            **parts,
        )
        if len(page) <= PAGE_BYTES:
            break
    return page


def _script_data(
    overview: Overview, catalogue: Catalogue, chart: charts.Chart | None, detail: Detail
) -> dict[str, Any]:
    """What explorer/run.js reads."""
    clusters = overview["clusters"]
    quoted = [each for cluster in clusters for each in cluster["typical"][: detail.typical]]
    quoted += [*overview["uncertain"], *(chart["documents"] if chart else [])]
    return {
        **{key: value for key, value in catalogue.items() if key in _PASSED_ON},
        "topics": [
            {
                "id": each["cluster"],
                "name": clip(each["name"]),
                "description": clip(each.get("description") or "", 200),
                "keywords": [clip(word, 30) for word in each["keywords"][: detail.keywords]],
                "colour": colour(each["cluster"]),
            }
            for each in clusters
        ],
        "subtopics": [
            {
                "id": each["id"],
                "parent": each["parent"],
                "name": clip(each["name"]),
                "description": clip(each.get("description") or "", 200),
                "keywords": [clip(word, 30) for word in each["keywords"][: detail.keywords]],
            }
            for each in catalogue["subtopics"]
        ],
        "stories": [
            (id, clip(name, TITLE_LENGTH)) for id, name, _ in catalogue["stories"][: detail.stories]
        ],
        "coverage": [
            (id, outlets, first and clip(first))
            for id, outlets, first in catalogue["coverage"][: detail.stories]
        ],
        "openings": list({each["row"]: _opening(each) for each in quoted}.values()),
        "dots": chart["dots"] if chart else [],
    }


def _opening(document: Document) -> tuple[int, str, str, str, str]:
    return (
        document["row"],
        clip_middle(document["id"]),
        clip(document["title"] or "", TITLE_LENGTH),
        web_url(document["url"]) or "",
        clip(document["excerpt"], EXCERPT_LENGTH),
    )
