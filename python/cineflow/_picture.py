"""A frame as a PNG, for notebooks."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cineflow import _core
from cineflow.array._ndarray import upload

# A gray picture that is no brighter than this is taken for labels.
_DARK = 32


def png(pixels: NDArray[Any], spec: _core.Spec) -> bytes:
    """u8 is shown as it is. Labels and other types span their range, and a volume shows its middle slice."""
    plane = pixels[spec.depth // 2] if spec.depth else pixels
    if spec.channels == 2:
        plane = np.hypot(plane[..., 0], plane[..., 1], dtype=float)
    if plane.dtype != np.uint8 or (plane.ndim == 2 and plane.max() <= _DARK):
        finite = plane[np.isfinite(plane)].astype(float)
        ends = (finite.min(), finite.max()) if finite.size else (0, 1)
        plane = np.nan_to_num(np.interp(plane, ends, (0, 255))).round().astype(np.uint8)
    sent = _core.Image(upload(plane), None), None, dict[str, str]()
    with tempfile.TemporaryDirectory() as folder:
        builder = _core.Builder()
        builder.generate(
            "picture", lambda _: sent, "Image", 1, _core.Playing(None, None, None, False, False, True, None)
        )
        builder.writer("writer", [], Path(folder, "#.png"), False, (False, []))
        builder.start().wait()
        return Path(folder, "0.png").read_bytes()
