"""librdkafka's settings, and its errors as the transport's own."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from confluent_kafka import KafkaError, KafkaException

from tailsieve.worker.oauth import Tokens
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import FencedError, TransportError, TransportTimeoutError
from tailsieve.worker.transports.kafka.errors import failure

_TIMEOUTS = (KafkaError._TIMED_OUT, KafkaError._MSG_TIMED_OUT, KafkaError._TIMED_OUT_QUEUE)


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
    if security.sasl_mechanism == "OAUTHBEARER":
        settings |= {
            "sasl.mechanism": security.sasl_mechanism,
            # It asks only when its own token is nearly spent, so it must not be given a kept one.
            "oauth_cb": lambda _: (*Tokens(security).current(), "tailsieve", security.extensions),
        }
    elif security.sasl_mechanism:
        settings |= {
            "sasl.mechanism": security.sasl_mechanism,
            "sasl.username": security.sasl_username,
            "sasl.password": security.sasl_password(),
        }
    return {name: value for name, value in settings.items() if value is not None}


@contextmanager
def own_errors() -> Iterator[None]:
    """Codes below zero are librdkafka's, and the rest the broker's."""
    try:
        yield
    except ConnectionError as raised:  # From asking for a token.
        raise TransportError(str(raised)) from raised
    except KafkaException as raised:
        error = raised.args[0]
        if not isinstance(error, KafkaError):
            raise TransportError(str(error)) from raised
        if error.code() == KafkaError._FENCED:
            raise FencedError(error.str()) from raised
        if error.code() in _TIMEOUTS:
            raise TransportTimeoutError(error.str()) from raised
        raise failure(error.code(), error.str()) from raised
