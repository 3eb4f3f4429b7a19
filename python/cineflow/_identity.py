"""A text that changes when a Python node's code, settings or files do, and is the same in every process."""

from __future__ import annotations

import contextlib
import dis
import functools
import hashlib
import importlib.metadata
import importlib.util
import io
import logging
import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from cineflow import _core
from cineflow import array as xp

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_DEEPEST = 32
# These decide no result. The last is how a class lists its slots.
_INERT = (logging.Logger, type(threading.Lock()), type(threading.RLock()), MemberDescriptorType)
# Code that uses a name like `imread`, `ReadImage` or `load_model` most likely reads a file.
_READER = re.compile(
    r"(^|_)(open|(im|dcm|wav)?read|load(txt|mat)?)(_|$)|^(Read|Load)[A-Z]|"
    r"^(genfromtxt|fromfile|memmap|from_pretrained|InferenceSession)$"
)
_BUILDERS = {"__new__", "__init__", "__post_init__"}
_SURROUNDINGS = {"environ", "getenv", "argv"}


@dataclass(frozen=True)
class Identity:
    text: str
    unseen: str | None
    """Something that the text does not cover, if there is any."""


def _is_users(module: str | None) -> bool:
    top = (module or "").partition(".")[0]
    if top in {"cineflow", *sys.stdlib_module_names}:
        return False
    if top and top not in sys.modules and (found := importlib.util.find_spec(top)):
        return not (found.origin or "").startswith(_INSTALLED)
    return not (getattr(sys.modules.get(top), "__file__", None) or "").startswith(_INSTALLED)


@functools.cache
def _distributions() -> dict[str, list[str]]:
    return dict(importlib.metadata.packages_distributions())


@functools.cache
def _library_version(module: str | None) -> tuple[str, ...]:
    top = (module or "").partition(".")[0]
    if top in {"cineflow", "__main__", *sys.stdlib_module_names}:
        return ()
    return tuple(importlib.metadata.version(name) for name in _distributions().get(top, []))


def _all_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _all_code(inner) if isinstance(inner, CodeType) else ()


def _members(kind: type, is_built: bool) -> list[Any]:
    """A class's name and what the user wrote in it. What built an object counts only if it may run again."""
    members = [pair for base in kind.__mro__ if _is_users(base.__module__) for pair in vars(base).items()]
    methods = {name: member for name, member in reversed(members) if isinstance(member, FunctionType)}
    others = (method for name, method in methods.items() if name not in _BUILDERS)
    skips_builders = is_built and not any("__init__" in method.__code__.co_names for method in others)
    chosen = [
        (name, member)
        for name, member in members
        if (
            isinstance(member, FunctionType | staticmethod | classmethod)
            or not name.startswith(("__", "_abc"))
        )
        and not (skips_builders and name in _BUILDERS)
    ]
    return [kind.__name__, _library_version(kind.__module__), *chosen]


