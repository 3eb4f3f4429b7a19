"""Element-wise functions. They are lazy, and fuse into one kernel."""

from __future__ import annotations

import builtins
from collections.abc import Callable

import cineflow.array as xp
from cineflow.array._ndarray import ArrayLike, call, named, ndarray, operand


def _unary(name: str) -> Callable[[ArrayLike], ndarray]:
    def function(x: ArrayLike, /) -> ndarray:
        return call(name, operand(x))

    return named(name, function)


def _binary(name: str) -> Callable[[ArrayLike, ArrayLike], ndarray]:
    def function(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
        return call(name, operand(x1), operand(x2))

    return named(name, function)


negative = _unary("negative")
abs = _unary("abs")
sign = _unary("sign")
square = _unary("square")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
sqrt = _unary("sqrt")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
asin = _unary("asin")
acos = _unary("acos")
atan = _unary("atan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
asinh = _unary("asinh")
acosh = _unary("acosh")
atanh = _unary("atanh")
real = _unary("real")
imag = _unary("imag")
conj = _unary("conj")
angle = _unary("angle")
bitwise_invert = _unary("bitwise_invert")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
signbit = _unary("signbit")
logical_not = _unary("logical_not")
positive = named("positive", _unary("asarray"))
rint = named("rint", _unary("round"))

add = _binary("add")
subtract = _binary("subtract")
multiply = _binary("multiply")
divide = _binary("divide")
floor_divide = _binary("floor_divide")
remainder = _binary("remainder")
fmod = _binary("fmod")
pow = _binary("pow")
maximum = _binary("maximum")
minimum = _binary("minimum")
fmax = _binary("fmax")
fmin = _binary("fmin")
copysign = _binary("copysign")
hypot = _binary("hypot")
logaddexp = _binary("logaddexp")
atan2 = _binary("atan2")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_right_shift = _binary("bitwise_right_shift")
equal = _binary("equal")
not_equal = _binary("not_equal")
less = _binary("less")
less_equal = _binary("less_equal")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")

# NumPy's older names.
absolute = abs
arcsin = asin
arccos = acos
arctan = atan
arctan2 = atan2
arcsinh = asinh
arccosh = acosh
arctanh = atanh
conjugate = conj
invert = bitwise_invert
left_shift = bitwise_left_shift
right_shift = bitwise_right_shift
mod = remainder
power = pow
true_divide = divide


def round(x: ArrayLike, /, decimals: int = 0) -> ndarray:
    """Halves round to even."""
    x = xp.asarray(x)
    if decimals == 0 or (decimals > 0 and x.dtype.kind in "biu"):
        return rint(x)
    scale = 10.0 ** builtins.abs(decimals)
    return (rint(x * scale) / scale if decimals > 0 else rint(x / scale) * scale).astype(x.dtype)


def reciprocal(x: ArrayLike, /) -> ndarray:
    return divide(1, x)


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return call("where_", operand(condition), operand(x1), operand(x2))


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> ndarray:
    x = xp.asarray(x)
    if x.dtype.kind in "iu":
        # A bound beyond the type's range clips nothing, and would not fit.
        min = None if isinstance(min, int) and min < xp.iinfo(x).min else min
        max = None if isinstance(max, int) and max > xp.iinfo(x).max else max
    if min is None:
        return positive(x) if max is None else minimum(x, max)
    return maximum(x, min) if max is None else call("clip", x._dense, operand(min), operand(max))


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> ndarray:
    close = call("isclose", operand(a), operand(b), rtol, atol)
    return close | (isnan(a) & isnan(b)) if equal_nan else close
