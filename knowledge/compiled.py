"""The decorators behind every Numba kernel, and the array types that kernels take."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder() -> str:
    """A folder named after the kernels' source: Numba itself misses a change in a callee's file."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"\n@kernel" in source))
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return str(home / "tailsieve" / "kernels" / digest.hexdigest()[:16])


def _compile(function: Function, **options: Any) -> Function:
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    config.CACHE_DIR = _cache_folder()
    try:
        jit: Any = numba.njit
        return cast(Function, jit(cache=True, nogil=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = users_folder


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so can do without reference counts."""
    return _compile(function, _nrt=False)


def kernel_allocating(function: Function) -> Function:
    """Compile a function that creates arrays."""
    return _compile(function)
