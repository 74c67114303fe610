"""The log in which readers say which columns they used (INFO) and what they skipped (WARNING)."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("amscluster.reading")


@contextmanager
def quietly() -> Iterator[None]:
    """Drop this thread's messages, while it looks into a file that is also read in earnest."""
    thread = threading.get_ident()

    def is_from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    log.addFilter(is_from_elsewhere)
    try:
        yield
    finally:
        log.removeFilter(is_from_elsewhere)
