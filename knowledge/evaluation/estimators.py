"""CEPRA against FE, CE and Espresso, extracting for held-out seeds as the other seeds are corrupted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.sentence.mentions import MentionReader
from tailsieve.knowledge.learning.cepra import estimators
from tailsieve.knowledge.learning.cepra.collections import Collection, Seed, collect, subject_sentences
from tailsieve.knowledge.learning.cepra.extraction import document_units
from tailsieve.knowledge.learning.cepra.learning import candidate_patterns
from tailsieve.knowledge.learning.cepra.seeds import read_given_seeds, relation_seeds
from tailsieve.knowledge.patterns.matching import Matcher, matches
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.corpus import read_documents, shards_of
from tailsieve.knowledge.sources.facts import Curated
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.known import read_places
from tailsieve.knowledge.tables.learned import Pattern, read_catalogue
from tailsieve.knowledge.tables.terms import read_tables

CORRUPTED = (0.0, 0.25, 0.5)
_HELD_OUT = 0.3
_RIVALS = {"FE": estimators.frequency, "CE": estimators.confidence, "Espresso": estimators.espresso}


class Outcome(NamedTuple):
    """Precision is over distinct extractions, and recall over held-out seeds with a subject in the text."""

    method: str
    corrupted: float
    patterns: int
    precision: float
    recall: float


def corrupt(seeds: Sequence[Seed], share: float, rng: np.random.Generator) -> list[Seed]:
    """That share of the seeds get the object of a seed that has another."""
    spoilt = list(seeds)
    for place in rng.permutation(len(seeds))[: round(share * len(seeds))].tolist():
        others = (seeds[other] for other in rng.integers(len(seeds), size=20).tolist())
        object = next(
            (other.object_key for other in others if other.object_key != seeds[place].object_key), 1
        )
        spoilt[place] = seeds[place]._replace(object_key=object)
    return spoilt


def _quality(held: Collection, patterns: Sequence[Pattern]) -> tuple[float, float]:
    _, subjects, objects = matches(Matcher.of(patterns), held.units, held.is_subject, held.is_object)
    mentions, seeds, correct = held.bind(subjects, objects)
    found = set(
        zip(seeds.tolist(), held.units.referents[objects[mentions]].tolist(), correct.tolist(), strict=True)
    )
    return sum(right for *_, right in found) / max(len(found), 1), len(set(seeds[correct])) / max(
        len(held.seeds), 1
    )


def compare_estimators(whole: Collection, seed: int = 0) -> Iterator[Outcome]:
    """All four rank the same patterns, with the same least support, and keep as many as CEPRA does."""
    rng = np.random.default_rng(seed)
    is_held = {subject: rng.random() < _HELD_OUT for subject in whole.seeds_of}
    held, rest = (
        [each for each in whole.seeds if is_held[each.subject_key] == side] for side in (True, False)
    )
    test = replace(whole, seeds=held)
    for share in CORRUPTED:
        training = replace(whole, seeds=corrupt(rest, share, rng))
        patterns = candidate_patterns(training, rng)
        counts = training.count(Matcher.of(patterns))
        supported = np.count_nonzero(counts.correct, axis=1) >= estimators.SUPPORT
        chosen: dict[str, Array] = {"CEPRA": np.flatnonzero(estimators.cepra(counts).retained)}
        for name, score in _RIVALS.items():
            chosen[name] = np.argsort(-score(counts) * supported, kind="stable")[: len(chosen["CEPRA"])]
        for name, kept in chosen.items():
            yield Outcome(
                name, share, len(kept), *_quality(test, [patterns[place] for place in kept.tolist()])
            )


def compare_on_corpus(
    snapshot: Snapshot,
    readers: Sequence[MentionReader],
    seeds: Sequence[Path],
    corpus: Sequence[Path],
    progress: Progress,
) -> dict[str, list[Outcome]]:
    """The comparison for each seeded relation. The snapshot gives only keys, places and declarations."""
    tables = read_tables(snapshot)
    stems, given = tables.stems, read_given_seeds(seeds, read_catalogue(snapshot))
    seeded = [
        (reader.learned, relation_seeds(reader.learned.relation, given, Curated(), stems))
        for reader in readers
    ]
    places = read_places(snapshot)
    phrases = {seed.subject_key for learned, found in seeded if learned.common_subjects for seed in found}
    phrases |= {seed.object_key for learned, found in seeded if learned.common_objects for seed in found}
    progress.stage("Reading the corpus")
    shards = (
        document_units(shard, stems, phrases)[1]
        for shard in shards_of(chain.from_iterable(map(read_documents, corpus)))
    )
    text = subject_sentences(
        shards, np.array([seed.subject_key for _, found in seeded for seed in found], np.uint64)
    )
    progress.stage("Comparing", len(seeded))
    results = {}
    for learned, found in seeded:
        if found:
            results[learned.relation.name] = list(
                compare_estimators(collect(learned, text, found, places, tables))
            )
        progress.advance()
    return results
