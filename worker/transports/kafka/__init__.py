"""Apache Kafka through kafka-python."""

from tailsieve.worker.transports.kafka.transport import KafkaTransport

__all__ = ["KafkaTransport"]
