"""Every function of `cineflow.array` against NumPy, on seeded shapes, types and views."""

import operator
import re

import array_api_strict
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

import cineflow.array as xp

WHOLE = ["uint8", "int16", "int32", "int64"]
FLOAT = ["float32", "float64"]
REAL, INEXACT = WHOLE + FLOAT, FLOAT + ["complex64"]
NUMBERS = REAL + ["complex64"]


class Draw:
    def __init__(self, data):
        self.draw = data.draw

    def pick(self, *choices):
        return self.draw(st.sampled_from(choices))

    def whole(self, least, most):
        return self.draw(st.integers(least, most))

    def shape(self, axes=(1, 3), sides=(1, 5)):
        return self.draw(
            shapes.array_shapes(min_dims=axes[0], max_dims=axes[1], min_side=sides[0], max_side=sides[1])
        )

    def array(self, types=REAL, shape=None, within=(-8, 8), nan=False, **limits):
        """Floats are eighths, so that ties and exact halves occur."""
        shape = self.shape(**limits) if shape is None else shape
        dtype, random = np.dtype(self.pick(*types)), np.random.default_rng(self.whole(0, 999))
        least, most = max(within[0], 0) if dtype.kind == "u" else within[0], within[1]
        if dtype.kind in "biu":
            return np.asarray(
                random.integers(*((0, 1) if dtype.kind == "b" else (least, most)), shape, endpoint=True),
                dtype,
            )
        real, imag = random.integers(least * 8, most * 8, (2, *shape), endpoint=True) / 8
        values = np.asarray(real + 1j * imag if dtype.kind == "c" else real, dtype)
        if nan and min(shape) > 1:
            values.flat[self.whole(0, values.size - 1)] = np.nan
        return values

    def pair(self, types, second=(-8, 8), first=(-8, 8)):
        a, b = self.draw(
            shapes.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=4)
        ).input_shapes
        return self.array(types, a, first), self.array(types, b, second)

    def axis(self, x):
        return self.whole(-x.ndim, x.ndim - 1)

    def axes(self, x):
        return self.draw(st.none() | st.just(self.axis(x)) | shapes.valid_tuple_axes(x.ndim, min_size=1))

    def line(self, types=REAL, least=1):
        return self.array(types, (self.whole(least, 9),))

    def square(self):
        """Far from singular, with distinct eigenvalues."""
        side = self.whole(1, 4)
        x = self.array(FLOAT, (2, side, side), (-1, 1))
        return x + x.mT + np.diag(np.arange(1, side + 1) * 20).astype(x.dtype)


def of(*arguments, **options):
    return arguments, options


def reduction(d, types=REAL, *more, nan=False, **options):
    x = d.array(types, nan=nan, within=(-2, 2), sides=(2, 4))
    return of(x, *more, axis=d.axes(x), keepdims=d.pick(False, True), **options)


def on_axis(d, types=REAL, nan=False, **options):
    x = d.array(types, nan=nan, within=(-2, 2), sides=(2, 5))
    return of(x, axis=d.axis(x), **options)


