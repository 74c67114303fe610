"""The names in a run's folder, and archive/index.json: what a run remembers besides documents.

Snakemake reads it at every start, so this module imports nothing heavy.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from amscluster.util.errors import InputError
from amscluster.util.out_folder import ARCHIVE, recover

FORMAT = 3  # of a run's folder
INDEX_FILE = f"{ARCHIVE}/index.json"
REMOVED_FILE = f"{ARCHIVE}/removed.parquet"  # hashes by which removed documents are known again
RUN_FILE, FOUND_FILE = "run.json", "found.json"
NAMES_FILE = "model/suggested_names.json"
# The folders of results: each document's topic, its entries in the history of stories, headlines.
Kind = Literal["assigned", "stories", "headlines"]
KINDS: tuple[Kind, ...] = get_args(Kind)
SOURCE_RECORD = ".source.json"  # in a results folder of the workflow


@dataclass(frozen=True)
class Origin:
    """What a run was started from."""

    kind: Literal["cluster", "predict", "split"] = "cluster"
    name: str = ""
    model_written: bool = False
    input_at: str | None = None  # "." or "..", if the run was written into its input's folder
    by_workflow: bool = False  # and so its own columns are named as in corpus.parquet


@dataclass
class Index:
    origin: Origin = field(default_factory=Origin)
    # The options that later updates and refits use unless they are given others, by name.
    reading: dict[str, Any] = field(default_factory=dict)
    fitting: dict[str, Any] = field(default_factory=dict)
    # Digests of the workflow's settings for the `fit` and for `reading`, when it last fitted.
    config: dict[str, str] = field(default_factory=dict)
    batches: list[int] = field(default_factory=list)  # the numbers of those that have documents
    latest: int = 0  # the last update's number
    fitted: int = 0  # the last batch that the model was fitted on
    first_size: int = 0  # the documents that batch 0 came with
    first_removed: int = 0
    differs_from_input: bool = False  # though it has no later batch, as after a removal
    # Each input that an update has read, as its digest and its path. The workflow reads none twice.
    received: dict[str, str] = field(default_factory=dict)
    latest_input: str | None = None  # the digest of the input that made the last batch
    last_added_nothing: bool = False  # so that `undo` does not take back the update before

    @property
    def is_followed(self) -> bool:
        """Whether the documents are no longer just those of the first input."""
        return self.latest > 0 or self.differs_from_input

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Index":
        """Damage raises ValueError, KeyError or TypeError."""
        if (version := content["format"]) != FORMAT:
            raise NewerFormatError(f"The run's folder has format {version}. Upgrade amscluster.")
        fields = {name: value for name, value in content.items() if name != "format"}
        fields["origin"] = Origin(**content["origin"])
        return cls(**fields)

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


class NewerFormatError(InputError):
    """A later release wrote the folder, so it is neither damaged nor ours to mend."""


def is_run(folder: Path) -> bool:
    """Whether the folder holds a run's documents, of any release that stored them."""
    recover(folder)
    return any((folder / name).exists() for name in (RUN_FILE, INDEX_FILE)) or any(
        folder.glob(f"{ARCHIVE}/{'[0-9]' * 6}.parquet")
    )


def workflow_folder_of(folder: Path) -> Path | None:
    """The workflow's results folder, if the run is the one in its clusters/."""
    folder = folder.resolve()
    return (
        folder.parent
        if folder.name == "clusters" and (folder.parent / SOURCE_RECORD).exists()
        else None
    )


def run_folder(path: Path) -> Path:
    """A run's folder, given it or the workflow's results folder that holds it."""
    if is_run(path) or not (path / "clusters").is_dir():
        return path
    recover(path / "clusters")
    return path / "clusters"
