"""Made-up inputs for reports and figures."""

import math
import zlib
from base64 import b64encode
from datetime import date, timedelta

import numpy as np

SELECTORS = ("chi", "tfidf", "mi", "ig", "wllr")
MEASURES = ("nmi", "ari", "ss", "silhouette")


def document(number, k, **changes):
    return {
        "row": number,
        "id": f"{number:05}",
        "title": f"标题 {number} {'NBA' if number % 10 == 0 else '新闻'}",
        "excerpt": "这是文档的开头。" * 15,
        "url": f"https://news.example/{number}",
        "date": None,
        "cluster": number % k,
        "confidence": 1 - number % 97 / 100,
    } | changes


def overview(k=3, count=60, labels=3, **document_changes):
    """Clusters on a ring; `document_changes` apply to every document."""
    documents = [document(number, k, **document_changes) for number in range(count)]
    spots = [
        np.exp(2j * math.pi * number / k) + 0.3 * math.sqrt(number / count) * np.exp(2.4j * number)
        for number in range(count)
    ]
    return {
        "kind": "cluster",
        "source": "news.csv",
        "model_written": False,
        "documents": count + 2,
        "empty": 2,
        "set_aside": {"markup": 1, "boilerplate": 9, "notices": [("<b>版权所有", 9)]},
        "unjoined_scripts": [],
        "reprints": 7,
        "fitted_on": count - 7,
        "fitted_topics": k,
        "unfit": 4,
        "view": "diffusion",
        "metric": "cosine",
        "seed": 0,
        "clusters": [
            {
                "cluster": number,
                "name": f"主题 {number}",
                "size": len(documents[number::k]),
                "keywords": [f"词{number}-{rank}" for rank in range(10)],
                "phrases": [f"短语{number}-{rank}" for rank in range(4)],
                "stability": 0.875,
                "typical": documents[number::k][:5],
            }
            for number in range(k)
        ],
        "update": None,
        "rising": None,
        "edits": [],
        "k_curve": {
            "candidates": list(range(2, k + 4)),
            "scores": [1 / (1 + abs(each - k)) for each in range(2, k + 4)],
            "runners_up": [k + 1],
            "clear": True,
        },
        "map": {
            "documents": documents,
            "x": [float(spot.real) for spot in spots],
            "y": [float(spot.imag) for spot in spots],
        },
        "timeline": {
            "unit": "week",
            "periods": [str(date(2024, 1, 1) + timedelta(weeks=week)) for week in range(8)],
            "counts": [[week + number for number in range(k)] for week in range(8)],
        },
        "uncertain": documents[-12:],
        "confusion": {
            "labels": [f"类别{label}" for label in range(labels)],
            "counts": [[1 + 9 * (label == each) for each in range(k)] for label in range(labels)],
            "nmi": 0.7312,
            "ari": 0.6543,
        },
    }


def catalogue(overview, stories=0):
    """For a page with no texts beside it."""
    topics = [each["cluster"] for each in overview["map"]["documents"]]
    columns = {name: [0] * len(topics) for name in ("behind", "unfit", "confidence", "typicality")}
    columns["corrected"] = columns["behind"]
    columns |= {"cluster": topics, "subtopic": topics}
    columns |= {"story": [-1] * len(topics), "date": [-(2**31)] * len(topics)}
    return {
        "first": 0,
        "count": len(topics),
        "latest": None,
        "dates": [],
        "reprints": 7,
        "unfit": [(0, 4)] if topics else [],
        "heirs": [],
        "corrected": 0,
        "edited": [],
        "saved": [],
        "coverage": [],
        "filters": [],
        "periods": [],
        "arrivals": [],
        "subtopics": [
            each | {"id": each["cluster"], "parent": each["cluster"]}
            for each in overview["clusters"]
        ],
        "stories": [(id, overview["uncertain"][0]["title"], 2) for id in range(stories)],
        "columns": {
            name: {
                "array": "Int32Array",
                "data": b64encode(zlib.compress(np.int32(values))).decode(),
            }
            for name, values in columns.items()
        },
        "shards": [{"file": "none.js", "first": 0, "count": len(topics), "digest": "0"}],
    }


def scores(selectors=SELECTORS, sizes=(40, 80, 120, 160, 200), labelled=True, spread=None):
    def row(selector, size, method, value):
        known = MEASURES if labelled else MEASURES[2:]
        return {
            "selector": selector,
            "T": size,
            "method": method,
            "uses_labels": labelled and selector not in ("tfidf", "all_terms"),
            "metric": "cityblock" if method in ("ams", "delivered") else None,
            **{measure: value if measure in known else None for measure in MEASURES},
            **{f"{measure}_std": spread if measure in known else None for measure in MEASURES},
            "repeats": 10 if spread else 1,
            "n_clusters": 5,
            "n_clusters_from": "labels" if labelled else "delivered",
            "n_terms": 1923,
            "same_terms_as": None,
        }

    methods = {"ams": 0.8, "mean": 0.7, "cosine": 0.6, "best_cosine": 0.75, "consensus": 0.8}
    return [
        row(selector, size, method, value + place / 100)
        for place, selector in enumerate(selectors)
        for size in sizes
        for method, value in methods.items()
    ] + [row("all_terms", 48, "delivered", 0.777) | {"n_clusters": 6, "n_clusters_from": "chosen"}]


def similarities(groups, selectors=SELECTORS):
    """Faint blocks, as in real text: about 0.05 within a category and 0.01 between."""
    category = np.repeat(np.arange(len(groups)), [count for _, count in groups])
    means = np.where(category[:, None] == category, 0.05, 0.01)
    random = np.random.default_rng(0)
    return {each: np.maximum(random.exponential(means), np.eye(len(means))) for each in selectors}
