"""Times NumPy and its like for the Rust benchmarks. Each line of input is a JSON list: a function
of this file and its arguments. Each is answered with a number, or null."""

import functools
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Names = dict[str, Any]
arrays: Names = {}


def with_numpy() -> tuple[Names, Callable[[], object]]:
    return {"xp": np, **arrays}, lambda: None


def with_cupy() -> tuple[Names, Callable[[], object]]:
    import cupy

    return {
        "xp": cupy,
        **{name: cupy.asarray(a) for name, a in arrays.items()},
    }, cupy.cuda.Device().synchronize


def with_scipy() -> tuple[Names, Callable[[], object]]:
    import scipy.fft

    return {"scipy": scipy, **arrays}, lambda: None


def with_pydicom() -> tuple[Names, Callable[[], object]]:
    from pydicom.pixels import pixel_array

    return {"pixel_array": pixel_array}, lambda: None


class Disk:
    """PyMUST's own chain for the rotating disk."""

    def __init__(self, path: str) -> None:
        import pymust

        self.pymust, self.rf = pymust, np.load(path).transpose(1, 2, 0).astype(float)
        stated = json.loads(Path(path).with_suffix(".json").read_text())
        self.param = param = pymust.utils.Param()
        param.fs, param.fc = stated["sampling_frequency_hz"], stated["center_frequency_hz"]
        param.bandwidth, param.c = stated["fractional_bandwidth_percent"], stated["speed_of_sound_m_s"]
        param.t0, param.PRF = np.array([stated["first_sample_time_s"]]), stated["prf_hz"]
        param.Nelements, param.pitch, param.fnumber = stated["elements"], stated["pitch_m"], 1
        param.TXdelay = np.array([stated["tx_delays_s"]], float)
        self.iq = self.demodulated()
        x, z = np.meshgrid(np.linspace(-12.5e-3, 12.5e-3, 251), np.linspace(10e-3, 35e-3, 251))
        self.matrix = pymust.dasmtx(1j * np.array(self.rf.shape[:2]), x, z, param).tocsr()

    def demodulated(self) -> Any:
        return np.ascontiguousarray(self.pymust.rf2iq(self.rf, self.param).reshape(-1, 32, order="F"))

    def product(self) -> Any:
        return self.matrix @ self.iq

    def chain(self) -> Any:
        beams = (self.matrix @ self.demodulated()).reshape(251, 251, 32, order="F")
        return self.pymust.iq2doppler(beams, self.param, 5)


disk = functools.cache(Disk)


def with_pymust() -> tuple[Names, Callable[[], object]]:
    return {"disk": disk}, lambda: None


def with_gpyfft() -> tuple[Names, Callable[[], object]]:
    """`transform(*axes)` transforms `x`. Its first call makes the plan, and is not timed."""
    import gpyfft
    import pyopencl.array

    queue = opencl_queue()
    source = pyopencl.array.to_device(queue, arrays["x"])
    result = pyopencl.array.empty_like(source)
    # clFFT is fastest with the innermost axis first.
    plan = functools.cache(lambda axes: gpyfft.FFT(queue.context, queue, source, result, axes=axes[::-1]))
    return {"transform": lambda *axes: plan(axes).enqueue()}, queue.finish


@functools.cache
def opencl_queue() -> Any:
    import pyopencl

    return pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))


LIBRARIES = {
    "numpy": with_numpy,
    "cupy": with_cupy,
    "scipy": with_scipy,
    "gpyfft": with_gpyfft,
    "pydicom": with_pydicom,
    "pymust": with_pymust,
}


def load(name: str) -> None:
    arrays[name] = np.load("shared.npy")


def median_seconds(library: str, code: str, seconds: float) -> float | None:
    try:
        names, wait = LIBRARIES[library]()
    except ImportError:
        return None
    compiled = compile(code, library, "eval")
    eval(compiled, names)
    wait()
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        eval(compiled, names)
        wait()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def error(code: str) -> float:
    wide = {name: a.astype(np.result_type(a, np.float64)) for name, a in arrays.items()}
    expected = eval(code, {"xp": np, **wide})
    return float(np.linalg.norm(wide["result"] - expected) / np.linalg.norm(expected))


FUNCTIONS: dict[str, Callable[..., float | None]] = {"load": load, "time": median_seconds, "error": error}

for line in sys.stdin:
    function, *arguments = json.loads(line)
    print(json.dumps(FUNCTIONS[function](*arguments)), flush=True)
