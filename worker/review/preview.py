"""What training on the answers would change. Nothing is written."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tailsieve.knowledge import Validator
from tailsieve.knowledge.judging.verdicts import DECISIONS
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.review.desk import Desk

_MOST_JUDGED, _BUDGET = 20_000, 150_000  # The second is in plain candidates: see `Stage.text_cost`.


def preview_training(desk: Desk, rows: Sequence[Labelled]) -> list[str]:
    """Facts with a label are all judged again. Of the others, a sample stands for the rest."""
    try:
        from tailsieve.knowledge.build.train import fit_labels
        from tailsieve.knowledge.learning.classifiers.targets import Targets
    except ModuleNotFoundError as error:
        raise TailsieveError("Training needs the `build` extra: pip install '.[build]'.") from error
    if not rows:
        return ["Nothing yet. Answer some facts first."]
    before, columns = desk.validator, desk.columns
    models, changes = fit_labels(before.snapshot, rows, Targets())
    after = Validator(before.snapshot.with_model(models.encoded()))
    is_labelled = np.isin(columns.keys, before.fact_keys([row.candidate for row in rows])[0])
    others, counts = np.flatnonzero(~is_labelled), columns.counts.astype(float)
    has_texts = any(each.candidate.sentence or each.candidate.source_text for each in desk.pile.firsts)
    most = min(_MOST_JUDGED, _BUDGET // (1 + before.text_cost * has_texts))
    if is_sampled := len(others) > most:
        drawn = np.random.default_rng(0).choice(others, most, p=counts[others] / counts[others].sum())
        counts[others] = np.bincount(drawn, minlength=len(counts))[others] * counts[others].sum() / most
    groups = np.flatnonzero(counts)
    facts = [desk.pile.firsts[group].candidate for group in groups.tolist()]
    old, new = (each.judge_columns(facts).outcomes["decision"] for each in (before, after))
    old, moves = np.where(is_labelled[groups], columns.decisions[groups], old), Counter[tuple[int, int]]()
    for at in np.flatnonzero(old != new).tolist():
        moves[old[at], new[at]] += round(counts[groups[at]])
    said = [
        f"{'About ' * is_sampled}{count:,} of these verdicts "
        f"would go from {DECISIONS[one]} to {DECISIONS[other]}."
        for (one, other), count in moves.most_common()
    ]
    return [*(said or ["None of these verdicts would change."]), *changes]
