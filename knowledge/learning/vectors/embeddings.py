"""The direction of each class's typical members, among the pretrained vectors."""

import numpy as np

from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.tables.embeddings import Embeddings, Quantised, embed_all
from tailsieve.knowledge.tables.terms import Glossary, Tables

_FEWEST_MEMBERS, _MOST_CLASSES, _AT_ONCE = 5, 100_000, 1000


def learn_embeddings(pieces: Quantised, tables: Tables, glossary: Glossary) -> Embeddings:
    sizes = np.diff(glossary.members.start).astype(np.int64)
    classes = np.argsort(-sizes, kind="stable")[
        : min(np.count_nonzero(sizes >= _FEWEST_MEMBERS), _MOST_CLASSES)
    ]
    centres = np.zeros((len(classes), pieces.values.shape[1]), np.float32)
    for first in range(0, len(classes), _AT_ONCE):
        members = sparse.unpacked(glossary.members, len(sizes), classes[first : first + _AT_ONCE]).sqrt()
        named = np.unique(members.indices)
        vectors = embed_all(pieces, list(map(glossary.name, named.tolist())))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        centres[first : first + _AT_ONCE] = members[:, named] @ vectors
    return Embeddings(pieces, Quantised.of(tables.terms.keys[classes], centres))
