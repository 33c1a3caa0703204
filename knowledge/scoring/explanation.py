"""The evidence behind one verdict, in words."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.arguments import read_arguments
from tailsieve.knowledge.relations.catalogue import Sense, Special
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.tables import FULL, Exhibits, Vectors, assemble
from tailsieve.knowledge.scoring.validator import Validator, query_of
from tailsieve.schemas.events import Candidate, Verdict

_SHOWN = 10


class Share(NamedTuple):
    """What one feature adds to the log-odds."""

    feature: str
    value: float
    log_odds: float


class Explanation(NamedTuple):
    verdict: Verdict
    findings: dict[str, list[str]]  # Each heading with what falls under it.
    shares: list[Share]  # Largest first, with the intercept.


def entries(vectors: Vectors, term: int) -> dict[int, float]:
    """One term's vector."""
    part = slice(vectors.start[term], vectors.start[term + 1]) if term >= 0 else slice(0)
    return dict(zip(vectors.ids[part].tolist(), (vectors.weights[part] / FULL).tolist(), strict=True))


def _strongest(weights: dict[int, float]) -> list[int]:
    return sorted(weights, key=lambda term: -weights[term])[:_SHOWN]


def _shared(own: dict[int, float], seeds: dict[int, float]) -> list[int]:
    return _strongest({term: weight * seeds[term] for term, weight in own.items() if term in seeds})


def _shares(classifier: Classifier, keys: Array, features: Array) -> list[Share]:
    values = np.append(features, 1.0)
    log_odds = classifier.weights[classifier.rows(keys)[0]] * values
    shares = map(Share, (*classifier.features, "intercept"), values.tolist(), log_odds.tolist())
    return sorted((share for share in shares if share.log_odds), key=lambda share: -abs(share.log_odds))


def _explain_type(validator: Validator, candidate: Candidate) -> tuple[dict[str, list[str]], list[Share]]:
    exhibits: Exhibits = assemble(Exhibits, "exhibits", validator.snapshot.array)
    tables = validator.types.tables
    measured = validator.types.check([candidate.subject], [candidate.object], [candidate.sentence]).measured
    entity, wanted = measured.terms[0].tolist()
    isa, attribute, concept, words = (
        _shared(entries(own, entity), entries(seeds, wanted))
        for own, seeds in zip(tables.entity, tables.seeds, strict=True)
    )
    found = {
        "Entity read as": [entity] if entity >= 0 else [],
        "Class read as": [wanted] if wanted >= 0 else [],
        "Seeds": _strongest(entries(exhibits.seeds, wanted)),
        "The entity's classes": _strongest(entries(tables.entity.isa, entity)),
        "Shared classes": isa,
        "Shared attributes": attribute,
        "Shared concepts": exhibits.medoids[concept].tolist(),
        "Shared words": words,
    }
    findings = {heading: list(map(exhibits.name, terms)) for heading, terms in found.items()}
    return findings, _shares(validator.types.classifier, measured.class_keys, measured.features[0])


def _explain_pair(
    validator: Validator, candidate: Candidate, sense: Sense
) -> tuple[dict[str, list[str]], list[Share]]:
    check, query, relation = validator.relations, query_of(candidate, sense), sense.relation
    learned = check.readers[relation.name].learned
    (judged,) = check.judge(relation.name, [query])
    subject, object = read_arguments(check.types, learned, [query.subject, query.object])
    known = [
        check.facts.partners(learned, subject, is_subject=True),
        check.facts.partners(learned, object, is_subject=False),
    ]
    findings = {
        "Read as": [f"{query.subject} {relation.name} {query.object}"],
        "Wanted subject": relation.subject,
        "Wanted object": relation.object,
        "Known objects": list(dict.fromkeys(fact.names[0] for fact in known[0]))[:_SHOWN],
        "Known subjects": list(dict.fromkeys(fact.names[0] for fact in known[1]))[:_SHOWN],
        "Seeds": learned.best_seeds[:_SHOWN],
        "Matched patterns": [learned.patterns[pattern].text for pattern in judged.patterns[:_SHOWN]],
    }
    keys = np.array([[learned.key]], np.uint64)
    return findings, [] if judged.features is None else _shares(
        check.models[judged.model], keys, judged.features
    )


def explain(validator: Validator, candidate: Candidate) -> Explanation:
    """The verdict, with the seeds, the shared contexts or patterns, and each feature's share."""
    (verdict,), sense = validator.judge([candidate]), validator.sense(candidate)
    if isinstance(sense, Sense):
        return Explanation(verdict, *_explain_pair(validator, candidate, sense))
    if sense is Special.ISA:
        return Explanation(verdict, *_explain_type(validator, candidate))
    return Explanation(verdict, {"Known relations": ["isA", *sorted(validator.relations.readers)]}, [])
