"""Refusing a caller's arguments, by name."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from amscluster.util.errors import InputError

MAX_DENSE_CELLS = 100_000_000


def check_counts(least: int = 1, **values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}: choose one of {', '.join(choices)}.")


def densified(matrix: Any) -> np.ndarray:
    if matrix.shape[0] * matrix.shape[1] > MAX_DENSE_CELLS:
        raise InputError(
            f"A sparse matrix of {matrix.shape[0]:,} x {matrix.shape[1]:,} is too large to cluster "
            f"directly (the limit is {MAX_DENSE_CELLS:,} cells): reduce it first, with Isomap."
        )
    return matrix.toarray()
