"""Any graph, connection by connection."""

from __future__ import annotations

import graphlib
from collections.abc import Sequence
from typing import NamedTuple, Self

from cineflow._build import Build, free_name, kebab
from cineflow._issued import Issued
from cineflow._node import Node
from cineflow._runnable import Runnable


class Port(Issued):
    """An input or an output of a node in a graph."""

    _comes_from = "what `Graph.add` gives"
    _graph: Graph
    _node: str
    _name: str
    _is_input: bool

    @classmethod
    def _of(cls, graph: Graph, node: str, name: str, is_input: bool) -> Self:
        port = cls._blank()
        port._graph, port._node, port._name, port._is_input = graph, node, name, is_input
        return port

    def __repr__(self) -> str:
        return f"{self._node}.{self._name}"


class Ports(Issued):
    """A node's ports as attributes, such as `.input` and `.output`."""

    _comes_from = "`Graph.add`"
    _name: str
    _ports: dict[str, Port]

    @classmethod
    def _of(cls, graph: Graph, name: str, node: Node) -> Self:
        ports = cls._blank()
        ports._name = name
        ports._ports = {port.name: Port._of(graph, name, port.name, True) for port in node._inputs}
        ports._ports |= {port.name: Port._of(graph, name, port.name, False) for port in node._outputs}
        ports._ports |= {alias: ports._ports[own] for alias, own in node._aliases.items()}
        return ports

    def __getattr__(self, name: str) -> Port:
        if name.startswith("_"):
            raise AttributeError(name)
        if kebab(name) not in self._ports:
            raise AttributeError(f"`{self._name}` has no port `{name}`; it has {', '.join(self._ports)}")
        return self._ports[kebab(name)]

    def __repr__(self) -> str:
        return self._name


class _Connection(NamedTuple):
    output: Port
    latest_only: bool | None
    nearest: float | None
    joins: tuple[bool, bool]
    delayed: bool


class Graph(Runnable):
    """Nodes with any branches and joins. Its output is that of the last node to be added that has one."""

    def __init__(self) -> None:
        self._added: dict[str, Node] = {}
        self._feeds: dict[tuple[str, str], _Connection] = {}

    def add(self, node: Node) -> Ports:
        if not isinstance(node, Node):
            raise TypeError(f"{node!r} is no node; add one node at a time")
        name = free_name(node._label, self._added)
        self._added[name] = node
        return Ports._of(self, name, node)

    def connect(
        self,
        output: Port,
        input: Port,
        *,
        latest_only: bool | None = None,
        nearest: float | None = None,
        hold: bool = False,
        span: bool = False,
        delayed: bool = False,
    ) -> None:
        """Feeds an input. By default it gets every frame, joined with the node's other inputs by number.

        It gets only the newest with `latest_only`, the one within `nearest` seconds, the last so far with
        `hold`, and the one before with `delayed`. A cycle needs a delayed connection into an optional input.
        With `span`, which is the default for a source's waveform, it gets the samples since the last frame.
        """
        for port, is_input in (output, False), (input, True):
            if not isinstance(port, Port) or port._is_input != is_input or port._graph is not self:
                raise TypeError(f"`{port}` is no {'input' if is_input else 'output'} in this graph")
        if (fed := (input._node, input._name)) in self._feeds:
            raise ValueError(f"`{input}` is fed by `{self._feeds[fed].output}` already")
        self._feeds[fed] = _Connection(output, latest_only, nearest, (hold, span), delayed)

    @property
    def _nodes(self) -> Sequence[Node]:
        return list(self._added.values())

    def _early_feeds(self, name: str) -> dict[str, Port]:
        """Those that must be there before the node, which leaves out the ones that may close a cycle."""
        feeds = {}
        for port in self._added[name]._inputs:
            feed = self._feeds.get((name, port.name))
            if feed is None and not port.is_optional:
                raise ValueError(f"`{name}.{port.name}` has no connection; connect an output to it")
            if feed is not None and not (feed.delayed and port.is_optional):
                feeds[port.name] = feed.output
        return feeds

    def _add_all(self, build: Build) -> None:
        feeds = {name: self._early_feeds(name) for name in self._added}
        before = {name: [output._node for output in outputs.values()] for name, outputs in feeds.items()}
        try:
            order = list(graphlib.TopologicalSorter(before).static_order())
        except graphlib.CycleError as cycle:
            names = " -> ".join(cycle.args[1])
            raise ValueError(
                f"{names} is a cycle; close it with `delayed=True`, into an optional input"
            ) from None
        for name in order:
            self._added[name]._add_named(
                build, {key: str(output) for key, output in feeds[name].items()}, name
            )
        for input, (output, *how) in self._feeds.items():
            build.builder.connect((str(output), *input), *how)  # type: ignore[arg-type]
        for name in [name for name, node in self._added.items() if node._outputs][-1:]:
            build.builder.select(name)
