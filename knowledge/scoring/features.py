"""The features of isA candidates, computed for a whole batch in one compiled call."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.scoring.match import (
    CONTEXTS,
    GRAPH,
    SUPPORT,
    edge_strengths,
    match_contexts,
    match_graph,
    match_part,
)
from tailsieve.knowledge.scoring.prefetch import request_kinds, request_pair
from tailsieve.knowledge.scoring.reading import (
    HEAD_NAME,
    SHAPE,
    UNKNOWN_WORDS,
    Phrase,
    describe_shape,
    known_ending,
    known_opening,
    read_phrase,
    share,
)
from tailsieve.knowledge.scoring.tables import Tables, Trait, Vectors, affinity, size, weight_of
from tailsieve.knowledge.text.keys import MAX_WORDS, find, phrase_key, scan
from tailsieve.knowledge.text.spelling import pack

KNOWN = 0.4  # The curated certainty from which an edge is a known fact.
_ONLY_ADJECTIVE = 0.9
_FEW_MEMBERS = 27  # A stored count of 3. A smaller class is judged by its head noun's seeds.

# Evidence for a shorter phrase counts for less. These features are repeated where a phrase backed off.
_MAIN = (
    "graph.curated",
    "graph.attested",
    "graph.margin",
    "graph.path_curated",
    "graph.affinity",
    "context.isa",
    "context.concept",
    "context.words",
)
SECTIONS = {
    "graph": GRAPH,
    "context": CONTEXTS,
    "has": CONTEXTS,
    "weighted": CONTEXTS[:3],
    "entity": ("uses", "evidence", "curated", "members", "backed_off", "name_mismatch"),
    "class": ("uses", "members", "cited", "agreement", "backed_off", "unknown"),
    "entity_backed_off": _MAIN,
    "class_backed_off": _MAIN,
    "against": ("uncurated", "unattested", "run_on", "no_evidence", "neighbour"),
    "reverse": ("same", "curated", "attested"),
    "ending": SUPPORT,
    "opening": SUPPORT,
    "head_class": SUPPORT,
    "namesake": ("last", "last_affinity", "first", "first_affinity", "alone"),
    "modifier": ("present", "matched", "all_matched", "missed", "name_missed"),
    "entity_shape": SHAPE,
    "class_shape": SHAPE,
    "sentence": ("states", "denies"),  # Left at 0 here: most candidates have no sentence.
}
FEATURES = tuple(f"{section}.{name}" for section, names in SECTIONS.items() for name in names)
(
    _GRAPH, _CONTEXT, _HAS, _WEIGHTED, _ENTITY, _CLASS, _ENTITY_DISCOUNT, _CLASS_DISCOUNT, _AGAINST,
    _REVERSE, _ENDING, _OPENING, _HEAD_CLASS, _NAMESAKE, _MODIFIER, _ENTITY_SHAPE, _CLASS_SHAPE, SENTENCE,
) = (FEATURES.index(f"{section}.{names[0]}") for section, names in SECTIONS.items())  # fmt: skip
_SUPPORTING_SECTIONS = ("graph", "context", "weighted", "ending", "opening", "head_class", "namesake")
SUPPORTING = np.array(
    [name.startswith(tuple(f"{part}." for part in _SUPPORTING_SECTIONS)) for name in FEATURES]
)
_DISCOUNTED = np.array([FEATURES.index(name) for name in _MAIN])
_FLAWS = ("list", "preposition", "clause", "opens_closed", "ends_closed")
_MALFORMED = np.array([name.partition("_shape.")[2] in _FLAWS for name in FEATURES], np.float32)
OPPOSING = (_MALFORMED > 0) | np.array([name.startswith(("against.", "reverse.")) for name in FEATURES])
_CURATED, _ATTESTED, _MARGIN, _AFFINITY = map(GRAPH.index, ("curated", "attested", "margin", "affinity"))
_HEAD_ADJECTIVE = SHAPE.index("head_adjective")


class Finding(IntEnum):
    """What the evidence says apart from the score."""

    ORDINARY = 0
    KNOWN_FACT = 1
    REVERSED = 2
    NO_EVIDENCE = 3
    UNKNOWN_CLASS = 4
    NOT_AN_ENTITY = 5
    PARTLY_KNOWN = 6  # A name with an unknown word. Its known words may speak for it, but hardly against.


class Measured(NamedTuple):
    """One row for each pair."""

    features: Array
    cosines: Array  # One for each of `CONTEXTS`; NaN where there is no evidence.
    findings: Array
    terms: Array  # The ids that stood for the entity and the class, or -1.
    class_keys: Array  # The keys of the class and of its head noun.


@kernel
def _describe_modifiers(
    traits: Array, words: Vectors, entity: int, name: Phrase, kind: Phrase, out: Array
) -> None:
    """Whether the entity's name or description has the words that narrow the class, such as "Asian"."""
    modifiers = matched = 0
    for place in range(kind.length):
        word = kind.ids[place]
        if place == kind.head_end - 1 or (word >= 0 and traits[word, Trait.TAG.value] != 0):
            continue
        found = weight_of(words, entity, word) > 0
        for own in range(name.length):
            found |= name.keys[own] == kind.keys[place]
        modifiers += 1
        matched += found
        if not found and size(words, entity) > 0 and word >= 0:
            out[4] = max(out[4], share(traits, word, Trait.NAME.value))
    if modifiers:
        out[0] = 1.0
        out[1] = matched / modifiers
        out[2] = matched == modifiers
        out[3] = matched < modifiers and size(words, entity) > 0


