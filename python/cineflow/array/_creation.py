"""Makes arrays, and converts them."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

import cineflow.array as xp
from cineflow import _core
from cineflow.array._ndarray import (
    ArrayLike,
    Number,
    Shape,
    call,
    dense,
    listed,
    ndarray,
    one_number,
    operand,
    upload,
)

Type = DTypeLike | None


def _on(device: str | None, array: ndarray) -> ndarray:
    if device is not None and device != array.device:
        raise ValueError(f"`device` cannot be {device!r}; choose the one device with `cineflow.set_device`")
    return array


def _default(kind: Literal["default_float", "default_integer"]) -> np.dtype[Any]:
    return np.dtype(_core.device()[kind])


def asarray(x: Any, /, dtype: Type = None, *, device: str | None = None, copy: bool | None = None) -> ndarray:
    """`x` on the GPU. An array that is there already is not copied, unless `copy` says so."""
    if copy is False and not (isinstance(x, ndarray) and (dtype is None or x.dtype == dtype)):
        raise ValueError("this must be copied; leave `copy=False` out")
    if isinstance(x, ndarray):
        return _on(device, astype(x, x.dtype if dtype is None else dtype, copy=bool(copy)))
    host = np.asarray(x, dtype)
    if dtype is None and not hasattr(x, "dtype") and host.dtype in (np.int64, np.float64, np.complex128):
        # Python's numbers take the device's default types, which may have 32 bits.
        default = _default("default_integer" if host.dtype.kind == "i" else "default_float")
        host = np.asarray(x, np.result_type(default, 1j if host.dtype.kind == "c" else 1))
    return _on(device, ndarray._of(upload(host)))


def array(x: Any, /, dtype: Type = None, *, copy: bool | None = True) -> ndarray:
    """As `asarray`, but it copies."""
    return asarray(x, dtype, copy=copy)


def asnumpy(x: ArrayLike, /) -> NDArray[Any]:
    """A NumPy array with these elements."""
    return np.asarray(x)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> ndarray:
    """Copies from any library's array in host memory."""
    return asarray(x if isinstance(x, ndarray) else np.from_dlpack(x), device=device, copy=copy)


def astype(x: ndarray, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None) -> ndarray:
    return _on(device, x if not copy and x.dtype == dtype else call("astype", dense(x), dtype))


def copy(x: ArrayLike, /) -> ndarray:
    return asarray(x).copy()


def full(shape: Shape, fill_value: ArrayLike, dtype: Type = None, *, device: str | None = None) -> ndarray:
    return _on(device, call("full", listed(shape), operand(fill_value), dtype))


def full_like(
    x: ArrayLike, /, fill_value: ArrayLike, dtype: Type = None, *, device: str | None = None
) -> ndarray:
    like = asarray(x)
    return full(like.shape, fill_value, like.dtype if dtype is None else dtype, device=device)


def zeros(shape: Shape, dtype: Type = None, *, device: str | None = None) -> ndarray:
    return full(shape, 0.0, dtype, device=device)


def ones(shape: Shape, dtype: Type = None, *, device: str | None = None) -> ndarray:
    return full(shape, 1.0, dtype, device=device)


def zeros_like(x: ArrayLike, /, dtype: Type = None, *, device: str | None = None) -> ndarray:
    return full_like(x, 0, dtype, device=device)


def ones_like(x: ArrayLike, /, dtype: Type = None, *, device: str | None = None) -> ndarray:
    return full_like(x, 1, dtype, device=device)


# Zeros take no memory until they are needed.
empty, empty_like = zeros, zeros_like


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: Type = None,
    *,
    device: str | None = None,
) -> ndarray:
    ends = (0, start) if stop is None else (start, stop)
    return _on(device, call("arange", *(np.asarray(number).item() for number in (*ends, step)), dtype))


def linspace(
    start: Number,
    stop: Number,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: Type = None,
    device: str | None = None,
) -> ndarray:
    ends = one_number("start", start), one_number("stop", stop)
    return _on(device, call("linspace", *ends, num + (num > 0 and not endpoint), dtype)[:num])


def eye(
    n_rows: int, n_cols: int | None = None, /, k: int = 0, dtype: Type = None, *, device: str | None = None
) -> ndarray:
    return _on(device, call("eye", n_rows, n_rows if n_cols is None else n_cols, k, dtype))


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[ndarray, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"`indexing` cannot be {indexing!r}; give 'xy' or 'ij'")
    count = len(arrays)
    order = [1, 0, *range(2, count)] if indexing == "xy" and count > 1 else range(count)
    lines = (
        xp.reshape(x, [-1 if a == axis else 1 for a in range(count)])
        for x, axis in zip(arrays, order, strict=True)
    )
    return tuple(grid.copy() for grid in xp.broadcast_arrays(*lines))


def tril(x: ArrayLike, /, k: int = 0) -> ndarray:
    return call("tril", dense(x), k)


def triu(x: ArrayLike, /, k: int = 0) -> ndarray:
    return call("triu", dense(x), k)


def bartlett(length: int, /) -> ndarray:
    return call("bartlett", length, None)


def blackman(length: int, /) -> ndarray:
    return call("blackman", length, None)


def hamming(length: int, /) -> ndarray:
    return call("hamming", length, None)


def hanning(length: int, /) -> ndarray:
    return call("hanning", length, None)


def kaiser(length: int, /, beta: float) -> ndarray:
    return call("kaiser", length, beta, None)
