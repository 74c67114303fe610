"""Users' own vectors, a row for each document."""

from pathlib import Path
from typing import Any

import numpy as np

from amscluster.errors import InputError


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


def open_vectors(path: Path) -> np.ndarray:
    """Mapped rather than read, so that the file may be larger than memory."""
    try:
        vectors = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read as vectors ({error}). Save them with numpy.save: "
            "one row for each document, in the input's order."
        ) from error
    checked_vectors(vectors[:1] if vectors.ndim else vectors, path)
    return vectors
