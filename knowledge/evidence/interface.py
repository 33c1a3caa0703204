"""What a stage is given, and what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.blocks import blank, block, feature_names
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Naming
from tailsieve.knowledge.tables.classifier import Classifier, Models
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.schemas.events import Evidence

SHOWN = block(*Evidence.__struct_fields__)
Explained = dict[str, list[str]]  # Each heading with what falls under it.
Layouts = Mapping[str, np.dtype[Any]]
MOST_EXPLAINED = 10


class Group(NamedTuple):
    """The rows of one binary relation, with their arguments."""

    learned: Learned
    rows: Array
    subjects: list[Argument]
    objects: list[Argument]


class Asked(NamedTuple):
    """The rows whose relation the user's graph has, each with the roles that its subject may have, or -1."""

    rows: Array
    subjects: list[str]
    objects: list[str]
    roles: Array
    is_exact: Array  # Whether the relation has one of the graph's own names.


@dataclass(frozen=True)
class Facts:
    """A batch as columns, with each pair in its relation's own order. `typed` has the isA rows."""

    subjects: list[str]
    objects: list[str]
    texts: list[str | None]
    relations: Array  # A key for each, whatever its spelling, known or not.
    typed: Array
    groups: list[Group]
    with_text: Array
    namings: list[Naming]  # For each of the rows `with_text`.
    asked: Asked | None = None


class Features(NamedTuple):
    """What one classifier is to score. `keys` choose each row's weights."""

    rows: Array
    keys: Array
    values: Array


class Findings:
    """What the stages have found, as a column of truths for each kind of finding.

    `features` are by classifier, and a later one's replace an earlier one's for the rows that it has.
    """

    # The candidate cannot be judged.
    negated: Array
    unknown_relation: Array
    unknown_class: Array
    # What settles the matter, whatever the score.
    labelled_good: Array
    labelled_bad: Array
    not_an_entity: Array
    no_object: Array
    reversed: Array
    known: Array
    known_reversed: Array  # Looked up only for a pair with a text.
    contradicted: Array
    # Evidence against an isA fact, and that only likeness speaks for it.
    malformed: Array
    disjoint: Array
    unlisted: Array
    elsewhere: Array
    unproven: Array
    # An argument is known as something else, or as the right thing.
    odd_subject: Array
    odd_object: Array
    wrong_subject: Array
    wrong_object: Array
    right_subject: Array
    right_object: Array
    # Whether there is anything for, or against, that a high or a low score could rest on.
    supported: Array
    opposed: Array
    by_pattern: Array
    extracted: Array
    has_other_values: Array
    # The user's graph has its relation, the very fact, an end of it, or other edges of both.
    by_graph: Array
    in_graph: Array
    measured: Array
    informed: Array
    is_crowded: Array
    # As in `graph/conflicts.py`, and that no other thing of an end's classes is in its role.
    graph_turned: Array
    graph_rival: Array
    graph_declared_rival: Array
    graph_disjoint: Array
    graph_misfit_subject: Array
    graph_misfit_object: Array
    graph_out_of_range: Array
    graph_mirrored: Array
    alien_subject: Array
    alien_object: Array
    # What kind of candidate it is. A pronoun for a subject is no mistake if the text has it too.
    is_typed: Array
    is_unnamed: Array
    by_text: Array
    chunked: Array
    by_pronoun: Array
    # Its text plainly states it, denies it or states the other order, or does not assert it.
    stated: Array
    sure: Array  # So plainly that no reader need see it.
    denied: Array
    turned: Array
    hedged: Array
    # Its text lacks a name or a number, has nothing of the object, or is worded as another relation.
    absent: Array
    silent: Array
    otherwise: Array
    # One sentence has the arguments and the relation's words; or something in it points elsewhere.
    worded: Array
    astray: Array
    # The rows for the reader, those that it has read, those that it may not accept, and those that it
    # finds no support for.
    is_open: Array
    read: Array
    disputed: Array
    refuted: Array

    def __init__(self, count: int) -> None:
        names = Findings.__annotations__
        vars(self).update(zip(names, np.zeros((len(names), count), bool), strict=True))
        self.features: dict[str, Features] = {}
        self.shown = blank(count, SHOWN) * np.nan  # A verdict's `evidence`.
        self.patterns: dict[int, list[int]] = {}  # The learnt patterns that match a row, best first.
        self.spans = np.full((count, 2), -1)  # The characters of its text that a row's verdict rests on.
        self.terms = np.full((count, 2), -1)  # The ids of an isA fact's two phrases.
        self.nodes = np.full((count, 3), -1)  # Its best reading in the graph: subject, role and object.
        self.checked: Checked | None = None  # The rows with a text, as the quick check read them.


class Stage(Protocol):
    """One kind of evidence. `classifiers` names those that it gives features to, with their layouts.

    `text_cost` is what a row with a text adds to a slice of a batch, in plain isA candidates.
    """

    classifiers: ClassVar[Layouts]
    text_cost: ClassVar[int]

    @classmethod
    def open(cls, snapshot: Snapshot) -> "Stage | None":
        """None if the snapshot lacks its section."""

    def assess(self, facts: Facts, found: Findings) -> None:
        """Adds to what the stages before it have found."""

    def explain(self, facts: Facts, found: Findings) -> Explained:
        """For a batch of one, which has been assessed."""


def label_free(snapshot: Snapshot, name: str, layout: np.dtype[Any]) -> Classifier:
    return Classifier.load(Models.of(snapshot).unlabelled[name], feature_names(layout))


def pick(column: list[Any], rows: Array) -> list[Any]:
    """`rows` ascend."""
    if len(rows) == len(column):
        return column
    return list(itemgetter(*rows.tolist())(column)) if len(rows) > 1 else [column[row] for row in rows]
