"""The one way that kernels are compiled: cached on disk, once, and free of the GIL."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's njit with this project's settings.

    Kernels that call each other belong in one file: the cache notices no edit in another.
    """
    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)
