"""Fits the classifier of sentences with no labels, by distant supervision from the seeds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.sentence.learnt import SENTENCE, SENTENCE_FEATURES
from tailsieve.knowledge.evidence.sentence.mentions import MentionReader
from tailsieve.knowledge.evidence.sentence.wording import placed_words
from tailsieve.knowledge.learning.cepra.collections import Collection
from tailsieve.knowledge.learning.classifiers.labelled import Sample, Spread, fit_departures, grouped_folds
from tailsieve.knowledge.patterns.matching import neighbours
from tailsieve.knowledge.tables.classifier import REJECT_BELOW, Classifier

_REACH, _EXAMPLES, _ENOUGH = 24, 12_000, 30
_FOLDS, _INVERSE_PENALTY, _FAINT = 3, 0.1, 0.02
_SPREAD = Spread(0.15, 0.1, 1.0)
# What holds before any seed is seen, and for a relation that has none: its own words, next to its arguments.
_PRIOR = {
    "pattern": 3.0, "words": 0.5, "cue_leads_object": 2.0, "cue_between": 1.5, "cue_beside": 1.5,
    "cue_in_sentence": 0.5, "related_cue": 1.5, "rival_cue": -3.0, "other_subject": -1.5, "distance": -0.2,
}  # fmt: skip
_PRIOR_INTERCEPT, _PRIOR_SHARE, _ENOUGH_OFTEN = -1.5, 1.5, 0.3


class Mentions(NamedTuple):
    """Mentions of a seed's subject near a term of the right type, and whether that term is its object."""

    subjects: Array
    objects: Array
    good: Array
    groups: Array


def draw_mentions(
    collection: Collection, is_object: Array, usable: Array, rng: np.random.Generator
) -> Mentions:
    """A sample in which no seed dominates.

    `usable` marks the seeds that the corpus does not speak against.
    """
    subjects, objects = neighbours(collection.units, collection.is_subject, is_object, _REACH)
    mentions, seeds, good = collection.bind(subjects, objects)
    rows = np.unique(mentions, return_index=True)[1]
    rows = rows[usable[seeds[rows]]]
    crowding = np.maximum(np.bincount(seeds[rows])[seeds[rows]], 6)
    rows = np.sort(rows[np.argsort(rng.exponential(size=len(rows)) * crowding)[:_EXAMPLES]])
    return Mentions(subjects[mentions[rows]], objects[mentions[rows]], good[rows], seeds[rows])


def is_enough(mentions: Mentions) -> bool:
    return min(len(np.unique(mentions.groups[side])) for side in (mentions.good, ~mentions.good)) >= _ENOUGH


def fit_wording(collection: Collection, mentions: Mentions) -> tuple[dict[int, float], Array]:
    """The log-odds of each placed word, and each mention's sum of them from folds that did not see it."""
    words, starts = placed_words(collection.units.symbols, mentions.subjects, mentions.objects)
    columns, ids = np.unique(words, return_inverse=True)
    design = csr_array((np.ones(len(ids)), ids.astype(np.int32), starts.astype(np.int32)))

    def weights(chosen: Array) -> Array:
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(
            design[chosen], mentions.good[chosen]
        )
        return np.asarray(model.coef_[0] * (abs(model.coef_[0]) >= _FAINT))

    folds, held_out = grouped_folds(mentions.groups, _FOLDS, seed=0), np.zeros(len(mentions.good))
    for fold in range(_FOLDS):
        held_out[folds == fold] = design[folds == fold] @ weights(folds != fold)
    fitted = weights(folds >= 0).round(3).tolist()
    return {word: weight for word, weight in zip(columns.tolist(), fitted, strict=True) if weight}, held_out


def sentence_sample(
    reader: MentionReader, collection: Collection, mentions: Mentions, words: Array
) -> Sample:
    features = np.zeros((len(words), len(SENTENCE_FEATURES)), np.float32)
    own = reader.measure(collection.units, mentions.subjects, mentions.objects)
    as_blocks(features, SENTENCE)["sentence"] = own
    as_blocks(features, SENTENCE)["sentence"]["words"] = words
    return Sample(
        features, np.full((len(words), 2), reader.learned.key, np.uint64), mentions.good, mentions.groups
    )


def fit_sentences(samples: list[Sample]) -> Classifier:
    """Seeds tell whether a pair holds, not whether a sentence says so. A sentence is taken to say so where
    the pair holds a third as often as in the relation's clearest mentions, which hold as often as its seeds
    are right. A pair often holds by chance, which blurs the cues, so the prior keeps a share of the weights.
    """
    weights = [_PRIOR.get(name.removeprefix("sentence."), 0.0) for name in SENTENCE_FEATURES]
    prior = Classifier.shared(SENTENCE_FEATURES, np.array([*weights, _PRIOR_INTERCEPT]))
    if not samples:
        return prior
    fitted = fit_departures(prior, Sample.joined(samples), _SPREAD)
    fitted.weights[0] = prior.weights[0]
    for sample in samples:
        rows = fitted.rows(sample.keys)
        ranked = sample.good[np.argsort(fitted.logits(sample.features, rows), kind="stable")]
        clearest = ranked[-max(ranked.sum() // 5, 10) :]
        fitted.weights[rows[0], -1] -= logit((clearest.sum() + 1) / (len(clearest) + 2) * _ENOUGH_OFTEN)
    fitted.weights[1:] += _PRIOR_SHARE * prior.weights[0]
    # That stretches the log-odds, and the lower threshold with them.
    return replace(fitted, reject_below=round(float(expit((1 + _PRIOR_SHARE) * logit(REJECT_BELOW))), 4))
