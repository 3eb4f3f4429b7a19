"""Meshes reach Python as arrays, and go back."""

import gc
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage import measure

import cineflow as cf
from cineflow import nodes

PYRAMID = [[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 1]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


@pytest.fixture
def ball():
    z, y, x = np.indices((15, 17, 19))
    return (6 - np.sqrt((x - 9.2) ** 2 + (y - 7.9) ** 2 + (z - 7.3) ** 2)).astype("f4")


def test_a_surface_has_scikit_images_vertices_with_x_first(ball):
    frame = nodes.Surface(level=0)(cf.Frame(ball, spacing=(0.5, 1, 2), origin=(10, 20, 30)))
    theirs, faces, *_ = measure.marching_cubes(ball, 0, spacing=(2, 1, 0.5))
    mesh = frame.mesh
    apart = np.linalg.norm(mesh.vertices[:, None] - (theirs[:, ::-1] + [10, 20, 30]), axis=-1)
    assert apart.shape[0] == apart.shape[1] and apart.min(0).max() < 0.003
    assert_allclose(mesh.area, measure.mesh_surface_area(theirs, faces), rtol=0.001)
    assert_allclose(mesh.volume, np.linalg.det(mesh.vertices[mesh.faces].astype(float)).sum() / 6)
    assert repr(frame) == f"<Frame 0: <Mesh of {len(theirs)} vertices and {len(faces)} faces, in mm>>"
    with pytest.raises(TypeError, match="frame.mesh"):
        frame.array  # noqa: B018


def test_an_array_gives_a_mesh_in_voxels_whose_arrays_outlive_it(ball):
    mesh = nodes.Surface()(ball > 0, stack="volume")
    assert mesh.unit == "voxel"
    assert_allclose(mesh.volume, (ball > 0).sum(), rtol=0.02)
    vertices, copy = mesh.vertices, mesh.vertices.copy()
    del mesh
    gc.collect()
    assert_array_equal(vertices, copy)
    assert not vertices.flags.writeable
    empty = nodes.Surface(9)(ball, stack="volume")
    assert (empty.vertices.shape, empty.faces.shape, empty.area, empty.volume) == ((0, 3), (0, 3), 0, 0)


def test_own_nodes_take_and_give_meshes():
    class Double(cf.Process):
        input, output = cf.Input(cf.Kind.MESH), cf.Output(cf.Kind.MESH)

        def process(self, frame):
            return cf.Mesh(2 * frame.mesh.vertices, frame.mesh.faces, unit=frame.mesh.unit)

    pyramid = cf.Mesh(*PYRAMID, unit="voxel")
    assert (pyramid.area, pyramid.volume, Double()(pyramid).volume) == (9, 1, 8)
    making = cf.Map(lambda _: pyramid, kind=cf.Kind.MESH)
    assert [mesh.area for mesh in making(np.zeros((2, 5, 5)), stack="frames")] == [9, 9]
    kept = []
    cf.Generate([pyramid]).then(Double(), cf.ForEach(kept.append, kind=cf.Kind.MESH)).run()
    restored = pickle.loads(pickle.dumps(kept[0])).mesh
    assert (restored.unit, restored.volume) == ("voxel", 8)
    cf.Generate([pyramid]).write("sizes.csv")
    assert Path("sizes.csv").read_text().splitlines()[1] == "0,,4,4,9,1"
    with pytest.raises(ValueError, match="give a `Mesh`"):
        list(cf.Generate([np.zeros((5, 5))]).then(cf.Map(np.asarray, kind=cf.Kind.MESH)))


def test_a_mesh_is_written():
    cf.Mesh(*PYRAMID).write("pyramid.stl")
    triangles = np.fromfile(
        "pyramid.stl", [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("rest", "u2")], offset=84
    )
    assert_array_equal(triangles["corners"], np.array(PYRAMID[0])[PYRAMID[1]])


@pytest.mark.parametrize(
    ("vertices", "faces", "words"),
    [
        ([[0, 0]], [], "rows of three"),
        (PYRAMID[0], [[0, 1, 2.0]], "whole numbers"),
        (PYRAMID[0], [[0, 1, -1]], "4 vertices"),
        (PYRAMID[0], [[0, 1, 2**32]], "4 vertices"),
        ([[0, 0, np.nan]], [], "finite"),
    ],
)
def test_a_faulty_mesh_is_refused(vertices, faces, words):
    with pytest.raises(ValueError, match=words):
        cf.Mesh(vertices, faces)
