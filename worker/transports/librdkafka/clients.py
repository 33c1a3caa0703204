"""librdkafka's settings, and its errors in the terms that the Kafka transport handles."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from kafka import errors

from tailsieve.worker.settings import Cluster

_FENCED = {KafkaError._FENCED, KafkaError.PRODUCER_FENCED, KafkaError.INVALID_PRODUCER_EPOCH}


def connection(cluster: Cluster) -> dict[str, Any]:
    security = cluster.security
    settings = {
        "bootstrap.servers": ",".join(cluster.servers),
        "client.id": "tailsieve",
        "logger": logging.getLogger("kafka"),
        "reconnect.backoff.max.ms": 2000,
        "retry.backoff.ms": 5,
        "socket.nagle.disable": True,
        "security.protocol": security.protocol,
    }
    if security.encrypted:
        settings |= {
            "ssl.ca.location": security.tls_ca_file or "probe",
            "ssl.certificate.location": security.tls_cert_file,
            "ssl.key.location": security.tls_key_file or security.tls_cert_file,
            "ssl.key.password": security.key_password(),
            "ssl.endpoint.identification.algorithm": "none" if security.tls_any_host else "https",
        }
    if security.sasl_mechanism:
        settings |= {
            "sasl.mechanism": security.sasl_mechanism,
            "sasl.username": security.sasl_username,
            "sasl.password": security.sasl_password(),
        }
    return {name: value for name, value in settings.items() if value is not None}


@contextmanager
def translated() -> Iterator[None]:
    """Codes above zero are the broker's, and the same in every client."""
    try:
        yield
    except KafkaException as raised:
        error = raised.args[0]
        if not isinstance(error, KafkaError):
            raise errors.KafkaError(str(error)) from raised
        kind = errors.for_code(error.code()) if error.code() > 0 else errors.KafkaError
        raise (errors.ProducerFencedError if error.code() in _FENCED else kind)(error.str()) from raised
