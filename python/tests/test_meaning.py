"""What a frame means, as Python sees and states it."""

import pickle

import numpy as np
import pytest

import cineflow as cf

NOISE = np.random.default_rng(5).uniform(1, 200, (24, 24)).astype("f4")
TILTED = np.array([[0.12, -0.192, 0.48, 40], [0.16, 0.144, -0.36, -15], [0, 0.18, 0.8, 7], [0, 0, 0, 1]])


def through(frame, *nodes):
    pipeline = cf.Generate([frame])
    for node in nodes:
        pipeline = pipeline.then(node)
    (made,) = pipeline
    return made


def tracked():
    return cf.Frame(NOISE, spacing=(0.2, 0.6), poses={"ImageToReference": TILTED})


@pytest.mark.parametrize("node", [cf.Map, cf.ArrayFn])
@pytest.mark.parametrize(
    ("function", "spacing", "source"),
    [
        (lambda a: a * 2, (0.2, 0.6), (2, 5)),
        (lambda a: a.T, (0.6, 0.2), (5, 2)),
        (lambda a: (a.T > 100) * 9.0, (0.6, 0.2), (5, 2)),
        (lambda a: a[::-1].copy(), (0.2, 0.6), (2, 18)),
    ],
)
def test_a_function_that_turns_the_frame_turns_its_place(node, function, spacing, source):
    made = through(tracked(), node(function))
    assert made.spacing == spacing
    np.testing.assert_allclose(made.pose("Reference") @ (2, 5, 0, 1), TILTED @ (*source, 0, 1))


def test_a_result_of_another_size_has_no_place_unless_it_says_where():
    made = through(tracked(), cf.Map(lambda a: a[4:, ::2]))
    assert (made.spacing, made.poses["ImageToReference"], made.pose("Reference")) == (None, None, None)

    class Thin(cf.Process):
        def process(self, frame):
            return cf.Frame(frame.array[4:, ::2], spec=frame.spec.mapped((12, 20), [[2, 0, 0], [0, 1, 4]]))

    made = through(tracked(), Thin())
    assert made.spacing == (0.4, 0.6)
    np.testing.assert_allclose(made.poses["ImageToReference"] @ (2, 5, 0, 1), TILTED @ (4, 9, 0, 1))


@pytest.mark.parametrize("node", [cf.Map, cf.ArrayFn])
@pytest.mark.parametrize("function", [lambda a: a, lambda a: a * 3, lambda a: a**0.5])
def test_power_stays_right_behind_a_function(node, function):
    made = through(cf.Frame(NOISE, quantity=cf.Quantity.POWER), node(function), cf.nodes.LogCompress())
    assert made.quantity is cf.Quantity.DECIBELS
    np.testing.assert_allclose(made.array, 10 * np.log10(NOISE / NOISE.max()), atol=1e-3)


def test_power_stays_power_in_a_result_of_another_size():
    assert through(cf.Frame(NOISE, quantity="power"), cf.Map(lambda a: a[1:, ::2])).quantity == "power"


def test_the_range_is_carried_and_can_be_stated():
    as_floats = through(NOISE.astype("u1"), cf.nodes.Cast(to="f32"), cf.Map(lambda a: a + 1))
    assert as_floats.range == cf.ValueRange(0, 255)
    assert through(as_floats, cf.Map(lambda a: a / 255)).range is None
    made = through(cf.Frame(NOISE, range=(0, 510)), cf.nodes.WindowLevel())
    np.testing.assert_allclose(made.array, NOISE / 2, atol=0.51)
    assert through(NOISE, cf.nodes.Values(max=9, quantity="velocity")).range == (0, 9)


def test_the_meaning_is_typed_and_survives_pickling():
    spectrum = cf.Region(
        (0, 12), (23, 23), cf.Scale(cf.Unit.SECONDS, 0.01), cf.Scale(cf.Unit.METRES_PER_SECOND, -0.1, 18)
    )
    sector = cf.Region((0, 0), (23, 11), *[cf.Scale(cf.Unit.MILLIMETRES, 0.3)] * 2)
    frame = cf.Frame(NOISE, regions=[sector, spectrum], quantity="power", range=(0, 300), valid=False)
    turned = through(frame, cf.nodes.Flip())
    copy = pickle.loads(pickle.dumps(turned))
    assert copy.spec == turned.spec
    assert (copy.spacing, copy.valid, copy.quantity, copy.range.max) == ((0.3, 0.3), False, "power", 300)
    assert copy.regions[1].y == spectrum.y and copy.regions[1].x.step == -0.01
    assert cf.Frame(NOISE).valid


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({"quantity": "volts"}, "amplitude, power"),
        ({"range": (3, 3)}, "the lesser first"),
        ({"poses": {"ProbeToTracker": np.eye(3)}}, "4×4"),
        ({"regions": [((0, 0), (1, 1), ("inch", 1, None), ("mm", 1, None))]}, "cineflow.Unit"),
    ],
)
def test_a_meaning_that_cannot_be_is_refused(stated, words):
    with pytest.raises(ValueError, match=words):
        cf.Frame(NOISE, **stated)
