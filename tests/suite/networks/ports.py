"""Writes the small models of `ports.rs` and `python/tests/test_networks.py` into the working folder."""

import numpy as np
import onnx.parser

MODELS = {
    "heads": """
        (float[1,1,8,12] "input.1") => (float[1,2,4,6] "/head/Out:0", float[1,96] "417", bool[1,8,12] mean) {
            pooled = AveragePool <kernel_shape=[2,2], strides=[2,2]> ("input.1")
            negated = Neg (pooled)
            "/head/Out:0" = Concat <axis=1> (pooled, negated)
            "417" = Flatten ("input.1")
            half = Constant <value=float {0.5}> ()
            sides = Constant <value=int64[3] {1,8,12}> ()
            plane = Reshape ("input.1", sides)
            mean = Greater (plane, half)
        }""",
    "pair": """
        (float[1,1,H,W] image, float[1,1,H,W] model) => (float[1,1,H,W] sum) { sum = Sub (image, model) }""",
    "weighted": """
        (float[1,96] values, float[1,1,8,12] image) => (float[1,96] product) {
            row = Flatten (image)
            product = Mul (values, row)
        }""",
    "found": """
        (float[1,1,H,W] image) => (int64[N,4] places) {
            transposed = NonZero (image)
            places = Transpose (transposed)
        }""",
    "sourceless": "() => (float one) { one = Constant <value=float {1}> () }",
}
SHAPES = ["10", "N,10", "3,4,5", "2,3,4", "1,3,4,4", "1,3,8,8", "1,2,3,6,5", "N,1,H,W"]
MODELS |= {
    f"negate-{shape}": f"(float[{shape}] x) => (float[{shape}] y) {{ y = Neg (x) }}" for shape in SHAPES
}

# Each is a model's input and output, which only `cineflow info` reads.
DECLARED = {
    "Image": [
        ("1,3,64,64", "1,3,128,128"),
        ("N,64,48,1", "N,64,48,2"),
        ("1,1,H,W", "1,1,H,W"),
        ("1,1,16,32,32", "1,2,16,32,32"),
        ("1,1,16,32,32", "1,16,32,32"),
        ("1,1,2048,64", "1,2048,64"),
        ("1,1,64,48", "32,24"),
        ("1,100", "1,3,64,64"),
    ],
    "Tensor": [
        ("1,3,224,224", "1,1000"),
        ("1,3,640,640", "1,84,8400"),
        ("1,3,640,640", "1,3,80,80,85"),
        ("1,3,640,640", "1,8400,1,4"),
        ("1,3,640,640", "1,4,16,8400"),
        ("1,3,224,224", "1,197,768"),
        ("1,3,64,64", "1,21,64,64"),
        ("1,3,64,64", "1,4,1,1"),
        ("1,3,H,W", "1,N,4"),
        ("1,3,H,W", "N,6"),
    ],
}
for kind, pairs in DECLARED.items():
    for number, (input, output) in enumerate(pairs):
        MODELS[f"{kind}-{number}"] = f"(float[{input}] x) => (float[{output}] y) {{ y = Identity (x) }}"

for name, graph in MODELS.items():
    onnx.save(
        onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> main {graph}'), f"{name}.onnx"
    )

hostile = onnx.load("negate-10.onnx")
hostile.graph.input[0].name = hostile.graph.node[0].input[0] = "a\x1b[2J\x9bb"
hostile.graph.node[0].op_type = "Odd\x1b[0m"
onnx.save(hostile, "hostile.onnx")

shifted = onnx.parser.parse_model(
    '<ir_version: 8, opset_import: ["": 17]> main (float[1,1,8,12] x) => (float[1,1,8,12] y) { y = Add (x, w) }'
)
shifted.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((8, 12), np.float32), "w"))
onnx.save(shifted, "external.onnx", save_as_external_data=True, location="external.data", size_threshold=0)
