"""kafka-python's clients, with its unsafe defaults replaced."""

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.coordinator.assignors.cooperative_sticky import CooperativeStickyAssignor

from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.connecting import connect
from tailsieve.worker.transports.kafka.internals import fetch_whole_batches


def admin_client(cluster: Cluster) -> KafkaAdminClient:
    return connect(KafkaAdminClient, cluster)


def consumer_client(cluster: Cluster, group: str | None) -> KafkaConsumer:
    """Reads only committed records, commits nothing by itself, and never picks an offset silently.

    Each record that it polls stands for a whole batch: see `fetch_whole_batches`.
    """
    consumer = connect(
        KafkaConsumer,
        cluster,
        group_id=group,
        partition_assignment_strategy=[CooperativeStickyAssignor],
        enable_auto_commit=False,
        auto_offset_reset="none",
        isolation_level="read_committed",
        allow_auto_create_topics=False,
        session_timeout_ms=int(cluster.session_timeout * 1000),
        heartbeat_interval_ms=cluster.heartbeat_ms,
        fetch_max_wait_ms=100,
        fetch_max_bytes=8 << 20,
        metadata_max_age_ms=30_000,
        metrics_enabled=False,
    )
    fetch_whole_batches(consumer)
    return consumer


def producer_client(cluster: Cluster, transactional_id: str, request_bytes: int) -> KafkaProducer:
    return connect(
        KafkaProducer,
        cluster,
        transactional_id=transactional_id,
        transaction_timeout_ms=int(cluster.transaction_timeout * 1000),
        max_block_ms=int(cluster.connect_timeout * 1000),
        allow_auto_create_topics=False,
        compression_type=None if cluster.compression == "none" else cluster.compression,
        max_request_size=request_bytes,
        retry_backoff_ms=10,  # It waits this long if the last transaction's markers are not yet written.
        metrics_enabled=False,
    )


def plain_producer(cluster: Cluster) -> KafkaProducer:
    """An idempotent producer outside any transaction."""
    wait_ms = int(cluster.connect_timeout * 1000)
    return connect(KafkaProducer, cluster, max_block_ms=wait_ms, allow_auto_create_topics=False)
