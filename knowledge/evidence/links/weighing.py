"""Sets each candidate of a batch against its text, and keeps the clearest link between its arguments."""

import math
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, as_blocks, blank, block
from tailsieve.knowledge.evidence.links.cues import Cues, is_content
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.linking import LINK, PLACES, measure_link
from tailsieve.knowledge.evidence.links.locating import ARGUMENT, DOUBTFUL, MENTION, MOST_PARTS, PART, locate
from tailsieve.knowledge.evidence.links.overlap import FARTHEST, count_words
from tailsieve.knowledge.evidence.links.stance import is_denied, is_hedged
from tailsieve.knowledge.evidence.passages import Table
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.quantities import DATE

QUICK = block(
    "plain",
    "relation_here",
    "all_here",
    "words_here",
    "words_missing",
    "apart",
    "is_light",
    subject=ARGUMENT,
    object=ARGUMENT,
    link=LINK,
)
# Ranges of tokens, and of phrases. The first phrase is the candidate's own.
# `is_typed`: the object is what that names.
QUESTION = np.dtype(
    [*((name, int, 2) for name in ("subject", "object", "text", "phrases")), ("is_typed", bool)], align=True
)
# Two mentions that a sentence asserts something of.
PAIRING = np.dtype(
    [("subject", int, 2), ("object", int, 2), ("is_sure", bool), ("is_denied", bool)], align=True
)
MOST_MENTIONS, MOST_LINKS, MOST_PAIRINGS = 2048, 64, 4
_WEAKEST = 0.3
_CUE, _COVERED = 0.55, 0.55
_ONE, _TWO, _FEW, _MANY = (math.log1p(count + 0.5) for count in (1, 2, 4, 8))  # Counts in a stretch.
_STANCES = (
    roles.MODAL | roles.DOUBTS | roles.NEARLY | roles.INTENDS | roles.SUPPOSES | roles.REPORTS | roles.DISOWNS
)


class Weighed(NamedTuple):
    """A row for each candidate. `places` are those of its best link, or else of its best mention."""

    features: Array
    places: Array
    pairings: Array
    pairing_counts: Array


class _Room(NamedTuple):
    parts: Array
    subjects: Array
    objects: Array
    places: Array
    link: Array
    link_values: Array  # The same memory, as numbers.
    skipped: Array


@kernel
def is_plain(link: Block) -> bool:
    """Whether the relation's words join the two mentions with nothing in the way, in either direction."""
    subject, object, near = link.subject, link.object, link.near
    far, is_listed = link.far, near.joins + near.commas > 0 and near.nouns == 0
    is_clear = near.verbs + near.clauses == 0 and near.nouns <= _TWO and near.size <= _MANY
    is_clear &= near.names == 0 or (near.names <= _ONE and (is_listed or link.to_value > 0))
    if link.cue_between:
        is_clear &= near.copulas == 0 or near.size <= _TWO
    else:
        is_clear &= (
            not link.detached and near.size <= _TWO and far.verbs + far.names == 0 and far.size <= _FEW
        )
    is_astray = link.other_subject + link.other_party + link.other_link + link.narrowed + link.other_value > 0
    is_whole = min(subject.quality, object.quality) >= SURE and subject.in_name + object.in_name == 0
    return bool(link.cue >= _CUE and link.coverage >= _COVERED and is_clear and is_whole and not is_astray)


@kernel
def _clarity(link: Block) -> float:
    """Chooses among links. It takes no fitted weight, so that training cannot change what is read."""
    doubts = link.reversed + link.hedged + link.denied + link.other_subject + link.other_party
    said = 2 * (link.subject.quality + link.object.quality) + link.cue + link.coverage + 0.5 * link.verbatim
    return float(3 * is_plain(link) + said - 0.3 * link.between.size - 0.2 * link.near.size - 0.4 * doubts)


@kernel
def _is_other_value(table: Table, bits: int, object: Block, is_value: bool) -> bool:
    """A time where the relation takes a place, or the other way round, or a distance for a year."""
    place = table.tokens[object["first"]]["quantity"] if is_value else -1
    has_unit = place >= 0 and table.quantities[place]["dimension"] > DATE
    return bool((bits & roles.OF_TIME and (has_unit or not is_value)) or (bits & roles.OF_PLACE and is_value))


