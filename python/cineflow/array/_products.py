"""Products of matrices and tensors."""

from __future__ import annotations

import numpy as np

import cineflow.array as xp
from cineflow.array._ndarray import ArrayLike, Shape, call, dense, listed, ndarray


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return call("matmul", dense(x1), dense(x2))


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: int | tuple[Shape, Shape] = 2) -> ndarray:
    first, second = (range(-axes, 0), range(axes)) if isinstance(axes, int | np.integer) else axes
    return call("tensordot", dense(x1), dense(x2), (listed(first), False), (listed(second), False))


def dot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    a, b = xp.asarray(a), xp.asarray(b)
    return tensordot(a, b, (-1, max(b.ndim - 2, 0))) if a.ndim and b.ndim else a * b


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    rows, columns = xp.moveaxis(x1, axis, -1)[..., None, :], xp.moveaxis(x2, axis, -1)[..., None]
    return matmul(xp.conj(rows) if rows.dtype.kind == "c" else rows, columns)[..., 0, 0]


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return xp.ravel(x1)[:, None] * xp.ravel(x2)


def einsum(subscripts: str, /, *operands: ArrayLike) -> ndarray:
    return call("einsum", subscripts, [dense(x) for x in operands])
