"""Sort Chinese and English news into topics without labels."""

from importlib import import_module

__version__ = "0.3.0"

# Loaded on first use: scikit-learn and Numba take longer to import than a small job takes to run.
_HOMES = {
    "AMS": "cluster.estimators",
    "InputError": "util.errors",
    "Isomap": "embed.isomap_estimator",
    "MetricKMeans": "cluster.estimators",
    "SwarmKMeans": "cluster.estimators",
    "TermSelector": "text.selector_estimator",
    "TextClusterer": "run.estimator",
    "ams_scores": "cluster.agreement",
    "choose_k": "cluster.k_choice",
    "read_corpus": "corpus.read",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
