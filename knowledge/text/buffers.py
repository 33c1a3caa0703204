"""Moves runs of bytes in kernels, and makes Python's objects of them with no Python loop."""

from typing import Any

import msgspec
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tailsieve.knowledge.compiled import Array, kernel

_NIL, _BYTES, _TEXT, _LIST = 0xC0, 0xC6, 0xDB, 0xDD  # msgpack's marks. All but nil take a length.
_HEADER = 5


def _typed_copy(context: Any, out: Any, at: Any, data: Any, start: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target, source = (
            builder.gep(context.make_array(kind)(context, builder, array).data, [place])
            for kind, array, place in ((out, *values[:2]), (data, *values[2:4]))
        )
        cgutils.raw_memcpy(builder, target, source, values[4], 1)

    if any((each.dtype, each.ndim, each.layout) != (types.uint8, 1, "C") for each in (out, data)):
        return None
    return types.void(out, types.int64, data, types.int64, types.int64), emit


_copy: Any = intrinsic(_typed_copy)


@kernel
def copy_bytes(out: Array, at: int, data: Array, start: int, length: int) -> int:
    """Gives the place after them. A negative length copies nothing."""
    _copy(out, at, data, start, max(length, 0))
    return at + max(length, 0)


@kernel
def _write_header(out: Array, at: int, mark: int, length: int) -> int:
    out[at] = mark
    for place in range(1, _HEADER):
        out[at + place] = length >> 8 * (_HEADER - 1 - place) & 0xFF
    return at + _HEADER


@kernel
def _write_list(data: Array, starts: Array, lengths: Array, mark: int, out: Array) -> int:
    at = _write_header(out, 0, _LIST, len(starts))
    for cell in range(len(starts)):
        if lengths[cell] < 0:
            out[at] = _NIL
            at += 1
        else:
            at = copy_bytes(
                out, _write_header(out, at, mark, lengths[cell]), data, starts[cell], lengths[cell]
            )
    return at


def cut(data: Array, starts: Array, lengths: Array, *, as_text: bool = False) -> list[Any]:
    """Each run of bytes, or None where the length is negative. msgspec makes the objects, from one list."""
    starts, lengths, data = np.array(starts, np.int64), np.array(lengths, np.int64), data.view()
    data.flags.writeable = False  # So that one compiled kernel serves all.
    out = np.empty(_HEADER * (len(starts) + 1) + lengths.clip(0).sum(), np.uint8)
    size = _write_list(data, starts, lengths, _TEXT if as_text else _BYTES, out)
    cells: list[Any] = msgspec.msgpack.decode(out.data[:size])
    return cells
