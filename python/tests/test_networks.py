"""`cf.Model`, the node `Network` and tensors, against ONNX Runtime and formulas."""

import pickle
import runpy

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cineflow as cf
import cineflow.array as xp
from cineflow import nodes

engines = pytest.mark.parametrize("engine", ["gpu", "cpu"])
IMAGE = np.random.default_rng(3).integers(0, 256, (8, 12), np.uint8)
SHARES = IMAGE.astype(np.float32) / 255


@pytest.fixture(autouse=True)
def models(root, in_an_empty_folder):
    runpy.run_path(root / "tests/suite/networks/ports.py")


@engines
def test_a_model_gives_onnx_runtimes_results(engine):
    model, batch = cf.Model("heads.onnx"), SHARES[None, None]
    expected = onnxruntime.InferenceSession("heads.onnx").run(None, {"input.1": batch})
    by_name = model.run(**{"input.1": batch.astype(float)}, engine=engine)
    for results in model.run(batch, engine=engine), by_name:
        for result, wanted in zip(results, expected, strict=True):
            assert_allclose(result, wanted, atol=1e-6, strict=True)


def test_a_model_describes_itself_and_refuses_what_does_not_fit():
    model = pickle.loads(pickle.dumps(cf.Model("found.onnx")))
    assert model.inputs == (("image", np.float32, (1, 1, None, None)),)
    assert (model.outputs[0].name, model.unsupported_operators) == ("places", ("NonZero",))
    assert model.run(np.zeros((1, 1, 2, 2)))[0].shape == (0, 4)
    with pytest.raises(TypeError, match=r"one for each of \['image'\]"):
        model.run(picture=SHARES)
    with pytest.raises(TypeError, match="takes float32, not complex"):
        model.run(SHARES * 1j)
    with pytest.raises(ValueError, match=r"found.onnx.*\[8, 12\]"):
        model.run(SHARES)
    with pytest.raises(ValueError, match="auto, gpu, cpu"):
        model.run(SHARES, engine="cuda")
    with pytest.raises(FileNotFoundError, match="none.onnx"):
        cf.Model("none.onnx")


@engines
def test_a_network_is_called_on_images_and_tensors(engine):
    pooled, flat, bright = nodes.Network("heads.onnx", engine=engine)(IMAGE)
    means = SHARES.reshape(4, 2, 6, 2).mean((1, 3))
    assert_allclose(pooled, np.stack([means, -means], -1), atol=1e-6)
    assert_allclose(flat, SHARES.reshape(1, 96), atol=1e-6, strict=True)
    assert_array_equal(bright, SHARES > 0.5)
    assert_allclose(nodes.Network("weighted.onnx", engine=engine)(flat[0], IMAGE), flat * flat, atol=1e-6)
    for shape in (10,), (3, 4, 5), (2, 3, 4):
        values = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        negate = nodes.Network(f"negate-{','.join(map(str, shape))}.onnx", engine=engine)
        assert_array_equal(negate(values), -values, strict=True)
    batch = np.stack([SHARES, 2 * SHARES])
    assert_array_equal(nodes.Network("negate-N,1,H,W.onnx", engine=engine)(batch[:, None]), -batch)
    assert_array_equal(nodes.Network("negate-N,1,H,W.onnx", engine=engine)(batch, stack="frames"), -batch)
    colors = np.ones((1, 3, 8, 8), np.uint8)
    scaled = nodes.Network("negate-1,3,8,8.onnx", engine=engine, mean=[1, 2, 3])(colors)
    assert_array_equal(scaled, np.broadcast_to([0, 1, 2], (8, 8, 3)))


def test_a_networks_ports_are_attributes_and_keywords():
    graph = cf.Graph()
    source, heads = graph.add(cf.Generate([IMAGE])), graph.add(nodes.Network("heads.onnx"))
    weighted = graph.add(nodes.Network("weighted.onnx"))
    graph.connect(source.output, heads.input_1)
    graph.connect(heads.output_417, weighted.values)
    graph.connect(source.output, weighted.image)
    with pytest.raises(ValueError, match="fed by"):
        graph.connect(source.output, heads.input)
    (frame,) = graph
    assert_allclose(frame.array, SHARES.reshape(1, 96) ** 2, atol=1e-6)

    pair = nodes.Network("pair.onnx", image="generate", input_model="invert")
    (frame,) = cf.Generate([IMAGE]).then(nodes.Invert(), pair)
    assert_allclose(frame.array, 2 * SHARES - 1, atol=1e-6)
    with pytest.raises(TypeError, match="`imag`"):
        list(cf.Generate([IMAGE]).then(nodes.Network("pair.onnx", imag="generate")))


def test_tensors_keep_their_shape_through_python_nodes():
    values = np.arange(24, dtype=np.float32).reshape(2, 1, 2, 3, 1, 2)
    doubled = cf.ArrayFn(lambda tensor: xp.stack([tensor, 2 * tensor]), kind=cf.Kind.TENSOR)
    chain = cf.Generate(values, kind=cf.Kind.TENSOR).then(doubled, cf.Map(np.negative, kind=cf.Kind.TENSOR))
    chain.write("out.npy")
    assert_array_equal(np.load("out.npy"), -np.stack([values, 2 * values], 1), strict=True)
    frame = pickle.loads(pickle.dumps(list(cf.Source("out.npy"))[1]))
    assert frame.spec.is_tensor and frame.spacing is None
    assert_array_equal(frame.array, np.load("out.npy")[1], strict=True)
    found = cf.Generate([np.zeros((2, 5), np.uint8), np.eye(2, 5, dtype=np.uint8)])
    assert [frame.array.shape for frame in found.then(nodes.Network("found.onnx"))] == [(0, 4), (2, 4)]


def test_the_interpreters_own_onnx_runtime_is_found_without_importing_it(spawn, monkeypatch):
    monkeypatch.delenv("ORT_DYLIB_PATH", raising=False)
    monkeypatch.setenv("PATH", "")
    code = """
        import sys
        print(cf.Model("negate-10.onnx").run(range(10), engine="cpu")[0][9], "onnxruntime" in sys.modules)
    """
    assert spawn(code).communicate()[0] == "-9.0 False\n"
