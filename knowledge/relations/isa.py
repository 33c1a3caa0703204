"""What a candidate's own sentence says of an isA fact."""

from collections.abc import Sequence

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.facts import Argument
from tailsieve.knowledge.relations.passages import Claim, locate
from tailsieve.knowledge.relations.wording import denies
from tailsieve.knowledge.text.keys import Stems, word_key

_ENTITY_FIRST = frozenset(map(word_key, ("is", "are", "was", "were", "other")))
_CLASS_FIRST = frozenset(map(word_key, ("such", "including", "like", "especially", "called")))
_APPOSITION = frozenset((ord(","), word_key(article)) for article in ("a", "an", "the"))
_REACH = 10


def read_isa_sentences(
    stems: Stems, entities: Sequence[str], classes: Sequence[str], sentences: Sequence[str]
) -> Array:
    """Two columns: whether each sentence states the fact in a usual form, and whether it denies it."""
    claims = [
        Claim(Argument(entity, (), (), False), Argument(name, (), (), False), sentence)
        for entity, name, sentence in zip(entities, classes, sentences, strict=True)
    ]
    found, said = locate(claims, stems, takes_time=False), np.zeros((len(claims), 2), np.float32)
    symbols = found.units.symbols.tolist()
    for claim, hook, target in zip(
        found.claims.tolist(), found.hooks.tolist(), found.targets.tolist(), strict=True
    ):
        between = symbols[min(hook, target) + 1 : max(hook, target)]
        if hook < target:
            links = not _ENTITY_FIRST.isdisjoint(between) or tuple(between[:2]) in _APPOSITION
        else:
            links = not between or not _CLASS_FIRST.isdisjoint(between)
        if links and len(between) <= _REACH:
            said[claim, int(denies(symbols, hook, target))] = 1
    return said
