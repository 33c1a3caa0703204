import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import build_snapshot
from tailsieve.knowledge.store import activate
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli import app
from tailsieve.worker.transports.kafka.bounds import parse_bound
from tests.worker.streams import eventually

NOW = datetime(2024, 5, 8, tzinfo=UTC)


def facts(ids, subject="otter", kind="animal"):
    return [
        json.dumps({"id": n, "subject": subject, "relation": "isA", "object": kind}).encode() for n in ids
    ]


def arguments(kafka, store, *options):
    common = [
        "--snapshot",
        store,
        "--bootstrap-servers",
        kafka.address,
        "--topic",
        kafka.topic,
        "--name",
        "r",
    ]
    return [str(each) for each in ("replay", *common, "--metrics-port", 0, "--session-timeout", 3, *options)]


def replay(kafka, store, *options, **variables):
    return CliRunner().invoke(app, arguments(kafka, store, *options), env={"COLUMNS": "200", **variables})


def replayed(kafka):
    return sorted(event["id"] for event in kafka.events("replay.r.accepted"))


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("7d ago", NOW - timedelta(days=7)),
        ("90 min ago", NOW - timedelta(minutes=90)),
        ("30s ago", NOW - timedelta(seconds=30)),
        ("2 Weeks ago", NOW - timedelta(weeks=2)),
        ("2024-05-01", datetime(2024, 5, 1, tzinfo=UTC)),
        ("2024-05-01T14:00+02:00", datetime(2024, 5, 1, 12, tzinfo=UTC)),
        ("1500", 1500),
        ("0:15, 2:9", {0: 15, 2: 9}),
    ],
)
def test_bounds(text, bound):
    assert parse_bound(text, NOW) == bound


@pytest.mark.parametrize("text", ["yesterday", "1 month ago", "5 ms ago", "01/02/2024", "-3", ""])
def test_a_bound_that_is_unclear_is_refused(text):
    with pytest.raises(TailsieveError, match="7d ago"):
        parse_bound(text, NOW)


def test_a_time_range_is_fixed_at_the_first_start_and_the_live_side_is_untouched(kafka, store, tmp_path):
    kafka.create(partitions=3)  # The third stays empty.
    hour, now = 3_600_000, int(time.time() * 1000)
    for age, ids in ((30, range(10)), (10, range(10, 20)), (0, range(20, 30))):
        for partition in (0, 1):
            kafka.feed(facts(ids[partition::2]), partition=partition, timestamp_ms=now - age * hour)
    (tmp_path / "live.toml").write_text(f'output-prefix = "{kafka.topic}"\ngroup = "live-{kafka.topic}"\n')
    options = ("--from", "1d ago", "--to", "1h ago", "--config", tmp_path / "live.toml")
    first = replay(kafka, store, *options, TAILSIEVE_OUTPUT_PREFIX=kafka.topic)
    assert first.exit_code == 0 and "10 accepted" in first.stdout, first.output

    kafka.feed(facts([99]), partition=2, timestamp_ms=now - 5 * hour)
    assert "0 records" in replay(kafka, store, *options).stdout
    assert replayed(kafka) == list(range(10, 20))
    assert f"{kafka.topic}.accepted" not in kafka.admin.list_topics()
    groups = [group["group_id"] for group in kafka.admin.list_groups() if kafka.topic in group["group_id"]]
    assert groups == [f"tailsieve-replay:{kafka.topic}:r"]
    assert "began with --from 1d ago" in replay(kafka, store, "--from", "2d ago").stderr

    kafka.admin.delete_groups(groups)
    assert "expired" in replay(kafka, store, *options).stderr


