"""Exports seeded PyTorch networks to ONNX: `python export.py [--tiny] FOLDER`

The test `networks::exported` compares each file with ONNX Runtime. `scripts/check-networks` runs it on the
full-size set. The files beside this script are the tiny set, so that the tests need no PyTorch.
"""

import argparse
import contextlib
import io
import logging
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from families import FULL_SIZE, TINY
from torch import nn
from torch.nn import functional

NORMALIZATIONS = (nn.BatchNorm2d, nn.InstanceNorm3d, nn.GroupNorm, nn.LayerNorm)


@dataclass(frozen=True)
class Style:
    """A way to export. Without an opset it uses the dynamo exporter, and with one the TorchScript one."""

    opset: int | None = None
    folded: bool = True
    half: bool = False
    external: bool = False

    def __str__(self):
        words = {"unfolded": not self.folded, "f16": self.half, "external": self.external}
        exporter = f"opset{self.opset}" if self.opset else "dynamo"
        return "-".join([exporter, *(word for word, applies in words.items() if applies)])


def styles(family, tiny):
    # Attention as one operator needs opset 14.
    lowest = 14 if "transformer" in family.name else 11
    chosen = [Style(), Style(lowest, folded=False)]
    if not tiny:
        chosen += [Style(lowest), Style(17), Style(17, folded=False)]
    if family.name == "mobilenet-v2":
        chosen.append(Style(17, half=True))
    if family.name == "resnet":
        chosen.append(Style(external=True))
    return chosen


def pictures(shape, count):
    """Gives values from 0 to 1, from smooth in the first picture to noise in the last."""
    coarse = torch.rand(count, shape[1], *[4] * (len(shape) - 2))
    smooth = functional.interpolate(coarse, shape[2:], mode="bilinear" if len(shape) == 4 else "trilinear")
    share = torch.linspace(0, 1, count).view(-1, *[1] * (len(shape) - 1))
    return torch.lerp(smooth, torch.rand_like(smooth), share)


def measure(layer, inputs):
    """Gives a batch normalization statistics near those of its input, as training would."""
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
    # The floor keeps a channel that is nearly constant from magnifying rounding errors.
    layer.running_var.copy_((variance + 0.3 * variance.mean()) * torch.empty_like(mean).uniform_(0.8, 1.3))
    layer.running_mean.copy_(mean + 0.1 * variance.sqrt() * torch.randn_like(mean))


def seeded(family):
    """Builds a network in which no weight is 0 or 1, so that a mistake in folding any of them shows."""
    torch.manual_seed(1)
    network = family.build().eval()
    for layer in network.modules():
        for name, values in layer.named_parameters(recurse=False):
            if isinstance(layer, NORMALIZATIONS) and name == "weight":
                values.uniform_(0.6, 1.3).mul_(torch.where(torch.rand_like(values) < 0.1, -1, 1))
            elif values.dim() > 1 and name.endswith("weight"):
                values.normal_(0, values[0].numel() ** -0.5)
            else:
                values.normal_(0.05, 0.2)
    layers = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    hooks = [layer.register_forward_pre_hook(measure) for layer in layers]
    network(pictures(family.shape, 4))
    for hook in hooks:
        hook.remove()
    return network


def export(network, family, style):
    options = {"input_names": ["image"], "output_names": ["output"]}
    example = (torch.rand(family.shape),)
    if style.opset is None:
        if family.any_size:
            options["dynamic_shapes"] = [{2: "height", 3: "width"}]
        return torch.onnx.export(network, example, dynamo=True, verbose=False, **options).model_proto
    if family.any_size:
        options["dynamic_axes"] = {name: {2: "height", 3: "width"} for name in ["image", "output"]}
    file = io.BytesIO()
    torch.onnx.export(
        network,
        example,
        file,
        dynamo=False,
        opset_version=style.opset,
        do_constant_folding=style.folded,
        **options,
    )
    return onnx.load_from_string(file.getvalue())


def halve_weights(model):
    """Stores each weight as f16, with a `Cast` that gives it back as f32."""
    casts = []
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            stored = f"{weight.name}_f16"
            casts.append(onnx.helper.make_node("Cast", [stored], [weight.name], to=onnx.TensorProto.FLOAT))
            values = onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(values, stored))
    for cast in casts:
        model.graph.node.insert(0, cast)


def strip(model):
    """Removes stack traces, which hold this computer's paths, and other remarks."""
    graph = model.graph
    for part in [
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.initializer,
        *graph.value_info,
    ]:
        part.ClearField("doc_string")
        part.ClearField("metadata_props")


def shorten_names(model):
    """Numbers the inner values and the nodes, whose names would take more room than tiny weights do."""
    graph = model.graph
    names = {"": "", "image": "image", "output": "output"}

    def short(name):
        return names.setdefault(name, f"v{len(names)}")

    for value in [*graph.initializer, *graph.value_info]:
        value.name = short(value.name)
    for index, node in enumerate(graph.node):
        node.name = f"n{index}"
        node.input[:] = map(short, list(node.input))
        node.output[:] = map(short, list(node.output))


def save(model, path, style):
    # `onnx.save` refuses to replace external data, and looks for it in the working folder.
    with contextlib.chdir(path.parent):
        data = Path(f"{path.name}.data")
        data.unlink(missing_ok=True)
        onnx.save(model, path.name, save_as_external_data=style.external, location=data.name)


def report(path, network, family):
    """Prints how far ONNX Runtime is from PyTorch, which is about as near as another engine can come."""
    image = torch.rand(family.shape)
    expected = network(image).numpy()
    (actual,) = onnxruntime.InferenceSession(path).run(None, {"image": image.numpy()})
    scale = np.abs(expected).max()
    error = np.abs(actual - expected).max() / scale
    print(f"{path.name:44} full scale {scale:6.2f}, ONNX Runtime within {error:.0e} of it", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tiny", action="store_true", help="write narrow networks of a few layers")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    # PyTorch's fused attention layer cannot be exported.
    torch.backends.mha.set_fastpath_enabled(False)
    torch.set_grad_enabled(False)
    for family in TINY if arguments.tiny else FULL_SIZE:
        network = seeded(family)
        for style in styles(family, arguments.tiny):
            model = export(network, family, style)
            strip(model)
            if style.half:
                halve_weights(model)
            if arguments.tiny:
                shorten_names(model)
            path = arguments.folder / f"{family.name}-{style}.onnx"
            save(model, path, style)
            report(path, network, family)


if __name__ == "__main__":
    main()
