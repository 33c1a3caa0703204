"""The events that the worker reads and writes."""

from typing import Any, Literal

from msgspec import Struct

Decision = Literal["accept", "reject", "abstain"]
Reason = Literal[
    "known_fact",
    "context_match",
    "pattern_match",
    "context_mismatch",
    "wrong_subject_type",
    "wrong_object_type",
    "contradicts_known_fact",
    "unsupported_by_sentence",
    "swapped",
    "not_an_entity",
    "no_evidence",
    "unknown_class",
    "unknown_relation",
    "negated",
    "not_a_value",
    "labelled",
    "stated_by_sentence",
    "uncertain",
    "disjoint_class",
    "not_listed",
    "modifier_conflict",
    "malformed_phrase",
    "hedged",
    "graph_match",
    "graph_mismatch",
]
MENTIONED_WITH = "mentionedWith"
"""The relation of an edge that has no name. It holds if the text names both ends."""
PROVENANCE = "urn:tailsieve:verdict:"
"""Starts the IRIs with which an export says where a fact came from."""


class Candidate(Struct, omit_defaults=True, gc=False):
    """A fact that an extractor proposes. The triple reads as English.

    A `sentence` must state it. A `source_text`, such as a chunk, need not spell out a known fact.
    """

    subject: str
    relation: str
    object: str
    id: str | int | float | None = None
    sentence: str | None = None
    subject_type: str | None = None
    object_type: str | None = None
    confidence: float | None = None
    extractor: str | None = None
    negated: bool | None = None
    source_text: str | None = None


def text_of(candidate: Candidate) -> str | None:
    """What it is judged against: its sentence, or else its source text. A blank one is none."""
    if candidate.sentence and not candidate.sentence.isspace():
        return candidate.sentence
    return candidate.source_text if candidate.source_text and not candidate.source_text.isspace() else None


class Triple(Struct, frozen=True, gc=False):
    """A bare fact."""

    subject: str
    relation: str
    object: str


class Canonical(Struct, frozen=True, omit_defaults=True, gc=False):
    """A fact under the snapshot's names, in its relation's own direction, with the IRIs that a graph gave."""

    subject: str
    relation: str
    object: str
    subject_iri: str | None = None
    relation_iri: str | None = None
    object_iri: str | None = None


class Evidence(Struct, omit_defaults=True, gc=False):
    """The similarity, from 0 to 1, of each context to the seeds'. Null where there is no evidence.

    For a binary relation, `concept` is the pair's joint context. Where there is evidence, it also has each
    argument's type score and the confidence of the best pattern. `entailment` is the reader's probability,
    and `graph` that from the edges and paths of the user's graph.
    """

    isa: float | None
    attribute: float | None
    concept: float | None
    subject_type: float | None = None
    object_type: float | None = None
    pattern: float | None = None
    entailment: float | None = None
    graph: float | None = None


class Claim(Struct, gc=False):
    """The verdict on an extractor's own type for an argument, as an isA fact."""

    decision: Decision
    score: float
    reason: Reason


class Claims(Struct, omit_defaults=True, gc=False):
    """The candidate's `subject_type` and `object_type`, checked. They play no part in its own verdict."""

    subject_type: Claim | None = None
    object_type: Claim | None = None


class Span(Struct, gc=False):
    """The part of a candidate's text that its verdict rests on. Places count Unicode code points, from 0."""

    start: int
    end: int
    text: str


class Source(Struct, omit_defaults=True, gc=False):
    """Where a candidate came from. `index` is its place within its record.

    `topic_id` is there if the topic was deleted and made again, so that an older one had the same offsets.
    """

    topic: str
    partition: int
    offset: int
    index: int
    topic_id: str | None = None


class Verdict(Struct, omit_defaults=True, gc=False):
    """The judgement of one candidate. `score` is the estimated probability that the fact holds."""

    id: str | int | float | None
    decision: Decision
    score: float
    reason: Reason
    evidence: Evidence
    candidate: Any
    snapshot: str
    source: Source | None = None
    corrected: Triple | None = None
    claims: Claims | None = None
    span: Span | None = None
    canonical: Canonical | None = None
