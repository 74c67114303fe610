"""The sample's data file."""

import json
from functools import cache
from pathlib import Path

NAME = "sample"


@cache
def by_category() -> dict[str, list[dict[str, str]]]:
    """Each category's articles, as category, title, date and body."""
    categories: dict[str, list[dict[str, str]]] = {}
    with Path(__file__).with_name("articles.jsonl").open(encoding="utf-8") as lines:
        for article in map(json.loads, lines):
            categories.setdefault(article["category"], []).append(article)
    return categories


def per_category() -> int:
    return min(map(len, by_category().values()))
