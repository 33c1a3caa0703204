"""Searches and matches sparse vectors in the processor's vector lanes.

A merge of their sorted ids would branch at each step, and the processor would guess half of them wrong.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WIDTH, _BLOCKS = 16, 3
LANES = _WIDTH * _BLOCKS  # As many entries as most seed vectors have.
_BYTE, _WORD, _LONG = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_WORDS = ir.VectorType(_WORD, _WIDTH)


def _spread(builder: Any, word: Any) -> Any:
    """The same word in every lane."""
    first = builder.insert_element(_WORDS(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _load(builder: Any, address: Any, cell: Any, used: Any) -> Any:
    """Lanes that are not `used` hold 0, and their memory is never touched."""
    kind = ir.VectorType(cell, _WIDTH)
    pointer, name = builder.bitcast(address, kind.as_pointer()), f"llvm.masked.load.v{_WIDTH}i{cell.width}.p0"
    return _call(builder, name, kind, pointer, _WORD(1), used, kind(None))


def _used(builder: Any, count: Any, first: int) -> Any:
    places = _WORDS(list(range(first, first + _WIDTH)))
    return builder.icmp_signed("<", places, _spread(builder, builder.trunc(count, _WORD)))


def _emit_find(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, start, count, wanted = values
    data, found = context.make_array(signature.args[0])(context, builder, array).data, _LONG(0)
    for first in range(0, LANES, _WIDTH):
        used = _used(builder, count, first)
        ids = _load(builder, builder.gep(data, [builder.add(start, _LONG(first))]), _WORD, used)
        equal = builder.and_(
            used, builder.icmp_signed("==", ids, _spread(builder, builder.trunc(wanted, _WORD)))
        )
        bits = builder.zext(builder.bitcast(equal, ir.IntType(_WIDTH)), _LONG)
        found = builder.or_(found, builder.shl(bits, _LONG(first)))
    return builder.cttz(found, ir.IntType(1)(0))


def _emit_match(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    left_ids, left_weights, right_ids, right_weights = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args[:4], values[:4], strict=True)
    )
    left, left_end, right, right_count = values[4:]
    blocks = []
    for first in range(0, LANES, _WIDTH):
        used = _used(builder, right_count, first)
        at = builder.add(right, _LONG(first))
        ids = _load(builder, builder.gep(right_ids, [at]), _WORD, used)
        weights = builder.zext(_load(builder, builder.gep(right_weights, [at]), _BYTE, used), _WORDS)
        blocks.append((ids, weights, cgutils.alloca_once_value(builder, _WORDS([-1] * _WIDTH))))
    # Each lane takes the left weight of its own id, or keeps -1.
    with cgutils.for_range(builder, left_end, left) as loop:
        wanted = _spread(builder, builder.load(builder.gep(left_ids, [loop.index])))
        weight = _spread(builder, builder.zext(builder.load(builder.gep(left_weights, [loop.index])), _WORD))
        for ids, _, taken in blocks:
            builder.store(
                builder.select(builder.icmp_signed("==", ids, wanted), weight, builder.load(taken)), taken
            )
    owns = [builder.load(taken) for _, _, taken in blocks]
    shared = [
        builder.select(builder.icmp_signed(">=", own, _WORDS(None)), weights, _WORDS(None))
        for own, (_, weights, _) in zip(owns, blocks, strict=True)
    ]
    products = list(map(builder.mul, owns, shared))
    sums = (
        ("add", reduce(builder.add, products)),
        ("add", reduce(builder.add, map(builder.mul, owns, products))),
        ("umax", reduce(lambda a, b: builder.select(builder.icmp_signed(">", a, b), a, b), shared)),
    )
    totals = [_call(builder, f"llvm.vector.reduce.{how}.v{_WIDTH}i32", _WORD, lanes) for how, lanes in sums]
    return context.make_tuple(
        builder, signature.return_type, [builder.zext(total, _LONG) for total in totals]
    )


def _typed_find(context: Any, ids: Any, start: Any, count: Any, wanted: Any) -> Any:
    if (ids.dtype, ids.ndim, ids.layout) != (types.int32, 1, "C"):
        return None
    return types.int64(ids, *[types.int64] * 3), _emit_find


def _typed_match(
    context: Any,
    left_ids: Any,
    left_weights: Any,
    right_ids: Any,
    right_weights: Any,
    a: Any,
    b: Any,
    c: Any,
    d: Any,
) -> Any:
    arrays = left_ids, left_weights, right_ids, right_weights
    if [(array.dtype, array.ndim, array.layout) for array in arrays] != [
        (types.int32, 1, "C"),
        (types.uint8, 1, "C"),
    ] * 2:
        return None
    return types.UniTuple(types.int64, 3)(*arrays, *[types.int64] * 4), _emit_match


find_lane: Any = intrinsic(_typed_find)
"""(ids, start, count, wanted): where an id is among at most `LANES`, or else `LANES` or more."""
match_lanes: Any = intrinsic(_typed_match)
"""(left ids, left weights, right ids, right weights, left start, left end, right start, right count).

Over the ids that the left shares with the first `LANES` of the right: the sums of l r and of l l r, and the
largest r.
"""
