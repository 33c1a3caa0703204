"""What is measured of an isA candidate."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import block, feature_names
from tailsieve.knowledge.evidence.isa.match import (
    CONTEXTS,
    GRAPH,
    SUPPORT,
)
from tailsieve.knowledge.evidence.isa.phrases import (
    SHAPE,
)

KNOWN = 0.4  # The curated certainty from which an edge is a known fact.

# Evidence for a shorter phrase counts for less. These features are repeated where a phrase backed off.
_MAIN = block(
    graph=block("curated", "attested", "margin", "path_curated", "affinity"),
    context=block("isa", "concept", "words"),
)
ISA = block(
    graph=GRAPH,
    context=CONTEXTS,
    has=CONTEXTS,
    weighted=block("isa", "attribute", "concept"),
    entity=block("uses", "evidence", "curated", "members", "backed_off", "name_mismatch"),
    **{"class": block("uses", "members", "cited", "agreement", "backed_off", "unknown")},
    entity_backed_off=_MAIN,
    class_backed_off=_MAIN,
    against=block("uncurated", "unattested", "run_on", "no_evidence", "neighbour", "familiar"),
    reverse=block("same", "curated", "attested"),
    ending=SUPPORT,
    opening=SUPPORT,
    head_class=SUPPORT,
    namesake=block("last", "last_affinity", "first", "first_affinity", "alone"),
    modifier=block("present", "matched", "all_matched", "missed", "name_missed"),
    entity_shape=SHAPE,
    class_shape=SHAPE,
    name=block("capitalised", "other_sense", "title", "compound", "surname"),
    # Other modules fill these.
    category=block("inside"),
    exclusion=block("outside", "disjoint", "sibling", "unlisted", "elsewhere", "compound"),
    embedding=block("used", "cosine"),
)
FEATURES = feature_names(ISA)
_SUPPORTING_BLOCKS = (
    "graph",
    "context",
    "weighted",
    "ending",
    "opening",
    "head_class",
    "namesake",
    "category",
)
SUPPORTING = np.array([name.partition(".")[0] in _SUPPORTING_BLOCKS for name in FEATURES])
SUPPORTING |= np.equal(FEATURES, "embedding.cosine")
_FLAWS = ("list", "preposition", "clause", "opens_closed", "ends_closed")
_MALFORMED = np.array([name.partition("_shape.")[2] in _FLAWS for name in FEATURES], np.float32)
# These depend on letter case. They bear on findings, and never on the score.
UNWEIGHTED = np.isin(FEATURES, ["name.capitalised", "name.other_sense", "name.title", "exclusion.disjoint"])
KEPT = _MALFORMED + np.equal(FEATURES, "name.capitalised")  # Where there is no evidence.
OPPOSING = (_MALFORMED > 0) | np.array(
    [name.startswith(("against.", "reverse.", "exclusion.")) for name in FEATURES]
)


ENTITY, CLASS, HEAD, MODIFIER, PROPER, WHOLE_ENTITY, WHOLE_CLASS = range(7)  # In `Measured.terms`.


class Case(IntEnum):
    """What the evidence says apart from the score."""

    ORDINARY = 0
    KNOWN_FACT = 1
    REVERSED = 2
    NO_EVIDENCE = 3
    UNKNOWN_CLASS = 4
    NOT_AN_ENTITY = 5
    PARTLY_KNOWN = 6  # A name with an unknown word. Its known words may speak for it, but hardly against.
    NOT_A_CLASS = 7
    OTHER_NAME = 8  # Shaped like `.NET`, while all that is known is of the plain word.


class Measured(NamedTuple):
    """One row for each pair."""

    features: Array
    cosines: Array  # One for each of `CONTEXTS`; NaN where there is no evidence.
    cases: Array
    # The ids, or -1, of what stood for the entity and the class, of the class's head noun and of all before
    # it, of a name among the class's words, and of the two phrases as wholes.
    terms: Array
    class_keys: Array  # The keys of the class and of its head noun.
