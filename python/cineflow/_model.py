"""ONNX models, run on arrays as they are."""

from __future__ import annotations

import contextlib
import importlib.util
import os
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cineflow import _core
from cineflow import array as xp
from cineflow._frame import Path


class TensorInfo(NamedTuple):
    """An input or output as a model declares it. What it leaves open is `None`."""

    name: str
    dtype: np.dtype[Any] | None
    shape: tuple[int | None, ...] | None


def _info(name: str, dtype: str | None, shape: list[int | None] | None) -> TensorInfo:
    return TensorInfo(
        name, None if dtype is None else np.dtype(dtype), None if shape is None else tuple(shape)
    )


def _as_declared(value: ArrayLike, input: TensorInfo) -> _core.Dense:
    array = value if isinstance(value, xp.ndarray) else np.asarray(value)
    if input.dtype is None or array.dtype == input.dtype:
        return xp.asarray(array)._dense
    are_whole = array.dtype.kind in "iu" and input.dtype.kind in "iu"
    if not (are_whole or np.can_cast(array.dtype, input.dtype, "same_kind")):
        raise TypeError(f"the input {input.name!r} takes {input.dtype}, not {array.dtype}; convert the array")
    converted = array.astype(input.dtype)
    if are_whole and not np.array_equal(converted, array):
        raise ValueError(f"a value does not fit into {input.dtype}, which the input {input.name!r} takes")
    return xp.asarray(converted)._dense


class Model:
    """An ONNX model, to look into or to compare with the framework that it came from.

    To run one on frames, use `nodes.Segment`, `nodes.Classify` or `nodes.Network`.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._model = os.path.abspath(path), _core.Model(os.path.abspath(path))

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """Each has a `name`, a `dtype` and a `shape`, in which a length that may vary is `None`."""
        return tuple(_info(*declared) for declared in self._model.inputs())

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        """They are described as the inputs are."""
        return tuple(_info(*declared) for declared in self._model.outputs())

    @property
    def unsupported_operators(self) -> tuple[str, ...]:
        """Those of its operators that the engine `gpu` lacks."""
        return tuple(self._model.unsupported_operators())

    def run(
        self, /, *arrays: ArrayLike, engine: Literal["auto", "gpu", "cpu"] = "auto", **named: ArrayLike
    ) -> list[NDArray[Any]]:
        """Takes an array for each input, in their order or by their names, and gives one for each output.

        Nothing is resized or scaled. An array only gets its input's type, as float64 becomes float32.
        """
        inputs = self.inputs
        names = [input.name for input in inputs]
        if len(arrays) > len(names) or set(named) != set(names[len(arrays) :]):
            given = f"{len(arrays)} arrays" + (f" and {sorted(named)}" if named else "")
            raise TypeError(f"`{self._path}` got {given}; give one for each of {names}")
        values = [*arrays, *(named[name] for name in names[len(arrays) :])]
        results = self._model.run(list(map(_as_declared, values, inputs)), engine)
        return [np.asarray(xp.ndarray._of(result)) for result in results]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._path,)

    def __repr__(self) -> str:
        return f"Model({self._path!r})"


def _suggest_runtime() -> None:
    """Finds this interpreter's `onnxruntime` without importing it, which would take long."""
    with contextlib.suppress(ImportError, ValueError):
        found = importlib.util.find_spec("onnxruntime")
        if found is not None and found.origin is not None:
            _core.suggest_runtime(os.path.dirname(found.origin))


_suggest_runtime()
