"""The audit can fail."""

from confluent_kafka import Producer

from ops.chaos.audit import audit
from ops.chaos.stream import connection
from tests.faults.checks import feed


def test_the_audit_finds_each_kind_of_error_and_ignores_aborted_outputs(stream):
    feed(stream, 5)
    producer = Producer(connection(stream.address) | {"transactional.id": stream.route.topic})
    producer.init_transactions(60)

    def write(end, **channels):
        producer.begin_transaction()
        for channel, numbers in channels.items():
            for number in numbers:
                producer.produce(stream.route.outputs[channel.replace("_", "-")], b"{}", b"%d" % number)
        producer.flush(30)
        end(30)

    write(producer.abort_transaction, accepted=[0, 2])
    write(producer.commit_transaction, accepted=[0, 1, 3, 9], rejected=[1], dead_letters=[4])
    result = audit(stream)
    assert (result.lost, result.repeated, result.wrong) == ([2], [1], [4, 9])
    assert not result.passed
