"""Clusters classes by the entities that they share (section 4.2 of the AIC paper)."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace

CLASSES, CLUSTERS = 4000, 250
_ENTRIES = 20_000_000  # A larger graph is clustered on an even sample of its entities.


class Clusters(NamedTuple):
    """The central class of each cluster, and a matrix from the clustered classes to their clusters."""

    medoids: Array
    assignment: Matrix


def k_medoids(similarity: Array, count: int, importance: Array) -> tuple[Array, Array]:
    """The medoids and each item's cluster. Starts greedily, then alternates assignment and choice."""
    nearest = np.zeros(len(similarity), np.float32)
    gains = similarity @ importance
    chosen: list[int] = []
    while len(chosen) < count:  # A gain only falls, so the best stale one is all that needs refreshing.
        best = int(gains.argmax())
        gains[best] = np.maximum(similarity[best] - nearest, 0) @ importance
        if gains.argmax() == best:
            chosen.append(best)
            nearest, gains[best] = np.maximum(nearest, similarity[best]), -1
    medoids = np.array(chosen)
    for _ in range(20):
        cluster = similarity[:, medoids].argmax(axis=1)
        cluster[medoids] = np.arange(count)
        groups = (np.flatnonzero(cluster == number) for number in range(count))
        central = np.array([g[(similarity[np.ix_(g, g)] @ importance[g]).argmax()] for g in groups])
        if (central == medoids).all():
            break
        medoids = central
    return medoids, cluster


def cluster_classes(isa: Matrix, space: Workspace) -> Clusters:
    """Cluster the largest classes by the cosine of their members. The rest count through their head nouns."""
    mass = space.column_sums(lambda rows: rows, isa)
    classes = np.argsort(-mass, kind="stable")[: min(CLASSES, np.count_nonzero(mass))]
    if len(classes) == 0:
        return Clusters(np.zeros(0, np.int32), sparse.from_pairs(classes, classes, 1, (isa.shape[1], 1)))
    sample = isa[:: isa.nnz // _ENTRIES + 1] if isa.nnz > _ENTRIES else isa
    members = sparse.normalised(sample[:, classes].T.tocsr().sqrt(), "length")
    similarity = (members @ members.T).toarray()
    np.fill_diagonal(similarity, 1)
    count = min(CLUSTERS, max(len(classes) // 3, min(len(classes), 8)))
    medoids, cluster = k_medoids(similarity, count, np.sqrt(mass[classes]).astype(np.float32))
    closeness = similarity[np.arange(len(classes)), medoids[cluster]]
    assignment = sparse.from_pairs(classes, cluster, closeness, (isa.shape[1], count))
    return Clusters(classes[medoids].astype(np.int32), assignment)
