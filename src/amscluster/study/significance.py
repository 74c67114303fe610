"""Paired tests of AMS against each baseline, over the repeats of one selector and T.

Cells are not pooled: ensembles nest and selectors share their seeds, so cells are not independent.
"""

import warnings
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from amscluster.report.scores import Row, judged_measures

_SCHEMA = pa.schema(
    {
        "selector": pa.string(),
        "T": pa.int64(),
        "measure": pa.string(),
        "baseline": pa.string(),
        **dict.fromkeys(("difference", "low", "high", "p", "p_uncorrected"), pa.float64()),
        "repeats": pa.int64(),
        "comparisons": pa.int64(),
    }
)


def paired_tests(repeats: Mapping[tuple[str, int, str], list[Row]]) -> pa.Table:
    """The tests of AMS against each baseline, from their scores over the repeats.

    A single repeat gives no rows.
    """
    pairs = [
        (repeats[selector, size, "ams"], rows)
        for (selector, size, method), rows in repeats.items()
        if method != "ams" and len(rows) > 1 and not rows[0]["same_terms_as"]
    ]
    if not pairs:
        return _SCHEMA.empty_table()
    return pa.concat_tables(_tests(pairs, measure) for measure in judged_measures(pairs[0][0]))


def _tests(pairs: list[tuple[list[Row], list[Row]]], measure: str) -> pa.Table:
    from scipy import stats

    scores = np.array([[[row[measure] for row in rows] for rows in pair] for pair in pairs])
    ours, theirs = scores[:, 0], scores[:, 1]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of equal differences
        result = stats.ttest_rel(ours, theirs, axis=1)
        interval = result.confidence_interval()
    differences = (ours - theirs).mean(axis=1)
    # Where every repeat gives the same difference, its interval is a point; 0/0 is no evidence.
    low, high = (np.where(np.isnan(end), differences, end) for end in interval)
    uncorrected = np.nan_to_num(result.pvalue, nan=1.0)
    baselines = [rows[0] for _, rows in pairs]
    columns = {
        "selector": [row["selector"] for row in baselines],
        "T": [row["T"] for row in baselines],
        "measure": [measure] * len(pairs),
        "baseline": [row["method"] for row in baselines],
        "difference": differences,
        "low": low,
        "high": high,
        "p": stats.false_discovery_control(uncorrected, method="by"),  # holds for dependent tests
        "p_uncorrected": uncorrected,
        "repeats": [ours.shape[1]] * len(pairs),
        "comparisons": [len(pairs)] * len(pairs),
    }
    return pa.table(columns, schema=_SCHEMA)
