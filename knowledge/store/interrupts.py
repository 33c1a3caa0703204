"""Holds Ctrl-C back during steps that must not be cut in two."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect when the block ends. Processes started within it never see one."""
    pressed = threading.Event()
    try:
        with ExitStack() as restore:
            # The mask is this thread's alone, and Python runs the handler whichever thread gets the signal.
            if threading.current_thread() is threading.main_thread():
                handler = signal.signal(signal.SIGINT, lambda *_: pressed.set())
                restore.callback(signal.signal, signal.SIGINT, handler)
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if pressed.is_set():
            signal.raise_signal(signal.SIGINT)
