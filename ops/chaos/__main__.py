"""`python -m ops.chaos` runs random faults for a set time, drains, and audits. See docs/architecture.md."""

import argparse
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle
from pathlib import Path

from ops.chaos.audit import audit
from ops.chaos.faults import Faults
from ops.chaos.stream import CLASSES, CODECS, Stream
from ops.chaos.waiting import ChaosError, require, within
from ops.chaos.workers import WorkerProcess
from ops.jvm import ServerError
from ops.kafka import ThreeNodes
from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot

PARTITIONS = 8
DRAIN_SECONDS = 600


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m ops.chaos", description="Workers under random faults.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=360, help="how long faults go on")
    parser.add_argument("--candidates", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=0, help="go on past --seconds until this many struck")
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--outage", type=int, help="seconds with no broker (default: a sixth, at most 60)")
    parser.add_argument("--client", default="kafka-python", help="the workers' Kafka library")
    parser.add_argument("--snapshot", type=Path, help="a store (default: build a small one)")
    options = parser.parse_args()
    if options.seconds < 1 or options.candidates < 1 or options.workers < 2:
        parser.error("give --seconds and --candidates 1 or more, and --workers 2 or more")
    if options.outage is None:
        options.outage = min(60, options.seconds // 6)
    return options


def small_snapshot(folder: Path) -> Path:
    table, store = folder / "isa.tsv", folder / "store"
    rows = [
        f"{prefix}{kind}\t{name}\t{3 + len(name)}\n"
        for kind, names in CLASSES.items()
        for name in names
        for prefix in ("", "common ", "small ")
    ]
    table.write_text("".join(rows))
    build_snapshot(store, Recipe(isa=[table]))
    Validator.open(store).warm()
    return store


def portion(options: argparse.Namespace, faults: Faults, fed: int) -> int:
    """How many records to feed now. While faults are behind, a trickle keeps transactions coming."""
    share = min(1, faults.elapsed() / options.seconds)
    if len(faults.done) < options.faults:
        share = min(share, len(faults.done) / options.faults)
        return max(0, min(max(int(options.candidates * share) - fed, 8), options.candidates - 1 - fed))
    return max(0, int(options.candidates * share) - fed)


def shake(options: argparse.Namespace, faults: Faults, stream: Stream, workers: list[WorkerProcess]) -> None:
    """Feeds while the lanes strike."""
    with ThreadPoolExecutor(len(workers) + 1) as threads:
        lanes = [threads.submit(faults.worker_lane, worker) for worker in workers]
        lanes.append(threads.submit(faults.broker_lane, options.outage))
        codecs, reported = cycle(CODECS), 0.0
        try:
            while stream.fed < options.candidates and not any(lane.done() for lane in lanes):
                time.sleep(0.2)
                stream.feed(portion(options, faults, stream.fed), next(codecs))
                if faults.elapsed() > reported + 20:
                    reported = faults.elapsed()
                    faults.say(f"fed {stream.fed:,}, judged {stream.judged() or 'unknown'}")
        finally:
            faults.over.set()
    faults.failures += [repr(error) for lane in lanes if (error := lane.exception())]


def run(options: argparse.Namespace, folder: Path) -> bool:
    with ExitStack() as running:
        snapshot = options.snapshot.resolve() if options.snapshot else small_snapshot(folder)
        cluster = running.enter_context(ThreeNodes(folder))
        stream = running.enter_context(closing(Stream(cluster.address, "candidates", PARTITIONS, 3)))
        flags = {"snapshot": snapshot, "bootstrap-servers": cluster.address, "client": options.client}
        workers = []
        for number in range(options.workers):
            workers.append(WorkerProcess(folder, f"worker-{number}", flags))
            running.callback(workers[-1].kill)
        require(120, lambda: any(worker.connected() or not worker.alive() for worker in workers), "a worker")
        if not any(worker.connected() for worker in workers):
            raise ChaosError("".join(worker.output() for worker in workers if not worker.alive()))

        faults = Faults(cluster, stream, workers, options.seed, options.seconds)
        shake(options, faults, stream, workers)
        within(30, stream.judged)  # A broker may just have been struck.
        under_faults = stream.judged()
        faults.say(f"draining, with {under_faults:,} judged")
        for worker in workers:
            faults.revive(worker)
        try:
            stream.drain(DRAIN_SECONDS)
        except ChaosError as error:
            faults.failures.append(str(error))
        for worker in workers:
            if status := worker.terminate():
                faults.failures.append(f"{worker.name} ended with status {status}: {worker.output()[-600:]}")
        result = audit(stream)

    for fault, times in sorted(Counter(faults.done).items()):
        print(f"{times:6}  {fault}")
    for failure in faults.failures:
        print(f"Failure: {failure}")
    print(f"Seed {options.seed}, {options.client}: {stream.fed:,} candidates, {len(faults.done)} faults.")
    print(f"{under_faults:,} were committed while the faults struck.")
    print(f"{result}.")
    return result.passed and not faults.failures


def main() -> None:
    options = parse()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="tailsieve-chaos-"))
    print(f"Starting three Kafka nodes. Logs and data: {folder}", flush=True)
    try:
        passed = run(options, folder)
    except (ServerError, ChaosError, KeyboardInterrupt) as error:
        print(str(error) or "Interrupted.")
        passed = False
    if not passed:
        sys.exit(f"Failed. The logs and data are kept in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
