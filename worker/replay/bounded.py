"""A transport that ends where a replay's plan does."""

from collections.abc import Mapping, Sequence

from tailsieve.worker.metrics import Metrics
from tailsieve.worker.replay.plan import Plan
from tailsieve.worker.settings import Channel
from tailsieve.worker.transports.interface import Output, Record, Transport


class BoundedTransport:
    """Records past the end are passed over. The end never moves, so committing past it loses nothing."""

    def __init__(self, inner: Transport, plan: Plan, metrics: Metrics) -> None:
        self._inner, self._ends = inner, plan.ends
        metrics.set_replay_size(plan.size)

    def poll(self) -> Sequence[Record]:
        records = self._inner.poll()
        within = [record for record in records if record.offset < self._ends.get(record.partition, 0)]
        if len(within) < len(records):
            self._inner.pause(
                {each.partition for each in records if each.offset >= self._ends.get(each.partition, 0)}
            )
            if not within:
                self._inner.publish([])
                self._inner.commit()
        return within

    def lag(self) -> Mapping[int, int]:
        return {
            partition: max(self._ends.get(partition, 0) - at, 0)
            for partition, at in self._inner.positions().items()
        }

    def drained(self) -> bool:
        return self._inner.assigned() and not any(self.lag().values())

    def capacity(self) -> Mapping[Channel, int]:
        return self._inner.capacity()

    def publish(self, outputs: Sequence[Output]) -> None:
        self._inner.publish(outputs)

    def commit(self) -> None:
        self._inner.commit()

    def assigned(self) -> bool:
        return self._inner.assigned()

    def positions(self) -> Mapping[int, int]:
        return self._inner.positions()

    def pause(self, partitions: set[int]) -> None:
        self._inner.pause(partitions)

    def close(self) -> None:
        self._inner.close()