@kernel
def _describe_namesakes(namesakes: Vectors, shared: Vectors, name: Phrase, wanted: int, out: Array) -> None:
    """Whether other names with the same last or first word are members: a surname, "River", "Systems"."""
    last, first = name.ids[name.head_end - 1], name.ids[0]
    out[0] = weight_of(namesakes, last, wanted)
    out[1] = np.sqrt(affinity(namesakes, last, shared, wanted)[0])
    if name.head_end > 1:
        out[2] = weight_of(namesakes, first, wanted)
        out[3] = np.sqrt(affinity(namesakes, first, shared, wanted)[0])
    else:
        out[4] = out[1]


@kernel
def _describe_terms(traits: Array, entity: int, wanted: int, row: Array) -> None:
    """How much is known of the two terms at all."""
    row[_ENTITY] = 2 * share(traits, entity, Trait.USES.value)
    row[_ENTITY + 1] = 2 * share(traits, entity, Trait.EVIDENCE.value)
    row[_ENTITY + 2] = share(traits, entity, Trait.CURATED.value)
    row[_ENTITY + 3] = 2 * share(traits, entity, Trait.CITED.value)
    row[_ENTITY + 5] = abs(row[_ENTITY_SHAPE + HEAD_NAME] - share(traits, wanted, Trait.MEMBER_NAMES.value))
    row[_CLASS] = 2 * share(traits, wanted, Trait.USES.value)
    row[_CLASS + 1] = 2 * share(traits, wanted, Trait.MEMBERS.value)
    row[_CLASS + 2] = 2 * share(traits, wanted, Trait.CITED.value)
    row[_CLASS + 3] = share(traits, wanted, Trait.AGREEMENT.value)
    row[_CLASS + 5] = wanted < 0


@kernel
def _describe_contexts(traits: Array, entity: int, cosines: Array, row: Array) -> None:
    """Each cosine, whether there is one, and the cosine weighted by the evidence behind it."""
    for context in range(len(CONTEXTS)):
        if not np.isnan(cosines[context]):
            row[_CONTEXT + context] = np.sqrt(cosines[context])
            row[_HAS + context] = 1.0
    row[_WEIGHTED] = row[_CONTEXT] * 2 * share(traits, entity, Trait.EVIDENCE.value)
    row[_WEIGHTED + 1] = row[_CONTEXT + 1] * 4 * share(traits, entity, Trait.ATTRIBUTES.value)
    row[_WEIGHTED + 2] = row[_CONTEXT + 2] * 2 * share(traits, entity, Trait.USES.value)