@pytest.mark.parametrize("client", ["kafka-python", "librdkafka"])
def test_it_ends_after_aborted_transactions_and_trailing_markers(kafka, store, client):
    kafka.create(partitions=2)
    producer = kafka.new_producer(transactional_id=f"feed-{kafka.topic}")
    producer.init_transactions()
    for ids, partition, commit in ((range(5), 0, True), (range(5, 9), 0, False), (range(9, 12), 1, False)):
        producer.begin_transaction()
        for value in facts(ids):
            producer.send(kafka.topic, value, partition=partition)
        producer.flush()
        (producer.commit_transaction if commit else producer.abort_transaction)()
    producer.close()
    kafka.settle()
    assert replay(kafka, store, "--from", "0:1", "--client", client).exit_code == 0
    assert replayed(kafka) == [1, 2, 3, 4]


def test_it_ends_on_a_compacted_topic_whose_last_offsets_in_range_are_gone(kafka, store):
    compact = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0.01"}
    kafka.create("", configs=compact)
    kafka.feed(facts([0]), key=b"kept")
    for number in range(1, 6):
        kafka.feed(facts([number]), key=b"rewritten")

    def compacted():
        kafka.feed(facts([99]), key=b"rolls the segment")
        time.sleep(0.3)
        return "1 records" in replay(kafka, store, "--to", "4", "--dry-run").stdout

    eventually(compacted)
    assert replay(kafka, store, "--to", "4").exit_code == 0 and replayed(kafka) == [0]


def test_killed_it_resumes_on_its_own_snapshot_with_no_gap_and_no_repeat(
    kafka, store, trained_store, tmp_path
):

    own = shutil.copytree(store, tmp_path / "kb")
    kafka.create(partitions=4)
    for partition in range(4):
        kafka.feed(facts(range(partition, 4000, 4)), partition=partition)
    command = [
        sys.executable,
        "-m",
        "tailsieve.worker.cli",
        *arguments(kafka, own, "--batch-size", 10, "--transaction-timeout", 3),
    ]
    group = f"tailsieve-replay:{kafka.topic}:r"
    with subprocess.Popen(command) as process:
        try:
            eventually(
                lambda: (
                    kafka.topic + ".replay.r.accepted" in kafka.admin.list_topics()
                    and kafka.records("replay.r.accepted")
                )
            )
        finally:
            process.send_signal(signal.SIGKILL)
    assert sum(at.offset for at in kafka.admin.list_group_offsets(group)[group].values()) < 4000

    kafka.feed(facts([9999]))
    shutil.copytree(trained_store / "versions", own / "versions", dirs_exist_ok=True)
    activate(own, Validator.open(trained_store).snapshot_id)
    resumed = replay(kafka, own, "--processes", 2)
    assert resumed.exit_code == 0, resumed.output
    eventually(lambda: not kafka.open_transactions())
    assert replayed(kafka) == list(range(4000))
    assert {event["snapshot"] for event in kafka.events("replay.r.accepted")} == {
        Validator.open(store).snapshot_id
    }


def test_a_dry_comparison_reports_changes_and_leaves_no_trace(kafka, store, tmp_path, world_recipe):

    (tmp_path / "more.tsv").write_text("animal\ttayra\t9\npet\ttayra\t5\n")
    build_snapshot(tmp_path / "new", replace(world_recipe, isa=[*world_recipe.isa, tmp_path / "more.tsv"]))
    kafka.create().feed([*facts(range(3)), *facts(range(3, 5), "tayra", "Animals"), b"{"])
    report = replay(kafka, tmp_path / "new", "--compare-with", store, "--dry-run").stdout
    assert "2 of 5 decisions change" in report and "1 dead-lettered" in report
    assert ["isA", "animal", "abstain", "accept", "2", "tayra", "isA", "Animals"] in map(
        str.split, report.splitlines()
    )
    assert [topic for topic in kafka.admin.list_topics() if topic.startswith(kafka.topic)] == [kafka.topic]

    assert "2 of 5 decisions change" in replay(kafka, tmp_path / "new", "--compare-with", store).stdout
    assert replayed(kafka) == list(range(5))
