"""Streaming image pipelines on any GPU.

import cineflow as cf

for frame in cf.Source("heart/US-2D_#.mhd").then(cf.nodes.Gaussian(sigma=2)):
    print(frame.time, frame.array.mean())
"""

from cineflow import array, nodes
from cineflow._batch import BatchSummary, batch
from cineflow._core import VERSION, Spec, adapters, set_device
from cineflow._export import Clip, Series, list_series
from cineflow._frame import Frame, Kind
from cineflow._functions import ArrayFn, ForEach, Map
from cineflow._graph import Graph, Port, Ports
from cineflow._kernel import Kernel, Placeholder
from cineflow._meaning import Quantity, Region, Scale, Unit, ValueRange
from cineflow._mesh import Mesh
from cineflow._model import Model
from cineflow._node import Node, Pipeline
from cineflow._process import Input, Output, Parameter, Process
from cineflow._runnable import Layer, View
from cineflow._running import Running
from cineflow._sinks import FileWriter, Window
from cineflow._sources import Generate, PipelineFile, Source

__version__ = VERSION

# fmt: off
__all__ = [
    "ArrayFn", "BatchSummary", "Clip", "FileWriter", "ForEach", "Frame", "Generate", "Graph", "Input",
    "Kernel", "Kind", "Layer", "Map", "Mesh", "Model", "Node", "Output", "Parameter", "Pipeline",
    "PipelineFile", "Placeholder", "Port", "Ports", "Process", "Quantity", "Region", "Running", "Scale",
    "Series", "Source", "Spec", "Unit", "ValueRange", "View", "Window", "adapters", "array", "batch",
    "list_series", "nodes", "set_device",
]
