"""What a user can say about a fit. Standard library only, so that the command starts at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from amscluster.text.options import TextOptions
from amscluster.util.errors import InputError

MAX_CLUSTERS = 500
MAX_SEED = 2**32 - 1
SAMPLE_SIZE = 20_000
# The settings that a run's archive keeps, since it outlasts the model.
REMEMBERED = ("n_clusters", "seed", "sample_size", "learn_from", "categories", "only_categories")


@dataclass(frozen=True)
class FitSettings:
    n_clusters: int | None = None  # None: choose
    seed: int = 0
    options: TextOptions = field(default_factory=TextOptions)
    embedding_model: str | None = None
    sample_size: int = SAMPLE_SIZE
    embedding_prompt: str | None = None
    learn_from: str | None = None  # the column whose values make documents examples of categories
    categories: dict[str, list[str]] = field(default_factory=dict)  # names, and their keywords
    only_categories: bool = False

    def __post_init__(self) -> None:
        if self.n_clusters is not None and not 1 <= self.n_clusters <= MAX_CLUSTERS:
            raise InputError(
                f"n_clusters must be auto or from 1 to {MAX_CLUSTERS}, not {self.n_clusters}."
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")
        if self.embedding_prompt and not self.embedding_model:
            raise InputError("embedding_prompt needs an embedding_model to give it to.")
        if self.only_categories and not (self.learn_from or self.categories):
            raise InputError("only_categories needs categories, or a column to learn_from.")
        if self.sample_size < 2:
            raise InputError(f"sample_size must be 2 or more, not {self.sample_size}.")

    def remembered(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in REMEMBERED}


def resolve_model(name: str | None) -> str | None:
    """A folder as an absolute path, so that a saved model finds it from anywhere."""
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name


def model_identity(name: str) -> str:
    """A key for an embedding model, which changes when the files in its folder do."""
    stats = [path.stat() for path in sorted(Path(name).rglob("*")) if path.is_file()]
    return repr([name, *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
