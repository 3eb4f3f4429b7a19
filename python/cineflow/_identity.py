"""A text that changes when a Python node's code or settings do, and is the same in every process."""

from __future__ import annotations

import functools
import hashlib
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from cineflow import array as xp

_DEEPEST = 6


def identity(value: Any, depth: int = 0) -> str:
    """Follows attributes, defaults, closures and plain globals, but not the insides of other libraries."""

    def of(*parts: Any) -> str:
        return f"({','.join(identity(part, depth + 1) for part in parts)})"

    if isinstance(value, bool | int | float | complex | str | bytes | np.generic | None):
        return repr(value)
    if depth > _DEEPEST:
        return ""
    match value:
        case np.ndarray() | xp.ndarray():
            return of(value.shape, str(value.dtype), hashlib.sha256(np.asarray(value).tobytes()).hexdigest())
        case list() | tuple():
            return f"[{','.join(identity(item, depth + 1) for item in value)}]"
        case dict():
            return of(*(part for pair in value.items() for part in pair))
        case CodeType():
            return of(value.co_code, *value.co_names, *value.co_consts)
        case functools.partial():
            return of(value.func, value.args, value.keywords)
        case MethodType():
            return of(value.__func__, value.__self__)
        case FunctionType():
            used = (value.__globals__.get(name) for name in value.__code__.co_names)
            own = (one for one in used if getattr(one, "__module__", value.__module__) == value.__module__)
            closed = (cell.cell_contents for cell in value.__closure__ or ())
            return of(value.__code__, value.__defaults__, value.__kwdefaults__, *own, *closed)
    kinds = [kind for kind in type(value).__mro__ if not kind.__module__.startswith(("cineflow", "builtins"))]
    if not hasattr(value, "_identity"):
        return type(value).__name__ + (str(value) if hasattr(value, "__fspath__") else "")
    members = {
        name: getattr(value, name) for kind in kinds for name in vars(kind) if not name.startswith("__")
    }
    unbound = {name: getattr(member, "__func__", member) for name, member in members.items()}
    return of(unbound | vars(value))
