"""The evidence behind one verdict, in words."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.scoring.features import FEATURES
from tailsieve.knowledge.scoring.tables import FULL, Exhibits, Vectors, assemble
from tailsieve.knowledge.scoring.validator import Validator, is_isa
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


def explain(validator: Validator, candidate: Candidate) -> Explanation:
    """The verdict that `judge` gives, with the seeds, the shared contexts and each feature's share."""
    (verdict,) = validator.judge([candidate])
    if not is_isa(candidate.relation) or candidate.negated:
        return Explanation(verdict, {}, [])
    exhibits: Exhibits = assemble(Exhibits, "exhibits", validator.snapshot.array)
    tables, classifier = validator.types.tables, validator.types.classifier
    measured = validator.types.check([candidate.subject], [candidate.object]).measured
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
    values = np.append(measured.features[0], 1.0)
    log_odds = classifier.weights[classifier.rows(measured.class_keys)[0]] * values
    shares = [
        Share(*share)
        for share in zip((*FEATURES, "intercept"), values.tolist(), log_odds.tolist(), strict=True)
        if share[2]
    ]
    findings = {heading: list(map(exhibits.name, terms)) for heading, terms in found.items()}
    return Explanation(verdict, findings, sorted(shares, key=lambda share: -abs(share.log_odds)))
