"""The batched scorer against the paper's equations."""

import random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge import Validator
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.tables.terms import GLOSSARY, read_tables
from tailsieve.knowledge.tables.vectors import Vectors, affinity, cosine, weight_of
from tests import reference


def sample_pairs(validator, count):
    """True edges, shuffled edges, and both with words added."""
    rng, edges = random.Random(5), read_tables(validator.snapshot).edges
    name = GLOSSARY.open(validator.snapshot).name
    pairs = []
    while len(pairs) < count:
        entity = rng.randrange(len(edges.start) - 1)
        if edges.start[entity] < edges.start[entity + 1]:
            pairs.append(
                (name(entity), name(edges.ids[rng.randrange(edges.start[entity], edges.start[entity + 1])]))
            )
    pairs = [pair for pair in pairs if "." not in "".join(pair)]
    forms = [
        "{}",
        "{}",
        "{}",
        "large {}",
        "{} of {other}",
        "the {}s",
        "{other} {}",
        "zzqx {}",
        "zzqx",
        "{}, and",
        "kind of {}",
        "he",
    ]
    return [
        tuple(
            rng.choice(forms).format(
                rng.choice([pair, pair, pair[::-1], rng.choice(pairs)])[side], other=rng.choice(pairs)[0]
            )
            for side in (0, 1)
        )
        for pair in pairs
    ] + pairs


@pytest.mark.parametrize("fixture", ["store", "trained_store", "starter_store"])
def test_evidence_and_scores_follow_the_equations(request, fixture):
    validator = Validator.open(request.getfixturevalue(fixture))
    pairs, tables, model = (
        sample_pairs(validator, 600),
        read_tables(validator.snapshot),
        validator.models["isa"],
    )
    verdicts = validator.judge([(subject, "isA", kind) for subject, kind in pairs])
    facts = validator.assess([verdict.candidate for verdict in verdicts])[0].facts
    measured = TypeKnowledge.open(validator.snapshot).measure(facts.subjects, facts.objects)
    weights, scored = model.weights[model.rows(measured.class_keys)], 0
    for verdict, terms, own, features in zip(
        verdicts, measured.terms, weights, measured.features, strict=True
    ):
        # A stored weight is a byte, so a vector's length is only about 1.
        similarities = pytest.approx(reference.similarities(tables, *terms[:2]), abs=0.01)
        assert list(msgspec.structs.astuple(verdict.evidence)[:3]) == similarities, verdict
        if verdict.reason in ("context_match", "disjoint_class", "no_evidence"):
            assert verdict.score == pytest.approx(reference.probability(own, features), abs=1e-4), verdict
            scored += 1
    assert scored > len(pairs) / 10


@settings(derandomize=True, deadline=None)
@given(*[st.dictionaries(st.integers(0, 300), st.integers(0, 40), max_size=150)] * 2, st.integers(-1, 300))
def test_vectors_of_any_length_are_matched_and_searched(left, right, term):
    rows = [sorted(each.items()) for each in (left, right)]
    ids, weights = np.array(rows[0] + rows[1], np.int32).reshape(-1, 2).T.copy()
    vectors = Vectors(np.cumsum([0, len(left), len(right)], dtype=np.uint32), ids, weights.astype(np.uint8))
    shared = [(own, right[at]) for at, own in left.items() if at in right]
    assert weight_of(vectors, 1, term) == right.get(term, 0) / 255
    if left and right:
        assert cosine(vectors, 0, vectors, 1) == min(sum(a * b for a, b in shared) / 255**2, 1)
        largest = max((b for _, b in shared), default=0) / 255
        assert affinity(vectors, 0, vectors, 1) == (sum(a * a * b for a, b in shared) / 255**3, largest)