@large_kernel
def _take_stance(tokens: Array, places: Block, stop: int, excused: int, skipped: Array, link: Block) -> None:
    cue = places["cue"] if places["cue"] >= 0 else places["right"]
    first, last, end = min(cue, places["left"]), max(cue, places["right"]), max(cue + 1, places["right_end"])
    skipped[0], skipped[1] = places["left"], places["left_end"]
    link.hedged = is_hedged(tokens, first, last, end, stop, skipped, excused)
    link.denied = not excused & roles.DENIES and is_denied(tokens, first, cue, last, skipped)


@kernel
def _roles_in(tokens: Array, span: Array) -> int:
    bits = 0
    for at in range(span[0], span[1]):
        bits |= tokens[at]["roles"]
    return bits


@large_kernel
def _try_pair(
    table: Table, cues: Cues, phrases: Array, question: Block, subject: Block, object: Block, room: _Room,
    best: float, row: Block, values: Array, places: Block,
) -> tuple[float, bool, bool]:  # fmt: skip
    """Gives the best clarity so far, and whether the pair's clearest link is asserted and is denied."""
    link, own, tokens = room.link[0], room.places[0], table.tokens
    excused = _roles_in(tokens, question["object"]) & roles.DENIES | phrases[0]["roles"] & (
        _STANCES | roles.DENIES
    )
    clearest, is_asserted, is_refuted = -np.inf, False, False
    for place in range(len(phrases)):
        phrase = phrases[place]
        for column in range(len(room.link_values)):
            room.link_values[column] = 0
        link.typed, link.to_value = question["is_typed"], row.object.is_value
        measure_link(table, cues, phrase, subject, object, own, link)
        if place and not (link.same_root and is_content(tokens[own["cue"]])):
            continue  # Another name counts only by its very words.
        if row.object.is_value and own["cue"] >= 0 and not row.subject.is_value:
            link.agrees, link.reversed = 1, 0
        link.other_value = _is_other_value(table, phrases[0]["roles"], object, row.object.is_value > 0)
        _take_stance(tokens, own, question["text"][1], excused, room.skipped, link)
        clarity = _clarity(link)
        if clarity > clearest:
            is_astray = link.hedged + link.other_party + link.other_value > 0
            clearest, is_asserted, is_refuted = clarity, not is_astray, link.denied > 0
        if clarity > best:
            best, start = clarity, len(values) - len(room.link_values)
            for column in range(len(room.link_values)):
                values[start + column] = room.link_values[column]
            places["left"], places["left_end"], places["cue"] = own["left"], own["left_end"], own["cue"]
            places["right"], places["right_end"] = own["right"], own["right_end"]
        if link.same_root and is_plain(link) and (link.agrees or link.certain):
            break
    return best, is_asserted, is_refuted


@kernel
def _keep_pairing(out: Weighed, item: int, subject: Block, object: Block, is_refuted: bool) -> None:
    pairing = out.pairings[item, min(out.pairing_counts[item], MOST_PAIRINGS - 1)]
    pairing["subject"][0], pairing["subject"][1] = subject["first"], subject["end"]
    pairing["object"][0], pairing["object"][1] = object["first"], object["end"]
    pairing["is_sure"], pairing["is_denied"] = min(subject["quality"], object["quality"]) >= SURE, is_refuted
    out.pairing_counts[item] = min(out.pairing_counts[item] + 1, MOST_PAIRINGS)


