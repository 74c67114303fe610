"""The workflow's parts of the report: the crawl, both papers' results, and the provenance."""

import json
import os
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from amscluster.report.figures.files import PRINT_FORMATS, translation
from amscluster.report.html.page import both, clip
from amscluster.report.scores import (
    K_SOURCES,
    MEASURE_NAMES,
    METRIC_NAMES,
    Row,
    ScoreGrid,
    method_name,
    score,
    signed,
    variant_grids,
)
from amscluster.report.verdict import LEVEL, caveat, findings, significant
from amscluster.util.language import LANGUAGES
from amscluster.util.urls import without_secrets

TABLE_ROWS = 300
PROVENANCE_LENGTH = 5000

_TABLES = {"iris": "鸢尾花", "wine": "葡萄酒", "yeast": "酵母"}
_REASONS = {
    "empty": "正文为空",
    "gallery": "图集",
    "paywall": "付费墙",
    "maintenance": "网站维护",
    "other article": "跳转到其他文章",
    "too old": "早于起始日期",
    "too new": "晚于截止日期",
    "undated": "无日期",
    "incomplete": "分页不全",
    "proxy": "代理不可用",
    "reprint": "转载",
    "removed": "已删除",
    "unreadable": "无法读取",
    "excluded url": "网址被排除",
    "over quota": "超出配额",
    "not found": "页面不存在",
    "blocked": "被网站拒绝",
    "robots": "robots.txt 禁止",
    "offsite": "站外链接",
    "bad redirect": "重定向异常",
    "too large": "页面过大",
    "http error": "HTTP 错误",
    "timeout": "超时",
    "certificate": "证书无效",
    "unreachable": "无法连接",
}


@dataclass(frozen=True)
class Study:
    scores: list[Row]
    figures: dict[str, Path]  # "similarity", "selectors", "ensemble_size" and "compare"
    crawl_summary: list[Row] | None
    tables_folder: Path | None  # holds summary.json
    provenance: dict[str, Any]
    tests: list[Row] = field(default_factory=list)  # significance.csv
    variants: list[Row] = field(default_factory=list)  # compare.csv
    figure_language: str = "en"


class _Images:
    """Embeds figures, in both languages, while they fit a budget. The page links to them all."""

    def __init__(self, folder: Path, budget: int, language: str) -> None:
        self._folder, self._budget, self._language = folder, budget, language

    def take(self, png: Path) -> dict[str, Any]:
        printed = [png.with_suffix(suffix) for suffix in (*PRINT_FORMATS, png.suffix)]
        links = {
            each: self._links(printed if each == self._language else [translation(png)])
            for each in LANGUAGES
        }
        files = {each: png if each == self._language else translation(png) for each in LANGUAGES}
        size = sum(file.stat().st_size for file in files.values())
        if size > self._budget:
            return {"links": links, "sources": None}
        self._budget -= size
        return {"links": links, "sources": {each: _data_url(file) for each, file in files.items()}}

    def _links(self, files: list[Path]) -> dict[str, str]:
        """The address of each file, by the name of its format."""
        paths = (Path(os.path.relpath(file, self._folder)) for file in files)
        return {path.suffix[1:].upper(): quote(path.as_posix()) for path in paths}


def study_parts(study: Study, folder: Path, image_bytes: int) -> dict[str, Any]:
    """What templates/study.html shows, for a page in `folder`."""
    images, grid = _Images(folder, image_bytes, study.figure_language), ScoreGrid(study.scores)
    shown = grid.judge, max(grid.sizes, default=0)
    return {
        "grid": grid,
        "findings": findings(grid) if grid.selectors else [],
        "caveat": caveat(grid),
        "significant": {each: significant(grid, study.tests, each) for each in grid.baselines},
        "tests": [test for test in study.tests if (test["measure"], test["T"]) == shown],
        "variants": _variants(study) if study.variants else None,
        "figures": {name: images.take(Path(path)) for name, path in study.figures.items()},
        "crawl": _crawl(study.crawl_summary) if study.crawl_summary else None,
        "tables": _table_study(study.tables_folder, images) if study.tables_folder else None,
        "provenance": [(key, _setting(value)) for key, value in study.provenance.items()],
        "level": LEVEL,
        "score": score,
        "signed": signed,
        "method_name": method_name,
        "measure_names": MEASURE_NAMES,
        "metric_names": METRIC_NAMES,
        "k_sources": K_SOURCES,
    }


def _data_url(path: Path) -> str:
    kind = {".png": "png", ".svg": "svg+xml"}[path.suffix]
    return f"data:image/{kind};base64,{b64encode(path.read_bytes()).decode()}"


def _variants(study: Study) -> dict[str, Any]:
    grids = variant_grids(study.variants)
    best: dict[str, float] = {}
    for grid in grids.values():
        for selector in grid.selectors:
            value = grid.score(selector, grid.sizes[-1], "ams", grid.judge).value
            best[selector] = max(value, best.get(selector, value))
    changes = {
        name: "; ".join(f"{key}: {_setting(value)}" for key, value in settings.items())
        for name, settings in study.provenance.get("compare", {}).items()
    }
    return {"grids": grids, "best": best, "changes": changes}


def _crawl(summary: list[Row]) -> dict[str, Any]:
    columns = dict.fromkeys(key for row in summary for key in row if key.startswith("dropped_"))
    dropped = [column for column in columns if any(row.get(column) for row in summary)]
    counts = [[int(row.get(key) or 0) for key in ("fetched", "kept", *dropped)] for row in summary]
    totals = [sum(column) for column in zip(*counts, strict=True)]
    reasons = [column.removeprefix("dropped_").replace("_", " ") for column in dropped]
    rows = [[clip(row["category"]), *each] for row, each in zip(summary, counts, strict=True)]
    return {
        "fetched": totals[0],
        "kept": totals[1],
        "headings": [
            *(both("Category", "类别"), both("Fetched", "已抓取"), both("Kept", "保留")),
            *(both(f"Dropped: {each}", f"丢弃：{_REASONS.get(each, each)}") for each in reasons),
        ],
        "rows": [*rows[:TABLE_ROWS], [both("All", "合计"), *totals]],
    }


def _table_study(folder: Path, images: _Images) -> dict[str, Any]:
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    return {
        "note": summary["note"],
        "figures": [
            (images.take(folder / file), title) for file, title in summary["figures"].items()
        ],
        "tables": [_table(each, summary) for each in summary["tables"]],
    }


def _table(table: dict[str, Any], summary: dict[str, Any]) -> dict[str, Any]:
    records = table["records"][:TABLE_ROWS]
    columns = [name for name in records[0] if name in summary["headings"]]

    def cell(record: Row, column: str) -> Any:
        if column in summary["values"]:
            return both(*summary["values"][column][record[column]])
        if column == "table" and record[column] in _TABLES:
            return both(record[column], _TABLES[record[column]])
        if column == "optimiser" and record["lowest_cost"]:
            return f"{record[column]} *"
        return clip(record[column]) if isinstance(record[column], str) else record[column]

    cases = [(record["table"], record.get("k_from")) for record in records]
    return table | {
        "headings": [both(*summary["headings"][name]) for name in columns],
        "rows": [
            {
                "cells": [cell(record, column) for column in columns],
                "wins": record.get("lowest_cost"),
                "starts_case": case != before,
            }
            for record, case, before in zip(records, cases, [None, *cases], strict=False)
        ],
        "cut": len(table["records"]) > TABLE_ROWS,
    }


def _setting(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return clip(without_secrets(text), PROVENANCE_LENGTH)
