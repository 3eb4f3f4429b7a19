"""`reconstruct`, from Python."""

import numpy as np

import cineflow as cf
from cineflow import nodes


def test_a_sweep_gives_one_volume_with_its_place():
    [volume] = cf.Source("simulated:sweep").then(nodes.Reconstruct(spacing=1))
    inside = np.argwhere(volume.array > 185)[:, ::-1]
    assert tuple(volume.spacing) == (1, 1, 1)
    assert np.allclose(inside.mean(0) + volume.spec.origin, [-7, 20, 0], atol=0.5)
