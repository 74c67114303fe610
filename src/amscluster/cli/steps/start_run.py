"""Begin the run in clusters/ with the corpus and a model, or fit a followed run again."""

from pathlib import Path

from amscluster.cli.fit_flags import FitFlags
from amscluster.corpus.corpus_file import corpus_batches
from amscluster.corpus.options import ReadOptions
from amscluster.run.folder import RunFolder, fitting
from amscluster.run.index import KINDS, Index, Origin
from amscluster.run.inputs import add_batches, remembered_options, start_from
from amscluster.run.model_folder import ARRAYS, DESCRIPTION, TOPICS, load_topics
from amscluster.run.pipeline import forget_results, note_first_part
from amscluster.run.store import Findings, part_file
from amscluster.topics.changes import TopicChanges
from amscluster.topics.settings import FitSettings
from amscluster.util.atomic import write_json


def run(
    corpus: Path,
    out: Path,
    name: str,
    reading: ReadOptions,
    flags: FitFlags,
    fit_digest: str,
    reading_digest: str,
    output: Path,
    store: Path | None = None,
    site: str | None = None,
    vectors: Path | None = None,
) -> None:
    """`store` has the fit that earlier jobs made of the corpus. Without it, this job fits."""
    with fitting(out, keep_outputs=True) as (opened, edits):
        archive, batches = opened.archive, corpus_batches(corpus)
        if archive.index.is_followed:
            add_batches(archive, [*batches], vectors, for_refit=True)
        else:
            origin = Origin("cluster", name, site == "sample", by_workflow=True)
            start_from(archive, batches, vectors, Index(origin, remembered_options(reading)))
        if store and not archive.index.is_followed:
            _adopt_fit(opened, store, flags.read())
        else:
            from amscluster.run.fitting import fit_folder  # the other way needs no Numba

            stored = fit_folder(opened, flags.read(), edits)
            edits.apply(stored, opened.model, opened.staging, [])  # while their topics are known
        archive.index.config = {"fit": fit_digest, "reading": reading_digest}
        archive.save_index()
    write_json(output, {"done": True})


def _adopt_fit(opened: RunFolder, store: Path, settings: FitSettings) -> None:
    """Take over the model and the results that the workflow's jobs made of the archive's batch."""
    archive, findings = opened.archive, Findings()
    archive.index.fitting = settings.remembered()
    forget_results(archive)
    model = (f"model/{name}" for name in (DESCRIPTION, ARRAYS, TOPICS))
    for name in (*model, *(part_file(kind, 0) for kind in KINDS)):
        opened.storage.link(name, store / name)
    note_first_part(opened.storage, findings, TopicChanges(load_topics(opened.model)))
    findings.write(opened.storage)
