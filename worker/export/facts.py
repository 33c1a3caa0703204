"""An accepted verdict, as a store takes it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tailsieve.knowledge.tables.catalogue import stored_name
from tailsieve.worker.stream.stored import StoredVerdict


class Term(NamedTuple):
    name: str
    iri: str | None = None

    @property
    def id(self) -> str:
        """Things of one name stay apart if the graph gave them IRIs."""
        return self.iri or self.name


class Fact(NamedTuple):
    subject: Term
    relation: Term
    object: Term
    score: float
    snapshot: str
    source: str


class Sink(Protocol):
    def write(self, facts: Sequence[Fact]) -> int:
        """Stores those that it lacks, all or none, and counts them. A fact keeps its first provenance."""

    def close(self) -> None: ...


def _term(name: str, iri: str | None = None) -> Term:
    """On one line, and with no NUL, which Neo4j refuses."""
    return Term(" ".join(name.replace("\0", " ").split()) or "?", iri)


def fact_of(verdict: StoredVerdict) -> Fact:
    if own := verdict.canonical:
        terms = (
            _term(own.subject, own.subject_iri),
            _term(own.relation, own.relation_iri),
            _term(own.object, own.object_iri),
        )
    else:
        subject, relation, object = verdict.candidate.terms()
        terms = _term(subject), _term(stored_name(relation)), _term(object)
    at = verdict.source
    source = (
        f"{at.topic}{f'@{at.topic_id}' * bool(at.topic_id)}:{at.partition}:{at.offset}:{at.index}"
        if at
        else ""
    )
    return Fact(*terms, verdict.score, verdict.snapshot, source)
