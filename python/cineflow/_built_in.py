"""Makes a class of each node in the registry."""

from __future__ import annotations

import functools
import inspect
import keyword
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from cineflow import _core
from cineflow._build import Build, settings, text
from cineflow._node import Node, PortInfo

# A setting with more numbers than any kernel of weights has is taken for an image.
_MOST_NUMBERS = 4096
_TYPES = {
    "Number": "float",
    "Whole": "int",
    "Flag": "bool",
    "Path": "str | PathLike[str]",
    "List": "ArrayLike",
    "Point": "ArrayLike",
}


class BuiltIn(Node):
    _info: ClassVar[_core.NodeInfo]

    def __init__(self, first: Any = None, /, **values: Any) -> None:
        known = self._info["parameters"]
        if first is not None:
            if not known or python_name(known[0]["name"]) in values:
                raise TypeError(f"`{self._label}` has no parameter left that could be {first!r}")
            values = {known[0]["name"]: first, **values}
        numbers = {python_name(one["name"]) for one in known if one["kind"] in ("Number", "Whole")}
        for name, value in values.items():
            if np.size(value) > _MOST_NUMBERS or (np.ndim(value) > 1 and python_name(name) in numbers):
                raise TypeError(
                    f"`{name}` cannot be an image; to run the node on one, write `{type(self).__name__}()(image)`"
                )
        self._settings = settings(values)
        _core.check_settings(self._info["name"], self._settings)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"`{self._label}` cannot change; make a new one, or use `Running.set`")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        given = ", ".join(f"{python_name(name)}={text(value)}" for name, value in self._settings)
        return f"{type(self).__name__}({given})"

    @property
    def _ports(self) -> _core.ShapedPorts:
        shaping = {known["name"]: known["kind"] for known in self._info["parameters"] if known["is_shaping"]}
        given = tuple((name, text(value)) for name, value in self._settings if name in shaping)
        if not given:
            inputs, outputs = self._info["variants"][0]
            return {"inputs": inputs, "outputs": outputs, "aliases": []}
        versions = tuple(_version(value) for name, value in given if shaping[name] == "Path")
        return _shaped_ports(self._info["name"], given, versions)

    @property
    def _aliases(self) -> Mapping[str, str]:
        return dict(self._ports["aliases"])

    @property
    def _inputs(self) -> Sequence[PortInfo]:
        return [PortInfo(*port) for port in self._ports["inputs"]]

    @property
    def _outputs(self) -> Sequence[PortInfo]:
        return [PortInfo(*port) for port in self._ports["outputs"]]

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        build.builder.registered(name, self._info["name"], [*self._settings, *feeds])


def _version(path: str) -> tuple[int, ...] | None:
    try:
        file = os.stat(path)
    except OSError:
        return None
    return file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns


@functools.lru_cache(maxsize=64)
def _shaped_ports(node: str, shaping: tuple[tuple[str, str], ...], versions: object) -> _core.ShapedPorts:
    """The `versions` of the files that the settings name keep the cache from outliving those."""
    return _core.ports_with(node, shaping)


def python_name(name: str) -> str:
    return name.replace("-", "_") + "_" * keyword.iskeyword(name)


def _frozen(default: Any) -> Any:
    """Lists become tuples, so that no default can be changed."""
    return tuple(map(_frozen, default)) if isinstance(default, list) else default


def signature(info: _core.NodeInfo) -> inspect.Signature:
    """The first parameter may be positional. An input's name takes that of the node which feeds it."""
    only, either = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters: list[inspect.Parameter] = []
    for known in info["parameters"]:
        kind, default = _TYPES.get(known["kind"], "Any"), _frozen(known["default"])
        if known["choices"] and known["kind"] == "Text":
            kind = f"Literal{known['choices']}"
        default = int(default) if kind == "int" and default is not None else default
        kind += " | None" * (default is None and kind != "Any")
        place = only if parameters else either
        parameters.append(
            inspect.Parameter(python_name(known["name"]), place, default=default, annotation=kind)
        )
    for name, _, _ in info["variants"][0][0]:
        parameters.append(inspect.Parameter(python_name(name), only, default=None, annotation="str | None"))
    if info["name"] == "wgsl":
        parameters.append(inspect.Parameter("parameters", inspect.Parameter.VAR_KEYWORD, annotation="float"))
    if info["name"] == "network":
        parameters.append(inspect.Parameter("inputs", inspect.Parameter.VAR_KEYWORD, annotation="str"))
    return inspect.Signature(parameters)


def class_of(info: _core.NodeInfo) -> type[BuiltIn]:
    described = (
        f"{python_name(one['name'])}: {one['help']} Give {one['expected']}." for one in info["parameters"]
    )
    # The rest is the example, in the command line's form.
    details = re.split(r"^```|^Example", info["details"], flags=re.MULTILINE)[0].strip()
    members = {
        "__doc__": "\n\n".join(filter(None, [info["help"], details, "\n".join(described)])),
        "__module__": "cineflow.nodes",
        "__signature__": signature(info),
        "_info": info,
        "_takes_any_shape": info["name"] == "network",
    }
    return type(info["name"].title().replace("-", ""), (BuiltIn,), members)
