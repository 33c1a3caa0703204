"""One more context, for pairs of which the snapshot has heard nothing: what the two names are about."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.isa.features import CLASS, WHOLE_CLASS, WHOLE_ENTITY
from tailsieve.knowledge.evidence.isa.phrases import Scanned
from tailsieve.knowledge.tables.embeddings import Embeddings, Quantised, dense_cosine, embed
from tailsieve.knowledge.tables.terms import Glossary
from tailsieve.knowledge.text.keys import find


@kernel
def _embed_term(pieces: Quantised, known: Glossary, given: Scanned, pair: int, term: int, out: Array) -> None:
    """A known term has one vector, however it was written."""
    if term >= 0:
        first, end = np.int64(known.name_start[term]), np.int64(known.name_start[term + 1])
        embed(pieces, known.name_bytes, int(first), int(end), out)
    else:
        embed(pieces, given.text, given.phrases[pair].at, given.phrases[pair].end, out)


@kernel
def describe_embeddings(
    embeddings: Embeddings,
    keys: Array,
    known: Glossary,
    entities: Scanned,
    classes: Scanned,
    terms: Array,
    rows: Array,
    room: Array,
) -> None:
    embedded = -1  # The class whose vector is in `room[1]`.
    for pair in range(len(rows)):
        graph, out = rows[pair].graph, rows[pair].embedding
        silence = 1 - max(graph.curated, graph.margin)
        if silence > 0 and graph.listed + graph.defined + graph.pattern == 0:
            _embed_term(embeddings.pieces, known, entities, pair, terms[pair, WHOLE_ENTITY], room[0])
            if embedded < 0 or embedded != terms[pair, WHOLE_CLASS]:
                embedded = terms[pair, WHOLE_CLASS]
                _embed_term(embeddings.pieces, known, classes, pair, embedded, room[1])
            to_name = to_members = dense_cosine(room[0], room[1])
            class_id = terms[pair, CLASS]
            place = -1 if class_id < 0 else find(embeddings.classes.keys, keys[class_id])
            if place >= 0:
                to_members = dense_cosine(room[0], embeddings.classes.values[place])
            out.used, out.cosine = silence, silence * (to_name + to_members) / 2
