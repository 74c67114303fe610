"""What the rules ask of the config: paths, flags and resources."""

import copy
import math
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from amscluster_crawler.storage.folder import sealed_batches, segments

from amscluster.corpus.digests import value_digest
from amscluster.run.migrate.formats import stored_index
from amscluster.topics.settings import resolve_model
from amscluster.workflow.config import MAIN, Config, load_config, read_config
from amscluster.workflow.digests import PACKAGES
from amscluster.workflow.messages import plain_errors
from amscluster.workflow.paths import GridPaths
from amscluster.workflow.source import TABLES, Source, named_tables, update_files, user_file

_BASE, _IN_WINDOW, _IN_CORPUS = 1500, 0.004, 0.0001  # megabytes, and those for each document
_SHARD_BYTES = 100_000_000
_MAX_THREADS = 4
_WORD_LISTS = ("dictionary", "stop_words")
_FILES = (*_WORD_LISTS, "vectors", "categories")


@plain_errors()
def config_file(beside_snakefile: object) -> str:
    """The working folder's config.yaml, if it sets anything, or else the workflow's own."""
    own = Path("config.yaml")
    return str(own if own.exists() and read_config(own) else Path(str(beside_snakefile)) / own)


class Plan:
    @plain_errors()
    def __init__(self, workflow: Any, settings: Mapping[str, Any]) -> None:
        self.config = load_config(settings)
        self.source = Source(self.config)
        self.out, self.tables_out = self.source.folder.as_posix(), TABLES.as_posix()
        self.corpus = f"{self.out}/corpus.parquet"
        self.shards = range(self.config.shards or 1 + self.source.size // _SHARD_BYTES)
        self.tables = named_tables(self.config.tables)
        self.clusters = self.source.folder / "clusters"
        self.index = stored_index(self.clusters)
        received = self.index.received.values() if self.index else ()
        self.updates = update_files(self.config.updates, set(received))
        sealed = sealed_batches(self.source.folder / "pages") if self.source.site else []
        # Each one's folder, and a digest of its files' names, which are unique.
        self.refreshes = {
            batch.as_posix(): value_digest([batch.name, *(file.name for file in segments(batch))])
            for batch in sealed
        }
        self.files = {key: user_file(key, getattr(self.config, key)) for key in _FILES}
        self.files["source"] = None if self.source.site else self.source.path
        methods = workflow.deployment_settings.deployment_method
        self._in_conda = any(method.name == "CONDA" for method in methods)
        self._workflow = workflow
        self.grid = GridPaths(self.config, self.out)
        self.variants: dict[str, Plan] = {}
        for name, config in self.config.variants().items():
            self.variants[name] = self._variant(name, config)

    @property
    def runs_jobs(self) -> bool:
        """False for a dry run, --dag and the like. It is known only once the Snakefile is read."""
        return bool(self._workflow.execution_settings) and not self._workflow.output_settings.dryrun

    def note(self, name: str) -> str:
        """The path of a file that a run writes for its jobs. No other call may disturb those."""
        kind = "run" if self.runs_jobs else "dry-run"
        return f".snakemake/amscluster/{kind}/{self.source.name}/{name}"

    @property
    def compared(self) -> dict[str, "Plan"]:
        """The variants, after the main study unless one of them is the same."""
        is_named = any(each.config.agrees_with(self.config) for each in self.variants.values())
        return self.variants if is_named else {MAIN: self, **self.variants}

    def _variant(self, name: str, config: Config) -> "Plan":
        plan = copy.copy(self)
        plan.config, plan.out = config, f"{self.out}/compare/{name}"
        plan.files = self.files | {key: user_file(key, getattr(config, key)) for key in _WORD_LISTS}
        earlier = [each.grid for each in (self, *self.variants.values())]
        plan.grid = GridPaths(config, plan.out, earlier)
        return plan

    def flags(self, *keys: str) -> tuple[str, ...]:
        """--name=value for each of these settings that has a value."""
        values = vars(self.config) | self.files
        values["embedding_model"] = resolve_model(self.config.embedding_model)
        values["only_categories"] = int(self.config.only_categories) or None
        if self.config.learn_from and self.config.learn_from == self.config.label_column:
            values["learn_from"] = "label"  # as corpus.parquet calls it
        return tuple(f"--{k.replace('_', '-')}={values[k]}" for k in keys if values[k] is not None)

    # Params that take `input` are not tracked, and these play no part in any result.

    def command(self, wildcards: Any, input: Any) -> list[str]:
        python = [sys.executable]
        if self._in_conda:  # the job's environment has the dependencies, and borrows our code
            python = ["env", f"PYTHONPATH={_linked_packages()}", "python"]
        return [*python, "-P", "-m", "amscluster"]

    def seen_flag(self, wildcards: Any, input: Any) -> str:
        return f"--as-seen={self.note('seen.json')}"

    def source_flags(self, wildcards: Any, input: Any) -> list[str]:
        """A source counts by its content, and not by where it is."""
        if not self.source.site:
            return [*self.flags("source"), self.seen_flag(wildcards, input)]
        return [*self.site_flags(wildcards, input), f"--pages={self.out}/pages"]

    def site_flags(self, wildcards: Any, input: Any) -> list[str]:
        return [f"--site={self.source.site}", f"--configfile={self.note('config.json')}"]

    def threads(self, is_heavy: bool = False) -> int:
        """Within one shard's size much of a job is imports, so jobs run best side by side."""
        return _MAX_THREADS if is_heavy or self.source.size > _SHARD_BYTES else 1

    def need(
        self, base: int, per_mb: float = 0, sharded: bool = False, most: float = math.inf
    ) -> Callable[..., int]:
        """Megabytes or minutes that follow the megabytes of text, and double at each retry."""
        megabytes = self.source.size / 1e6 / (len(self.shards) if sharded else 1)
        first = math.ceil(min(base + per_mb * megabytes, most))
        return lambda wildcards, attempt: first * 2 ** (attempt - 1)


def _linked_packages() -> Path:
    """A folder with links to our packages alone. They may lie among another Python's libraries."""
    targets = {name: str(package) for name, package in PACKAGES.items()}
    folder = Path(".snakemake/amscluster/code", value_digest(targets)[:8]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in targets.items():
        with suppress(FileExistsError):
            (folder / name).symlink_to(target, target_is_directory=True)
    return folder


def story_memory(wildcards: Any, input: Any, attempt: int) -> int:
    """The megabytes of a job that holds a window of the story search, which follow the dates.

    Snakemake asks again once the corpus exists. They double at each retry.
    """
    # Snakemake knows a missing input by its name, which a Path would respell on Windows.
    written = os.stat(input.corpus).st_mtime_ns  # noqa: PTH116
    return _megabytes(str(input.corpus), written) << (attempt - 1)


@cache
def _megabytes(corpus: str, written: int) -> int:
    from amscluster.stories.days import day_numbers
    from amscluster.stories.windows import windows
    from amscluster.util.parquet_files import read_table

    days = day_numbers(read_table(Path(corpus), ["date"])["date"])
    largest = max(len(window.rows(days)) for window in windows(days))
    return math.ceil(_BASE + _IN_WINDOW * largest + _IN_CORPUS * len(days))
