"""A snapshot's sections are optional and versioned, and a new kind of evidence is one stage."""

from typing import ClassVar, NamedTuple

import numpy as np
import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.evidence import passages
from tailsieve.knowledge.judging import validator as judging
from tailsieve.knowledge.store import Arrays, Draft, Snapshot
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate


def with_sections(store, folder, **changes):
    """The same knowledge, under a manifest that lists other sections."""
    base = Snapshot.open(store)
    with Draft(folder, base) as draft:
        draft.sections = {name: version for name, version in (draft.sections | changes).items() if version}
        draft.publish(base.model, settings={}, sources=[], counts={}, trained=False, activate=True)
    return Validator.open(folder)


@pytest.mark.parametrize(
    ("lacking", "reasons"),
    [
        ("exhibits", ["known_fact", "pattern_match", "unsupported_by_sentence"]),
        ("facts", ["pattern_match", "pattern_match", "unsupported_by_sentence"]),
        ("pairs", ["known_fact", "no_evidence", "unsupported_by_sentence"]),
        ("conceptualiser", ["known_fact", "pattern_match", "unsupported_by_sentence"]),
        ("relations", ["unknown_relation", "unknown_relation", "unsupported_by_sentence"]),
    ],
)
def test_a_snapshot_without_a_section_judges_without_its_stage(world, tmp_path, lacking, reasons):
    seed, other = world.people[20], world.people[100]
    typed, *pairs = with_sections(world.store, tmp_path, **{lacking: 0}).judge(
        [
            (seed.name, "isA", "person"),
            (seed.name, "worksFor", seed.firm),
            (other.name, "worksFor", other.firm),
            Candidate(other.name, "worksFor", other.firm, sentence="It rained."),
        ]
    )
    assert (typed.decision, [verdict.reason for verdict in pairs]) == ("accept", reasons)


def test_a_newer_section_is_refused_and_an_unknown_one_is_passed_over(store, tmp_path):
    with pytest.raises(TailsieveError, match=r"'pairs' has version 2.*Upgrade"):
        with_sections(store, tmp_path / "a", pairs=2)
    assert (
        with_sections(store, tmp_path / "b", later=1).judge([("dog", "isA", "animal")])[0].decision
        == "accept"
    )


def test_a_section_is_written_and_opened_by_its_declaration(tmp_path):
    class Lengths(NamedTuple):
        longest: np.ndarray

    section = Arrays("lengths", 1, Lengths)
    with Draft(tmp_path) as draft:
        section.write(draft, Lengths(np.array([7])))
        draft.publish(b"", settings={}, sources=[], counts={}, trained=False, activate=True)
    snapshot = Snapshot.open(tmp_path)
    assert (
        section.open(snapshot).longest.tolist() == [7] and Arrays("other", 1, Lengths).open(snapshot) is None
    )


def test_a_new_stage_takes_one_line(store, monkeypatch):
    class Shouting:
        classifiers: ClassVar = {}
        text_cost = 0
        open = classmethod(lambda cls, snapshot: cls())

        def assess(self, facts, found):
            found.not_an_entity |= [subject.endswith("!") for subject in facts.subjects]

    monkeypatch.setattr(judging, "STAGES", (*judging.STAGES, Shouting))
    verdicts = Validator.open(store).judge([("dog", "isA", "animal"), ("dog!", "isA", "animal")])
    assert [verdict.reason for verdict in verdicts] == ["context_match", "not_an_entity"]


def test_each_distinct_text_in_a_batch_is_read_once(world, monkeypatch):
    def counting(texts, breaks, split=passages.tokenise):
        read.extend(texts)
        return split(texts, breaks)

    read, text = [], " ".join(f"{p.name} sued {p.firm}." for p in world.people[:9])
    monkeypatch.setattr(passages, "tokenise", counting)
    facts = [(p.name, name, p.firm) for p in world.people[:9] for name in ("worksFor", "birthPlace", "isA")]
    world.judge([Candidate(*fact, sentence=text) for fact in facts])
    assert read.count(text) == 1
