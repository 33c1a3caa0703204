"""Maps the miner over a corpus's shards, on this machine's cores or on a Dask cluster."""

import hashlib
import os
import shutil
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from multiprocessing import resource_tracker
from pathlib import Path

import msgspec
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

import tailsieve.knowledge
from tailsieve.knowledge.build.recipe import Resources
from tailsieve.knowledge.learning.mining.shard import mine_packed
from tailsieve.knowledge.sources.corpus import Document, shards_of
from tailsieve.knowledge.sources.ledger import write_part
from tailsieve.knowledge.store.interrupts import uninterrupted
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.schemas.errors import TailsieveError

RESUME_FOLDER = "resume"
_AHEAD = 5  # Shards for each miner.
_BYTES_FOR_A_MINER = 800 * 10**6


@contextmanager
def _local_miners(count: int) -> Iterator[Executor]:
    """Shards still in hand at the end are given up, since only a failed build leaves any."""
    if count == 1:
        thread = ThreadPoolExecutor(1)
        try:
            yield thread
        finally:
            thread.shutdown(wait=False, cancel_futures=True)
        return
    resource_tracker.ensure_running()  # Its start unblocks SIGINT, so it must come before the miners'.
    processes = ProcessPoolExecutor(count)
    try:
        yield processes
    except BaseException:
        # Without psutil or pgrep, loky warns that it cannot look for a miner's children. It has none.
        with uninterrupted(), warnings.catch_warnings(action="ignore"):
            # `shutdown(kill_workers=True)` crashes loky's own thread if shards are still queued.
            for miner in list(processes._processes.values()):
                miner.terminate()
            processes.shutdown()
        raise
    processes.shutdown()


@contextmanager
def _miners(resources: Resources, *, several_shards: bool) -> Iterator[tuple[Executor, int]]:
    """An executor and its size. One shard does not pay for starting processes."""
    if resources.scheduler is None:
        count = (
            max(min(cpu_count(), resources.memory_limit // _BYTES_FOR_A_MINER - 1), 1)
            if several_shards
            else 1
        )
        with _local_miners(count) as executor:
            yield executor, count
        return
    from distributed import Client

    try:
        client = Client(resources.scheduler, timeout=10)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise TailsieveError(
            f"No Dask scheduler with workers at {resources.scheduler} ({error}). "
            "Start them, or leave out --scheduler."
        ) from error
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def _link(source: Path, target: Path) -> bool:
    """Another build may be clearing or filling the same folder, and then the shard is mined again."""
    unfinished = target.with_suffix(f".{os.getpid()}")
    try:
        shutil.copytree(source, unfinished, copy_function=os.link)
        unfinished.rename(target)
    except OSError:
        shutil.rmtree(unfinished, ignore_errors=True)
        return False
    return True


def mine_corpus(
    documents: Iterable[Document],
    lexicon: Lexicon,
    scratch: Path,
    resume: Path,
    resources: Resources,
    meanwhile: Callable[[], None],
) -> Iterator[Path]:
    """Each shard's part, in order.

    Parts are kept in `resume`, by content, for the next build after a kill. `meanwhile` is called once,
    when the miners have their first shards.
    """
    words = msgspec.msgpack.encode((lexicon.singulars, lexicon.usual_tags))
    code = b"".join(
        path.read_bytes() for path in sorted(Path(tailsieve.knowledge.__file__).parent.rglob("*.py"))
    )
    salt, shards = hashlib.sha256(code + words).digest(), shards_of(documents)
    first = list(islice(shards, 2))
    waiting: deque[tuple[Path, Path, Future[dict[str, bytes]] | None]] = deque()

    once = cache(meanwhile)

    def finish() -> Path:
        part, kept, mining = waiting.popleft()
        if mining is not None:
            _link(write_part(part, mining.result()), kept)
        return part

    with _miners(resources, several_shards=len(first) > 1) as (executor, count):
        for number, shard in enumerate(chain(first, shards)):
            content = msgspec.msgpack.encode(shard)
            part, kept = scratch / f"text-{number}", resume / hashlib.sha256(salt + content).hexdigest()[:32]
            # A terminal sends Ctrl-C to the miners too, and each would print a traceback.
            with uninterrupted():
                mining = None if _link(kept, part) else executor.submit(mine_packed, content, words)
            waiting.append((part, kept, mining))
            if len(waiting) > _AHEAD * count:
                once()
                yield finish()
        once()
        while waiting:
            yield finish()


def forget_shards(resume: Path) -> None:
    """The folder goes by one rename, so that no other build finds half a part in it."""
    with suppress(OSError):
        shutil.rmtree(resume.rename(resume.with_suffix(f".{os.getpid()}")))
