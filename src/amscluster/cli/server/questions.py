"""What the review view shows: the next documents to ask about, and how well the rest are filed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from amscluster.report.palette import colour
from amscluster.run.learning import estimated_accuracy
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.overview import first_reported
from amscluster.run.results.to_label import rows_to_label

_ROUND = 10  # later rounds are short, since each changes which documents are doubtful
_FEWEST_FOR_ESTIMATE = 10


def review_state(
    edited: EditedRun, waiting: Sequence[int], passed: Sequence[int], wants_more: bool
) -> dict[str, Any]:
    """The topics, the estimate, and each question as its row and its present topic.

    The questions are the rows that are `waiting`, and then perhaps a new round. That has none of
    the rows that the user has `passed`.
    """
    rows, answers = [*waiting], edited.answers
    if wants_more:
        unseen = range(first_reported(len(edited.placed)))  # the page lacks their texts
        count = _ROUND if answers else None
        rows += rows_to_label(edited, count, [*waiting, *passed, *unseen]).tolist()
    suggested = edited.placed["cluster"].to_numpy()[rows].tolist()
    return {
        "topics": [
            {"id": each.id, "name": each.name, "colour": colour(each.id)}
            for each in edited.amendments.at("topic")
        ],
        "questions": list(zip(rows, suggested, strict=True)),
        "answered": len(answers),
        "accuracy": _accuracy(edited),
    }


def _accuracy(edited: EditedRun) -> float | None:
    """Documents in a topic that no answer has named do not count as right."""
    answers, topics = edited.answers, edited.placed["cluster"].to_numpy()
    if len(answers) < _FEWEST_FOR_ESTIMATE:
        return None
    estimate = estimated_accuracy(edited.run, answers)
    return estimate and estimate * float(np.isin(topics[topics >= 0], [*answers.values()]).mean())
