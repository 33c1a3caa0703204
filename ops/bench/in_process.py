"""What a candidate costs in one process: by its kind, and by the shape of its record."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import msgspec

from ops.accuracy import JUDGED_TEXTS, graph_snapshot
from ops.bench import candidates
from tailsieve.knowledge import Validator
from tailsieve.knowledge.sources.tables import read_labels
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.events import Candidate
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.transports.headers import pack_headers
from tailsieve.worker.transports.records import Records

_BATCH, _IN_A_RECORD = 2000, 10


def _costs(
    title: str, contests: Mapping[str, tuple[Callable[[], object], int]], rounds: int
) -> Iterator[str]:
    """Each contest has its work and its number of candidates. A first round is left out."""

    def cost(work: Callable[[], object], count: int) -> float:
        began = time.process_time()
        work()
        return 1e6 * (time.process_time() - began) / count

    times = [[cost(*contest) for contest in contests.values()] for _ in range(rounds + 1)]
    costs = list(map(median, zip(*times[1:], strict=True)))
    yield f"| {title} | CPU µs a candidate | Beside the first |"
    yield "|---|---:|---:|"
    yield from (
        f"| {name} | {own:.1f} | {own / costs[0]:.1f} |" for name, own in zip(contests, costs, strict=True)
    )


def _judge(validator: Validator, stream: Sequence[Candidate], size: int) -> None:
    for first in range(0, len(stream), size):
        validator.judge(stream[first : first + size])


def scorer(snapshot: str, folder: Path, data: Path, stream: list[Candidate], rounds: int) -> Iterator[str]:
    validator, graph = Validator.open(snapshot), Validator.open(graph_snapshot(data, "codex-m", folder))
    triples = [row.candidate for row in read_labels(data / "graphs" / "codex-m" / "valid.tsv")]
    contests = {
        "Distinct isA": (validator, stream[:200_000], _BATCH),
        "The same, one a call": (validator, stream[:2000], 1),
        "A triple against `codex-m`": (graph, triples, _BATCH),
        "Any relation with a text": (validator, candidates.with_sentences(data, JUDGED_TEXTS), _BATCH),
        "A built-in relation with a text": (validator, candidates.with_sentences(data), _BATCH),
    }
    return _costs(
        "`Validator.judge`",
        {name: (partial(_judge, *own), len(own[1])) for name, own in contests.items()},
        rounds,
    )


def shapes(snapshot: str, stream: list[Candidate], rounds: int) -> Iterator[str]:
    """From records to outputs, on the same isA facts."""
    validator, facts = Validator.open(snapshot), stream[:60_000]
    tens = [facts[first : first + _IN_A_RECORD] for first in range(0, len(facts), _IN_A_RECORD)]

    def contest(
        records: Sequence[Any],
        shape: str = "tailsieve",
        encode: Callable[[Any], bytes] = msgspec.json.encode,
        **columns: Any,
    ) -> tuple[Callable[[], object], int]:
        sieve = Sieve(validator, dialect=Dialect(shape))
        lot = Records.of("bench", range(len(records)), list(map(encode, records)), **columns)
        return lambda: sum(1 for _ in sieve.batches([lot], BatchLimit(_BATCH))), len(facts)

    def edge(each: Candidate) -> dict[str, Any]:
        return {"source": {"id": each.subject}, "type": "IS_A", "target": {"id": each.object}}

    headers = [
        pack_headers([("traceparent", b"%032x" % row), ("source", b"bench")]) for row in range(len(facts))
    ]
    contests = {
        "Plain JSON": contest(facts),
        "With two headers": contest(facts, headers=headers),
        "msgpack": contest(facts, encode=msgspec.msgpack.encode),
        "Arrays of ten": contest(tens),
        "`langchain`": contest([{"relationships": list(map(edge, own))} for own in tens], "langchain"),
        "`llamaindex`": contest(
            [{"source_id": c.subject, "label": "is a", "target_id": c.object} for c in facts], "llamaindex"
        ),
        "`rebel`": contest(
            [{"head": c.subject, "type": "instance of", "tail": c.object} for c in facts], "rebel"
        ),
        "`graphrag`": contest([{"title": c.subject, "type": c.object} for c in facts], "graphrag"),
        "`corenlp`": contest([{"openie": own} for own in tens], "corenlp"),
        "`triples`": contest(
            [{"triples": [[c.subject, "isA", c.object] for c in own]} for own in tens], "triples"
        ),
    }
    return _costs("Record", contests, rounds)
