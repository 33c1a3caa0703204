"""Spots known terms in text and infers the clusters of classes that they are about."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.tables.terms import Conceptualiser
from tailsieve.knowledge.tables.vectors import FULL, size
from tailsieve.knowledge.text.keys import KeyIndex, chain, find

SMOOTHING = 0.8  # The share of P(c) in a smoothed P(c|t).
_LONGEST_TERM = 4


@kernel
def conceptualise(reader: Conceptualiser, terms: Array, posterior: Array, touched: Array) -> int:
    """Eq. 9: P(c|T), in proportion to P(c) times the product of P(c|t) / P(c).

    P(c|t) is smoothed with P(c), or one unrelated term would rule out every cluster. The clusters that a
    term invokes are listed in `touched`, whose length is returned, and get their share in `posterior`,
    which must be zero on entry.
    """
    invoked, count = reader.invoked, 0
    for term in terms:
        for step in range(size(invoked, term)):
            entry = np.int64(invoked.start[term]) + step
            cluster = invoked.ids[entry]
            if posterior[cluster] == 0:
                touched[count] = cluster
                count += 1
            lift = invoked.weights[entry] / FULL / reader.prior[cluster]
            posterior[cluster] += np.log1p(lift * (1 - SMOOTHING) / SMOOTHING)
    peak, rest = 0.0, 1.0
    for cluster in touched[:count]:
        peak = max(peak, posterior[cluster])
        rest -= reader.prior[cluster]
    total = max(rest, 0.0) * np.exp(-peak)
    for cluster in touched[:count]:
        posterior[cluster] = reader.prior[cluster] * np.exp(posterior[cluster] - peak)
        total += posterior[cluster]
    for cluster in touched[:count]:
        posterior[cluster] /= total
    return count


@kernel
def spot_terms(index: KeyIndex, keys: Array, opens: Array, terms: Array, places: Array) -> int:
    """Find the longest known term at each word that `opens` one, and count them. A key of 0 is a mark."""
    count = at = 0
    while at < len(keys):
        length = 1
        if opens[at]:
            key = keys[at]
            term = find(index, key)
            for end in range(at + 1, min(at + _LONGEST_TERM, len(keys))):
                if keys[end] == 0:
                    break
                key = chain(key, keys[end])
                longer = find(index, key) if opens[end] else -1
                if longer >= 0:
                    term, length = longer, end - at + 1
            if term >= 0:
                terms[count], places[count] = term, at
                count += 1
        at += length
    return count
