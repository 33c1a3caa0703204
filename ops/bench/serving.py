"""The serving benchmarks, as rows of Markdown.

Rivals take turns, and each figure is the median of its rounds.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median

import msgspec

from ops.bench import candidates
from ops.bench.stage import Stage
from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate

WORKERS = ("worker:kafka-python", "worker:librdkafka")
_BATCH = 2000


def _cpu_us(judge: Callable[[Sequence[Candidate]], object], stream: Sequence[Candidate]) -> float:
    began = time.process_time()
    for first in range(0, len(stream), _BATCH):
        judge(stream[first : first + _BATCH])
    return 1e6 * (time.process_time() - began) / len(stream)


def scorer(snapshot: str, data: Path, stream: list[Candidate], rounds: int) -> Iterator[str]:
    validator = Validator.open(snapshot)
    validator.warm()
    contests = {
        "`judge`, distinct isA": (validator.judge, stream),
        "`judge`, repetitive isA": (validator.judge, candidates.repetitive(stream)),
        "`judge`, relations with sentences": (validator.judge, candidates.with_sentences(data, 4000)),
    }
    times = [[_cpu_us(*contest) for contest in contests.values()] for _ in range(rounds)]
    costs = list(map(median, zip(*times, strict=True)))
    yield "| Scorer | CPU µs a candidate |"
    yield "|---|---:|"
    yield from (f"| {name} | {cost:.1f} |" for name, cost in zip(contests, costs, strict=True))


def throughput(stage: Stage, stream: list[Candidate], rounds: int) -> Iterator[str]:
    """Half as many records come one a batch, since they are slow to feed."""
    yield "| The producer sends | Contestant | Records a second | CPU µs a record | Beside Quix Streams |"
    yield "|---|---|---:|---:|---:|"
    values, names = candidates.encoded(stream), ["quix", *WORKERS]
    for sent, count, batched in (
        ("Batches", len(values), True),
        ("One record a batch", len(values) // 2, False),
    ):
        topic = stage.topic(values[:count], batched=batched)
        runs = zip(
            *([stage.throughput(name, topic, count) for name in names] for _ in range(rounds)), strict=True
        )
        medians = [(median(run.per_second for run in own), median(run.cpu_us for run in own)) for own in runs]
        for name, (rate, cpu) in zip(names, medians, strict=True):
            yield f"| {sent} | {name} | {rate:,.0f} | {cpu:.1f} | {rate / medians[0][0]:.2f} |"


def latency(stage: Stage, stream: list[Candidate], rounds: int) -> Iterator[str]:
    names, values = ["kafka-python", *WORKERS], candidates.encoded(stream[:20_000])
    found = [[stage.latency(name, values, 1000) for name in names] for _ in range(rounds)]
    delays = list(map(median, zip(*found, strict=True)))
    yield "| At 1,000 a second | p99, ms | Beside the pass-through |"
    yield "|---|---:|---:|"
    yield from (
        f"| {name} | {delay:.0f} | {delay / delays[0]:.2f} |"
        for name, delay in zip(names, delays, strict=True)
    )


def memory(stage: Stage, stream: list[Candidate], total: int, larger: str | None) -> Iterator[str]:
    """Ten candidates a record, so that a long run is quick to feed."""
    streams = {"Benchmark": (stage.snapshot, stream)}
    if larger:
        streams["Larger"] = (larger, candidates.drawn_from(larger, len(stream)))
    yield "| Snapshot | Size, MB | Candidates a second | Private MB after a tenth | At the end |"
    yield "|---|---:|---:|---:|---:|"
    for name, (snapshot, facts) in streams.items():
        records = [msgspec.json.encode(facts[first : first + 10]) for first in range(0, len(facts), 10)]
        topic = stage.topic(records[place % len(records)] for place in range(total // 10))
        run = stage.throughput(WORKERS[0], topic, total // 10, snapshot)
        size = sum(file.stat().st_size for file in Validator.open(snapshot).snapshot.folder.iterdir())
        early, late = run.samples[len(run.samples) // 10].private_bytes, run.samples[-1].private_bytes
        rate = 10 * run.per_second
        yield f"| {name} | {size / 1e6:,.0f} | {rate:,.0f} | {early / 1e6:.0f} | {late / 1e6:.0f} |"
