"""A three-node cluster that loses a leader."""

from contextlib import closing

from ops.chaos.stream import Stream
from ops.kafka import ThreeNodes
from tailsieve.worker.stream.loop import Worker
from tests.faults.checks import SMALL, assert_exactly_once, connect, feed


def test_a_leader_lost_between_batches_of_a_running_worker(tmp_path, validator):
    with ThreeNodes(tmp_path) as cluster, closing(Stream(cluster.address, "facts", 3, 3)) as stream:
        feed(stream, 1500)
        leader = stream.leader("facts")
        with connect(stream) as transport:
            worker = Worker(transport, validator, limit=SMALL)
            worker.run(until_drained=True, on_batch=lambda _: cluster.nodes[leader].kill())
        assert stream.leader("facts") != leader
        assert_exactly_once(stream)
