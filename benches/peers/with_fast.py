"""The jobs in FAST, with its own nodes, and one OpenCL kernel for the color table."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import fast
import numpy as np
from numpy.typing import NDArray

from .cases import MODELS, RED_BLUE, TWO_COLORS, Case

PAINT = """kernel void paint(read_only image2d_t gray, write_only image2d_t rgb, constant uchar* rows) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    constant uchar* row = rows + 3 * read_imageui(gray, at).x;
    write_imageui(rgb, at, (uint4)(row[0], row[1], row[2], 0));
}"""


class Color(fast.PythonProcessObject):  # type: ignore[misc]
    def __init__(self, table: NDArray[np.uint8]) -> None:
        super().__init__()
        self.createInputPort(0)
        self.createOutputPort(0)
        self.createInlineOpenCLProgram(PAINT)
        self.rows = self.createUCharBuffer(table.ravel().tolist(), fast.KernelArgumentAccess_READ_ONLY)

    def execute(self) -> None:
        gray = self.getInputData()
        rgb = fast.Image.create(gray.getWidth(), gray.getHeight(), fast.TYPE_UINT8, 3)
        self.paint = self.getKernel("paint")
        for name, value in (("gray", gray), ("rgb", rgb), ("rows", self.rows)):
            self.paint.setArg(name, value)
        self.getQueue().add(self.paint, gray.getSize())
        self.addOutputData(0, rgb)


def stream(case: Case, pattern: str) -> Iterator[NDArray[Any]]:
    half = float(np.radians(35))
    jobs: dict[str, Callable[[], list[Any]]] = {
        "lut": lambda: [Color.create(RED_BLUE)],
        "chain": lambda: [
            fast.ImageCaster.create(fast.TYPE_FLOAT),
            fast.GaussianSmoothing.create(1.5, 7),
            fast.IntensityClipping.create(20, 200),
            fast.BinaryThresholding.create(100),
            Color.create(TWO_COLORS),
        ],
        # FAST takes the window as a radius; the last two arguments ask for one plain pass.
        "nlm": lambda: [fast.NonLocalMeans.create(3, 5, 0.15, 0.0, 1)],
        "scan-convert": lambda: [fast.ScanConverter.create(800, 600, 10, 60, 0, 120, -half, half)],
        "overhead": lambda: [fast.ImageFlipper.create(True, False) for _ in range(9)],
    }
    if case.job in MODELS:
        jobs[case.job] = lambda: [fast.SegmentationNetwork.create(str(MODELS[case.job]), 1 / 255)]
    nodes = [fast.ImageFileStreamer.create(pattern, False, False), *jobs[case.job]()]
    for before, after in pairwise(nodes):
        after.connect(before)
    for image in fast.DataStream(nodes[-1]):
        yield np.asarray(image)
