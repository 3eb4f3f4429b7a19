"""Runs the same streaming jobs in cineflow, FAST and OpenCV, in turn. `scripts/bench-peers` sets them up.

Each job reads numbered MetaImage files, processes every frame and brings the result to host memory.
The rate runs from the first finished frame to the last, and the median of the rounds is shown.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .cases import CASES, MODELS, STEPS, pattern
from .inputs import read_recording, write_case

PROGRAMS = ["cineflow", "fast", "opencv"]
HEADING = """| Case | cineflow fps | FAST fps | OpenCV fps | × FAST | × OpenCV | Peak MiB: cineflow, FAST, OpenCV |
|---|---|---|---|---|---|---|"""


def measure(program: str, name: str, cineflow: str) -> tuple[float, float]:
    """Gives the frames per second and the peak MiB of one run."""
    frames = CASES[name].frames_for(program)
    with tempfile.TemporaryDirectory() as scratch:
        report, memory = Path(scratch, "report.json"), Path(scratch, "memory")
        command = [sys.executable, "-m", f"{__package__}.worker", program, name, str(report)]
        if program == "cineflow":
            steps = STEPS[CASES[name].job]
            command = [cineflow, "run", pattern(name), *steps, "-o", "null", "--report", str(report)]
        start = time.perf_counter()
        run = subprocess.run(
            ["time", "-f", "%M", "-o", memory, *command], check=False, capture_output=True, timeout=300
        )
        seconds = time.perf_counter() - start
        if run.returncode:
            sys.exit(f"{program} failed on {name}: {run.stderr.decode(errors='replace')[-300:]}")
        result = json.loads(report.read_text())
        if result["frames"] != frames or (frames - 1) / result["fps"] > seconds:
            sys.exit(f"{program} on {name}: {result} does not fit {frames} frames in {seconds} s")
        return result["fps"], int(memory.read_text()) / 1024


def row(name: str, cineflow: str, rounds: int) -> str:
    turns = [[measure(program, name, cineflow) for program in PROGRAMS] for _ in range(rounds)]
    fps, mib = (
        [statistics.median(run[figure] for run in runs) for runs in zip(*turns, strict=True)]
        for figure in (0, 1)
    )
    cells = [f"{rate:.0f}" if rate >= 100 else f"{rate:.3g}" for rate in fps]
    cells += [f"{fps[0] / fps[1]:.1f}", f"{fps[0] / fps[2]:.2f}", ", ".join(f"{peak:.0f}" for peak in mib)]
    return f"| `{name}` | {' | '.join(cells)} |"


parser = argparse.ArgumentParser(prog="scripts/bench-peers", description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
parser.add_argument("--cineflow", default="target/release/cineflow", help="the program to measure")
parser.add_argument("--recording", default="simulated:heart", help="the frames that each case resizes")
parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(CASES):
    parser.error(f"there is no case {', '.join(unknown)}; choose among {', '.join(CASES)}")
recording = read_recording(arguments.cineflow, arguments.recording)
print(HEADING)
for case in arguments.cases or CASES:
    write_case(case, recording)
    if case in MODELS and not MODELS[case].exists():
        print(f"| `{case}` | needs the public data in CINEFLOW_DATA |")
        continue
    print(row(case, arguments.cineflow, arguments.rounds), flush=True)
