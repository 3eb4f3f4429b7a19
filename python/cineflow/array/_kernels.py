"""Your own kernels, under CuPy's names but in WGSL."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from cineflow import _core
from cineflow.array._ndarray import ArrayLike, Axes, Shape, axes, call, listed, ndarray, operand

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def scalar(value: Any) -> tuple[str, float]:
    """A float is an `f32`, an integer an `i32`, and a truth value or an unsigned NumPy integer a `u32`."""
    if isinstance(value, float | np.floating):
        return "f", float(value)
    if isinstance(value, bool | np.bool_ | np.unsignedinteger):
        return "u", int(np.uint32(int(value)))
    return "i", int(np.int32(operator.index(value)))


def workgroups(counts: Shape) -> list[int]:
    given = listed(counts)
    if not 1 <= len(given) <= 3 or min(given) < 0:
        raise ValueError(f"the workgroups cannot be {counts}; give one to three counts")
    return [*given, 1, 1][:3]


class ElementwiseKernel:
    """A WGSL expression as a lazy function: `ElementwiseKernel("x, y", "(x - y) * (x - y)")`.

    `T` is the arguments' common type, and `i` the element's number. A parameter such as `gain: f32` is
    converted. One such as `table: array` is not broadcast, and `load_table(k)` reads it.
    """

    def __init__(
        self, parameters: str, expression: str, *, preamble: str = "", dtype: DTypeLike | None = None
    ) -> None:
        self._definition = parameters, expression, preamble, dtype

    def __call__(self, *arguments: ArrayLike) -> ndarray:
        return call("elementwise", *self._definition, [operand(argument) for argument in arguments])


class ReductionKernel:
    """Maps each element, and combines shares `a` and `b`: `ReductionKernel("x", "x * x", "a + b", "0")`."""

    def __init__(
        self,
        parameters: str,
        map: str,
        combine: str,
        identity: str,
        *,
        preamble: str = "",
        dtype: DTypeLike | None = None,
    ) -> None:
        self._definition = [parameters, map, combine, identity, preamble], dtype

    def __call__(self, *arguments: ArrayLike, axis: Axes = None, keepdims: bool = False) -> ndarray:
        return call("reduction", *self._definition, [operand(x) for x in arguments], axes(axis, keepdims))


class RawModule:
    """WGSL as it is, with its buffers in `@group(0)`."""

    def __init__(self, code: str) -> None:
        self._compiled = _core.RawModule(code)

    def get_function(self, name: str) -> RawKernel:
        return RawKernel(self, name)


class RawKernel:
    """One entry point. A call takes the workgroups, and then arrays and numbers by their names in the WGSL."""

    def __init__(self, code: str | RawModule, name: str) -> None:
        self._module, self._name = code if isinstance(code, RawModule) else RawModule(code), name

    def __call__(self, grid: Shape, /, **arguments: ndarray | float | np.generic) -> None:
        for name, value in arguments.items():
            if not isinstance(value, ndarray | int | float | np.generic):
                raise TypeError(f"`{name}` is a {type(value).__name__}; give a number, or use `asarray`")
        arrays = [(name, value._dense) for name, value in arguments.items() if isinstance(value, ndarray)]
        numbers = [
            (name, scalar(value)) for name, value in arguments.items() if not isinstance(value, ndarray)
        ]
        self._module._compiled.dispatch(self._name, workgroups(grid), arrays, numbers)


def fuse(function: Callable[Arguments, Result] | None = None, /) -> Any:
    """Makes a function compute and store its results at once, so that their users do not repeat the work.

    Element-wise work is fused with or without this.
    """
    if function is None:
        return fuse

    def stored(result: Any) -> Any:
        return call("evaluate", result._dense) if isinstance(result, ndarray) else result

    @functools.wraps(function)
    def fused(*arguments: Arguments.args, **options: Arguments.kwargs) -> Any:
        results = function(*arguments, **options)
        return tuple(map(stored, results)) if isinstance(results, tuple) else stored(results)

    return fused
