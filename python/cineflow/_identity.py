"""A text that changes when a Python node's code or settings do, and is the same in every process."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from cineflow import array as xp

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_DEEPEST = 16


def _is_users(module: str | None) -> bool:
    if (module or "").partition(".")[0] in {"cineflow", *sys.stdlib_module_names}:
        return False
    return not (getattr(sys.modules.get(module or ""), "__file__", None) or "").startswith(_INSTALLED)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names(inner) if isinstance(inner, CodeType) else ()


def _used(function: FunctionType) -> list[Any]:
    """Its globals and closure, and what it may take from the user's modules among them."""
    names = list(_names(function.__code__))
    used = [function.__globals__.get(name) for name in names]
    for cell in function.__closure__ or ():
        # A cell is empty until its variable is assigned.
        with contextlib.suppress(ValueError):
            used.append(cell.cell_contents)
    modules = set()
    # The list grows meanwhile, so that a package leads to its modules.
    for value in used:
        if isinstance(value, ModuleType) and _is_users(value.__name__) and value not in modules:
            modules.add(value)
            used += [vars(value)[name] for name in names if name in vars(value)]
    return used


def _parts(value: Any) -> list[Any]:
    """What a value is made of. A library's code counts only by its name."""
    match value:
        case np.ndarray() | xp.ndarray():
            return [value.shape, str(value.dtype), hashlib.sha256(np.asarray(value).tobytes()).hexdigest()]
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(map(identity, value))
        case dict():
            return [part for pair in value.items() for part in pair]
        case os.PathLike() | range() | slice() | np.dtype():
            return [str(value)]
        case CodeType():
            return [value.co_code, *value.co_names, *value.co_consts]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case staticmethod() | classmethod():
            return [value.__func__]
        case property():
            return [value.fget]
        case FunctionType() if _is_users(value.__module__):
            return [value.__code__, value.__defaults__, value.__kwdefaults__, *_used(value)]
        case type():
            own = (vars(kind) for kind in value.__mro__ if _is_users(kind.__module__))
            members = (pair for members in own for pair in members.items())
            return [
                value.__name__,
                *(pair for pair in members if pair[0] == "__call__" or pair[0][:2] != "__"),
            ]
        case FunctionType() | ModuleType() | np.ufunc():
            return [value.__name__]
    # Other libraries' private attributes hold handles and caches, which differ from run to run.
    kind: type = type(value)
    is_open = _is_users(kind.__module__) or kind.__module__.startswith("cineflow")
    attributes = {
        name: part
        for name, part in getattr(value, "__dict__", {}).items()
        if is_open or name[0] != "_" or name == "__wrapped__"
    }
    return [kind, getattr(value, "__name__", None), attributes]


def identity(value: Any) -> str:
    # It holds the values too, so that no `id` is used again.
    seen: dict[int, Any] = {}

    def text(value: Any, depth: int) -> str:
        if isinstance(value, bool | int | float | complex | str | bytes | np.generic | None):
            return repr(value)
        if depth > _DEEPEST or (id(value) in seen and not isinstance(value, tuple | CodeType)):
            return f"#{list(seen).index(id(value))}" if id(value) in seen else ""
        seen[id(value)] = value
        return f"({','.join(text(part, depth + 1) for part in _parts(value))})"

    return text(value, 0)
