"""Judges dead letters again, exactly once.

Their verdicts go straight to the outputs, under the first record's position. A copy on the input topic would
get a new id, and would be judged twice by every replay.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tailsieve.schemas.checks import MAX_OUTPUT
from tailsieve.schemas.dead_letter import Cause, DeadLetter
from tailsieve.schemas.decoding import RecordDecoder
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.items import Origin
from tailsieve.worker.letters.backlog import Backlog, Waiting
from tailsieve.worker.letters.listing import Edit, listed
from tailsieve.worker.settings import UNLIMITED, BatchLimit, Cluster, Route
from tailsieve.worker.stream.batch import Batch, Sieve
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.errors import kafka_errors
from tailsieve.worker.transports.kafka.python.writer import PythonWriter
from tailsieve.worker.transports.kafka.ranges import read_range
from tailsieve.worker.transports.kafka.topics import Layout, create_journal, prepare_topics
from tailsieve.worker.transports.records import Records

_REMEDY = "Check the broker, and that no other retry is running. It is safe to run it again."
_CUT = "The letter was cut, and the input topic no longer has its record. Give it with --edited"


class _Restored(NamedTuple):
    """A letter, with its record's key and headers, and the whole of the record or the item."""

    waiting: Waiting
    key: bytes | None
    headers: bytes
    origin: Origin


@dataclass
class Outcome:
    """`left` counts the letters that still get no verdict, by their cause now. `details` has an example."""

    answered: int = 0
    tally: Tally = field(default_factory=Tally)
    left: Counter[Cause] = field(default_factory=Counter)
    details: dict[Cause, str] = field(default_factory=dict)
    edits_used: int = 0


