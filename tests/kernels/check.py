"""Shows how each node's kernels would suit a real GPU. These are signs of trouble, not timings."""

import argparse
import itertools
import json
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .cases import MIN_THREADS, Case, chosen, cineflow, write_inputs
from .spirv import Kernel, examine

# A smaller job has less than one load or store of 16 bytes for each thread that a GPU wants.
LARGE_JOB_BYTES = 16 * MIN_THREADS
# A thread that is this short and has no loop, as in a copy of four pixels, is not worth dividing.
LIGHT_INSTRUCTIONS = 256
# These loop over a few pixels of a large input, so only what they write tells how much they do.
READ_A_PART = {"region-growing", "spectral-doppler", "track-template"}

LEGEND = f"""A job is the largest buffer that a kernel writes or, if it loops, reads.
Threads are the fewest of any kernel with a large job: {LARGE_JOB_BYTES:,} bytes or more, and not a few light threads.
Registers and spills are the most of any kernel, as compiled for an RX 6800.

dispatches   threads registers    spills  step"""


@dataclass(frozen=True)
class Dispatch:
    kernel: Kernel
    threads: int
    job_bytes: int

    @property
    def could_fill_a_gpu(self) -> bool:
        is_light = not self.kernel.has_loop and self.kernel.instructions < LIGHT_INSTRUCTIONS
        return self.job_bytes >= LARGE_JOB_BYTES and not (is_light and self.threads < MIN_THREADS)


def parse(line: str, case: Case, folder: Path) -> Dispatch:
    _, file, workgroups, _, buffers, _ = line.split(" ", 5)
    kernel = examine((folder / file).read_bytes())
    sizes = {int(binding): int(size) for binding, size in re.findall(r"(\d+):(\d+)", buffers)}
    ignored = kernel.read_only_bindings if not kernel.has_loop or case.node in READ_A_PART else frozenset()
    job_bytes = max(size for binding, size in sizes.items() if binding not in ignored)
    return Dispatch(kernel, int(workgroups) * kernel.workgroup_size, job_bytes)


def probe(case: Case, inputs: Path) -> tuple[list[Dispatch], int]:
    """Gives the dispatches that the case's last node has a part in, and how many results that node made."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = {
            "LD_LIBRARY_PATH": os.environ["CINEFLOW_MOCK_LOADER"],
            "MOCK_TYPE": "2",
            "MOCK_DESCRIBE": "1",
            "MOCK_DUMP": name,
            "WGPU_ADAPTER_NAME": "described",
            "WGPU_DEBUG": "1",
        }
        log, report = folder / "log", folder / "report.json"
        log.touch()
        cineflow("run", *case.arguments(), "-o=null", f"--report={report}", folder=inputs, settings=settings)
        # The sink comes last.
        node = json.loads(report.read_text())["nodes"][-2]
        events = log.read_text().splitlines()
        described = [line for line in events if line.startswith("kernel ")]
        if not described and any(line.startswith("dispatch ") for line in events):
            raise ChildProcessError("the driver got no labels for its dispatches")
        if not node["frames_out"]:
            raise ChildProcessError("the input is too short for a result")
        # A dispatch that runs in pieces repeats its line.
        lines = [line for line, _ in itertools.groupby(described)]
        own = [line for line in lines if node["name"] in line.split(" ", 5)[5].split(" + ")]
        return [parse(line, case, folder) for line in own], node["frames_out"]


def troubles(dispatch: Dispatch, case: Case) -> list[str]:
    kernel = dispatch.kernel
    is_starved = dispatch.could_fill_a_gpu and dispatch.threads < case.min_threads
    signs = [
        (is_starved, f"under {case.min_threads:,} threads"),
        (kernel.spills > 0, "spills"),
        (kernel.scratch_bytes > 0 and not kernel.spills, "keeps an array in scratch memory"),
        (bool(kernel.fault), kernel.fault),
    ]
    return [text for is_found, text in signs if is_found]


def row(count: int, threads: int, dispatches: list[Dispatch], text: str) -> str:
    registers = max(dispatch.kernel.registers for dispatch in dispatches)
    spills = max(dispatch.kernel.spills for dispatch in dispatches)
    return f"{count:10}{threads:10,}{registers:10}{spills:10}  {text}"


def check(case: Case, inputs: Path, lists_kernels: bool) -> tuple[str, bool]:
    """Gives the case's rows, and whether it passes."""
    try:
        dispatches, results = probe(case, inputs)
    except ChildProcessError as error:
        return f"{'':42}{case}  FAILS: {error}", False
    if not dispatches:
        return f"{0:10}{'':32}{case}  (no kernel)", True
    found = sorted({trouble for dispatch in dispatches for trouble in troubles(dispatch, case)})
    large = [dispatch.threads for dispatch in dispatches if dispatch.could_fill_a_gpu]
    threads = min(large, default=max(dispatch.threads for dispatch in dispatches))
    text = f"{case}" + ("" if large else "  (small job)") + (f"  FAILS: {', '.join(found)}" if found else "")
    rows = [row(max(round(len(dispatches) / results), 1), threads, dispatches, text)]
    for dispatch, count in Counter(dispatches if lists_kernels or found else []).items():
        loops = " with loops" if dispatch.kernel.has_loop else ""
        text = (
            f"  a job of {dispatch.job_bytes:,} bytes, {dispatch.kernel.instructions:,} instructions{loops}"
        )
        rows.append(row(max(round(count / results), 1), dispatch.threads, [dispatch], text))
    return "\n".join(rows), not found


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-kernels", description=__doc__)
    parser.add_argument("steps", nargs="*", help="a node, or steps in one argument; the last is checked")
    parser.add_argument("--kernels", action="store_true", help="list each kernel, also where all is well")
    arguments = parser.parse_args()
    if not all(steps.strip() for steps in arguments.steps):
        parser.error("an argument has no step")
    cases, failed = chosen(arguments.steps), 0
    with tempfile.TemporaryDirectory() as inputs, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_inputs(Path(inputs))
        print(LEGEND, flush=True)
        for rows, passes in pool.map(lambda case: check(case, Path(inputs), arguments.kernels), cases):
            print(rows, flush=True)
            failed += not passes
    print(f"\n{len(cases) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
