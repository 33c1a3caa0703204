"""Runs an evaluation from labels to figures."""

from collections.abc import Sequence

import msgspec
import numpy as np
from sklearn.metrics import roc_curve
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation import measures
from tailsieve.knowledge.evaluation.measures import Predictions, mean_of_defined
from tailsieve.knowledge.evaluation.plan import Compare, Plan
from tailsieve.knowledge.evaluation.results import Comparison, Curves, Evaluation, Group, Mistake, Quality
from tailsieve.knowledge.evaluation.significance import intervals, rank
from tailsieve.knowledge.evaluation.trial import Trial
from tailsieve.knowledge.evaluation.variants import OURS, Variant, family
from tailsieve.knowledge.judging.explanation import explain
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.learning.classifiers.thresholds import precision_curve
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Snapshot
from tailsieve.schemas.errors import TailsieveError

_MISTAKES_OF_EACH_KIND = 15
_CURVE_POINTS = 400


def _quality(name: str, trial: Trial, shuffles: Sequence[Predictions]) -> Quality:
    grouped = [measures.group_figures(predicted, trial.good, trial.groups) for predicted in shuffles]
    pooled = [measures.pooled_figures(predicted, trial.good) for predicted in shuffles]
    columns = {key: np.mean([each[key] for each in grouped], axis=0).tolist() for key in grouped[0]}
    return Quality(
        name,
        {key: mean_of_defined(values) for key, values in columns.items()},
        {key: mean_of_defined([each[key] for each in pooled]) for key in pooled[0]},
        {group: {key: columns[key][at] for key in columns} for at, group in enumerate(trial.group_names)},
    )


def _comparison(control: str, variants: list[Quality]) -> Comparison:
    place = [variant.name for variant in variants].index(control)
    rankings = {
        key: rank(np.array([[own[key] for own in each.groups.values()] for each in variants]).T, place)
        for key in ("bf1", "gf1", "wf1")
        if len(variants[0].groups) > 1
    }
    return Comparison(control, variants, rankings)


def _points(x: Array, y: Array) -> list[tuple[float, float]]:
    kept = np.unique(np.linspace(0, len(x) - 1, _CURVE_POINTS).round().astype(np.int64))
    return list(zip(x[kept].round(4).tolist(), y[kept].round(4).tolist(), strict=True))


def _curves(shuffles: Sequence[Predictions], labels: Array) -> Curves:
    scores, good = np.concatenate([each.scores for each in shuffles]), np.tile(labels, len(shuffles))
    precision, recall, _ = precision_curve(scores, good)
    return Curves(
        _points(*roc_curve(good, scores)[:2]) if good.any() and not good.all() else [],
        _points(recall, precision) if good.any() else [],
        _points(*measures.reliability(scores, good)[:2]),
        _points(
            *measures.risk_by_coverage(Predictions(*map(np.concatenate, zip(*shuffles, strict=True))), good)
        ),
    )


def _mistakes(trial: Trial, predicted: Predictions) -> list[Mistake]:
    """The bad rows accepted with the highest scores, then the good rows rejected with the lowest."""
    mistakes = []
    for wrong, sign in ((predicted.accepted & ~trial.good, -1), (predicted.rejected & trial.good, 1)):
        places = np.flatnonzero(wrong)
        for place in places[np.argsort(sign * predicted.scores[places], kind="stable")][
            :_MISTAKES_OF_EACH_KIND
        ]:
            row = trial.rows[place]
            fact, explained = row.candidate, explain(trial.validator, row.candidate)
            contexts = msgspec.structs.asdict(explained.verdict.evidence)
            evidence: dict[str, list[str]] = {
                "The snapshot's own verdict": [explained.verdict.decision, explained.verdict.reason],
                "Contexts": [f"{name} {value}" for name, value in contexts.items() if value is not None],
                **explained.findings,
            }
            found = {heading: items for heading, items in evidence.items() if items}
            triple = (fact.subject, fact.relation, fact.object)
            mistakes.append(Mistake(triple, fact.sentence, row.good, float(predicted.scores[place]), found))
    return mistakes


def _notes(trial: Trial, plan: Plan) -> list[str]:
    unknown = int(trial.verdicts.because("unknown_relation").sum())
    rivals = bool(set(plan.compare) - {Compare.FEATURES})
    notes = {
        f"{unknown:,} rows have a relation that the snapshot does not know.": unknown,
        "The known facts of binary relations were not looked up.": not plan.known_facts,
        "This snapshot was trained. Its labels are hidden, but its weights may know them: use --folds.": (
            not plan.folds and trial.validator.snapshot.manifest.trained
        ),
        "The paper's variants never abstain. Add --no-abstain to compare like with like.": (
            rivals and plan.abstain
        ),
        "Without --folds the paper's variants are unfitted: they accept a mean similarity above 0.3.": (
            rivals and not plan.folds
        ),
        "BM and PM need text: add --corpus.": Compare.METHODS in plan.compare and not plan.corpus,
    }
    return [note for note, applies in notes.items() if applies]


def evaluate(snapshot: Snapshot, rows: Sequence[Labelled], plan: Plan, progress: Progress) -> Evaluation:
    """Score the labels, with the snapshot's own model or by cross-validation. All variants share folds."""
    progress.stage("Judging the labels")
    trial = Trial(Validator(snapshot, abstain=plan.abstain, known_facts=plan.known_facts, labels=False), rows)
    if plan.compare and not trial.is_all_isa:
        raise TailsieveError("--compare covers isA only. Put the other relations' labels in another file.")
    splits = [trial.folds(plan.folds, plan.seed + n) if plan.folds else None for n in range(plan.shuffles)]

    def repeated(variant: Variant) -> list[Predictions]:
        shuffles = []
        for folds in splits:
            with threadpool_limits(1):
                shuffles.append(variant(folds))
            progress.advance(1)
        return shuffles

    progress.stage("Cross-validating" if plan.folds else "Measuring", len(splits))
    ours = repeated(trial.predict)
    model = _quality(OURS, trial, ours)
    comparisons = {}
    for kind in dict.fromkeys(plan.compare):
        progress.stage(f"Preparing {kind}")
        control, variants = family(kind, trial, plan)
        progress.stage(f"Comparing {kind}", len(variants) * len(splits))
        others = [_quality(name, trial, repeated(variant)) for name, variant in variants.items()]
        comparisons[kind.value] = _comparison(control, [model, *others] if control == OURS else others)

    progress.stage("Drawing confidence intervals")
    every = np.ones(len(rows), bool)
    sizes, bad = (
        np.bincount(trial.groups).tolist(),
        np.bincount(trial.groups, ~trial.good).astype(int).tolist(),
    )
    return Evaluation(
        snapshot=snapshot.id,
        folds=plan.folds,
        shuffles=plan.shuffles,
        abstain=plan.abstain,
        notes=_notes(trial, plan),
        groups=[Group(*group) for group in zip(trial.group_names, sizes, bad, strict=True)],
        model=model,
        intervals=intervals(ours, trial.good, trial.groups, trial.entities, plan.seed),
        baselines=[
            _quality(name, trial, [Predictions.decided(accepted.astype(float), accepted)])
            for name, accepted in (("Accept all", every), ("Reject all", ~every))
        ],
        comparisons=comparisons,
        curves=_curves(ours, trial.good),
        mistakes=_mistakes(trial, ours[0]),
    )
