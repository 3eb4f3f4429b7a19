"""Builds small ONNX models for the tests."""

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

onnxruntime.set_default_logger_severity(4)


class Net:
    """`net.Relu(x)` adds a node and gives its output's name. Arrays and lists among its inputs become weights."""

    def __init__(self, shape, dtype="f4", seed=0, opset=17):
        self.nodes, self.constants, self.opset = [], [], opset
        self.random = np.random.default_rng(seed)
        self.input = helper.make_tensor_value_info(
            "x", helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
        )

    def constant(self, value):
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"w{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape):
        return self.random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape).astype("f4")

    def batch_norm(self, value, channels):
        return self.BatchNormalization(value, *self.random.uniform(0.5, 1.5, (4, channels)).astype("f4"))

    def __getattr__(self, operator):
        def add(*inputs, outputs=1, **attributes):
            names = [f"v{len(self.nodes)}" + f"_{number}" * (outputs > 1) for number in range(outputs)]
            self.nodes.append(helper.make_node(operator, map(self.constant, inputs), names, **attributes))
            return names if outputs > 1 else names[0]

        return add

    def model(self, *outputs, **named):
        nodes = self.nodes + [helper.make_node("Identity", [value], [name]) for name, value in named.items()]
        ends = [onnx.ValueInfoProto(name=name) for name in [*outputs, *named]]
        graph = helper.make_graph(nodes, "test", [self.input], ends, self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=9)
        return onnx.shape_inference.infer_shapes(model)

    def save(self, path, *outputs, **named):
        onnx.save(self.model(*outputs, **named), path)
        return str(path)


def run(model, values):
    """ONNX Runtime's outputs for a model, or for its file."""
    model = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(model)
    return session.run(None, {session.get_inputs()[0].name: values})


def labeled(scores, threshold=0.5):
    """The labels of scores whose first axis is the classes, by a plain loop over those."""
    if len(scores) == 1:
        return (scores[0] > threshold).astype("u1")
    labels, best = np.zeros(scores.shape[1:], "u1"), scores[0]
    for label in range(1, len(scores)):
        wins = (scores[label] > threshold) & (scores[label] >= best)
        labels[wins], best = label, np.where(wins, scores[label], best)
    return labels


def every_kernel(height, width):
    """A network with each of our engine's kernels, in the tiles of a large layer and of a small one."""
    net = Net((1, 1, height, width), seed=3)
    wide = net.Relu(net.batch_norm(net.Conv("x", net.weights(256, 1, 3, 3), pads=[1] * 4), 256))
    skip = net.HardSwish(net.Conv(wide, net.weights(6, 256, 1, 1)))
    low = net.MaxPool(skip, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    low = net.Conv(low, net.weights(6, 1, 3, 3), net.weights(6), group=6, dilations=[2, 2], pads=[2] * 4)
    low = net.InstanceNormalization(low, net.weights(6), net.weights(6))
    spread = net.ConvTranspose(low, net.weights(6, 5, 3, 3), strides=[2, 2], pads=[1] * 4)
    resized = net.Resize(spread, "", "", [1, 5, height, width], mode="linear")
    joined = net.Concat(net.Erf(resized), skip, axis=1)
    scores = net.Softmax(net.Conv(joined, net.weights(3, 11, 3, 3), auto_pad="SAME_UPPER"), axis=1)
    pooled = net.Flatten(net.AveragePool(scores, kernel_shape=[9, 9], strides=[14, 29]))
    features = 3 * ((height - 9) // 14 + 1) * ((width - 9) // 29 + 1)
    return net.model(
        scores=scores, kinds=net.Gemm(pooled, net.weights(2, features), net.weights(2), transB=1)
    )
