"""A segmentation model under the label overlay. It needs `pip install onnx onnxruntime`.

    python examples/onnx_segmentation.py ['heart/US-2D_#.mhd' [MODEL.onnx]]

The model takes gray values from 0 to 1 as (1, 1, height, width), and gives a score for each class as
(1, classes, height, width). Without one, a small untrained network stands in.
"""

import sys

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import numpy_helper, parser

import cineflow as cf
from cineflow import nodes


def brightness_classes() -> bytes:
    """Scores background, muscle and bright tissue by the mean of 11×11 pixels."""
    model = parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        classes (float[1, 1, 256, 256] image) => (float[1, 3, 256, 256] scores) {
            mean = AveragePool<kernel_shape = [11, 11], pads = [5, 5, 5, 5]>(image)
            scores = Conv(mean, weights, biases)
        }""")
    for name, values in (
        ("weights", np.arange(3).reshape(3, 1, 1, 1)),
        ("biases", np.array([0, -0.25, -0.75])),
    ):
        model.graph.initializer.append(numpy_helper.from_array(values.astype(np.float32), name))
    return bytes(model.SerializeToString())


class Segment(cf.Process):
    """Labels each pixel with the class that the model scores highest."""

    output = cf.Output(cf.Kind.LABELS)

    def __init__(self, model: str | bytes) -> None:
        self.model = onnxruntime.InferenceSession(model)

    def process(self, frame: cf.Frame) -> NDArray[np.uint8]:
        image = frame.array[None, None].astype(np.float32) / 255
        scores = self.model.run(None, {self.model.get_inputs()[0].name: image})[0]
        return np.asarray(scores[0].argmax(axis=0), np.uint8)


frames = cf.Source(sys.argv[1] if sys.argv[1:] else "simulated:heart", loop=True)
segment = Segment(sys.argv[2] if sys.argv[2:] else brightness_classes())
sides = [side if isinstance(side, int) else 256 for side in segment.model.get_inputs()[0].shape]
frames.then(nodes.Resize(width=sides[3], height=sides[2]), segment, nodes.Overlay()).show()
