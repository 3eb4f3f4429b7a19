"""Arrays on any GPU, under NumPy's and CuPy's names, following the Python array API standard.

import cineflow.array as xp

spectrum = xp.abs(xp.fft.rfft(xp.asarray(lines) * xp.hanning(256)))
print(xp.asnumpy(spectrum.mean(axis=0)))
"""

# fmt: off
# isort: off
from numpy import (
    bool, bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64,
    complex64, complex128, dtype, e, inf, nan, newaxis, pi, isdtype, broadcast_shapes,
)

from cineflow.array._mapping import MappedView
from cineflow.array._ndarray import ndarray
from cineflow.array._creation import (
    arange, array, asarray, asnumpy, astype, bartlett, blackman, copy, empty, empty_like, eye, from_dlpack,
    full, full_like, hamming, hanning, kaiser, linspace, meshgrid, ones, ones_like, tril, triu, zeros,
    zeros_like,
)
from cineflow.array._elementwise import (
    abs, absolute, acos, acosh, add, angle, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh,
    asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift, bitwise_or,
    bitwise_right_shift, bitwise_xor, ceil, clip, conj, conjugate, copysign, cos, cosh, divide, equal, exp,
    exp2, expm1, floor, floor_divide, fmax, fmin, fmod, greater, greater_equal, hypot, imag, invert,
    isclose, isfinite, isinf, isnan, left_shift, less, less_equal, log, log10, log1p, log2, logaddexp,
    logical_and, logical_not, logical_or, logical_xor, maximum, minimum, mod, multiply, negative, not_equal,
    positive, pow, power, real, reciprocal, remainder, right_shift, rint, round, sign, signbit, sin, sinh,
    sqrt, square, subtract, tan, tanh, true_divide, trunc, where,
)
from cineflow.array._kernels import (
    ElementwiseKernel, RawKernel, RawModule, ReductionKernel, fuse,
)
from cineflow.array._manipulation import (
    broadcast_arrays, broadcast_to, concat, concatenate, diagonal, expand_dims, flip, matrix_transpose,
    moveaxis, pad, permute_dims, ravel, repeat, reshape, roll, split, squeeze, stack, swapaxes, take,
    take_along_axis, tile, transpose, unstack,
)
from cineflow.array._products import (
    dot, einsum, matmul, outer, tensordot, vecdot,
)
from cineflow.array._runtime import (
    MemoryPool, __array_namespace_info__, can_cast, finfo, get_array_module, get_default_memory_pool, iinfo,
    is_available, result_type, show_config, synchronize,
)
from cineflow.array._signals import (
    convolve, correlate, diff, gradient, interp, polyfit, polyval, unwrap,
)
from cineflow.array._sorting import (
    argsort, isin, nonzero, searchsorted, sort, unique, unique_all, unique_counts, unique_inverse,
    unique_values,
)
from cineflow.array._statistics import (
    all, allclose, any, argmax, argmin, bincount, count_nonzero, cov, cumprod, cumsum, cumulative_prod,
    cumulative_sum, histogram, max, mean, median, min, nanargmax, nanargmin, nancumprod, nancumsum, nanmax,
    nanmean, nanmedian, nanmin, nanpercentile, nanprod, nanquantile, nanstd, nansum, nanvar, percentile,
    prod, quantile, std, sum, var,
)
from cineflow.array import fft, linalg, random

__array_api_version__ = "2024.12"

__all__ = [
    "ElementwiseKernel", "MappedView", "MemoryPool", "RawKernel", "RawModule", "ReductionKernel",
    "__array_namespace_info__", "abs", "absolute", "acos", "acosh", "add", "all", "allclose", "angle", "any",
    "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin",
    "argsort", "array", "asarray", "asin", "asinh", "asnumpy", "astype", "atan", "atan2", "atanh", "bartlett",
    "bincount", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift",
    "bitwise_xor", "blackman", "bool", "bool_", "broadcast_arrays", "broadcast_shapes", "broadcast_to",
    "can_cast", "ceil", "clip", "complex64", "complex128", "concat", "concatenate", "conj", "conjugate",
    "convolve", "copy", "copysign", "correlate", "cos", "cosh", "count_nonzero", "cov", "cumprod", "cumsum",
    "cumulative_prod", "cumulative_sum", "diagonal", "diff", "divide", "dot", "dtype", "e", "einsum", "empty",
    "empty_like", "equal", "exp", "exp2", "expand_dims", "expm1", "eye", "fft", "finfo", "flip", "float16",
    "float32", "float64", "floor", "floor_divide", "fmax", "fmin", "fmod", "from_dlpack", "full", "full_like",
    "fuse", "get_array_module", "get_default_memory_pool", "gradient", "greater", "greater_equal", "hamming",
    "hanning", "histogram", "hypot", "iinfo", "imag", "inf", "int8", "int16", "int32", "int64", "interp",
    "invert", "is_available", "isclose", "isdtype", "isfinite", "isin", "isinf", "isnan", "kaiser",
    "left_shift", "less", "less_equal", "linalg", "linspace", "log", "log1p", "log2", "log10", "logaddexp",
    "logical_and", "logical_not", "logical_or", "logical_xor", "matmul", "matrix_transpose", "max", "maximum",
    "mean", "median", "meshgrid", "min", "minimum", "mod", "moveaxis", "multiply", "nan", "nanargmax",
    "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmedian", "nanmin", "nanpercentile",
    "nanprod", "nanquantile", "nanstd", "nansum", "nanvar", "ndarray", "negative", "newaxis", "nonzero",
    "not_equal", "ones", "ones_like", "outer", "pad", "percentile", "permute_dims", "pi", "polyfit",
    "polyval", "positive", "pow", "power", "prod", "quantile", "random", "ravel", "real", "reciprocal",
    "remainder", "repeat", "reshape", "result_type", "right_shift", "rint", "roll", "round", "searchsorted",
    "show_config", "sign", "signbit", "sin", "sinh", "sort", "split", "sqrt", "square", "squeeze", "stack",
    "std", "subtract", "sum", "swapaxes", "synchronize", "take", "take_along_axis", "tan", "tanh",
    "tensordot", "tile", "transpose", "tril", "triu", "true_divide", "trunc", "uint8", "uint16", "uint32",
    "uint64", "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values", "unstack", "unwrap",
    "var", "vecdot", "where", "zeros", "zeros_like",
]