class _Walk:
    def __init__(self) -> None:
        self.unseen: str | None = None
        self.reader: str | None = None
        self.has_found_file = False
        # What the user's code may take from the user's modules, and those modules.
        self._names: set[str] = set()
        self._modules: list[ModuleType] = []
        # It holds the values too, so that no `id` is used again.
        self._seen: dict[int, tuple[int, Any]] = {}

    def text(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, str | os.PathLike):
            return repr(os.fspath(value)) + self._file_version(value)
        if isinstance(value, bool | int | float | complex | bytes | np.generic | None):
            return repr(value)
        if id(value) in self._seen and not isinstance(value, tuple | CodeType):
            return f"#{self._seen[id(value)][0]}"
        if depth > _DEEPEST:
            return str(self._miss(f"values that are nested over {_DEEPEST} deep"))
        if not isinstance(value, tuple | CodeType):
            self._seen[id(value)] = (len(self._seen), value)
        return f"({','.join(self.text(part, depth + 1) for part in self._parts(value))})"

    def text_of_modules(self) -> str:
        """Their values that any of the code names. Those may be more code, which names more."""
        texts: dict[tuple[str, str], str] = {}
        while named := [
            (module, name)
            for module in self._modules
            for name in sorted(self._names.intersection(vars(module)))
            if (module.__name__, name) not in texts
        ]:
            texts |= {(module.__name__, name): self.text(vars(module)[name]) for module, name in named}
        return repr(texts)

    def _miss(self, what: str) -> list[Any]:
        self.unseen = self.unseen or what
        return []

    def _file_version(self, path: str | os.PathLike[str]) -> str:
        """Any text that names a file may be that of a model or a table."""
        if not os.path.isfile(path):
            return ""
        self.has_found_file = True
        return f"@{_core.digest_of_files(path)}"

    def _used(self, function: FunctionType) -> list[Any]:
        """Its globals, closure and imports."""
        codes = list(_all_code(function.__code__))
        names = [name for code in codes for name in code.co_names]
        used = [function.__globals__.get(name) for name in names]
        # `getattr` takes a name as text.
        self._names.update(
            names, (text for code in codes for text in code.co_consts if isinstance(text, str))
        )
        self.reader = self.reader or next(filter(_READER.search, names), None)
        for name in _SURROUNDINGS.intersection(names):
            self._miss(f"what `{function.__name__}` takes from `{name}`")
        for step in (step for code in codes for step in dis.get_instructions(code)):
            if step.opname == "IMPORT_NAME" and _is_users(step.argval):
                self._miss(f"`{step.argval}`, which `{function.__name__}` imports as it runs,")
            elif step.opname == "IMPORT_NAME":
                used += _library_version(step.argval)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            # A cell is empty until its variable is assigned, and `super()` makes one for the class.
            with contextlib.suppress(ValueError):
                used += [] if name == "__class__" else [cell.cell_contents]
        return used

    def _parts(self, value: Any) -> list[Any]:
        """What a value is made of. A library's code counts by its name and version."""
        match value:
            case np.ma.MaskedArray():
                return [value.data, np.ma.getmaskarray(value), value.fill_value]
            case np.ndarray() if value.dtype.hasobject:
                return [value.shape, *value.flat]
            case np.ndarray() | xp.ndarray():
                return [value.shape, str(value.dtype), hashlib.sha256(np.asarray(value).tobytes()).digest()]
            case list() | tuple() if type(value) in (list, tuple):
                return list(value)
            case set() | frozenset():
                return sorted(self.text(member, _DEEPEST // 2) for member in value)
            case dict() | MappingProxyType() if type(value) in (dict, MappingProxyType):
                return [part for pair in value.items() for part in pair]
            case CodeType():
                return [value.co_code, " ".join(value.co_names), *value.co_consts]
            case MethodType():
                return [value.__func__, value.__self__]
            case BuiltinFunctionType():
                return [value.__name__, value.__self__]
            case staticmethod() | classmethod():
                return [value.__func__]
            case property():
                return [value.fget]
            case functools.cached_property():
                return [value.func]
            case FunctionType() if _is_users(value.__module__):
                own = {
                    name: part
                    for name, part in vars(value).items()
                    if name[0] != "_" or name == "__wrapped__"
                }
                return [value.__code__, value.__defaults__, value.__kwdefaults__, own, *self._used(value)]
            case FunctionType():
                # A decorator's function holds the user's own.
                return [value.__name__, _library_version(value.__module__), vars(value).get("__wrapped__")]
            case type():
                return _members(value, is_built=False)
            case ModuleType():
                self._modules += [value] if _is_users(value.__name__) else []
                return [value.__name__, _library_version(value.__name__)]
            case np.ufunc() if value.__name__.endswith("(vectorized)"):
                return self._miss("the function behind `frompyfunc`")
            case np.ufunc():
                return [value.__name__]
            case io.IOBase() if not value.readable():
                return []
            case _ if isinstance(value, _INERT):
                return []
        return self._state(value)

    def _state(self, value: Any) -> list[Any]:
        """An object is what `pickle` would make it from."""
        kind: type = type(value)
        try:
            recipe = value.__reduce_ex__(2)
        # A library's class may raise anything.
        except Exception:  # noqa: BLE001
            return self._miss(f"the `{kind.__name__}` that a node holds")
        if isinstance(recipe, str):
            return [recipe, getattr(value, "__wrapped__", None)]
        maker, arguments, *state = recipe
        parts = [part for part in (maker, *arguments) if part is not kind]
        state = [list(part) if isinstance(part, Iterator) else part for part in state]
        return [*_members(kind, is_built=True), *parts, *state]


def identity(value: Any) -> Identity:
    walk = _Walk()
    text = walk.text(value) + walk.text_of_modules()
    unnamed = (
        f"the file that a node reads with `{walk.reader}`"
        if walk.reader and not walk.has_found_file
        else None
    )
    return Identity(text, walk.unseen or unnamed)
