"""Known facts about places, a symmetric relation, and the guard against loose patterns."""

import msgspec
import numpy as np
import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.known.stage import KnownFactStage
from tailsieve.knowledge.learning.cepra.estimators import Counts, cepra
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import read_relations
from tailsieve.knowledge.tables.known import Fact, KnownFacts, fact_key
from tailsieve.knowledge.tables.learned import Learned

ANN, TOWN, LAND, DISTRICT, OTHER_TOWN, UNLISTED = range(1, 7)


@pytest.mark.parametrize(
    ("place", "finding"),
    [
        (TOWN, "known"),
        (LAND, "known"),
        (DISTRICT, None),
        (UNLISTED, None),
        (OTHER_TOWN, "contradicted"),
    ],
)
def test_only_another_place_contradicts(place, finding):
    learned = Learned(next(each for each in read_relations() if each.name == "birthPlace"), [], [])
    around = {TOWN: [LAND], DISTRICT: [TOWN, LAND], OTHER_TOWN: [LAND]}
    encode = msgspec.msgpack.encode
    facts = {fact_key(learned.key, ANN, is_subject=True): encode([Fact([TOWN], ["Town"])])}
    stage = KnownFactStage(
        KnownFacts(facts.get, {key.to_bytes(8): encode(up) for key, up in around.items()}.get)
    )
    assert (
        stage._look_up(learned.relation, learned.key, Argument("Ann", [ANN]), Argument("x", [place]))
        == finding
    )


def test_a_symmetric_relation_holds_both_ways_round(tmp_path):
    couples = [(f"Ann{letter} Lind{letter}", f"Bo{letter} Marr{letter}") for letter in "abcdefghijkl"]
    (tmp_path / "text.txt").write_text(
        "".join(f"In spring, {one} married {other}.\n" for one, other in couples)
    )
    seeds = "".join(f"{one},spouse,{other}\n" for one, other in couples[:-1])
    (tmp_path / "seeds.csv").write_text(f"subject,relation,object\n{seeds}")
    build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "text.txt"], seeds=[tmp_path / "seeds.csv"]))
    triples = [
        (pair[side], "married to", pair[1 - side]) for pair in (couples[0], couples[-1]) for side in (0, 1)
    ]
    assert [v.reason for v in Validator.open(tmp_path / "kb").judge(triples)] == ["known_fact"] * 2 + [
        "pattern_match"
    ] * 2
    blind = Validator(Snapshot.open(tmp_path / "kb"), known_facts=False)
    assert {(v.decision, v.reason) for v in blind.judge(triples)} == {("accept", "pattern_match")}


def test_a_loose_pattern_cannot_vouch_for_itself():
    """Both patterns extract for all 100 seeds. One is right for 90, the other for 35."""
    correct = np.array([np.arange(100) < 90, np.arange(100) >= 65], np.float32)
    assert cepra(Counts(np.ones_like(correct), correct, correct)).retained.tolist() == [True, False]
