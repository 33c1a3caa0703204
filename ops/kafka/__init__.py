"""A real Apache Kafka on loopback, of one node or three, for tests and demos."""

from ops.kafka.broker import Broker, free_port
from ops.kafka.cluster import ThreeNodes

__all__ = ["Broker", "ThreeNodes", "free_port"]
