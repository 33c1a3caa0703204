"""Exactly-once pass-throughs that score nothing: `python rivals.py NAME ADDRESS TOPIC OUTPUT GROUP`."""

import sys
import tempfile

BATCH = 2000


def kafka_python(address: str, topic: str, output: str, group: str) -> None:
    """Tuned as the worker is: large batches, lz4, an explicit partition, no client metrics."""
    from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata

    common = {"bootstrap_servers": address, "metrics_enabled": False}
    producer = KafkaProducer(
        **common, transactional_id=group, batch_size=256 << 10, linger_ms=1000, compression_type="lz4"
    )
    producer.init_transactions()
    consumer = KafkaConsumer(
        **common,
        group_id=group,
        enable_auto_commit=False,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        fetch_max_wait_ms=100,
        fetch_max_bytes=8 << 20,
    )
    consumer.subscribe([topic])
    consumer.partitions_for_topic(topic)
    while True:
        if fetched := consumer.poll(250, BATCH):
            producer.begin_transaction()
            receipts = [
                producer.send(output, each.value, each.key, None, each.partition)
                for records in fetched.values()
                for each in records
            ]
            producer.flush()
            if not all(receipt.succeeded() for receipt in receipts):
                raise RuntimeError("A record was refused")
            offsets = {
                partition: OffsetAndMetadata(records[-1].offset + 1) for partition, records in fetched.items()
            }
            producer.send_offsets_to_transaction(offsets, consumer.group_metadata())
            producer.commit_transaction()


def quix(address: str, topic: str, output: str, group: str) -> None:
    """Bytes in and out, with no deserialising. It commits every second, less often than the worker."""
    from quixstreams import Application

    with tempfile.TemporaryDirectory() as state:
        app = Application(
            address,
            consumer_group=group,
            auto_offset_reset="earliest",
            processing_guarantee="exactly-once",
            commit_interval=1.0,
            state_dir=state,
            loglevel="WARNING",
        )
        source, sink = (
            app.topic(topic, value_deserializer="bytes"),
            app.topic(output, value_serializer="bytes"),
        )
        app.dataframe(source).to_topic(sink)
        app.run()


if __name__ == "__main__":
    {"kafka-python": kafka_python, "quix": quix}[sys.argv[1]](*sys.argv[2:])
