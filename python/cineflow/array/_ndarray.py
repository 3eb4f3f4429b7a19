"""The array type. Its methods lead to the functions of the same names."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

import cineflow.array as xp
from cineflow import _core
from cineflow._issued import Issued
from cineflow.array import _indexing
from cineflow.array._mapping import MappedView

Number: TypeAlias = bool | int | float | complex
ArrayLike: TypeAlias = "ndarray | NDArray[Any] | np.generic | Number | Sequence[Any]"
Axes: TypeAlias = int | Sequence[int] | None
Shape: TypeAlias = int | Sequence[int]
Function = TypeVar("Function", bound=Callable[..., Any])


def upload(host: NDArray[Any]) -> _core.Dense:
    packed = np.ascontiguousarray(host, host.dtype.newbyteorder("="))
    if packed.dtype.kind not in "biufc":
        raise TypeError(f"an array cannot hold {packed.dtype}; give it numbers or truth values")
    return _core.Dense(packed.reshape(-1).view(np.uint8), host.shape, packed.dtype)


def dense(array: ArrayLike) -> _core.Dense:
    return xp.asarray(array)._dense


def operand(value: ArrayLike) -> _core.Dense | Number:
    """Python's numbers stay as they are, so that they take the other operand's type."""
    return value if isinstance(value, Number) and not isinstance(value, np.generic) else dense(value)


def calls(function: str, *arguments: object) -> list[ndarray]:
    return [ndarray._of(result) for result in _core.call(function, arguments)]


def call(function: str, *arguments: object) -> ndarray:
    return calls(function, *arguments)[0]


def listed(numbers: Shape) -> list[int]:
    is_many = isinstance(numbers, Sequence) or np.ndim(numbers) > 0
    return [operator.index(number) for number in (numbers if is_many else [numbers])]  # type: ignore


def one_number(name: str, value: ArrayLike) -> Any:
    """For an argument where NumPy also takes an array."""
    if np.ndim(value):
        raise ValueError(f"`{name}` cannot have the shape {np.shape(value)}; give one number")
    return np.asarray(value).item()


def axes(axis: Axes, keepdims: bool = False) -> tuple[list[int] | None, bool]:
    return None if axis is None else listed(axis), bool(keepdims)


def named(name: str, function: Function, home: str = "numpy") -> Function:
    """For functions that a factory makes, so that `help` and `pickle` know them."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `{home}.{name}`."
    return function


def _operator(function: str, is_reflected: bool = False) -> Callable[[ndarray, ArrayLike], ndarray]:
    def method(self: ndarray, other: ArrayLike) -> ndarray:
        if not isinstance(other, ndarray | np.ndarray | np.generic | Number | list | tuple):
            return NotImplemented  # type: ignore[no-any-return]
        both = self._dense, operand(other)
        return call(function, *(reversed(both) if is_reflected else both))

    return method


def _operators(function: str) -> tuple[Callable[[ndarray, ArrayLike], ndarray], ...]:
    """The plain, the reflected and the in-place one."""

    def in_place(self: ndarray, other: ArrayLike) -> ndarray:
        result = call(function, self._dense, operand(other))
        if not np.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(
                f"`{function}` gives {result.dtype}, which {self.dtype} cannot hold; use `astype`"
            )
        self._dense.assign(result._dense)
        return self

    return _operator(function), _operator(function, is_reflected=True), in_place


