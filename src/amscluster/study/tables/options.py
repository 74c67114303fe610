"""How a table of numbers is clustered. Light enough for `--help` to import."""

from dataclasses import dataclass

from amscluster.cluster.options import DEFAULT_RULE

SCALES = ("auto", "standard", "minmax", "none")
BUILT_IN = ("iris", "wine", "yeast")
STUDY_FORMAT = 1


@dataclass(frozen=True)
class FitOptions:
    n_clusters: int | None = None  # None: chosen by the rule
    seed: int = 0
    scale: str = "auto"
    rule: str = DEFAULT_RULE
    k_max: int | None = None
