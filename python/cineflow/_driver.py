"""Stands between a `Process` and the Rust node that runs it (`python/src/process.rs`)."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from cineflow import _core
from cineflow import array as xp
from cineflow._build import kebab
from cineflow._frame import Frame, Kind, Sender, pixels
from cineflow._host_random import refusing_numpys_draws
from cineflow._kernel import Kernel, Placeholder

if TYPE_CHECKING:
    from cineflow._process import Parameter, Process


class Driver:
    def __init__(self, node: Process, name: str, help: str, parameters: Mapping[str, Parameter[Any]]) -> None:
        self.name, self.help, self.history = name, help, node.history
        self.inputs, self.outputs, self.is_on_cpu = node._inputs, node._outputs, hasattr(node, "process")
        self.parameters = [
            SimpleNamespace(
                name=kebab(key),
                help=known._help,
                unit=known._unit,
                range=known._range,
                choices=known._choices,
                is_whole=type(known._default) is int,
                value=getattr(node, key),
            )
            for key, known in parameters.items()
        ]
        self._node: Any = node
        self._attributes, self._has_begun = list(parameters), False
        self._senders = [Sender(Kind(port.kind)) for port in self.outputs]

    def _for_each_output(self, result: Any) -> Sequence[Any]:
        count = len(self.outputs)
        if count <= 1 or result is None:
            return [result] * count
        if not isinstance(result, tuple) or len(result) != count:
            raise TypeError(
                f"return a tuple with a value for each of {', '.join(port.name for port in self.outputs)}"
            )
        return result

    def _answer(self, planned: Any, kind: str) -> Any:
        if self.is_on_cpu:
            if planned is None or isinstance(planned, _core.Spec):
                return planned
            raise TypeError("beside a `process`, `plan` may only return a spec; remove one of the two")
        if isinstance(planned, xp.ndarray):
            return pixels(planned, Kind(kind))._dense
        if not isinstance(planned, Kernel):
            raise TypeError(
                f"a GPU node gave a {type(planned).__name__}; return a `Kernel`, or an array of `cineflow.array`"
            )
        kernels: dict[Kernel, tuple[Any, ...]] = {}
        planned._planned(kernels)
        return list(kernels.values())

    def plan(self, values: list[Any], inputs: list[tuple[_core.Spec, _core.Dense] | None]) -> list[Any]:
        for attribute, value in zip(self._attributes, values, strict=True):
            setattr(self._node, attribute, value)
        given = [
            input and Placeholder._of(input[0], xp.ndarray._of(input[1]), n) for n, input in enumerate(inputs)
        ]
        with contextlib.nullcontext() if self.is_on_cpu else refusing_numpys_draws(self._node):
            planned = self._for_each_output(self._node.plan(*given) if hasattr(self._node, "plan") else None)
        return [self._answer(one, port.kind) for one, port in zip(planned, self.outputs, strict=True)]

    def process(
        self, received: list[_core.Received | None], must_reset: bool, is_repeat: bool
    ) -> list[_core.Sent | None]:
        if must_reset or not self._has_begun:
            self._node.reset()
        self._has_begun, self._node.is_repeat = True, is_repeat
        frames = [one and Frame._received(one) for one in received]
        like = next((frame.spec for frame in frames if frame and frame._has_pixels), None)
        results = self._for_each_output(self._node.process(*frames))
        return [send(result, like) for send, result in zip(self._senders, results, strict=True)]

    def finish(self) -> None:
        self._node.finish()
