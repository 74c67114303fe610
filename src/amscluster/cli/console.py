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
from amscluster.util.progress import Progress

_KEYWORDS = 5
_PERIODS = 5


class _Bars(Progress):
    def __init__(self, bars: rich.progress.Progress) -> None:
        self._bars = bars

    def start(self, step: str, total: int | None = None) -> None:
        for task in self._bars.tasks[-1:]:
            done = task.completed or 1
            self._bars.update(task.id, total=done, completed=done)
        self._bars.add_task(step, total=total)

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
        say("Nothing was added.")
    _show_end(overview, out)


def _show_topics(overview: Overview) -> None:
    table = Table("Topic", "Size", "Stability", "Name; keywords", box=box.SIMPLE_HEAD)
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
        table = Table(f"Topic by {timeline['unit']}", box=box.SIMPLE_HEAD, pad_edge=False)
        table.columns[0].no_wrap, table.columns[0].max_width = True, 22
        for period in periods:
            table.add_column(period, justify="right")
        for place, cluster in enumerate(overview["clusters"]):
            counts = (f"{row[place]:,}" for row in timeline["counts"][-_PERIODS:])
            table.add_row(printable(f"{cluster['cluster']} {cluster['name']}"), *counts)
        plain_console().print(table)


def _show_end(overview: Overview, out: Path) -> None:
    if hidden := overview["hidden"]:
        say(f"{hidden:,} {'document is' if hidden == 1 else 'documents are'} hidden in all.")
    say(*overview["edits"], f"Report: {out / 'report.html'}")


def _remarks(overview: Overview) -> Iterator[str]:
    count = len(overview["clusters"])
    yield (
        f"{overview['documents']:,} documents in {count} topic{'s' * (count != 1)}. "
        "Of several similar clusterings, AMS kept the most typical."
    )
    if (curve := overview["k_curve"]) and overview["kind"] != "predict":
        others = ", ".join(map(str, curve["runners_up"])) or "none"
        verdict = "was chosen from the data" if curve["clear"] else "is not clear from the data"
        yield f"The number of topics {verdict}; next best: {others}. Set it with --n-clusters."
    if (stories := overview["stories"])["count"]:
        kind = "story" if stories["count"] == 1 else "stories, such as"
        yield f"{stories['documents']:,} documents are in {stories['count']:,} {kind}:"
        yield from (f"  {name[:70]} ({size:,})" for name, size in stories["largest"])
    if overview["empty"]:
        yield f"{overview['empty']:,} had no usable text or no known word, and have cluster -1."
    aside = overview["set_aside"]
    if aside["markup"]:
        yield f"Markup was set aside in {aside['markup']:,} documents."
    if aside["boilerplate"]:
        yield f"Boilerplate was set aside in {aside['boilerplate']:,} documents, such as:"
        yield from (f"  {text[:40]}{'…' * (len(text) > 40)}" for text, _ in aside["notices"][:3])
    if scripts := overview["unjoined_scripts"]:
        yield (
            f"The texts are in {' and '.join(scripts)} script, and topics stay within a language. "
            "To join them, install the embeddings extra and give a multilingual --embedding-model."
        )
    if overview["reprints"]:
        yield f"{overview['reprints']:,} repeat other documents, and did not count in the fit."
    if overview["unfit"]:
        yield f"{overview['unfit']:,} fit no topic well: their `fits` is false."
    if confusion := overview["confusion"]:
        yield f"Against your labels: NMI {confusion['nmi']:.3f}, ARI {confusion['ari']:.3f}."
