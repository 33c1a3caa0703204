"""Picks the sentences of a text that bear on a triple."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.text import roles

WHOLE, BUDGET, PIECE, MOST_PIECES = 90, 140, 70, 4  # In tokens, but for the last.
_LINKED, _REPEATED = 0.3, 0.15


class Premise(NamedTuple):
    text: str
    span: tuple[int, int]  # The characters of its best sentence in the whole text.


def _pieces(tokens: Array, first: int, end: int) -> Array:
    """The first token of each sentence, or of each part of a very long one, and then the end."""
    openings = np.append(np.unique(tokens["opening"][first:end]), end)
    counts = -(-np.diff(openings) // PIECE)
    long = np.flatnonzero(counts > 1).tolist()
    cuts = (np.linspace(openings[at], openings[at + 1], counts[at], endpoint=False) for at in long)
    return np.unique(np.concatenate([openings, *cuts]).astype(int))


def _choose(has: Array, sizes: Array, linked: int) -> list[int]:
    """Greedily, the pieces that add the most of the triple's rare words. `has` is by word and piece."""
    counts = has.sum(axis=1)
    worth, chosen = np.log1p(has.shape[1] / np.maximum(counts, 1)) * (counts > 0), list[int]()
    bonus = _LINKED * worth.sum() * (np.arange(len(sizes)) == linked)
    while len(chosen) < MOST_PIECES:
        gains = (worth @ has + bonus) * (sizes <= BUDGET - sizes[chosen].sum())
        gains[chosen] = 0
        if not gains.any():
            break
        chosen.append(int(gains.argmax()))
        if len(chosen) == 1 and chosen[0]:  # The sentence before may have what a pronoun stands for.
            bonus[chosen[0] - 1] += _REPEATED * worth.sum()
        worth = worth * np.where(has[:, chosen[-1]], _REPEATED, 1)
    return chosen or [0]


def pick_premise(checked: Checked, item: int) -> Premise:
    passages, question, places = checked.passages, checked.questions[item], checked.weighed.places[item]
    tokens, (first, end) = passages.table.tokens, question["text"]
    own = np.concatenate([tokens[slice(*span)] for span in (question["subject"], question["object"])])
    phrase = checked.phrases[question["phrases"][0]]
    own = np.append(own, tokens[phrase["first"] : phrase["end"]])
    roots = np.unique(own["root"][(own["roles"] & roles.LIGHT == 0) & (own["length"] > 0)])
    edges = _pieces(tokens, first, end)
    has = np.logical_or.reduceat(roots[:, None] == tokens["root"][first:end], edges[:-1] - first, axis=1)
    chosen = _choose(has, np.diff(edges), int(np.searchsorted(edges, places["right"], "right")) - 1)
    parts = [(first, end)] if end - first <= WHOLE else [(edges[at], edges[at + 1]) for at in sorted(chosen)]
    start = int(passages.split.offsets[edges[chosen[0]], 0] - passages.split.bases[checked.pieces[item]])
    best = passages.text(edges[chosen[0]], edges[chosen[0] + 1]).rstrip()
    return Premise(
        " ".join(" ".join(passages.text(*part) for part in parts).split()), (start, start + len(best))
    )
