"""The model folder: JSON and plain arrays, so that loading one runs no code."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xxhash

from amscluster.corpus.limits import check_packing
from amscluster.run.migrate.models import FORMER_FORMATS, NearestCentre, as_present, present_terms
from amscluster.topics.summary import FitSummary, Topic
from amscluster.util.atomic import atomic, read_json, write_json
from amscluster.util.errors import InputError

if TYPE_CHECKING:
    from amscluster.text.options import TextOptions
    from amscluster.topics.changes import TopicChanges
    from amscluster.topics.model import Categories, Model, Tree
    from amscluster.topics.views import Views

FORMAT = 3
DESCRIPTION, ARRAYS, TOPICS = "model.json", "arrays.npz", "topics.json"
_AMENDMENTS = "amendments.json"
_REFIT = "To fit a run again, use `amscluster cluster DIR --out DIR`."
MODEL_FILES = (DESCRIPTION, ARRAYS, TOPICS, _AMENDMENTS)
_KIND = "amscluster text model"


def save_model(model: "Model", folder: Path) -> None:
    features, members = model.features, model.ensemble.members
    arrays: dict[str, Any] = {
        "terms": np.frombuffer("\n".join(features.terms).encode(), np.uint8),
        "idf": features.idf,
        "vector_mean": features.vector_mean,
        "weights": model.views.weights,
        "centroids": model.profiles.centroids,
        **{f"centres_{n}": member.centres for n, member in enumerate(members)},
        **{f"clusters_{n}": member.clusters for n, member in enumerate(members)},
        **model.tree.arrays(),
    }
    if categories := model.categories:
        arrays |= {"example_hashes": categories.hashes, "example_classes": categories.classes}
        for name, each in (("category", categories.classifier), ("gate", categories.gate)):
            if each:
                arrays |= {f"{name}_weights": each.weights, f"{name}_offsets": each.offsets}
    # Every file carries it, so that a mixture of two models is refused, not misread.
    identity = xxhash.xxh3_128_hexdigest(b"".join(each.tobytes() for each in arrays.values()))
    description = {
        "kind": _KIND,
        "format": FORMAT,
        "identity": identity,
        "summary": asdict(model.summary),
        **model.cleaner.to_json(),
        "embedding_model": model.embedding_model,
        "embedding_prompt": model.embedding_prompt,
        "n_words": features.n_words,
        "character_weight": features.character_weight,
        "views": model.views.widths,
        "voters": [[member.view, member.metric] for member in members],
        "floor": model.profiles.floor,
    }
    with atomic(folder / ARRAYS) as scratch:
        np.savez(scratch, allow_pickle=False, identity=identity, **arrays)
    write_json(folder / DESCRIPTION, description, indent=1)
    write_json(folder / TOPICS, {"identity": identity, "topics": [*map(asdict, model.topics)]}, 1)


def save_amendments(amendments: "TopicChanges", model: Path, folder: Path) -> None:
    """For the model saved in `model`, which is in `folder` or will be."""
    identity = load_identity(model)
    write_json(folder / _AMENDMENTS, {"identity": identity, **amendments.to_json()}, indent=1)


def load_amendments(folder: Path) -> "TopicChanges":
    """The model's topics as they are now, and how a document gets to them."""
    from amscluster.topics.changes import TopicChanges  # and SciPy with it

    if not (folder / _AMENDMENTS).exists():
        return TopicChanges(load_topics(folder))
    with _checking(folder):
        return TopicChanges.from_json(_own_file(folder, _AMENDMENTS))


def load_identity(folder: Path) -> str | None:
    """A digest of the model's arrays, if it has one."""
    return _description(folder)["identity"]


def _own_file(folder: Path, name: str) -> dict[str, Any]:
    content = read_json(folder / name)
    if content["identity"] != load_identity(folder):
        raise ValueError(f"its {name} is another model's")
    return dict(content)


def model_folder(path: Path) -> Path:
    """A model's own folder, given it or the output folder that holds it."""
    return path / "model" if (path / "model").is_dir() else path


def load_summary(folder: Path) -> FitSummary:
    with _checking(folder):
        return FitSummary(**_description(folder)["summary"])


def load_topics(folder: Path) -> list[Topic]:
    described = _description(folder)
    with _checking(folder):
        listed = described if "topics" in described else _own_file(folder, TOPICS)
        return [Topic(**topic) for topic in listed["topics"]]


