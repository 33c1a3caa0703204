"""Either client's failures, as the transport's own errors or as a message for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import (
    FencedError,
    RefusedError,
    TransportError,
    TransportTimeoutError,
)

_FENCED = {errors.ProducerFencedError.errno, errors.InvalidProducerEpochError.errno}
_PERMISSIONS = "Allow the worker its topics, its group and transactional ids `GROUP:*`."
# The broker's codes for what no retry mends, with their remedies.
_REMEDIES: dict[int, str] = {
    errors.TopicAuthorizationFailedError.errno: _PERMISSIONS,
    errors.GroupAuthorizationFailedError.errno: _PERMISSIONS,
    errors.ClusterAuthorizationFailedError.errno: _PERMISSIONS,
    errors.TransactionalIdAuthorizationFailedError.errno: _PERMISSIONS,
    errors.InvalidSessionTimeoutError.errno: "Give a --session-timeout within the broker's limits.",
    errors.InvalidTransactionTimeoutError.errno: "Give a --transaction-timeout within the broker's limit.",
    errors.InconsistentGroupProtocolError.errno: "Another application uses it. Choose another --group.",
}


def failure(code: int, message: str) -> Exception:
    """The error for one of the broker's codes, which are the same in every client."""
    if code in _REMEDIES:
        return RefusedError(f"Kafka refused the worker: {message}. {_REMEDIES[code]}")
    if code in _FENCED:
        return FencedError(message)
    return (TransportTimeoutError if code == errors.RequestTimedOutError.errno else TransportError)(message)


@contextmanager
def own_errors() -> Iterator[None]:
    """Around calls to kafka-python, whose producer wraps some errors in a bare one that only names them."""
    try:
        yield
    except errors.KafkaTimeoutError as error:
        raise TransportTimeoutError(str(error)) from error
    except errors.KafkaError as error:
        named = (code for code in (*_REMEDIES, *_FENCED) if errors.for_code(code).__name__ in str(error))
        raise failure(getattr(error, "errno", None) or next(named, 0), str(error)) from error


@contextmanager
def kafka_errors(
    cluster: Cluster, remedy: str = "Check the broker and the connection's options."
) -> Iterator[None]:
    """For commands that end at a failure."""
    try:
        yield
    except (errors.KafkaError, TransportError) as error:
        raise TailsieveError(
            f"Cannot use Kafka at {cluster.bootstrap_servers} ({error}). {remedy}"
        ) from error
