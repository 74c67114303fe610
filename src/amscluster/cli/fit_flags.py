"""The flags of the workflow's steps that fit a model."""

from dataclasses import dataclass
from pathlib import Path

from amscluster.text.word_lists import WordFiles
from amscluster.topics.category_file import read_categories
from amscluster.topics.settings import SAMPLE_SIZE, FitSettings


@dataclass(frozen=True)
class FitFlags:
    words: WordFiles
    n_clusters: int | None = None
    seed: int = 0
    sample_size: int = SAMPLE_SIZE
    embedding_model: str | None = None
    embedding_prompt: str | None = None
    learn_from: str | None = None
    categories: Path | None = None
    only_categories: int = 0

    def read(self) -> FitSettings:
        given = {name: value for name, value in vars(self).items() if name != "words"}
        given["categories"] = read_categories(self.categories)
        given["only_categories"] = bool(self.only_categories)
        return FitSettings(options=self.words.read(), **given)
