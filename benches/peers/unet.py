"""The U-Net of the case `unet-256`. `python -m benches.peers.unet FILE` writes it."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SIDE = 256
WIDTHS = (16, 32, 64)


def write_unet(path: Path) -> None:
    """A textbook U-Net of 16 to 128 channels and two classes, with seeded weights."""
    random = np.random.default_rng(0)
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"v{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def weights(*shape: int) -> str:
        values = random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape).astype("f4")
        constants.append(numpy_helper.from_array(values, f"w{len(constants)}"))
        return str(constants[-1].name)

    def block(value: str, before: int, after: int) -> str:
        for channels in (before, after):
            value = node("Relu", node("Conv", value, weights(after, channels, 3, 3), pads=[1] * 4))
        return value

    value, skips = block("image", 1, WIDTHS[0]), {}
    for width in WIDTHS:
        skips[width] = value
        value = block(node("MaxPool", value, kernel_shape=[2, 2], strides=[2, 2]), width, 2 * width)
    for width in reversed(WIDTHS):
        enlarged = node("ConvTranspose", value, weights(2 * width, width, 2, 2), strides=[2, 2])
        value = block(node("Concat", enlarged, skips[width], axis=1), 2 * width, width)
    scores = node("Softmax", node("Conv", value, weights(2, WIDTHS[0], 1, 1)), axis=1)
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, (1, 1, SIDE, SIDE))
    result = helper.make_tensor_value_info(scores, TensorProto.FLOAT, (1, 2, SIDE, SIDE))
    graph = helper.make_graph(nodes, "unet", [image], [result], constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path)


if __name__ == "__main__":
    write_unet(Path(sys.argv[1]))
