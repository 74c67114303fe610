"""Add to the run's archive each file under `updates:`, and each refresh, that it has not had."""

from pathlib import Path

from amscluster.corpus.corpus_file import as_batch
from amscluster.corpus.options import ReadOptions
from amscluster.run.archive import Archive
from amscluster.run.folder import changing
from amscluster.run.inputs import add_batches, add_input, record_input, remembered_options
from amscluster.run.new_documents import BatchCounts
from amscluster.util.atomic import read_json, write_json
from amscluster.util.errors import InputError, printable


def run(
    inputs: Path,
    out: Path,
    output: Path,
    reading: ReadOptions,
    vectors: Path | None = None,
    site: str = "",
    configfile: Path = Path("config.yaml"),
) -> None:
    """`inputs` lists the `files` and the folders of `refreshes`, each with its digest.

    A bad file fails the job only after the others are safe, since tomorrow's may overwrite them.
    """
    listed, mistakes = read_json(inputs), []
    with changing(out, keep_outputs=True) as opened:
        archive, plain = opened.archive, ReadOptions(encoding=reading.encoding)
        archive.index.reading |= remembered_options(reading)
        for kind in ("files", "refreshes"):
            for name, digest in listed[kind].items():
                if digest in archive.index.received:
                    continue
                try:
                    if kind == "files":
                        counts = add_input(archive, Path(name), plain, vectors, shared_vectors=True)
                    else:
                        counts = _add_refresh(archive, Path(name), digest, site, configfile)
                except InputError as error:
                    mistakes.append(str(error))
                else:
                    print(*map(printable, counts.lines(name)), sep="\n")
    if mistakes:
        raise InputError("\n".join(mistakes))
    write_json(output, {"done": True})


def _add_refresh(
    archive: Archive, pages: Path, digest: str, site: str, config: Path
) -> BatchCounts:
    from amscluster_crawler.extract import extract_batch

    from amscluster.workflow.config import load_config

    batch = as_batch(extract_batch(site, load_config(config).crawl, pages))
    return record_input(archive, add_batches(archive, [batch], None), digest, pages)
