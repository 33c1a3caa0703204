"""The stage that looks a pair up among the known facts."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import ClassVar, Self

from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.interface import MOST_EXPLAINED, Explained, Facts, Findings, Layouts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Relation
from tailsieve.knowledge.tables.known import FACTS, Fact, KnownFacts
from tailsieve.knowledge.text.spelling import unaccent
from tailsieve.knowledge.text.values import Likeness, Names

_NEAR_SPELLING, _SHORTEST_MISSPELT = 0.8, 5


def _names(fact: Fact, argument: Argument) -> bool:
    if any(key in fact.keys for key in argument.keys):
        return True
    text = unaccent(argument.text).lower()
    return (
        argument.unknown
        and len(text) >= _SHORTEST_MISSPELT
        and any(
            text[0] == name[:1]
            and (near := SequenceMatcher(None, text, name)).quick_ratio() >= _NEAR_SPELLING
            and near.ratio() >= _NEAR_SPELLING
            for name in (unaccent(spelling).lower() for spelling in fact.names)
        )
    )


@dataclass(frozen=True)
class KnownFactStage:
    classifiers: ClassVar[Layouts] = {}
    text_cost: ClassVar[int] = 0
    known: KnownFacts

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        return cls(KnownFacts.open(snapshot)) if FACTS.is_in(snapshot) else None

    def assess(self, facts: Facts, found: Findings) -> None:
        for learned, rows, subjects, objects in facts.groups:
            key, has_order = (
                learned.key,
                isinstance(learned.relation.value, Names) and not learned.relation.symmetric,
            )
            for row, subject, object in zip(rows.tolist(), subjects, objects, strict=True):
                if column := self._look_up(learned.relation, key, subject, object):
                    getattr(found, column)[row] = True
                if facts.texts[row] and column != "known" and has_order:
                    turned = self.known.partners(key, object.keys, is_subject=True)
                    found.known_reversed[row] = any(_names(fact, subject) for fact in turned)

    def _look_up(self, relation: Relation, key: int, subject: Argument, object: Argument) -> str | None:
        """The finding, if there is one. A coarser place or date than the known one holds too."""
        objects = self.known.partners(key, subject.keys, is_subject=True)
        # Facts are stored under their objects only where an object has one subject.
        subjects = (
            self.known.partners(key, object.keys, is_subject=False) if relation.inverse_single_valued else []
        )
        if not (objects or subjects):
            return None
        if any(_names(fact, object) for fact in objects) or any(_names(fact, subject) for fact in subjects):
            return "known"
        # A name that the snapshot has never met may be another name of the known one.
        if relation.inverse_single_valued and subject.met and any(fact.current for fact in subjects):
            return "contradicted"
        if not (objects and object.readable and object.met):
            return None
        values = [value for fact in objects for value in fact.keys]
        around = self.known.around if relation.single_valued else lambda _: ()
        likeness = relation.value.compare(object.keys, values, around)
        if likeness is Likeness.COARSER:
            return "known"
        if relation.single_valued:
            return "contradicted" if likeness is Likeness.OTHER else None
        return "has_other_values" if relation.inverse_single_valued else None

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return {
            heading: list(dict.fromkeys(fact.names[0] for fact in partners))[:MOST_EXPLAINED]
            for learned, _, (subject,), (object,) in facts.groups
            for heading, partners in (
                ("Known objects", self.known.partners(learned.key, subject.keys, is_subject=True)),
                ("Known subjects", self.known.partners(learned.key, object.keys, is_subject=False)),
            )
        }
