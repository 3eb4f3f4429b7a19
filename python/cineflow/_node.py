"""Nodes, and straight chains of them."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, cast

import numpy as np

from cineflow import array as xp
from cineflow._build import Build, free_name, kebab
from cineflow._frame import Frame, Kind, is_table, kind_of
from cineflow._runnable import Runnable
from cineflow._running import Running


class PortInfo(NamedTuple):
    name: str
    kind: str
    is_optional: bool = False


def _narrowed(value: Any) -> Any:
    if isinstance(value, Frame | xp.ndarray) or is_table(value):
        return value
    wide = np.asarray(value)
    if wide.dtype.name not in ("int64", "float64", "complex128"):
        return wide
    narrow = wide.astype(f"{wide.dtype.kind}{wide.itemsize // 2}")
    return narrow if wide.dtype.kind != "i" or np.array_equal(narrow, wide) else wide


def _in_form_of(given: Any, frame: Frame | None) -> Any:
    if frame is None or isinstance(given, Frame):
        return frame
    if frame._kind == Kind.MEASUREMENTS:
        return frame.rows
    result = frame.device_array if isinstance(given, xp.ndarray) else frame.array.copy()
    is_complex = np.iscomplexobj(given) and frame.spec.channels == 2 and result.dtype == np.float32
    return result.view(np.complex64)[..., 0] if is_complex else result


def _run_once(
    nodes: Sequence[Node],
    inputs: Sequence[Any],
    count: int | None = None,
    last_feeds: Mapping[str, str] | None = None,
) -> list[Frame | None]:
    """What the last node that has outputs sends on each, or on the first `count`."""
    from cineflow._functions import ForEach
    from cineflow._sources import Generate

    build, feeds = Build(), {}
    for port, value in zip(nodes[0]._inputs, inputs, strict=False):
        kind = Kind.IMAGE if port.kind in (Kind.ANY_IMAGE, Kind.IMAGE_OR_LABELS) else Kind(port.kind)
        source = Generate([value := _narrowed(value)], kind=kind_of(value) or kind)
        feeds[port.name] = source.named(port.name)._add_named(build)
    given = {len(nodes) - 1: last_feeds} | {0: feeds}
    names = [node._add_named(build, given.get(n)) for n, node in enumerate(nodes)]
    senders = [(name, node._outputs) for name, node in zip(names, nodes, strict=True) if node._outputs]
    sent: list[list[Frame]] = [[]]
    for name, (first, *others) in senders[-1:]:
        # A run has one stream, so sinks take the other outputs.
        for port in others[: count and count - 1]:
            sent.append([])
            kind = Kind.MEASUREMENTS if port.kind == Kind.MEASUREMENTS else Kind.ANY_IMAGE
            ForEach(sent[-1].append, kind=kind)._add_named(build, {"input": f"{name}.{port.name}"})
        if others:
            build.builder.select(f"{name}.{first.name}")
    sent[0] += Running._of(build.builder.stream(), build.nodes)
    if (most := max(map(len, sent))) != 1:
        raise ValueError(f"it sent {most} frames, not one; stream frames through it with `Generate`")
    return [frames[0] if frames else None for frames in sent]


class Chain(Runnable):
    def then(self, *nodes: Node | Pipeline) -> Pipeline:
        """A pipeline with these after it. Each is fed as a step of the command line is."""
        return Pipeline(self, *nodes)

    def __call__(self, *inputs: Any) -> Any:
        """Runs it on one array for each input, and gives an array or a table's rows; a tuple for several outputs.

        Nodes compute in 32 bits, so NumPy's 64-bit arrays are narrowed. Truth values are labels. A `Frame`
        is taken as it is, and gives a `Frame`.
        """
        from cineflow._built_in import BuiltIn
        from cineflow._functions import Map
        from cineflow.nodes import SplitChannels

        nodes = self._nodes
        ports = nodes[0]._inputs
        needed = sum(not port.is_optional for port in ports)
        if not max(needed, 1) <= len(inputs) <= len(ports):
            names = ", ".join(port.name for port in ports) or "none"
            raise TypeError(f"`{nodes[0]._label}` got {len(inputs)} arrays; its inputs are: {names}")
        if isinstance(nodes[-1], SplitChannels):
            # It refuses more outputs than there are channels, which only the result before it tells.
            feeds = {name: str(feed) for name, feed in cast(BuiltIn, nodes[-1])._settings}
            (image,) = _run_once([*nodes[:-1], Map(np.asarray)], inputs, last_feeds=feeds)
            frames = _run_once([SplitChannels()], [image], image.spec.channels if image else None)
            return tuple(_in_form_of(inputs[0], frame) for frame in frames)
        results = tuple(_in_form_of(inputs[0], frame) for frame in _run_once(nodes, inputs))
        return results if len(results) > 1 else results[0]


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
            if isinstance(part, Runnable) and not isinstance(part, Chain):
                raise TypeError("a `Graph` is no chain of nodes; `save` it, and use that file")
            if not isinstance(part, Chain):
                mend = "add `()` to make one" if isinstance(part, type) else "wrap a function in `Map`"
                raise TypeError(f"{part!r} is no node; {mend}")
        self._chain = [node for part in (first, *others) for node in part._nodes]

    @property
    def _nodes(self) -> Sequence[Node]:
        return self._chain

    def __repr__(self) -> str:
        return f"<Pipeline {' -> '.join(node._label for node in self._chain)}>"
