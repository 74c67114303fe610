"""Names for the clusters of a table, from the columns in which they stand out."""

import math
import re
from collections import defaultdict
from os.path import commonprefix

import numpy as np

from amscluster.study.tables.model import ColumnScale

_NOTABLE = 0.4  # standard deviations from the mean that earn a column a place in a name
_COLUMN_LENGTH, _KEPT_START = 40, 16
_MAX_DIGITS = 17
_AVERAGE = ("near the average", "接近平均")


def name_clusters(
    centres: np.ndarray, points: np.ndarray, features: list[str], scaling: ColumnScale
) -> list[str]:
    """High or low in up to two columns. Clusters that would share a name show their means."""
    spreads = points.std(axis=0)
    spreads = np.where(spreads > 0, spreads, 1)
    scores = (centres - points.mean(axis=0)) / spreads
    shown = short_names(features)
    notable = [
        [at for at in np.argsort(-np.abs(row))[:2].tolist() if abs(row[at]) >= _NOTABLE]
        for row in scores
    ]
    names, alike = [], defaultdict(list)
    for cluster, columns in enumerate(notable):
        traits = [_trait(shown[at], scores[cluster, at] > 0) for at in columns]
        names.append(", ".join(traits) or _AVERAGE[any(map(_is_chinese, features))])
        alike[frozenset(traits)].append(cluster)
    means, units = scaling.restore(centres), spreads * scaling.divisor
    for group in alike.values():
        if len(group) == 1:
            continue
        parting = np.argsort(-scores[group].std(axis=0), kind="stable").tolist()
        # What they share, and then what parts them most.
        columns = sorted({*(notable[group[0]] or parting[:2]), parting[0]})
        if len(columns) == 1:
            columns = sorted({*columns, *parting[:2]})
        for digits in range(1, _MAX_DIGITS):
            for cluster in group:
                values = (_rounded(means[cluster, at], units[at], digits) for at in columns)
                names[cluster] = ", ".join(
                    f"{shown[at]} ≈ {value}" for at, value in zip(columns, values, strict=True)
                )
            if all(names.count(names[cluster]) == 1 for cluster in group):
                break
    return names


def short_names(features: list[str]) -> list[str]:
    """The columns' names, cut to a length at which they still differ.

    Those that start alike for all of that length keep its start, and what follows it.
    """
    alike = defaultdict(list)
    for feature in features:
        alike[feature[:_COLUMN_LENGTH]].append(feature)
    short = {}
    for start, group in alike.items():
        if len(set(group)) == 1:
            short[group[0]] = start
            continue
        shared = commonprefix(group)  # noqa: RUF071, since these are no paths
        done = len(re.sub(r"[^\W_]{0,12}$", "", shared, flags=re.A))  # not in mid-word
        ends = short_names([feature[done:] for feature in group])
        short |= {f: f"{shared[:_KEPT_START]}…{end}" for f, end in zip(group, ends, strict=True)}
    return [short[feature] for feature in features]


def named_columns(names: list[str], features: list[str]) -> list[int]:
    """The columns that these names mention. A saved model keeps only the names."""
    text = "".join(f", {name}, " for name in names)
    return [
        at
        for at, column in enumerate(short_names(features))
        if f", {column} ≈ " in text
        or any(f", {_trait(column, is_high)}, " in text for is_high in (True, False))
    ]


def in_chinese(name: str) -> str:
    """A name for the report's Chinese readers; the columns keep their own names."""
    if " ≈ " in name:
        return name
    name = name.replace(*_AVERAGE)
    trait = r"(?:^|(?<=, ))(high|low) (.+?)(?=, (?:high|low) |, .*[高低]$|$)"
    return re.sub(trait, lambda found: f"{found[2]} {'高' if found[1] == 'high' else '低'}", name)


def _is_chinese(text: str) -> bool:
    return bool(re.search("[一-鿿]", text))


def _trait(column: str, is_high: bool) -> str:
    if _is_chinese(column):
        return column + ("高" if is_high else "低")
    return f"{'high' if is_high else 'low'} {column}"


def _rounded(value: float, spread: float, digits: int) -> str:
    """To this many digits below the first of its column's spread."""
    places = digits - math.floor(math.log10(spread))
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}"
