"""The batched scorer against the plain one."""

import random

import msgspec
import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.scoring.tables import Exhibits, assemble
from tests.reference import Reference


def sample_pairs(validator, count):
    """True edges, shuffled edges, and both with words added."""
    rng, edges = random.Random(5), validator.types.tables.edges
    name = assemble(Exhibits, "exhibits", validator.snapshot.array).name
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
def test_verdicts_equal_the_reference(request, fixture):
    validator = Validator.open(request.getfixturevalue(fixture))
    pairs, reference = sample_pairs(validator, 1200), Reference(validator)
    verdicts = validator.judge([(subject, "isA", kind) for subject, kind in pairs])
    assert len({verdict.reason for verdict in verdicts}) >= 5
    for pair, verdict in zip(pairs, verdicts, strict=True):
        decision, reason, score, evidence = reference.judge(*pair)
        assert (verdict.decision, verdict.reason) == (decision, reason), pair
        assert verdict.score == pytest.approx(score, abs=1e-4), pair
        assert list(msgspec.structs.astuple(verdict.evidence)[:3]) == pytest.approx(evidence, abs=1e-3), pair
