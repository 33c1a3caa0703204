"""A running Neo4j, 5.26 or later. Every name is a parameter, a relation's too, and MERGE repeats nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from urllib.parse import urlsplit

from neo4j import GraphDatabase, ManagedTransaction
from neo4j.exceptions import DriverError, Neo4jError

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.export.facts import Fact
from tailsieve.worker.security import LOOPBACK, Secret

_OLDEST, _RETRY_SECONDS = (5, 26), 30
# Setting a property locks the node, so that two exports cannot both make one relationship.
_MERGE = """
UNWIND $facts AS fact
MERGE (subject:`{label}` {{id: fact[0]}}) SET subject.name = coalesce(subject.name, fact[1])
MERGE (object:`{label}` {{id: fact[2]}}) SET object.name = coalesce(object.name, fact[3])
MERGE (subject)-[edge:$($type)]->(object)
ON CREATE SET edge.score = fact[4], edge.snapshot = fact[5], edge.source = fact[6]
"""


@contextmanager
def _plain_errors(uri: str) -> Iterator[None]:
    try:
        yield
    except (DriverError, Neo4jError, ValueError) as error:
        raise TailsieveError(
            f"Cannot use Neo4j at {uri} ({getattr(error, 'message', None) or error}). Check the server, "
            "--neo4j-user and TAILSIEVE_NEO4J_PASSWORD. It is safe to run the export again."
        ) from error


class Neo4jSink:
    def __init__(
        self,
        uri: str,
        user: str,
        password: Secret | None,
        database: str | None,
        label: str,
        *,
        allow_cleartext: bool,
    ) -> None:
        """`label` must be an identifier."""
        if (parts := urlsplit(uri)).password:
            raise TailsieveError("Take the password out of the address, and set TAILSIEVE_NEO4J_PASSWORD.")
        if password and "+" not in parts.scheme and parts.hostname not in LOOPBACK and not allow_cleartext:
            raise TailsieveError(
                f"{parts.scheme}:// shows the password to the network. Use {parts.scheme}+s://, or give "
                "--allow-cleartext-password."
            )
        self._uri, self._database, self._merge = uri, database, _MERGE.format(label=label)
        with _plain_errors(uri):
            self._driver = GraphDatabase.driver(
                uri, auth=(user, password) if password else None, max_transaction_retry_time=_RETRY_SECONDS
            )
            try:
                self._prepare(label)
            except BaseException:
                self._driver.close()
                raise

    def _prepare(self, label: str) -> None:
        version = self._driver.get_server_info().agent.partition("/")[2]
        if tuple(int(each) for each in re.findall(r"\d+", version)[:2]) < _OLDEST:
            raise TailsieveError(
                f"This is Neo4j {version}, and export needs 5.26 or later. Use --format neo4j-csv."
            )
        with self._driver.session(database=self._database, notifications_min_severity="OFF") as session:
            session.run(
                f"CREATE CONSTRAINT IF NOT EXISTS FOR (node:`{label}`) REQUIRE node.id IS UNIQUE"
            ).consume()

    def _merge_all(self, transaction: ManagedTransaction, facts: Sequence[Fact]) -> int:
        added = 0
        for name, own in groupby(
            sorted(facts, key=lambda fact: fact.relation.name), lambda fact: fact.relation.name
        ):
            rows = [[one.id, one.name, other.id, other.name, *rest] for one, _, other, *rest in own]
            added += (
                transaction.run(self._merge, type=name, facts=rows).consume().counters.relationships_created
            )
        return added

    def write(self, facts: Sequence[Fact]) -> int:
        with _plain_errors(self._uri), self._driver.session(database=self._database) as session:
            return session.execute_write(self._merge_all, facts)

    def close(self) -> None:
        self._driver.close()
