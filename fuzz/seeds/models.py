"""ONNX models: some that PyTorch exported, and one with the parts that those lack."""

import onnx
from onnx import parser

from .common import ROOT, Seeds

BRANCHING = """<ir_version: 8, opset_import: ["": 17, "own": 1]>
branching (float[1, N] x, bool which) => (float[1, N] y) <float[4] w = {1, 2, 3, 4}, int8[2] few = {1, 2}> {
    y = If(which) <then_branch = a () => (z) { z = own.Twice(x) }, else_branch = b () => (z) { z = Add(x, w) }>
}
<domain: "own", opset_import: ["": 17]>
Twice (a) => (b) { two = Constant<value = float {2}>() b = Mul(a, two) }"""


def onnx_files() -> Seeds:
    for path in sorted((ROOT / "tests/suite/networks/exported").glob("*.onnx"))[::4]:
        yield path.read_bytes()
    model = parser.parse_model(BRANCHING)
    yield model.SerializeToString()
    weights = model.graph.initializer[0]
    weights.data_location = onnx.TensorProto.EXTERNAL
    for key, value in ("location", "weights.bin"), ("offset", "8"), ("length", "16"):
        weights.external_data.add(key=key, value=value)
    yield model.SerializeToString()
