"""Writes the features of isA candidates, for a whole batch in one compiled call."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import Block, as_blocks, blank
from tailsieve.knowledge.evidence.isa.features import (
    CLASS,
    ENTITY,
    HEAD,
    ISA,
    KEPT,
    KNOWN,
    MODIFIER,
    PROPER,
    WHOLE_CLASS,
    WHOLE_ENTITY,
    Case,
    Measured,
)
from tailsieve.knowledge.evidence.isa.match import (
    CONTEXTS,
    edge_strengths,
    match_contexts,
    match_graph,
    match_part,
)
from tailsieve.knowledge.evidence.isa.phrases import (
    LAST_CAPITALISED,
    LOWER,
    STYLISED,
    UPPER,
    Phrase,
    Scanned,
    describe_shape,
    known_ending,
    known_opening,
    read_phrase,
    share,
)
from tailsieve.knowledge.evidence.isa.prefetch import request_kinds, request_pair, request_words
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.vectors import Vectors, affinity, size, weight_of
from tailsieve.knowledge.text.keys import find, phrase_key

_DESIGNATING = 0.5  # The weight of a word's own class among those of the names that end with it.
_ONLY_NAME, _MOSTLY = 0.9, 0.5  # Shares of a word's uses, or of a phrase's words.
_FEW_MEMBERS = 27  # A stored count of 3. A smaller class is judged by its head noun's seeds.
_OFTEN_USED = 0.3  # About 6 uses, from which the text around a term is evidence by itself.
_SCALE = 2  # Makes a stored count of 600 about 1, like the other features.
_NEVER_COMPLETE = 0.95  # No source lists a class fully.


@kernel
def _describe_modifiers(
    traits: Array, words: Vectors, entity: int, name: Phrase, kind: Phrase, out: Block
) -> int:
    """Whether the entity's name or description has the words that narrow the class, such as "Asian".

    Gives the likeliest name among them.
    """
    modifiers, matched, proper = 0, 0, -1
    for place in range(kind.length):
        word = kind.ids[place]
        if place == kind.head_end - 1 or (word >= 0 and traits[word, Trait.TAG.value] != 0):
            continue
        found = weight_of(words, entity, word) > 0
        for own in range(name.length):
            found |= name.keys[own] == kind.keys[place]
        modifiers += 1
        matched += found
        is_name = share(traits, word, Trait.NAME.value)
        proper = word if is_name > share(traits, proper, Trait.NAME.value) else proper
        if not found and size(words, entity) > 0:
            out.name_missed = max(out.name_missed, is_name)
    if modifiers:
        out.present = 1.0
        out.matched = matched / modifiers
        out.all_matched = matched == modifiers
        out.missed = matched < modifiers and size(words, entity) > 0
    return proper


@kernel
def _stands_for_name(tables: Tables, word: int) -> bool:
    """Whether the names that end with a word are of the class that it names, as with "River"."""
    has_named_members = share(tables.traits, word, Trait.MEMBER_NAMES.value) > _MOSTLY
    return has_named_members and weight_of(tables.namesakes, word, word) > _DESIGNATING


@kernel
def _ending(tables: Tables, name: Phrase, letters: int, out: Block) -> int:
    """The known ending that a phrase may be read as. A name's last word is no such thing."""
    traits, ending = tables.traits, known_ending(tables.terms, tables.entity.isa, name)
    if ending < 0 or name.head_end == 1 or ending != name.ids[name.head_end - 1]:
        return ending
    before = name.ids[name.head_end - 2]
    is_noun = (
        max(share(traits, before, Trait.ADJECTIVE.value), share(traits, before, Trait.VERB.value)) < _MOSTLY
    )
    if out.capitalised > 0:
        is_name = letters & LAST_CAPITALISED != 0
    else:
        is_name = is_noun and share(traits, before, Trait.NAME.value) > _ONLY_NAME
    out.compound = is_noun and not is_name and size(tables.entity.isa, name.term) == 0
    out.surname = is_name and not _stands_for_name(tables, ending)
    return -1 if out.surname > 0 else ending


@kernel
def _describe_namesakes(namesakes: Vectors, shared: Vectors, name: Phrase, class_id: int, out: Block) -> None:
    """Whether other names with the same last or first word are members: a surname, "River", "Systems"."""
    last, first = name.ids[name.head_end - 1], name.ids[0]
    out.last = weight_of(namesakes, last, class_id)
    out.last_affinity = np.sqrt(affinity(namesakes, last, shared, class_id)[0])
    if name.head_end > 1:
        out.first = weight_of(namesakes, first, class_id)
        out.first_affinity = np.sqrt(affinity(namesakes, first, shared, class_id)[0])
    else:
        out.alone = out.last_affinity


