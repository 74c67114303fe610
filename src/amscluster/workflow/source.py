"""The workflow's source of documents, and the results folder that belongs to it."""

import glob
import json
import logging
import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from amscluster.corpus.files import source_files
from amscluster.run.index import SOURCE_RECORD
from amscluster.study.tables.options import BUILT_IN
from amscluster.util.atomic import write_json
from amscluster.util.errors import InputError
from amscluster.workflow.config import Config

RESULTS = Path("results")
TABLES = RESULTS / "tables"
_BYTES_AN_ARTICLE = 5000
_UNFIT_FOR_A_NAME = re.compile(r"^\.|[/\\{}\x00-\x1f]")


class Source:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.site = config.source if config.source in config.crawl.site_names() else None
        self.path = Path(config.source).expanduser()
        if not self.site and not self.path.exists():
            raise InputError(
                f"source: {config.source} does not exist, and is not one of the sites "
                f"{', '.join(config.crawl.site_names())}."
            )
        self.name = config.name or _UNFIT_FOR_A_NAME.sub("_", self.site or self._stem())
        if self.name.lower() == TABLES.name or _UNFIT_FOR_A_NAME.search(self.name):
            raise InputError(
                f"The results cannot go in a folder called {self.name!r}. "
                "Set `name` to a plain folder name other than tables."
            )
        self.folder = RESULTS / self.name
        self.is_folder = not self.site and self.path.is_dir()
        if self.is_folder and self.folder.resolve().is_relative_to(self.path.resolve()):
            raise InputError(
                f"source: {config.source} holds {self.folder}, so results would be read as "
                "documents. Keep the documents in a folder of their own."
            )

    @cached_property
    def size(self) -> int:
        """Roughly the bytes of text."""
        if self.site:
            crawl = self._config.crawl
            return crawl.quota(self.site) * len(crawl.site(self.site).listings) * _BYTES_AN_ARTICLE
        packed = {".parquet", ".pq", ".gz", ".xlsx"}
        return sum(f.stat().st_size * (3 if f.suffix.lower() in packed else 1) for f in self._files)

    def starts_labelled(self, reading: dict[str, Any]) -> bool:
        from amscluster.corpus.options import ReadOptions
        from amscluster.corpus.read import read_batches

        logging.disable()  # the job that reads it all says what there is to say
        try:
            batches = read_batches(self.path, ReadOptions(**reading), shards=len(self._files) or 1)
            first = next(batches, None)
        finally:
            logging.disable(logging.NOTSET)
        return bool(first and first.documents["label"].null_count < len(first.documents))

    def is_recorded(self) -> bool:
        return (self.folder / SOURCE_RECORD).exists()

    def check_folder(self, digest: str | None) -> None:
        """Refuse a results folder that another source filled. A moved or edited one is the same."""
        if not self.is_recorded():
            return
        try:
            recorded = dict(json.loads((self.folder / SOURCE_RECORD).read_bytes())["source"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.folder / SOURCE_RECORD}, which says whose results these are, is damaged. "
                "Delete it if they are this source's; if not, set `name`."
            ) from None
        if not any(recorded.get(key) == value for key, value in self._identity(digest).items()):
            raise InputError(
                f"{self.folder} holds the results of another source, "
                f"{recorded.get('site') or recorded.get('relative')}. "
                "Set `name` to give this one a folder of its own."
            )

    def record(self, digest: str | None) -> None:
        write_json(self.folder / SOURCE_RECORD, {"format": 1, "source": self._identity(digest)})

    @cached_property
    def _files(self) -> list[Path]:
        return source_files(self.path)

    def _stem(self) -> str:
        path = Path(os.path.abspath(self.path))  # noqa: PTH100, since a link keeps its own name
        return path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem

    def _identity(self, digest: str | None) -> dict[str, Any]:
        if self.site:
            return {"site": self.site}
        return {"relative": str(self.path), "absolute": str(self.path.resolve()), "digest": digest}


def user_file(key: str, value: str | None) -> Path | None:
    if value is not None and not Path(value).expanduser().is_file():
        raise InputError(f"{key}: {value} does not exist, or is not a file.")
    return Path(value).expanduser() if value else None


def update_files(patterns: list[str], received: Collection[str]) -> list[Path]:
    """In the order given, and by name within a glob, which may match nothing yet.

    A file may be gone if one of its name is among those that the run has `received`.
    """
    files = []
    for pattern in patterns:
        path = Path(pattern).expanduser()
        if not path.exists() and glob.escape(pattern) == pattern and path.name not in received:
            raise InputError(f"updates: {pattern} does not exist.")
        found = [path] if path.exists() else map(Path, sorted(glob.glob(str(path))))  # noqa: PTH207
        files += [file for file in found if not file.name.startswith("~$")]  # Excel's lock files
    return list(dict.fromkeys(files))


def named_tables(tables: list[str]) -> dict[str, Any]:
    """Each built-in table or file, under a name that is fit for a file."""
    named: dict[str, Any] = {}
    key = f"tables (built in: {', '.join(BUILT_IN)})"
    for given in tables:
        table = given.lower() if given.lower() in BUILT_IN else user_file(key, given)
        name = "".join(c if c.isalnum() else "_" for c in Path(str(table)).stem)
        if named.setdefault(name, table) != table:
            raise InputError(f"tables: {named[name]} and {table} need different file names.")
    return named
