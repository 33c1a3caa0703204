"""Prints the accuracy tables as Markdown: `make accuracy DATA=FOLDER [SNAPSHOT=STORE]`."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import msgspec

from ops.trials import forced_figures, review_markdown
from tailsieve.knowledge.evaluation.measures import OUTCOMES

TAILSIEVE = (sys.executable, "-m", "tailsieve.worker.cli")
CORPORA = ("simple-wikipedia", "wikipedia-popular", "wikipedia-tail", "fact-sentences")
CEPRA_RELATIONS = (
    "birthDate",
    "birthYear",
    "birthPlace",
    "deathDate",
    "deathYear",
    "deathPlace",
    "nobelPrize",
    "spouse",
)


class Benchmark(NamedTuple):
    """A file in `labels/`, and whether its labels are trained on, by cross-validation."""

    labels: str
    trained: bool = False
    by_relation: bool = False


class Table(NamedTuple):
    title: str
    benchmarks: Sequence[Benchmark]
    options: Sequence[str]
    columns: dict[str, tuple[str, str]]  # Each heading's scope and measure in `evaluate --json`.


BY_DEFAULT = ("isa-single", "isa-multi", "isa-web", "relations-multi", "sentences-crowd")
JUDGED_TEXTS = ("text-webred", "text-news", "text-openie", "text-llm")
GRAPHS = ("codex-s", "codex-m", "wiki27k", "nell-sports")
PAIRS = [Benchmark("relations-single"), Benchmark("relations-multi", by_relation=True)]
POOLED = {"BF1": ("pooled", "bf1"), "GF1": ("pooled", "gf1"), "AUC": ("pooled", "auc")}
TABLES = {
    "types": Table(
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
    "relations": Table("Relations", PAIRS, [], POOLED),
    "no-known-facts": Table("Relations without known facts", PAIRS, ["--no-known-facts"], POOLED),
    "crowd": Table(
        "Sentences: crowd",
        [Benchmark("sentences-crowd", by_relation=True)],
        [],
        {**POOLED, "Recall at precision 0.9": ("pooled", "recall_at_p90")},
    ),
    "google": Table("Sentences: Google", [Benchmark("sentences-google", by_relation=True)], [], POOLED),
}


def tailsieve(*arguments: str | Path, may_refuse_rows: bool = False) -> bytes:
    """A command's output. Its progress and errors go to the terminal."""
    done = subprocess.run([*TAILSIEVE, *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode and not (may_refuse_rows and done.stdout):
        sys.exit(done.returncode)
    return done.stdout


def _text_and_seeds(data: Path) -> list[str | Path]:
    sources: list[str | Path] = ["--seeds", data / "seeds.tsv"]
    for name in CORPORA:
        sources += ["--corpus", data / "corpus" / f"{name}.jsonl.xz"]
    return sources


def benchmark_sources(data: Path) -> list[str | Path]:
    return ["--starter", "--isa", data / "hearst-isa.tsv.gz", *_text_and_seeds(data)]


def build(data: Path, store: Path) -> None:
    tailsieve("build", "--out", store, *benchmark_sources(data))


def graph_snapshot(data: Path, name: str, folder: Path) -> str:
    tailsieve(
        "build", "--graph", data / "graphs" / name / "graph.tsv.gz", "--out", folder / name, "--activate"
    )
    return str(folder / name)


class Starters:
    """The starter snapshot, without a reader and with one. Each is built when it is first needed."""

    def __init__(self, folder: Path, plain: str | None, with_reader: str | None) -> None:
        self._folder, self._plain, self._with_reader = folder, plain, with_reader

    @cached_property
    def plain(self) -> str:
        if not self._plain:
            tailsieve("build", "--starter", "--out", self._folder / "starter")
        return self._plain or str(self._folder / "starter")

    @cached_property
    def with_reader(self) -> str:
        if not self._with_reader:
            tailsieve(
                "train", "--snapshot", self.plain, "--reader", "default", "--out", self._folder / "reader"
            )
        return self._with_reader or str(self._folder / "reader")


def labels_of(data: Path, name: str) -> Path:
    """Compressed or not."""
    return next((data / "labels").glob(f"{name}.tsv*"), data / "labels" / f"{name}.tsv")


def _pooled(snapshot: str, labels: Path, *options: str) -> dict[str, Any]:
    output = tailsieve("evaluate", "--snapshot", snapshot, "--labels", labels, "--json", *options)
    return dict(msgspec.json.decode(output)["model"]["pooled"])


def _rates(pooled: dict[str, Any]) -> str:
    rates = ("-" if pooled[rate] is None else f"{100 * pooled[rate]:.1f}" for rate in OUTCOMES)
    return " | ".join([*rates, "-" if pooled["auc"] is None else f"{pooled['auc']:.3f}"])


def _cell(evaluation: dict[str, Any], quality: dict[str, Any], scope: str, measure: str) -> str:
    def shown(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}" if measure == "auc" else f"{100 * value:.1f}"

    interval = quality is evaluation["model"] and evaluation["intervals"].get(f"{scope}_{measure}")
    return shown(quality[scope][measure]) + (f" ({' to '.join(map(shown, interval))})" if interval else "")


def markdown(table: Table, data: Path, snapshot: str, folds: int, shuffles: int) -> Iterator[str]:
    yield f"## {table.title}\n"
    yield f"| Set | Labels used | Method | {' | '.join(table.columns)} | GF1 of accepting all |"
    yield "|---|---|---|" + "---:|" * (len(table.columns) + 1)
    for labels, trained, by_relation in table.benchmarks:
        options = [*table.options, *(["--folds", str(folds), "--shuffles", str(shuffles)] if trained else [])]
        path = data / "labels" / f"{labels}.tsv"
        output = tailsieve(
            "evaluate", "--snapshot", snapshot, "--labels", path, "--no-abstain", "--json", *options
        )
        evaluation = msgspec.json.decode(output)
        model = evaluation["model"]
        rivals = [each for found in evaluation["comparisons"].values() for each in found["variants"]]
        qualities = (model, *(each for each in rivals if each != model))
        accepting = _cell(
            evaluation,
            evaluation["baselines"][0],
            *next(own for own in table.columns.values() if own[1] == "gf1"),
        )
        used = f"{folds} folds" if trained else "none"
        for quality in qualities:
            cells = [_cell(evaluation, quality, *column) for column in table.columns.values()]
            yield f"| `{labels}` | {used} | {quality['name']} | {' | '.join(cells)} | {accepting} |"
        for relation in model["groups"] if by_relation else ():
            own, rival = (
                {"pooled": each["groups"][relation]} for each in (model, evaluation["baselines"][0])
            )
            cells = [
                *(_cell(evaluation, own, *column) for column in table.columns.values()),
                _cell(evaluation, rival, "pooled", "gf1"),
            ]
            yield f"| `{labels}`: {relation} | {used} | {model['name']} | {' | '.join(cells)} |"
    folded = any(benchmark.trained for benchmark in table.benchmarks)
    averaged = f" Folds are averaged over {shuffles} shuffle(s)." if folded else ""
    yield f"\nNo abstentions.{averaged} Brackets hold 95% intervals.\n"


def _rates_heading(title: str) -> Iterator[str]:
    yield f"## {title}\n"
    yield f"| Snapshot | Set | {' | '.join(rate.replace('_', ' ').capitalize() for rate in OUTCOMES)} | AUC |"
    yield "|---|---|" + "---:|" * (len(OUTCOMES) + 1)


def texts_markdown(data: Path, snapshots: dict[str, str]) -> Iterator[str]:
    yield from _rates_heading("Triples against their texts")
    summaries = []
    for name, snapshot in snapshots.items():
        figures = {
            labels: _pooled(snapshot, labels_of(data, labels)) for labels in (*JUDGED_TEXTS, "text-gold")
        }
        yield from (f"| {name} | `{labels}` | {_rates(pooled)} |" for labels, pooled in figures.items())
        crowd = _pooled(snapshot, labels_of(data, "sentences-crowd"), "--no-abstain")
        sample = data / "extractor-samples" / "llm-triples.jsonl"
        judged = tailsieve(
            "judge", "--snapshot", snapshot, "--input-format", "triples", sample, may_refuse_rows=True
        )
        decided = mean(msgspec.json.decode(line)["decision"] != "abstain" for line in judged.splitlines())
        auc = mean(figures[labels]["auc"] for labels in JUDGED_TEXTS)
        summaries.append(f"| {name} | {auc:.3f} | {100 * crowd['gf1']:.1f} | {100 * decided:.1f} |")
    yield "\n| Snapshot | Mean AUC | `sentences-crowd`, GF1 with no abstentions | The LLM sample, decided |"
    yield from ("|---|---:|---:|---:|", *summaries, "")


def defaults_markdown(data: Path, snapshots: dict[str, str]) -> Iterator[str]:
    yield from _rates_heading("By default")
    for (name, snapshot), labels in product(snapshots.items(), BY_DEFAULT):
        yield f"| {name} | `{labels}` | {_rates(_pooled(snapshot, labels_of(data, labels)))} |"
    yield "\nIn per cent, with no labels. The rest abstain.\n"


def graphs_markdown(data: Path, folder: Path) -> Iterator[str]:
    yield from _rates_heading("Triples against a graph")
    forced = []
    for name in GRAPHS:
        snapshot, labels = graph_snapshot(data, name, folder), data / "graphs" / name / "valid.tsv"
        yield f"| `{name}` | `valid.tsv` | {_rates(_pooled(snapshot, labels))} |"
        forced.append(
            f"| `{name}` | {' | '.join(f'{each:.3f}' for each in forced_figures(snapshot, labels))} |"
        )
    yield "\n| With no abstentions | Accuracy, no labels | Accuracy, fitted | AUC within a relation, fitted |"
    yield from ("|---|---:|---:|---:|", *forced, "")


def patterns_markdown(data: Path, snapshot: str) -> Iterator[str]:
    relations = [f"--relation={name}" for name in CEPRA_RELATIONS]
    output = tailsieve(
        "compare-patterns", "--snapshot", snapshot, "--json", *_text_and_seeds(data), *relations
    )
    yield "## Patterns from corrupted seeds\n"
    yield "| Relation | Method | 0% corrupted | 25% | 50% | Precision lost |"
    yield "|---|---|---:|---:|---:|---:|"
    for relation, outcomes in msgspec.json.decode(output).items():
        for method in dict.fromkeys(each["method"] for each in outcomes):
            own = [each for each in outcomes if each["method"] == method]
            cells = [f"{100 * each['precision']:.1f} / {100 * each['recall']:.1f}" for each in own]
            lost = 100 * (own[0]["precision"] - own[-1]["precision"])
            yield f"| {relation} | {method} | {' | '.join(cells)} | {lost:.1f} |"
    yield "\nPrecision / recall. The labels are automatic: agreement with held-out seeds.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with labels/, corpus/ and hearst-isa.tsv.gz")
    parser.add_argument("--snapshot", help="a store to use, instead of building the benchmark snapshot")
    parser.add_argument("--starter", help="a store to use, instead of building the starter snapshot")
    parser.add_argument("--reader", help="the same, for the starter snapshot with the default reader")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--shuffles", type=int, default=5)
    names = ["defaults", "texts", "graphs", "review", *TABLES, "patterns"]
    parser.add_argument("--table", action="append", choices=names, help="print only this; repeat for more")
    given = parser.parse_args()
    wanted = given.table or names
    tables = [TABLES[name] for name in wanted if name in TABLES]
    for name in sorted({benchmark.labels for table in tables for benchmark in table.benchmarks}):
        if not (given.data / "labels" / f"{name}.tsv").is_file():
            parser.error(f"{given.data} has no labels/{name}.tsv. Set DATA to the benchmark's folder.")
    with tempfile.TemporaryDirectory(prefix="tailsieve-accuracy-") as scratch:
        if not given.snapshot and set(wanted) - {"texts", "graphs", "review"}:
            build(given.data, Path(scratch, "benchmark"))
        benchmark = given.snapshot or f"{scratch}/benchmark"
        starters = Starters(Path(scratch), given.starter, given.reader)
        if "defaults" in wanted:
            stores = {"Benchmark": benchmark, "Starter": starters.plain}
            print(*defaults_markdown(given.data, stores), sep="\n", flush=True)
        if "texts" in wanted:
            stores = {"Starter": starters.plain, "With the reader": starters.with_reader}
            print(*texts_markdown(given.data, stores), sep="\n", flush=True)
        if "graphs" in wanted:
            print(*graphs_markdown(given.data, Path(scratch)), sep="\n", flush=True)
        if "review" in wanted:
            sets = {name: labels_of(given.data, name) for name in (*BY_DEFAULT, *JUDGED_TEXTS)}
            print(*review_markdown(starters.plain, sets), sep="\n", flush=True)
        for table in tables:
            for line in markdown(table, given.data, benchmark, given.folds, given.shuffles):
                print(line, flush=True)
        if "patterns" in wanted:
            print(*patterns_markdown(given.data, benchmark), sep="\n")


if __name__ == "__main__":
    main()
