"""Sorting, searching and sets."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import cineflow.array as xp
from cineflow.array._manipulation import along
from cineflow.array._ndarray import ArrayLike, call, calls, dense, ndarray, operand


class _UniqueAll(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class _UniqueCounts(NamedTuple):
    values: ndarray
    counts: ndarray


class _UniqueInverse(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def sort(x: ArrayLike, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True) -> ndarray:
    rising = call("sort", *along(x, axis))
    return xp.flip(rising, axis) if descending else rising


def argsort(
    x: ArrayLike, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True
) -> ndarray:
    """It is always stable."""
    if not descending:
        return call("argsort", *along(x, axis))
    backward = xp.flip(argsort(xp.flip(x, axis), axis), axis)
    return backward.shape[axis or 0] - 1 - backward


def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, side: Literal["left", "right"] = "left", sorter: ArrayLike | None = None
) -> ndarray:
    return call("searchsorted", dense(x1 if sorter is None else xp.take(x1, sorter)), operand(x2), side)


def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    return tuple(calls("nonzero", dense(x)))


def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> ndarray:
    x1, known = xp.asarray(x1), sort(x2, None)
    if known.size == 0:
        return xp.full(x1.shape, invert)
    nearest = xp.take(known, xp.minimum(searchsorted(known, x1), known.size - 1))
    return nearest != x1 if invert else nearest == x1


def unique_values(x: ArrayLike, /) -> ndarray:
    """In rising order. As in `numpy.unique`, all NaN count as one."""
    return call("unique", dense(x))


def unique_all(x: ArrayLike, /) -> _UniqueAll:
    return _UniqueAll(*calls("unique_all", dense(x)))


def unique_counts(x: ArrayLike, /) -> _UniqueCounts:
    found = unique_all(x)
    return _UniqueCounts(found.values, found.counts)


def unique_inverse(x: ArrayLike, /) -> _UniqueInverse:
    found = unique_all(x)
    return _UniqueInverse(found.values, found.inverse_indices)


def unique(
    x: ArrayLike, /, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    wanted = (True, return_index, return_inverse, return_counts)
    if not any(wanted[1:]):
        return unique_values(x)
    return tuple(part for part, is_wanted in zip(unique_all(x), wanted, strict=True) if is_wanted)
