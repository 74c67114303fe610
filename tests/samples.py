"""The shipped model-written articles, as test data."""

import json
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).parents[1]


@cache
def articles(per_category=40):
    lines = (ROOT / "crawler/amscluster_crawler/sample/articles.jsonl").read_text("utf-8")
    by_category = {}
    for line in lines.splitlines():
        article = json.loads(line)
        by_category.setdefault(article["category"], []).append(article)
    return [article for each in by_category.values() for article in each[:per_category]]


def texts(per_category=40):
    return [article["body"] for article in articles(per_category)]


def labels(per_category=40):
    return [article["category"] for article in articles(per_category)]


def write_corpus(path, per_category=40, **columns):
    rows = articles(per_category)
    table = {
        "id": [f"{n:04}" for n in range(len(rows))],
        "text": texts(per_category),
        "label": labels(per_category),
        "title": [row["title"] for row in rows],
        "date": [row["date"] for row in rows],
    } | columns
    pq.write_table(pa.table({k: v for k, v in table.items() if v is not None}), path)
    return path
