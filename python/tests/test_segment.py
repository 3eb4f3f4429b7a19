"""`segment` and `classify` on both engines, against NumPy and ONNX Runtime."""

import runpy
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax

import cineflow as cf
from cineflow import nodes

building = runpy.run_path(str(Path(__file__).parents[2] / "tests/suite/networks/building.py"))
Net, labeled = building["Net"], building["labeled"]
RANDOM = np.random.default_rng(5)
GRAY, RGB = RANDOM.integers(0, 256, (10, 14), "u1"), RANDOM.integers(0, 256, (10, 14, 3), "u1")
CLIP = RANDOM.integers(0, 256, (5, 10, 14), "u1")


@pytest.fixture(params=["gpu", "cpu"])
def engine(request):
    return request.param


def fed(frames, shape, engine, /, dtype="f4", **settings):
    """What the model gets for the last of the frames, as `classify` lists it."""
    net = Net(shape, dtype)
    model = net.save("fed.onnx", net.Reshape(net.Cast("x", to=1), [1, -1]))
    *_, last = cf.Generate(list(frames)).then(nodes.Classify(model, engine=engine, **settings))
    return np.array(list(last.rows[0].values())[:-1])


def scoring(scores, shape=(1, 1, 10, 14)):
    """A model that gives these scores, whatever its input."""
    net = Net(shape)
    zero = net.Mul(net.ReduceMax("x", keepdims=0), np.float32(0))
    cast = net.Cast(zero, to=onnx.helper.np_dtype_to_tensor_dtype(scores.dtype))
    return net.save("scores.onnx", net.Add(cast, scores))


def planes(image):
    return np.moveaxis(image, -1, 0)


MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
FEEDS = {
    "gray": ([GRAY], (1, 1, 10, 14), {}, GRAY / 255),
    "open sides": ([GRAY], ("n", 1, "h", "w"), {}, GRAY / 255),
    "no batch": ([RGB], (3, 10, 14), {}, planes(RGB) / 255),
    "channels last": ([RGB], (1, 10, 14, 3), {}, RGB / 255),
    "mean and std": ([RGB], (1, 3, 10, 14), {"mean": MEAN, "std": STD}, planes((RGB / 255 - MEAN) / STD)),
    "scale": ([GRAY], (1, 1, 10, 14), {"scale": 2, "mean": 1}, GRAY * 2.0 - 1),
    "floats": ([GRAY.astype("f4")], (1, 1, 10, 14), {}, GRAY),
    "u16": ([GRAY.astype("u2")], (1, 1, 10, 14), {}, GRAY / 65535),
    "i16": ([GRAY.astype("i2")], (1, 1, 10, 14), {}, (GRAY + 32768.0) / 65535),
    "bytes stay bytes": ([GRAY], (1, 1, 10, 14), {"dtype": "u1"}, GRAY),
    "gray as RGB": ([GRAY], (1, 3, 10, 14), {}, np.stack([GRAY] * 3) / 255),
    "RGB as gray": ([RGB], (1, 1, 10, 14), {}, np.round(RGB @ [0.299, 0.587, 0.114]) / 255),
    "no alpha": ([np.dstack([RGB, GRAY])], (1, 10, 14, 3), {}, RGB / 255),
    "resized": ([GRAY.astype("f4")], (1, 1, 7, 20), {}, cv2.resize(GRAY.astype("f4"), (20, 7))),
    "size": (
        [GRAY.astype("f4")],
        (1, 1, "h", "w"),
        {"size": [20, 7]},
        cv2.resize(GRAY.astype("f4"), (20, 7)),
    ),
    "padded": ([GRAY], (1, 1, 10, 20), {"fit": "pad"}, np.pad(GRAY, ((0, 0), (0, 6))) / 255),
    "cut": ([GRAY], (1, 1, 6, 14), {"fit": "width"}, GRAY[:6] / 255),
    "frames as channels": (CLIP, (1, 3, 10, 14), {"frames": 3}, CLIP[-3:] / 255),
    "frames as last channels": (CLIP, (1, 10, 14, 2), {"frames": 2}, np.dstack(CLIP[-2:]) / 255),
    "the first frame repeats": (CLIP[:2], (1, 1, 4, 10, 14), {}, CLIP[[0, 0, 0, 1]] / 255),
    "frames before channels": (
        [RGB, 255 - RGB],
        (1, 2, 3, 10, 14),
        {},
        [planes(RGB) / 255, 1 - planes(RGB) / 255],
    ),
    "three gray frames": (CLIP, (1, 3, 1, 10, 14), {}, CLIP[-3:] / 255),
    "open channels last": ([RGB], (1, 10, 14, "c"), {}, RGB / 255),
    "volume": ([CLIP], (1, 5, 10, 14, 1), {}, CLIP / 255),
    "slices as channels": ([CLIP], (1, 5, 10, 14), {}, CLIP / 255),
}


