"""Notices when a GPU node draws from NumPy's generators, which would give every frame the same numbers."""

from __future__ import annotations

import contextlib
import inspect
import pickle
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np


def _names_in_reach(function: Any) -> Iterable[Any]:
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        return []
    try:
        reach = inspect.getclosurevars(function)
    except ValueError:
        # A variable of the enclosing function has no value yet.
        return []
    return [*reach.nonlocals.values(), *reach.globals.values()]


@contextlib.contextmanager
def refusing_numpys_draws(node: Any) -> Iterator[None]:
    """Watches the generators that the node holds or that its functions name, and NumPy's own if they name NumPy."""
    own = [*vars(node).values(), getattr(node, "plan", None)]
    reached = [*own, *(value for member in own for value in _names_in_reach(member))]
    generators = [
        value for value in reached if isinstance(value, np.random.Generator | np.random.RandomState)
    ]
    # Other threads may draw from the shared generator, so it counts only for code that names it.
    names = {name for member in own for name in getattr(getattr(member, "__code__", None), "co_names", ())}
    uses_shared = "random" in names and any(value is np for value in reached)

    def states() -> bytes:
        return pickle.dumps((generators, np.random.get_state() if uses_shared else None))

    before = states()
    yield
    if states() != before:
        raise ValueError(
            "it drew from NumPy's generator, but runs once for all frames; for fresh numbers use "
            "`cineflow.array.random` or a `Map`, and for fixed ones draw them beforehand"
        )
