"""Users' own vectors, a row for each document."""

from typing import Any

import numpy as np

from amscluster.util.errors import InputError


def checked_vectors(vectors: Any, source: object, first_row: int = 0) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            numbers = np.array(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} must hold only numbers, in rows of one length.") from error
    if numbers.ndim != 2:
        raise InputError(f"{source} must be documents by numbers, not of shape {numbers.shape}.")
    bad = np.flatnonzero(~np.isfinite(numbers).all(axis=1))
    if len(bad):
        raise InputError(
            f"{source} has a missing or infinite value in row {first_row + bad[0] + 1}."
        )
    return numbers
