"""Writes seeded random layers and graphs, with ONNX Runtime's answers: `random_models.py JOB FOLDER`."""

import sys
from pathlib import Path

import numpy as np
from answers import answer
from building import Net


def windows(random, axes):
    """Awkward sizes, and the attributes of a window that fits them."""
    sizes = random.choice([1, 2, 3, 3, 3, 5, 9], axes) if axes < 3 else random.integers(1, 4, axes)
    dilations, strides = random.choice([1, 1, 1, 2, 3], axes), random.choice([1, 1, 2, 3], axes)
    lengths = (sizes - 1) * dilations + random.integers(1, [90, 30, 9][axes - 1], axes)
    pads = np.concatenate([random.integers(0, sizes), random.integers(0, sizes)])
    attributes = {"kernel_shape": sizes, "dilations": dilations, "strides": strides, "pads": pads}
    return lengths.tolist(), {name: value.tolist() for name, value in attributes.items()}


def convolution(seed, is_transposed):
    random = np.random.default_rng(seed)
    lengths, attributes = windows(random, [2, 2, 3, 1][seed % 4])
    groups, inputs, outputs = (
        int(random.choice(some)) for some in ([1, 1, 2, 5], [1, 3, 17, 70], [1, 2, 7, 18])
    )
    net = Net([int(random.integers(1, 3)), groups * inputs, *lengths], seed=seed)
    if is_transposed:
        attributes["output_padding"] = random.integers(0, attributes["strides"]).tolist()
    channels = (groups * inputs, outputs) if is_transposed else (groups * outputs, inputs)
    weights, bias = net.weights(*channels, *attributes["kernel_shape"]), net.weights(groups * outputs)
    add = net.ConvTranspose if is_transposed else net.Conv
    value = add("x", weights, *[bias] * (seed % 3 > 0), group=groups, **attributes)
    of_channels = net.weights(groups * outputs).reshape(-1, *[1] * len(lengths))
    after = [
        lambda: value,
        lambda: net.Relu(net.batch_norm(value, groups * outputs)),
        lambda: net.Add(of_channels, net.Mul(value, of_channels[None])),
        # The convolution's own result is needed too, so nothing may be folded into it.
        lambda: net.Sub(net.batch_norm(value, groups * outputs), value),
        lambda: net.PRelu(value, of_channels),
    ]
    return net.model(after[seed % 5]())


def pooling(seed):
    random = np.random.default_rng(seed)
    lengths, attributes = windows(random, [2, 3, 1][seed % 3])
    net, attributes["ceil_mode"] = Net([2, 3, *lengths], opset=19), seed // 2 % 2
    if seed % 2:
        return net.model(*net.MaxPool(net.Neg("x"), outputs=2, **attributes))
    return net.model(
        net.AveragePool("x", count_include_pad=seed // 4 % 2, **attributes | {"dilations": None})
    )


def resizing(seed):
    random = np.random.default_rng(seed)
    net = Net([1, 2, *random.integers(2, 40, 2).tolist()], opset=19)
    transform = ["half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"][seed // 3 % 4]
    attributes = {
        "mode": ["nearest", "linear", "cubic"][seed % 3],
        "coordinate_transformation_mode": transform,
    }
    attributes["nearest_mode"] = str(random.choice(["floor", "round_prefer_floor", "round_prefer_ceil"]))
    scales, sizes = (
        np.float32([1, 1, *random.choice([0.5, 1, 1.5, 2, 3], 2)]),
        [1, 2, *random.integers(2, 70, 2)],
    )
    return net.model(net.Resize("x", "", *([scales] if seed % 2 else ["", sizes]), **attributes))


def tangle(seed):
    """Layers that keep the shape, each on any earlier results. Some results are used often, and some never."""
    net = Net([1, 6, 9, 9], seed=seed)
    layers = [
        lambda a, b: net.Conv(a, net.weights(6, 6, 3, 3), pads=[1] * 4),
        lambda a, b: net.Conv(net.Concat(a, b, a, axis=1), net.weights(6, 18, 1, 1)),
        lambda a, b: net.Add(a, b),
        lambda a, b: net.Mul(a, net.Sigmoid(b)),
        lambda a, b: net.batch_norm(a, 6),
        lambda a, b: net.Transpose(a, perm=[0, 1, 3, 2]),
        # Keras puts its channels last between the convolutions.
        lambda a, b: net.Transpose(
            net.Tanh(net.Add(net.Transpose(a, perm=[0, 2, 3, 1]), net.weights(6))), perm=[0, 3, 1, 2]
        ),
        lambda a, b: net.Concat(*net.Split(a, [2, 4], axis=1, outputs=2)[::-1], axis=1),
        lambda a, b: net.Concat(net.weights(1, 6, 2, 9), net.Slice(a, [-1], [1], [2], [-1]), axis=2),
        lambda a, b: net.Reshape(net.Softmax(net.Flatten(a, axis=2)), net.Shape(b)),
        lambda a, b: net.Div(net.MatMul(a, net.Tanh(b)), np.float32(9)),
        lambda a, b: net.ScatterND(a, [[0, 4], [0, -5]], net.GatherND(b, [[0, 2], [0, 0]])),
        lambda a, b: net.Sub(a, net.ReduceMean(b, axes=[2, 3])),
    ]
    values = ["x"]
    for _ in range(14):
        values.append(layers[net.random.integers(len(layers))](values[-1], str(net.random.choice(values))))
    model = net.model(values[-1], values[7])
    if seed % 3 == 0:
        model.graph.node.reverse()
    return model


def long_chain(_):
    """It is deeper than an array expression may be."""
    net, value = Net([1, 5]), "x"
    for _ in range(600):
        value = net.Add(net.Mul(value, np.float32(0.999)), np.float32(0.01))
    return net.model(value)


JOBS = {
    "convolutions": [(lambda seed: convolution(seed, False), 20), (lambda seed: convolution(seed, True), 12)],
    "windows": [(pooling, 12), (resizing, 24)],
    "graphs": [(tangle, 10), (long_chain, 1)],
}

job, folder = sys.argv[1], Path(sys.argv[2])
for kind, (make, count) in enumerate(JOBS[job]):
    for seed in range(count * int((sys.argv[3:] or [1])[0])):
        name = f"{job}-{kind}-{seed}"
        (folder / f"{name}.onnx").write_bytes(make(seed).SerializeToString())
        answer(folder, name, folder / f"{name}.onnx")
