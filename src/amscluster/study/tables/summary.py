"""The table study's two CSV files and its figures, from each table's result."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, mode, pstdev
from typing import Any

import numpy as np
import pyarrow as pa

from amscluster.report.figures.canvas import save_figure
from amscluster.report.figures.tables import convergence_figure, curve_figure
from amscluster.study.tables import wording
from amscluster.study.tables.options import STUDY_FORMAT
from amscluster.util.arrays import distinct_names
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError
from amscluster.util.language import Words
from amscluster.util.spreadsheet import write_csv

Record = dict[str, Any]

_EQUAL_COST = 1e-6  # as a share
_CURVES = ("silhouette", "change_rate")


def summarise_tables(results: Sequence[Path], folder: Path, language: str = "en") -> None:
    """Write k_selection.csv, optimisers.csv, figures/, and summary.json for the report."""
    studies = [_load(path) for path in results]
    for study, name in zip(studies, distinct_names([s["table"] for s in studies]), strict=True):
        study["table"] = name
    for rule in _CURVES:
        peaks = [_chosen(study, rule) for study in studies]
        save_figure(curve_figure, [studies, rule, peaks], folder / f"figures/{rule}.png", language)
    save_figure(convergence_figure, [studies], folder / "figures/convergence.png", language)
    selections = [_selection(study, rule) for study in studies for rule in study["picks"]]
    trials = [_trial(study, each) for study in studies for each in study["trials"]]
    wins = Counter(trial["optimiser"] for trial in trials if trial["lowest_cost"])
    standings = wording.standings(wins, len({(trial["table"], trial["k"]) for trial in trials}))
    summary = {
        "note": wording.NOTE,
        "figures": {f"figures/{name}.png": title for name, title in wording.FIGURES.items()},
        "headings": wording.HEADINGS,
        "values": wording.VALUES,
        "tables": [
            _table(
                folder / "k_selection.csv", selections, wording.SELECTION, wording.SELECTION_NOTE
            ),
            _table(folder / "optimisers.csv", trials, wording.TRIALS, standings)
            | {"glossary": wording.OPTIMISERS},
        ],
    }
    write_json(folder / "summary.json", summary, indent=1)


def _table(path: Path, records: list[Record], title: Words, note: Words) -> Record:
    write_csv(pa.Table.from_pylist(records), path)
    return {"file": path.name, "title": title, "note": note, "glossary": {}, "records": records}


def _load(path: Path) -> Record:
    study: Record = read_json(path)
    if study.get("format") != STUDY_FORMAT:
        raise InputError(f"{path} is from another version of amscluster. Delete it and rerun.")
    return study


def _chosen(study: Record, rule: str) -> int:
    """The peak of the curve that is drawn, or for a rule without a figure its commonest pick."""
    if rule in _CURVES:
        return int(study["candidates"][np.mean(study[rule], axis=0).argmax()])
    return int(mode(sorted(study["picks"][rule])))


def _selection(study: Record, rule: str) -> Record:
    picks = study["picks"][rule]
    counts = Counter(sorted(picks)).most_common()
    return {
        "table": study["table"],
        "rule": rule,
        "k": _chosen(study, rule),
        "picks": ", ".join(f"{k} × {count}" for k, count in counts),
        "k_lowest": min(picks),
        "k_highest": max(picks),
        "paper_k": study["paper_k"].get(rule),
        "true_k": study["true_k"],
        "k_max": study["k_max"][rule],
        "seeds": len(picks),
        "rows": study["rows"],
        "scaling": "minmax",
    }


def _trial(study: Record, trial: Record) -> Record:
    costs = trial["cost"]
    lowest = min(fmean(each["cost"]) for each in study["trials"] if each["k"] == trial["k"])
    return {
        "table": study["table"],
        **{key: trial[key] for key in ("k", "k_from", "optimiser")},
        "cost_mean": fmean(costs),
        "cost_best": min(costs),
        "cost_std": round(pstdev(costs), 12),
        **{
            key: fmean(trial[key]) if trial[key] else None
            for key in ("nmi", "ari", "iterations", "milliseconds")
        },
        "seeds": len(costs),
        "scaling": "minmax",
        "lowest_cost": fmean(costs) <= lowest * (1 + _EQUAL_COST),
    }
