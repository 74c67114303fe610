"""What the commands show on the terminal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from amscluster.run.results.overview import (
    Overview,
    category_summary,
    lead_summary,
    rising_summary,
    update_summary,
    watch_summary,
)
from amscluster.util.errors import printable
from amscluster.util.language import worded
from amscluster.util.progress import Progress

_KEYWORDS = 5
_PERIODS = 5
_CHINESE_UNITS = {"day": "日", "week": "周", "month": "月", "year": "年"}
_CHINESE_STEPS = {
    **{"Reading": "读取", "Sampling": "抽样", "Segmenting": "分词", "Embedding": "计算向量"},
    **{"Clustering": "聚类", "Assigning": "归类", "Finding stories": "查找事件"},
    **{"Looking for new subjects": "查找新主题", "Naming": "命名"},
    **{"Reporting": "生成报告", "Writing": "写入"},
}


class _Bars(Progress):
    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars

    def start(self, step: str, total: int | None = None) -> None:
        for task in self._bars.tasks[-1:]:
            done = task.completed or 1
            self._bars.update(task.id, total=done, completed=done)
        self._bars.add_task(worded(step, _CHINESE_STEPS.get(step, step)), total=total)

    def advance(self, done: int) -> None:
        self._bars.advance(self._bars.task_ids[-1], done)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    console = Console(stderr=True)
    with rich.progress.Progress(
        console=console, transient=True, disable=not console.is_terminal, refresh_per_second=5
    ) as bars:
        yield _Bars(bars)


def plain_console() -> Console:
    """A console that prints users' text as it is."""
    return Console(markup=False, emoji=False, highlight=False)


def say(*lines: str) -> None:
    console = plain_console()
    for line in lines:
        console.print(printable(line), soft_wrap=True)


def show_overview(overview: Overview, out: Path) -> None:
    _show_topics(overview)
    say(*_remarks(overview), *category_summary(overview), *lead_summary(overview))
    _show_rising(overview)
    say(worded("To read and correct it: ", "要阅读并更正：") + f"amscluster open {out}")
    _show_end(overview, out)


def show_edited(overview: Overview, out: Path, changes: Iterable[str] = ()) -> None:
    _show_topics(overview)
    say(*changes, *watch_summary(overview))
    _show_end(overview, out)


def show_update(overview: Overview, added: int, out: Path) -> None:
    if added:
        say(*update_summary(overview))
        _show_rising(overview)
    else:
        say(worded("Nothing was added.", "没有新增文档。"))
    _show_end(overview, out)


def _show_topics(overview: Overview) -> None:
    headings = worded("Topic|Size|Stability|Name; keywords", "主题|文档数|稳定性|名称；关键词")
    table = Table(*headings.split("|"), box=box.SIMPLE_HEAD)
    for column in table.columns[:3]:
        column.justify, column.min_width = "right", max(len(str(column.header)), 7)
    table.columns[3].no_wrap, table.columns[3].ratio, table.expand = True, 1, True
    for cluster in overview["clusters"]:
        name = cluster["name"]
        keywords = [word for word in cluster["keywords"] if word not in name][:_KEYWORDS]
        size, stability = f"{cluster['size']:,}", f"{cluster['stability']:.2f}"
        words = printable(f"{name}; {' '.join(keywords)}".removesuffix("; "))
        table.add_row(str(cluster["cluster"]), size, stability, words)
    plain_console().print(table)


def _show_rising(overview: Overview) -> None:
    say(*rising_summary(overview))
    if timeline := overview["timeline"]:
        periods = [period[2:] for period in timeline["periods"][-_PERIODS:]]
        unit = timeline["unit"]
        heading = worded(f"Topic by {unit}", f"各主题每{_CHINESE_UNITS[unit]}文档数")
        table = Table(heading, box=box.SIMPLE_HEAD, pad_edge=False)
        table.columns[0].no_wrap, table.columns[0].max_width = True, 22
        for period in periods:
            table.add_column(period, justify="right")
        for place, cluster in enumerate(overview["clusters"]):
            counts = (f"{row[place]:,}" for row in timeline["counts"][-_PERIODS:])
            table.add_row(printable(f"{cluster['cluster']} {cluster['name']}"), *counts)
        plain_console().print(table)


