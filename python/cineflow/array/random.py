"""Random arrays. A seed gives the same numbers on every device, but not NumPy's."""

from __future__ import annotations

import secrets

from numpy.typing import DTypeLike

from cineflow import _core
from cineflow.array._ndarray import Shape, listed, ndarray

__all__ = ["Generator", "default_rng"]


class Generator:
    def __init__(self, seed: int | None = None) -> None:
        if seed is not None and not 0 <= seed < 2**64:
            raise ValueError(f"the seed cannot be {seed}; give an integer from 0 to 2**64 - 1")
        self._state = _core.RandomGenerator(secrets.randbits(64) if seed is None else seed)

    def _draw(self, law: str, a: float, b: float, size: Shape | None, dtype: DTypeLike | None) -> ndarray:
        return ndarray._of(self._state.draw(law, a, b, listed(() if size is None else size), dtype))

    def random(self, size: Shape | None = None, dtype: DTypeLike | None = None) -> ndarray:
        return self.uniform(0.0, 1.0, size, dtype=dtype)

    def uniform(
        self,
        low: float = 0.0,
        high: float = 1.0,
        size: Shape | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> ndarray:
        return self._draw("uniform", float(low), float(high), size, dtype)

    def standard_normal(self, size: Shape | None = None, dtype: DTypeLike | None = None) -> ndarray:
        return self.normal(0.0, 1.0, size, dtype=dtype)

    def normal(
        self,
        loc: float = 0.0,
        scale: float = 1.0,
        size: Shape | None = None,
        *,
        dtype: DTypeLike | None = None,
    ) -> ndarray:
        return self._draw("normal", float(loc), float(scale), size, dtype)

    def integers(
        self, low: int, high: int | None = None, size: Shape | None = None, dtype: DTypeLike | None = None
    ) -> ndarray:
        """From `low` up to, but not including, `high`."""
        low, high = (0, low) if high is None else (low, high)
        return self._draw("integers", low, high, size, dtype)


def default_rng(seed: int | None = None) -> Generator:
    return Generator(seed)
