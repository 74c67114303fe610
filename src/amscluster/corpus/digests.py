"""Digests of users' files and of settings. Imported at each start of Snakemake, so kept light."""

import json
from pathlib import Path
from typing import Any

import xxhash

from amscluster.corpus.files import check_exists, source_files


def value_digest(value: Any) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def path_digest(path: Path) -> str:
    """A digest of a file's content, or of the names and content of a folder's documents."""
    check_exists(path)
    if not path.is_dir():
        return file_digest(path)
    files = source_files(path)
    return value_digest([(file.relative_to(path).as_posix(), file_digest(file)) for file in files])