def _show_end(overview: Overview, out: Path) -> None:
    if hidden := overview["hidden"]:
        are = "document is" if hidden == 1 else "documents are"
        say(worded(f"{hidden:,} {are} hidden in all.", f"共隐藏 {hidden:,} 篇文档。"))
    say(*overview["edits"], worded("Report: ", "报告：") + str(out / "report.html"))


def _remarks(overview: Overview) -> Iterator[str]:
    size, count = overview["documents"], len(overview["clusters"])
    yield worded(
        f"{size:,} documents in {count} topic{'s' * (count != 1)}.",
        f"{size:,} 篇文档，{count} 个主题。",
    )
    if (curve := overview["k_curve"]) and overview["kind"] != "predict":
        others = worded(", ", "、").join(map(str, curve["runners_up"])) or worded("none", "无")
        verdict = (
            worded("The number of topics was chosen from the data", "主题数由数据确定")
            if curve["clear"]
            else worded("The number of topics is not clear from the data", "没有明显最优的主题数")
        )
        yield verdict + worded(
            f"; next best: {others}. Set it with --n-clusters.",
            f"；备选：{others}。可用 --n-clusters 指定。",
        )
    if count := overview["stories"]["count"]:
        size, kind = overview["stories"]["documents"], "story" if count == 1 else "stories, such as"
        yield worded(
            f"{size:,} documents are in {count:,} {kind}:",
            f"{size:,} 篇文档分属 {count:,} 个事件，其中最大的有：",
        )
        yield from (f"  {name[:70]} ({n:,})" for name, n in overview["stories"]["largest"])
    yield from _remarks_on_texts(overview)
    if confusion := overview["confusion"]:
        nmi, ari = f"NMI {confusion['nmi']:.3f}", f"ARI {confusion['ari']:.3f}"
        yield worded(f"Against your labels: {nmi}, {ari}.", f"与您的标签对照：{nmi}，{ari}。")


def _remarks_on_texts(overview: Overview) -> Iterator[str]:
    if count := overview["empty"]:
        yield worded(
            f"{count:,} had no usable text or no known word, and have cluster -1.",
            f"{count:,} 篇没有可用文本或已知词，其 cluster 为 -1。",
        )
    aside = overview["set_aside"]
    if count := aside["markup"]:
        yield worded(
            f"Markup was set aside in {count:,} documents.",
            f"{count:,} 篇文档中的 HTML 等标记未参与分析。",
        )
    if count := aside["boilerplate"]:
        yield worded(
            f"Boilerplate was set aside in {count:,} documents, such as:",
            f"{count:,} 篇文档中的套话未参与分析，例如：",
        )
        yield from (f"  {text[:40]}{'…' * (len(text) > 40)}" for text, _ in aside["notices"][:3])
    if scripts := overview["unjoined_scripts"]:
        yield worded(
            f"The texts are in {' and '.join(scripts)} script, and topics stay within a language. "
            "To join them, install the embeddings extra and give a multilingual --embedding-model.",
            f"文本使用了 {len(scripts)} 种文字，各语言的主题彼此分开。"
            "要合并，请安装 embeddings 扩展，并用 --embedding-model 指定多语言模型。",
        )
    if count := overview["reprints"]:
        yield worded(
            f"{count:,} repeat other documents, and did not count in the fit.",
            f"{count:,} 篇与其他文档重复，拟合时未计入。",
        )
    if count := overview["unfit"]:
        yield worded(
            f"{count:,} fit no topic well: their `fits` is false.",
            f"{count:,} 篇与各主题都不太相符，其 `fits` 为 false。",
        )
