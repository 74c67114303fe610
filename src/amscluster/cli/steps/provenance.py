"""Record what the results were made from."""

import json
import platform
from pathlib import Path

from amscluster.corpus.digests import file_digest
from amscluster.util.atomic import write_json


def run(settings: Path, corpus: Path, output: Path, crawled: Path | None = None) -> None:
    used = json.loads(settings.read_bytes())
    digests = {
        key: used[key]
        for key in ("dictionary", "stop_words", "vectors", "source", "tables", "updates")
    }
    if crawled:
        digests["source"] = json.loads(crawled.read_bytes())["pages"]
    record = {
        "format": 1,
        "seed": used["config"]["seed"],
        "config": used["config"],
        "crawl": used["crawl"],
        "versions": {"python": platform.python_version(), **used["versions"]},
        "digests": digests | {"corpus": file_digest(corpus)},
    }
    write_json(output, record, indent=1)
