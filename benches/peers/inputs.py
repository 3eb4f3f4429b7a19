"""Writes each case's numbered MetaImage files, from the frames of one recording."""

import subprocess
import zlib
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from .cases import CASES, INPUTS, MODELS, RED_BLUE, TWO_COLORS, pattern
from .unet import write_unet


def read_recording(cineflow: str, recording: str) -> NDArray[np.uint8]:
    """Gives up to 60 frames of anything that cineflow reads, in gray."""
    INPUTS.mkdir(exist_ok=True)
    stack = INPUTS / "recording.npy"
    stack.unlink(missing_ok=True)
    steps = ["gray", "cast:to=u8", "--frames", "60"]
    subprocess.run([cineflow, "run", recording, *steps, "-o", stack], check=True)
    frames: NDArray[np.uint8] = np.load(stack)
    return frames.reshape(-1, *frames.shape[-2:])


def write_case(name: str, frames: NDArray[np.uint8]) -> None:
    case = CASES[name]
    (INPUTS / name).mkdir(exist_ok=True)
    np.savetxt(INPUTS / "red-blue.csv", RED_BLUE, fmt="%d", delimiter=",")
    np.savetxt(INPUTS / "two-colors.csv", TWO_COLORS, fmt="%d", delimiter=",")
    if name == "unet-256":
        write_unet(MODELS[name])
    for index in range(case.frames):
        pixels = cv2.resize(frames[index % len(frames)], case.size)
        if case.job == "scan-convert":
            pixels = pixels.astype("f4") * np.float32(70 / 255) - 70
        write_frame(Path(pattern(name).replace("#", str(index))), pixels, case.is_compressed)


def write_frame(path: Path, pixels: NDArray[np.generic], is_compressed: bool) -> None:
    data = zlib.compress(pixels.tobytes()) if is_compressed else pixels.tobytes()
    raw = path.with_suffix(".zraw" if is_compressed else ".raw")
    raw.write_bytes(data)
    fields = {"ObjectType": "Image", "NDims": "2", "DimSize": f"{pixels.shape[1]} {pixels.shape[0]}"}
    if is_compressed:
        fields |= {"CompressedData": "True", "CompressedDataSize": str(len(data))}
    fields |= {
        "ElementSpacing": "0.3 0.3",
        "ElementType": "MET_FLOAT" if pixels.dtype == "f4" else "MET_UCHAR",
        "ElementDataFile": raw.name,
    }
    path.write_text("".join(f"{key} = {value}\n" for key, value in fields.items()))
