"""Records that are read and not consumed: candidates or stored verdicts, from a file or a topic."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import Struct

from tailsieve.schemas import loose
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.events import Canonical, Decision, Evidence, Source, Span
from tailsieve.worker.settings import BatchLimit, Cluster
from tailsieve.worker.stream.batch import Batch, Sieve
from tailsieve.worker.stream.file_records import SOURCE_TOPIC, file_chunks
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.transports.records import Records

_FOLLOW_SECONDS = 0.5


class StoredCandidate(Struct, gc=False):
    """As it came, where a term may be a number."""

    subject: str | int | float
    relation: str | int | float
    object: str | int | float
    sentence: str | None = None
    source_text: str | None = None
    negated: bool | None = None

    def terms(self) -> tuple[str, str, str]:
        subject, relation, object = (
            each if isinstance(each, str) else repr(each).removesuffix(".0")
            for each in (self.subject, self.relation, self.object)
        )
        return subject, relation, object


class StoredVerdict(Struct, gc=False):
    decision: Decision
    score: float
    reason: str
    candidate: StoredCandidate
    snapshot: str
    evidence: Evidence | None = None
    source: Source | None = None
    span: Span | None = None
    canonical: Canonical | None = None


_DECODERS = {
    "json": msgspec.json.Decoder(StoredVerdict, strict=False).decode,
    "msgpack": msgspec.msgpack.Decoder(StoredVerdict, strict=False).decode,
}


def read_verdict(value: bytes) -> StoredVerdict | None:
    """None for anything else."""
    try:
        return _DECODERS[loose.format_of(value)](value)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def file_lots(file: Path, dialect: Dialect) -> Iterator[Records | str]:
    """A text tells of a row that cannot be read."""
    for lines, faults in file_chunks(file, dialect, BatchLimit()):
        yield Records.of(SOURCE_TOPIC, lines.keys(), lines.values())
        yield from map(str, faults)


def topic_lots(
    cluster: Cluster, topic: str, since: str | None, until: str | None, *, follow: bool = False
) -> Iterator[Records]:
    """It joins no group. With `follow` it never ends."""
    from tailsieve.worker.transports.kafka.clients import admin_client
    from tailsieve.worker.transports.kafka.errors import kafka_errors
    from tailsieve.worker.transports.kafka.ranges import fix_range, log_ends, read_range

    starts, ends = fix_range(cluster, topic, since, until)
    yield from read_range(cluster, topic, starts, ends)
    if follow:
        with kafka_errors(cluster), closing(admin_client(cluster)) as admin:
            while True:
                time.sleep(_FOLLOW_SECONDS)
                firsts, lasts = log_ends(admin, cluster, topic)
                # An end that has moved back is that of a topic that was made again.
                starts, ends = (
                    firsts | {at: end for at, end in ends.items() if end <= lasts.get(at, -1)},
                    lasts,
                )
                yield from read_range(cluster, topic, starts, ends)


def place_of(records: Records, row: int) -> str:
    if records.topic == SOURCE_TOPIC:
        return f"line {records.offsets[row]}"
    return f"partition {records.partitions[row]}, offset {records.offsets[row]}"


def judge_lots(judge: Judge, lots: Iterable[Records | str], dialect: Dialect) -> Iterator[Batch | str]:
    """Each batch, and after it what could not be read."""
    sieve = Sieve(judge, dialect=dialect, most_output=sys.maxsize, most_candidates=sys.maxsize)
    for lot in lots:
        if isinstance(lot, str):
            yield lot
            continue
        for batch in sieve.batches([lot], BatchLimit()):
            yield batch
            yield from (
                f"{place_of(batch.records, row)}: {fault.detail}." for row, fault in batch.items.faults
            )
