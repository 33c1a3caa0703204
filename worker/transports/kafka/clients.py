"""kafka-python's clients, with its unsafe defaults replaced."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, errors
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.connecting import connect
from tailsieve.worker.transports.kafka.headers import tolerate_bad_header_names

PRODUCER_BATCH_BYTES = 256 << 10


@contextmanager
def kafka_errors(
    cluster: Cluster, remedy: str = "Check the broker and the connection's options."
) -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise TailsieveError(
            f"Cannot use Kafka at {cluster.bootstrap_servers} ({error}). {remedy}"
        ) from error


def admin_client(cluster: Cluster) -> KafkaAdminClient:
    return connect(KafkaAdminClient, cluster)


def consumer_client(cluster: Cluster, group: str | None) -> KafkaConsumer:
    """Reads only committed records, commits nothing by itself, and never picks an offset silently."""
    tolerate_bad_header_names()
    return connect(
        KafkaConsumer,
        cluster,
        group_id=group,
        partition_assignment_strategy=[CooperativeStickyAssignor],
        enable_auto_commit=False,
        auto_offset_reset="none",
        isolation_level="read_committed",
        allow_auto_create_topics=False,
        session_timeout_ms=int(cluster.session_timeout * 1000),
        heartbeat_interval_ms=int(cluster.session_timeout * 1000 / 5),
        fetch_max_wait_ms=100,
        fetch_max_bytes=8 << 20,
        metadata_max_age_ms=30_000,
        metrics_enabled=False,
    )


def producer_client(cluster: Cluster, transactional_id: str, message_limits: list[int]) -> KafkaProducer:
    """The broker applies a topic's `max.message.bytes` to whole batches, so they stay under the least."""
    return connect(
        KafkaProducer,
        cluster,
        transactional_id=transactional_id,
        transaction_timeout_ms=int(cluster.transaction_timeout * 1000),
        max_block_ms=int(cluster.connect_timeout * 1000),
        allow_auto_create_topics=False,
        compression_type="lz4",
        batch_size=min(PRODUCER_BATCH_BYTES, *message_limits),
        max_request_size=max(message_limits),
        linger_ms=1000,  # Each transaction flushes, so this only stops part-filled batches leaving early.
        metrics_enabled=False,
    )


def plain_producer(cluster: Cluster) -> KafkaProducer:
    """An idempotent producer outside any transaction."""
    wait_ms = int(cluster.connect_timeout * 1000)
    return connect(KafkaProducer, cluster, max_block_ms=wait_ms, allow_auto_create_topics=False)
