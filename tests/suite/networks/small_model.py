"""`small_model.py NAME FOLDER` writes a model of one 3x3 convolution, for frames of any size.

Its outputs are `scores`, of three classes for each pixel, and their `means`.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Class 0 has no score, class 1 likes bright pixels, and class 2 likes those that are darker than their neighbors.
weights = np.zeros((3, 1, 3, 3), "f4")
weights[1, 0, 1, 1] = 4
weights[2, 0] = [[1, 1, 1], [1, -8, 1], [1, 1, 1]]
constants = {"weights": weights, "biases": np.array([0, -2, -1], "f4")}
nodes = [
    helper.make_node("Conv", ["image", "weights", "biases"], ["raw"], pads=[1] * 4),
    helper.make_node("Softmax", ["raw"], ["scores"], axis=1),
    helper.make_node("ReduceMean", ["scores"], ["means"], axes=[2, 3], keepdims=0),
]
shapes = {"image": [1, 1, "h", "w"], "scores": [1, 3, "h", "w"], "means": [1, 3]}
image, *outputs = (
    helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shapes[name]) for name in shapes
)
stored = [numpy_helper.from_array(values, name) for name, values in constants.items()]
graph = helper.make_graph(nodes, "small", [image], outputs, stored)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
onnx.save(model, Path(sys.argv[2], sys.argv[1]))