@kernel
def _describe_terms(traits: Array, entity: int, class_id: int, row: Block) -> None:
    """How much is known of the two terms at all."""
    own, of_class = row.entity, row["class"]
    own.uses = _SCALE * share(traits, entity, Trait.USES.value)
    own.evidence = _SCALE * share(traits, entity, Trait.EVIDENCE.value)
    own.curated = share(traits, entity, Trait.CURATED.value)
    own.members = _SCALE * share(traits, entity, Trait.CITED.value)
    own.name_mismatch = abs(row.entity_shape.head_name - share(traits, class_id, Trait.MEMBER_NAMES.value))
    of_class.uses = _SCALE * share(traits, class_id, Trait.USES.value)
    of_class.members = _SCALE * share(traits, class_id, Trait.MEMBERS.value)
    of_class.cited = _SCALE * share(traits, class_id, Trait.CITED.value)
    of_class.agreement = share(traits, class_id, Trait.AGREEMENT.value)
    of_class.unknown = class_id < 0


@kernel
def _root(cosine: float) -> tuple[float, bool]:
    return (0.0, False) if np.isnan(cosine) else (np.sqrt(cosine), True)


@kernel
def _describe_contexts(traits: Array, entity: int, cosines: Block, row: Block) -> None:
    """Each cosine, whether there is one, and the cosine weighted by the evidence behind it."""
    context, has, weighted = row.context, row.has, row.weighted
    context.isa, has.isa = _root(cosines.isa)
    context.attribute, has.attribute = _root(cosines.attribute)
    context.concept, has.concept = _root(cosines.concept)
    context.words, has.words = _root(cosines.words)
    weighted.isa = context.isa * _SCALE * share(traits, entity, Trait.EVIDENCE.value)
    weighted.attribute = context.attribute * _SCALE**2 * share(traits, entity, Trait.ATTRIBUTES.value)
    weighted.concept = context.concept * _SCALE * share(traits, entity, Trait.USES.value)


@kernel
def _repeat_main(row: Block, out: Block) -> None:
    graph, context = out.graph, out.context
    graph.curated, graph.attested, graph.margin = row.graph.curated, row.graph.attested, row.graph.margin
    graph.path_curated, graph.affinity = row.graph.path_curated, row.graph.affinity
    context.isa, context.concept, context.words = row.context.isa, row.context.concept, row.context.words


@kernel
def _describe_silence(traits: Array, class_id: int, row: Block) -> None:
    """Silence counts against a pair as far as the sources would have spoken."""
    graph, against = row.graph, row.against
    doubt = max(1 - max(graph.curated, row.head_class.curated) / KNOWN, 0.0)
    complete = _NEVER_COMPLETE * share(traits, class_id, Trait.COMPLETE.value)
    against.uncurated = doubt * row.entity.curated * -np.log1p(-complete)
    against.unattested = doubt * (1 - graph.margin) * row.entity.evidence * row["class"].cited
    is_said = min(graph.listed + graph.defined + graph.pattern, 1.0)
    against.familiar = (
        doubt * (1 - max(graph.margin, is_said)) * row.entity.uses**2 * (1 - row.entity.backed_off)
    )
    # Texts about a city are much like texts about a country. That says little once its own class is sure.
    against.neighbour = against.uncurated * ((row.context.concept + row.context.words) * (1 - graph.margin))