# The functions, and how to draw their arguments.
CASES = {
    "abs absolute square positive negative real imag conj conjugate": lambda d: of(
        d.array(NUMBERS, sides=(0, 4))
    ),
    "sign floor ceil trunc": lambda d: of(d.array()),
    "rint exp exp2 expm1 sin cos tan sinh cosh tanh atan arctan asinh arcsinh": lambda d: of(d.array(FLOAT)),
    "sqrt log log2 log10 log1p acosh arccosh reciprocal": lambda d: of(d.array(FLOAT, within=(1, 9))),
    "asin arcsin acos arccos atanh arctanh": lambda d: of(d.array(FLOAT) / 9),
    "angle": lambda d: of(d.array(["complex64"])),
    "round": lambda d: of(d.array(["int32", "float64"], within=(-99, 99)), d.whole(-1, 2)),
    "isnan isinf isfinite signbit logical_not": lambda d: of(d.array(FLOAT, nan=True)),
    "invert bitwise_invert": lambda d: of(d.array([*WHOLE, "bool"])),
    "add subtract multiply equal not_equal": lambda d: of(*d.pair(NUMBERS)),
    "divide true_divide": lambda d: of(*d.pair(NUMBERS, (1, 9))),
    "floor_divide remainder mod fmod": lambda d: of(*d.pair(REAL, (1, 9))),
    "pow power": lambda d: of(*d.pair(REAL, (0, 3), (1, 4))),
    "maximum minimum fmax fmin less less_equal greater greater_equal isclose allclose": lambda d: of(
        *d.pair(REAL)
    ),
    "copysign hypot logaddexp atan2 arctan2": lambda d: of(*d.pair(FLOAT)),
    "bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_xor": lambda d: of(
        *d.pair([*WHOLE, "bool"])
    ),
    "left_shift right_shift bitwise_left_shift bitwise_right_shift": lambda d: of(*d.pair(WHOLE, (0, 7))),
    "where": lambda d: of((both := d.pair(REAL))[0] > 0, *both),
    "clip": lambda d: of(d.array(), d.pick(None, 1), d.pick(None, 5)),
    "sum prod mean": lambda d: reduction(d, NUMBERS),
    "min max argmin argmax any all count_nonzero median": lambda d: on_axis(d, keepdims=d.pick(False, True)),
    "nansum nanprod nanmean nanmin nanmax nanmedian nanvar nanstd": lambda d: reduction(d, FLOAT, nan=True),
    "nanargmin nanargmax nancumsum nancumprod": lambda d: on_axis(d, FLOAT, nan=True),
    "var std": lambda d: reduction(d, **{d.pick("ddof", "correction"): d.whole(0, 1)}),
    "quantile percentile": lambda d: reduction(d, FLOAT, d.pick(0.3, 1)),
    "nanquantile nanpercentile": lambda d: reduction(d, FLOAT, 0.6, nan=True),
    "cumsum cumprod": lambda d: of(x := d.array(within=(-2, 2), sides=(1, 3)), d.pick(None, d.axis(x))),
    "cumulative_sum cumulative_prod": lambda d: on_axis(d, include_initial=d.pick(False, True)),
    "cov": lambda d: of(d.array(axes=(2, 2), sides=(2, 5)), rowvar=d.pick(False, True)),
    "histogram": lambda d: of(d.array(["float64"]), d.pick(4, np.array([-3.0, 0, 1, 8]))),
    "bincount": lambda d: of(abs(x := d.line(WHOLE)), d.pick(None, x / 2), d.whole(0, 12)),
    "sort argsort": lambda d: on_axis(d, stable=True),
    "searchsorted": lambda d: of(np.sort(d.line()), d.array(), side=d.pick("left", "right")),
    "nonzero ravel copy asarray array from_dlpack transpose zeros_like ones_like": lambda d: of(d.array()),
    "isin": lambda d: of(d.array(), d.array(sides=(0, 4)), invert=d.pick(False, True)),
    "unique": lambda d: of(d.array(), *(d.pick(False, True) for _ in range(3))),
    "unique_all unique_counts unique_inverse unique_values": lambda d: of(d.array()),
    "astype": lambda d: of(d.array(within=(0, 9)), d.pick(*NUMBERS, "bool", "float16")),
    "zeros ones empty": lambda d: of(d.shape((0, 3), (0, 3)), dtype=d.pick(None, *NUMBERS)),
    "empty_like": lambda d: of(d.array()),
    "full": lambda d: of(d.shape(), d.pick(True, 3, 2.5, 1j)),
    "full_like": lambda d: of(d.array(), 3),
    "arange": lambda d: of(d.whole(-5, 5), d.pick(None, 7, -4.0), step=d.pick(1, -2, 0.5)),
    "linspace": lambda d: of(d.whole(-5, 5), 7.5, d.whole(0, 6), endpoint=d.pick(False, True)),
    "eye": lambda d: of(d.whole(0, 4), d.pick(None, 3), k=d.whole(-2, 2)),
    "meshgrid": lambda d: of(*(d.line() for _ in range(d.whole(1, 3))), indexing=d.pick("xy", "ij")),
    "tril triu": lambda d: of(d.array(axes=(2, 3)), k=d.whole(-2, 2)),
    "bartlett blackman hamming hanning": lambda d: of(d.whole(0, 9)),
    "kaiser": lambda d: of(d.whole(1, 9), 6.5),
    "reshape": lambda d: of(x := d.array(), d.pick(-1, x.shape[::-1], (1, -1, x.shape[0]))),
    "permute_dims": lambda d: of(x := d.array(), d.draw(st.permutations(range(x.ndim)))),
    "matrix_transpose linalg.matrix_transpose linalg.svdvals": lambda d: of(d.array(FLOAT, axes=(2, 3))),
    "swapaxes moveaxis": lambda d: of(x := d.array(), d.axis(x), d.axis(x)),
    "expand_dims unstack": on_axis,
    "squeeze": lambda d: of(d.array(sides=(1, 2))),
    "flip": lambda d: of(x := d.array(), d.axes(x)),
    "diagonal linalg.diagonal linalg.trace": lambda d: of(d.array(axes=(2, 3)), offset=d.whole(-2, 2)),
    "broadcast_to": lambda d: of((both := d.pair(REAL))[0], np.broadcast(*both).shape),
    "broadcast_arrays result_type": lambda d: of(*d.pair(REAL)),
    "can_cast": lambda d: of(d.array(), d.pick(*NUMBERS)),
    "split": lambda d: of(d.array(shape=(6, 6)), d.pick(1, 3, [1, 4]), axis=d.whole(-1, 1)),
    "concat concatenate stack": lambda d: of([x := d.array(), d.array(shape=x.shape)], axis=d.axis(x)),
    "tile": lambda d: of(d.array(), d.shape(sides=(1, 2))),
    "repeat": lambda d: of(x := d.array(), d.whole(0, 3), axis=d.pick(None, d.axis(x))),
    "roll": lambda d: of(x := d.array(), d.whole(-7, 7), axis=d.axes(x)),
    "pad": lambda d: of(
        d.array(), d.pick(2, (1, 3)), d.pick("constant", "edge", "reflect", "symmetric", "wrap")
    ),
    "take": lambda d: of(
        x := d.array(sides=(2, 4)), d.array(WHOLE, within=(-2, 1)), axis=d.pick(None, d.axis(x))
    ),
    "take_along_axis": lambda d: of(x := d.array(), np.argsort(x, axis := d.axis(x)), axis=axis),
    "diff": lambda d: on_axis(d, n=d.whole(0, 2), **d.pick({}, {"prepend": 1}, {"append": 2.5})),
    "gradient": lambda d: of(x := d.array(FLOAT, sides=(2, 4)), 0.5, axis=d.axes(x)),
    "unwrap": lambda d: of(x := d.array(FLOAT), axis=d.axis(x)),
    "interp": lambda d: of(d.array(), np.arange(-2.0, 3), d.array(shape=(5,))),
    "convolve correlate fft.fftconvolve": lambda d: of(
        d.line(FLOAT), d.line(FLOAT), d.pick("full", "same", "valid")
    ),
    "polyval": lambda d: of(d.array(FLOAT, (3,)), d.array(["float64"])),
    "polyfit": lambda d: of(np.arange(6.0), d.array(["float64"], (6,)), d.whole(0, 2)),
    "matmul linalg.matmul dot": lambda d: of(
        d.array(NUMBERS, (*d.shape((0, 2), (2, 2)), 3)), d.array(NUMBERS, d.pick((3,), (3, 4), (2, 3, 1)))
    ),
    "tensordot linalg.tensordot": lambda d: of(
        d.array(shape=(2, 3, 3)), d.array(shape=(3, 3, 2)), axes=d.pick(0, 1, 2, ([0], [2]))
    ),
    "vecdot linalg.vecdot": lambda d: of(
        d.array(NUMBERS, (3, 3)), d.array(NUMBERS, (3, 3)), axis=d.pick(-1, -2)
    ),
    "outer linalg.outer": lambda d: of(d.line(), d.line()),
    "einsum": lambda d: of(
        d.pick("ij,jk", "ij,ij->i", "ii,jk->kj"), d.array(FLOAT, (3, 3)), d.array(FLOAT, (3, 3))
    ),
    "linalg.vector_norm": lambda d: reduction(d, INEXACT, ord=d.pick(1, 2, np.inf)),
    "linalg.matrix_norm": lambda d: of(
        d.square(), ord=d.pick("fro", "nuc", 1, 2, np.inf), keepdims=d.pick(False, True)
    ),
    "linalg.norm": lambda d: of(d.square(), d.pick(None, 1, 2), d.pick(0, (2, 0)), d.pick(False, True)),
    "linalg.inv linalg.eigh linalg.eigvalsh linalg.svd": lambda d: of(d.square()),
    "linalg.solve": lambda d: of(a := d.square(), d.array(FLOAT, d.pick(a.shape, a.shape[-1:]))),
    "linalg.lstsq": lambda d: of(
        np.vander(np.arange(5.0), d.pick(2, 5)), d.array(FLOAT, d.pick((5,), (5, 2)))
    ),
    "fft.fft fft.ifft fft.irfft": lambda d: on_axis(
        d, INEXACT, n=d.pick(None, 3, 8), norm=d.pick(None, "ortho", "forward")
    ),
    "fft.rfft": lambda d: on_axis(d, FLOAT, n=d.pick(None, 3, 8)),
    "fft.fft2 fft.ifft2 fft.irfft2 fft.fftn fft.ifftn fft.irfftn": lambda d: of(
        d.array(["complex64"], axes=(2, 3), sides=(2, 5)), **d.pick({}, {"s": (3, 4), "axes": (-1, 0)})
    ),
    "fft.rfft2 fft.rfftn": lambda d: of(d.array(FLOAT, axes=(2, 3), sides=(2, 5))),
    "fft.fftshift fft.ifftshift": lambda d: of(x := d.array(), d.axes(x)),
    "fft.fftfreq fft.rfftfreq": lambda d: of(d.whole(1, 9), d=0.25),
}
DRAWN = {name: case for names, case in CASES.items() for name in names.split()}
# Where NumPy has no such function, or leaves its result open.
REFERENCES = {
    "fft.fftconvolve": lambda a, b, mode: scipy.signal.fftconvolve(
        *(x.astype(np.result_type(a, b)) for x in (a, b)), mode
    ),
    "unique_values": np.unique,
    "empty": np.zeros,
    "empty_like": np.zeros_like,
}
# These are tested by name, below and in test_arrays.py.
APART = [
    "ElementwiseKernel",
    "MappedView",
    "MemoryPool",
    "RawKernel",
    "RawModule",
    "ReductionKernel",
    "__array_namespace_info__",
    "asnumpy",
    "finfo",
    "fuse",
    "get_array_module",
    "get_default_memory_pool",
    "iinfo",
    "is_available",
    "ndarray",
    "show_config",
    "synchronize",
    "fft",
    "linalg",
    "random",
]


