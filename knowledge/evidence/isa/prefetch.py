"""Asks the processor for a pair's vectors while the pairs before it are being scored.

Scoring mostly waits for memory, and a request that is made early costs no wait. It changes no result.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tailsieve.knowledge.compiled import kernel
from tailsieve.knowledge.evidence.isa.phrases import Scanned
from tailsieve.knowledge.tables.terms import Tables
from tailsieve.knowledge.tables.vectors import Vectors, size

_IDS_A_LINE = 16


def _typed_request(context: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        view, byte, word = (
            context.make_array(array)(context, builder, values[0]),
            ir.IntType(8),
            ir.IntType(32),
        )
        offset = builder.mul(values[1], builder.extract_value(view.strides, 0))
        address = builder.gep(builder.bitcast(view.data, byte.as_pointer()), [offset])
        kind = ir.FunctionType(ir.VoidType(), [byte.as_pointer(), word, word, word])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [byte.as_pointer()], kind)
        builder.call(prefetch, [address, word(0), word(3), word(1)])  # To read, for every cache, as data.

    return types.void(array, types.int64), emit


_request: Any = intrinsic(_typed_request)  # (array, row). It never faults, whatever the row.


@kernel
def _request_vector(vectors: Vectors, term: int, entries: bool) -> None:
    if not entries:
        _request(vectors.start, term)
        return
    first, end = np.int64(vectors.start[term]), np.int64(vectors.start[term + 1])
    last = max(end - 1, first)
    _request(vectors.ids, first)  # A loop's end would be guessed wrong, which costs more than a request.
    _request(vectors.ids, min(first + _IDS_A_LINE, last))
    _request(vectors.ids, last)
    _request(vectors.weights, first)


@kernel
def request_pair(tables: Tables, entity: int, class_id: int, entries: bool) -> None:
    """First ask where the vectors of an entity and a class start, and a little later for their `entries`."""
    if entity >= 0:
        own = tables.entity
        _request(tables.traits, entity)
        _request_vector(tables.edges, entity, entries)
        for vectors in (own.isa, own.attribute, own.concept, own.words, tables.kinds, tables.namesakes):
            _request_vector(vectors, entity, entries)
    if class_id >= 0:
        seeds = tables.seeds
        _request(tables.traits, class_id)
        _request_vector(tables.edges, class_id, entries)
        for vectors in (seeds.isa, seeds.attribute, seeds.concept, seeds.words, tables.affinity):
            _request_vector(vectors, class_id, entries)


@kernel
def request_kinds(tables: Tables, entity: int, entries: bool) -> None:
    """The same for the edges of an entity's own classes, once its vectors have come."""
    kinds = tables.kinds
    for step in range(size(kinds, entity)):
        _request_vector(tables.edges, kinds.ids[np.int64(kinds.start[entity]) + step], entries)


@kernel
def request_words(tables: Tables, scanned: Scanned, row: int) -> None:
    """The first and the last of a phrase, which stand for it where it is unknown."""
    phrase = scanned.phrases[row]
    if phrase.count > 1:
        for word in (scanned.ids[phrase.first], scanned.ids[phrase.first + phrase.count - 1]):
            _request(tables.traits, word)
            _request_vector(tables.edges, max(word, 0), True)
            for vectors in (tables.entity.isa, tables.namesakes):
                _request_vector(vectors, max(word, 0), True)
