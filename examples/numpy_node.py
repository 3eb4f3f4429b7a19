"""A NumPy function between two GPU nodes: python examples/numpy_node.py ['heart/US-2D_#.mhd']"""

import sys

import numpy as np
from numpy.typing import NDArray

import cineflow as cf
from cineflow import nodes


def level_rows(frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Makes up for attenuation, by bringing the tissue at each depth to one brightness."""
    tissue = frame.sum(axis=1) / np.maximum((frame > 10).sum(axis=1), 1)
    gain = 100 / np.convolve(np.maximum(tissue, 40), np.hanning(61) / 30, "same").clip(40)
    return np.asarray((frame * gain[:, None]).clip(0, 255), np.uint8)


frames = cf.Source(sys.argv[1] if sys.argv[1:] else "simulated:heart", loop=True)
pipeline = frames.then(nodes.Median(size=3), cf.Map(level_rows), nodes.Enhance())
pipeline.show(cf.View("source", title="As recorded"), cf.View("enhance", title="Levelled"))
