"""Every metric. `python -m tailsieve.worker.stream.metrics` prints their reference, docs/metrics.md."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, TypeVar, get_args

import numpy as np
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
)
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from tailsieve.knowledge.compiled import Array
from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.events import Decision, Reason
from tailsieve.worker.stream.batch import Batch, Step

Metric = TypeVar("Metric", Counter, Gauge, Histogram)

STAGE_BUCKETS = (0.0001, 0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
AGE_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600, 86400)

SCORE_BUCKETS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_UNKNOWN = {"no_evidence": "entity", "unknown_class": "class", "unknown_relation": "relation"}

_PREAMBLE = """\
# Metrics

<!-- Generated: python -m tailsieve.worker.stream.metrics > docs/metrics.md -->

`tailsieve run` serves these at `/metrics`, with the standard `process_*` metrics. Records, verdicts
and dead letters are counted after their transaction commits. No label takes its value from a
record's content. Each process has an endpoint of its own. In `tailsieve replay` every name starts
`tailsieve_replay_` instead, and the lag is what is left of the range.
[Operations](operations.md#endpoints) has the addresses, and the [runbook](runbook.md) the alerts.

| Metric | Type | Labels | Meaning |
|---|---|---|---|
"""


class _Scores(Collector):
    """A histogram that takes a whole batch at once."""

    MEANING = "The scores of verdicts."

    def __init__(self, name: str) -> None:
        self._name = name
        self._totals = np.zeros(len(SCORE_BUCKETS), np.int64), 0.0

    def add(self, scores: Array) -> None:
        counts, total = self._totals
        added = np.bincount(np.searchsorted(SCORE_BUCKETS, scores), minlength=len(SCORE_BUCKETS))
        self._totals = counts + added, total + float(scores.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._totals
        buckets = [
            *zip(map(str, SCORE_BUCKETS), counts.cumsum().tolist(), strict=True),
            ("+Inf", int(counts.sum())),
        ]
        yield HistogramMetricFamily(self._name, self.MEANING, buckets=buckets, sum_value=total)


class Metrics:
    """One worker's metrics, in a registry of their own. They are updated once a batch."""

    def __init__(
        self,
        clock: Callable[[], float] = time.time,
        *,
        topic: str = "",
        group: str = "",
        replay: str | None = None,
    ) -> None:
        self._prefix = "tailsieve_replay" if replay else "tailsieve"
        self.registry = CollectorRegistry()
        self._clock = clock
        self._rows: list[str] = []
        self._partitions: set[int] = set()
        ProcessCollector(registry=self.registry)

        declare = self._declare
        self._records = declare(Counter, "records_total", "Input records, tombstones included.")
        self._tombstones = declare(Counter, "tombstones_total", "Input records with a null value.")
        self._verdicts = declare(Counter, "verdicts_total", "Verdicts published.", "decision", "reason")
        self._dead_letters = declare(Counter, "dead_letters_total", "Dead letters published.", "cause")
        self._batches = declare(Counter, "batches_total", "Transactions committed.")
        self._recoveries = declare(
            Counter, "recoveries_total", "Failures after which the worker went back to its last commit."
        )
        self._resets = declare(
            Counter,
            "offset_resets_total",
            "Times that the group's offset was no longer in the log, or that the input topic was made again. "
            "Records may have gone unjudged.",
        )
        self._last_reset = declare(
            Gauge,
            "offset_reset_timestamp_seconds",
            "When that last happened, or 0. Unlike the counter's rise, it shows in the first scrape.",
        )
        self._lag = declare(
            Gauge,
            "lag_records",
            "Offsets not yet committed in each partition that this worker holds.",
            "partition",
        )
        self._age = declare(
            Histogram,
            "record_age_seconds",
            "Time from the timestamp of a batch's oldest record to the batch's commit.",
            buckets=AGE_BUCKETS,
        )
        stages = declare(
            Histogram,
            "stage_duration_seconds",
            f"Time a batch spends in each stage: {', '.join(get_args(Step))}. A poll includes idle waiting.",
            "stage",
            buckets=STAGE_BUCKETS,
        )
        self._snapshot = declare(Gauge, "snapshot_info", "1 for the snapshot that is serving.", "snapshot")
        self._created = declare(
            Gauge, "snapshot_created_timestamp_seconds", "When the serving snapshot was built."
        )
        self._refused = declare(
            Gauge, "snapshot_refused", "1 while the store's active version cannot be served."
        )
        self._refusals = declare(Counter, "snapshot_refusals_total", "Active versions that were refused.")
        self._unknown = declare(
            Counter, "unknown_terms_total", "Verdicts for which the snapshot lacked a term.", "term"
        )
        self._texts = declare(Counter, "texts_total", "Verdicts on candidates that have a text.")
        self._read = declare(Counter, "reader_candidates_total", "Those of them that the reader had to read.")
        self._reading = declare(Counter, "reader_seconds_total", "CPU time that the reader spent on them.")
        self._restarts = declare(Gauge, "restarts", "Times that the supervisor has restarted this process.")
        self._range = declare(
            Gauge, "range_offsets", "Offsets in a replay's whole range; 0 in a live worker."
        )
        info = declare(Gauge, "worker_info", "1, with what the worker reads.", "topic", "group", "replay")
        info.labels(topic, group, replay or "").set(1)
        self._scores = _Scores(f"{self._prefix}_score")
        self.registry.register(self._scores)
        self._rows.append(f"| `{self._prefix}_score` | histogram |  | {_Scores.MEANING} |\n")

        # A series that starts at zero lets rate() see its first increase.
        self._stages = {name: stages.labels(name) for name in get_args(Step)}
        for term in _UNKNOWN.values():
            self._unknown.labels(term)
        for cause in get_args(Cause):
            self._dead_letters.labels(cause)
        for decision in get_args(Decision):
            for reason in get_args(Reason):
                self._verdicts.labels(decision, reason)

    def stage(self, name: Step) -> AbstractContextManager[object]:
        return self._stages[name].time()

    def count_batch(self, batch: Batch) -> None:
        tally, oldest_timestamp_ms = batch.tally, int(batch.records.timestamps.min())
        self._scores.add(batch.verdicts.outcomes["score"])
        self._texts.inc(int(batch.verdicts.by_text.sum()))
        self._read.inc(int(batch.verdicts.read.sum()))
        self._reading.inc(float(batch.verdicts.reader_seconds.sum()))
        self._batches.inc()
        self._records.inc(tally.records)
        self._tombstones.inc(tally.tombstones)
        for (decision, reason), count in tally.verdicts.items():
            self._verdicts.labels(decision, reason).inc(count)
            if reason in _UNKNOWN:
                self._unknown.labels(_UNKNOWN[reason]).inc(count)
        for cause, count in tally.dead_letters.items():
            self._dead_letters.labels(cause).inc(count)
        if oldest_timestamp_ms >= 0:
            self._age.observe(max(0.0, self._clock() - oldest_timestamp_ms / 1000))

    def count_recovery(self) -> None:
        self._recoveries.inc()

    def count_reset(self) -> None:
        self._resets.inc()
        self._last_reset.set(self._clock())

    def set_lag(self, lags: Mapping[int, int]) -> None:
        for partition in self._partitions - lags.keys():
            self._lag.remove(str(partition))
        for partition, lag in lags.items():
            self._lag.labels(str(partition)).set(lag)
        self._partitions = set(lags)

    def set_snapshot(self, snapshot_id: str, created: float) -> None:
        self._snapshot.clear()
        self._snapshot.labels(snapshot_id).set(1)
        self._created.set(created)

    def set_snapshot_refused(self, refused: bool) -> None:
        self._refused.set(refused)
        self._refusals.inc(refused)

    def set_restarts(self, restarts: int) -> None:
        self._restarts.set(restarts)

    def set_replay_size(self, offsets: int) -> None:
        self._range.set(offsets)

    def reference(self) -> str:
        return _PREAMBLE + "".join(self._rows)

    def _declare(self, kind: type[Metric], name: str, meaning: str, *labels: str, **options: Any) -> Metric:
        name = f"{self._prefix}_{name}"
        shown = ", ".join(f"`{label}`" for label in labels)
        self._rows.append(f"| `{name}` | {kind.__name__.lower()} | {shown} | {meaning} |\n")
        return kind(name, meaning, labels, registry=self.registry, **options)


if __name__ == "__main__":
    print(Metrics().reference(), end="")
