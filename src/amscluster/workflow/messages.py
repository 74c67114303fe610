"""A user's mistake, as one message on the console."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from amscluster.util.errors import MISTAKES, describe_failure


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would show it as a fault in the Snakefile."""
    try:
        yield
    except MISTAKES as error:
        sys.exit(f"amscluster: {describe_failure(error)}")
    except KeyboardInterrupt:
        sys.exit(130)


def show_errors(folders: Iterable[str], since: float) -> None:
    """Repeat the failed jobs' messages, below Snakemake's own account and once each."""
    logs = [log for folder in folders for log in Path(folder).glob("logs/**/*.log")]
    texts = (log.read_bytes() for log in logs if log.stat().st_mtime >= since)
    for message in sorted({text.partition(b"\namscluster: ")[2] for text in texts} - {b""}):
        print(f"\namscluster: {message.decode(errors='replace')}", file=sys.stderr)
