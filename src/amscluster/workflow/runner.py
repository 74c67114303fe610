"""What every rule calls: runs the job that standard input describes, and writes its receipt."""

import fcntl
import json
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from amscluster.errors import InputError, describe_failure
from amscluster.startup import import_arrow_without_pandas, prepare_process
from amscluster.workflow.job import Job
from amscluster.workflow.receipts import Receipt, noted_digest

# These write no table, and are spared Arrow's import.
_WITHOUT_ARROW = {"provenance", "cluster_report", "crawl"}


def main() -> None:
    prepare_process()
    described = json.load(sys.stdin)
    for side in ("inputs", "outputs"):
        described[side] = {name: [*map(Path, paths)] for name, paths in described[side].items()}
    job = Job(**described | {"folder": Path(described["folder"])})
    receipt = Receipt(job.folder, job.name)
    try:
        _start_log(Path(sys.argv[1]))
        _run(job, receipt)
    except (InputError, OSError, MemoryError) as error:
        logging.exception("The job failed.")
        # The workflow shows this last, below Snakemake's own account, and once for all jobs.
        try:
            receipt.file("error").write_text(describe_failure(error), "utf-8")
        except OSError:
            sys.exit(f"amscluster: {describe_failure(error)}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    # Tearing down Numba and the rest can take longer than the job did.
    logging.shutdown()
    sys.stderr.flush()
    os._exit(0)


def _start_log(path: Path) -> None:
    path.write_bytes(b"")
    form = "%(asctime)s %(name)s %(message)s"
    logging.basicConfig(filename=path, encoding="utf-8", level=logging.INFO, format=form)
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    console.setFormatter(logging.Formatter("amscluster: %(message)s"))
    logging.getLogger("amscluster").addHandler(console)


def _run(job: Job, receipt: Receipt) -> None:
    outputs = [path for paths in job.outputs.values() for path in paths]
    receipt.file().parent.mkdir(parents=True, exist_ok=True)
    with receipt.file("lock").open("w") as lock:
        # After kill -9 the same job may live on as an orphan; it must not finish after us.
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        receipt.discard(sparing=outputs)
        for output in outputs:
            for scratch in output.parent.glob(f".{output.stem}.*.partial{output.suffix}"):
                scratch.unlink()
        inputs = {p.as_posix(): noted_digest(p) for paths in job.inputs.values() for p in paths}
        logging.info("%s with %s", job.name, job.settings)
        if job.rule not in _WITHOUT_ARROW:
            import_arrow_without_pandas()
        import_module(f"amscluster.workflow.steps.{job.rule}").run(job)
        receipt.write(job.settings, job.unused, inputs, outputs)
        logging.info("Done.")


if __name__ == "__main__":
    main()
