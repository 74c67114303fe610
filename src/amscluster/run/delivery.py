"""The last stage of a first part, whether one process assigned its documents or many."""

from collections.abc import Iterable

import pyarrow as pa

from amscluster.run.store import Run
from amscluster.stories.windows import Joiner
from amscluster.text.options import TextOptions
from amscluster.topics.changes import TopicChanges, apply_steps
from amscluster.util.progress import SILENT, Progress


def deliver(
    run: Run,
    assigned: Iterable[pa.Table],
    topics: TopicChanges,
    options: TextOptions,
    progress: Progress = SILENT,
    searched: Iterable[pa.Table] | None = None,
) -> None:
    """`searched` has the windows of the story search, if that has been done."""
    (part,) = run.parts
    progress.start("Assigning", part.size)
    part.write(
        "assigned", (apply_steps(each, topics.steps) for each in progress.counting(assigned))
    )
    part.keep(topics)
    progress.start("Finding stories")
    if searched is None:
        from amscluster.run.story_search import search_run  # joining them needs no Numba

        searched = search_run(run, options)
    joiner = Joiner(part.size)
    part.write("stories", map(joiner.entries, searched))
    part.write("headlines", [joiner.headlines()])
