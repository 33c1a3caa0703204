"""An extractor's own types for a fact's arguments, checked as isA facts."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from tailsieve.schemas.checks import MAX_TERM
from tailsieve.schemas.events import Candidate, Claim, Claims, Verdict

_TYPES = {"subject_type": attrgetter("subject_type"), "object_type": attrgetter("object_type")}


def claimed(candidate: Candidate) -> dict[str, Candidate]:
    """The isA fact that each given type stands for."""
    sides = {
        "subject_type": (candidate.subject, candidate.subject_type),
        "object_type": (candidate.object, candidate.object_type),
    }
    return {
        side: Candidate(term, "isA", name[:MAX_TERM])
        for side, (term, name) in sides.items()
        if name and name.strip()
    }


def add_claims(
    batch: Sequence[Candidate], verdicts: Sequence[Verdict], judge: Callable[[list[Candidate]], list[Verdict]]
) -> None:
    """Set each verdict's `claims`, and nothing else of it."""
    if not any(any(map(type_of, batch)) for type_of in _TYPES.values()):
        return
    every = list(map(claimed, batch))
    facts = [fact for own in every for fact in own.values()]
    checked = (Claim(each.decision, each.score, each.reason) for each in (judge(facts) if facts else ()))
    for verdict, own in zip(verdicts, every, strict=True):
        verdict.claims = Claims(**{side: next(checked) for side in own}) if own else None
