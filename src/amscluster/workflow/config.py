"""The workflow's settings: a closed schema, with the defaults that config.yaml shows."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from amscluster_crawler.config import CrawlConfig, overlay
from amscluster_crawler.credentials import hide
from amscluster_crawler.sample.articles import NAME as SAMPLE
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from amscluster.cluster.options import METRICS, OPTIMISERS
from amscluster.corpus.options import ReadOptions
from amscluster.text.options import SEGMENTERS, SELECTORS
from amscluster.topics.settings import MAX_CLUSTERS, MAX_SEED, SAMPLE_SIZE
from amscluster.util.errors import InputError
from amscluster.util.language import LANGUAGES

READING = tuple(each.name for each in fields(ReadOptions))
WORDS = ("segmenter", "dictionary", "stop_words")
FITTING = (
    *("n_clusters", "seed", "sample_size", "embedding_model", "embedding_prompt"),
    *("learn_from", "categories", "only_categories"),
)
# What a variant may change.
VARIABLE = (
    *("selectors", "metrics", "ensemble_sizes", "repeats", "n_terms", "selector_labels"),
    *("isomap", "optimiser", "seed", "sample_size", *WORDS),
)
MAIN = "main"  # among the variants, the study with no changes
_MAX_BYTES = _MAX_VALUES = 1_000_000
_MAX_VARIANTS = 50
_TERMS = 2000
_SAMPLE_TERMS = 400  # it has under 2,000 words, so every selector would keep them all
_FOLDER_NAME = re.compile(r"\w([\w .=+-]{0,38}[\w+])?")


def _choice(kind: str, names: tuple[str, ...]) -> BeforeValidator:
    def check(value: Any) -> str:
        if (name := str(value).strip().lower()) not in names:
            raise ValueError(f"unknown {kind} {value!r}; choose from {', '.join(names)}")
        return name

    return BeforeValidator(check)


def _as_list(value: Any) -> Any:
    """--config selectors=chi,ig is a string, and ensemble_sizes=40 a number."""
    if isinstance(value, str | int):
        return re.split(r"\s*[,，]\s*", str(value).strip())
    return [] if value is None else value


def _unless(*words: str) -> BeforeValidator:
    return BeforeValidator(lambda value: None if str(value).strip().lower() in words else value)


Mapped = BeforeValidator(lambda value: value or {})
Listed = BeforeValidator(_as_list)
Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))
OptionalText = Annotated[str | None, _unless("", "null", "none")]
Auto = _unless("auto")


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class IsomapConfig(_Closed):
    neighbors: int = Field(default=30, ge=1, le=1000)
    dimensions: int = Field(default=20, ge=2, le=1000)


class Config(_Closed):
    source: str = Field(default="sample", min_length=1)
    name: OptionalText = None
    updates: Annotated[list[str], Listed] = []
    n_clusters: Annotated[int | None, Field(ge=1, le=MAX_CLUSTERS), Auto] = None
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    repeats: int = Field(default=1, ge=1, le=1000)
    selectors: Annotated[
        list[Annotated[str, _choice("selector", SELECTORS)]], Field(min_length=1), Listed, Distinct
    ] = list(SELECTORS)
    metrics: Annotated[
        list[Annotated[str, _choice("metric", METRICS)]], Field(min_length=1), Listed, Distinct
    ] = list(METRICS)
    ensemble_sizes: Annotated[
        list[Annotated[int, Field(ge=1, le=2000)]], Field(min_length=1), Listed, Distinct
    ] = [40, 80, 120, 160, 200]
    n_terms: int = Field(default=_TERMS, ge=1)
    selector_labels: Annotated[Literal["given", "inferred"], BeforeValidator(str)] = "given"
    isomap: IsomapConfig = IsomapConfig()
    optimiser: Annotated[str, _choice("optimiser", OPTIMISERS)] = "random"
    compare: Annotated[
        dict[str, Annotated[dict[str, Any], Mapped]], Field(max_length=_MAX_VARIANTS), Mapped
    ] = {}
    figure_language: Annotated[str, _choice("language", LANGUAGES)] = LANGUAGES[0]
    tables: Annotated[list[str], Listed, Distinct] = ["iris", "wine", "yeast"]
    text_column: OptionalText = None
    id_column: OptionalText = None
    label_column: OptionalText = None
    title_column: OptionalText = None
    date_column: OptionalText = None
    source_column: OptionalText = None
    weight_column: OptionalText = None
    date_order: Annotated[Literal["dmy", "mdy"] | None, _unless("", "null", "none")] = None
    encoding: OptionalText = None
    segmenter: Annotated[str, _choice("segmenter", SEGMENTERS)] = SEGMENTERS[0]
    dictionary: OptionalText = None
    stop_words: OptionalText = None
    embedding_model: OptionalText = None
    embedding_prompt: OptionalText = None
    vectors: OptionalText = None
    learn_from: OptionalText = None
    categories: OptionalText = None
    only_categories: bool = False
    sample_size: int = Field(default=SAMPLE_SIZE, ge=2)
    shards: Annotated[int | None, Field(ge=1, le=10_000), Auto] = None
    crawl: CrawlConfig = CrawlConfig()

    @model_validator(mode="before")
    @classmethod
    def _choose_terms(cls, given: dict[str, Any]) -> dict[str, Any]:
        if str(given.get("n_terms", "auto")).strip().lower() != "auto":
            return given
        return given | {
            "n_terms": _SAMPLE_TERMS if given.get("source", SAMPLE) == SAMPLE else _TERMS
        }

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if min(self.ensemble_sizes) < len(self.metrics):
            raise ValueError(
                f"ensemble_sizes has {min(self.ensemble_sizes)}, too few runs for "
                f"{len(self.metrics)} metrics"
            )
        if self.embedding_model and self.vectors:
            raise ValueError("give either embedding_model or vectors, not both")
        if self.embedding_prompt and not self.embedding_model:
            raise ValueError("embedding_prompt needs an embedding_model to give it to")
        if self.only_categories and not (self.learn_from or self.categories):
            raise ValueError("only_categories needs categories, or a column to learn_from")
        return self

    def agrees_with(self, other: "Config", keys: Iterable[str] = VARIABLE) -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in keys)

    def variants(self) -> dict[str, "Config"]:
        """The whole config of each entry of `compare`."""
        own, variants = self.model_dump(include={"source", *VARIABLE}), dict[str, Config]()
        for name, changes in self.compare.items():
            if not _FOLDER_NAME.fullmatch(name) or name.lower() in map(str.lower, variants):
                raise _mistake(
                    f"compare: {name!r} cannot name a folder. Use up to 40 letters, digits, "
                    "spaces and . = + - _, and names that differ in more than case."
                )
            if fixed := [key for key in changes if key in {*Config.model_fields} - {*VARIABLE}]:
                raise _mistake(
                    f"compare.{name}.{fixed[0]}: variants share one corpus and one delivered "
                    f"clustering, and can change only {', '.join(VARIABLE)}."
                )
            variants[name] = _validated(overlay(own, changes), f"compare.{name}.")
            if name == MAIN and not variants[name].agrees_with(self):
                raise _mistake(f"compare: {MAIN} stands for the study with no changes. Rename it.")
        return variants

    def resolved(self, name: str) -> dict[str, Any]:
        """Every setting, spelt as a config file would."""
        chosen = {key: getattr(self, key) or "auto" for key in ("n_clusters", "shards")}
        return self.model_dump(mode="json") | chosen | {"name": name, "crawl": self.crawl.shown()}


def load_config(*layers: Path | Mapping[str, Any]) -> Config:
    """Files or mappings, each laid over those before it."""
    merged: dict[str, Any] = {}
    for layer in layers:
        merged = overlay(merged, read_config(layer) if isinstance(layer, Path) else dict(layer))
    return _validated(merged)


def _validated(settings: dict[str, Any], within: str = "") -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise _mistake(*(within + _describe(each) for each in error.errors()[:10])) from None


def _mistake(*problems: str) -> InputError:
    return InputError("\n  ".join(["The config has a mistake:", *problems]))


def read_config(path: Path) -> dict[str, Any]:
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is not a config file: it is missing, or over a megabyte.")
    try:
        text = path.read_text("utf-8")
        if any(islice(_nodes(yaml.compose(text, yaml.SafeLoader)), _MAX_VALUES, None)):
            raise InputError(f"{path} has over a million values, with its aliases written out.")
        content = yaml.safe_load(text) or {}
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {hide(str(error))}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of `key: value`.")
    return content


def _nodes(root: Any) -> Iterator[Any]:
    """An alias counts each time that it is used."""
    waiting: list[Any] = [[root]]
    while waiting:
        for node in waiting.pop():
            yield node
            if isinstance(node, tuple | yaml.CollectionNode):  # a tuple is a key and its value
                waiting.append(getattr(node, "value", node))


def _describe(problem: Any) -> str:
    place = problem["loc"]
    key = ".".join(str(part) for part in place if not isinstance(part, int))
    if problem["type"] == "extra_forbidden":
        sections = {(): Config, ("isomap",): IsomapConfig, ("crawl",): CrawlConfig}
        known = getattr(sections.get(place[:-1]), "model_fields", ())
        close = difflib.get_close_matches(str(place[-1]).lower(), list(known), 1)
        return f"{key}: unknown key." + (f" Did you mean {close[0]}?" if close else "")
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}.".removeprefix(": ")
    given = "" if problem["type"] == "missing" else f", not {hide(str(problem['input']))[:80]!r}"
    return f"{key}: {problem['msg']}{given}."