@kernel
def _measure_pair(
    tables: Tables, name: Phrase, kind: Phrase, row: Array, cosines: Array
) -> tuple[int, int, int]:
    """Write one pair's features. Gives the finding and the terms that stood for the entity and the class."""
    terms, traits, edges, isa = tables.terms, tables.traits, tables.edges, tables.entity.isa

    # 1. A phrase that the snapshot knows too little of backs off to its longest known ending.
    is_entity, is_class = size(isa, name.term) > 0, size(tables.seeds.isa, kind.term) > 0
    ending, opening = known_ending(terms, isa, name), known_opening(terms, isa, name)
    entity = name.term if is_entity or ending < 0 else ending
    wanted = kind.term if is_class else -1
    if kind.length > 1 and (not is_class or traits[wanted, Trait.MEMBERS.value] < _FEW_MEMBERS):
        general = known_ending(terms, tables.seeds.isa, kind)
        wanted = general if general >= 0 else wanted
    describe_shape(traits, name, is_entity, row[_ENTITY_SHAPE:])
    describe_shape(traits, kind, is_class, row[_CLASS_SHAPE:])
    _describe_terms(traits, entity, wanted, row)

    # 2. The evidence for the pair, and for the pair reversed.
    match_graph(tables, entity, wanted, row[_GRAPH:])
    match_contexts(tables, entity, wanted, cosines)
    _describe_contexts(traits, entity, cosines, row)
    row[_ENTITY + 4] = entity != name.term
    row[_CLASS + 4] = wanted != kind.term
    for place in range(len(_DISCOUNTED)):
        row[_ENTITY_DISCOUNT + place] = row[_ENTITY + 4] * row[_DISCOUNTED[place]]
        row[_CLASS_DISCOUNT + place] = row[_CLASS + 4] * row[_DISCOUNTED[place]]
    curated = edge_strengths(edges, name.term, kind.term)[0]
    reverse_curated, reverse_attested = edge_strengths(edges, kind.term, name.term)
    row[_REVERSE] = name.term == kind.term and name.term >= 0
    row[_REVERSE + 1], row[_REVERSE + 2] = max(reverse_curated - curated, 0.0), reverse_attested

    # 3. The evidence in the parts of each phrase.
    head = int(kind.ids[kind.head_end - 1])
    broad = head if size(tables.seeds.isa, head) > 0 else wanted
    match_part(edges, isa, tables.affinity, ending, broad, row[_ENDING:])
    match_part(edges, isa, tables.affinity, opening, broad, row[_OPENING:])
    if kind.length > 1:
        match_part(edges, isa, tables.affinity, entity, broad, row[_HEAD_CLASS:])
        _describe_modifiers(traits, tables.entity.words, entity, name, kind, row[_MODIFIER:])
    if wanted >= 0:
        _describe_namesakes(tables.namesakes, tables.affinity, name, broad, row[_NAMESAKE:])

    # 4. Silence counts against a pair as far as the sources would have spoken.
    graph = row[_GRAPH:]
    doubt = max(1 - max(graph[_CURATED], row[_HEAD_CLASS + 1]) / KNOWN, 0.0)
    row[_AGAINST] = doubt * row[_ENTITY + 2] * -np.log1p(-0.95 * share(traits, broad, Trait.COMPLETE.value))
    row[_AGAINST + 1] = doubt * (1 - graph[_MARGIN]) * row[_ENTITY + 1] * row[_CLASS + 2]
    # Texts about a city are much like texts about a country. That says little once its own class is sure.
    likeness = (row[_CONTEXT + 2] + row[_CONTEXT + 3]) * (1 - graph[_MARGIN])
    row[_AGAINST + 4] = row[_AGAINST] * likeness
    if not is_entity:
        row[_AGAINST + 2] = min(row[_ENDING + 3], row[_OPENING + 3]) * share(
            traits, name.ids[0], Trait.NAME.value
        )

    is_adjective = name.length == 1 and row[_ENTITY_SHAPE + _HEAD_ADJECTIVE] > _ONLY_ADJECTIVE
    if (name.closed and not is_entity) or (is_adjective and graph[_CURATED] + graph[_ATTESTED] == 0):
        return Finding.NOT_AN_ENTITY.value, entity, wanted
    if curated >= KNOWN:
        return Finding.KNOWN_FACT.value, entity, wanted
    if reverse_curated >= KNOWN and reverse_curated > 2 * curated:
        return Finding.REVERSED.value, entity, wanted
    if wanted < 0:
        return Finding.UNKNOWN_CLASS.value, entity, wanted
    has_context = row[_HAS] + row[_HAS + 1] + row[_HAS + 3] > 0 or (row[_HAS + 2] > 0 and row[_ENTITY] > 0.3)
    is_no_noun = row[_ENTITY_SHAPE + _HEAD_ADJECTIVE] + row[_ENTITY_SHAPE + _HEAD_ADJECTIVE + 1] > 0.5
    if not (has_context or is_no_noun) or row[_ENTITY_SHAPE + UNKNOWN_WORDS] > 0.5:
        for feature in range(len(row)):
            row[feature] *= _MALFORMED[feature]
        row[_AGAINST + 3] = 1.0
        return Finding.NO_EVIDENCE.value, entity, wanted
    if row[_ENTITY_SHAPE + UNKNOWN_WORDS] > 0:
        return Finding.PARTLY_KNOWN.value, entity, wanted
    return Finding.ORDINARY.value, entity, wanted


