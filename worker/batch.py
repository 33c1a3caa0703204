"""One batch, from records to encoded outputs."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

from msgspec import Raw

from tailsieve.schemas.dead_letter import Cause, DeadLetter
from tailsieve.schemas.decoding import Item, RecordDecoder
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format, content_type, encoder
from tailsieve.schemas.events import Candidate, Decision, Reason, Source, Verdict
from tailsieve.schemas.faults import Fault
from tailsieve.worker.settings import CHANNELS, Channel
from tailsieve.worker.transports.interface import Headers, Output, Record

CHANNEL_OF: dict[Decision, Channel] = {"accept": "accepted", "reject": "rejected", "abstain": "abstained"}
UNLIMITED = dict.fromkeys(CHANNELS, sys.maxsize)
_OUTCOME = attrgetter("decision", "reason")
HEADER_FRAMING = 10
"""The most bytes that Kafka spends on the two lengths of a header."""
LETTER_ROOM = 512
"""The least room for a dead letter itself. Below it, the key and headers are left off."""


class Tally:
    """What became of some records."""

    def __init__(self) -> None:
        self.records = 0
        self.tombstones = 0
        self.verdicts: Counter[tuple[Decision, Reason]] = Counter()
        self.dead_letters: Counter[Cause] = Counter()

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.tombstones += other.tombstones
        self.verdicts.update(other.verdicts)
        self.dead_letters.update(other.dead_letters)

    def describe(self) -> str:
        decisions = Counter(dict.fromkeys(CHANNEL_OF, 0))
        for (decision, _), count in self.verdicts.items():
            decisions[decision] += count
        counts = [f"{count:,} {CHANNEL_OF[decision]}" for decision, count in decisions.items()]
        return f"{', '.join(counts)}, {self.dead_letters.total():,} dead-lettered"


class Batch:
    """Decoded records. `candidates` lists the readable items of `entries`, in the same order."""

    def __init__(self) -> None:
        self.entries: list[tuple[Record, list[Item | Fault]]] = []
        self.plain: Sequence[Record] = ()  # In place of `entries`, where each record is one sound candidate.
        self.candidates: list[Candidate] = []
        self.tally = Tally()

    @classmethod
    def of(cls, entries: list[tuple[Record, list[Item | Fault]]]) -> "Batch":
        batch = cls()
        batch.entries = entries
        batch.candidates = [entry.candidate for _, own in entries for entry in own if type(entry) is Item]
        return batch


class BatchCodec:
    """Gives each item of each record exactly one output, in input order."""

    def __init__(self, output: Format = "json", dialect: Dialect | None = None) -> None:
        decoder = RecordDecoder(output, dialect)
        self._decode, self._decode_plain = decoder.decode, decoder.decode_plain
        self._encode = encoder(output)
        self._base64 = output == "json"
        self._bare_headers: Headers = [("content-type", content_type(output))]
        self._bare_size = _size(self._bare_headers)

    def decode(self, records: Sequence[Record]) -> Batch:
        if (candidates := self._decode_plain([record.value or b"" for record in records])) is not None:
            batch = Batch()
            batch.plain, batch.candidates = records, candidates
        else:
            batch = Batch.of([(r, self._decode(r.value)) for r in records if r.value is not None])
            batch.tally.tombstones = len(records) - len(batch.entries)
        batch.tally.records = len(records)
        return batch

    def encode(
        self, batch: Batch, verdicts: Sequence[Verdict], capacity: Mapping[Channel, int]
    ) -> list[Output]:
        """Completes the verdicts, one for each of `batch.candidates`, and counts them in `batch.tally`."""
        if len(verdicts) != len(batch.candidates):
            raise ValueError(f"{len(verdicts)} verdicts for {len(batch.candidates)} candidates")
        if batch.plain:
            if (encoded := self._encode_plain(batch, verdicts, min(capacity.values()))) is not None:
                return encoded
            batch.entries = [(record, self._decode(record.value or b"")) for record in batch.plain]
        outputs: list[Output] = []
        outcomes: list[tuple[Decision, Reason]] = []
        pending = iter(verdicts)
        for record, entries in batch.entries:
            key, partition = record.key, record.partition
            headers, envelope = self._bare_headers, self._bare_size
            if record.headers:
                headers = self._headers(record)
                envelope = _size(headers)
            if key:
                envelope += len(key)
            for entry in entries:
                source = Source(record.topic, partition, record.offset, entry.index or 0)
                if isinstance(entry, Item):
                    verdict = next(pending)
                    verdict.candidate, verdict.source = entry.original, source
                    if verdict.id is None:
                        verdict.id = f"{source.topic}:{partition}:{source.offset}:{source.index}"
                    value, channel = self._encode(verdict), CHANNEL_OF[verdict.decision]
                    if envelope + len(value) <= capacity[channel]:
                        outputs.append(Output(channel, partition, key, value, headers))
                        outcomes.append((verdict.decision, verdict.reason))
                        continue
                    size = envelope + len(value)
                    detail = f"The verdict takes {size:,} bytes, over the limit of {capacity[channel]:,}"
                    entry = Fault("verdict_too_big", detail, entry.data, entry.index, entry.shared)
                outputs.append(self._dead_letter(entry, source, key, headers, capacity["dead-letters"]))
                batch.tally.dead_letters[entry.cause] += 1
        batch.tally.verdicts.update(outcomes)
        return outputs

    def _headers(self, record: Record) -> Headers:
        return [(k, v or b"") for k, v in record.headers if k.lower() != "content-type"] + self._bare_headers

    def _encode_plain(self, batch: Batch, verdicts: Sequence[Verdict], capacity: int) -> list[Output] | None:
        """The same as `encode`, a column at a time. None if some verdict might not fit its topic."""
        records, bare = batch.plain, self._bare_headers
        for record, verdict in zip(records, verdicts, strict=True):
            verdict.candidate = Raw(record.value or b"")
            verdict.source = Source(record.topic, record.partition, record.offset, 0)
            if verdict.id is None:
                verdict.id = f"{record.topic}:{record.partition}:{record.offset}:0"
        values, keys = list(map(self._encode, verdicts)), [record.key for record in records]
        headers = [self._headers(record) if record.headers else bare for record in records]
        envelope = max((_size(own) for own in headers if own is not bare), default=self._bare_size)
        if max(map(len, values)) + max(map(len, filter(None, keys)), default=0) + envelope > capacity:
            return None
        batch.tally.verdicts.update(map(_OUTCOME, verdicts))
        channels = [CHANNEL_OF[verdict.decision] for verdict in verdicts]
        return list(map(Output, channels, [record.partition for record in records], keys, values, headers))

    def _dead_letter(
        self, fault: Fault, source: Source, key: bytes | None, headers: Headers, capacity: int
    ) -> Output:
        letter = DeadLetter(
            cause=fault.cause,
            detail=fault.detail,
            source=source,
            scope="record" if fault.index is None else "item",
            original=fault.data,
            size=len(fault.data),
            truncated=False,
            shared=fault.shared,
        )
        room = capacity - len(key or b"") - _size(headers)
        if len(value := self._encode(letter)) > room:
            if room < LETTER_ROOM:
                key, headers, room = None, self._bare_headers, capacity - self._bare_size
            letter.truncated, letter.original, letter.shared = True, b"", None
            spare = max(0, room - len(self._encode(letter)) - 4)  # A msgpack length can grow by 3 bytes.
            letter.original = fault.data[: spare // 4 * 3 if self._base64 else spare]
            value = self._encode(letter)
        return Output("dead-letters", source.partition, key, value, headers)


def _size(headers: Headers) -> int:
    return sum(len(name.encode()) + len(value) + HEADER_FRAMING for name, value in headers)
