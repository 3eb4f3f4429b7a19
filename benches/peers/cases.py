"""The jobs of the comparison, and cineflow's steps for each."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

INPUTS = Path(tempfile.gettempdir()) / "cineflow-peers"
LEVELS = np.arange(256)
RED_BLUE = np.stack([LEVELS * (LEVELS > 128), 0 * LEVELS, LEVELS * (LEVELS <= 128)], 1).astype("u1")
TWO_COLORS = np.array([(0, 0, 80)] + [(255, 200, 0)] * 255, "u1")


@dataclass(frozen=True)
class Case:
    job: str
    size: tuple[int, int]
    frames: int
    is_compressed: bool = False
    # FAST gets fewer frames where it would take minutes.
    fast_frames: int | None = None

    def frames_for(self, program: str) -> int:
        return self.fast_frames if program == "fast" and self.fast_frames else self.frames


CASES = {
    "lut-480": Case("lut", (640, 480), 600),
    "lut-1080": Case("lut", (1920, 1080), 120),
    "lut-480-zlib": Case("lut", (640, 480), 400, is_compressed=True),
    "chain": Case("chain", (640, 480), 120),
    "nlm": Case("nlm", (640, 480), 60, fast_frames=4),
    "scan-convert": Case("scan-convert", (128, 512), 200),
    "overhead": Case("overhead", (16, 16), 2000),
    "unet-128": Case("unet-128", (128, 128), 400),
    "unet-256": Case("unet-256", (256, 256), 40),
}
MODELS = {
    "unet-128": Path(os.environ.get("CINEFLOW_DATA", ""), "models/SagittalSpine_05.onnx"),
    "unet-256": INPUTS / "unet-256.onnx",
}

STEPS = {
    "lut": [f"colormap:table={INPUTS}/red-blue.csv"],
    "chain": [
        "cast:to=f32",
        "gaussian:sigma=1.5,size=7",
        "clip:min=20,max=200",
        "threshold:min=100",
        f"colormap:table={INPUTS}/two-colors.csv",
    ],
    "nlm": ["non-local-means:patch=3,window=11,h=0.15"],
    "scan-convert": [
        "dynamic-range:gain=10,range=60",
        "scan-convert:width=800,height=600,depth-min=0,depth-max=120,angle-min=-35,angle-max=35",
    ],
    "overhead": ["flip:axis=x"] * 9,
} | {job: [f"segment:model={model}"] for job, model in MODELS.items()}


def pattern(name: str) -> str:
    return str(INPUTS / name / "f_#.mhd")
