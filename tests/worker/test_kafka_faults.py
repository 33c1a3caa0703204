"""Failures in the middle of a batch, on real Kafka: nothing is lost and nothing repeats."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from kafka.admin import ConfigResource

from tailsieve.worker.settings import BatchLimit, Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.metrics import Metrics
from tailsieve.worker.transports.interface import TransportError
from tailsieve.worker.transports.kafka.identity import Identity
from tests.worker.streams import ObjectJudge, echoed, eventually, facts, polled, send


def interrupted(transport, fault):
    """Lets a fault happen between the second batch's judging and its publishing."""
    commit, numbers = transport.commit, count(1)

    def commit_after_fault(*batch):
        if next(numbers) == 2:
            fault()
        commit(*batch)

    transport.commit = commit_after_fault
    return transport


def assert_recovers(kafka, fault, **options):
    kafka.feed(facts(range(30)))
    metrics = Metrics()
    with kafka.open(**options) as transport:
        tally = Worker(interrupted(transport, fault), ObjectJudge(), metrics, limit=BatchLimit(10)).run(
            until_drained=True
        )
    assert kafka.ids() == list(range(30))
    assert metrics.registry.get_sample_value("tailsieve_recoveries_total") >= 1
    assert tally.records == metrics.registry.get_sample_value("tailsieve_records_total") == 30


@pytest.mark.usefixtures("either")
def test_a_fenced_producer(kafka):
    def fence():
        listings = [each for node in kafka.admin.list_transactions().values() for each in node]
        [name] = [each.transactional_id for each in listings if kafka.topic in each.transactional_id]
        with kafka.new_producer(transactional_id=name) as rival:
            rival.init_transactions()

    assert_recovers(kafka.create(), fence)
    listings = [each for node in kafka.admin.list_transactions().values() for each in node]
    assert sum(kafka.topic in each.transactional_id for each in listings) == 2  # It left the id to its rival.


def test_an_id_is_never_shared_and_passes_to_the_next_worker(tmp_path, monkeypatch):
    def claim(disk):
        (tmp_path / disk).mkdir(exist_ok=True)
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path / disk))
        return closing(Identity(Cluster("127.0.0.1:1"), "group", 0))

    with claim("a") as first, claim("a") as neighbour, claim("b") as namesake:
        assert len({each.transactional_id for each in (first, neighbour, namesake)}) == 3
    with claim("a") as successor:
        assert successor.transactional_id == first.transactional_id


@pytest.mark.usefixtures("either")
def test_a_successor_aborts_the_open_transaction_at_once(kafka):
    cluster = Cluster(kafka.address, transaction_timeout=600)
    kafka.create().feed(facts([0]))
    with kafka.open(cluster=cluster) as crashed:
        send(crashed, polled(crashed))
        eventually(kafka.open_transactions)
        crashed._identity.close()  # As its death would.
        with kafka.open(cluster=cluster):
            eventually(lambda: not kafka.open_transactions())
    assert kafka.records("accepted") == []


@pytest.mark.usefixtures("either")
def test_a_batch_in_hand_outlives_a_cooperative_rebalance(kafka):
    group = Route(kafka.topic).group_id
    kafka.create().feed(facts([0]))
    with kafka.open() as transport:
        records = polled(transport)
        with ThreadPoolExecutor(1) as threads, kafka.open() as second:
            joined = threads.submit(eventually, lambda: second.poll(BatchLimit()) or second.assigned())
            eventually(lambda: transport.keep_alive() or joined.done())
            assert joined.result() is True
            assert kafka.admin.describe_groups([group])[group]["protocol_data"] == "cooperative-sticky"
            transport.commit(records, echoed(records))
    assert kafka.ids() == [0]


def test_a_topic_unknown_on_reconnecting_is_waited_for(kafka):
    with kafka.create().open() as transport:
        transport._disconnect()
        kafka.admin.delete_topics([kafka.topic])
        eventually(lambda: kafka.topic not in kafka.admin.list_topics())
        with pytest.raises(TransportError, match="does not exist"):
            transport.poll(BatchLimit())
        kafka.create().feed(facts([0]))
        assert Worker(transport, ObjectJudge()).run(until_drained=True).records == 1


