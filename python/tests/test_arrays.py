"""What `cineflow.array` has beyond functions: views, mapping, kernels, the pool and errors."""

import gc
import pickle

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import cineflow.array as xp
from cineflow import _core

lines = arrays(np.float32, st.integers(1, 200), elements=st.integers(-99, 99))


def test_views_see_assignments_and_results_do_not():
    def story(np):
        a = np.arange(12.0).reshape(3, 4)
        column, doubled, corner, copy = a.T[1], a * 2, a[0, 1], np.array(a)
        column += 100
        a[2] = a[0]
        a[:, ::-1][0, 0] = -1
        a *= 2
        return a, column, doubled, corner, copy

    for ours, theirs in zip(story(xp), story(np), strict=True):
        assert_array_equal(xp.asnumpy(ours), theirs)


@pytest.mark.parametrize(
    "use",
    [
        lambda np, a: a.argsort(axis=None),
        lambda np, a: a.clip(-5),
        lambda np, a: a.clip(max=300),
        lambda np, a: np.take(a, []),
        lambda np, a: np.histogram(a, np.asarray(3), np.asarray([0, 9]))[0],
        lambda np, a: np.tensordot(a, a, np.int64(2)),
        lambda np, a: np.gradient(a, 2, 3)[1],
        lambda np, a: (np.roll(a, 1, ()).fill(0), a)[1],
        lambda np, a: np.asarray(np.random.default_rng(1).random(None)).ndim,
    ],
)
def test_an_unusual_argument_means_what_it_does_in_numpy(use):
    values = [[5, 1, 4], [0, 8, 2]]
    assert_allclose(use(xp, xp.asarray(values, "uint8")), use(np, np.asarray(values, "uint8")))


def test_numpy_gets_a_copy():
    a = xp.ones(3)
    np.asarray(a)[0] = 5
    assert a.tolist() == [1, 1, 1]
    assert (np.sum(a), np.mean(a), a.max(), f"{a.sum():.1f}", repr(a)) == (
        3,
        1,
        1,
        "3.0",
        "array([1., 1., 1.])",
    )
    assert np.clip(a, 2, 3).tolist() == [2, 2, 2]
    assert pickle.loads(pickle.dumps(a)).tolist() == [1, 1, 1]


def test_any_layout_and_byte_order_uploads():
    values = np.arange(24).reshape(2, 3, 4)
    for host in (
        values.astype(">i2"),
        np.asfortranarray(values),
        values[::-1, :, ::2],
        values[:0],
        values[0, 0, 0],
    ):
        assert_array_equal(xp.asarray(host).get(), host)


def test_a_mapped_view_is_the_arrays_own_memory():
    a = xp.arange(6, dtype=xp.float32).reshape(2, 3) + 1
    with a.mapped() as view:
        view[0, 0] = 50
        np.from_dlpack(view)[1] *= 10
        assert np.shares_memory(np.asarray(view), np.from_dlpack(view))
    with a[::-1, 2].mapped() as column:
        column[1] = -1
    assert (a + 0).tolist() == [[50, 2, -1], [40, 50, 60]]


def test_a_view_bars_the_gpu_for_as_long_as_it_lives_and_never_dangles():
    a = xp.arange(1000) * 1
    earlier = a + 1
    with a.mapped() as view:
        kept = np.asarray(view)[500:]
        kept[0] = -1
        with pytest.raises(BufferError, match="mapped"):
            a + 1
    with pytest.raises(BufferError, match="closed"):
        view[0]
    with pytest.raises(BufferError, match="mapped"):
        a[0] = 1
    assert earlier[500] == 501
    del a, view
    gc.collect()
    xp.get_default_memory_pool().free_all_blocks()
    assert all(xp.sum(xp.arange(1000) * k) == 499500 * k for k in range(9))
    assert_array_equal(kept, [-1, *range(501, 1000)])


@given(lines)
def test_own_kernels_give_what_numpy_does(x):
    distance = xp.ElementwiseKernel("x, y", "twice(x - y)", preamble="fn twice(v: T) -> T { return v + v; }")
    assert_array_equal(distance(x, 2).get(), 2 * (x - 2))
    assert_allclose(xp.ReductionKernel("x", "x * x", "a + b", "0")(x, keepdims=True).get(), [x @ x])
    code = """@group(0) @binding(0) var<storage, read_write> values: array<f32>;
        @group(0) @binding(1) var<uniform> gain: f32;
        @compute @workgroup_size(64) fn amplify(@builtin(global_invocation_id) id: vec3<u32>) {
            if id.x < arrayLength(&values) { values[id.x] *= gain; }
        }"""
    values = xp.asarray(x)
    xp.RawKernel(code, "amplify")(4, values=values, gain=3.0)
    xp.RawModule(code).get_function("amplify")((4, 1), values=values[::2], gain=2.0)
    assert_array_equal(values.get(), x * np.resize([6, 3], x.size))


