"""The evidence behind one verdict, in words."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.evidence.interface import Explained
from tailsieve.knowledge.judging.policy import LEVELS, deciding_levels
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.tables.trees import log_odds
from tailsieve.schemas.events import Candidate, Verdict


class Share(NamedTuple):
    """What one feature adds to the log-odds."""

    feature: str
    value: float
    log_odds: float


class Explanation(NamedTuple):
    verdict: Verdict
    findings: Explained
    shares: list[Share]  # Largest first, with the intercept.


def explain(validator: Validator, candidate: Candidate) -> Explanation:
    """The verdict, with the seeds, the shared contexts or patterns, and each feature's share."""
    assessed, verdicts = validator.assess([candidate])
    findings, shares = validator.explain_stages(assessed), []
    found = assessed.found
    if verdicts.because("unknown_relation", "negated")[0]:
        findings = {"Known relations": validator.relation_names()}
    scored = [item for item in found.features.items() if LEVELS[item[0]] == deciding_levels(found)[0]]
    for name, (rows, keys, features) in scored[-1:]:
        model, values = validator.models[name], np.append(features, 1.0)
        parts = (model.weights[model.rows(keys)[0]] * values).tolist() if len(rows) else []
        shares = [
            share
            for share in map(Share, (*model.features, "intercept"), values.tolist(), parts)
            if share.log_odds
        ]
        shares += (
            [Share("trained trees", 1.0, float(log_odds(model.trees, features)[0]))]
            if model.trees and len(rows)
            else []
        )
    return Explanation(
        verdicts.objects([candidate])[0], findings, sorted(shares, key=lambda share: -abs(share.log_odds))
    )