@kernel
def _find_whole(tables: Tables, text: Array, keys: Array, whole: Array, terms: Array) -> None:
    """The id of each whole phrase. The keys come first, so that the look-ups overlap."""
    at = 0
    for pair in range(len(terms)):
        at, count, _ = scan(text, at, tables.stems, keys)
        whole[pair] = phrase_key(keys, 0, count)
    for pair in range(len(terms)):
        terms[pair] = find(tables.terms, whole[pair])


@kernel
def _measure(tables: Tables, entities: Array, classes: Array, keys: Array, ids: Array, out: Measured) -> None:
    entity_at = class_at = 0
    _find_whole(tables, entities, keys[0], out.class_keys[:, 0], out.terms[:, 0])
    _find_whole(tables, classes, keys[1], out.class_keys[:, 1], out.terms[:, 1])
    for pair in range(len(out.findings)):
        if pair + 4 < len(out.findings):
            request_pair(tables, out.terms[pair + 4], False)
            request_pair(tables, out.terms[pair + 3], True)
            request_kinds(tables, out.terms[pair + 2, 0], False)
            request_kinds(tables, out.terms[pair + 1, 0], True)
        entity_at, name_words, name_flags = scan(entities, entity_at, tables.stems, keys[0])
        class_at, kind_words, kind_flags = scan(classes, class_at, tables.stems, keys[1])
        if name_words == 0 or kind_words == 0:
            out.findings[pair] = Finding.UNKNOWN_CLASS.value if name_words else Finding.NOT_AN_ENTITY.value
            out.features[pair, _CLASS + 5] = 1.0
            out.terms[pair, 0] = out.terms[pair, 1] = -1
            out.class_keys[pair, 0] = out.class_keys[pair, 1] = 0
            continue
        name = read_phrase(tables.terms, tables.traits, keys[0], ids[0], name_words, name_flags)
        kind = read_phrase(tables.terms, tables.traits, keys[1], ids[1], kind_words, kind_flags)
        finding, entity, wanted = _measure_pair(tables, name, kind, out.features[pair], out.cosines[pair])
        out.findings[pair], out.terms[pair, 0], out.terms[pair, 1] = finding, entity, wanted
        out.class_keys[pair, 0] = phrase_key(kind.keys, 0, kind.length)
        out.class_keys[pair, 1] = kind.keys[kind.head_end - 1]


def measure(tables: Tables, entities: Sequence[str], classes: Sequence[str]) -> Measured:
    """The evidence that each entity belongs to the class beside it."""
    count = len(entities)
    out = Measured(
        np.zeros((count, len(FEATURES)), np.float32),
        np.full((count, len(CONTEXTS)), np.nan, np.float32),
        np.zeros(count, np.uint8),
        np.full((count, 2), -1, np.int32),
        np.zeros((count, 2), np.uint64),
    )
    keys, ids = np.empty((2, MAX_WORDS), np.uint64), np.empty((2, MAX_WORDS), np.int64)
    _measure(tables, pack(entities), pack(classes), keys, ids, out)
    return out
