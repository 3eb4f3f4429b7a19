"""Times NumPy and its like for the Rust benchmarks. Each line of input is a JSON list: a function
of this file and its arguments. Each is answered with a number, or null."""

import functools
import itertools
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


def reconstruct(frames: Any, to_voxels: Any, size: list[int], insertion: str) -> Any:
    """The mean volume of frames that all lie inside it. Places are in f32, and each frame counts only into its slices."""
    rows, columns = (np.arange(count, dtype="f4") for count in frames.shape[1:])
    strides = [1, size[0], size[0] * size[1]]
    sums, weights = np.zeros((2, strides[2] * size[2]))
    for frame, matrix in zip(frames, to_voxels.reshape(-1, 3, 3).astype("f4"), strict=True):
        shift = 0.5 if insertion == "nearest" else 0
        places = [((y * rows + (first + shift))[:, None] + x * columns).ravel() for x, y, first in matrix]
        voxels = [place.astype("i4") for place in places]
        index = voxels[0] + strides[1] * voxels[1] + strides[2] * voxels[2]
        least = index.min()
        index = (index - least).astype(np.intp)
        corners: list[tuple[int, Any]] = [(least, None)]
        if insertion == "linear":
            for place, stride in zip(places, strides, strict=True):
                far = place - np.floor(place)
                corners = [
                    (start + step, part if share is None else share * part)
                    for step, part in [(0, 1 - far), (stride, far)]
                    for start, share in corners
                ]
        for start, share in corners:
            counted = np.bincount(index, share)
            weights[start : start + len(counted)] += counted
            sums[start : start + len(counted)] += np.bincount(
                index, frame.ravel() if share is None else share * frame.ravel()
            )
    return np.rint(sums / np.maximum(weights, 1e-30)).astype("u1").reshape(size[::-1])


def with_numpy() -> tuple[Names, Callable[[], object]]:
    return {"xp": np, "reconstruct": reconstruct, **arrays}, lambda: None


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
    # A peer is left out only if its import fails here.
    import pymust  # noqa: F401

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


@functools.cache
def session(path: str) -> Callable[[], object]:
    import onnxruntime

    model = onnxruntime.InferenceSession(path)
    inputs = {one.name: np.random.default_rng(0).random(one.shape, "f4") for one in model.get_inputs()}
    return lambda: model.run(None, inputs)


def with_onnxruntime() -> tuple[Names, Callable[[], object]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return {"session": session}, lambda: None


@functools.cache
def with_torch() -> tuple[Names, Callable[[], object]]:
    """`unet()` labels a frame with the layers of `benches/peers/unet.py`, in plain f32 and on a GPU if there is one."""
    import torch
    from torch import nn

    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark, torch.backends.cudnn.allow_tf32 = True, False

    def block(before: int, after: int) -> Any:
        first, second = (nn.Conv2d(inputs, after, 3, padding=1, bias=False) for inputs in (before, after))
        return nn.Sequential(first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True)).to(device)

    downs = [block(1, 16), block(16, 32), block(32, 64), block(64, 128)]
    ups = [(nn.ConvTranspose2d(2 * n, n, 2, 2, bias=False).to(device), block(2 * n, n)) for n in (64, 32, 16)]
    head, image = nn.Conv2d(16, 2, 1, bias=False).to(device), torch.rand(1, 1, 256, 256, device=device)

    def unet() -> Any:
        with torch.inference_mode():
            skips = [downs[0](image)]
            for down in downs[1:]:
                skips.append(down(nn.functional.max_pool2d(skips[-1], 2)))
            value = skips.pop()
            for enlarge, up in ups:
                value = up(torch.cat([enlarge(value), skips.pop()], 1))
            return head(value).softmax(1)[0, 1] > 0.5

    return {"unet": unet}, torch.cuda.synchronize if device == "cuda" else lambda: None


@functools.cache
def vtk_window(size: int) -> Any:
    import vtk

    # Without a display it warns, and then draws through EGL.
    vtk.vtkLogger.SetStderrVerbosity(vtk.vtkLogger.VERBOSITY_ERROR)
    window = vtk.vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(size, size)
    return window


