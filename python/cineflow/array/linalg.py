"""Norms, and decompositions, which run on the host."""

from __future__ import annotations

from typing import NamedTuple

from numpy.typing import DTypeLike

import cineflow.array as xp
from cineflow.array._manipulation import matrix_transpose
from cineflow.array._ndarray import ArrayLike, Axes, axes, call, calls, dense, listed, ndarray
from cineflow.array._products import matmul, outer, tensordot, vecdot

__all__ = [
    "diagonal",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_transpose",
    "norm",
    "outer",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


class _Eigh(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class _Svd(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    return xp.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    return xp.sum(diagonal(x, offset=offset), -1, dtype)


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> ndarray:
    return call("vector_norm", dense(x), ord, axes(axis, keepdims))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str = "fro") -> ndarray:
    """`ord` is "fro", "nuc", 1, 2 or infinity."""
    norms = call("matrix_norm", dense(x), ord if isinstance(ord, str) else f"{ord:g}")
    return norms[..., None, None] if keepdims else norms


def norm(
    x: ArrayLike, /, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> ndarray:
    x = xp.asarray(x)
    chosen = list(range(x.ndim)) if axis is None else listed(axis)
    if ord is not None and len(chosen) not in ((2,) if isinstance(ord, str) else (1, 2)):
        raise ValueError(f"there is no norm {ord!r} over {len(chosen)} axes; give a matrix's two as `axis`")
    if ord is None or len(chosen) == 1:
        return vector_norm(x, axis=chosen, keepdims=keepdims, ord=2 if ord is None else float(ord))
    norms = matrix_norm(xp.moveaxis(x, chosen, (-2, -1)), ord=ord)
    return xp.expand_dims(norms, chosen) if keepdims else norms


def solve(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return call("solve", dense(x1), dense(x2))


def inv(x: ArrayLike, /) -> ndarray:
    x = xp.asarray(x)
    return solve(x, xp.eye(x.shape[-1] if x.shape else 0, dtype=x.dtype))


def lstsq(a: ArrayLike, b: ArrayLike, rcond: None = None) -> tuple[ndarray, ndarray, int, ndarray]:
    """The solution, the sums of squared residuals, the rank and the singular values."""
    if rcond is not None:
        raise ValueError(f"`rcond` cannot be {rcond}; leave it out, for NumPy's default")
    a, b = xp.asarray(a), xp.asarray(b)
    solution, rank, singular_values = calls("lstsq", a._dense, b._dense)
    residuals = xp.ravel(xp.sum(xp.abs(b - a @ solution) ** 2, 0))
    has_residuals = int(rank) == a.shape[1] < a.shape[0]
    return solution, residuals if has_residuals else residuals[:0], int(rank), singular_values


def eigh(x: ArrayLike, /) -> _Eigh:
    return _Eigh(*calls("eigh", dense(x)))


def eigvalsh(x: ArrayLike, /) -> ndarray:
    return eigh(x).eigenvalues


def svd(x: ArrayLike, /, full_matrices: bool = True) -> _Svd:
    """Matrices that are not square need `full_matrices=False`."""
    x = xp.asarray(x)
    if full_matrices and len(set(x.shape[-2:])) > 1:
        raise ValueError("there is no full SVD of a matrix that is not square; give `full_matrices=False`")
    return _Svd(*calls("svd", x._dense))


def svdvals(x: ArrayLike, /) -> ndarray:
    return svd(x, full_matrices=False).S
