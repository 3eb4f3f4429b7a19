"""The device: its memory, its types, and whether there is one."""

from __future__ import annotations

from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import cineflow.array as xp
from cineflow import _core
from cineflow._issued import Issued
from cineflow.array._ndarray import ndarray

_TYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


class MemoryPool(Issued):
    """The device's one pool. An array's memory returns to it, and is used again."""

    _comes_from = "`get_default_memory_pool`"

    def total_bytes(self) -> int:
        return _core.device()["bytes"]

    def free_bytes(self) -> int:
        return _core.device()["idle_bytes"]

    def used_bytes(self) -> int:
        facts = _core.device()
        return facts["bytes"] - facts["idle_bytes"]

    def free_all_blocks(self) -> None:
        _core.free_idle_memory()

    def get_limit(self) -> int:
        """0 if there is none."""
        return _core.device()["limit"] or 0

    def set_limit(self, size: int | None = None) -> None:
        _core.set_memory_limit(size or None)


def get_default_memory_pool() -> MemoryPool:
    return MemoryPool._blank()


def get_array_module(*arrays: object) -> ModuleType:
    """This module if any of the arrays is on the GPU, and else NumPy."""
    return xp if any(isinstance(array, ndarray) for array in arrays) else np


def is_available() -> bool:
    """Whether there is a device, which may be a software one."""
    try:
        return bool(_core.device())
    except RuntimeError:
        return False


def synchronize() -> None:
    """Waits for the work that has been submitted. Lazy results stay lazy."""
    _core.synchronize()


def show_config() -> None:
    for name, value in {"cineflow": _core.VERSION, "numpy": np.__version__, **_core.device()}.items():
        print(f"{name:16} {value}")


def _type_of(x: Any) -> Any:
    return x.dtype if isinstance(x, ndarray) else x


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    return np.result_type(*map(_type_of, arrays_and_dtypes))


def can_cast(from_: Any, to: DTypeLike, /) -> bool:
    return np.can_cast(_type_of(from_), to)


def finfo(type: Any, /) -> np.finfo[Any]:
    return np.finfo(_type_of(type))


def iinfo(type: Any, /) -> np.iinfo[Any]:
    return np.iinfo(_type_of(type))


class __array_namespace_info__:
    """What the array API standard lets a library ask of us."""

    def capabilities(self) -> dict[str, int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        return _core.device()["name"]

    def devices(self) -> tuple[str, ...]:
        return (self.default_device(),)

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        real, whole = np.dtype(_core.device()["default_float"]), np.dtype(_core.device()["default_integer"])
        return {
            "real floating": real,
            "complex floating": np.result_type(real, 1j),
            "integral": whole,
            "indexing": whole,
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, np.dtype[Any]]:
        facts = _core.device()
        usable = {
            "float64": facts["has_float64"],
            "complex128": facts["has_float64"],
            "int64": facts["has_int64"],
            "uint64": facts["has_int64"],
        }
        known = {name: np.dtype(name) for name in _TYPES if usable.get(name, True)}
        return {name: dtype for name, dtype in known.items() if kind is None or np.isdtype(dtype, kind)}
