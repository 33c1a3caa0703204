"""The variants in each comparison."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.evaluation.perclass import CLASSIFIERS, LOGISTIC, predict_per_class
from tailsieve.knowledge.evaluation.plan import Compare, Plan
from tailsieve.knowledge.evaluation.similarities import SIMILARITIES, THREE_CONTEXTS, cosine, three_scores
from tailsieve.knowledge.evaluation.syntactic import syntactic_scores
from tailsieve.knowledge.evaluation.trial import Trial
from tailsieve.knowledge.evidence.isa.features import CLASS, ENTITY, ISA
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.sources.corpus import read_documents
from tailsieve.knowledge.tables.terms import GLOSSARY, Glossary
from tailsieve.knowledge.tables.vectors import entries

OURS, AIC = "Tailsieve", "AIC"
_SEED_COUNTS = (1, 2, 5, 10, 20, 50)
Variant = Callable[[Array | None], Predictions]  # From the rows' folds, if there are any.


class Family(NamedTuple):
    """Variants by name, and the one that the others are tested against. Ours is added if it is that one."""

    control: str
    variants: dict[str, Variant]


def _per_class(trial: Trial, scores: Array, classifier: str = LOGISTIC) -> Variant:
    sample = replace(trial.samples["isa"][0], features=scores.reshape(len(scores), -1).astype(np.float64))
    return partial(predict_per_class, sample, classifier=classifier)


def _baselines(trial: Trial, glossary: Glossary, terms: Array, plan: Plan) -> dict[str, Array]:
    texts = (document.text for path in plan.corpus for document in read_documents(path))
    classes = terms[:, 1].tolist()
    seeds = [tuple(map(glossary.name, entries(glossary.seeds, class_id))) for class_id in classes]
    return syntactic_scores(texts, [row.candidate.subject for row in trial.rows], seeds, trial.tables.stems)


def family(kind: Compare, trial: Trial, plan: Plan) -> Family:
    """The variants of one comparison, for a trial whose rows are all isA."""
    glossary, facts = GLOSSARY.require(trial.validator.snapshot), trial.candidates
    resolved = trial.validator.assess(facts)[0].facts
    measured = TypeKnowledge(trial.tables).measure(resolved.subjects, resolved.objects)
    cosines = np.nan_to_num(measured.cosines[:, : len(THREE_CONTEXTS)])
    rescored = partial(three_scores, trial.tables, glossary, measured.terms[:, [ENTITY, CLASS]])
    match kind:
        case Compare.FEATURES:
            return Family(
                OURS, {f"without {name}": partial(trial.predict, without=name) for name in ISA.names or ()}
            )
        case Compare.CLASSIFIERS:
            return Family(LOGISTIC, {name: _per_class(trial, cosines, name) for name in CLASSIFIERS})
        case Compare.SIMILARITIES:
            control, scores = "cosine", {name: rescored(each) for name, each in SIMILARITIES.items()}
        case Compare.SEEDS:
            control, scores = "top 10", {f"top {count}": rescored(cosine, count) for count in _SEED_COUNTS}
        case Compare.METHODS:
            baselines = _baselines(trial, glossary, measured.terms, plan) if plan.corpus else {}
            alone = dict(zip(THREE_CONTEXTS, cosines.T, strict=True))
            control, scores = OURS, {AIC: cosines, **alone, **baselines}
        case Compare.AIC:
            control, scores = OURS, {AIC: cosines}
    return Family(control, {name: _per_class(trial, columns) for name, columns in scores.items()})
