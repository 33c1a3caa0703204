"""One plain message for a full disk, whichever library met it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tailsieve.schemas.errors import TailsieveError

_REASONS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """A failed `write` names no file, and DuckDB, Arrow and LMDB give the reason only as text."""
    try:
        yield
    except TailsieveError:
        raise
    except Exception as error:
        reason = next((reason for reason in _REASONS if reason in str(error)), None)
        if reason is None:
            raise
        raise TailsieveError(
            f"Cannot write in {folder}: {reason}. Free some space, or use another disk."
        ) from error
