"""Fourier transforms of any length, with NumPy's meaning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Protocol

from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

import cineflow.array as xp
from cineflow.array import _ndarray as base
from cineflow.array._ndarray import ArrayLike, Axes, call, dense, named, ndarray

__all__ = [
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Norm = Literal["backward", "ortho", "forward"] | None
_Many = Sequence[int] | None


class _OverOne(Protocol):
    def __call__(
        self, x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = None
    ) -> ndarray: ...


class _OverMany(Protocol):
    def __call__(
        self, x: ArrayLike, /, s: _Many = None, axes: _Many = ..., norm: _Norm = None
    ) -> ndarray: ...


def _over_one(name: str) -> _OverOne:
    def function(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: _Norm = None) -> ndarray:
        return call(name, dense(x), (base.axes(axis), None if n is None else [n], norm or "backward"))

    return named(name, function, "numpy.fft")


def _over_many(name: str, usual: _Many = None) -> _OverMany:
    def function(x: ArrayLike, /, s: _Many = None, axes: _Many = usual, norm: _Norm = None) -> ndarray:
        x = xp.asarray(x)
        axes = range(-(x.ndim if s is None else len(s)), 0) if axes is None else axes
        if s is not None:
            if len(s) != len(axes):
                raise ValueError(f"`s` has {len(s)} lengths for {len(axes)} axes; give one for each")
            own = [x.shape[axis] for axis in normalize_axis_tuple(axes, x.ndim)]
            s = [length if given == -1 else given for given, length in zip(s, own, strict=True)]
        return call(name.replace("2", "n"), x._dense, (base.axes(axes), s, norm or "backward"))

    return named(name, function, "numpy.fft")


fft = _over_one("fft")
fft2 = _over_many("fft2", (-2, -1))
fftn = _over_many("fftn")
ifft = _over_one("ifft")
ifft2 = _over_many("ifft2", (-2, -1))
ifftn = _over_many("ifftn")
rfft = _over_one("rfft")
rfft2 = _over_many("rfft2", (-2, -1))
rfftn = _over_many("rfftn")
irfft = _over_one("irfft")
irfft2 = _over_many("irfft2", (-2, -1))
irfftn = _over_many("irfftn")


def fftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    return call("fftshift", dense(x), base.axes(axes))


def ifftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    return call("ifftshift", dense(x), base.axes(axes))


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> ndarray:
    return xp.asarray(call("fftfreq", n, d, dtype), device=device)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> ndarray:
    return xp.asarray(call("rfftfreq", n, d, dtype), device=device)


def fftconvolve(
    a: ArrayLike, b: ArrayLike, /, mode: Literal["full", "same", "valid"] = "full", axes: Axes = None
) -> ndarray:
    """As `scipy.signal.fftconvolve`."""
    return call("fftconvolve", dense(a), dense(b), mode, base.axes(axes))
