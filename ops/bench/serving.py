"""The serving benchmarks, as rows of Markdown.

Rivals take turns, and each figure is the median of its rounds.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import msgspec

from ops.bench import candidates
from ops.bench.stage import Stage
from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate

WORKERS = ("worker:kafka-python", "worker:librdkafka")
_COPIES = 120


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


def documents(stage: Stage, data: Path, rounds: int) -> Iterator[str]:
    """Counted in triples. The pass-through gets each as a record of its own, with its sentence."""
    own, plain = candidates.langchain_documents(data, _COPIES), candidates.with_sentences(data, ["text-gold"])
    topics = (
        stage.topic(candidates.encoded(plain) * _COPIES),
        stage.topic(map(msgspec.json.encode, own)),
    )
    runs = [
        (
            stage.throughput("quix", topics[0], len(plain) * _COPIES).per_second,
            stage.throughput(f"{WORKERS[0]} --input-format langchain", topics[1], len(own)).per_second
            * len(plain)
            * _COPIES
            / len(own),
        )
        for _ in range(rounds)
    ]
    rival, ours = map(median, zip(*runs, strict=True))
    yield "| Contestant | Triples a second | Beside Quix Streams |"
    yield "|---|---:|---:|"
    yield from (
        f"| {name} | {rate:,.0f} | {rate / rival:.2f} |"
        for name, rate in (("quix", rival), ("LangChain documents", ours))
    )


def processes(stage: Stage, stream: list[Candidate], rounds: int) -> Iterator[str]:
    """Twice the stream, so that both processes have joined for most of it."""
    topic = stage.topic(candidates.encoded(stream) * 2)
    yield "| Processes | Records a second | The broker's share of the cores |"
    yield "|---:|---:|---:|"
    for count in (1, 2):
        runs = [
            stage.throughput(f"{WORKERS[0]} --processes {count}", topic, 2 * len(stream))
            for _ in range(rounds)
        ]
        rate, share = median(run.per_second for run in runs), median(run.broker_share for run in runs)
        yield f"| {count} | {rate:,.0f} | {share:.0%} |"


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
