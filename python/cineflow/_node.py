"""Nodes, and straight chains of them."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from cineflow import array as xp
from cineflow._build import Build, free_name, kebab
from cineflow._frame import Frame, Kind, kind_of
from cineflow._runnable import Runnable
from cineflow._running import Running


class PortInfo(NamedTuple):
    name: str
    kind: str
    is_optional: bool = False


def _narrowed(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or value.dtype not in (np.int64, np.float64, np.complex128):
        return value
    narrow = value.astype(f"{value.dtype.kind}{value.itemsize // 2}")
    return narrow if value.dtype.kind != "i" or np.array_equal(narrow, value) else value


class Chain(Runnable):
    def then(self, *nodes: Node | Pipeline) -> Pipeline:
        """A pipeline with these after it. Each is fed as a step of the command line is."""
        return Pipeline(self, *nodes)

    def __call__(self, *inputs: Any) -> Any:
        """Runs it on one array for each input, and gives its first output as an array, or a table's rows.

        Nodes compute in 32 bits, so NumPy's 64-bit arrays are narrowed. Truth values are labels. A `Frame`
        is taken as it is, and gives a `Frame`.
        """
        from cineflow._sources import Generate

        first, *others = self._nodes
        ports = first._inputs
        needed = sum(not port.is_optional for port in ports)
        if not max(needed, 1) <= len(inputs) <= len(ports):
            names = ", ".join(port.name for port in ports) or "none"
            raise TypeError(f"`{first._label}` got {len(inputs)} arrays; its inputs are: {names}")
        build, feeds = Build(), {}
        for port, value in zip(ports, inputs, strict=False):
            kind = Kind.IMAGE if port.kind in (Kind.ANY_IMAGE, Kind.IMAGE_OR_LABELS) else Kind(port.kind)
            feeds[port.name] = (
                Generate([_narrowed(value)], kind=kind_of(value) or kind).named(port.name)._add_named(build)
            )
        first._add_named(build, feeds)
        for node in others:
            node._add_named(build)
        frames = list(Running(build.builder.stream(), build.nodes))
        if len(frames) != 1:
            raise ValueError(
                f"it sent {len(frames)} frames, not one; stream frames through it with `Generate`"
            )
        if isinstance(inputs[0], Frame):
            return frames[0]
        if frames[0]._kind == Kind.MEASUREMENTS:
            return frames[0].rows
        result = frames[0].device_array if isinstance(inputs[0], xp.ndarray) else frames[0].array.copy()
        is_complex = np.iscomplexobj(inputs[0]) and result.shape[-1] == 2 and result.dtype == np.float32
        return result.view(np.complex64)[..., 0] if is_complex else result


class Node(Chain):
    """A source, a step or a sink. To write your own, see `Process` and `Map`."""

    _name: str | None = None
    _is_source = _is_watched = _is_written = False

    def named(self, name: str) -> Self:
        """A copy with the name that errors, reports, views and later nodes' inputs use."""
        if not name or kebab(name) != name.replace("_", "-"):
            raise ValueError(f"a name cannot be {name!r}; give lower-case words with `-` or `_` between them")
        named = copy.copy(self)
        named._name = kebab(name)
        return named

    def __repr__(self) -> str:
        return f"<{type(self).__name__} `{self._label}`>"

    @property
    def _nodes(self) -> Sequence[Node]:
        return [self]

    @property
    def _label(self) -> str:
        return self._name or kebab(type(self).__name__)

    @property
    def _inputs(self) -> Sequence[PortInfo]:
        return [] if self._is_source else [PortInfo("input", Kind.ANY_IMAGE)]

    @property
    def _outputs(self) -> Sequence[PortInfo]:
        return [PortInfo("output", Kind.ANY_IMAGE)] if self._is_source else []

    def _identity(self) -> str:
        """What decides its results and is not known to Rust, so that a batch notices a change."""
        return ""

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        raise TypeError(f"{type(self).__name__} does nothing; derive your node from `Process`")

    def _add_named(
        self, build: Build, feeds: Mapping[str, str] | None = None, name: str | None = None
    ) -> str:
        if not build.nodes and not self._is_source:
            raise ValueError(f"`{self._label}` has nothing before it; start with `Source` or `Generate`")
        name = name or free_name(self._label, [*build.nodes, *build.builder.names()])
        self._add(build, name, list((feeds or {}).items()))
        build.nodes[name] = self
        return name


class Pipeline(Chain):
    """Nodes in a row: `Pipeline(a, b, c)` is `a.then(b).then(c)`. A sink passes its input on."""

    def __init__(self, first: Chain, *others: Chain) -> None:
        for part in (first, *others):
            if not isinstance(part, Chain):
                mend = "add `()` to make one" if isinstance(part, type) else "wrap a function in `Map`"
                raise TypeError(f"{part!r} is no node; {mend}")
        self._chain = [node for part in (first, *others) for node in part._nodes]

    @property
    def _nodes(self) -> Sequence[Node]:
        return self._chain

    def __repr__(self) -> str:
        return f"<Pipeline {' -> '.join(node._label for node in self._chain)}>"
