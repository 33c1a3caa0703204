"""Read-only LMDB maps that stay open for as long as anything points into them."""

import threading
import weakref
from collections import Counter
from pathlib import Path
from typing import Any

import lmdb
import numpy as np
from numpy.typing import NDArray

# LMDB refuses to open a file twice in a process, even through a link, so readers of one inode
# share an environment. The lock is re-entrant because the collector may run a release at any time.
_Inode = tuple[int, int]
_lock = threading.RLock()
_environments: dict[_Inode, lmdb.Environment] = {}
_readers: Counter[_Inode] = Counter()


class Mapping:
    """One long read transaction. It has no `close`: it ends with its last array."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        inode = (status.st_dev, status.st_ino)
        with _lock:
            _readers[inode] += 1
            weakref.finalize(self, _release, inode).atexit = False
            if inode not in _environments:
                _environments[inode] = lmdb.open(str(path), subdir=False, readonly=True, lock=False)
            self.transaction = _environments[inode].begin(buffers=True)

    def view(self, value: bytes | memoryview, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
        """A read-only array over a value of this transaction."""
        return np.asarray(_Region(self, np.ndarray(shape, dtype, buffer=value)))


class _Region:
    """The base of an array. LMDB's buffers own nothing, so this holds the mapping for them."""

    def __init__(self, mapping: Mapping, unowned: NDArray[Any]) -> None:
        self._mapping = mapping
        self._unowned = unowned
        self.__array_interface__ = unowned.__array_interface__


def _release(inode: _Inode) -> None:
    with _lock:
        _readers[inode] -= 1
        if not _readers[inode]:
            del _readers[inode]
            if inode in _environments:
                _environments.pop(inode).close()
