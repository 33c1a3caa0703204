"""Where batches come from and go to: Kafka, or files."""

from collections.abc import Callable

from tailsieve.worker.settings import BatchLimit, Client, Cluster, Route
from tailsieve.worker.transports.interface import Transport


def open_transport(
    client: Client, cluster: Cluster, route: Route, limit: BatchLimit, on_reset: Callable[[], None], slot: int
) -> Transport:
    """A transport over Kafka. `slot` tells the processes of one supervisor apart."""
    from tailsieve.worker.transports.kafka import KafkaTransport

    return KafkaTransport(cluster, route, limit, on_reset, slot, client)
