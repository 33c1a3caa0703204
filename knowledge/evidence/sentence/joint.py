"""A pair's joint context (Eq. 4 of the AIC paper), and its likeness to the seed pairs' (Eq. 2)."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, summing_kernel
from tailsieve.knowledge.evidence.conceptualise import conceptualise
from tailsieve.knowledge.patterns.units import END, Kind, Units
from tailsieve.knowledge.tables.terms import Conceptualiser
from tailsieve.knowledge.text.keys import KeyIndex, find_all

_MARGIN = 3  # Units beyond the two arguments.
_LONGEST = 64


@kernel
def _sum_windows(
    reader: Conceptualiser,
    terms: Array,
    symbols: Array,
    places: Array,
    window: Array,
    posterior: Array,
    touched: Array,
    out: Array,
) -> None:
    for mention in range(len(places)):
        pair, first, last = places[mention, 0], places[mention, 1], places[mention, 2]
        count = 0
        for unit in range(
            max(first - _MARGIN, 0), min(last + _MARGIN + 1, len(terms), first + _LONGEST - _MARGIN)
        ):
            if symbols[unit] == np.uint64(END):
                if unit > first:
                    break
                count = 0
            elif unit != first and unit != last and terms[unit] >= 0:
                window[count] = terms[unit]
                count += 1
        for cluster in touched[: conceptualise(reader, window[:count], posterior, touched)]:
            out[pair, cluster] += posterior[cluster]
            posterior[cluster] = 0


def unit_terms(units: Units, terms: KeyIndex) -> Array:
    """The id of each word and name, or -1."""
    return np.where(units.kinds <= Kind.NAME, find_all(terms, units.values), -1).astype(np.int32)


def joint_contexts(
    reader: Conceptualiser, units: Units, terms: Array, pairs: Array, subjects: Array, objects: Array
) -> Array:
    """A unit vector for each pair, summed over the windows around its mentions, less the arguments.

    `pairs` numbers the pair that each mention belongs to, from 0.
    """
    clusters = len(reader.prior)
    places = np.column_stack([pairs, np.minimum(subjects, objects), np.maximum(subjects, objects)]).astype(
        np.int64
    )
    out = np.zeros((pairs.max(initial=-1) + 1, clusters), np.float32)
    scratch = np.empty(_LONGEST, np.int32), np.zeros(clusters), np.empty(clusters, np.int32)
    _sum_windows(reader, terms, units.symbols, places, *scratch, out)
    out /= np.maximum(np.linalg.norm(out, axis=1, keepdims=True), 1e-9)
    return out


@summing_kernel
def _highest_products(contexts: Array, seed_contexts: Array, out: Array) -> None:
    """As a matrix product, this would wake BLAS's threads, which then spin on every core."""
    for pair in range(len(out)):
        for seed in range(len(seed_contexts)):
            product = 0.0
            for cluster in range(contexts.shape[1]):
                product += contexts[pair, cluster] * seed_contexts[seed, cluster]
            out[pair] = max(out[pair], product)


def best_likeness(contexts: Array, seed_contexts: Array) -> Array:
    """Eq. 2: the highest cosine with any seed pair. Rounded, since processors differ in how they sum."""
    out = np.zeros(len(contexts))
    if len(seed_contexts):
        _highest_products(contexts, seed_contexts, out)
    return out.round(4)
