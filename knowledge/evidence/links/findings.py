"""What the quick check's measures come to, apart from their score."""

import math

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, as_blocks
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.weighing import QUICK

FINDINGS = (
    "stated",
    "sure",
    "disputed",
    "worded",
    "denied",
    "hedged",
    "turned",
    "astray",
    "no_subject",
    "absent",
    "silent",
)
_UNSEEN, _UNMENTIONED, _MOST = 0.15, 0.45, 0.6
_SHORT, _CLOSE = math.log1p(2.5), math.log1p(7.5)
_LONG_PHRASE = 3  # Words. So many seldom stand in one sentence with the subject by chance.
_CONTEXT = 40  # Tokens on either side of a link, in a span that shows its sentence.


@kernel
def _is_invented(argument: Block) -> bool:
    """A name of which the text has nothing, or which it has with another first name or number."""
    is_unseen = argument.names_missing > 0 and argument.best < _UNMENTIONED and argument.seen < _UNSEEN
    return bool(is_unseen or (argument.clashes and argument.size == 2 and argument.seen < 1))


@kernel
def _is_turned(link: Block) -> bool:
    """Whether a plain statement is surely of the other order."""
    near, far, subject, object = link.near, link.far, link.subject, link.object
    is_tight = far.verbs + far.names + far.clauses + near.names + near.nouns + near.joins == 0
    is_whole = subject.pronoun + object.pronoun + subject.continued + object.continued == 0
    is_tight &= link.cue_between > 0 or (link.between.copulas > 0 and link.between.commas == 0)
    return bool(link.reversed and link.certain and is_tight and is_whole and not link.denied)


@kernel
def _is_whole(argument: Block, edges: Block) -> bool:
    """A name or a value must be there for sure. Most of a phrase's words will do."""
    if argument.is_name + argument.is_value:
        return bool(edges.quality >= SURE and not edges.in_name)
    return bool(argument.here >= _MOST and argument.values_missing + argument.names_missing == 0)


@kernel
def _is_worded(row: Block) -> bool:
    """One sentence has the arguments and the relation's words, and its cue leads to nothing else."""
    link, near = row.link, row.link.near
    is_diverted = (
        near.verbs * (near.joins + near.clauses) + near.names * near.nouns + near.values * link.to_value > 0
    )
    is_diverted |= link.detached > 0 and row.object.is_name + row.object.is_value > 0
    is_diverted &= row.object.is_name > 0 or row.object.size < _LONG_PHRASE
    has_relation = row.relation_here >= _MOST or link.typed > 0
    has_arguments = _is_whole(row.subject, link.subject) and _is_whole(row.object, link.object)
    return bool(link.together and has_relation and has_arguments and not is_diverted)


@kernel
def _is_sure(row: Block) -> bool:
    """A plain statement that no reader need see: of a name, in the relation's own word, with no loose end."""
    link, subject, object = row.link, row.subject, row.object
    are_names = subject.is_name > 0 and object.is_name + object.is_value > 0
    is_loose = link.subject.continued + link.object.continued + link.subject.governed * link.subject_first > 0
    is_direct = link.same_root > 0 and link.far.names + link.far.clauses + link.near.names == 0
    return bool(are_names and is_direct and not is_loose)


@kernel
def _is_disputed(row: Block) -> bool:
    """What entailment models pass over: the relation's own word said of another party or another value."""
    link = row.link
    is_attached = max(
        link.subject.possesses, link.object.possesses, link.subject.governed * link.subject_first
    )
    is_another = link.other_party * is_attached + link.narrowed + link.opposite > 0
    is_close = link.same_root > 0 and link.cue_between > 0 and link.between.size <= _CLOSE
    is_inexact = row.object.best < SURE and row.object.is_value + row.object.clashes > 0 and link.together > 0
    return bool(link.other_value or is_inexact or (is_another and is_close))


@large_kernel
def _find(rows: Array, out: Array) -> None:
    for item in range(len(rows)):
        row, link = rows[item], rows[item].link
        is_said = row.plain > 0 and not link.hedged
        is_astray = link.other_subject + link.other_party + link.narrowed + link.other_value > 0
        is_doubted = (
            is_astray or link.hedged + link.denied + link.reversed * link.same_root + link.opposite > 0
        )
        is_stated = is_said and link.agrees > 0 and not link.denied
        found = (
            is_stated,
            is_stated and _is_sure(row),
            _is_disputed(row),
            _is_worded(row) and not is_doubted,
            is_said and link.agrees > 0 and link.denied > 0 and link.far.verbs + link.far.names < _SHORT,
            link.hedged > 0,
            is_said
            and _is_turned(link)
            and row.subject.qualifier_missing + row.object.qualifier_missing == 0,
            is_doubted,
            _is_invented(row.subject),
            _is_invented(row.subject) or _is_invented(row.object) or row.object.values_missing > 0,
            max(row.object.seen, row.object.best) < _UNSEEN,
        )
        for column in range(len(found)):
            out[column, item] = found[column]


def find_in(checked: Checked) -> dict[str, Array]:
    """A column of truths for each of `FINDINGS`."""
    out = np.empty((len(FINDINGS), len(checked.pieces)), bool)
    _find(as_blocks(checked.weighed.features, QUICK), out)
    return dict(zip(FINDINGS, out, strict=True))


def spans_of(checked: Checked, is_plain: Array) -> Array:
    """Characters of each text: the plain statement, or else the sentence of the best link. -1 for none."""
    places, split, tokens = checked.weighed.places, checked.passages.split, checked.passages.table.tokens
    cues = np.where(places["cue"] < 0, places["right"], places["cue"])
    first, end = np.minimum(places["left"], cues), np.maximum(places["right_end"], cues + 1)
    closing = tokens["closing"][end - 1]
    closing += split.codes[split.offsets[closing, 0]] != ord("\n")
    first = np.where(is_plain, first, np.maximum(tokens["opening"][first], first - _CONTEXT))
    end = np.where(is_plain, end, np.minimum(closing, end + _CONTEXT))
    spans = (
        np.column_stack([split.offsets[first, 0], split.offsets[end - 1, 1]])
        - split.bases[checked.pieces, None]
    )
    return np.where(places["left"][:, None] < 0, -1, spans)
