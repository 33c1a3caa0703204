"""A real one-node Apache Kafka on loopback, for tests and demos."""

from ops.kafka.broker import Broker, BrokerError, free_port

__all__ = ["Broker", "BrokerError", "free_port"]
