"""Judges dead letters again, exactly once.

Their verdicts go straight to the outputs, under the first record's position. A copy on the input topic would
get a new id, and would be judged twice by every replay.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from tailsieve.schemas.dead_letter import Cause, DeadLetter
from tailsieve.schemas.decoding import Item, RecordDecoder
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.faults import Fault
from tailsieve.worker.batch import UNLIMITED, Batch, BatchCodec, Tally
from tailsieve.worker.letters.backlog import Backlog, Waiting
from tailsieve.worker.letters.listing import Edit, listed
from tailsieve.worker.loop import Judge
from tailsieve.worker.settings import Channel, Cluster, Route
from tailsieve.worker.transports.interface import Fetched, Output, Record
from tailsieve.worker.transports.kafka.clients import admin_client, kafka_errors
from tailsieve.worker.transports.kafka.ranges import read_range
from tailsieve.worker.transports.kafka.topics import create_journal, prepare_topics
from tailsieve.worker.transports.kafka.writer import Writer

_REMEDY = "Check the broker, and that no other retry is running. It is safe to run it again."
_Entries = tuple[Record, list[Item | Fault]]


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
    ) -> None:
        self.backlog, self.outcome = Backlog(cluster, route), Outcome()
        self._cluster, self._route, self._judge, self._edits = cluster, route, judge, edits
        self._decoder, self._codec = RecordDecoder(output, dialect), BatchCodec(output)

    def run(
        self, causes: Collection[str], advance: Callable[[int], None], *, dry_run: bool = False
    ) -> Outcome:
        with kafka_errors(self._cluster, _REMEDY), ExitStack() as resources:
            # The writer starts first. That fences any other retry, so the journal that is read next is whole.
            writer = None if dry_run else self._start_writer(resources)
            for batch in self.backlog.waiting(causes):
                chosen = [waiting for waiting in batch if self._is_wanted(waiting)]
                answered, outputs, tally = self._try(chosen, writer.capacity if writer else UNLIMITED)
                if writer and answered:
                    writer.publish(outputs)
                    writer.commit_with_note(self.backlog.journal, self.backlog.note(answered))
                self.outcome.answered += len(answered)
                self.outcome.tally.add(tally)
                advance(len(batch))
        return self.outcome

    def _start_writer(self, resources: ExitStack) -> Writer:
        cluster, route = self._cluster, self._route
        with closing(admin_client(cluster)) as admin:
            layout = prepare_topics(admin, cluster, route)
            create_journal(admin, cluster, self.backlog.journal, like=self.backlog.topic)
        # Whatever the worker's --group, all retries of these letters share one id.
        name = f"{Route(route.topic, route.prefix).group_id}:retry"
        writer = resources.enter_context(closing(Writer(cluster, name, layout)))
        writer.start()
        resources.push(lambda kind, *_: writer.abort() if kind else None)
        return writer

    def _is_wanted(self, waiting: Waiting) -> bool:
        if self._edits is None:
            return True
        is_edited = waiting.name in self._edits and self._edits[waiting.name].source == waiting.letter.source
        self.outcome.edits_used += is_edited
        return is_edited

    def _try(
        self, chosen: Sequence[Waiting], capacity: Mapping[Channel, int]
    ) -> tuple[list[Waiting], list[Output], Tally]:
        """A letter is answered if it gives any verdict. Its broken items then get letters of their own."""
        batches = [Batch.of([self._decode(waiting)]) for waiting in chosen]
        candidates = [candidate for batch in batches for candidate in batch.candidates]
        verdicts = iter(self._judge.judge(candidates) if candidates else ())
        answered, outputs, tally = [], [], Tally()
        for waiting, batch in zip(chosen, batches, strict=True):
            own = self._codec.encode(batch, [next(verdicts) for _ in batch.candidates], capacity)
            if batch.tally.verdicts:
                answered.append(waiting)
                outputs += own
                tally.add(batch.tally)
            else:
                cause, first = next(iter(batch.tally.dead_letters)), batch.entries[0][1][0]
                detail = first.detail if isinstance(first, Fault) else "Raise the topic's max.message.bytes"
                self.outcome.left[cause] += 1
                self.outcome.details.setdefault(cause, f"{waiting.name}: {detail}")
        return answered, outputs, tally

    def _decode(self, waiting: Waiting) -> _Entries:
        (carrier, letter), source = waiting, waiting.letter.source
        place = source.topic, source.partition, source.offset
        record: Record = Fetched(*place, -1, carrier.key, None, carrier.headers)
        data, shared, is_whole = letter.original, letter.shared, not letter.truncated
        if letter.truncated and (found := self._fetch(letter)):
            (record, data, shared), is_whole = found, True
        if self._edits and (edit := self._edits[waiting.name].text) != listed(waiting).text:
            data, is_whole = edit.encode(), True
        if not is_whole:
            detail = "The letter was cut, and the input topic no longer has its record. Give it with --edited"
            return record, [Fault(letter.cause, detail, data, None)]
        if letter.scope == "item":
            return record, [self._decoder.decode_item(data, source.index, shared)]
        return record, self._decoder.decode(data)

    def _fetch(self, letter: DeadLetter) -> tuple[Record, bytes, bytes | None] | None:
        """From the input topic: a cut letter's record, its whole original and its shared fields."""
        topic, partition, offset = letter.source.topic, letter.source.partition, letter.source.offset
        batches = list(read_range(self._cluster, topic, {partition: offset}, {partition: offset + 1}))
        for record in batches[0] if batches else ():
            data, shared = record.value or b"", None
            if letter.scope == "item":
                own = [entry for entry in self._decoder.decode(data) if entry.index == letter.source.index]
                data, shared = (own[0].data, own[0].shared) if own else (b"", None)
            if len(data) == letter.size and data.startswith(letter.original):
                return record, data, shared
        return None
