"""Evaluates NumPy code for the Rust tests, and compares their results with it.

Each line of input is a JSON request, and is answered with one line: empty, or what is wrong.
"""

import json
import runpy
import sys
import warnings

import numpy as np
import scipy.signal

rng = np.random.default_rng(7)


def sample(dtype, *shape):
    """Ordinary values: floats near 1, and integers small enough to multiply."""
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(dtype)
    if dtype.kind == "f":
        return np.asarray(rng.normal(size=shape)).astype(dtype)
    return np.asarray(
        rng.integers(-9 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 10, shape), dtype
    )


def edges(dtype):
    """The values at which arithmetic goes wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.array([0, -0.0, 1, -1, 0.5, -0.5, -1.5, 2.5, -2, 3, 77.25, np.inf, -np.inf, np.nan], dtype)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return np.array(
            [0, 1, 2, 7, 33, 64, info.max, info.min, info.max // 3, info.min // 3, info.min % -3], dtype
        )
    return np.array([False, True] if dtype.kind == "b" else [0, 1, -4, 2j, -1.5j], dtype)


def spiked(dtype, *shape):
    """Ordinary values, with a fifth of them edge cases."""
    return np.where(rng.random(shape) < 0.2, rng.choice(edges(dtype), shape), sample(dtype, *shape))


def holed(dtype, *shape):
    return np.where(rng.random(shape) < 0.15, np.nan, sample(dtype, *shape))


def use(path):
    """Makes a file's functions known to later code."""
    names.update(runpy.run_path(path))


def pixel_difference(actual, expected, tolerance):
    """An integer image may differ from a float reference by its rounding and saturation, too."""
    allowed = tolerance * max(np.abs(expected[np.isfinite(expected)].astype(float)).max(initial=0), 1)
    if actual.dtype.kind in "iu" and expected.dtype.kind == "f":
        expected = np.clip(expected, np.iinfo(actual.dtype).min, np.iinfo(actual.dtype).max)
        allowed += 0.5
    error = np.abs(actual.astype(np.longdouble) - expected)
    wrong = ~((error <= allowed) | (actual == expected) | (np.isnan(actual) & np.isnan(expected)))
    if not wrong.any():
        return ""
    at = np.unravel_index(np.argmax(np.where(wrong, np.nan_to_num(error, nan=np.inf), -1)), wrong.shape)
    return f"{wrong.sum()} of {wrong.size} differ; {[int(i) for i in at]} is {actual[at]}, not {expected[at]}"


def difference(actual, expected, ulps, measure):

    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype) and measure == "each":
        return f"got {actual.shape} {actual.dtype}, not {expected.shape} {expected.dtype}"
    if actual.shape != expected.shape:
        return f"got the shape {actual.shape}, not {expected.shape}"
    if measure == "pixels":
        return pixel_difference(actual, expected, ulps)
    wrong = (actual != expected) & ~(np.isnan(actual) & np.isnan(expected))
    if actual.dtype.kind in "fc":
        wide = np.result_type(expected, np.longdouble)
        error, size = np.abs(actual.astype(wide) - expected), np.abs(expected.astype(wide))
        info = np.finfo(actual.dtype)
        if measure == "l2":
            error = np.linalg.norm(error.ravel()) / max(np.linalg.norm(size.ravel()), info.tiny)
            return "" if error <= ulps else f"the relative L2 error is {error:.3g}"
        if measure == "ulps":
            allowed = ulps * np.spacing(size.astype(actual.dtype)).astype(wide)
        else:
            allowed = ulps * info.eps * np.maximum(size, 1)
        wrong &= ~((error <= allowed) & np.isfinite(expected))
        if measure == "ulps" and wrong.any():
            return f"off by up to {np.max(error[wrong] / allowed[wrong]) * ulps:.2f} ulps"
    if not wrong.any():
        return ""
    at = tuple(np.argwhere(wrong)[0].tolist())
    inputs = [np.broadcast_to(x, wrong.shape)[at] for x in map(names.get, "ab") if fits(x, wrong.shape)]
    return f"{wrong.sum()} differ; element {at} is {actual[at]!r}, not {expected[at]!r} (inputs: {inputs})"


def fits(array, shape):
    lengths = zip(np.shape(array)[::-1], shape[::-1], strict=False)
    return array is not None and np.ndim(array) <= len(shape) and all(n in (1, m) for n, m in lengths)


def answer(code, name=None, save=None, actual=None, error=None, ulps=0, measure="each"):
    try:
        value = eval(code, names)
    except (TypeError, ValueError, IndexError, OverflowError) as refusal:
        return "" if error else f"NumPy refuses: {refusal!r}"
    if name:
        names[name] = value
        np.save(save, value)
    if error:
        return f"failed: {error}"
    return difference(np.load(actual), np.asarray(value), ulps, measure) if actual else ""


names = dict(vars(np), np=np, scipy=scipy, rng=rng, sample=sample, edges=edges, spiked=spiked, holed=holed)
names.update(use=use)
warnings.simplefilter("ignore")
for line in sys.stdin:
    print(answer(**json.loads(line)).replace("\n", " "), flush=True)
