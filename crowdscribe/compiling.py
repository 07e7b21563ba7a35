"""numba's compiler, with a cache that does not go stale.

numba checks only the file of a cached function. But it builds in the compiled functions that this
one calls, and the layout of the tuples that it takes, and those may be in other files.
"""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """In place of `njit(cache=True, **options)`."""

    def decorate(function: Function) -> Function:
        dispatcher = njit(**options)(function)
        dispatcher._cache = _Cache(function)
        return cast(Function, dispatcher)

    return decorate


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        sources = sorted(map(Path.read_bytes, _files_built_in(function, set())))
        self._sources = hashlib.sha256(b"".join(sources)).hexdigest()

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(sig, codegen), self._sources  # type: ignore[no-untyped-call]


def _files_built_in(function: Callable[..., Any], found: set[Path]) -> set[Path]:
    found.add(Path(inspect.getfile(function)))
    for value in function.__globals__.values():
        if is_jitted(value) and Path(inspect.getfile(value.py_func)) not in found:
            _files_built_in(value.py_func, found)
    for value in function.__globals__.values():
        if isinstance(value, type) and issubclass(value, tuple):
            found.add(Path(inspect.getfile(value)))
    return found