@given(lines)
def test_a_fused_function_is_one_kernel(x):
    fused, given = xp.fuse()(lambda x: xp.sqrt(x * x + 1) - 2), xp.asarray(x)
    before = _core.device()["dispatches"]
    result = fused(given)
    assert _core.device()["dispatches"] - before == 1
    assert_allclose(result.get(), np.sqrt(x * x + 1) - 2, atol=1e-5)


def test_random_numbers_follow_their_laws_and_their_seed():
    random = xp.random.default_rng(1)
    for drawn, law in [
        (random.random(4000), scipy.stats.uniform()),
        (random.uniform(2, 5, 4000), scipy.stats.uniform(2, 3)),
        (random.standard_normal(4000), scipy.stats.norm()),
        (random.normal(1, 3, 4000, dtype=xp.float32), scipy.stats.norm(1, 3)),
    ]:
        assert scipy.stats.kstest(drawn.get(), law.cdf).pvalue > 0.001
    first, second = (xp.random.Generator(3).integers(4, size=(9, 9)).get() for _ in range(2))
    assert_array_equal(first, second)
    assert set(first.flat) == {0, 1, 2, 3}


def test_the_pool_counts_and_limits():
    pool = xp.get_default_memory_pool()
    gc.collect()
    xp.synchronize()
    before = pool.used_bytes()
    stored = xp.fuse(xp.ones)(1 << 20, xp.float32)
    assert pool.used_bytes() - before >= stored.nbytes
    pool.free_all_blocks()
    assert (pool.free_bytes(), pool.total_bytes()) == (0, pool.used_bytes())
    pool.set_limit(pool.total_bytes())
    try:
        with pytest.raises(MemoryError, match="limit"):
            (stored + 1).get()
    finally:
        pool.set_limit(0)
    assert pool.get_limit() == 0


def test_the_library_describes_itself(capsys):
    a, info = xp.ones(1, xp.float32), xp.__array_namespace_info__()
    assert (xp.get_array_module(1, a), xp.get_array_module(a.get()), a.__array_namespace__()) == (xp, np, xp)
    assert (xp.finfo(a).eps, xp.iinfo(xp.int8).max) == (2**-23, 127)
    assert info.default_dtypes()["real floating"] == xp.ones(1).dtype
    assert list(info.dtypes(kind="bool")) == ["bool"]
    assert xp.is_available()
    xp.show_config()
    assert a.device in capsys.readouterr().out


@pytest.mark.parametrize(
    "mistake, kind, words",
    [
        (lambda a: a + xp.ones(4), ValueError, "broadcast"),
        (lambda a: a.reshape(5), ValueError, "5"),
        (lambda a: a[2], IndexError, "2"),
        (lambda a: a[0, 0, 0], IndexError, "indices"),
        (lambda a: a[[0], [3]], IndexError, "3"),
        (lambda a: a[0.5], IndexError, "float"),
        (lambda a: a[xp.ones(3, bool)], IndexError, "mask"),
        (lambda a: a.sum(axis=2), IndexError, "axis"),
        (lambda a: a & 1, TypeError, "bitwise_and"),
        (lambda a: a + "1", TypeError, "str"),
        (lambda a: a.astype(str), TypeError, "cannot hold"),
        (lambda a: a.astype(int).__iadd__(0.5), TypeError, "astype"),
        (lambda a: xp.asarray(["a"]), TypeError, "cannot hold"),
        (lambda a: xp.zeros(-1), ValueError, "-1"),
        (lambda a: xp.zeros((1 << 40, 1 << 40)), ValueError, "smaller"),
        (lambda a: a.clip(0, 1, out=a), TypeError, "out"),
        (lambda a: xp.linalg.lstsq(a, a, rcond=0.1), ValueError, "rcond"),
        (lambda a: xp.linalg.norm(a[0], "fro"), ValueError, "1 axes"),
        (lambda a: xp.linspace(0, 1, -1, endpoint=False), ValueError, "-1"),
        (lambda a: xp.linspace([0], [1]), ValueError, "one number"),
        (lambda a: xp.gradient(a[0], [0, 1, 3]), ValueError, "one number"),
        (lambda a: xp.pad(a, 1, 5), ValueError, "mode"),
        (lambda a: xp.moveaxis(a, (0, 1), 0), ValueError, "place"),
        (lambda a: xp.fft.fftn(a, (2,), (0, 1)), ValueError, "lengths"),
        (lambda a: xp.ndarray((2, 3)), TypeError, "asarray"),
        (lambda a: bool(a), ValueError, "any"),
        (lambda a: xp.ElementwiseKernel("x", "x +")(a).get(), ValueError, "expected"),
    ],
)
def test_a_mistake_raises_the_usual_exception(mistake, kind, words):
    with pytest.raises(kind, match=words):
        mistake(xp.ones((2, 3)))
