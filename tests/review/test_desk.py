"""Grouping, order, the fair sample and the labels file."""

from contextlib import ExitStack, closing
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build.train import train_snapshot
from tailsieve.knowledge.sources.tables import Labelled, read_labels
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate
from tailsieve.worker.review.desk import Desk, Filters
from tailsieve.worker.review.labels import LabelFile
from tailsieve.worker.review.pile import Pile, Seen, read_seen
from tailsieve.worker.stream.stored import file_lots
from tests.cli.running import run


@pytest.fixture
def desk_of(validator, tmp_path):
    with ExitStack() as cleanup:

        def start(seen):
            cleanup.close()
            (pile := Pile(validator)).add(seen)
            return Desk(validator, pile, cleanup.enter_context(closing(LabelFile(tmp_path / "labels.tsv"))))

        yield start


def seen(subject, decision="abstain", score=0.5, relation="likes", sentence=None):
    return Seen(
        Candidate(subject, relation, "Bo", sentence=sentence), decision, "uncertain", score, None, None
    )


def answer_next(desk, truth):
    fact = desk.view(Filters())["fact"]
    desk.answer(fact["id"], truth(fact["triple"][0]))
    return fact


def test_repeats_are_grouped_and_the_most_unsettled_traffic_comes_first(desk_of):
    spellings = [seen("Cy"), seen("CY", relation="LIKES"), seen("cy", sentence="Cy likes Bo.")]
    pile = [seen("Ann"), *spellings, *[seen("Dee", "accept", 0.99)] * 20]
    desk = desk_of(pile)
    assert [answer_next(desk, lambda _: "true")["count"] for _ in range(2)] == [3, 1]
    assert desk_of(pile).view(Filters())["left"] == 1


def test_the_sample_finds_the_error_rate_whatever_else_is_asked(desk_of):
    """The doubtful facts, which come first, are all false. The stream as a whole is mostly right."""
    pile = [seen(f"bad{n}", "accept", 0.6) for n in range(400)]
    pile += [seen(f"good{n}", "accept", 0.99) for n in range(400) for _ in range(4)]
    desk = desk_of(Random(0).sample(pile, len(pile)))
    for _ in range(320):
        answer_next(desk, lambda name: "true" if name.startswith("good") else "false")
    rate = desk.view(Filters())["rates"]["accept"]
    assert rate["answered"] >= 80 and rate["low"] < 0.2 < rate["high"] < 0.4


def test_stored_verdicts_are_answered_and_training_then_follows(desk_of, validator, store, tmp_path):
    (tmp_path / "in.csv").write_text("subject,relation,object,sentence\nAda,admires,1879,Ada read of 1879.\n")
    (tmp_path / "out.jsonl").write_text(run("judge", "--snapshot", store, tmp_path / "in.csv") + "oops\n")
    fault, stored = read_seen(validator, file_lots(tmp_path / "out.jsonl", Dialect()), Dialect())
    answer_next(desk_of(stored), lambda _: "false")
    train_snapshot(store, read_labels(tmp_path / "labels.tsv"), tmp_path / "kb")
    (verdict,) = Validator.open(tmp_path / "kb").judge([stored[0].candidate])
    assert (verdict.decision, verdict.reason, fault) == ("reject", "labelled", "line 2: this is no verdict.")


def test_no_answer_can_make_a_file_that_train_refuses(desk_of, tmp_path):
    (tmp_path / "labels.tsv").write_text("subject\trelation\tobject\tlabel\nBo\tlikes\tAnn\tno")
    desk = desk_of([seen("Ann"), seen("Cy", relation="spouse")])
    for group, message in enumerate(["opposite label", "same either way round"]):
        with pytest.raises(TailsieveError, match=message):
            desk.answer(group, "swapped")
    with pytest.raises(TailsieveError, match="Another review"):
        LabelFile(tmp_path / "labels.tsv")
    assert len(read_labels(tmp_path / "labels.tsv")) == 1


TERMS = st.sampled_from(
    ["01/02/1990", "1-Mar-90", "45000", "'=x", "-5", "@a", 'a "b"', "a;b", "é,|"]
) | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(TERMS, TERMS, st.sampled_from(["", "My labels\r\nLabel;Note;Object;Relation;Subject\r\n1;;c;b;a"]))
def test_what_is_saved_is_read_back(tmp_path_factory, subject, object, start):
    (path := tmp_path_factory.mktemp("labels") / "l.csv").write_text(start)
    row = Labelled(Candidate(subject, "birthDate", object), False)
    with closing(LabelFile(path)) as file:
        file.add([row])
        assert read_labels(path)[-1] == row
        file.take_back()
        assert len(read_labels(path)) == bool(start)
