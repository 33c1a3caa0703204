"""The relation side of a build: patterns, seed weights, known facts, pairs and two classifiers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.pair.types import TypeCheck
from tailsieve.knowledge.evidence.sentence.joint import joint_contexts, unit_terms
from tailsieve.knowledge.evidence.sentence.mentions import MentionReader
from tailsieve.knowledge.learning.cepra import pair_table as pair_rows
from tailsieve.knowledge.learning.cepra.collections import Collection, Seed, collect, subject_sentences
from tailsieve.knowledge.learning.cepra.learning import Retained, extracted_instead, learn_patterns
from tailsieve.knowledge.learning.cepra.seeds import GivenSeeds, fact_records, gazetteer, relation_seeds
from tailsieve.knowledge.learning.classifiers import seed_pairs, sentences
from tailsieve.knowledge.learning.classifiers.labelled import Sample
from tailsieve.knowledge.learning.mining.tokens import shard_units
from tailsieve.knowledge.learning.vectors.graph import Terms
from tailsieve.knowledge.patterns.units import Units
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.facts import Curated, CuratedFact
from tailsieve.knowledge.tables.catalogue import Catalogue, Relation, cue_words
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.learned import Doubtful, Learned, phrase_keys
from tailsieve.knowledge.tables.pairs import Pairs
from tailsieve.knowledge.tables.terms import Conceptualiser, Trait
from tailsieve.knowledge.tables.vectors import HALF
from tailsieve.knowledge.text.keys import find_all, term_keys

_SEED_PAIRS, _DOUBTFUL_KEPT = 20, 200
_COMMON_SHARE = 0.3  # Of a relation's arguments in lower case, from which plain nouns can fill its slots.


class Relations(NamedTuple):
    """What goes into the snapshot."""

    learned: list[Learned]
    facts: Iterator[tuple[bytes, bytes]]
    places: dict[int, list[int]]
    pairs: Pairs
    models: dict[str, Classifier]
    counts: dict[str, int]


@dataclass
class _Study:
    """One relation, while it is being learnt."""

    reader: MentionReader
    seeds: list[Seed]
    fitting: pair_rows.Fitting
    kept: list[Seed]  # Those that the corpus does not speak against.
    borne_out: list[Seed]
    sentences: Sample | None = None


class RelationBuilder:
    def __init__(
        self, terms: Terms, types: TypeCheck, reader: Conceptualiser, curated: Curated, catalogue: Catalogue
    ) -> None:
        self._terms, self._types, self._conceptualiser = terms, types, reader
        self._curated, self._catalogue = curated, catalogue
        self.places = gazetteer(curated, terms.stems)
        self._learned = [self._declare(relation) for relation in catalogue.relations]
        self._fitting: dict[tuple[str, ...], Array] = {}

    def _declare(self, relation: Relation) -> Learned:
        own = cue_words(relation)
        related = [other for word in own for other in self._curated.relatives.get(word, [])]
        cues, others = (sorted(set(term_keys(words, self._terms.stems).tolist())) for words in (own, related))
        return Learned(relation, cues, others)

    def _fits(self, classes: Sequence[str], seeds: list[int]) -> Array:
        """With no class, only the seeds' own terms are known to fit, or every two names would be a pair."""
        if not classes:
            fits = np.full(len(self._terms.traits) + 1, -1, np.int8)
            fits[find_all(self._terms.index, np.array(seeds, np.uint64))], fits[-1] = 1, -1
            return fits
        if tuple(classes) not in self._fitting:
            self._fitting[tuple(classes)] = pair_rows.fitting_terms(self._types.tables, classes)
        return self._fitting[tuple(classes)]

    def _spell(self, key: int) -> str:
        (term,) = find_all(self._terms.index, np.array([key], np.uint64))
        return self._terms.name(term) if term >= 0 else "(a name met once)"

    def _are_common(self, keys: list[int]) -> bool:
        """Whether a good part of the arguments are written in lower case."""
        terms = find_all(self._terms.index, np.array(keys, np.uint64))
        heads = self._terms.heads[terms[terms >= 0]]
        return bool(
            np.count_nonzero(self._terms.traits[heads, Trait.NAME] < HALF) > _COMMON_SHARE * max(len(keys), 1)
        )

    def start(self, learned: Learned, given: GivenSeeds) -> _Study:
        relation = learned.relation
        seeds = relation_seeds(relation, given, self._curated, self._terms.stems)
        learned.common_subjects = self._are_common([seed.subject_key for seed in seeds])
        learned.common_objects = self._are_common([seed.object_key for seed in seeds])
        plain = {seed.subject_key for seed in seeds if learned.common_subjects}
        learned.phrases = sorted(plain | {seed.object_key for seed in seeds if learned.common_objects})
        fitting = pair_rows.Fitting(
            self._fits(relation.subject, [seed.subject_key for seed in seeds]),
            self._fits(relation.value.classes, [seed.object_key for seed in seeds]),
        )
        return _Study(
            MentionReader(learned, self._learned, self._conceptualiser, self._terms.index),
            seeds,
            fitting,
            seeds,
            [],
        )

    def _weed(self, study: _Study, collection: Collection, retained: Retained) -> Array:
        """Sort the seeds by what the corpus says of them.

        Gives those of the collection that may still be used.
        """
        learned, seeds = study.reader.learned, collection.seeds
        single = learned.relation.single_valued or learned.relation.inverse_single_valued
        against = (retained.votes_against > 0) & (retained.votes_for == 0) & single
        against &= ~np.array([seed.curated for seed in seeds], bool)
        instead = extracted_instead(collection, learned.patterns)
        if "place" in learned.relation.object:  # A place that the gazetteer lacks may be the same one.
            against &= np.array(
                [
                    seed.object_key in self.places and instead.get(seed.subject_key) in self.places
                    for seed in seeds
                ],
                bool,
            )
        worst = sorted(np.flatnonzero(against).tolist(), key=lambda at: -retained.votes_against[at])
        learned.doubtful = [
            Doubtful(
                seeds[at].subject,
                seeds[at].object,
                learned.relation.value.spell(instead[seeds[at].subject_key])
                or self._spell(instead[seeds[at].subject_key]),
                int(retained.votes_against[at]),
            )
            for at in worst[:_DOUBTFUL_KEPT]
            if seeds[at].subject_key in instead
        ]
        weeded = {seeds[at] for at in worst}
        study.kept = [seed for seed in study.seeds if seed not in weeded]
        sure = retained.votes_for > retained.votes_against * single / 2
        study.borne_out = [
            seed for seed, is_sure in zip(seeds, sure, strict=True) if is_sure and not seed.curated
        ]
        learned.seeds = {
            "given": len(study.seeds),
            "borne_out": int(sure.sum()),
            "spoken_against": len(worst),
        }
        return np.asarray(~against)

    def _choose_seed_pairs(
        self, learned: Learned, collection: Collection, retained: Retained, mentions: sentences.Mentions
    ) -> None:
        """The seeds of Algorithm 2 are those with the highest weights."""
        present = np.unique(mentions.groups[mentions.good])
        best = np.sort(present[np.argsort(-retained.weights[present], kind="stable")[:_SEED_PAIRS]])
        chosen = mentions.good & np.isin(mentions.groups, best)
        terms = unit_terms(collection.units, self._terms.index)
        numbers = np.searchsorted(best, mentions.groups[chosen])
        contexts = joint_contexts(
            self._conceptualiser,
            collection.units,
            terms,
            numbers,
            mentions.subjects[chosen],
            mentions.objects[chosen],
        )
        learned.seed_contexts = contexts.astype(np.float64).round(4).tolist()
        learned.best_seeds = [
            f"{collection.seeds[at].subject} / {collection.seeds[at].object}" for at in best
        ]

    def learn(self, study: _Study, text: Units) -> None:
        learned, rng = study.reader.learned, np.random.default_rng(0)
        collection = collect(learned, text, study.seeds, self.places, self._types.tables)
        retained = learn_patterns(collection, self._spell, rng)
        learned.patterns = retained.patterns
        usable = self._weed(study, collection, retained)
        typed = study.fitting.object[find_all(self._terms.index, collection.units.referents)] == 1
        typed |= np.isin(
            collection.units.referents, np.array([seed.object_key for seed in study.seeds], np.uint64)
        )
        mentions = sentences.draw_mentions(collection, collection.is_object & typed, usable, rng)
        self._choose_seed_pairs(learned, collection, retained, mentions)
        if sentences.is_enough(mentions):
            wording, held_out = sentences.fit_wording(collection, mentions)
            study.sentences = sentences.sentence_sample(study.reader, collection, mentions, held_out)
            learned.wording = wording

    def build(
        self, given: GivenSeeds, shards: Sequence[Path], progress: Progress, tried: Sequence[Relation] = ()
    ) -> Relations:
        """The relations that are only `tried` are kept if the corpus gives them a pattern."""
        studies = [self.start(learned, given) for learned in self._learned]
        seeded = [study for study in studies if study.seeds]
        spotted = phrase_keys(self._learned)
        progress.stage("Learning patterns", len(seeded))
        subjects = np.array([seed.subject_key for study in seeded for seed in study.seeds], np.uint64)
        text = subject_sentences((shard_units(shard, spotted) for shard in shards if seeded), subjects)
        for study in seeded:
            self.learn(study, text)
            progress.advance()

        idle = {each.name for each in tried} - {each.relation.name for each in self._learned if each.patterns}
        studies, seeded = (
            [each for each in own if each.reader.learned.relation.name not in idle]
            for own in (studies, seeded)
        )
        self._learned = [study.reader.learned for study in studies]
        progress.stage("Extracting pairs", len(shards))

        def every_shard() -> Iterator[Units]:
            for shard in shards:
                yield shard_units(shard, spotted)
                progress.advance()

        listed = [pair_rows.seed_rows(study.reader.learned.key, _listed(study)) for study in studies]
        table = pair_rows.pair_table(
            every_shard(), [(study.reader, study.fitting) for study in seeded], listed
        )
        facts = [
            CuratedFact(study.reader.learned.relation.name, [seed.subject], [seed.object])
            for study in studies
            for seed in study.borne_out
        ]
        records = fact_records([*self._curated.facts, *facts], self._catalogue, self._terms.stems)
        counts = {
            "patterns": sum(len(learned.patterns) for learned in self._learned),
            "pairs": len(table.columns),
            "known_facts": len(self._curated.facts) + len(facts),
        }
        return Relations(self._learned, records, self.places, table, self._fit(seeded, table), counts)

    def _fit(self, studies: list[_Study], table: Pairs) -> dict[str, Classifier]:
        rng = np.random.default_rng(0)
        samples = [
            seed_pairs.pair_sample(
                self._types,
                table,
                self._terms,
                study.reader.learned,
                study.kept,
                study.fitting.object[:-1] == 1,
                rng,
            )
            for study in studies
            if len(study.kept) >= seed_pairs.ENOUGH
        ]
        stated = [study.sentences for study in studies if study.sentences is not None]
        return {"pair": seed_pairs.fit_pairs(samples), "sentence": sentences.fit_sentences(stated)}


def _listed(study: _Study) -> list[tuple[int, int]]:
    """The seeds that stand in the table as evidence. Curated ones are known facts instead."""
    coarser = study.reader.learned.relation.value.coarser
    return [
        (seed.subject_key, object)
        for seed in study.kept
        if not seed.curated
        for object in (seed.object_key, *coarser(seed.object_key))
    ]
