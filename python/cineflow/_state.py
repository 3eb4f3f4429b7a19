"""Copies a node for one more run, so that no run sees what it kept of another."""

from __future__ import annotations

import copy
from collections import deque
from types import BuiltinMethodType, MethodType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Node = TypeVar("Node")
# Containers that lie deeper than this are shared.
_DEEPEST = 8


class _Copier:
    """What was one object, or a view of one, is so among the copies too."""

    def __init__(self, node: object, own: object) -> None:
        self._copies: dict[int, Any] = {id(node): own}

    def of(self, value: Any, depth: int = 0) -> Any:
        if id(value) in self._copies:
            return self._copies[id(value)]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return self._copies.setdefault(id(value), self._of_array(value))
        if isinstance(value, MethodType | BuiltinMethodType):
            owner = self.of(value.__self__, depth + 1)
            return value if owner is value.__self__ else getattr(owner, value.__name__)
        if depth > _DEEPEST or not isinstance(value, list | dict | set | deque | bytearray):
            return value
        own = self._copies[id(value)] = copy.copy(value)
        if isinstance(own, list | deque | dict):
            for key, member in list(own.items() if isinstance(own, dict) else enumerate(own)):
                own[key] = self.of(member, depth + 1)
        return own

    def _of_array(self, array: NDArray[Any]) -> NDArray[Any]:
        base = array.base
        if not (type(base) is np.ndarray and base.flags.forc and array.size):
            return array.copy("K") if array.flags.writeable else array
        if (own := self.of(base)) is base:
            return array
        return np.ndarray(array.shape, array.dtype, own, array.ctypes.data - base.ctypes.data, array.strides)


def with_own_state(node: Node) -> Node:
    """Its attributes' containers and NumPy arrays are copied. Other objects, such as a model, are shared."""
    own = copy.copy(node)
    copier = _Copier(node, own)
    vars(own).update({name: copier.of(value) for name, value in vars(node).items()})
    return own
