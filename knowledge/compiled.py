"""The decorators behind every Numba kernel, and the array types that kernels take.

Compiled kernels are cached on disk. A cache that cannot be read or written costs time, and nothing else.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

log = logging.getLogger(__name__)

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

caching: Any = import_module("numba.core.caching")
_IMPORT = re.compile(r"^from (tailsieve[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_warned = False


def cache_home() -> Path:
    """The folder of all our caches, which may not exist or be writable."""
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tailsieve"
    except RuntimeError as error:
        raise FileNotFoundError("this user has no home folder") from error


@cache
def _source_of(module: str) -> tuple[bytes, set[str]]:
    """A module's source, and those of our modules that it imports at its top."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    found = _IMPORT.findall(source.decode())
    named = (f"{package}.{name}" for package, names in found for name in re.findall(r"\w+", names))
    return source, {
        name for name in (*named, *dict(found)) if getattr(sys.modules.get(name), "__file__", None)
    }


@cache
def _digest_of(module: str) -> str:
    """Of all the source that a module's kernels can see. Numba looks only at their own file."""
    reached = [module]
    for each in reached:
        reached += sorted(_source_of(each)[1].difference(reached))
    digest = hashlib.sha256(b"".join(_source_of(each)[0] for each in reached))
    return digest.hexdigest()[:16]


def _cache_folder(digest: str) -> Path:
    return cache_home() / "kernels" / digest


def is_cached(module: str) -> bool:
    """Whether any of its kernels are."""
    with suppress(OSError):
        return any(_cache_folder(_digest_of(module)).rglob("*.nbi"))
    return False


def _warn_once(reason: str) -> None:
    global _warned
    if not _warned:
        _warned = True
        log.warning(
            "Cannot cache compiled code (%s), so each start compiles it again. "
            "Set XDG_CACHE_HOME to a writable folder with free space.",
            reason,
        )


class _CheckedFiles:
    """Numba's cache files, with a checksum and the key in each entry.

    Numba would run damaged machine code, or that of another signature if a save had failed half way.
    """

    def __init__(self, files: Any) -> None:
        self._files = files
        self.flush = files.flush

    def load(self, key: object) -> object:
        try:
            digest, entry = self._files.load(key)
            if hashlib.sha256(entry).digest() != digest:
                return None
            saved_key, code = pickle.loads(entry)
        except Exception:  # A damaged pickle can raise anything.
            return None
        return code if saved_key == key else None

    def save(self, key: object, code: object) -> None:
        entry = caching.dumps((key, code))
        checked = hashlib.sha256(entry).digest(), entry
        try:
            self._files.save(key, checked)
        except Exception:  # Saving reads the index, which may be damaged too.
            self.flush()
            self._files.save(key, checked)


class _DiskCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        config: Any = numba.config
        users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
            # Numba falls back on other folders, where a changed callee would go unnoticed.
            usable = Path(self.cache_path).is_relative_to(folder)
        except RuntimeError:
            usable = False
        finally:
            config.CACHE_DIR = users_folder
        if not usable:
            raise PermissionError(f"{folder} is not writable")
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, sig: object, target_context: object) -> object:
        """Numba would first import all that it can compile, and SciPy. Its code needs only the runtime."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: object, data: object) -> None:
        try:
            super().save_overload(sig, data)
        except OSError as error:
            _warn_once(f"{self.cache_path}: {error.strerror}")


class _NoCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, reason: str) -> None:
        self._reason = reason

    def save_overload(self, sig: object, cres: object) -> None:
        _warn_once(self._reason)


class _CacheWhenUsed:
    """Most kernels are only ever called by others, and opening a cache for each would slow every start."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._digest = function, _digest_of(function.__module__)

    @cached_property
    def _cache(self) -> Any:
        try:
            return _DiskCache(self._function, _cache_folder(self._digest))
        except OSError as error:
            return _NoCache(f"{error.filename}: {error.strerror}" if error.filename else str(error))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)


def _compile(function: Function, **options: Any) -> Function:
    jit: Any = numba.njit
    compiled = jit(nogil=True, error_model="numpy", **{"forceinline": True, **options})(function)
    compiled._cache = _CacheWhenUsed(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing, and so can do without reference counts."""
    return _compile(function, _nrt=False)


def large_kernel(function: Function) -> Function:
    """The same, but called and not copied into its callers, which would take long to compile."""
    return _compile(function, _nrt=False, forceinline=False)


def summing_kernel(function: Function) -> Function:
    """The same, where a sum may be taken several terms at a time."""
    return _compile(function, _nrt=False, fastmath={"reassoc"})


def kernel_allocating(function: Function) -> Function:
    """Compile a function that creates arrays."""
    return _compile(function)
