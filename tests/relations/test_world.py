"""Relations from build to verdict, and their commands, in the invented world."""

import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import build_snapshot
from tailsieve.knowledge.build.recipe import Recipe
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.pairs import ANY, PAIRS, Column
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import term_keys, word_key
from tailsieve.schemas.events import Candidate, Triple
from tailsieve.worker.cli import app


def outcomes(verdicts):
    return {(verdict.decision, verdict.reason) for verdict in verdicts}


def run(world, command, *arguments):
    words = [command, "--snapshot", world.store, *arguments]
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("relation", "field"), [("birthPlace", "town"), ("employed by", "firm"), ("plays", "instrument")]
)
def test_seeds_are_known_and_other_pairs_are_found_by_patterns(world, relation, field):
    verdicts = world.judge([(p.name, relation, getattr(p, field)) for p in world.people])
    assert outcomes(verdicts[10:80]) == {("accept", "known_fact")}
    assert outcomes(verdicts[80:]) == {("accept", "pattern_match")}


def test_pairs_that_only_occur_together_abstain(world):
    verdicts = world.judge([(p.name, "worksFor", p.other_firm) for p in world.people[80:]])
    assert {verdict.decision for verdict in verdicts} == {"abstain"}


def test_wrong_seeds_are_weeded(world):
    learnt = json.loads(run(world, "patterns", "worksFor", "--json"))
    assert "work" in learnt["patterns"][0]["pattern"]
    assert {seed["subject"] for seed in learnt["doubtful"]} == {p.name for p in world.people[:10]}
    verdicts = world.judge([(p.name, "worksFor", world.unrelated_firm) for p in world.people[:10]])
    assert {verdict.decision for verdict in verdicts} == {"reject"}


def test_seeds_without_text_are_not_known_facts(world):
    (verdict,) = world.judge([(world.people[20].name, "mentors", world.people[21].name)])
    assert verdict.reason not in ("known_fact", "unknown_relation")
    assert verdict.decision != "reject"


def test_text_and_seeds_are_enough(world, tmp_path):
    build_snapshot(tmp_path, replace(world.recipe, isa=()))
    verdicts = Validator.open(tmp_path).judge([(p.name, "worksFor", p.firm) for p in world.people[80:]])
    assert outcomes(verdicts) == {("accept", "pattern_match")}


@pytest.mark.parametrize("number", [20, 100])
def test_swapped_arguments_are_corrected_and_inverse_names_are_not_swaps(world, number):
    p = world.people[number]
    swapped, inverse = world.judge([(p.firm, "worksFor", p.name), (p.firm, "employs", p.name)])
    assert (swapped.decision, swapped.reason) == ("reject", "swapped")
    assert swapped.corrected == Triple(p.name, "worksFor", p.firm)
    assert (inverse.decision, inverse.corrected) == ("accept", None)


def test_another_value_contradicts_but_a_coarser_one_does_not(world):
    p = world.people[20]
    wrong = [(p.name, "worksFor", p.other_firm), (p.name, "birthDate", f"4 May {p.year}")]
    assert outcomes(world.judge(wrong)) == {("reject", "contradicts_known_fact")}
    right = [(p.name, "birthDate", f"{start}{p.year}") for start in ("", "May ", "May 3rd, ")]
    assert outcomes(world.judge(right)) == {("accept", "known_fact")}


def test_an_unknown_name_is_not_a_wrong_type(world):
    assert outcomes(world.judge([("Ilse Quorn", "worksFor", "Hexley")])) == {("abstain", "no_evidence")}


@pytest.mark.parametrize("number", [20, 100])
@pytest.mark.parametrize(
    ("sentence", "supports"),
    [
        ("{name} works for {firm}.", True),
        ("She works for {firm}.", True),
        ("{surname} works for {firm}.", True),
        ("{name} visited {town}. She works for {firm}. It rained.", True),
        ("{name} sued {firm}.", False),
        ("{name} never works for {firm}.", False),
        ("{name} works for {other_firm}.", False),
    ],
)
def test_a_sentence_must_state_the_fact(world, number, sentence, supports):
    p = world.people[number]
    text = sentence.format(surname=p.name.split()[-1], **vars(p))
    (verdict,) = world.judge([Candidate(p.name, "worksFor", p.firm, sentence=text)])
    assert verdict.decision == ("accept" if supports else "reject")
    assert supports or verdict.reason == "unsupported_by_sentence"


