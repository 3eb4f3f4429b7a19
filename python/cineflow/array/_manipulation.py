"""Views, and functions that join, repeat and pick."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

import cineflow.array as xp
from cineflow import _core
from cineflow.array._indexing import indices_of
from cineflow.array._ndarray import (
    ArrayLike,
    Axes,
    Number,
    Shape,
    call,
    dense,
    listed,
    ndarray,
    one_number,
    operand,
)


def _view(x: ArrayLike, method: str, numbers: Shape) -> ndarray:
    return ndarray._of(dense(x).rearranged(method, listed(numbers)))


def along(x: ArrayLike, axis: int | None) -> tuple[_core.Dense, int]:
    """With no axis, NumPy works on the flattened array."""
    return (dense(ravel(x)), 0) if axis is None else (dense(x), axis)


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> ndarray:
    x = xp.asarray(x)
    result = _view(x, "reshape", shape)
    if copy is False and not result._dense.shares_memory(x._dense):
        raise ValueError(f"this view cannot take the shape {shape} without a copy; leave `copy=False` out")
    return result.copy() if copy else result


def ravel(x: ArrayLike, /) -> ndarray:
    return reshape(x, -1)


def permute_dims(x: ArrayLike, /, axes: Sequence[int] | None = None) -> ndarray:
    x = xp.asarray(x)
    return _view(x, "permute_dims", range(x.ndim)[::-1] if axes is None else axes)


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    return swapaxes(x, -1, -2)


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> ndarray:
    x = xp.asarray(x)
    order, (a, b) = list(range(x.ndim)), normalize_axis_tuple((axis1, axis2), x.ndim, allow_duplicate=True)
    order[a], order[b] = b, a
    return permute_dims(x, order)


def moveaxis(x: ArrayLike, source: Shape, destination: Shape, /) -> ndarray:
    x = xp.asarray(x)
    moved, places = (normalize_axis_tuple(listed(given), x.ndim) for given in (source, destination))
    if len(moved) != len(places):
        raise ValueError(f"the axes {source} cannot move to {destination}; give a place for each")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return permute_dims(x, order)


def expand_dims(x: ArrayLike, /, axis: Shape = 0) -> ndarray:
    x, added = xp.asarray(x), listed(axis)
    count = x.ndim + len(added)
    places = normalize_axis_tuple(added, count)
    return x[(*(None if place in places else slice(None) for place in range(count)), ...)]


def squeeze(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    x = xp.asarray(x)
    return _view(
        x, "squeeze", [a for a, length in enumerate(x.shape) if length == 1] if axis is None else axis
    )


def flip(x: ArrayLike, /, axis: Axes = None) -> ndarray:
    x = xp.asarray(x)
    return _view(x, "flip", range(x.ndim) if axis is None else axis)


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    return _view(moveaxis(x, (axis1, axis2), (-2, -1)), "diagonal", offset)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> ndarray:
    return _view(x, "broadcast_to", shape)


def broadcast_arrays(*arrays: ArrayLike) -> tuple[ndarray, ...]:
    given = [xp.asarray(x) for x in arrays]
    return tuple(broadcast_to(x, np.broadcast_shapes(*(x.shape for x in given))) for x in given)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    return tuple(moveaxis(x, axis, 0))


def split(x: ArrayLike, /, indices_or_sections: Shape, axis: int = 0) -> list[ndarray]:
    front = moveaxis(x, axis, 0)
    ends = listed(indices_or_sections)
    if not np.ndim(indices_or_sections):
        if ends[0] < 1 or len(front) % ends[0]:
            raise ValueError(f"a length of {len(front)} does not split into {ends[0]} equal parts")
        ends = [len(front) // ends[0] * part for part in range(1, ends[0])]
    return [
        moveaxis(front[start:stop], 0, axis) for start, stop in zip([0, *ends], [*ends, None], strict=True)
    ]


def concat(arrays: Sequence[ArrayLike] | ndarray, /, axis: int | None = 0) -> ndarray:
    return call("concatenate", [along(x, axis)[0] for x in arrays], axis or 0)


def stack(arrays: Sequence[ArrayLike] | ndarray, /, axis: int = 0) -> ndarray:
    return call("stack", [dense(x) for x in arrays], axis)


def tile(x: ArrayLike, repetitions: Shape, /) -> ndarray:
    return call("tile", dense(x), listed(repetitions))


def repeat(x: ArrayLike, repeats: ArrayLike, /, axis: int | None = None) -> ndarray:
    array, axis = along(x, axis)
    return call("repeat", array, operand(repeats), axis)


def roll(x: ArrayLike, /, shift: Shape, axis: Axes = None) -> ndarray:
    x = xp.positive(x)
    if axis is None:
        return roll(ravel(x), shift, 0).reshape(x.shape)
    for steps, one in np.broadcast(listed(shift), listed(axis)):
        x = call("roll", x._dense, steps, one)
    return x


def pad(
    x: ArrayLike,
    /,
    pad_width: Shape | Sequence[Sequence[int]],
    mode: str = "constant",
    *,
    constant_values: Number = 0,
) -> ndarray:
    """`mode` is constant, edge, reflect, symmetric or wrap."""
    x = xp.asarray(x)
    how = one_number("constant_values", constant_values) if mode == "constant" else str(mode)
    widths = np.broadcast_to(pad_width, (x.ndim, 2)).ravel().tolist()
    return call("pad", x._dense, widths, how)


def take(x: ArrayLike, indices: ArrayLike, /, axis: int | None = None) -> ndarray:
    array, axis = along(x, axis)
    return call("take", array, indices_of(indices)._dense, axis)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int | None = -1) -> ndarray:
    array, axis = along(x, axis)
    return call("take_along_axis", array, dense(indices), axis)


transpose, concatenate = permute_dims, concat
