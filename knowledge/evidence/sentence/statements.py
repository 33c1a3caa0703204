"""The stage for what a candidate's own sentence says of an isA fact."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import ClassVar, Self

from tailsieve.knowledge.evidence.interface import Explained, Facts, Findings, Layouts, pick
from tailsieve.knowledge.evidence.passages import Passage
from tailsieve.knowledge.evidence.sentence.locating import name_keys, occurrences
from tailsieve.knowledge.patterns.units import Span
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.negation import is_hedged

# Over a sentence's tags, where E is the entity and K the class. Each must be the whole of its noun phrase.
_NOT_AFTER, _NOT_BEFORE = "(?<![NPJSoI9C])(?<![oI][TA])", "(?![NPS])"
_KIND = f"R?[TA]?[RJNPG9]{{0,4}}K{_NOT_BEFORE}"
_STATES = re.compile(
    rf"{_NOT_AFTER}E(?:\([^()]*\))?(?:,W)?B{_KIND}"  # Python is a programming language
    rf"|{_NOT_AFTER}E,(?=[AT]){_KIND}"  # Stripe, a payments company
    rf"|{_NOT_AFTER}E,?Ct[JNP]{{0,3}}K{_NOT_BEFORE}"  # Peru and other countries
    # Cities such as Lima. After another noun, the example may be of that one: "jams of fruit, such as".
    rf"|^[^NP]*N{{0,2}}K,?(?:sa|i)(?:T?[JNP]{{1,3}}(?:,C?|C))*T?E{_NOT_BEFORE}"
    rf"|[TA]J{{0,2}}KE{_NOT_BEFORE}"  # the painter Vermeer
)
_DENIES = re.compile(rf"{_NOT_AFTER}EBn[TA]?K(?![NPSoIW])")
# With one of these, a thing is not what its noun says.
_PRIVATIVE = frozenset(
    map(word_key, ("former", "ex", "fake", "false", "would", "future", "potential", "possible", "non", "toy"))
)
_MOST_MENTIONS = 8


def _sentences(passage: Passage, entity: list[int], kind: list[int]) -> Iterator[str]:
    """The tags of each sentence that asserts something of both, with E and K in their places."""
    mentions = (list(islice(occurrences(passage, name), _MOST_MENTIONS)) for name in (entity, kind))
    for one, other in product(*mentions):
        (first, early), (last, late) = sorted(((one, "E"), (other, "K")))
        whole = Span(
            passage.tags.rfind(tags.END, 0, first.first) + 1, passage.tags.index(tags.END, last.end - 1)
        )
        between = passage.tags[first.end : last.first]
        if first.end > last.first or tags.END in between:
            continue
        narrowing = passage.keys[max(other.first - 2, whole.first) : other.first]
        if _PRIVATIVE.isdisjoint(narrowing) and not is_hedged(
            passage.keys[slice(*whole)], passage.asks(whole.end)
        ):
            yield (
                passage.tags[whole.first : first.first]
                + early
                + between
                + late
                + passage.tags[last.end : whole.end]
            )


class StatementStage:
    """Finds whether the sentence states the fact in a plain form, and whether it plainly denies it."""

    classifiers: ClassVar[Layouts] = {}

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls()

    def assess(self, facts: Facts, found: Findings) -> None:
        if not any(texts := pick(facts.texts, facts.typed)):
            return
        with_text = {row: text for row, text in zip(facts.typed.tolist(), texts, strict=True) if text}
        names = (
            name_keys([column[row] for row in with_text], facts.passages)
            for column in (facts.subjects, facts.objects)
        )
        for row, passage, entity, kind in zip(
            with_text, facts.passages.read(list(with_text.values())), *names, strict=True
        ):
            for sentence in _sentences(passage, entity, kind):
                found.denied[row] |= _DENIES.search(sentence) is not None
                found.stated[row] |= tags.NEGATION not in sentence and _STATES.search(sentence) is not None

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return {}
