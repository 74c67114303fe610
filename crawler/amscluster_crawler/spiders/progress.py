"""A crawl's progress on stderr: bars on a terminal, an occasional line elsewhere."""

import asyncio
import sys
from collections.abc import Mapping, Sequence

_SECONDS_BETWEEN_LINES = 30


async def show_progress(categories: Sequence[str], kept: Mapping[str, int], quota: int) -> None:
    """Follow the counts in `kept` until cancelled."""
    if sys.stderr.isatty():
        await _show_bars(categories, kept, quota)
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_LINES)
        counts = ", ".join(f"{name} {min(kept[name], quota)}/{quota}" for name in categories)
        print(f"Crawling: {counts}", file=sys.stderr, flush=True)


async def _show_bars(categories: Sequence[str], kept: Mapping[str, int], quota: int) -> None:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, auto_refresh=False) as bars:
        tasks = {
            name: bars.add_task(name, total=quota, completed=min(kept[name], quota))
            for name in categories
        }

        def update() -> None:
            for name, task in tasks.items():
                bars.update(task, completed=min(kept[name], quota))
            bars.refresh()

        try:
            while True:
                await asyncio.sleep(0.25)
                update()
        finally:
            update()
