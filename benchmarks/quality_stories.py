"""B-cubed F1 of the stories, in one run and in ten batches, over three orders of the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import data_folder

from amscluster.stories.days import day_numbers
from amscluster.stories.history import History
from amscluster.stories.search import find_stories
from amscluster.text.options import TextOptions
from amscluster.topics.counting import count_piece, draw_sample, learn_cleaner
from amscluster.topics.documents import pieces
from amscluster.topics.settings import SAMPLE_SIZE
from amscluster.util.progress import SILENT

Rows = list[dict[str, Any]]
SEEDS = range(3)


def read(name: str) -> Rows:
    return pq.read_table(data_folder() / f"{name}.parquet").to_pylist()


def headlines(rows: Rows, column: str = "text") -> Rows:
    return [{"text": row[column].split("\n")[0], "story": row.get("story")} for row in rows]


def mixtures() -> Iterator[tuple[str, Rows]]:
    zh, en, aggregator = (read(f"stories/{n}") for n in ("events_zh", "events_en", "aggregator"))
    yield from {"events_zh": zh, "events_en": en, "aggregator": aggregator}.items()
    zh, en = ([row for row in rows if row["story"]] for rows in (zh, en))
    bbc = headlines(read("corpora/bbc5"))
    yield "a sixth of aggregator among bbc5's headlines", aggregator[::6] + bbc
    others = read("corpora/headlines10")[::3]
    yield "events_zh's titles among a third of headlines10", headlines(zh, "title") + others
    yield "events_zh's events among sogou9", zh + read("corpora/sogou9")
    yield "events_zh's events alone, without titles", [row | {"title": ""} for row in zh]
    yield "a third of events_en's events among bbc5", en[::3] + read("corpora/bbc5")
    # No setting was chosen on the last two.
    yield "events_en's titles among bbc5's headlines", headlines(en, "title") + bbc
    yield "events_zh's titles among nlpcc18", headlines(zh, "title") + read("corpora/nlpcc18")


def b_cubed(truth: list[str | None], stories: np.ndarray) -> float:
    """Over the documents with a true story. A document in no story stands alone."""
    stories = np.where(stories < 0, len(stories) + np.arange(len(stories)), stories)
    judged = np.flatnonzero([story is not None for story in truth])
    true = np.unique([truth[row] for row in judged], return_inverse=True)[1]
    _, cell, counts = np.unique(stories[judged] * len(true) + true, False, True, True)
    precision = np.mean(counts[cell] / np.bincount(stories)[stories[judged]])
    recall = np.mean(counts[cell] / np.bincount(true)[true])
    return float(2 * precision * recall / (precision + recall))


def scores(rows: Rows) -> Iterator[float]:
    table = pa.table({name: [row.get(name) or "" for row in rows] for name in ("title", "text")})
    sample = draw_sample([table], SAMPLE_SIZE, 0, SILENT)
    cleaner = learn_cleaner(sample, TextOptions())
    signed = pa.concat_tables(count_piece(cleaner, piece)[0] for piece in pieces([table], 0))
    dates = pa.chunked_array([[row.get("date") for row in rows]], pa.string()).cast(pa.date32())
    days = day_numbers(dates)
    for batches in (1, 10):
        found = []
        for seed in SEEDS:
            order = np.random.default_rng(seed).permutation(len(rows))
            order = order[np.argsort([rows[n].get("date", "") for n in order], kind="stable")]
            parts: list[pa.Table] = []
            for batch in np.array_split(order, batches):
                history = History(parts)
                parts = [*parts, find_stories(signed.take(batch), days[batch], history).part]
            found.append(b_cubed([rows[n].get("story") for n in order], History(parts).stories))
        yield float(np.mean(found))


if __name__ == "__main__":
    print("| | One run | Ten batches |\n| --- | --- | --- |")
    for name, rows in mixtures():
        print(f"| {name} |", *(f"{score:.3f} |" for score in scores(rows)), flush=True)