class Retry:
    """With `edits`, only those letters are tried, each with its edited text."""

    def __init__(
        self,
        cluster: Cluster,
        route: Route,
        judge: Judge,
        output: Format,
        dialect: Dialect,
        edits: Mapping[str, Edit] | None = None,
        limit: BatchLimit | None = None,
    ) -> None:
        self.backlog, self.outcome = Backlog(cluster, route), Outcome()
        self._cluster, self._route, self._edits = cluster, route, edits
        self._decoder, self._sieve = RecordDecoder(output, dialect, MAX_OUTPUT), Sieve(judge, output, dialect)
        self._limit = limit or BatchLimit()
        self._sink: tuple[PythonWriter, Layout] | None = None

    def run(
        self, causes: Collection[str], advance: Callable[[int], None], *, dry_run: bool = False
    ) -> Outcome:
        with kafka_errors(self._cluster, _REMEDY), ExitStack() as resources:
            # The writer starts first. That fences any other retry, so the journal that is read next is whole.
            self._sink = None if dry_run else self._start_writer(resources)
            for letters in self.backlog.waiting(causes):
                for restored in self._in_lots(filter(self._is_wanted, letters)):
                    while restored:
                        restored = restored[self._try(restored) :]
                advance(len(letters))
        return self.outcome

    def _start_writer(self, resources: ExitStack) -> tuple[PythonWriter, Layout]:
        cluster, route = self._cluster, self._route
        with closing(admin_client(cluster)) as admin:
            layout = prepare_topics(admin, cluster, route)
            create_journal(admin, cluster, self.backlog.journal, like=self.backlog.topic)
        # Whatever the worker's --group, all retries of these letters share one id.
        name = f"{Route(route.topic, route.prefix).group_id}:retry"
        writer = resources.enter_context(closing(PythonWriter(cluster, name, layout)))
        writer.start()
        resources.push(lambda kind, *_: writer.abort() if kind else None)
        return writer, layout

    def _is_wanted(self, waiting: Waiting) -> bool:
        if self._edits is None:
            return True
        is_edited = waiting.name in self._edits and self._edits[waiting.name].source == waiting.letter.source
        self.outcome.edits_used += is_edited
        return is_edited

    def _in_lots(self, letters: Iterable[Waiting]) -> Iterator[list[_Restored]]:
        """A small letter that was cut may stand for a large record, so the lots are bounded again."""
        for _, of_one_topic in groupby(letters, lambda waiting: waiting.letter.source.topic_id):
            lot, size = [], 0
            for restored in filter(None, map(self._restore, of_one_topic)):
                lot.append(restored)
                if (size := size + len(restored.origin.data)) >= self._limit.bytes:
                    yield lot
                    lot, size = [], 0
            yield lot

    def _try(self, restored: Sequence[_Restored]) -> int:
        """Takes one batch of them to its commit, and says how many that was."""
        sources = [each.waiting.letter.source for each in restored]
        records = Records.of(
            self._route.topic,
            [source.offset for source in sources],
            [each.origin.data for each in restored],
            partitions=[source.partition for source in sources],
            keys=[each.key for each in restored],
            headers=[each.headers for each in restored],
        )
        apart = {row: each.origin for row, each in enumerate(restored) if each.origin.place is not None}
        capacity = self._sink[1].capacity if self._sink else UNLIMITED
        batch = self._sieve.sift(
            replace(records, topic_id=sources[0].topic_id), self._limit, capacity, apart=apart
        )
        rows = self._count(batch, restored)
        if self._sink and rows:
            (writer, layout), outputs = self._sink, batch.outputs.where(np.isin(batch.outputs.rows, rows))
            writer.send(outputs, layout.deliveries(batch.records, outputs))
            writer.commit_with_note(
                self.backlog.journal, self.backlog.note(restored[row].waiting for row in rows)
            )
        self.outcome.answered += len(rows)
        self.outcome.tally.verdicts.update(batch.tally.verdicts)
        return len(batch.records)

    def _count(self, batch: Batch, restored: Sequence[_Restored]) -> list[int]:
        """A letter is answered if it gives any verdict. Its broken items then get letters of their own."""
        answered = set(batch.outputs.rows[: batch.tally.verdicts.total()].tolist())
        for row, own in groupby(batch.items.faults, lambda each: each[0]):
            faults = [fault for _, fault in own]
            if row in answered:
                self.outcome.tally.dead_letters.update(fault.cause for fault in faults)
            elif faults[0].cause == "verdict_too_big":
                self._leave(restored[row].waiting, "verdict_too_big", "Raise the topic's max.message.bytes")
            else:
                self._leave(restored[row].waiting, faults[0].cause, faults[0].detail)
        return sorted(answered)

    def _leave(self, waiting: Waiting, cause: Cause, detail: str) -> None:
        self.outcome.left[cause] += 1
        self.outcome.details.setdefault(cause, f"{waiting.name}: {detail}")

    def _restore(self, waiting: Waiting) -> _Restored | None:
        letter = waiting.letter
        origin = Origin(
            letter.original, letter.source.index if letter.scope == "item" else None, letter.shared
        )
        as_it_is = _Restored(waiting, waiting.key, waiting.headers, origin)
        whole = self._fetch(waiting) if letter.truncated else as_it_is
        if self._edits and (edit := self._edits[waiting.name].text) != listed(waiting).text:
            whole = whole or as_it_is
            return whole._replace(origin=whole.origin._replace(data=edit.encode()))
        if whole is None:
            self._leave(waiting, letter.cause, _CUT)
        return whole

    def _fetch(self, waiting: Waiting) -> _Restored | None:
        """A cut letter's record, from the input topic."""
        letter, source = waiting.letter, waiting.letter.source
        start, end = ({source.partition: source.offset + step} for step in (0, 1))
        for records in list(read_range(self._cluster, source.topic, start, end)):
            for origin in self._parts(records.values[0] or b"", letter):
                if len(origin.data) == letter.size and origin.data.startswith(letter.original):
                    return _Restored(waiting, records.keys[0], records.headers[0], origin)
        return None

    def _parts(self, record: bytes, letter: DeadLetter) -> list[Origin]:
        """What the letter may stand for."""
        if letter.scope == "record":
            return [Origin(record)]
        items = self._decoder.decode([record])
        origins = [Origin(fault.data, fault.index, fault.shared) for _, fault in items.faults]
        origins += map(Origin, items.data, items.indexes, items.shared)
        return [origin for origin in origins if origin.place == letter.source.index]