@large_kernel
def _try_pairs(
    table: Table, cues: Cues, phrases: Array, question: Block, subjects: Array, objects: Array, room: _Room,
    out: Weighed, item: int, row: Block,
) -> int:  # fmt: skip
    """Counts them. Sure mentions go first, so that a long text's fragments cannot crowd them out."""
    tokens, values, places, best, tried = table.tokens, out.features[item], out.places[item], -np.inf, 0
    for is_sure in (True, False):
        start, most = 0, tried + MOST_LINKS
        for one in range(len(subjects) if is_sure or not is_plain(row.link) else 0):
            subject = subjects[one]
            opening = max(tokens[subject["first"]]["opening"], subject["first"] - FARTHEST)
            closing = min(tokens[subject["end"] - 1]["closing"], subject["end"] + FARTHEST)
            while start < len(objects) and objects[start]["end"] <= opening:
                start += 1
            for other in range(start, len(objects)):
                object = objects[other]
                if object["first"] > closing or tried == most:
                    break
                quality = min(subject["quality"], object["quality"])
                overlap = subject["end"] > object["first"] and object["end"] > subject["first"]
                if overlap or quality < _WEAKEST or (quality >= SURE) != is_sure:
                    continue
                tried, before = tried + 1, best
                best, is_asserted, is_refuted = _try_pair(
                    table, cues, phrases, question, subject, object, room, best, row, values, places
                )
                if is_asserted and (out.pairing_counts[item] < MOST_PAIRINGS or best > before):
                    _keep_pairing(out, item, subject, object, is_refuted)
    return tried


@large_kernel
def _stand_apart(
    tokens: Array,
    subjects: Array,
    objects: Array,
    question: Block,
    bits: int,
    room: _Room,
    row: Block,
    places: Block,
) -> None:
    """Where no sentence has both, the object's best mention stands for the link, or else the subject's."""
    mentions, best = objects if len(objects) else subjects, 0
    for each in range(len(mentions)):
        best = each if mentions[each]["quality"] > mentions[best]["quality"] else best
    places["cue"] = places["left"] = places["left_end"] = places["right"] = places["right_end"] = -1
    if len(mentions):
        mention, gap = mentions[best], FARTHEST
        places["left"] = places["left_end"] = places["right"] = mention["first"]
        places["right_end"] = mention["reach"]
        _take_stance(tokens, places, question["text"][1], bits, room.skipped, row.link)
        for each in range(len(subjects)):
            gap = min(gap, abs(subjects[each]["first"] - mention["first"]))
        row.apart, row.link.denied = math.log1p(gap), 0


@large_kernel
def _weigh(
    table: Table, cues: Cues, questions: Array, phrases: Array, room: _Room, rows: Array, out: Weighed
) -> None:
    tokens = table.tokens
    for item in range(len(questions)):
        question, row, places = questions[item], rows[item], out.places[item]
        text, own = question["text"], phrases[question["phrases"][0] : question["phrases"][1]]
        subjects = room.subjects[
            : locate(table, question["subject"], text, SURE, room.parts, room.subjects, row.subject)
        ]
        unnamed = DOUBTFUL * (row.subject.named >= SURE)
        objects = room.objects[
            : locate(table, question["object"], text, unnamed, room.parts, room.objects, row.object)
        ]
        tried = _try_pairs(table, cues, own, question, subjects, objects, room, out, item, row)
        if not tried:
            _stand_apart(tokens, subjects, objects, question, own[0]["roles"], room, row, places)
        if row.object.is_value and own[0]["roles"] & roles.OPPOSES:  # "After 1948" holds of 1956.
            row.object.values_missing, row.object.seen = 0, max(row.object.seen, DOUBTFUL)
        row.plain = is_plain(row.link)
        count_words(table, cues, question, own[0], places, row)


def weigh(table: Table, cues: Cues, questions: Array, phrases: Array) -> Weighed:
    count, link = len(questions), blank(1, LINK)
    mentions = np.zeros((2, MOST_MENTIONS), MENTION)
    room = _Room(
        np.zeros(MOST_PARTS, PART),
        mentions[0],
        mentions[1],
        np.zeros(1, PLACES),
        as_blocks(link, LINK),
        link[0],
        np.zeros(2, int),
    )
    out = Weighed(
        blank(count, QUICK),
        np.zeros(count, PLACES),
        np.zeros((count, MOST_PAIRINGS), PAIRING),
        np.zeros(count, int),
    )
    _weigh(table, cues, questions, phrases, room, as_blocks(out.features, QUICK), out)
    return out
