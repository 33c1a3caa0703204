"""Three brokers that are also the controllers. Any one may be lost."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from ops.jvm import ServerError
from ops.kafka.broker import HOST, Broker, new_cluster_id

NODES = (1, 2, 3)
REPLICATED = {
    "default.replication.factor": "3",
    "min.insync.replicas": "2",
    "offsets.topic.replication.factor": "3",
    "transaction.state.log.replication.factor": "3",
    "transaction.state.log.min.isr": "2",
    "transaction.state.log.num.partitions": "3",
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "4000",
    "replica.lag.time.max.ms": "6000",
    "leader.imbalance.check.interval.seconds": "10",
}


class ThreeNodes:
    """`nodes` maps each node's id to its broker, which can be killed and started alone."""

    def __init__(self, data: Path) -> None:
        ports, cluster_id = _lasting_ports(2 * len(NODES)), new_cluster_id()
        controllers = {node: f"{HOST}:{ports.pop()}" for node in NODES}
        voters = ",".join(f"{node}@{address}" for node, address in controllers.items())
        self.nodes: dict[int, Broker] = {}
        for node, port in zip(NODES, ports, strict=True):
            own = {
                "node.id": str(node),
                "controller.quorum.voters": voters,
                "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{controllers[node]}",
            }
            self.nodes[node] = Broker(data / f"node-{node}", port, REPLICATED | own, cluster_id)

    @property
    def address(self) -> str:
        """The value for `--bootstrap-servers`."""
        return ",".join(broker.address for broker in self.nodes.values())

    def start(self) -> None:
        """Starts the nodes together, since none is ready without a quorum."""
        try:
            with ThreadPoolExecutor(len(NODES)) as threads:
                list(threads.map(Broker.start, self.nodes.values()))
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        for broker in self.nodes.values():
            broker.kill()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def _lasting_ports(count: int) -> list[int]:
    """Free ports below the ephemeral range, so that no client takes one while its node is down."""
    ports = []
    for port in random.sample(range(20_000, 32_000), 10 * count):
        with suppress(OSError), socket.create_server((HOST, port)):
            ports.append(port)
        if len(ports) == count:
            return ports
    raise ServerError("Found too few free ports from 20000 to 32000.")
