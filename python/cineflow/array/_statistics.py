"""Reductions, running totals and histograms."""

from __future__ import annotations

from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike

import cineflow.array as xp
from cineflow.array._manipulation import along
from cineflow.array._ndarray import ArrayLike, Axes, axes, call, calls, dense, named, ndarray, operand


class _Reduction(Protocol):
    def __call__(self, x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray: ...


class _Total(Protocol):
    def __call__(
        self, x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> ndarray: ...


class _Spread(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        axis: Axes = None,
        *,
        ddof: float = 0,
        correction: float = 0,
        keepdims: bool = False,
    ) -> ndarray: ...


class _Quantile(Protocol):
    def __call__(
        self, x: ArrayLike, /, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False
    ) -> ndarray: ...


class _Running(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        *,
        include_initial: bool = False,
    ) -> ndarray: ...


def _reduction(name: str) -> _Reduction:
    def function(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
        return call(name, dense(x), axes(axis, keepdims))

    return named(name, function)


def _total(name: str) -> _Total:
    def function(
        x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
    ) -> ndarray:
        return xp.asarray(call(name, xp.asarray(x, dtype)._dense, axes(axis, keepdims)), dtype)

    return named(name, function)


def _spread(name: str) -> _Spread:
    def function(
        x: ArrayLike, /, axis: Axes = None, *, ddof: float = 0, correction: float = 0, keepdims: bool = False
    ) -> ndarray:
        if ddof and correction:
            raise ValueError("`ddof` and `correction` mean the same; give one")
        return call(name, dense(x), axes(axis, keepdims), ddof or correction)

    return named(name, function)


def _quantile(name: str) -> _Quantile:
    def function(x: ArrayLike, /, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
        return call(name, dense(x), operand(q), axes(axis, keepdims))

    return named(name, function)


def _running(name: str, initial: int) -> _Running:
    def function(
        x: ArrayLike,
        /,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        *,
        include_initial: bool = False,
    ) -> ndarray:
        totals = xp.asarray(call(name, *along(xp.asarray(x, dtype), axis)), dtype)
        if not include_initial:
            return totals
        widths = [(int(other == (axis or 0) % totals.ndim), 0) for other in range(totals.ndim)]
        return xp.pad(totals, widths, constant_values=initial)

    return named(name, function)


count_nonzero = _reduction("count_nonzero")
any = _reduction("any")
all = _reduction("all")
min = _reduction("min")
max = _reduction("max")
nanmin = _reduction("nanmin")
nanmax = _reduction("nanmax")
argmin = _reduction("argmin")
argmax = _reduction("argmax")
nanargmin = _reduction("nanargmin")
nanargmax = _reduction("nanargmax")
median = _reduction("median")
nanmedian = _reduction("nanmedian")
sum = _total("sum")
prod = _total("prod")
nansum = _total("nansum")
nanprod = _total("nanprod")
mean = _total("mean")
nanmean = _total("nanmean")
var = _spread("var")
std = _spread("std")
nanvar = _spread("nanvar")
nanstd = _spread("nanstd")
quantile = _quantile("quantile")
percentile = _quantile("percentile")
nanquantile = _quantile("nanquantile")
nanpercentile = _quantile("nanpercentile")
cumulative_sum = cumsum = _running("cumsum", 0)
cumulative_prod = cumprod = _running("cumprod", 1)
nancumsum = _running("nancumsum", 0)
nancumprod = _running("nancumprod", 1)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(all(xp.isclose(a, b, rtol, atol, equal_nan)))


def cov(m: ArrayLike, /, *, rowvar: bool = True, ddof: float = 1) -> ndarray:
    return call("cov", dense(m if rowvar else xp.transpose(m)), ddof)


def histogram(
    x: ArrayLike, /, bins: ArrayLike = 10, range: tuple[float, float] | None = None
) -> tuple[ndarray, ndarray]:
    """The counts and the bins' edges."""
    if isinstance(bins, str):
        raise TypeError(f"`bins` cannot be {bins!r}; give their number or their edges")
    if not np.ndim(bins):
        counts, edges = calls("histogram", dense(x), bins, None if range is None else tuple(range))
        return counts, edges
    return call("histogram_with_edges", dense(x), dense(bins)), xp.asarray(bins)


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> ndarray:
    if weights is None:
        return call("bincount", dense(x), minlength)
    return call("bincount_weighted", dense(x), dense(weights), minlength)