@kernel
def _measure_pair(
    tables: Tables, name: Phrase, kind: Phrase, letters: int, row: Block, cosines: Block, ids: Array
) -> int:
    """Write one pair's features and terms. Gives its `Case`."""
    terms, traits, edges, isa = tables.terms, tables.traits, tables.edges, tables.entity.isa

    # 1. A phrase that the snapshot knows too little of backs off to its longest known ending.
    is_entity, is_class = size(isa, name.term) > 0, size(tables.seeds.isa, kind.term) > 0
    ending, opening = _ending(tables, name, letters, row.name), known_opening(terms, isa, name)
    entity = name.term if is_entity or ending < 0 else ending
    class_id = kind.term if is_class else -1
    if kind.length > 1 and (not is_class or traits[class_id, Trait.MEMBERS.value] < _FEW_MEMBERS):
        general = known_ending(terms, tables.seeds.isa, kind)
        class_id = general if general >= 0 else class_id
    describe_shape(traits, name, is_entity, row.entity_shape)
    describe_shape(traits, kind, is_class, row.class_shape)
    _describe_terms(traits, entity, class_id, row)

    # 2. The evidence for the pair, and for the pair reversed.
    match_graph(tables, entity, class_id, row.graph)
    match_contexts(tables, entity, class_id, cosines)
    _describe_contexts(traits, entity, cosines, row)
    if entity != name.term:
        row.entity.backed_off = 1
        _repeat_main(row, row.entity_backed_off)
    if class_id != kind.term:
        row["class"].backed_off = 1
        _repeat_main(row, row.class_backed_off)
    curated = edge_strengths(edges, name.term, kind.term)[0]
    reverse_curated, row.reverse.attested = edge_strengths(edges, kind.term, name.term)
    row.reverse.same = name.term == kind.term and name.term >= 0
    row.reverse.curated = max(reverse_curated - curated, 0.0)

    # 3. The evidence in the parts of each phrase.
    head = int(kind.ids[kind.head_end - 1])
    broad = head if size(tables.seeds.isa, head) > 0 else class_id
    match_part(edges, isa, tables.affinity, ending, broad, row.ending)
    match_part(edges, isa, tables.affinity, opening, broad, row.opening)
    if kind.length > 1:
        match_part(edges, isa, tables.affinity, entity, broad, row.head_class)
        ids[PROPER] = _describe_modifiers(traits, tables.entity.words, entity, name, kind, row.modifier)
        ids[MODIFIER] = find(terms, phrase_key(kind.keys, 0, kind.head_end - 1)) if kind.head_end > 2 else -1
    ids[ENTITY], ids[CLASS], ids[HEAD] = entity, class_id, broad
    ids[WHOLE_ENTITY], ids[WHOLE_CLASS] = name.term, kind.term
    if class_id >= 0:
        _describe_namesakes(tables.namesakes, tables.affinity, name, broad, row.namesake)

    # 4. The evidence against.
    _describe_silence(traits, broad, row)
    if not is_entity:
        both = min(row.ending.affinity, row.opening.affinity)
        row.against.run_on = both * share(traits, name.ids[0], Trait.NAME.value)

    shape, has = row.entity_shape, row.has
    has_context = has.isa + has.attribute + has.words > 0 or (
        has.concept > 0 and row.entity.uses > _OFTEN_USED
    )
    is_title = name.length > 1 and letters & LAST_CAPITALISED != 0 and row.name.capitalised > 0
    if name.closed and not (is_entity or is_title):
        case = Case.NOT_AN_ENTITY
    elif kind.closed and not is_class:
        case = Case.NOT_A_CLASS
    elif letters & STYLISED and row.entity.curated > 0:
        case = Case.OTHER_NAME
    elif curated >= KNOWN:
        case = Case.KNOWN_FACT
    elif reverse_curated >= KNOWN and reverse_curated > 2 * curated:
        case = Case.REVERSED
    elif class_id < 0:
        case = Case.UNKNOWN_CLASS
    elif shape.unknown_words > _MOSTLY or not (
        has_context or shape.head_adjective + shape.head_verb > _MOSTLY or row.namesake.first_affinity > 0
    ):
        case = Case.NO_EVIDENCE
    else:
        case = Case.PARTLY_KNOWN if shape.unknown_words > 0 or not has_context else Case.ORDINARY
    return case.value


@kernel
def _measure(
    tables: Tables,
    entities: Scanned,
    classes: Scanned,
    rows: Array,
    cosines: Array,
    out: Measured,
) -> None:
    names, kinds = entities.phrases, classes.phrases
    for pair in range(len(rows)):
        if pair + 4 < len(rows):
            for ahead in (4, 3):
                request_pair(tables, names[pair + ahead].term, kinds[pair + ahead].term, ahead == 3)
            request_kinds(tables, names[pair + 2].term, False)
            request_kinds(tables, names[pair + 1].term, True)
            request_words(tables, entities, pair + 2)
        if names[pair].count == 0 or kinds[pair].count == 0:
            out.cases[pair] = Case.UNKNOWN_CLASS.value if names[pair].count else Case.NOT_AN_ENTITY.value
            rows[pair]["class"].unknown = 1
            continue
        name = read_phrase(tables.terms, tables.traits, entities, pair)
        kind = read_phrase(tables.terms, tables.traits, classes, pair)
        letters = names[pair].letters
        # Where all is in capitals, they say nothing.
        has_lower = (letters | kinds[pair].letters) & LOWER != 0
        rows[pair].name.capitalised = has_lower and letters & UPPER != 0
        case = _measure_pair(tables, name, kind, letters, rows[pair], cosines[pair], out.terms[pair])
        out.cases[pair] = case
        if case in (Case.NO_EVIDENCE.value, Case.OTHER_NAME.value):  # Only the phrases' flaws still count.
            for feature in range(len(KEPT)):
                out.features[pair, feature] *= KEPT[feature]
            rows[pair].against.no_evidence = 1
        out.class_keys[pair, 0] = phrase_key(kind.keys, 0, kind.length)
        out.class_keys[pair, 1] = kind.keys[kind.head_end - 1]


def measure_scanned(tables: Tables, entities: Scanned, classes: Scanned) -> Measured:
    count = len(entities.phrases)
    out = Measured(
        blank(count, ISA),
        blank(count, CONTEXTS) * np.nan,
        np.zeros(count, np.uint8),
        np.full((count, WHOLE_CLASS + 1), -1, np.int32),
        np.zeros((count, 2), np.uint64),
    )
    _measure(tables, entities, classes, as_blocks(out.features, ISA), as_blocks(out.cosines, CONTEXTS), out)
    return out
