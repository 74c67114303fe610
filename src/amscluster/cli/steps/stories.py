"""Search one shard of the corpus's windows of time for stories."""

from functools import partial
from pathlib import Path

from amscluster.run.model_folder import load_options
from amscluster.run.story_search import search_windows
from amscluster.util.parquet_files import count_rows, read_table, take_across, write_tables


def run(
    corpus: Path, assigned: list[Path], model: Path, output: Path, shard: int = 0, shards: int = 1
) -> None:
    dates = read_table(corpus, ["date"])["date"]
    take = partial(take_across, assigned, [count_rows(path) for path in assigned])
    write_tables(output, search_windows(dates, take, load_options(model), shard, shards))