@pytest.mark.usefixtures("either")
def test_a_zombie_cannot_commit_what_its_successor_judged(kafka):
    def supplant():
        kafka.evict(Route(kafka.topic).group_id)
        with kafka.open() as successor:
            assert Worker(successor, ObjectJudge()).run(until_drained=True).records == 20

    kafka.create().feed(facts(range(30)))
    with kafka.open() as transport:
        tally = Worker(interrupted(transport, supplant), ObjectJudge(), limit=BatchLimit(10)).run(
            until_drained=True
        )
    assert tally.records == 10
    assert kafka.ids() == list(range(30))


@pytest.mark.usefixtures("either")
def test_a_record_that_the_broker_refuses_fails_the_commit(kafka):
    kafka.create().feed(facts([0]), key=None)
    with kafka.open() as transport:
        records = polled(transport)
        resource = ConfigResource("topic", f"{kafka.topic}.rejected", {"cleanup.policy": "compact"})
        kafka.admin.alter_configs([resource])
        with kafka.new_producer() as probe:  # A compacted topic refuses records with no key.
            eventually(lambda: refuses(probe, resource.name))
        with pytest.raises(TransportError):
            transport.commit(records, echoed(records) + echoed(records, "rejected"))
    assert kafka.ids() == []
    group = Route(kafka.topic).group_id
    assert [at.offset for at in kafka.admin.list_group_offsets(group)[group].values()] == [0]


def refuses(producer, topic):
    receipt = producer.send(topic, b"{}")
    producer.flush(30)
    return receipt.failed()


@pytest.mark.usefixtures("either")
def test_workers_joining_and_leaving(kafka):
    kafka.create(partitions=2)
    fed = 0

    def feed():
        nonlocal fed
        for partition in (0, 1):
            kafka.feed(facts(range(fed, fed + 10)), partition=partition)
            fed += 10

    with ThreadPoolExecutor(2) as threads, kafka.open() as first:
        stayer = Worker(first, ObjectJudge())
        staying = threads.submit(stayer.run)
        try:
            eventually(lambda: feed() or stayer.tally.records)
            with kafka.open() as second:
                visitor = Worker(second, ObjectJudge())
                visiting = threads.submit(visitor.run)
                try:
                    eventually(lambda: feed() or visitor.tally.records)
                finally:
                    visitor.stop()
                    visiting.result(60)
            feed()
            eventually(lambda: stayer.tally.records + visitor.tally.records >= fed)
        finally:
            stayer.stop()
            staying.result(60)
    assert kafka.ids() == list(range(fed))


@pytest.mark.usefixtures("either")
def test_the_broker_killed_and_restarted(kafka, broker):
    restarts = []
    with ThreadPoolExecutor(1) as threads:

        def crash():
            kafka.settle()
            broker.kill()
            restarts.append(threads.submit(restart))

        def restart():
            broker.start()
            kafka.reconnect()

        cluster = Cluster(kafka.address, session_timeout=3, transaction_timeout=2)
        assert_recovers(kafka.create(), crash, cluster=cluster)
    assert [each.result() for each in restarts] == [None]


def test_an_idle_worker_reports_the_broker_away_once(kafka, broker, caplog):
    with kafka.create().open() as transport:
        eventually(lambda: transport.poll(BatchLimit()) or transport.assigned())
        broker.kill()
        try:
            eventually(lambda: transport.poll(BatchLimit()) or not transport.assigned())
            assert not any(transport.poll(BatchLimit()) or transport.assigned() for _ in range(3))
            assert caplog.text.count("is away") == 1
        finally:
            broker.start()
            kafka.reconnect()
        kafka.feed(facts([0]))
        Worker(transport, ObjectJudge()).run(until_drained=True)
        assert transport.assigned()
    assert kafka.ids() == [0]
