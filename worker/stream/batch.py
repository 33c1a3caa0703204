"""One batch, from records to outputs, bounded by the work that it makes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from operator import is_
from typing import Literal

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.verdicts import Verdicts
from tailsieve.schemas import checks
from tailsieve.schemas.decoding import RecordDecoder
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.faults import Fault
from tailsieve.schemas.items import Items, Origin
from tailsieve.worker.settings import UNLIMITED, BatchLimit, Channel
from tailsieve.worker.stream.encoding import Envelopes, OutputEncoder, too_big
from tailsieve.worker.stream.pacing import Judge, Pacer
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.cells import lengths
from tailsieve.worker.transports.records import Outputs, Records

Step = Literal["poll", "decode", "judge", "publish", "commit"]
EVENT_BYTES = 300
"""About what a verdict or a dead letter takes besides its candidate, key and headers."""
SEARCHES_A_READING = 8


@dataclass(frozen=True)
class Batch:
    """`verdicts` answers `items.candidates`. The faults include the verdicts that were too big to publish."""

    records: Records
    items: Items
    verdicts: Verdicts
    outputs: Outputs
    tally: Tally


class Sieve:
    """Gives each item of each record exactly one output. Every command that reads records goes through it.

    A record may publish `most_output` bytes, which must all fit one transaction. `timed` wraps each step.
    A `judge` that is a function is asked for once a batch, so that one snapshot judges all of it.
    """

    def __init__(
        self,
        judge: Judge | Callable[[], Judge],
        output: Format = "json",
        dialect: Dialect | None = None,
        *,
        most_output: int = checks.MAX_OUTPUT,
        most_candidates: int = checks.MAX_CANDIDATES,
        timed: Callable[[Step], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._judges = judge if callable(judge) else lambda: judge
        self._decoder, self._encoder = (
            RecordDecoder(output, dialect, most_output, most_candidates),
            OutputEncoder(output),
        )
        self._most_output, self._timed, self._pacer = most_output, timed, Pacer()

    def sift(
        self,
        records: Records,
        limit: BatchLimit,
        capacity: Mapping[Channel, int] = UNLIMITED,
        *,
        carry_on: Callable[[], bool] = lambda: True,
        apart: Mapping[int, Origin] | None = None,
    ) -> Batch:
        """The batch takes the first of `records`, up to the limit. It is empty only if `carry_on` gave up."""
        with self._timed("decode"):
            items = self._decoder.decode(records.values, limit.candidates, limit.bytes, apart)
            envelopes = self._encoder.envelopes(records, items.records)
            text = self._bound(
                items, records, envelopes.keys.sizes + envelopes.headers.sizes + EVENT_BYTES, limit
            )
        with self._timed("judge"):
            verdicts = self._pacer.judge(self._judges(), items, text, limit.seconds, carry_on)
        with self._timed("publish"):
            records = records if items.records == len(records) else records[: items.records]
            return self._encode(records, envelopes, items, verdicts, capacity)

    def batches(self, lots: Iterable[Records], limit: BatchLimit) -> Iterator[Batch]:
        """For commands that commit nothing."""
        for records in lots:
            while records:
                yield (batch := self.sift(records.head(limit), limit))
                records = records[len(batch.records) :]

    def _bound(self, items: Items, records: Records, envelopes: Array, limit: BatchLimit) -> Array:
        """Refuses what could never fit, and cuts `items` to the limit. Gives the load of each text."""
        counts, sizes = _output_of(items, envelopes)
        if refused := np.flatnonzero((sizes > self._most_output) & (counts > 1)).tolist():
            details = ((row, checks.too_much_output(int(sizes[row]), self._most_output)) for row in refused)
            items.refuse(
                {row: Fault("too_much_output", why, records.values[row] or b"", None) for row, why in details}
            )
            counts, sizes = _output_of(items, envelopes)
        text = _text_loads(items.candidates)
        loads = np.maximum(counts, 1), sizes, np.bincount(np.array(items.rows, np.int64), text, items.records)
        reached = map(np.searchsorted, map(np.cumsum, loads), (limit.candidates, limit.bytes, limit.text))
        items.keep_first(int(min(reached)) + 1)
        return text[: len(items.candidates)]

    def _encode(
        self,
        records: Records,
        envelopes: Envelopes,
        items: Items,
        verdicts: Verdicts,
        capacity: Mapping[Channel, int],
    ) -> Batch:
        outputs, tally = self._encoder.verdicts(records, envelopes, items, verdicts), Tally()
        fits = np.ones(len(outputs), bool)
        if refused := too_big(outputs, capacity):
            items.faults += [items.fault_at(place, "verdict_too_big", why) for place, why in refused.items()]
            items.sort_faults()
            fits[list(refused)] = False
            outputs = outputs.where(fits)
        if items.faults:
            outputs += self._encoder.letters(records, envelopes, items.faults, capacity["dead-letters"])
        tally.records, tally.tombstones = len(records), records.values.count(None) + len(items.deletes)
        tally.count_verdicts(verdicts.outcomes[fits])
        tally.dead_letters.update(fault.cause for _, fault in items.faults)
        return Batch(records, items, verdicts, outputs, tally)


def _output_of(items: Items, envelopes: Array) -> tuple[Array, Array]:
    """How many outputs each record will have, and about their bytes."""
    rows = np.array(items.rows + [row for row, _ in items.faults], np.int64)
    faults = [len(each.data) + len(each.shared or b"") for _, each in items.faults]
    sizes = np.concatenate([lengths(items.originals), faults])
    counts = np.bincount(rows, minlength=items.records)
    return counts, counts * envelopes + np.bincount(rows, sizes, items.records)


def _text_loads(candidates: list[Candidate]) -> Array:
    """In characters. A source text is read once for all its candidates, and then only searched."""
    texts = [each.sentence or each.source_text or "" for each in candidates]
    if not any(texts):
        return np.zeros(len(texts), np.int64)
    loads, is_shared = lengths(texts), np.fromiter(map(is_, texts[1:], texts), bool, len(texts) - 1)
    loads[1:] = np.where(is_shared, -(-loads[1:] // SEARCHES_A_READING), loads[1:])
    return loads
