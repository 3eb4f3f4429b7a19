"""Times, stills, stacks and wide numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import cineflow as cf
from cineflow import nodes


def times(frames):
    return [frame.time for frame in frames]


def test_a_time_is_recorded_stated_or_unknown(cine):
    assert times(cf.Source("cine.npy")) == times(cf.Generate(cine)) == [None] * 5
    assert times(cf.Source("cine.npy", rate=0.01)) == [0, 100, 200, 300, 400]
    recorded = [cf.Frame(cine[0], time=time) for time in (10, 10.1, 10.1, None, 10.2)]
    assert times(cf.Generate(recorded)) == times(recorded)
    assert times(cf.Generate(recorded, rate=4)) == [0, 0.25, 0.5, 0.75, 1]
    with pytest.raises(ValueError, match="`rate` cannot be"):
        list(cf.Source("cine.npy", rate=0))


def test_a_rate_is_saved_and_reaches_a_batch(cine):
    cf.Source("cine.npy", rate=4).save("saved.toml")
    assert times(cf.PipelineFile("saved.toml"))[1] == 0.25
    for rate in 4, 2:
        assert cf.batch(cf.Source("", rate=rate), ["cine.npy"], "out", format="mha").done == 1
        assert times(cf.Source("out/cine.mha"))[1] == 1 / rate


def masked(frames, masks):
    graph = cf.Graph()
    source, mask = graph.add(cf.Generate(frames)), graph.add(cf.Generate(masks, kind=cf.Kind.LABELS))
    statistics = graph.add(nodes.Statistics())
    graph.connect(source.output, statistics.image)
    graph.connect(mask.output, statistics.mask)
    return [table.rows[0]["mean"] for table in graph]


@pytest.mark.parametrize("collect", [list, iter])
def test_one_mask_is_held_and_too_few_are_an_error(cine, collect):
    mask = cine[0] > 200
    assert_allclose(masked(cine, collect([mask])), cine[:, mask].mean(1), rtol=1e-6)
    with pytest.raises(ValueError, match=r"`statistics\.mask` has ended before frame 2"):
        masked(cine, collect([mask, mask]))


def test_a_call_asks_what_a_stack_is(cine):
    with pytest.raises(ValueError, match='stack="frames"'):
        nodes.FrameDifference()(cine)
    differences = nodes.FrameDifference()(cine, stack="frames")
    assert_array_equal(differences, list(cf.Generate(cine).then(nodes.FrameDifference())))
    assert_array_equal(differences[1:], abs(np.diff(cine.astype(int), axis=0)))
    for narrow in cine, cine[..., :3]:
        for stack, size in ("frames", (1, 3, 3)), ("volume", 3):
            assert_array_equal(
                nodes.Dilate(size=3)(narrow > 250, stack=stack) > 0,
                ndimage.maximum_filter(narrow > 250, size),
            )
    assert isinstance(nodes.Invert()(cf.array.asarray(cine), stack="frames"), cf.array.ndarray)
    assert nodes.Invert()(cf.Frame(cine)).spec.shape == cine.shape
    with pytest.raises(ValueError, match="no array is a stack"):
        nodes.Invert()(cine[0], stack="frames")
    with pytest.raises(ValueError, match="one color image"):
        cf.Generate(cine[0, ..., None].repeat(3, -1))


def test_an_image_beside_a_stack_of_frames_is_held(cine):
    assert_array_equal(nodes.Arithmetic("max")(cine[0], cine, stack="frames"), np.maximum(cine[0], cine))
    rows = nodes.Statistics()(cine, cine[0] > 200, stack="frames")
    assert [(row["frame"], row["count"]) for row in rows] == [(n, (cine[0] > 200).sum()) for n in range(5)]


def test_wide_numbers_are_never_narrowed_to_others():
    for wide in 1e9 + np.eye(2), 2**40 + np.eye(2, dtype=int), (1e9 + np.eye(2)) * 1j, np.full((2, 2), 1e300):
        assert_array_equal(cf.Map(np.copy)(wide), wide)
    with pytest.raises(ValueError, match="32 bits"):
        cf.Map(lambda a: np.full(a.shape, 2**32 + 1), kind=cf.Kind.LABELS)(np.eye(2))
    with pytest.raises(ValueError, match="`id`"):
        cf.Map(lambda a: {"id": 2**53 + 1}, kind=cf.Kind.MEASUREMENTS)(np.eye(2))
    assert_array_equal(nodes.Threshold(1e9 + 0.5)(1e9 + np.eye(2)), np.eye(2))
    assert_array_equal(nodes.Median(3)(np.full((4, 4), 0.1)), np.full((4, 4), np.float32(0.1)))


def test_a_gpu_node_draws_fresh_noise_for_each_frame():
    def noisy(seed):
        random = cf.array.random.default_rng(seed)
        noise = cf.ArrayFn(lambda frame: frame + random.normal(size=frame.shape, dtype="f4"))
        return noise(np.zeros((4, 64, 64), "f4"), stack="frames").reshape(4, -1)

    # Of 4,096 independent pairs, the correlation has a deviation of 1/64.
    assert_allclose(np.corrcoef(noisy(1)), np.eye(4), atol=0.08)
    assert_array_equal(noisy(1), noisy(1))
    assert not np.array_equal(noisy(1), noisy(2))


def test_a_gpu_node_refuses_numpys_noise(cine):
    random = np.random.default_rng(1)
    for noisy in lambda a: a + random.normal(size=a.shape), lambda a: a + np.random.normal(size=a.shape):
        with pytest.raises(ValueError, match="NumPy's generator"):
            cf.ArrayFn(noisy)(cine[0])
