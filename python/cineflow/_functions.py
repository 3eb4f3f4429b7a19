"""Nodes that are one function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from cineflow import array as xp
from cineflow._build import kebab
from cineflow._frame import Frame, Kind
from cineflow._kernel import Placeholder
from cineflow._process import Input, Output, Process


class _Function(Process):
    def __init__(self, function: Callable[..., Any], takes: Kind, gives: Kind | None) -> None:
        if not callable(function):
            raise TypeError(f"`{type(self).__name__}` got a {type(function).__name__}; give it a function")
        self._function, self.input, self.output = function, Input(takes), gives and Output(gives)
        name = getattr(function, "__name__", "")
        self._name = kebab(name) if name.isidentifier() else None


class Map(_Function):
    """Calls a function with each frame's NumPy array, which is read-only.

    It returns an array, or `None` to send nothing. A result of the same size means what the frame did, unless it
    turns out to be mirrored, transposed or rescaled; to say more, return a `Frame`. With
    `kind=Kind.MEASUREMENTS` it returns a dict, or a list of them.
    """

    def __init__(self, function: Callable[[NDArray[Any]], Any], /, *, kind: Kind = Kind.IMAGE) -> None:
        super().__init__(function, Kind.ANY_IMAGE, kind)

    def process(self, frame: Frame, /) -> Any:
        return self._function(frame.array)


class ArrayFn(_Function):
    """A GPU node from a function in `cineflow.array`, which runs once for each size of frame."""

    def __init__(self, function: Callable[[xp.ndarray], xp.ndarray], /, *, kind: Kind = Kind.IMAGE) -> None:
        super().__init__(function, Kind.ANY_IMAGE, kind)

    def plan(self, frames: Placeholder, /) -> Any:
        return self._function(frames.array)


class ForEach(_Function):
    """A sink that calls a function with each `Frame`. For tables or meshes, give their `kind`."""

    def __init__(self, function: Callable[[Frame], object], /, *, kind: Kind = Kind.ANY_IMAGE) -> None:
        super().__init__(function, kind, None)

    def process(self, frame: Frame, /) -> None:
        self._function(frame)
