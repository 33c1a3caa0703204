"""One more context, for pairs of which the snapshot has heard nothing: what the two names are about."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.isa.features import CLASS, WHOLE_CLASS, WHOLE_ENTITY
from tailsieve.knowledge.tables.embeddings import Embeddings, Quantised, dense_cosine, embed, starts_of
from tailsieve.knowledge.tables.terms import Glossary, Tables
from tailsieve.knowledge.text.keys import find


class _Spellings(NamedTuple):
    text: Array
    starts: Array


@kernel
def _embed_term(
    pieces: Quantised, given: _Spellings, pair: int, known: _Spellings, term: int, out: Array
) -> None:
    """A known term has one vector, however it was written."""
    if term >= 0:
        embed(
            pieces, known.text, int(np.int64(known.starts[term])), int(np.int64(known.starts[term + 1])), out
        )
    else:
        embed(pieces, given.text, given.starts[pair], given.starts[pair + 1], out)


@kernel
def _describe(
    embeddings: Embeddings,
    keys: Array,
    entities: _Spellings,
    classes: _Spellings,
    known: _Spellings,
    terms: Array,
    room: Array,
    rows: Array,
) -> None:
    for pair in range(len(rows)):
        graph, out = rows[pair].graph, rows[pair].embedding
        silence = 1 - max(graph.curated, graph.margin)
        if silence > 0 and graph.listed + graph.defined + graph.pattern == 0:
            _embed_term(embeddings.pieces, entities, pair, known, terms[pair, WHOLE_ENTITY], room[0])
            _embed_term(embeddings.pieces, classes, pair, known, terms[pair, WHOLE_CLASS], room[1])
            to_name = to_members = dense_cosine(room[0], room[1])
            class_id = terms[pair, CLASS]
            place = -1 if class_id < 0 else find(embeddings.classes.keys, keys[class_id])
            if place >= 0:
                to_members = dense_cosine(room[0], embeddings.classes.values[place])
            out.used, out.cosine = silence, silence * (to_name + to_members) / 2


def describe_embeddings(
    embeddings: Embeddings,
    tables: Tables,
    glossary: Glossary,
    texts: tuple[Array, Array],
    terms: Array,
    rows: Array,
) -> None:
    room = np.empty((2, embeddings.pieces.values.shape[1]), np.float32)
    entities, classes = (_Spellings(text, starts_of(text)) for text in texts)
    known = _Spellings(glossary.name_bytes, glossary.name_start)
    _describe(embeddings, tables.terms.keys, entities, classes, known, terms, room, rows)
