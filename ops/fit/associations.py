"""Weighs the words that speak for or against a relation, though its name lacks them: "wife" for `spouse`."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ops.fit.examples import Example
from tailsieve.knowledge.compiled import Array, kernel_allocating
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.links.checking import Checked, TextCheck
from tailsieve.knowledge.evidence.links.cues import association_key, may_associate, may_be_cue, points_alike
from tailsieve.knowledge.evidence.links.linking import OUTSIDE
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.tables.catalogue import Naming

MOST = 2500
_LEAST_SEEN, _INVERSE_PENALTY = 5, 0.5
_ALIASED, _BY_CHANCE = 0.5, 0.25  # How much an example counts under an alias, and under another's relation.


def check_all(check: TextCheck, examples: Sequence[Example]) -> Checked:
    subjects, relations, objects, texts, *_ = map(list, zip(*examples, strict=True))
    return check.check(subjects, [Naming(((name, False),)) for name in relations], objects, texts)


@kernel_allocating
def _keys(tokens: Array, phrases: Array, questions: Array, places: Array, links: Array) -> Array:
    """Rows of an example and the key of a word that stands close to one of its mentions."""
    found = [(np.uint64(0), np.uint64(0))]
    for row in range(len(places)):
        place, phrase, link = places[row], phrases[questions[row]["phrases"][0]], links[row]
        head = tokens[phrase["head"]]
        for at in range(
            max(place["left"] - OUTSIDE, 0), place["right_end"] + OUTSIDE if link.together else 0
        ):
            if may_be_cue(tokens, place, at) and may_associate(tokens, place, at, head):
                agrees = points_alike(tokens, phrase, place, link.subject_first > 0, at)
                found.append((np.uint64(row), association_key(head, tokens[at], agrees)))
    return np.array(found)[1:]


def _renamed(examples: Sequence[Example], aliases: Mapping[str, Sequence[str]], rng: Random) -> list[Example]:
    names = (aliases.get(each.relation.removeprefix("has "), ())[:12] for each in examples)
    return [
        each._replace(relation=name)
        for each, own in zip(examples, names, strict=True)
        for name in rng.sample(own, min(len(own), 2))
    ]


def fit_associations(
    check: TextCheck, examples: Sequence[Example], aliases: Mapping[str, Sequence[str]]
) -> dict[int, float]:
    """A logistic regression on the words, beside the other features. `check` has no associations yet."""
    rng = Random(0)
    stated = [each for each in examples if each.good]
    mixed = [
        each._replace(relation=other.relation, good=False)
        for each in stated
        for other in rng.sample(stated, 2)
        if other.relation.removeprefix("has ") != each.relation.removeprefix("has ")
    ]
    parts = [
        (named, share * weight)
        for rows, share in ((list(examples), 1.0), (mixed, _BY_CHANCE))
        for named, weight in ((rows, 1.0), (_renamed(rows, aliases, rng), _ALIASED))
    ]
    every = [each for rows, _ in parts for each in rows]
    checked = check_all(check, every)
    features, places = checked.weighed.features, checked.weighed.places
    links = as_blocks(features, QUICK)["link"]
    rows, found = _keys(checked.passages.table.tokens, checked.phrases, checked.questions, places, links).T
    keys, columns, counts = np.unique(found, return_inverse=True, return_counts=True)
    words = sparse.csc_array(
        (np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))), (len(every), len(keys))
    )
    shares = np.concatenate([np.full(len(rows), share) for rows, share in parts])

    def gains(chosen: Array) -> Array:
        design = sparse.hstack([words[:, chosen], sparse.csc_array(features)], format="csr")
        model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000, tol=1e-3).fit(
            design, [each.good for each in every], shares
        )
        return np.asarray(model.coef_[0][: len(chosen)])

    seen = np.flatnonzero(counts >= _LEAST_SEEN)
    best = np.sort(seen[np.argsort(-abs(gains(seen)) * counts[seen] ** 0.25, kind="stable")[:MOST]])
    return dict(zip(keys[best].tolist(), gains(best).round(2).tolist(), strict=True))