@pytest.mark.parametrize("case", FEEDS)
def test_a_frame_is_fed_as_the_model_takes_it(case, engine):
    frames, shape, settings, expected = FEEDS[case]
    assert_allclose(fed(frames, shape, engine, **settings), np.ravel(expected), rtol=1e-5, atol=1e-6)


def test_labels_follow_the_rule_also_at_ties(engine):
    # Quarters make many scores equal to each other, and to the threshold.
    scores = RANDOM.integers(0, 5, (12, 10, 14)).astype("f4") / 4
    for classes in 1, 2, 3, 12:
        labels, given = nodes.Segment(scoring(scores[None, :classes]), engine=engine)(GRAY)
        assert_array_equal(labels, labeled(scores[:classes]), strict=True)
        assert_array_equal(given, scores if classes > 4 else np.squeeze(np.dstack(scores[:classes])))
    model = scoring(scores[None, :4])
    for settings, expected in [
        ({"threshold": 0.2}, labeled(scores[:4], 0.2)),
        ({"ignore": [0, 2]}, labeled(scores[[1, 3]])),
        ({"activation": "softmax", "threshold": 0.3}, labeled(softmax(scores[:4], 0), 0.3)),
        ({"activation": "sigmoid", "threshold": 0.6}, labeled(expit(scores[:4]), 0.6)),
    ]:
        assert_array_equal(nodes.Segment(model, engine=engine, **settings)(GRAY)[0], expected)


def test_scores_are_found_in_any_usual_shape(engine):
    scores = RANDOM.random((3, 10, 14), "f4")
    last, other, expected = np.dstack(scores), 1 - scores, labeled(scores)
    for output, shape, wanted in [
        (last[None], (1, 10, 14, 1), expected),
        (last[None], (1, 1, 10, 14), expected),
        (last.reshape(1, -1, 3), (1, 10, 14, 1), expected),
        (scores, (1, 10, 14), expected),
        (scores[:1], (1, 1, 10, 14), scores[0] > 0.5),
        (np.stack([scores, other]), (2, 1, 10, 14), expected),
        (np.stack([other, scores], 1)[None], (1, 1, 2, 10, 14), expected),
        (np.stack([other, scores])[None], (1, 2, 1, 10, 14), expected),
        (expected[None].astype("i8") * 300, (1, 1, 10, 14), expected.astype("u2") * 300),
    ]:
        assert_array_equal(nodes.Segment(scoring(output, shape), engine=engine)(GRAY)[0], wanted)
    volume = RANDOM.random((1, 2, 5, 10, 14), "f4")
    labels, _ = nodes.Segment(scoring(volume, (1, 1, 5, 10, 14)), engine=engine)(CLIP, stack="volume")
    assert_array_equal(labels, labeled(volume[0]))


def test_many_classes_on_a_small_grid_are_not_taken_for_a_side(engine):
    scores, frame = RANDOM.random((21, 4, 4), "f4"), np.zeros((16, 16), "u1")
    for output, shape in product([scores, np.dstack(scores)], [(1, 1, 16, 16), (1, 16, 16, 1)]):
        labels, _ = nodes.Segment(scoring(output[None], shape), engine=engine)(frame)
        assert_array_equal(labels, np.kron(labeled(scores), np.ones((4, 4))))
    with pytest.raises(ValueError, match="scores for each pixel"):
        nodes.Segment(scoring(np.zeros((1, 8, 50), "f4")), engine=engine)(GRAY)


def test_a_model_that_ends_in_argmax_gives_labels_and_no_scores(engine):
    net = Net((1, 3, 10, 14))
    labels = net.save("labels.onnx", net.Cast(net.ArgMax("x", axis=1), to=1))
    assert_array_equal(nodes.Segment(labels, engine=engine)(RGB)[0], RGB.argmax(-1))
    with pytest.raises(ValueError, match="labels and no scores"):
        nodes.Segment(labels, engine=engine, activation="sigmoid")(RGB)
    with pytest.raises(ValueError, match="number of a class"):
        nodes.Classify(net.save("class.onnx", net.ArgMax(net.Flatten("x"), axis=1)), engine=engine)(RGB)


