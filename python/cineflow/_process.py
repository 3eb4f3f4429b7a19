"""Nodes of your own."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np

from cineflow._build import Build, kebab
from cineflow._driver import Driver
from cineflow._frame import Kind
from cineflow._node import Node, PortInfo
from cineflow._state import with_own_state

Value = TypeVar("Value", bool, int, float, str, tuple[float, ...])
Member = TypeVar("Member")


@dataclass(frozen=True)
class Input:
    """Declares an input in a `Process`. An optional one comes as `None` while it has no frame."""

    kind: Kind = Kind.IMAGE
    _: KW_ONLY
    optional: bool = False


@dataclass(frozen=True)
class Output:
    """Declares an output in a `Process`."""

    kind: Kind = Kind.IMAGE


class Parameter(Generic[Value]):
    """Declares a value in a `Process` that a keyword argument, `Running.set` and the viewer can change.

    A tuple is a list of numbers. The node keeps a changed value for its later runs.
    """

    def __init__(
        self,
        default: Value,
        help: str = "",
        *,
        unit: str | None = None,
        range: tuple[float, float] | None = None,
        choices: Sequence[str] = (),
    ) -> None:
        if type(default) not in (bool, int, float, str, tuple):
            raise TypeError(
                f"a parameter cannot be a {type(default).__name__}; give a number, a bool, text or a tuple of numbers"
            )
        self._default: Value = default
        self._help, self._unit, self._range, self._choices = help, unit, range, list(choices)

    def __set_name__(self, owner: type, name: str) -> None:
        self._attribute = name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: object, owner: type) -> Value: ...
    def __get__(self, node: object, owner: type) -> Any:
        return self if node is None else vars(node).get(self._attribute, self._default)

    def __set__(self, node: object, value: Value) -> None:
        if isinstance(self._default, tuple):
            vars(node)[self._attribute] = self._numbers(value)
        else:
            vars(node)[self._attribute] = self._single(value)

    def _numbers(self, value: Any) -> tuple[float, ...]:
        numbers = np.asarray(value)
        if numbers.ndim != 1 or numbers.dtype.kind not in "iuf":
            raise TypeError(f"`{self._attribute}` cannot be {value!r}; give a list of numbers")
        for number in numbers:
            self._check_range(number)
        return tuple(map(float, numbers))

    def _check_range(self, value: Any) -> None:
        if self._range and not self._range[0] <= float(value) <= self._range[1]:
            raise ValueError(
                f"`{self._attribute}` cannot be {value}; give a number from {self._range[0]} to {self._range[1]}"
            )

    def _single(self, value: Any) -> Any:
        kind: type[Any] = type(self._default)
        name = self._attribute
        try:
            fits = isinstance(value, str) == (kind is str) and (kind(value) == value or kind is float)
        except (TypeError, ValueError, OverflowError):
            fits = False
        if not fits:
            raise TypeError(f"`{name}` cannot be {value!r}; give a value of type {kind.__name__}")
        self._check_range(value)
        if self._choices and value not in self._choices:
            raise ValueError(f"`{name}` cannot be {value!r}; give one of {', '.join(self._choices)}")
        return kind(value)


class Process(Node):
    """Derive from this, declare ports and parameters as class attributes, and define one of two methods.

    Each gets the inputs in the order of their declaration, and returns a tuple if there are several outputs.

    - `plan(self, *inputs: Placeholder)` makes a GPU node. It returns a `Kernel` or an expression in
      `cineflow.array`. It runs for each new size or parameter, so no Python runs for a frame.
    - `process(self, *inputs: Frame)` makes a CPU node. It returns an array, a `Frame`, rows as dicts, or `None`
      to send nothing. If its `plan` returns the `Spec`, later nodes are checked before the first frame.

    With none declared, it has the image ports `input` and `output`. A sink sets `output = None`. A run uses
    the node itself, so runs at the same time need one each.
    """

    history = 0
    """How many earlier frames its result depends on. After a seek, it gets those first."""
    is_repeat = False
    """Whether the frame came before, and comes again because a parameter changed during a pause."""

    def __init__(self, **parameters: Any) -> None:
        known = self._declared(Parameter)
        for name, value in parameters.items():
            if name not in known:
                raise TypeError(
                    f"`{self._label}` has no parameter `{name}`; it has: {', '.join(known) or 'none'}"
                )
            setattr(self, name, value)

    def reset(self) -> None:
        """Called before the first frame and after a seek. Set up what you keep between frames here."""

    def finish(self) -> None:
        """Called when the run ends."""

    def _declared(self, kind: type[Member]) -> dict[str, Member]:
        members = {name: member for owner in type(self).__mro__[::-1] for name, member in vars(owner).items()}
        own = {name: member for name, member in vars(self).items() if isinstance(member, kind)}
        return {name: member for name, member in (members | own).items() if isinstance(member, kind)}

    @property
    def _inputs(self) -> Sequence[PortInfo]:
        declared = self._declared(Input) or {"input": Input()}
        return [PortInfo(kebab(name), Kind(port.kind), port.optional) for name, port in declared.items()]

    @property
    def _outputs(self) -> Sequence[PortInfo]:
        declared = self._declared(Output) or ({"output": Output()} if getattr(self, "output", True) else {})
        return [PortInfo(kebab(name), Kind(port.kind)) for name, port in declared.items()]

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        if not hasattr(self, "plan") and not hasattr(self, "process"):
            raise TypeError(f"{type(self).__name__} does nothing; define its `plan` or its `process`")
        is_in_use = build.is_shared or any(node is self for node in build.nodes.values())
        node = with_own_state(self) if is_in_use else self
        help = inspect.cleandoc(type(self).__doc__ or "").partition("\n")[0]
        build.builder.process(
            name, Driver(node, kebab(type(self).__name__), help, self._declared(Parameter)), feeds
        )
