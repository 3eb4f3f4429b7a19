"""NumPy's indexing. Several index arrays become one, over their axes joined."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import cineflow.array as xp
from cineflow.array import _ndarray as base

if TYPE_CHECKING:
    from cineflow.array._ndarray import ArrayLike, ndarray


def indices_of(given: ArrayLike) -> ndarray:
    is_empty_list = isinstance(given, list | tuple) and np.size(given) == 0
    return xp.asarray(given, np.int32 if is_empty_list else None)


def _part(part: Any) -> Any:
    if part is None or part is ... or isinstance(part, slice):
        return part
    if isinstance(part, int | np.integer) and not isinstance(part, bool):
        return operator.index(part)
    array = indices_of(part)
    if array.dtype.kind not in "biu":
        raise IndexError(f"an index cannot be {array.dtype}; give integers, slices, `...`, None or a mask")
    return array


def _parts(key: Any) -> list[Any]:
    return [_part(part) for part in (key if isinstance(key, tuple) else (key,))]


def _is_array(part: Any) -> bool:
    return isinstance(part, xp.ndarray)


def _is_mask(part: Any) -> bool:
    return _is_array(part) and part.dtype == np.bool_


def _check_mask(mask: ndarray, lengths: tuple[int, ...]) -> None:
    if mask.shape != lengths[: mask.ndim]:
        raise IndexError(f"the mask has shape {mask.shape}, but its axes have {lengths[: mask.ndim]}")


class _Gather:
    """`front` is a view with the picked axes first, and `flat` has them as one, which `indices` index."""

    def __init__(self, array: ndarray, parts: list[Any]) -> None:
        picking = [number for number, part in enumerate(parts) if _is_array(part) or isinstance(part, int)]
        are_adjacent = picking[-1] - picking[0] == len(picking) - 1
        spare = array.ndim - sum(p.ndim if _is_mask(p) else p is not None and p is not ... for p in parts)
        if spare < 0 or sum(part is ... for part in parts) > 1:
            raise IndexError(f"there are too many indices for an array of shape {array.shape}")
        basic: list[slice | None] = []
        picks: dict[int, ArrayLike] = {}
        for part in parts:
            if part is ...:
                basic += [slice(None)] * spare
            elif part is None or isinstance(part, slice):
                basic.append(part)
            else:
                if _is_mask(part):
                    _check_mask(part, array.shape[len(basic) - basic.count(None) :])
                for indices in xp.nonzero(part.reshape(part.shape or 1)) if _is_mask(part) else [part]:
                    picks[len(basic)] = indices
                    basic.append(None if _is_mask(part) and not part.shape else slice(None))
        self.front = xp.moveaxis(xp.ndarray._of(array._dense.slice(basic)), list(picks), range(len(picks)))
        lengths = self.front.shape[: len(picks)]
        self.flat = self.front.reshape(math.prod(lengths), *self.front.shape[len(picks) :])
        self.indices = _joined(list(picks.values()), lengths)
        first = min(picks) if are_adjacent else 0
        # The indices' axes, in what `take` gives and in NumPy's result.
        self.taken, self.placed = range(self.indices.ndim), range(first, first + self.indices.ndim)


def _joined(picks: list[ArrayLike], lengths: tuple[int, ...]) -> ndarray:
    if len(picks) == 1:
        return xp.asarray(picks[0])
    try:
        xp.broadcast_shapes(*(xp.asarray(pick).shape for pick in picks))
    except ValueError as mismatch:
        raise IndexError(f"the index arrays do not broadcast: {mismatch}") from None
    joined = xp.zeros((), np.int32)
    for pick, length in zip(picks, lengths, strict=True):
        # Taking checks the bounds, and turns negative indices around.
        joined = joined * length + xp.take(xp.arange(length, dtype=np.int32), pick, axis=0)
    return joined


def get(array: ndarray, key: Any) -> ndarray:
    parts = _parts(key)
    if not any(map(_is_array, parts)):
        view = xp.ndarray._of(array._dense.slice(parts))
        # NumPy gives one element as a scalar, which later assignments do not change.
        return view if view.shape or ... in parts else xp.positive(view)
    if len(parts) == 1 and _is_mask(parts[0]):
        _check_mask(parts[0], array.shape)
        return base.call("select", array._dense, parts[0]._dense)
    gather = _Gather(array, parts)
    return xp.moveaxis(xp.take(gather.flat, gather.indices, axis=0), gather.taken, gather.placed)


def put(array: ndarray, key: Any, value: ArrayLike) -> None:
    parts = _parts(key)
    if not any(map(_is_array, parts)):
        return array._dense.slice(parts).assign(base.operand(value))
    value = xp.asarray(value, array.dtype)
    if len(parts) == 1 and _is_mask(parts[0]):
        _check_mask(parts[0], array.shape)
        return array._dense.assign_where(parts[0]._dense, value._dense)
    gather = _Gather(array, parts)
    others, first = gather.flat.shape[1:], gather.placed.start
    spread = xp.broadcast_to(value, (*others[:first], *gather.indices.shape, *others[first:]))
    gather.flat._dense.put(gather.indices._dense, xp.moveaxis(spread, gather.placed, gather.taken)._dense, 0)
    if not gather.flat._dense.shares_memory(array._dense):
        gather.front._dense.assign(gather.flat.reshape(gather.front.shape)._dense)