def test_labels_have_the_frames_size_and_place(engine):
    scores = RANDOM.random((1, 1, 5, 7), "f4")
    small, large = scores[0, 0] > 0.5, np.zeros((30, 28), "u1")
    model = scoring(scores, (1, 1, 10, 14))
    placed = cf.Generate([large]).then(nodes.Spacing(x=0.5, y=2), nodes.Segment(model, engine=engine))
    (labels,), (scored,) = placed, placed.stream("segment.scores")
    assert_array_equal(labels.array, np.kron(small, np.ones((6, 4))))
    assert (labels.spacing, labels.spec.origin) == ((0.5, 2), (0, 0, 0))
    assert_allclose([*scored.spacing, *scored.spec.origin], [2, 12, 0.75, 5, 0])
    cut = np.pad(np.kron(small, np.ones((4, 4))), ((0, 10), (0, 0)))
    assert_array_equal(nodes.Segment(model, engine=engine, fit="width")(large)[0], cut)
    padded = nodes.Segment(model, engine=engine, fit="pad")(large[:20, :12])[0]
    assert_array_equal(padded, np.kron(small[:, :3], np.ones((4, 4))))


def test_later_steps_take_the_labels_and_the_frames_but_not_the_scores(engine):
    scores = RANDOM.random((1, 3, 10, 14), "f4")
    segmented, labels = (
        cf.Generate([GRAY]).then(nodes.Segment(scoring(scores), engine=engine)),
        labeled(scores[0]),
    )
    (drawn,), (table,) = segmented.then(nodes.Overlay()), segmented.then(nodes.RegionProperties())
    assert_array_equal(drawn.array, nodes.Overlay()(GRAY, labels))
    assert [row["label"] for row in table.rows] == [1, 2]
    (converted,) = segmented.then(nodes.Cast("f32"))
    assert_array_equal(converted.array, labels)


def test_frames_keep_their_order_while_several_run_at_once(engine):
    net, frames = Net((1, 1, 10, 14)), RANDOM.integers(0, 256, (300, 10, 14), "u1")
    labels, scores = nodes.Segment(net.save("same.onnx", net.Relu("x")), engine=engine)(
        frames, stack="frames"
    )
    assert_array_equal(labels, frames > 127)
    assert_allclose(scores, frames / 255, rtol=1e-6)


def test_a_classifier_names_its_scores(engine):
    scores = np.float32([[0.1, 2.5, -1]])
    model = scoring(scores)

    def row(**settings):
        (frame,) = cf.Generate([GRAY]).then(nodes.Classify(model, engine=engine, **settings))
        return frame.rows[0]

    assert row() == {"class_0": 0.1, "class_1": 2.5, "class_2": -1, "best": "class_1"}
    assert list(row(labels="A2C, A4C,best")) == ["A2C", "A4C", "best_2", "best"]
    assert row(labels=["A2C", "A4C", "PLAX"])["best"] == "A4C"
    assert row(activation="softmax")["class_0"] == pytest.approx(softmax(scores)[0, 0])
    for encoding in "utf-8-sig", "utf-16":
        Path("names.txt").write_bytes('crane,\r\n"høy, tall",\r\ncrane\r\n\r\n'.encode(encoding))
        assert list(row(labels_file="names.txt")) == ["crane", "høy, tall", "crane_2", "best"]
    with pytest.raises(ValueError, match="2 labels, but the model gives 3"):
        row(labels="a,b")


def test_a_mismatched_model_is_refused_with_the_mend():
    scores = np.zeros((1, 2, 10, 14), "f4")
    for frame, shape, settings, words in [
        (GRAY, (1, 2, 10, 14), {}, "say `frames=2`"),
        (CLIP, (1, 1, 10, 14), {}, "--slices"),
        (GRAY, (1, 1, "d", "h", "w"), {}, "feed it volumes"),
        (GRAY, (1, 140), {}, "no picture"),
        (GRAY, (1, 1, 10, 14), {"size": 8}, "size is fixed"),
        (GRAY, (1, 1, 10, 14), {"mean": MEAN}, "one for each of 1 channels"),
        (GRAY, (1, 1, 10, 14), {"mean": 127.5}, "add `scale=1`"),
        (GRAY, (1, 1, 10, 14), {"std": 0}, "other than 0"),
        (GRAY, (1, 1, 10, 14), {"ignore": 2}, "from 0 to 1"),
        (GRAY, (1, 1, 10, 14), {"output": "score"}, "no output of the model"),
    ]:
        with pytest.raises(ValueError, match=words):
            list(cf.Generate([frame]).then(nodes.Segment(scoring(scores, shape), **settings)))
    with pytest.raises(ValueError, match="not one row"):
        nodes.Classify(scoring(scores))(GRAY)
