"""Trains the demo's U-Net to mark the left ventricle's cavity in the simulated heart.

    pip install . torch onnx onnxscript
    python assets/models/train_ventricle.py assets/models/ventricle.onnx

It takes under three minutes on one core. The network sees nothing but the simulation, so its results on
a real scan mean nothing. It takes `image` as (1, 1, 128, 128) from 0 to 1, and gives `scores` as
(1, 2, 128, 128): the probabilities of the background and of the cavity. A second output, `shares`, has
their means over the frame.
"""

import argparse
import math
import random
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

SIDE = 128
WIDTHS = [4, 8, 16, 24, 32]
TRAINING_BEATS = 16
BATCH = 8
STEPS = 2500
DESCRIPTION = "Marks the left ventricle in cineflow's simulated heart. It knows only the simulation."


@dataclass(frozen=True)
class Examples:
    """Frames and their true masks, both as (count, 1, height, width) from 0 to 1."""

    frames: Tensor
    masks: Tensor


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    layers = [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
    return nn.Sequential(*layers)


class UNet(nn.Module):
    """Gives a logit for each class and pixel."""

    def __init__(self) -> None:
        super().__init__()
        pairs = list(pairwise(WIDTHS))
        self.first = convolution(1, WIDTHS[0])
        self.down = nn.ModuleList(
            nn.Sequential(convolution(narrow, wide, 2), convolution(wide, wide)) for narrow, wide in pairs
        )
        self.up = nn.ModuleList(nn.ConvTranspose2d(wide, narrow, 2, 2) for narrow, wide in pairs[::-1])
        self.merge = nn.ModuleList(convolution(2 * narrow, narrow) for narrow, _ in pairs[::-1])
        self.head = nn.Conv2d(WIDTHS[0], 2, 1)

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.first(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            features = merge(torch.cat([up(features), levels.pop()], 1))
        return self.head(features)


def simulated_beat(cineflow: str, settings: str) -> Examples:
    def recorded(mask: str) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "beat.npy")
            source = f"simulated:heart?{settings}&mask={mask}"
            subprocess.run([cineflow, "run", source, "-o", path], check=True, capture_output=True)
            return torch.from_numpy(np.load(path))[:, None] / 255

    return Examples(recorded("false"), recorded("true"))


def training_examples(cineflow: str) -> Examples:
    beats = [
        simulated_beat(
            cineflow,
            f"gain={random.uniform(-14, 14)}&dynamic-range={random.uniform(25, 80)}"
            f"&contraction={random.uniform(0.3, 2)}",
        )
        for _ in range(TRAINING_BEATS)
    ]
    # All beats start in the same shape, which is left for scoring, and their second half mirrors the first.
    systole = slice(1, 19)
    frames = torch.cat([beat.frames[systole] for beat in beats])
    return Examples(frames, torch.cat([beat.masks[systole] for beat in beats]))


def augmented_batch(examples: Examples) -> Examples:
    """Picks frames, and turns, scales, shifts and brightens each while resizing it to the network's input."""

    def spread(most: float) -> Tensor:
        return torch.empty(BATCH).uniform_(-most, most)

    angle, scale = spread(math.radians(20)), spread(0.25).exp()
    cosine, sine = scale * angle.cos(), scale * angle.sin()
    matrices = torch.stack([cosine, -sine, spread(0.2), sine, cosine, spread(0.2)], 1).view(BATCH, 2, 3)
    grid = functional.affine_grid(matrices, [BATCH, 1, SIDE, SIDE], align_corners=False)
    chosen = torch.randint(len(examples.frames), [BATCH])
    frames, masks = (
        functional.grid_sample(pictures[chosen], grid, align_corners=False)
        for pictures in (examples.frames, examples.masks)
    )
    return Examples((frames * spread(0.3).exp().view(BATCH, 1, 1, 1)).clamp(0, 1), masks)


def trained(examples: Examples) -> nn.Module:
    network = UNet().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=STEPS, pct_start=0.1)
    for step in range(1, STEPS + 1):
        batch = augmented_batch(examples)
        logits = network(batch.frames)
        # The softmax of two classes is the sigmoid of their difference.
        loss = functional.binary_cross_entropy_with_logits(logits[:, 1:] - logits[:, :1], batch.masks)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 250 == 0:
            print(f"step {step}: loss {loss.item():.4f}", flush=True)
    return nn.Sequential(network.to(memory_format=torch.contiguous_format), nn.Softmax(1)).eval()


def dice(network: nn.Module, examples: Examples) -> Tensor:
    """Gives each frame's Dice score at the frame's own size."""
    with torch.no_grad():
        scores = network(functional.interpolate(examples.frames, (SIDE, SIDE), mode="bilinear"))
    found = functional.interpolate(scores[:, 1:], examples.masks.shape[2:], mode="bilinear") > 0.5
    pixels = (1, 2, 3)
    return 2 * (found * examples.masks).sum(pixels) / (found.sum(pixels) + examples.masks.sum(pixels))


def export(network: nn.Module, path: Path) -> None:
    example = (torch.zeros(1, 1, SIDE, SIDE),)
    program = torch.onnx.export(
        network, example, input_names=["image"], output_names=["scores"], verbose=False
    )
    model = program.model_proto
    graph = model.graph
    graph.node.append(onnx.helper.make_node("GlobalAveragePool", ["scores"], ["means"]))
    graph.node.append(onnx.helper.make_node("Flatten", ["means"], ["shares"]))
    graph.output.append(onnx.helper.make_tensor_value_info("shares", onnx.TensorProto.FLOAT, (1, 2)))
    # The exporter's remarks hold stack traces with this computer's paths.
    for part in [graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info]:
        part.ClearField("metadata_props")
    model.doc_string = DESCRIPTION
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--cineflow", default="cineflow", help="the program that draws the frames")
    arguments = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    network = trained(training_examples(arguments.cineflow))
    for settings in ["gain=0", "gain=-10&contraction=1.8", "gain=10&dynamic-range=70&contraction=0.5"]:
        scores = dice(network, simulated_beat(arguments.cineflow, settings))
        print(f"Dice on an unseen beat with {settings}: mean {scores.mean():.3f}, least {scores.min():.3f}")
    export(network, arguments.output)


if __name__ == "__main__":
    main()