def load_options(folder: Path) -> "TextOptions":
    from amscluster.text.cleaning import Cleaner

    with _checking(folder):
        return Cleaner.from_json(_description(folder)).options


def load_model(folder: Path) -> "Model":
    from amscluster.text.cleaning import Cleaner
    from amscluster.topics.features import Features
    from amscluster.topics.model import Ensemble, Member, Model, Profiles
    from amscluster.topics.views import Views

    described = _description(folder)
    summary, topics = load_summary(folder), load_topics(folder)
    with _checking(folder):
        with np.load(folder / ARRAYS, allow_pickle=False) as file:
            unpacked = sum(each.file_size for each in file.zip.infolist())
            check_packing((folder / ARRAYS).stat().st_size, unpacked, folder / ARRAYS)
            arrays = dict(file)
        if str(arrays.get("identity")) != str(described["identity"]):
            raise ValueError(f"its {ARRAYS} is another model's")
        cleaner = Cleaner.from_json(described)
        features = Features(
            present_terms(arrays["terms"].tobytes().decode().split("\n"), cleaner.options),
            described["n_words"],
            arrays["idf"],
            described["character_weight"],
            arrays["vector_mean"],
        )
        members = [
            Member(view, metric, arrays[f"centres_{n}"], arrays[f"clusters_{n}"])
            for n, (view, metric) in enumerate(described["voters"])
        ]
        views = Views(arrays["weights"], described["views"])
        profiles = Profiles(arrays["centroids"], described["floor"])
        tree = (
            _tree(arrays, topics)
            if "branch_of" in arrays
            else NearestCentre(members[0], len(topics))
        )
        # The kernels check no bounds.
        n_terms = len(features.terms)
        if (
            views.weights.shape != (n_terms + len(features.vector_mean), sum(views.widths.values()))
            or profiles.centroids.shape != (n_terms, tree.n_topics)
            or any(v.centres.shape != (len(v.clusters), views.widths[v.view]) for v in members)
        ):
            raise ValueError("its arrays do not match its description")
        name, prompt = described["embedding_model"], described["embedding_prompt"]
        categories = _categories(arrays, views) if summary.categories else None
    parts = features, views, tree, Ensemble(members), profiles
    return Model(cleaner, name, prompt, *parts, summary, topics, categories)


def _categories(arrays: dict[str, np.ndarray], views: "Views") -> "Categories":
    from amscluster.embed.linear import LinearClassifier
    from amscluster.topics.model import Categories

    def classifier(name: str) -> LinearClassifier:
        weights, offsets = arrays[f"{name}_weights"], arrays[f"{name}_offsets"]
        if weights.shape != (sum(views.weights.shape), len(offsets)):
            raise ValueError("its categories do not match its terms")
        return LinearClassifier(weights, offsets)

    gate = classifier("gate") if "gate_weights" in arrays else None
    examples = arrays["example_hashes"], arrays["example_classes"]
    return Categories(classifier("category"), gate, *examples)


def _tree(arrays: dict[str, np.ndarray], topics: list[Topic]) -> "Tree":
    from amscluster.cluster.borders import Borders
    from amscluster.topics.model import Tree

    borders = (Borders(arrays[f"{n}_weights"], arrays[f"{n}_offsets"]) for n in ("branch", "leaf"))
    tree = Tree(next(borders), next(borders), arrays["branch_of"], arrays["subtopic_of"])
    if set(tree.subtopic_of.tolist()) - {t.id for t in topics if t.level == "subtopic"}:
        raise ValueError(f"its {TOPICS} lacks a subtopic")
    return tree


@contextmanager
def _checking(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"The model in {folder} is damaged ({error}). {_REFIT}") from error


def _description(folder: Path) -> dict[str, Any]:
    try:
        description = read_json(folder / DESCRIPTION)
        if description["kind"] != _KIND:
            raise ValueError
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} is not a model folder: it has no readable {DESCRIPTION} of amscluster's. "
            + _REFIT
        ) from error
    if description.get("format") not in (*FORMER_FORMATS, FORMAT):
        raise InputError(
            f"The model in {folder} has format {description.get('format')}, and this release reads "
            f"formats 1 to {FORMAT}. Upgrade amscluster."
        )
    with _checking(folder):
        return as_present(description)


def check_replaceable(folder: Path) -> None:
    """Refuse to save over files that are not an earlier model's."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and a model is saved as a folder.")
    if any((folder / name).exists() for name in (DESCRIPTION, ARRAYS, TOPICS)):
        _description(folder)
