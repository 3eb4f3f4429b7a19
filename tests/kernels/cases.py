"""The steps that are checked, and the inputs that they run on."""

import functools
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benches.peers.unet import write_unet

MIN_THREADS = 16_000
# Enough for a node with state to get past its first frame, and for one ensemble of any case.
FRAMES, PULSES = 3, 32

# The disk has the sizes and the probe of PyMUST's rotating disk. No kernel runs, so its samples are zeros.
DISK_SHAPE = (PULSES, 334, 128)
DISK = {
    "sampling_frequency_hz": 2e7 / 3,
    "center_frequency_hz": 5e6,
    "fractional_bandwidth_percent": 15,
    "speed_of_sound_m_s": 1480,
    "first_sample_time_s": 9.95e-6,
    "prf_hz": 1e4,
    "elements": 128,
    "pitch_m": 0.298e-3,
    "tx_delays_s": [0] * 128,
}
DISK_GRID = "beamform:x-min=-12.5,x-max=12.5,z-min=10,z-max=35,width=251,height=251,f-number=1"

INPUTS = {
    "heart": ["heart.mha"],
    "volume": ["slices.mha", "--volume"],
    "vessel": ["vessel.npy"],
    "disk": ["disk.npy"],
    "sweep": ["simulated:sweep"],
}
FOR_VOLUMES = {"slice", "reslice", "project", "render-volume", "surface"}


@dataclass(frozen=True)
class Case:
    """Steps with spaces between them, of which the last is checked."""

    steps: str
    # One of INPUTS; else the heart, or the vessel for steps that take channel data.
    input: str | None = None

    @property
    def node(self) -> str:
        return node_of(self.steps.split()[-1])

    @property
    def min_threads(self) -> int:
        # Its filter runs along each channel, of which a probe has few.
        return 4_000 if self.node == "demodulate" else MIN_THREADS

    def arguments(self) -> list[str]:
        takes_echoes = "input: ChannelData" in help_of(node_of(self.steps.split()[0]))
        usual = "vessel" if takes_echoes else "volume" if self.node in FOR_VOLUMES else "heart"
        return [*INPUTS[self.input or usual], *self.steps.split()]

    def __str__(self) -> str:
        return self.steps + (f" on the {self.input}" if self.input else "")


# Settings that are harder than the nodes' examples, and a kernel for the node that has no example.
FURTHER = [
    Case("gaussian:5"),
    Case("median:7"),
    Case("block-matching:block=31"),
    Case("non-local-means:patch=7"),
    Case("non-local-means:patch=11"),
    Case("cast:f32 otsu"),
    Case("cast:f32 equalize"),
    Case("cast:u32 normalize:z-score=true"),
    Case("statistics"),
    Case("surface"),
    Case("threshold:min=120 surface"),
    Case("resize:width=1280,interpolation=cubic"),
    Case("resize:width=800,height=600,depth=8,interpolation=cubic", "volume"),
    Case("scan-convert:width=800,height=600,depth-max=120,angle-min=-35,angle-max=35"),
    Case("project:method=mean,axis=x"),
    Case("render-volume:mode=maximum"),
    Case("cast:f32 render-volume:perspective=30,colors=red,yellow,green,blue,white"),
    Case("cast:i16 render-volume:mode=surface"),
    Case("threshold:100 render-volume:mode=blend"),
    Case("demodulate", "disk"),
    Case(f"demodulate {DISK_GRID}", "disk"),
    Case(f"ensemble:{PULSES} demodulate beamform"),
    *[
        Case(f"demodulate {DISK_GRID},method={method}", "disk")
        for method in ["dmas", "dmas,exponent=3", "coherence-factor", "slsc", "minimum-variance"]
    ],
    Case("beamform:method=dmas,apodization=hann"),
    Case("beamform:method=minimum-variance,height=400"),
    Case("reconstruct:0.25", "sweep"),
    Case("reconstruct:0.25,interpolation=linear,like-plus=true,fill=gaussian", "sweep"),
    Case("threshold:min=100 reconstruct:0.25,interpolation=linear", "sweep"),
    Case("segment:model=unet-256.onnx"),
    Case("wgsl:file=halve.wgsl"),
]


def node_of(step: str) -> str:
    return step.partition(":")[0]


def cineflow(*arguments: str, folder: Path | None = None, settings: dict[str, str] | None = None) -> str:
    command, environment = [os.environ["CINEFLOW"], *arguments], os.environ | (settings or {})
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ChildProcessError(done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    return done.stdout


@functools.cache
def help_of(node: str) -> str:
    return cineflow("nodes", node)


def cases_of(node: str) -> list[Case]:
    """The node's example and its further settings; or if it has neither, its defaults."""
    examples = [Case(steps) for steps in re.findall(r"^Example: (.+)$", help_of(node), re.MULTILINE)]
    return examples + [case for case in FURTHER if case.node == node] or [Case(node)]


def chosen(wanted: list[str]) -> list[Case]:
    """The cases of the named nodes, and any other steps as they are. By default, those of all nodes."""
    nodes = re.findall(r"^  (\S+)", cineflow("nodes").partition("\nSources")[0], re.MULTILINE)
    return [case for name in wanted or nodes for case in (cases_of(name) if name in nodes else [Case(name)])]


def write_inputs(folder: Path) -> None:
    for name, frames in [("heart.mha", FRAMES), ("slices.mha", 12)]:
        resize = "resize:width=640,height=480"
        cineflow("run", "simulated:heart", resize, f"--frames={frames}", "-o", name, folder=folder)
    cineflow("run", "simulated:vessel", f"--frames={PULSES}", "-o", "vessel.npy", folder=folder)
    header = f"{{'descr': '<i2', 'fortran_order': False, 'shape': {DISK_SHAPE}}}".ljust(117) + "\n"
    samples = bytes(2 * DISK_SHAPE[0] * DISK_SHAPE[1] * DISK_SHAPE[2])
    (folder / "disk.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header.encode() + samples)
    (folder / "disk.json").write_text(json.dumps(DISK))
    (folder / "assets").symlink_to(Path("assets").absolute())
    write_unet(folder / "unet-256.onnx")
    (folder / "halve.wgsl").write_text("fn pixel(image: f32) -> f32 { return image / 2.0; }")
