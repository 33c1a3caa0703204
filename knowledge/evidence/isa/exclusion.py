"""The evidence that an entity is not in a class, which is more than that no source says that it is."""

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.isa.features import ENTITY, HEAD, MODIFIER, PROPER, Case
from tailsieve.knowledge.evidence.isa.phrases import share
from tailsieve.knowledge.tables.exclusions import Exclusions, Nature
from tailsieve.knowledge.tables.vectors import FULL, cosine, size, weight_of

_FAINT_EDGE = 0.25  # The curated certainty from which some sense of the entity is in the class.
_FEW_NAMES, _MANY_NAMES = 0.35, 0.5  # Shares of a class's members.
_COMPOUND_DOUBT = 0.5  # A sea horse need be no animal of the kind that a horse is.
_MOSTLY = 0.5
_OVERLAPPING = 0.5  # The affinity from which two classes share too many members to exclude each other.


@kernel
def _other_sense(natures: Array, entity: int, head: int, row: Block) -> float:
    """How well the phrase may be a name that the snapshot lacks, as `Apple` and a film's title may."""
    above_few = share(natures, head, Nature.NAMED.value) - _FEW_NAMES
    by_class = min(max(above_few / (_MANY_NAMES - _FEW_NAMES), 0.0), 1.0)
    if row.name.capitalised == 0:
        return by_class
    if share(natures, entity, Nature.PROPER.value) == 0 or row.entity.backed_off > 0:
        return 1.0
    is_nameable = share(natures, head, Nature.NAMEABLE.value) > _FEW_NAMES
    return max(by_class, is_nameable and row.entity_shape.length == 0)


@kernel
def _is_elsewhere(exclusions: Exclusions, entity: int, whole: int, proper: int) -> bool:
    """Whether the class names a region, and the lists place the entity outside it."""
    region = whole if share(exclusions.natures, whole, Nature.REGION.value) > 0 else proper
    is_region = share(exclusions.natures, region, Nature.REGION.value) > 0
    return (
        is_region
        and size(exclusions.regions, entity) > 0
        and weight_of(exclusions.regions, entity, region) == 0
    )


@kernel
def describe_exclusions(exclusions: Exclusions, terms: Array, cases: Array, rows: Array) -> None:
    natures, categories = exclusions.natures, exclusions.categories
    for pair in range(len(rows)):
        if cases[pair] == Case.KNOWN_FACT.value:
            continue
        row, entity, head = rows[pair], terms[pair, ENTITY], terms[pair, HEAD]
        out, graph = row.exclusion, row.graph
        curated = max(graph.curated, row.head_class.curated)
        unlisted = max(1 - curated / _FAINT_EDGE, 0.0)
        row.name.other_sense = _other_sense(natures, entity, head, row)
        if cases[pair] in (Case.NO_EVIDENCE.value, Case.OTHER_NAME.value):
            continue
        rigid = share(natures, head, Nature.RIGID.value)
        # Titles are words of every category, so their class has no main one.
        may_be_title = row.name.capitalised > 0 or rigid < _MOSTLY or row.entity_shape.head_name > _MOSTLY
        row.name.title = row.name.other_sense * may_be_title
        sure = 0.0
        for step in range(size(categories, entity)):
            sure = max(sure, categories.weights[int(categories.start[entity]) + step] / FULL)
        if sure > 0 and size(exclusions.expected, head) > 0 and row.class_shape.unknown_words == 0:
            inside = cosine(categories, entity, exclusions.expected, head)
            apart = max(1 - max(graph.affinity, row.head_class.affinity) / _OVERLAPPING, 0.0)
            out.outside = sure * (1 - inside) * unlisted * apart
            out.disjoint = out.outside * (1 - max(row.name.other_sense, row.name.compound * _COMPOUND_DOUBT))
            # A taxonomy files a role, such as "problem", under one category. Only texts show its others.
            out.disjoint *= max(
                share(natures, head, Nature.TESTED.value),
                rigid ** (2 - share(natures, entity, Nature.PROPER.value)),
            )
            out.sibling = row.entity.curated * rigid * unlisted * (1 - row.entity.backed_off)
            row.category.inside = inside
        is_known = max(row.entity.curated, sure, row.entity_shape.head_adjective, row.entity_shape.head_verb)
        out.unlisted = unlisted * is_known * share(natures, head, Nature.COMPLETE.value) ** 2
        is_said = row["class"].backed_off == 0 and graph.attested > 0
        if row.head_class.curated > _FAINT_EDGE and row.entity.backed_off == 0 and not is_said:
            out.elsewhere = _is_elsewhere(exclusions, entity, terms[pair, MODIFIER], terms[pair, PROPER])
        if row.name.compound > 0 and row.ending.same == 0:
            out.compound = 1 - share(natures, head, Nature.INHERITED.value)
