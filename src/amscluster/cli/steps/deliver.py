"""Store the corpus and its shards' assignments as the first part of a run, with its stories."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from amscluster.corpus.corpus_file import corpus_batches
from amscluster.run.delivery import deliver
from amscluster.run.model_folder import load_amendments, load_options
from amscluster.run.parts import FilePart
from amscluster.run.source import as_documents
from amscluster.run.store import Origin, Run
from amscluster.stories.windows import as_windows
from amscluster.util.parquet_files import read_tables


def run(
    corpus: Path,
    assigned: list[Path],
    store: Path,
    searched: Sequence[Path] = (),
    vectors: Path | None = None,
) -> None:
    part, model = FilePart(store), store / "model"
    part.write("documents", as_documents(corpus_batches(corpus), vectors))
    deliver(
        Run([part], Origin("cluster", "")),
        chain.from_iterable(map(read_tables, assigned)),
        load_amendments(model),
        load_options(model),
        searched=as_windows(chain.from_iterable(map(read_tables, searched))) if searched else None,
    )
