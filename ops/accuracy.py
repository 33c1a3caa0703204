"""Prints the accuracy tables as Markdown: `make accuracy DATA=FOLDER [SNAPSHOT=STORE]`."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

TAILSIEVE = (sys.executable, "-m", "tailsieve.worker.cli")
CORPORA = ("simple-wikipedia", "wikipedia-popular", "wikipedia-tail", "fact-sentences")


class Benchmark(NamedTuple):
    """A file in `labels/`, and whether its labels are trained on, by cross-validation."""

    labels: str
    trained: bool


class Table(NamedTuple):
    title: str
    benchmarks: Sequence[Benchmark]
    options: Sequence[str]
    columns: dict[str, tuple[str, str]]  # Each heading's scope and measure in `evaluate --json`.


TABLES = (
    Table(
        "Type checking",
        [
            Benchmark("isa-single", trained=True),
            Benchmark("isa-multi", trained=True),
            Benchmark("isa-single", trained=False),
            Benchmark("isa-multi", trained=False),
            Benchmark("isa-web", trained=False),
        ],
        ["--compare", "aic"],
        {
            "Mean BF1": ("mean", "bf1"),
            "Mean GF1": ("mean", "gf1"),
            "Pooled AUC": ("pooled", "auc"),
            "Within-class AUC": ("mean", "auc"),
        },
    ),
)


def tailsieve(*arguments: str | Path) -> bytes:
    """A command's output. Its progress and errors go to the terminal."""
    done = subprocess.run([*TAILSIEVE, *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def build(data: Path, store: Path) -> None:
    sources: list[str | Path] = ["--starter", "--isa", data / "hearst-isa.tsv.gz"]
    for name in CORPORA:
        sources += ["--corpus", data / "corpus" / f"{name}.jsonl.xz"]
    tailsieve("build", "--out", store, *sources)


def _cell(evaluation: dict[str, Any], quality: dict[str, Any], scope: str, measure: str) -> str:
    def shown(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}" if measure == "auc" else f"{100 * value:.1f}"

    interval = quality is evaluation["model"] and evaluation["intervals"].get(f"{scope}_{measure}")
    return shown(quality[scope][measure]) + (f" ({' to '.join(map(shown, interval))})" if interval else "")


def markdown(table: Table, data: Path, snapshot: str, folds: int, shuffles: int) -> Iterator[str]:
    yield f"## {table.title}\n"
    yield f"| Set | Labels used | Method | {' | '.join(table.columns)} |"
    yield "|---|---|---|" + "---:|" * len(table.columns)
    for labels, trained in table.benchmarks:
        options = [*table.options, *(["--folds", str(folds), "--shuffles", str(shuffles)] if trained else [])]
        path = data / "labels" / f"{labels}.tsv"
        output = tailsieve(
            "evaluate", "--snapshot", snapshot, "--labels", path, "--no-abstain", "--json", *options
        )
        evaluation = msgspec.json.decode(output)
        model = evaluation["model"]
        rivals = [each for found in evaluation["comparisons"].values() for each in found["variants"]]
        for quality in (model, *(each for each in rivals if each != model), evaluation["baselines"][0]):
            cells = [_cell(evaluation, quality, *column) for column in table.columns.values()]
            used = f"{folds} folds" if trained else "none"
            yield f"| `{labels}` | {used} | {quality['name']} | {' | '.join(cells)} |"
    yield f"\nNo abstentions. Folds are averaged over {shuffles} shuffle(s). Brackets hold 95% intervals.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with labels/, corpus/ and hearst-isa.tsv.gz")
    parser.add_argument("--snapshot", help="a store to use, instead of building the benchmark snapshot")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--shuffles", type=int, default=5)
    given = parser.parse_args()
    for name in sorted({benchmark.labels for table in TABLES for benchmark in table.benchmarks}):
        if not (given.data / "labels" / f"{name}.tsv").is_file():
            parser.error(f"{given.data} has no labels/{name}.tsv. Set DATA to the benchmark's folder.")
    with tempfile.TemporaryDirectory(prefix="tailsieve-accuracy-") as scratch:
        if not given.snapshot:
            build(given.data, Path(scratch))
        for table in TABLES:
            for line in markdown(table, given.data, given.snapshot or scratch, given.folds, given.shuffles):
                print(line, flush=True)


if __name__ == "__main__":
    main()
