"""Segments the same frames in FAST and in cineflow, from one `.fpl` file, and counts the labels that differ.

    python benches/fast_networks.py target/release/cineflow heart/US-2D_3.mhd spine.onnx

The model takes 128x128 pixels from 0 to 1. The interpreter needs `pip install pyfast` and an OpenCL driver.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import fast
import numpy as np

CINEFLOW, FRAME, MODEL = (str(Path(argument).absolute()) for argument in sys.argv[1:])
NETWORK = f"SegmentationNetwork; model {MODEL}; scale-factor {1 / 255}; inference-engine ONNXRuntime"
PATCHES = "PatchGenerator; patch-size 128 128; patch-overlap 0.125"
CASES = {
    "in patches": [PATCHES, NETWORK, "PatchStitcher"],
    "in patches, threshold 0.8": [PATCHES, f"{NETWORK}; threshold 0.8", "PatchStitcher"],
    "in patches, signed": [PATCHES, f"{NETWORK}; signed-input-normalization true", "PatchStitcher"],
    "resized": [f"{NETWORK}; resize-to-original-size true"],
}


def pipeline_file(objects: list[str]) -> str:
    lines = ['PipelineName "A"', 'PipelineDescription "B"', f"PipelineOutputData result step{len(objects)} 0"]
    for number, described in enumerate([f"ImageFileImporter; filename {FRAME}", *objects]):
        kind, *attributes = described.split("; ")
        lines += [f"ProcessObject step{number} {kind}", *(f"Attribute {one}" for one in attributes)]
        lines += [f"Input 0 step{number - 1} 0"] if number else []
    return "\n".join([*lines, ""])


for name, objects in CASES.items():
    with tempfile.TemporaryDirectory() as folder:
        path, written = Path(folder, "case.fpl"), Path(folder, "ours.npy")
        path.write_text(pipeline_file(objects))
        subprocess.run([CINEFLOW, "run", str(path), "-o", str(written)], check=True, capture_output=True)
        pipeline = fast.Pipeline(str(path))
        pipeline.parse(visualization=False)
        last = pipeline.getProcessObject(f"step{len(objects)}")
        # FAST's stitcher sends its frame again after each patch.
        *_, result = fast.DataStream(last) if PATCHES in objects else [last.runAndGetOutputData()]
        ours, theirs = np.load(written).squeeze(), np.array(result).squeeze()
        print(f"{name}: {(ours != theirs).sum()} differ, where FAST labels {(theirs > 0).sum()}", flush=True)