class ndarray(Issued):
    """An array on the GPU, with NumPy's rules. `asarray` makes one, and `asnumpy` copies it back."""

    __slots__ = ("__weakref__", "_dense")
    # Makes `numpy_array + ours` come to us.
    __array_priority__ = 100
    _comes_from = "`asarray`, `zeros` or their like"
    _dense: _core.Dense

    @classmethod
    def _of(cls, memory: _core.Dense) -> Self:
        array = cls._blank()
        array._dense = memory
        return array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._dense.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._dense.dtype)

    @property
    def ndim(self) -> int:
        return len(self._dense.shape)

    @property
    def size(self) -> int:
        return math.prod(self._dense.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def device(self) -> str:
        return _core.device()["name"]

    @property
    def T(self) -> ndarray:
        return xp.transpose(self)

    @property
    def mT(self) -> ndarray:
        return xp.matrix_transpose(self)

    @property
    def real(self) -> ndarray:
        return xp.real(self)

    @property
    def imag(self) -> ndarray:
        return xp.imag(self)

    def get(self) -> NDArray[Any]:
        """A copy in NumPy."""
        return np.frombuffer(self._dense.read(), self.dtype).reshape(self.shape)

    def mapped(self) -> MappedView:
        """For `with array.mapped() as view:`, which reads and writes the array's own memory."""
        return MappedView._of(self._dense)

    def item(self) -> Any:
        if self.size != 1:
            raise ValueError(
                f"an array of shape {self.shape} is not one number; use `any`, `all` or an index"
            )
        return self.get().item()

    def tolist(self) -> Any:
        return self.get().tolist()

    def to_device(self, device: str, /, *, stream: None = None) -> ndarray:
        return xp.asarray(self, device=device)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> ndarray:
        return xp.astype(self, dtype, copy=copy)

    def copy(self) -> ndarray:
        return call("copy", self._dense)

    def view(self, dtype: DTypeLike) -> ndarray:
        """The same bytes as another type. Unlike NumPy's, it does not see later assignments."""
        return call("view", self._dense, dtype)

    def fill(self, value: Number) -> None:
        self[...] = value

    def reshape(self, *shape: Any, order: str = "C") -> ndarray:
        if order != "C":
            raise ValueError(f"`order` cannot be {order!r}; arrays are in C order")
        return xp.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *order: Any) -> ndarray:
        return xp.transpose(self, order[0] if len(order) == 1 else order or None)

    def sort(self, axis: int = -1) -> None:
        self[...] = xp.sort(self, operator.index(axis))

    def ravel(self) -> ndarray:
        return xp.ravel(self)

    def flatten(self) -> ndarray:
        return xp.ravel(self).copy()

    def squeeze(self, axis: Axes = None) -> ndarray:
        return xp.squeeze(self, axis)

    def conj(self) -> ndarray:
        return xp.conj(self)

    @staticmethod
    def _method(function: str) -> Callable[..., ndarray]:
        def method(self: ndarray, *arguments: Any, **options: Any) -> ndarray:
            # NumPy's functions pass `out=None` and `dtype=None` to an array's method.
            given = {name: value for name, value in options.items() if value is not None or name == "axis"}
            result: ndarray = getattr(xp, function)(self, *arguments, **given)
            return result

        return method

    sum, prod, min, max = map(_method, ("sum", "prod", "min", "max"))
    mean, std, var, cumsum = map(_method, ("mean", "std", "var", "cumsum"))
    any, all, argmin, argmax = map(_method, ("any", "all", "argmin", "argmax"))
    round, nonzero, dot, take = map(_method, ("round", "nonzero", "dot", "take"))
    argsort, repeat, swapaxes, cumprod = map(_method, ("argsort", "repeat", "swapaxes", "cumprod"))
    clip = _method("clip")

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]

    def __neg__(self) -> ndarray:
        return xp.negative(self)

    def __pos__(self) -> ndarray:
        return xp.positive(self)

    def __abs__(self) -> ndarray:
        return xp.abs(self)

    def __invert__(self) -> ndarray:
        return xp.bitwise_invert(self)

    def __getitem__(self, key: Any) -> ndarray:
        return _indexing.get(self, key)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        _indexing.put(self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[ndarray]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: ArrayLike) -> bool:
        return bool(xp.any(xp.equal(self, value)))

    def __round__(self, decimals: int | None = None) -> Any:
        return round(self.item(), decimals)

    def __divmod__(self, other: ArrayLike) -> tuple[ndarray, ndarray]:
        return self // other, self % other

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} and shape {self.shape} is not one integer")
        return int(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("NumPy must copy an array on the GPU; use `with array.mapped() as view:`")
        return np.asarray(self.get(), dtype)

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and not "2021.12" <= api_version <= xp.__array_api_version__:
            raise ValueError(
                f"`api_version` cannot be {api_version}; give {xp.__array_api_version__} or less"
            )
        return xp

    def __reduce__(self) -> tuple[Any, ...]:
        return xp.asarray, (self.get(),)

    def __repr__(self) -> str:
        try:
            return repr(self.get())
        except (BufferError, ValueError):
            # It is mapped, or stands for a node's frames.
            return f"<array of {self.dtype} and shape {self.shape}>"

    def __str__(self) -> str:
        try:
            return str(self.get())
        except (BufferError, ValueError):
            return repr(self)

    def __format__(self, form: str) -> str:
        return format(self.get(), form) if form else str(self)
