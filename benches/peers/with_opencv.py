"""The jobs in OpenCV, and the networks in ONNX Runtime, in a plain loop over the files."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .cases import MODELS, RED_BLUE, TWO_COLORS, Case

Pixels = NDArray[Any]


def read_frames(pattern: str, count: int) -> Iterator[Pixels]:
    for index in range(count):
        path = Path(pattern.replace("#", str(index)))
        fields = dict(line.split(" = ") for line in path.read_text().splitlines())
        data = (path.parent / fields["ElementDataFile"]).read_bytes()
        if "CompressedData" in fields:
            data = zlib.decompress(data)
        width, height = map(int, fields["DimSize"].split())
        dtype = "f4" if fields["ElementType"] == "MET_FLOAT" else "u1"
        yield np.frombuffer(data, dtype).reshape(height, width)


def colored(gray: Pixels, table: Pixels) -> Pixels:
    return np.asarray(cv2.LUT(cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB), table[None]))


def chain(frame: Pixels) -> Pixels:
    smooth = cv2.GaussianBlur(frame.astype("f4"), (7, 7), 1.5)
    return colored((np.clip(smooth, 20, 200) >= 100).view("u1"), TWO_COLORS)


def flips(frame: Pixels) -> Pixels:
    for _ in range(9):
        frame = cv2.flip(frame, 1)
    return frame


def scan_converter() -> Callable[[Pixels], Pixels]:
    half = np.radians(35)
    x, y = np.meshgrid(np.linspace(-1, 1, 800) * np.sin(half), np.linspace(0, 1, 600))
    beam = ((np.arctan2(x, y) + half) / (2 * half) * 127).astype("f4")
    sample = (np.hypot(x, y) * 511).astype("f4")
    return lambda frame: cv2.remap(
        cv2.convertScaleAbs(np.clip(frame + 70, 0, 60), alpha=255 / 60), beam, sample, cv2.INTER_LINEAR
    )


def segmenter(model: Path) -> Callable[[Pixels], Pixels]:
    # It would count toward the memory of the other cases.
    import onnxruntime

    network = onnxruntime.InferenceSession(model)
    return lambda frame: network.run(None, {"image": frame[None, None] / np.float32(255)})[0][0, 1] > 0.5


def stream(case: Case, pattern: str) -> Iterator[Pixels]:
    jobs: dict[str, Callable[[Pixels], Pixels]] = {
        "lut": lambda frame: colored(frame, RED_BLUE),
        "chain": chain,
        "nlm": lambda frame: cv2.fastNlMeansDenoising(frame, None, 18, 3, 11),
        "scan-convert": scan_converter(),
        "overhead": flips,
    }
    job = segmenter(MODELS[case.job]) if case.job in MODELS else jobs[case.job]
    return map(job, read_frames(pattern, case.frames))
