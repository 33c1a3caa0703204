"""The metrics, as a real Prometheus sees them."""

import json
import subprocess
from pathlib import Path

import pytest
from prometheus_client import generate_latest

from tailsieve.worker.service.probes import serve_probes
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.metrics import Metrics
from tests.ops.prometheus import prometheus
from tests.worker.streams import ObjectJudge, eventually, fact, facts


@pytest.fixture
def scraped(tmp_path):
    """Metrics that Prometheus scrapes, and a function from a query to its values."""
    metrics = Metrics()
    with (
        serve_probes("127.0.0.1", 0, 0, metrics.registry, Health()) as port,
        prometheus(tmp_path, {"tailsieve": port}) as query,
    ):
        yield metrics, query


def test_prometheus_sees_what_the_worker_did(scraped, kafka):
    metrics, query = scraped
    metrics.set_snapshot(ObjectJudge.snapshot_id, 0)
    kafka.create().feed([*facts(range(3)), json.dumps(fact("no")).encode(), b"{", None], timestamp_ms=10**12)
    kafka.feed(facts(range(4)))
    with kafka.open() as transport:
        worker = Worker(transport, ObjectJudge(), metrics, limit=BatchLimit(6))
        worker.run(on_batch=lambda _: worker.stop())

    assert eventually(lambda: query('tailsieve_lag_records{partition="0"} > 0')) == [4]
    expected = {
        "tailsieve_records_total": 6,
        'tailsieve_verdicts_total{decision="accept",reason="context_match"}': 3,
        'tailsieve_verdicts_total{decision="reject",reason="context_mismatch"}': 1,
        'tailsieve_dead_letters_total{cause="malformed"}': 1,
        "tailsieve_tombstones_total": 1,
        f'tailsieve_snapshot_info{{snapshot="{ObjectJudge.snapshot_id}"}}': 1,
        "count(tailsieve_stage_duration_seconds_sum > 0)": 5,
        'tailsieve_score_bucket{le="0.1"}': 1,
        'tailsieve_score_bucket{le="0.8"}': 1,
        'tailsieve_score_bucket{le="0.9"}': 4,
        "tailsieve_record_age_seconds_count": 1,
        'tailsieve_record_age_seconds_bucket{le=~"86400.*"}': 0,
    }
    assert {name: query(name) for name in expected} == {name: [value] for name, value in expected.items()}


def test_promtool_finds_no_fault():
    text = generate_latest(Metrics().registry)
    result = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_a_reset_leaves_its_time():
    metrics = Metrics(clock=lambda: 1234.0)
    assert metrics.registry.get_sample_value("tailsieve_offset_reset_timestamp_seconds") == 0
    metrics.count_reset()
    assert metrics.registry.get_sample_value("tailsieve_offset_reset_timestamp_seconds") == 1234


def test_a_partition_given_up_leaves_no_lag():
    metrics = Metrics()
    metrics.set_lag({0: 5, 1: 7})
    metrics.set_lag({1: 2})
    lags = [metrics.registry.get_sample_value("tailsieve_lag_records", {"partition": p}) for p in "01"]
    assert lags == [None, 2]


def test_the_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "metrics.md"
    assert page.read_text() == Metrics().reference(), (
        "python -m tailsieve.worker.stream.metrics > docs/metrics.md"
    )
