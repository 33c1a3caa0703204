"""What an isA pair's features come to, apart from its score."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import Block, as_blocks
from tailsieve.knowledge.evidence.isa.features import ISA, Case, Measured

FINDINGS = (
    "known", "reversed", "not_an_entity", "no_object", "unknown_class", "supported",
    "malformed", "disjoint", "unlisted", "elsewhere", "unproven",
)  # fmt: skip
_MOSTLY, _ONLY = 0.5, 0.9
_SOME, _FIRMLY = 0.3, 0.75
_CLOSE = 0.35  # The cosine from which the pretrained vectors are evidence by themselves.


@kernel
def _is_malformed(row: Block) -> bool:
    """A fragment, a list or an adjective. A title may be any of these, and any verb gives a noun."""
    own, of_class = row.entity_shape, row.class_shape
    is_broken = own.list + own.clause + own.ends_closed > 0
    is_no_noun = own.head_adjective > _ONLY and row.entity.curated + row.graph.attested == 0
    is_title = row.name.title >= _MOSTLY or row.name.capitalised > 0
    is_no_class = of_class.clause + of_class.ends_closed > 0
    is_no_class |= of_class.head_adjective + of_class.head_verb > _ONLY and row["class"].members < _SOME
    return bool(
        is_no_class or (is_broken and row.name.other_sense < _MOSTLY) or (is_no_noun and not is_title)
    )


@kernel
def _is_unproven(row: Block) -> bool:
    """Whether likeness is all that speaks for a pair, where a neighbour would look just as alike."""
    graph, against = row.graph, row.exclusion
    is_said = graph.attested > _MOSTLY and against.unlisted < _SOME
    is_linked = is_said or max(graph.path_curated, row.head_class.margin * row.modifier.present) > _MOSTLY
    # A narrow class whose members come from curated lists, such as "capital city", leaves the entity out.
    is_listed = row["class"].members > row["class"].cited + _SOME and row["class"].backed_off == 0
    is_other_kind = (
        is_listed and row.modifier.missed * row.entity.curated > _MOSTLY > graph.curated + graph.attested
    )
    is_neighbour = against.sibling > _FIRMLY and not is_linked
    is_by_surname = row.name.surname > 0 and row.namesake.last > row.namesake.first_affinity and not is_linked
    return bool(
        is_neighbour
        or is_other_kind
        or is_by_surname
        or against.compound > _MOSTLY
        or row.modifier.name_missed > _ONLY
    )


@kernel
def _find(rows: Array, cases: Array, out: Array) -> None:
    for pair in range(len(rows)):
        row, case = rows[pair], cases[pair]
        found = (
            case == Case.KNOWN_FACT.value,
            case == Case.REVERSED.value,
            case == Case.NOT_AN_ENTITY.value,
            case == Case.NOT_A_CLASS.value,
            case == Case.UNKNOWN_CLASS.value,
            case != Case.OTHER_NAME.value
            and (case != Case.NO_EVIDENCE.value or row.embedding.cosine > _CLOSE),
            _is_malformed(row),
            row.exclusion.disjoint > _MOSTLY,
            row.exclusion.unlisted > _MOSTLY,
            row.exclusion.elsewhere > 0,
            _is_unproven(row),
        )
        for column in range(len(found)):
            out[column, pair] = found[column]


def find_in(measured: Measured) -> dict[str, Array]:
    """A column of truths for each of `FINDINGS`."""
    out = np.empty((len(FINDINGS), len(measured.cases)), bool)
    _find(as_blocks(measured.features, ISA), measured.cases, out)
    return dict(zip(FINDINGS, out, strict=True))
