"""A color table from Python, beside the command line: `scripts/bench python 'frames/f_#.mhd'`."""

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cineflow as cf

ROUNDS = 45
ROOT = Path(__file__).parent.parent


def command_line(frames: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        arguments = ["run", frames, "colormap:red-blue", "-o", "null", "--report", str(report)]
        subprocess.run([sys.executable, "-P", "-m", "cineflow", *arguments], check=True, capture_output=True)
        return float(json.loads(report.read_text())["fps"])


def looped_over(node: cf.Node) -> Callable[[str], float]:
    def rate(frames: str) -> float:
        times = [time.perf_counter() for frame in cf.Source(frames).then(node) if frame.array.size]
        return (len(times) - 1) / (times[-1] - times[0])

    return rate


ways = {
    "the command line": command_line,
    "Python, built-in node": looped_over(cf.nodes.Colormap("red-blue")),
    "Python, own WGSL node": looped_over(runpy.run_path(str(ROOT / "examples/lookup_table.py"))["RedBlue"]()),
}
# A bundle has ten minutes for all the benchmarks, so it gives slow cases fewer rounds.
deadline = time.monotonic() + len(ways) * float(os.environ.get("CINEFLOW_SECONDS_PER_CASE", "inf"))
rounds = [[rate(sys.argv[1]) for rate in ways.values()] for _ in range(ROUNDS) if time.monotonic() < deadline]
for column, name in enumerate(ways):
    fps = statistics.median(rates[column] for rates in rounds)
    share = statistics.median(rates[column] / rates[0] for rates in rounds)
    figures = json.dumps({"case": name, "fps": fps, "share": share})
    print(figures if "--json" in sys.argv else f"{name:24}{fps:7.0f} frames/s {share:5.0%}")