def on_device(value, is_view):
    if isinstance(value, list) and isinstance(value[0], np.ndarray):
        return [on_device(item, is_view) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    return xp.asarray(value.T).T if is_view else xp.asarray(value)


def assert_same(actual, expected, ignore_signs=False):
    if isinstance(expected, tuple | list):
        assert getattr(actual, "_fields", None) == getattr(expected, "_fields", None)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_same(ours, theirs, ignore_signs)
    elif isinstance(actual, xp.ndarray):
        expected = np.asarray(expected)
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        actual, expected = (abs(actual.get()), abs(expected)) if ignore_signs else (actual.get(), expected)
        # f32 rounds to 1e-7 of values up to about 100. A wrong element is off by an eighth or more.
        tolerance = 1e-4 if expected.dtype.kind in "fc" else 0
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        assert actual == expected


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", DRAWN)
@given(drawn=st.data(), is_view=st.booleans())
def test_a_function_gives_what_numpy_does(name, drawn, is_view):
    arguments, options = DRAWN[name](Draw(drawn))
    find = operator.attrgetter(name)
    expected = (REFERENCES.get(name) or find(np))(*arguments, **options)
    actual = find(xp)(*(on_device(argument, is_view) for argument in arguments), **options)
    assert_same(actual, expected, ignore_signs=name in ("linalg.eigh", "linalg.svd"))


def test_every_export_is_tested():
    exported = {name for name in xp.__all__ if getattr(xp, name) is not getattr(np, name, ...)}
    exported |= {f"{part}.{name}" for part in ("fft", "linalg") for name in getattr(xp, part).__all__}
    assert exported == {*DRAWN, *APART}


def test_the_manual_lists_what_of_the_standard_is_missing(root):
    own_to_strict = re.compile("_|.*[sS]trict|Device|ModuleType")
    missing = {
        name for name in array_api_strict.__all__ if not own_to_strict.match(name) and not hasattr(xp, name)
    }
    for part in "fft", "linalg":
        missing |= {
            f"{part}.{n}"
            for n in getattr(array_api_strict, part).__all__
            if not hasattr(getattr(xp, part), n)
        }
    members = dir(type(array_api_strict.asarray(0)))
    missing |= {name for name in members if not re.match("_[a-z]", name) and name not in dir(xp.ndarray)} - {
        "__dict__",
        "__annotations__",
        "__buffer__",
        "__release_buffer__",
    }
    listed = (
        (root / "docs/python.md").read_text().split("Of the standard, these are missing:")[1].split("\n\n")[0]
    )
    assert set(re.findall("`(.+?)`", listed)) == missing


@pytest.mark.parametrize(
    "name",
    [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "and_",
        "or_",
        "xor",
        "lshift",
        "rshift",
        "lt",
        "le",
        "gt",
        "ge",
        "eq",
        "ne",
    ],
)
@given(drawn=st.data())
def test_an_operator_gives_what_numpy_does_with_any_partner(name, drawn):
    d, operate = Draw(drawn), getattr(operator, name)
    a, b = d.pair(WHOLE if name in "and_ or_ xor lshift rshift" else REAL, (1, 3), (1, 4))
    b = d.pick(b, 2, np.int16(2))
    assert_same(operate(xp.asarray(a), b), operate(a, b))
    assert_same(operate(b, xp.asarray(a)), operate(b, a))


@given(drawn=st.data(), axis=st.sampled_from([0, -1]))
def test_a_falling_sort_is_stable(drawn, axis):
    x = Draw(drawn).array(within=(0, 2))
    for name in "sort", "argsort":
        expected = getattr(array_api_strict, name)(array_api_strict.asarray(x), axis=axis, descending=True)
        assert_same(getattr(xp, name)(xp.asarray(x), axis=axis, descending=True), np.from_dlpack(expected))


@pytest.mark.parametrize("form", ["basic", "arrays", "mixed", "mask"])
@given(drawn=st.data())
def test_an_index_reads_and_writes_what_numpy_does(form, drawn):
    d = Draw(drawn)
    x = d.array(shape=(3, 4, 5))
    rows, mask = np.array([2, -3]), d.array(["bool"], (3, 4))
    key = {
        "basic": lambda: d.draw(shapes.basic_indices(x.shape, allow_newaxis=True)),
        "arrays": lambda: d.pick(rows, (rows, rows), (rows[:, None], [0, 1, 3], 2), []),
        "mixed": lambda: d.pick(
            (..., rows), (rows, slice(1, 3), rows), (1, None, slice(None), rows), (slice(None), rows, ..., 0)
        ),
        "mask": lambda: d.pick(
            mask, x > 0, (mask, slice(1, None, 2)), (slice(None), mask[0]), (mask, 1), True, (0, False)
        ),
    }[form]()
    ours = on_device(x, d.pick(False, True))
    assert_same(ours[key], x[key])
    value = d.pick(7, d.array([x.dtype], x[key].shape))
    ours[key] = x[key] = value
    assert_same(ours, x)
