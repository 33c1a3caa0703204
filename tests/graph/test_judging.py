"""Verdicts from a graph, with no declaration and no label."""

import json
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot
from tailsieve.knowledge.build.train import train_snapshot
from tailsieve.knowledge.evidence.graph.features import TRIPLE_FEATURES, measure_triples
from tailsieve.knowledge.learning.graph.counting import count_graph
from tailsieve.knowledge.learning.graph.linking import link
from tailsieve.knowledge.progress import Silent
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.catalogue import Catalogue, read_relations
from tailsieve.knowledge.tables.graph import GraphRelation, UserGraph
from tailsieve.knowledge.tables.graph_names import RelationNames
from tailsieve.knowledge.tables.trees import Trees
from tailsieve.schemas.events import Candidate, Canonical
from tests.cli.running import run
from tests.graph.company import company_facts, write_table

FACTS = company_facts()
HIDDEN = Random(0).sample([fact for fact in FACTS if fact[1] == "residence"], 80)
LOADED = [fact for fact in FACTS if fact not in HIDDEN]
PERSON, _, FIRM = next(
    fact
    for fact in LOADED
    if fact[1] == "employer" and fact[0] not in dict.fromkeys(each[0] for each in HIDDEN)
)
OF = {(subject, relation): object for subject, relation, object in FACTS}
TOWNS = [subject for subject, relation, _ in FACTS if relation == "part of"]
ABROAD = [
    (who, "residence", next(each for each in TOWNS if OF[each, "part of"] != OF[who, "citizenship"]))
    for who, *_ in HIDDEN
]
WRONG = (
    next(who for who, relation, _ in LOADED if relation == "employer" and who != PERSON),
    "occupation",
    TOWNS[0],
)
ONTOLOGY = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:advises rdfs:domain :Person ; rdfs:range :Firm ; owl:inverseOf :client .
:mother a owl:FunctionalProperty . :badge a owl:InverseFunctionalProperty .
:tradesWith a owl:SymmetricProperty .
:Person owl:disjointWith :Firm . :Writer rdfs:subClassOf :Person . :Bank rdfs:subClassOf :Firm .
:Ada a :Writer ; :advises :Zentrix ; :mother :Eve ; :badge :Gold . :Bo a :Person ; :advises :Norvane .
:Zentrix a :Bank ; :tradesWith :Norvane . :Norvane a :Firm . :Oslo a :Town . :Una a :Person .
:p1 rdfs:label "Paris" ; :country :France . :p2 rdfs:label "Paris" ; :country :USA ; :mother :Eve .
:p3 rdfs:label "!!!" ; :made "It", "Unknown" ; :weight 1.5 ; a :non-metal .
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("company")
    run("build", "--graph", write_table(folder / "graph.tsv", [*LOADED, WRONG]), "--out", folder / "kb")
    return folder / "kb"


@pytest.fixture(scope="module")
def company(kb):
    return Validator.open(kb)


def outcomes(validator, *triples):
    return [f"{each.decision} {each.reason}" for each in validator.judge(triples)]


def share(validator, triples, decision):
    return np.mean([each.decision == decision for each in validator.judge(triples)])


def test_every_loaded_fact_is_known(company):
    assert set(outcomes(company, *LOADED, (FIRM, "isA", "agent"))) == {"accept known_fact"}


def test_new_triples_are_decided_by_their_paths(company):
    assert share(company, HIDDEN, "accept") > 0.85 and share(company, HIDDEN, "reject") < 0.05
    assert share(company, ABROAD, "reject") > 0.85 and share(company, ABROAD, "accept") == 0


def test_a_link_of_another_relation_proves_nothing(company):
    assert share(company, [(who, "residence", OF[who, "citizenship"]) for who, *_ in HIDDEN], "accept") == 0


def test_each_conflict_has_its_reason(company):
    other = next(object for _, relation, object in LOADED if relation == "employer" and object != FIRM)
    expected = {
        (FIRM, "employer", PERSON): "reject swapped",
        (PERSON, "employer", other): "reject contradicts_known_fact",
        (PERSON, "date of birth", "1949-01-01"): "reject contradicts_known_fact",
        (PERSON, "born in", OF[PERSON, "date of birth"][:4]): "accept known_fact",
        (TOWNS[0], "employer", FIRM): "reject wrong_subject_type",
        ("Nobody Known", "staff", "40 million"): "reject graph_mismatch",
        ("Nobody Known", "date of birth", "2970-01-01"): "reject graph_mismatch",
        ("Nobody Known", "employer", FIRM): "abstain no_evidence",
        (PERSON, "employer", "Another Name"): "abstain no_evidence",
        (PERSON, "does not work for", FIRM): "abstain negated",
        (PERSON, "admires", FIRM): "abstain unknown_relation",
    }
    assert dict(zip(expected, outcomes(company, *expected), strict=True)) == expected
    assert outcomes(company, (PERSON, "residence", OF[PERSON, "citizenship"])) != [
        "reject contradicts_known_fact"
    ]


