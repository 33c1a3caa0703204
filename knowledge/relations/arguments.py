"""The first step of Algorithm 2: reads a pair's arguments and checks their types."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.catalogue import name_words
from tailsieve.knowledge.relations.dates import parse_date
from tailsieve.knowledge.relations.facts import Argument
from tailsieve.knowledge.relations.learned import Learned
from tailsieve.knowledge.scoring.features import FEATURES, Finding
from tailsieve.knowledge.scoring.tables import Trait
from tailsieve.knowledge.scoring.typecheck import TypeCheck
from tailsieve.knowledge.text.keys import find_all, term_keys

TYPE_FEATURES = ("type", "unknown", "flaws", "name", "is_class", "common")
_FLAWS = [FEATURES.index(f"entity_shape.{name}") for name in ("list", "preposition", "clause", "ends_closed")]
_BACKED_OFF, _NAME = FEATURES.index("entity.backed_off"), FEATURES.index("entity_shape.head_name")
_WRONG = 0.15
_LEGAL_FORMS = frozenset(("inc", "corp", "co", "ltd", "llc", "plc", "gmbh", "ag", "sa", "nv"))


class Typed(NamedTuple):
    """One item for each phrase."""

    features: Array
    wrong: Array  # It is known, and as something else. An unknown name is never wrong.
    right: Array
    not_entity: Array


def check_types(types: TypeCheck, phrases: Sequence[str], classes: Sequence[str]) -> Typed:
    """The best score over the classes. With no classes, anything is of the right type."""
    count, features = len(phrases), np.zeros((len(phrases), len(TYPE_FEATURES)), np.float32)
    if list(classes) in (["date"], ["year"]):
        features[:, 0] = is_date = np.array([bool(parse_date(phrase)) for phrase in phrases], bool)
        return Typed(features, ~is_date, is_date, np.zeros(count, bool))
    wanted = classes or ["thing"]
    checked = types.check(list(phrases) * len(wanted), [name for name in wanted for _ in phrases])
    findings = checked.measured.findings.reshape(len(wanted), count)
    rows = checked.measured.features.reshape(len(wanted), count, len(FEATURES))
    judged = ~np.isin(findings, [Finding.NO_EVIDENCE, Finding.UNKNOWN_CLASS]) & bool(classes)
    score = (checked.scores.reshape(len(wanted), count) * judged).max(axis=0)
    terms = find_all(types.tables.terms, term_keys(phrases, types.tables.stems))
    traits = types.tables.traits[terms] * (terms >= 0)[:, None] / 128
    not_entity = (findings == Finding.NOT_AN_ENTITY).all(axis=0)
    unknown = ~judged.any(axis=0)
    is_exact = (rows[:, :, _BACKED_OFF].max(axis=0) == 0) & (findings != Finding.PARTLY_KNOWN).all(axis=0)
    is_name = np.where(unknown, 1, rows[:, :, _NAME].max(axis=0))
    # "Round Rock" is a name although its last word is not: it has the type, and no members of its own.
    is_name = np.maximum(is_name, score * is_exact * (traits[:, Trait.MEMBERS] == 0))
    flaws = rows[0][:, _FLAWS].sum(axis=1)
    features[:] = np.column_stack(
        [score, unknown, flaws, is_name, *(traits[:, [Trait.CITED, Trait.USES]].T * (1 - is_name))]
    )
    return Typed(features, ~unknown & is_exact & (score < _WRONG), score >= 0.5, not_entity)


def read_arguments(types: TypeCheck, learned: Learned, phrases: Sequence[str]) -> list[Argument]:
    """Each phrase with the names within it: before a comma, or without the plain nouns around a name.

    So "Ulm, Germany" is Ulm, "chipmaker Intel Corp." is Intel, and "Nobel Prize in Physics" is Physics.
    An adjective or a preposition may change the thing named, as in "southern France", and stays.
    """
    tables, own_words = types.tables, set(name_words(learned.relation.name))
    split = [re.findall(r"[^\s_]+", re.split(r" \(|,", phrase)[0]) for phrase in phrases]
    terms = find_all(tables.terms, term_keys([word for words in split for word in words], tables.stems))
    traits = tables.traits[terms]
    is_plain = (
        (terms >= 0)
        & (traits[:, Trait.TAG] == 0)
        & (traits[:, Trait.ADJECTIVE] < 50)
        & (traits[:, Trait.NAME] < 170)
    )
    plain = iter(is_plain.tolist())
    readings = []
    for phrase, words in zip(phrases, split, strict=True):
        lower = [word.lower().replace(".", "") for word in words]
        spare = [next(plain) or word in _LEGAL_FORMS for word in lower]
        first, end = (
            (spare.index(False), len(spare) - spare[::-1].index(False)) if False in spare else (0, len(words))
        )
        cuts = [words, *(words[first:stop] for stop in range(min(len(words), end + 2), end - 1, -1))]
        if own_words <= set(lower):
            cuts.append(
                [
                    word
                    for word, key in zip(words, lower, strict=True)
                    if key not in own_words | {"the", "in", "for"}
                ]
            )
        readings.append(list(dict.fromkeys([phrase, *(" ".join(cut) for cut in cuts if cut)])))
    keys = term_keys([reading for each in readings for reading in each], tables.stems)
    known, found = iter((find_all(tables.terms, keys) >= 0).tolist()), iter(keys.tolist())
    arguments = []
    for phrase, each in zip(phrases, readings, strict=True):
        own, is_term = [next(found) for _ in each], [next(known) for _ in each]
        dates = parse_date(phrase) if learned.relation.takes_time else ()
        arguments.append(Argument(phrase, list(dict.fromkeys(own)), dates, unknown=not is_term[0]))
    return arguments
