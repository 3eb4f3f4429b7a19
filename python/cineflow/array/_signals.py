"""Differences, interpolation, convolution and polynomials."""

from __future__ import annotations

from typing import Any, Literal

from numpy.lib.array_utils import normalize_axis_index

import cineflow.array as xp
from cineflow.array._ndarray import ArrayLike, Axes, call, dense, listed, ndarray, one_number

Overlap = Literal["full", "same", "valid"]


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    x = xp.asarray(x)
    edge = [1 if other == normalize_axis_index(axis, x.ndim) else size for other, size in enumerate(x.shape)]
    parts = [xp.asarray(part) for part in (prepend, x, append) if part is not None]
    if n and len(parts) > 1:
        x = xp.concat([part if part.shape else xp.broadcast_to(part, edge) for part in parts], axis)
    return call("diff", x._dense, n, axis)


def gradient(x: ArrayLike, /, *spacing: float, axis: Axes = None) -> Any:
    """One array, or a tuple if there are several axes. Each spacing is one number."""
    x = xp.asarray(x)
    chosen = range(x.ndim) if axis is None else listed(axis)
    steps = [one_number("spacing", step) for step in spacing or [1.0]]
    steps *= len(chosen) if len(steps) == 1 else 1
    if len(steps) != len(chosen):
        raise TypeError(f"there are {len(steps)} spacings for {len(chosen)} axes; give one, or one for each")
    slopes = tuple(call("gradient", x._dense, step, one) for step, one in zip(steps, chosen, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def unwrap(phases: ArrayLike, /, *, axis: int = -1) -> ndarray:
    return call("unwrap", dense(phases), axis)


def interp(x: ArrayLike, known_x: ArrayLike, known_y: ArrayLike, /) -> ndarray:
    return call("interp", dense(x), dense(known_x), dense(known_y))


def convolve(a: ArrayLike, v: ArrayLike, mode: Overlap = "full") -> ndarray:
    return call("convolve", dense(a), dense(v), mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: Overlap = "valid") -> ndarray:
    return call("correlate", dense(a), dense(v), mode)


def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    return call("polyval", dense(p), dense(x))


def polyfit(x: ArrayLike, y: ArrayLike, deg: int) -> ndarray:
    """It solves on the host."""
    return call("polyfit", dense(x), dense(y), deg)
