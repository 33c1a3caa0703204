"""`tailsieve demo` gives the same results over files and over Kafka, and leaves nothing behind."""

import re
from contextlib import closing

import pytest
from typer.testing import CliRunner

from ops.kafka import free_port
from tailsieve.knowledge import Validator
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli import app
from tailsieve.worker.demo import trips
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.clients import admin_client


def demo(*arguments, **env):
    result = CliRunner().invoke(app, ["demo", *map(str, arguments)], env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def test_every_sample_record_is_accounted_for(store):
    output = demo("--snapshot", store, TAILSIEVE_BOOTSTRAP_SERVERS=f"127.0.0.1:{free_port()}")
    records = len(trips.SAMPLE.read_bytes().splitlines())
    counts = re.search(r"(\d+) accepted, (\d+) rejected, (\d+) abstained, (2) dead-lettered", output)
    assert sum(map(int, counts.groups())) == records
    assert f"{records} records went through the worker over files" in output
    assert "make kafka" in output


def test_kafka_gives_what_files_give_on_every_run(store, broker):
    def table(output):
        return output.partition("records went through")[0]

    for _ in range(2):
        output = demo("--snapshot", store, "--bootstrap-servers", broker.address)
        assert "over Kafka" in output
        assert table(output) == table(demo("--snapshot", store))


@pytest.mark.parametrize(("keep", "left"), [(False, 0), (True, 6)])
def test_topics_are_deleted_unless_kept(store, broker, keep, left):
    cluster = Cluster(broker.address)
    trip = trips.over_kafka(Validator.open(store), cluster, keep=keep)
    with closing(admin_client(cluster)) as admin:
        assert sum(name.startswith(trip.topic) for name in admin.list_topics()) == left


def test_a_missing_broker_names_the_remedy():
    with pytest.raises(TailsieveError, match="make kafka"):
        trips.check_broker(Cluster(f"127.0.0.1:{free_port()}", connect_timeout=1))
