"""The one way that kernels are compiled: cached on disk, never stale, and free of the GIL."""

import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from xxhash import xxh32

_cached: set[Any] = set()


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's njit with this project's settings."""
    options |= {"nogil": True, "error_model": "numpy"}

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba names its cache files after the function, and notices no edit in another file.
        function.__qualname__ += "_" + _code_digest(function.__module__)
        try:
            dispatcher = numba.njit(cache=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache can be written
            return numba.njit(**options)(function)
        _cached.add(dispatcher)
        return dispatcher

    return decorate


@cache
def _code_digest(module: str) -> str:
    """A digest of a module, its package's modules that it imports, and Numba's version."""
    package = module.partition(".")[0] + "."
    homes = {str(getattr(value, "__module__", "")) for value in vars(sys.modules[module]).values()}
    digest = xxh32(numba.__version__.encode())
    for name in [module, *sorted(home for home in homes if home.startswith(package))]:
        digest.update(Path(str(sys.modules[name].__file__)).read_bytes())
    return digest.hexdigest()


class _SaveInTurn(event.Listener, threading.local):
    """A listener that makes processes save their compiled kernels one at a time.

    Two processes that save one kernel at once can file it under each other's argument types.

    Numba saves after it has compiled, and before it lets go of its compiler lock.
    """

    def __init__(self) -> None:
        self._held = ExitStack()

    def on_start(self, event: event.Event) -> None:
        pass

    def on_end(self, event: event.Event) -> None:
        if event.kind == "numba:compiler_lock":
            self._held.close()
        elif (dispatcher := event.data["dispatcher"]) in _cached:
            from filelock import FileLock

            with suppress(OSError, NotImplementedError):  # a file system without locks
                self._held.enter_context(FileLock(Path(dispatcher.stats.cache_path, "save.lock")))


_listener = _SaveInTurn()
event.register("numba:compile", _listener)
event.register("numba:compiler_lock", _listener)