def test_declarations_are_honoured_and_namesakes_stay_apart(load):
    validator = load({"o.ttl": ONTOLOGY})
    expected = {
        ("Zentrix", "client", "Ada"): "accept known_fact",
        ("Norvane", "trades with", "Zentrix"): "accept known_fact",
        ("Ada", "mother", "Una"): "reject contradicts_known_fact",
        ("Bo", "badge", "Gold"): "reject contradicts_known_fact",
        ("Oslo", "advises", "Zentrix"): "reject wrong_subject_type",
        ("Zentrix", "client", "Norvane"): "reject wrong_object_type",
        ("Ada", "advises", "Norvane"): "abstain no_evidence",
        ("Ada", "isA", "bank"): "reject disjoint_class",
        ("Paris", "country", "France"): "accept known_fact",
        ("Paris", "country", "USA"): "accept known_fact",
        ("Paris", "mother", "Una"): "abstain no_evidence",
        ("!!!", "made", "Unknown"): "accept known_fact",
        ("!!!", "isA", "non-metal"): "accept known_fact",
        ("!!!", "weight", "1.50"): "accept known_fact",
        ("???", "made", "It"): "abstain no_evidence",
        ("!!!", "weight", "15"): "abstain no_evidence",
    }
    assert dict(zip(expected, outcomes(validator, *expected), strict=True)) == expected
    verdicts = validator.judge([("Paris", "country", "France"), ("Paris", "country", "USA")])
    assert [each.canonical.subject_iri for each in verdicts] == [
        "http://example.org/p1",
        "http://example.org/p2",
    ]


def test_one_fact_in_four_spellings_has_one_canonical_form(company, validator):
    spellings = [
        (PERSON, "employer", FIRM),
        (PERSON.upper(), "WORKS_FOR", f"{FIRM} Inc."),
        (FIRM.lower(), "employs", PERSON),
        (PERSON.replace(" ", "_"), "isEmployedBy", FIRM),
    ]
    assert {each.canonical for each in company.judge(spellings)} == {Canonical(PERSON, "employer", FIRM)}
    typed = validator.judge([("nepal", "is a", "Countries"), ("NEPAL", "instance of", "country")])
    assert {each.canonical for each in typed} == {Canonical("Nepal", "isA", "country")}


def test_a_new_relation_takes_the_graphs_names_for_its_ends(company):
    text = f"{PERSON} admires Olu Vance. Ida Moss admires Olu Vance."
    own, stranger = company.judge(
        {"subject": name, "relation": "admires", "object": "Olu Vance", "sentence": text}
        for name in (PERSON.upper(), "Ida Moss")
    )
    assert own.canonical == Canonical(PERSON, "ADMIRES", "Olu Vance")
    assert (stranger.decision, stranger.canonical) == ("accept", None)


@pytest.mark.parametrize(
    ("own", "same", "turned"),
    [
        ("founder", ["FOUNDED_BY", "hasFounder", "was founded by"], ["founded", "FOUNDER_OF", "is founder"]),
        ("DIRECTED", ["directs", "director of"], ["director", "directedBy"]),
        ("worksFor", ["worked for", "employer", "EMPLOYEE_OF"], ["employs"]),
        ("member of", ["is a member of"], ["has member"]),
        ("country of citizenship", ["CITIZEN_OF", "nationality"], ["has citizen"]),
        ("has cause", ["cause"], ["cause of"]),
        ("place of birth", ["BORN_IN", "birthPlace"], ["birthplace of"]),
    ],
)
def test_a_name_finds_its_relation_and_direction(own, same, turned):
    names = RelationNames(
        [GraphRelation([name]) for name in ("instance of", "isA", own)], Catalogue(read_relations())
    )
    expected = {**dict.fromkeys(same, (4,)), **dict.fromkeys(turned, (5,)), "causes": (), f"not {own}": ()}
    assert {name: names.senses(name).roles for name in expected} == expected


def test_text_and_graph_make_one_verdict(company):
    (who, _, home), (_, _, abroad) = HIDDEN[0], ABROAD[0]
    batch = [
        Candidate(who, "LIVES_IN", home, source_text=f"{who} went home to {home}."),
        Candidate(who, "LIVES_IN", home, sentence=f"{who} does not live in {home}."),
        Candidate(who, "LIVES_IN", abroad, sentence=f"{who} saw {abroad}."),
        Candidate(who, "LIVES_IN", abroad, sentence=f"{who} lives in {abroad}."),
        Candidate("Ada Quill", "LIVES_IN", abroad, sentence=f"Ada Quill lives in {abroad}."),
    ]
    assert outcomes(company, *batch) == [
        "accept graph_match",
        "reject unsupported_by_sentence",
        "reject graph_mismatch",
        "abstain uncertain",
        "accept stated_by_sentence",
    ]