class Scene:
    """One of the shared volumes in VTK, with the camera, step and light of `render-volume`."""

    def __init__(self, name: str, mapper: str, size: int, transfer: str, maximum: int, shaded: int) -> None:
        import vtk
        from vtk.util.numpy_support import numpy_to_vtk

        extent = np.array(arrays[name].shape[::-1])
        self.image = vtk.vtkImageData()
        self.image.SetDimensions(extent)
        self.image.GetPointData().SetScalars(numpy_to_vtk(arrays[name].ravel(), deep=True))
        caster = (
            vtk.vtkFixedPointVolumeRayCastMapper() if mapper == "cpu" else vtk.vtkGPUVolumeRayCastMapper()
        )
        caster.SetInputData(self.image)
        caster.AutoAdjustSampleDistancesOff()
        caster.SetSampleDistance(0.5)
        if mapper == "cpu":
            caster.IntermixIntersectingGeometryOff()
        if maximum:
            caster.SetBlendModeToMaximumIntensity()

        colors, opacities = vtk.vtkColorTransferFunction(), vtk.vtkPiecewiseFunction()
        for value, red, green, blue, opacity in json.loads(transfer):
            colors.AddRGBPoint(value, red, green, blue)
            opacities.AddPoint(value, opacity)
        look = vtk.vtkVolumeProperty(shade=shaded, ambient=0.3, diffuse=0.7, specular=0.2, specular_power=16)
        look.SetColor(colors)
        look.SetScalarOpacity(opacities)
        look.SetInterpolationTypeToLinear()

        self.renderer, self.window = vtk.vtkRenderer(), vtk_window(size)
        self.renderer.AddVolume(vtk.vtkVolume(mapper=caster, property=look))
        self.renderer.AddLight(vtk.vtkLight(light_type=1, ambient_color=(1, 1, 1)))
        self.center, self.radius = (extent - 1) / 2, float(np.linalg.norm(extent)) / 2
        self.azimuths = itertools.cycle(range(30, 35))
        self.window.AddRenderer(self.renderer)

    def picture(self, azimuth: float) -> Any:
        import vtk
        from vtk.util.numpy_support import vtk_to_numpy

        for renderer in self.window.GetRenderers():
            renderer.SetDraw(renderer is self.renderer)
        camera = self.renderer.GetActiveCamera()
        camera.ParallelProjectionOn()
        camera.SetParallelScale(self.radius)
        camera.SetFocalPoint(self.center)
        camera.SetPosition(self.center - [0, 3 * self.radius, 0])
        camera.SetViewUp(0, 0, 1)
        camera.Azimuth(azimuth)
        camera.Elevation(20)
        self.renderer.ResetCameraClippingRange()
        self.window.Render()
        (width, height), pixels = self.window.GetSize(), vtk.vtkUnsignedCharArray()
        self.window.GetPixelData(0, 0, width - 1, height - 1, True, pixels, 0)
        return vtk_to_numpy(pixels).reshape(height, width, 3)[::-1]

    def turn(self) -> Any:
        return self.picture(next(self.azimuths))

    def renew(self) -> Any:
        self.image.GetPointData().GetScalars().Modified()
        self.image.Modified()
        return self.picture(30)

    def levels_from(self, rgba: Any) -> float:
        ours, theirs = rgba[..., :3].astype(float), self.picture(30)
        return float(abs(ours - theirs)[(ours + theirs).any(-1)].mean())


scene = functools.cache(Scene)


def with_vtk() -> tuple[Names, Callable[[], object]]:
    import vtk  # noqa: F401

    return {"scene": scene, **arrays}, lambda: None


LIBRARIES: dict[str, Callable[[], tuple[Names, Callable[[], object]]]] = {
    "numpy": with_numpy,
    "cupy": with_cupy,
    "scipy": with_scipy,
    "gpyfft": with_gpyfft,
    "pydicom": with_pydicom,
    "pymust": with_pymust,
    "onnxruntime": with_onnxruntime,
    "torch": with_torch,
    "vtk": with_vtk,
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


def number(library: str, code: str) -> float | None:
    try:
        names, _ = LIBRARIES[library]()
    except ImportError:
        return None
    return float(eval(code, names))


def error(code: str) -> float:
    wide = {name: a.astype(np.result_type(a, np.float64)) for name, a in arrays.items()}
    expected = eval(code, {"xp": np, "reconstruct": reconstruct, **wide})
    return float(np.linalg.norm(wide["result"] - expected) / np.linalg.norm(expected))


FUNCTIONS: dict[str, Callable[..., float | None]] = {
    "load": load,
    "time": median_seconds,
    "number": number,
    "error": error,
}

for line in sys.stdin:
    function, *arguments = json.loads(line)
    print(json.dumps(FUNCTIONS[function](*arguments)), flush=True)
