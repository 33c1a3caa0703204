"""Holds a build to its memory limit: by what it is known to need, and by watching what it takes."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile

import psutil

from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.schemas.errors import TailsieveError

_GB = 10**9
# The measured peaks, rounded up.
_STARTER, _READER, _BASE, _FOR_A_STATEMENT = 2 * _GB, 4 * _GB, 0.7 * _GB, 130
_OWN, _LOOK_SECONDS = _GB // 4, 0.1  # The first is about what our imports take.
_LOOKS_A_CENSUS = 10


def _check(what: str, needed: float, resources: Resources) -> None:
    if needed > resources.memory_limit:
        raise TailsieveError(
            f"{what} needs about {needed / _GB:.1f}GB of memory, and the limit is "
            f"{resources.memory_limit / _GB:g}GB. Give --memory-limit {-(-needed // _GB):.0f}GB."
        )


def check_recipe(recipe: Recipe, resources: Resources, *, has_reader: bool) -> None:
    _check("Converting the reader", _READER * has_reader, resources)
    _check("--starter", _STARTER * recipe.starter, resources)


def check_graph(statements: int, resources: Resources) -> None:
    _check(f"A graph of {statements:,} statements", _BASE + _FOR_A_STATEMENT * statements, resources)


def _taken(processes: list[psutil.Process]) -> int:
    """Pages of mapped files are left out, since the system can take those back."""
    total = 0
    for each in processes:
        with suppress(psutil.Error):
            memory = each.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


@contextmanager
def watched(resources: Resources) -> Iterator[None]:
    """Ends the block with an error once the process has passed the limit. For the main thread."""
    done, process, taken = threading.Event(), psutil.Process(), 0
    before = max(_taken([process]) - _OWN, 0)  # A program that calls the command may hold much already.

    def watch() -> None:
        nonlocal taken
        for look in takewhile(lambda _: not done.wait(_LOOK_SECONDS), count()):
            if look % _LOOKS_A_CENSUS == 0:  # It reads every process of the machine.
                family = [process, *process.children(recursive=True)]
            if (taken := _taken(family) - before) > resources.memory_limit:
                os.kill(os.getpid(), signal.SIGUSR1)
                return

    def stop(*_: object) -> None:
        raise KeyboardInterrupt  # Every step of a build knows how to give way to this.

    previous, watcher = signal.signal(signal.SIGUSR1, stop), threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except BaseException:
        _check(
            "The build was stopped at its limit: it",
            1.5 * taken * (taken > resources.memory_limit),
            resources,
        )
        raise
    finally:
        done.set()
        watcher.join()
        signal.signal(signal.SIGUSR1, previous)
