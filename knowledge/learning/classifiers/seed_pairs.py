"""Fits the classifier of pairs with no labels: seeds are good, and spoilt seeds are bad."""

from collections.abc import Sequence

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import read_pairs
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.pair.stage import PAIR, PAIR_FEATURES, measure_pairs
from tailsieve.knowledge.evidence.pair.types import TypeCheck
from tailsieve.knowledge.learning.cepra.collections import Seed
from tailsieve.knowledge.learning.classifiers.labelled import Sample, Spread, fit_departures
from tailsieve.knowledge.learning.classifiers.mistakes import stray_nouns
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.graph import Terms
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.pairs import Pairs
from tailsieve.knowledge.tables.terms import Trait
from tailsieve.knowledge.text.values import Names

_SEEDS, ENOUGH = 600, 20
_SPREAD = Spread(1.0, 0.4, 0.5)
# What holds before any seed is seen. A seed cannot vouch for itself in training, so that weight stays.
_PRIOR = {
    "pair.together": 1.0, "pair.joint": 1.0, "pair.pattern": 4.0, "pair.seed": 3.0, "pair.described": 1.0,
    "pair.same": -3.0, "pair.other_object": -2.0, "pair.other_subject": -2.0, "subject.type": 1.5,
    "subject.unknown": 1.0, "subject.flaws": -1.5, "object.type": 1.5, "object.unknown": 1.0,
    "object.flaws": -1.5,
}  # fmt: skip
_PRIOR_INTERCEPT = -3.5
_OF_THE_PAIR = (
    "together",
    "joint",
    "pattern",
    "extracted",
    "described",
    "same",
    "other_object",
    "other_subject",
)
_FORGOTTEN = {("pattern", "extracted"): 0.5, _OF_THE_PAIR: 0.6}


def pair_sample(
    types: TypeCheck,
    pairs: Pairs,
    terms: Terms,
    learned: Learned,
    seeds: Sequence[Seed],
    objects: Array,
    rng: np.random.Generator,
) -> Sample:
    """Each seed, and one spoilt copy. `objects` marks the terms that fit the object's classes."""
    drawn = [seeds[at] for at in rng.permutation(len(seeds))[:_SEEDS].tolist()]
    traits = types.tables.traits
    odds = sparse.counts_of(traits[:, Trait.USES]).clip(0, 200).astype(np.float64) * objects + 1e-12
    typed, strays = (
        rng.choice(len(odds), len(drawn), p=odds / odds.sum()),
        stray_nouns(traits, len(drawn), rng),
    )
    good = [(seed.subject, seed.object) for seed in drawn]
    bad = []
    for (subject, object), fitting, stray in zip(
        good, map(terms.name, typed), map(terms.name, strays), strict=True
    ):
        other = seeds[int(rng.integers(len(seeds)))].object
        fitting = fitting if isinstance(learned.relation.value, Names) else other
        spoilt = [
            *[(subject, other)] * 2,
            *[(subject, fitting)] * 4,
            (stray, object),
            (subject, stray),
            (f"{stray} of {subject}", object) if rng.random() < 0.5 else (subject, f"{stray} in {object}"),
            (subject, subject) if learned.relation.symmetric else (object, subject),
        ]
        bad.append(spoilt[rng.integers(len(spoilt))])
    true = {(seed.subject, seed.object) for seed in seeds}
    examples = good + [pair for pair in bad if pair not in true]
    arguments = read_pairs(
        types.tables, lambda _: (), learned, [pair[0] for pair in examples], [pair[1] for pair in examples]
    )
    features = measure_pairs(types, pairs, learned, *arguments).features
    # Seeds are better covered than real candidates, so some lose their extractions, and some all evidence.
    corpus = as_blocks(features, PAIR)["pair"]
    corpus["seed"] = 0
    for names, share in _FORGOTTEN.items():
        corpus[list(names)][rng.random(len(features)) < share] = 0
    keys, places = np.full((len(examples), 2), learned.key, np.uint64), np.arange(len(examples))
    return Sample(features, keys, places < len(good), places)


def fit_pairs(samples: list[Sample]) -> Classifier:
    weights = [_PRIOR.get(name, 0.0) for name in PAIR_FEATURES]
    prior = Classifier.shared(PAIR_FEATURES, np.array([*weights, _PRIOR_INTERCEPT]))
    if not samples:
        return prior
    fitted = fit_departures(prior, Sample.joined(samples), _SPREAD)
    fitted.weights[0] = prior.weights[0]
    fitted.weights[:, PAIR_FEATURES.index("pair.seed")] = _PRIOR["pair.seed"]
    return fitted
