"""Prints benchmark tables as Markdown: `make bench DATA=FOLDER [SNAPSHOT=STORE] [ARGS=...]`."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from ops import accuracy
from ops.bench import building, candidates, commands, in_process, reader, serving
from ops.bench.stage import Stage
from ops.kafka import Broker

USUAL = (
    "scorer",
    "shapes",
    "throughput",
    "documents",
    "processes",
    "latency",
    "memory",
    "reader",
    "commands",
    "benchmark-build",
)
LARGE = ("graph", "triples", "corpus", "extremes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with labels/, corpus/ and hearst-isa.tsv.gz")
    parser.add_argument(
        "--table", action="append", choices=USUAL + LARGE, help="default: all but the last four"
    )
    parser.add_argument("--snapshot", help="a store to use, instead of building the benchmark snapshot")
    parser.add_argument("--starter", help="the same, for the starter snapshot")
    parser.add_argument("--reader", help="the same, for the starter snapshot with the default reader")
    parser.add_argument("--larger", help="a far larger snapshot, for the memory table")
    parser.add_argument("--quix-python", default=sys.executable, help="a Python that has quixstreams")
    parser.add_argument("--records", type=int, default=600_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--soak", type=int, default=10_000_000, help="candidates for the memory table")
    parser.add_argument(
        "--share", type=float, action="append", help="of a synthetic graph's size; default: 0.1 and 1"
    )
    parser.add_argument("--memory-limit", default="8GB", help="for the builds")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the snapshots that are built")
    given = parser.parse_args()
    with ExitStack() as resources:
        scratch = Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="tailsieve-bench-")))
        folder = given.keep or scratch
        folder.mkdir(parents=True, exist_ok=True)
        stream = cache(lambda: candidates.distinct(given.data, given.records))

        @cache
        def snapshot() -> str:
            if not given.snapshot:
                accuracy.build(given.data, folder / "benchmark")
            return str(given.snapshot or folder / "benchmark")

        @cache
        def stage() -> Stage:
            broker = resources.enter_context(Broker(scratch / "kafka"))
            return Stage(broker.address, snapshot(), given.quix_python, broker.pid)

        starters = accuracy.Starters(folder, given.starter, given.reader)
        tables: dict[str, Callable[[], Iterator[str]]] = {
            "scorer": lambda: in_process.scorer(snapshot(), folder, given.data, stream(), given.rounds),
            "shapes": lambda: in_process.shapes(snapshot(), stream(), given.rounds),
            "documents": lambda: serving.documents(stage(), given.data, given.rounds),
            "processes": lambda: serving.processes(stage(), stream(), given.rounds),
            "throughput": lambda: serving.throughput(stage(), stream(), given.rounds),
            "latency": lambda: serving.latency(stage(), stream(), given.rounds),
            "memory": lambda: serving.memory(stage(), stream(), given.soak, given.larger),
            "commands": lambda: commands.beside_release(
                folder / "a", given.data, given.rounds, with_text=False
            ),
            "benchmark-build": lambda: commands.beside_release(
                folder / "b", given.data, given.rounds, with_text=True
            ),
            "reader": lambda: reader.reader(given.data, starters.with_reader),
            "graph": lambda: building.graph(folder, given.share or [0.1, 1], given.memory_limit),
            "triples": lambda: building.triples(folder, given.share or [0.1, 1], given.memory_limit),
            "corpus": lambda: building.corpus(folder, given.data, given.memory_limit),
            "extremes": lambda: building.extremes(folder, given.data, given.memory_limit),
        }
        for name in given.table or USUAL:
            for line in tables[name]():
                print(line, flush=True)
            print()


main()
