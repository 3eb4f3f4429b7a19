"""Writes the models that `refusals.rs` and `streams.rs` name: `faulty.py all FOLDER`."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
from building import Net, every_kernel
from onnx import helper

os.chdir(sys.argv[2])
Path("models/below").mkdir(parents=True)


def doubling():
    net = Net((1, 1, 4, 4))
    return net.model(net.Mul("x", np.full((4, 4), 2, "f4")))


def moved_out(tensor, **entries):
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.extend(
        onnx.StringStringEntryProto(key=key, value=value) for key, value in entries.items()
    )
    return tensor


def write(name, model):
    Path(f"models/{name}.onnx").write_bytes(model.SerializeToString())


for place in ["secret.bin", "models/below/weights.bin"]:
    np.full(17, 3, "f4").tofile(place)
Path("models/link.bin").symlink_to("../secret.bin")
for name, entries in {
    "below": {"location": "below/weights.bin", "offset": "4"},
    "above": {"location": "../secret.bin"},
    "absolute": {"location": str(Path("secret.bin").absolute())},
    "linked": {"location": "link.bin"},
    "missing": {"location": "gone.bin"},
    "short": {"location": "below/weights.bin", "offset": "8", "length": "64"},
}.items():
    model = doubling()
    moved_out(model.graph.initializer[0], **entries)
    write(name, model)

model = doubling()
spare = model.graph.initializer.add()
spare.CopyFrom(moved_out(model.graph.initializer[0], location="below/weights.bin"))
spare.name = "spare"
write("spare", model)

# Our engine would never read this tensor, but ONNX Runtime would.
model = doubling()
hidden = helper.make_node(
    "Constant", [], ["y"], value=moved_out(doubling().graph.initializer[0], location="../secret.bin")
)
model.functions.append(helper.make_function("own", "Hidden", [], ["y"], [hidden], model.opset_import))
write("hidden", model)

# A hub's cache keeps files under their hashes, and links to them.
Path("blobs").mkdir()
model = doubling()
moved_out(model.graph.initializer[0], location="cached.bin")
Path("blobs/1").write_bytes(model.SerializeToString())
np.full(16, 3, "f4").tofile("blobs/2")
Path("models/cached.onnx").symlink_to("../blobs/1")
Path("models/cached.bin").symlink_to("../blobs/2")

model = doubling()
model.graph.initializer[0].dims[0] = 1 << 40
write("boasting", model)

net = Net((1, 1, 4, 4))
write("vast", net.model(net.Add("x", net.ConstantOfShape([1 << 20, 1 << 20, 4, 4]))))
net = Net((1, 1, 4, 4))
write("unknown", net.model(net.Hardmax("x")))
net = Net((1, 1, 4, 4))
write("later", net.model(net.Relu("x", sharpness=2)))
net = Net((1, 1, "height", "width"))
halved = net.MaxPool("x", kernel_shape=[2, 2], strides=[2, 2])
write("even", net.model(net.Concat("x", net.Resize(halved, "", np.float32([1, 1, 2, 2])), axis=1)))

write("kernels", every_kernel(37, 68))
# Each layer is a convolution with its normalization and activation, and has another size.
net, value = Net((1, 1, 128, 128)), "x"
for before, after in zip([1, *range(24, 13, -1)], range(24, 12, -1), strict=True):
    value = net.Relu(net.batch_norm(net.Conv(value, net.weights(after, before, 1, 1)), after))
write("twelve", net.model(value))
