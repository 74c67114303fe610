"""The geometry of the report's charts, which the templates draw as SVG and tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from amscluster.report.html.page import clip
from amscluster.run.results.overview import Cluster, Confusion, DocumentMap, KCurve, Timeline

CLUSTERS = 60  # shown in full; the rest are folded or summed
LABELS = 40
BARS = 120
NEAR_TIE = 0.15  # of a K curve's range
MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN = 1000, 820, 45

Chart = dict[str, Any]


def largest(clusters: list[Cluster]) -> list[int]:
    """The places of the clusters that are shown in full."""
    return _top([cluster["size"] for cluster in clusters], CLUSTERS)


def document_map(sample: DocumentMap, clusters: list[Cluster], limit: int) -> Chart | None:
    """Dots and a label's place for each cluster, and the documents that they stand for."""
    count = len(sample["documents"])
    if not count:
        return None
    shown = min(count, limit)
    kept = [place * count // shown for place in range(shown)]
    spots = _fitted([sample["x"][place] for place in kept], [sample["y"][place] for place in kept])
    members = defaultdict(list)
    documents = [sample["documents"][place] for place in kept]
    for document, spot in zip(documents, spots, strict=True):
        members[document["cluster"]].append(spot)
    layers = [
        {
            "cluster": number,
            "outline": "".join(f"M{x} {y}h0" for x, y in dots),
            "heart": _heart(dots),
        }
        for number, dots in sorted(members.items(), key=lambda item: -len(item[1]))
    ]
    return {
        "width": MAP_WIDTH,
        "height": MAP_HEIGHT,
        "dot": round(min(13, 3.2 + 130 / math.sqrt(shown)), 1),
        "layers": layers,
        "labelled": layers[:CLUSTERS],
        "documents": documents,
        "dots": [(each["row"], *spot) for each, spot in zip(documents, spots, strict=True)],
        "names": {cluster["cluster"]: clip(cluster["name"]) for cluster in clusters},
        "words": {each["cluster"]: clip(each["name"].partition(" · ")[0]) for each in clusters},
    }


def timeline(history: Timeline, clusters: list[Cluster]) -> Chart | None:
    """Each cluster's bars on a true time axis; None for a single period."""
    if len(history["periods"]) < 2:
        return None
    unit = history["unit"]
    days = [date.fromisoformat(period[:10]) for period in history["periods"]]
    slots = [_slot(day, unit) for day in days]
    first, last = min(slots), max(slots)
    step = math.ceil((last - first + 1) / BARS)
    starts = range(first, last + 1, step)
    edges = [_start(slot, unit, min(days)) for slot in (*starts, starts[-1] + step)]
    series = [[0] * len(starts) for _ in clusters]
    for slot, counts in zip(slots, history["counts"], strict=True):
        for bars, count in zip(series, counts, strict=True):
            bars[(slot - first) // step] += count
    return {
        "unit": unit,
        "step": step,
        "periods": [str(day)[: {"month": 7, "year": 4}.get(unit, 10)] for day in edges[:-1]],
        "edges": [str(day) for day in edges],
        "rows": {
            clusters[place]["cluster"]: {"counts": series[place], "bars": _bars(series[place])}
            for place in largest(clusters)
        },
    }


def day_bars(by_day: dict[str, int]) -> Chart:
    counts = list(by_day.values())
    return {"counts": counts, "bars": _bars(counts)}


def k_curve(curve: KCurve, chosen: int) -> Chart | None:
    """Points in per cent of the plot, the candidates evenly spaced."""
    tried = sorted(
        (k, score)
        for k, score in zip(curve["candidates"], curve["scores"], strict=True)
        if score is not None and math.isfinite(score)
    )
    if not tried:
        return None
    low, high = min(score for _, score in tried), max(score for _, score in tried)
    rough = (high - low or abs(high) or 1) / 4
    magnitude = math.floor(math.log10(rough))
    step = next(each * 10**magnitude for each in (1, 2, 5, 10) if each * 10**magnitude >= rough)
    bottom = math.floor(low / step)
    top = max(math.ceil(high / step), bottom + 1)

    def height(steps: float) -> float:
        return round(100 * (top - steps) / (top - bottom), 2)

    every = math.ceil(len(tried) / 10)
    points = [
        {
            "k": k,
            "score": score,
            "x": round(100 * (place + 0.5) / len(tried), 2),
            "y": height(score / step),
            "role": "chosen" if k == chosen else "runner" if k in curve["runners_up"] else "",
            "ticked": place % every == 0,
        }
        for place, (k, score) in enumerate(tried)
    ]
    digits = max(0, -magnitude)
    levels = [(f"{each * step:,.{digits}f}", height(each)) for each in range(bottom, top + 1)]
    best = dict(tried).get(chosen, high)
    second, rival = max(((score, k) for k, score in tried if k != chosen), default=(low, None))
    is_close = best - second <= NEAR_TIE * min(high - low, abs(best))
    return {"points": points, "levels": levels, "rival": rival if is_close else None}


def confusion(table: Confusion, clusters: list[Cluster]) -> Chart:
    """The largest labels by the largest clusters, matches on the diagonal, and the rest summed."""
    counts, columns = table["counts"], largest(clusters)
    kept = _top([sum(row) for row in counts], LABELS)
    kept.sort(key=lambda label: counts[label].index(max(counts[label])))
    rows: list[tuple[str | None, list[int]]] = [(table["labels"][at], counts[at]) for at in kept]
    if rest := [row for label, row in enumerate(counts) if label not in kept]:
        rows.append((None, [sum(column) for column in zip(*rest, strict=True)]))
    more_clusters = len(clusters) - len(columns)
    lines = []
    for label, row in rows:
        cells = [row[column] for column in columns]
        cells += [sum(row) - sum(cells)] if more_clusters else []
        lines.append({"label": label, "cells": cells, "total": sum(row)})
    return {"rows": lines, "more_labels": len(rest), "more_clusters": more_clusters}


def _top(sizes: Sequence[int], limit: int) -> list[int]:
    return sorted(sorted(range(len(sizes)), key=lambda place: -sizes[place])[:limit])


def _fitted(xs: list[float], ys: list[float]) -> list[tuple[int, int]]:
    """Centre points in the map's frame, at one scale on both axes."""
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    span = max(
        (right - left) / (MAP_WIDTH - 2 * MAP_MARGIN),
        (top - bottom) / (MAP_HEIGHT - 2 * MAP_MARGIN),
    )
    scale = 1 / (span or 1)
    x0, y0 = (MAP_WIDTH - scale * (left + right)) / 2, (MAP_HEIGHT + scale * (bottom + top)) / 2
    return [(round(x0 + scale * x), round(y0 - scale * y)) for x, y in zip(xs, ys, strict=True)]


def _heart(dots: list[tuple[int, int]], cell: int = 50) -> tuple[int, int]:
    """The middle of a cluster's densest part: its mean may lie in a gap, or in another cluster."""
    cells = Counter((x // cell, y // cell) for x, y in dots)
    around = [(across, down) for across in (-1, 0, 1) for down in (-1, 0, 1)]
    column, row = max(cells, key=lambda at: sum(cells[at[0] + i, at[1] + j] for i, j in around))
    near = [(x, y) for x, y in dots if abs(x // cell - column) < 2 and abs(y // cell - row) < 2]
    return sum(x for x, _ in near) // len(near), sum(y for _, y in near) // len(near)


def _slot(day: date, unit: str) -> int:
    """The number of a day's period; consecutive periods have consecutive numbers."""
    if unit in ("day", "week"):
        return day.toordinal() // (7 if unit == "week" else 1)
    return day.year * 12 + day.month - 1 if unit == "month" else day.year


def _start(slot: int, unit: str, first: date) -> date:
    """The first day of a period, or the calendar's last."""
    try:
        if unit in ("day", "week"):
            return first + timedelta((slot - _slot(first, unit)) * (7 if unit == "week" else 1))
        return date(slot // 12, slot % 12 + 1, 1) if unit == "month" else date(slot, 1, 1)
    except (OverflowError, ValueError):
        return date.max


def _bars(counts: list[int]) -> str:
    """A path of bars a unit apart, upwards from y = 0."""
    return "".join(f"M{place}.1 0h.8v{-count}h-.8z" for place, count in enumerate(counts) if count)