def test_the_commands_show_rules_conflicts_doubts_and_the_nearest_name(kb, tmp_path):
    assert f"employer, then seat (by way of {OF[HIDDEN[0][0], 'employer']})" in " ".join(
        run("explain", "--snapshot", kb, *HIDDEN[0]).split()
    )
    assert "the other way round" in run("explain", "--snapshot", kb, FIRM, "employer", PERSON)
    assert "one object" in run("graph", "--snapshot", kb, "works for")
    shown = json.loads(run("graph", "--snapshot", kb, "--json", "--limit", "3").splitlines()[-1])
    learnt = {each["relation"]: each for each in shown["relations"]}
    assert (
        learnt["employer"]["subject_types"] == ["person 100%"] and not learnt["occupation"]["single_valued"]
    )
    assert WRONG in [(each["subject"], each["relation"], each["object"]) for each in shown["doubtful"]]
    (tmp_path / "in.csv").write_text("subject,relation,object\na,PLACE_OF_OCCUPATION,b\nc,works for,d\n")
    (unknown,) = json.loads(
        run("unknowns", "--snapshot", kb, tmp_path / "in.csv", "--json").splitlines()[-1]
    )["relations"]
    assert unknown["nearest"] == "occupation"


def test_labels_teach_what_the_graph_cannot(kb, tmp_path):
    """In this stream, nobody has two jobs."""
    jobs = {}
    for who, relation, job in LOADED:
        if relation == "occupation":
            jobs.setdefault(who, []).append(job)
    fellows = {one: other for own in jobs.values() if len(own) == 2 for one, other in (own, own[::-1])}
    seconds = [Candidate(who, "occupation", fellows[own[0]]) for who, own in jobs.items() if len(own) == 1]
    rows = [Labelled(each, False) for each in (*seconds[:60], *(Candidate(*row) for row in ABROAD))]
    rows += [Labelled(Candidate(*row), True) for row in HIDDEN]
    trained = train_snapshot(kb, rows, tmp_path)
    assert any("for the graph are fitted" in change for change in trained.changes)
    assert (
        share(Validator.open(kb), seconds[60:], "accept")
        > 0.5
        > 0.1
        > share(Validator.open(tmp_path), seconds[60:], "accept")
    )


def test_the_order_of_the_rows_does_not_change_the_snapshot(company, tmp_path):
    shuffled = Random(1).sample([*LOADED, WRONG], len(LOADED) + 1)
    assert (
        build_snapshot(tmp_path / "kb", Recipe(graph=[write_table(tmp_path / "g.tsv", shuffled)])).id
        == company.snapshot_id
    )


def test_with_a_corpus_the_edges_are_seeds(tmp_path):
    said = [f"{who} draws a wage from {firm}." for who, relation, firm in LOADED if relation == "employer"]
    (tmp_path / "text.txt").write_text("\n\n".join(said))
    build_snapshot(
        tmp_path / "kb",
        Recipe(graph=[write_table(tmp_path / "g.tsv", LOADED)], corpus=[tmp_path / "text.txt"]),
    )
    new = Candidate("Ada Quill", "WORKS_FOR", "Zentrix", sentence="Ada Quill draws a wage from Zentrix.")
    assert outcomes(Validator.open(tmp_path / "kb"), new, (PERSON, "employer", FIRM)) == [
        "accept pattern_match",
        "accept known_fact",
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(*(st.sampled_from([row[at] for row in FACTS[::40]]) for at in range(3))),
        min_size=2,
        max_size=9,
    )
)
def test_a_verdict_does_not_depend_on_its_batch(company, batch):
    assert company.judge(batch) == [company.judge([each])[0] for each in batch]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(0, 11), st.integers(2, 3), st.integers(12, 14)),
        min_size=2,
        max_size=50,
        unique=True,
    )
)
def test_an_edge_is_no_evidence_for_itself(edges):
    """The shared attributes and the paths are those that the graph without the edge gives."""

    def measured(own):
        network = link(np.array(own, np.int32), 15)
        graph = UserGraph(
            network, None, None, count_graph(network, 4, Silent())[0], read_only(Trees.blank(0))
        )
        return dict(
            zip(TRIPLE_FEATURES, measure_triples(graph, np.array(edges[:1]) * [1, 2, 1])[0], strict=True)
        )

    held, hidden = measured(edges), measured(edges[1:])
    names = [
        f"{side}.{name}"
        for side in ("subject", "object")
        for name in ("edges", "values", "holders", "shared", "covered")
    ]
    assert [held[name] for name in (*names, "paths.common")] == pytest.approx(
        [hidden[name] for name in (*names, "paths.common")]
    )


def test_a_build_keeps_to_its_memory_limit(tmp_path):
    assert "needs about 2.0GB" in run(
        "build", "--starter", "--memory-limit", "1GB", "--out", tmp_path / "kb", status=1
    )
    assert not (tmp_path / "kb").exists()
