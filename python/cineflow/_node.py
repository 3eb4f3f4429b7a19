"""Nodes, and straight chains of them."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from cineflow._build import Build, free_name, kebab
from cineflow._calling import Stack, call
from cineflow._frame import Kind
from cineflow._runnable import Runnable


class PortInfo(NamedTuple):
    name: str
    kind: str
    is_optional: bool = False


class Chain(Runnable):
    def then(self, *nodes: Node | Pipeline) -> Pipeline:
        """A pipeline with these after it. Each is fed as a step of the command line is."""
        return Pipeline(self, *nodes)

    def __call__(self, *inputs: Any, stack: Stack | None = None) -> Any:
        """Runs it on one array for each input, and gives an array, a table's rows or a `Mesh`; a tuple for several outputs.

        For a stack of images, `stack` must say whether it is `"frames"`, as in `Generate`, or one `"volume"`.
        Frames give a stack, or rows with a column `frame`, and a single image beside them is held for each.

        An array of 64 bits is taken as one of 32 only if that changes no value. Truth values are labels. A
        `Frame` is taken as it is, and gives a `Frame`.
        """
        return call(self._nodes, inputs, stack)


class Node(Chain):
    """A source, a step or a sink. To write your own, see `Process` and `Map`."""

    _name: str | None = None
    _is_source = _is_watched = _is_written = _takes_any_shape = False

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

    @property
    def _aliases(self) -> Mapping[str, str]:
        """For each second name of a port, the first."""
        return {}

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
