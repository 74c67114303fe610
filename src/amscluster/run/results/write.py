"""The summaries that people and the report read, from a run's parts, model and edits."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.run.model_folder import save_amendments
from amscluster.run.parts import FORMAT
from amscluster.run.results.overview import OVERVIEW_FILE, Overview
from amscluster.run.results.placement import Placement
from amscluster.run.results.summarise import summarise
from amscluster.run.results.timeline import by_date
from amscluster.run.results.trends import find_trends
from amscluster.util.atomic import write_json
from amscluster.util.parquet_files import write_parquet
from amscluster.util.spreadsheet import write_csv


def write_results(placement: Placement, model: Path, notes: list[str], folder: Path) -> Overview:
    run, placed, amendments = placement.run, placement.placed, placement.amendments
    save_amendments(amendments, model, folder / "model")
    write_parquet(placement.tree, folder / "topics.parquet")
    if trends := find_trends(placement):
        write_csv(trends.table, folder / "trends.csv")
        write_csv(by_date(placed, amendments.at("topic")), folder / "timeline.csv")
    overview = summarise(placement, model, trends, notes)
    write_csv(_clusters(overview, placed), folder / "clusters.csv")
    write_json(folder / OVERVIEW_FILE, {"format": FORMAT, **overview})
    run.record(folder)
    return overview


def _clusters(overview: Overview, placed: pa.Table) -> pa.Table:
    clusters, count = placed["cluster"].to_numpy(), overview["clusters"][-1]["cluster"] + 2
    confidence = np.bincount(clusters + 1, placed["confidence"].to_numpy(), count)[1:].tolist()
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
            }
            for each in overview["clusters"]
        ]
    )
