"""A transactional id that no two running workers share, and that a restarted worker takes over."""

import fcntl
import hashlib
import logging
import os
import secrets
import socket
import tempfile
from contextlib import suppress
from io import FileIO
from itertools import count
from pathlib import Path

from tailsieve.worker.settings import Cluster

log = logging.getLogger(__name__)

TOKEN_BYTES = 8


class Identity:
    """The id ends in a random token, kept in a file that its holder locks.

    The lock dies with its process, so the next worker in the slot reads the same token, and its first
    connection aborts what its predecessor left open. Containers with equal host names have files of their
    own, and so tokens of their own.
    """

    def __init__(self, cluster: Cluster, group: str, slot: int) -> None:
        self._prefix = f"{group}:{socket.gethostname()}"
        self._file: FileIO | None = None
        self._token = ""
        key = hashlib.sha256(repr((sorted(cluster.servers), group)).encode()).hexdigest()[:16]
        try:
            self._file = _lock_first_free(f"{key}.{slot}")
            self._token = self._file.readall().hex()
        except OSError as error:
            log.warning(
                "Cannot keep the transactional id (%s), so after a crash readers wait for the "
                "transaction timeout. Set TMPDIR to a writable folder.",
                error,
            )
        if len(self._token) != 2 * TOKEN_BYTES:
            self.renew()

    @property
    def transactional_id(self) -> str:
        return f"{self._prefix}:{self._token}"

    def renew(self) -> None:
        """Leaves the id to whoever fenced it, such as a worker on a clone of this disk."""
        token = secrets.token_bytes(TOKEN_BYTES)
        self._token = token.hex()
        if self._file is not None:
            with suppress(OSError):  # An id that is not stored is still unique.
                self._file.truncate(0)
                self._file.write(token)

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()


def _lock_first_free(stem: str) -> FileIO:
    folder = Path(tempfile.gettempdir(), f"tailsieve-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    numbers = count()
    while True:
        file = FileIO(folder / f"{stem}.{next(numbers)}", "a+")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            file.close()
            if not isinstance(error, BlockingIOError):
                raise
        else:
            file.seek(0)
            return file
