"""Gives NumPy an array's own memory."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cineflow import _core
from cineflow._issued import Issued


class MappedView(Issued):
    """An array's own memory, for indexing, `np.asarray` and `from_dlpack`.

    The GPU cannot use the array until the `with` block has ended and all that was made from the view is gone.
    """

    _comes_from = "`ndarray.mapped`"
    _memory: _core.Dense
    _host: NDArray[Any] | None = None

    @classmethod
    def _of(cls, memory: _core.Dense) -> Self:
        view = cls._blank()
        view._memory = memory
        return view

    def __enter__(self) -> Self:
        memory, size = self._memory, np.dtype(self._memory.dtype).itemsize
        loan, (steps, offset) = memory.lend(), memory.view or (None, 0)
        strides = None if steps is None else tuple(step * size for step in steps)
        address = loan.address + offset * size
        layout = {
            "shape": self.shape,
            "strides": strides,
            "typestr": self.dtype.str,
            "data": (address, False),
        }
        # NumPy keeps this as its array's base, and so keeps the loan.
        self._host = np.asarray(SimpleNamespace(loan=loan, __array_interface__={"version": 3, **layout}))
        return self

    def __exit__(self, *exception: object) -> None:
        self._host = None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._host is None:
            raise BufferError("the view is closed; use it inside `with array.mapped() as view:`")
        return np.array(self._host, dtype, copy=copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self.__array__().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.__array__().__dlpack_device__()

    def __getitem__(self, key: Any) -> Any:
        return self.__array__()[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__array__()[key] = value

    def __len__(self) -> int:
        return len(self.__array__())

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._memory.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._memory.dtype)
