"""Measures the bright tissue in every frame of many recordings, with a CSV file for each.

python examples/batch.py OUTPUT_FOLDER RECORDING... [--ray]
"""

import argparse

import cineflow as cf
from cineflow import nodes

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output")
parser.add_argument("recordings", nargs="+")
parser.add_argument("--ray", action="store_true", help="run on a local Ray; needs cineflow[ray]")
arguments = parser.parse_args()

pipeline = nodes.Gray().then(nodes.Median(size=5), nodes.Otsu(), nodes.Statistics())
if arguments.ray:
    import cineflow.ray

    print(cineflow.ray.batch(pipeline, arguments.recordings, arguments.output))
else:
    print(cf.batch(pipeline, arguments.recordings, arguments.output))
