"""A GPU node's WGSL, with its arguments."""

from __future__ import annotations

import copy
from typing import Any, Self

import numpy as np

from cineflow import _core
from cineflow import array as xp
from cineflow._issued import Issued
from cineflow.array._kernels import scalar, workgroups
from cineflow.array._ndarray import Shape


class Placeholder(Issued):
    """Stands for every frame of an input, while a node plans. Bind it to a kernel, or compute with `array`."""

    _comes_from = "the arguments of `plan`"
    _spec: _core.Spec
    _array: xp.ndarray
    _index: int

    @classmethod
    def _of(cls, spec: _core.Spec, array: xp.ndarray, index: int) -> Self:
        input = cls._blank()
        input._spec, input._array, input._index = spec, array, index
        return input

    @property
    def spec(self) -> _core.Spec:
        return self._spec

    @property
    def array(self) -> xp.ndarray:
        return self._array


class Kernel(Issued):
    """WGSL that computes an image of the given spec. `docs/kernels.md` has the names that it may use.

    Keyword arguments bind inputs, arrays and other kernels' results by name. A number is `params.NAME`:
    a float is an `f32`, an integer an `i32`, and a truth value or `np.uint32` a `u32`.
    """

    _comes_from = "`Kernel.pixel`, `Kernel.remap` or `Kernel.compute`"
    _head: tuple[str, str, list[int], _core.Spec]
    _parameters: list[tuple[str, tuple[str, float]]]
    _constants: list[tuple[str, tuple[str, float]]]
    _arguments: dict[str, Any]

    @classmethod
    def _of(cls, form: str, wgsl: str, spec: _core.Spec, grid: Shape, arguments: dict[str, Any]) -> Self:
        if not isinstance(spec, _core.Spec):
            raise TypeError(
                f"the result cannot be a {type(spec).__name__}; give a spec, such as `input.spec`"
            )
        kernel = cls._blank()
        kernel._head = form, wgsl, workgroups(grid), spec
        numbers = {name for name, value in arguments.items() if isinstance(value, int | float | np.generic)}
        kernel._parameters = [(name, scalar(value)) for name, value in arguments.items() if name in numbers]
        kernel._arguments = {name: value for name, value in arguments.items() if name not in numbers}
        kernel._constants = []
        return kernel

    @classmethod
    def pixel(cls, wgsl: str, spec: _core.Spec, /, **arguments: Any) -> Self:
        """The WGSL defines `fn pixel(…)`, which returns one pixel."""
        return cls._of("pixel", wgsl, spec, 1, arguments)

    @classmethod
    def remap(cls, wgsl: str, spec: _core.Spec, /, **arguments: Any) -> Self:
        """The WGSL defines `fn source(at: vec3<i32>) -> vec3<i32>`, where each pixel is copied from."""
        return cls._of("remap", wgsl, spec, 1, arguments)

    @classmethod
    def compute(cls, wgsl: str, spec: _core.Spec, workgroups: Shape, /, **arguments: Any) -> Self:
        """The WGSL has a `@compute` entry point, which stores every pixel."""
        return cls._of("compute", wgsl, spec, workgroups, arguments)

    def constants(self, **numbers: float | np.generic) -> Self:
        """A copy whose WGSL has these as `const`. Unlike a parameter, a change compiles it again."""
        kernel = copy.copy(self)
        kernel._constants = [*self._constants, *((name, scalar(value)) for name, value in numbers.items())]
        return kernel

    def _planned(self, earlier: dict[Kernel, tuple[Any, ...]]) -> int:
        """Adds it after the kernels that it needs, and gives its position."""

        def bound(value: Any) -> int | list[int] | _core.Dense:
            if isinstance(value, Kernel):
                return [value._planned(earlier)]
            return value._index if isinstance(value, Placeholder) else xp.asarray(value)._dense

        if self not in earlier:
            arguments = [(name, bound(value)) for name, value in self._arguments.items()]
            earlier[self] = (*self._head, arguments, self._parameters, self._constants)
        return list(earlier).index(self)
