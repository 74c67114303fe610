"""The one way that kernels are compiled: cached on disk, once, and free of the GIL."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from filelock import BaseFileLock, FileLock
from numba.core.compiler_lock import global_compiler_lock


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's njit with this project's settings.

    Kernels that call each other belong in one file: the cache notices no edit in another.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # In a read-only install Numba caches in the user's folder; with none, it cannot cache.
        with suppress(RuntimeError, AttributeError):  # the latter under NUMBA_DISABLE_JIT
            dispatcher.enable_caching()
            _compile_in_turn(dispatcher)
        return dispatcher

    return decorate


def _compile_in_turn(dispatcher: Any) -> None:
    """Of processes that start together on a cold cache, one compiles and the others load."""
    compile_or_load = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as stack:
            dispatcher.targetctx.refresh()  # slow the first time, and no reason to hold others up
            with suppress(OSError):  # a file system without locks only costs time
                stack.enter_context(_lock(dispatcher.stats.cache_path))
            return compile_or_load(signature)

    dispatcher.compile = in_turn


@cache
def _lock(folder: str) -> BaseFileLock:
    return FileLock(Path(folder) / "compile.lock")