def test_a_sentence_is_evidence_for_isa(world):
    town = world.people[0].town
    sentences = (f"{town} is not a town.", None, f"{town} is a town.")
    denied, bare, stated = world.judge([Candidate(town, "isA", "town", sentence=s) for s in sentences])
    assert [each.reason for each in (denied, bare, stated)] == [
        "unsupported_by_sentence",
        "context_match",
        "stated_by_sentence",
    ]


def test_a_verdict_does_not_depend_on_its_batch(world):
    batch = [
        Candidate(p.name, relation, object, sentence=sentence)
        for p in world.people[77:83]
        for relation, object in (("worksFor", p.firm), ("born in", p.other_town), ("isA", "person"))
        for sentence in (None, f"She works for {p.firm}", "?", f"{p.name} was born in {p.other_town}.")
    ]
    assert world.judge(batch) == [world.judge([candidate])[0] for candidate in batch]


@pytest.mark.parametrize(("relation", "field"), [("worksFor", "firm"), ("plays", "instrument")])
def test_what_is_extracted_is_true_and_accepted(world, tmp_path, relation, field):
    found = tmp_path / "found.jsonl"
    found.write_text(run(world, "extract", "--corpus", *world.recipe.corpus, "--relation", relation))
    verdicts = list(map(json.loads, run(world, "judge", found).splitlines()))
    pairs = {(each["candidate"]["subject"], each["candidate"]["object"]) for each in verdicts}
    assert pairs == {(p.name, getattr(p, field)) for p in world.people}
    assert {each["decision"] for each in verdicts} == {"accept"}


def test_cepra_survives_corrupted_seeds(world):
    files = ("--corpus", *world.recipe.corpus, "--seeds", *world.recipe.seeds)
    rows = json.loads(run(world, "compare-patterns", *files, "--relation", "plays", "--json"))["plays"]
    assert {row["method"] for row in rows} == {"CEPRA", "FE", "CE", "Espresso"}
    assert [row["precision"] > 0.9 for row in rows if row["method"] == "CEPRA"] == [True] * 3


def test_train_evaluate_and_explain(world, tmp_path):
    rows = [
        f"{p.name},worksFor,{firm},{label},{sentence}"
        for p in world.people[80:]
        for firm, label, verb in ((p.firm, 1, "works for"), (p.other_firm, 0, "sued"))
        for sentence in ("", f"She {verb} {firm}.")
    ]
    labels, p = tmp_path / "labels.csv", world.people[100]
    labels.write_text("\n".join(["subject,relation,object,label,sentence", *rows]))
    assert "Kept 160 labels" in run(world, "train", "--labels", labels, "--out", tmp_path / "kb")
    assert Validator.open(tmp_path / "kb").judge([(p.name, "worksFor", p.firm)])[0].decision == "accept"
    figures = json.loads(run(world, "evaluate", "--labels", labels, "--folds", 3, "--json"))["model"]
    assert min(figures["pooled"]["bf1"], figures["pooled"]["gf1"]) > 0.9
    assert "SUBJECT" in run(world, "explain", p.name, "worksFor", p.firm).partition("Matched patterns")[2]


@pytest.mark.parametrize("nothing", ["?", "-", "…", "()"])
def test_a_term_with_no_word_is_nobodys_partner(world, nothing):
    p = world.people[100]
    facts = [(p.name, "worksFor", nothing), (p.name, "born in", nothing), (nothing, "worksFor", p.firm)]
    reasons = [(verdict.decision, verdict.reason) for verdict in world.judge(facts)]
    assert reasons == [("reject", "not_a_value")] * 2 + [("reject", "not_an_entity")]


def test_an_extracted_year_counts_once(tmp_path):
    people = [(f"Ann{letter} Lind{letter}", 1900 + at) for at, letter in enumerate("abcdefghijkl")]
    (tmp_path / "text.txt").write_text("".join(f"Then {name} was born in {year}.\n" for name, year in people))
    seeds = "".join(f"{name},birthYear,{year}\n" for name, year in people[:-1])
    (tmp_path / "seeds.csv").write_text(f"subject,relation,object\n{seeds}")
    build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "text.txt"], seeds=[tmp_path / "seeds.csv"]))
    snapshot, (name, year) = Snapshot.open(tmp_path / "kb"), people[-1]
    subject = term_keys([name] * 2, read_tables(snapshot).stems)
    own, total = PAIRS.open(snapshot).look_up(
        word_key("birthYear"), subject, np.array([year * 10_000, ANY], np.uint64)
    )
    assert own[Column.EXTRACTED] == total[Column.EXTRACTED] > 0
