"""The files that the grid's jobs take from each other."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from amscluster.cluster.options import RUNS_PER_BLOCK
from amscluster.study.grid import Grid
from amscluster.workflow.config import WORDS, Config


class GridPaths:
    """A variant takes each file from the first study that makes it with the same settings."""

    def __init__(self, config: Config, out: str, earlier: Sequence["GridPaths"] = ()) -> None:
        self._config, self._out, self._studies = config, out, (*earlier, self)
        self.labels = f"{self._studies[0]._out}/matrices/classes.parquet"
        self.weights = f"{self._maker(WORDS)}/matrices/tfidf.parquet"

    def classes(self, wildcards: Any) -> list[str]:
        """The classes that a selector reads."""
        if wildcards.selector == "tfidf":
            return []
        if self._config.selector_labels == "given":
            return [self.labels]
        return [f"{self._maker((*WORDS, 'seed', 'sample_size'))}/matrices/inferred.parquet"]

    def embedding(self, wildcards: Any) -> str:
        return f"{self._matrices(wildcards.selector)}/embedding.parquet"

    def blocks(self, wildcards: Any) -> list[str]:
        """The files of runs that an ensemble draws on, or that come before a block."""
        if "block" in wildcards.keys():  # noqa: SIM118, since `in` looks among the values
            count = int(wildcards.block)
        else:
            count = math.ceil(int(wildcards.t) / len(self._config.metrics) / RUNS_PER_BLOCK)
        start = f"{self._runs(wildcards.selector)}/repeat{wildcards.get('repeat', '0')}"
        return [f"{start}-block{block}.parquet" for block in range(count)]

    def pairs(self, wildcards: Any) -> str:
        """The last block's counts of shared pairs, which cover the blocks before it."""
        return self.blocks(wildcards)[-1].removesuffix(".parquet") + "-pairs.parquet"

    def files(self) -> Grid:
        config = self._config
        cells = product(config.selectors, sorted(config.ensemble_sizes), range(config.repeats))
        folders = [each(name) for name in config.selectors for each in (self._matrices, self._runs)]
        return Grid([self._cell(*each) for each in cells], folders, config.metrics)

    def upstream(self, *more: str) -> dict[str, Any]:
        """A variant's settings before a rule: changed, they may lead it to another's older file."""
        keys = {*WORDS, "n_terms", "isomap", "seed", "selector_labels", "sample_size", *more}
        return self._config.model_dump(include=keys) if len(self._studies) > 1 else {}

    def _matrices(self, selector: str) -> str:
        maker = self._maker(self._embedding_keys(selector), lambda c: selector in c.selectors)
        return f"{maker}/matrices/{selector}"

    def _runs(self, selector: str) -> str:
        maker = self._maker(
            (*self._embedding_keys(selector), "optimiser"),
            lambda c: selector in c.selectors and set(self._config.metrics) <= set(c.metrics),
        )
        return f"{maker}/runs/{selector}"

    def _cell(self, selector: str, size: int, repeat: int) -> str:
        maker = self._maker(
            (*self._embedding_keys(selector), "optimiser", "metrics"),
            lambda c: selector in c.selectors and size in c.ensemble_sizes and repeat < c.repeats,
        )
        return f"{maker}/runs/{selector}/T{size}{f'-repeat{repeat}' if repeat else ''}.json"

    def _embedding_keys(self, selector: str) -> tuple[str, ...]:
        keys = (*WORDS, "n_terms", "isomap", "seed")
        if selector == "tfidf":
            return keys
        is_inferred = self._config.selector_labels == "inferred"
        return (*keys, "selector_labels", *(["sample_size"] if is_inferred else []))

    def _maker(self, keys: Sequence[str], makes: Callable[[Config], bool] = lambda _: True) -> str:
        return next(
            study._out
            for study in self._studies
            if makes(study._config) and study._config.agrees_with(self._config, keys)
        )
