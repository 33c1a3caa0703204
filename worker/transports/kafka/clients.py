"""kafka-python's clients, with its unsafe defaults replaced."""

from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer

from tailsieve.worker.settings import Cluster

PRODUCER_BATCH_BYTES = 256 << 10


def admin_client(cluster: Cluster) -> KafkaAdminClient:
    return KafkaAdminClient(**_connection(cluster))


def consumer_client(cluster: Cluster, group: str | None) -> KafkaConsumer:
    """Reads only committed records, commits nothing by itself, and never picks an offset silently."""
    return KafkaConsumer(
        **_connection(cluster),
        group_id=group,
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
    return KafkaProducer(
        **_connection(cluster),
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
    return KafkaProducer(**_connection(cluster), max_block_ms=wait_ms, allow_auto_create_topics=False)


def _connection(cluster: Cluster) -> dict[str, Any]:
    return {
        "bootstrap_servers": cluster.servers,
        "client_id": "tailsieve",
        "bootstrap_timeout_ms": int(cluster.connect_timeout * 1000),
        "reconnect_backoff_max_ms": 2000,
    }
