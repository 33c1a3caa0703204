"""The packed arrays that a snapshot holds for the type check. A term's id is its key's rank."""

from enum import IntEnum
from typing import NamedTuple

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store import Arrays, Snapshot
from tailsieve.knowledge.tables.vectors import Vectors
from tailsieve.knowledge.text.keys import KeyIndex, Stems


class Origin(IntEnum):
    """The columns of an edge."""

    CURATED = 0  # How certain a curated source makes the edge, from 0 to 1.
    TYPICAL = 1  # How typical it is there, as a count.
    LISTED = 2  # The count in `--isa` files.
    DEFINED = 3  # The count in documents' first sentences.
    PATTERN = 4  # The count in other patterns.


class Trait(IntEnum):
    """The columns of a term's traits."""

    TAG = 0  # The tag of a closed word, else 0.
    ADJECTIVE = 1  # Shares, from 0 to 1.
    VERB = 2
    NAME = 3
    CURATED = 4  # The certainty of its best curated edge.
    MEMBER_NAMES = 5  # The share of names among a class's members.
    AGREEMENT = 6  # How alike a class's seeds are.
    USES = 7  # Counts.
    MEMBERS = 8
    CITED = 9  # As a class, outside curated sources.
    EVIDENCE = 10  # As an entity, outside curated sources.
    ATTRIBUTES = 11
    COMPLETE = 12  # The share of a class's attested members that curated sources confirm, if they know them.


class Contexts(NamedTuple):
    """The vectors that are compared by cosine, each of unit length."""

    isa: Vectors
    attribute: Vectors
    concept: Vectors
    words: Vectors


class Tables(NamedTuple):
    """All that scoring reads."""

    stems: Stems
    terms: KeyIndex
    traits: Array
    edges: Vectors  # Each weight is a row of `Origin` columns.
    kinds: Vectors  # An entity's main classes outside curated sources. Sums to 1.
    namesakes: Vectors  # The isA context of the longer names that start or end with a word.
    affinity: Vectors  # For a class, the share of each other class's members that it holds too.
    entity: Contexts
    seeds: Contexts  # For a class, the sum over its seeds.


class Glossary(NamedTuple):
    """What `explain` and `evaluate` read besides."""

    name_start: Array
    name_bytes: Array
    members: Vectors  # A class's most typical members, by P(e|c) beside the first's.
    seeds: Vectors
    medoids: Array  # The central class of each cluster.

    def name(self, term: int) -> str:
        return self.name_bytes[self.name_start[term] : self.name_start[term + 1]].tobytes().decode()


class Conceptualiser(NamedTuple):
    """P(c|t) for each term, and P(c), where c is a cluster of classes."""

    invoked: Vectors
    prior: Array


TABLES = Arrays("tables", 1, Tables)
GLOSSARY = Arrays("exhibits", 1, Glossary)
CONCEPTUALISER = Arrays("conceptualiser", 1, Conceptualiser)


def read_tables(snapshot: Snapshot) -> Tables:
    """The one section that every stage needs, since it has the terms."""
    return TABLES.require(snapshot)
