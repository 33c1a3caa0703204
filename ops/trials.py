"""Measurements that no command makes: a graph's accuracy, and what the review page's order is worth."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build.train import fit_labels
from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.trial import Trial
from tailsieve.knowledge.learning.classifiers.targets import Targets
from tailsieve.knowledge.sources.tables import Labelled, read_labels
from tailsieve.worker.review.ordering import by_worth
from tailsieve.worker.review.pile import Pile, Seen

_FOLDS, _ANSWERS, _DRAWS = 5, 100, 5


def forced_figures(snapshot: str, labels: Path) -> tuple[float, float, float]:
    """Accuracy with no labels and when fitted, and the fitted AUC within a relation, weighted by its rows."""
    trial = Trial(Validator.open(snapshot, abstain=False), read_labels(labels))
    with threadpool_limits(1):
        plain, fitted = trial.predict(None), trial.predict(trial.folds(_FOLDS, seed=0))
    groups = [
        rows for rows in trial.groups == np.unique(trial.groups)[:, None] if 0 < trial.good[rows].mean() < 1
    ]
    aucs = [roc_auc_score(trial.good[rows], fitted.scores[rows]) for rows in groups]
    within = np.average(aucs, weights=[rows.sum() for rows in groups])
    return np.mean(plain.accepted == trial.good), np.mean(fitted.accepted == trial.good), float(within)


def _review_trial(validator: Validator, rows: list[Labelled]) -> list[float]:
    """The share decided rightly: at first, after answers at random, and after those in the page's order."""
    candidates, good, pile = (
        [row.candidate for row in rows],
        np.array([row.good for row in rows]),
        Pile(validator),
    )
    pile.add(
        [Seen(v.candidate, v.decision, v.reason, v.score, None, None) for v in validator.judge(candidates)]
    )
    by_identity = {id(row.candidate): row for row in rows}

    def right(judge: Validator) -> float:
        verdicts = judge.judge_columns(candidates)
        return float(np.mean(np.where(good, verdicts.decided("accept"), verdicts.decided("reject"))))

    def after(order: Array) -> float:
        asked = [by_identity[id(pile.firsts[group].candidate)] for group in order[:_ANSWERS].tolist()]
        keys = validator.fact_keys([row.candidate for row in asked])[1].tolist()
        models, _ = fit_labels(
            validator.snapshot, list(dict(zip(keys, asked, strict=True)).values()), Targets()
        )
        return right(Validator(validator.snapshot.with_model(models.encoded())))

    at_random = [after(np.random.default_rng(seed).permutation(len(pile.firsts))) for seed in range(_DRAWS)]
    return [right(validator), float(np.mean(at_random)), after(by_worth(pile.columns()))]


def review_markdown(snapshot: str, sets: Mapping[str, Path]) -> Iterator[str]:
    yield "## The review page's order\n"
    yield f"| Set | Decided rightly at first | After {_ANSWERS} answers at random | In the page's order |"
    yield "|---|---:|---:|---:|"
    for name, path in sets.items():
        shares = _review_trial(Validator.open(snapshot), read_labels(path))
        yield f"| `{name}` | {' | '.join(f'{100 * share:.1f}' for share in shares)} |"
    yield ""
