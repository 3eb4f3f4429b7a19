"""Nodes that are written in Python."""

import traceback
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cineflow as cf
import cineflow.array as xp
from cineflow import nodes


class Table(cf.Process):
    offset = cf.Parameter(0, "Added to each index.", range=(0, 255))
    table = xp.asarray(np.arange(256, dtype=np.uint8)[::-1])

    def plan(self, gray):
        code = "fn pixel(gray: u32) -> u32 { return load_table((gray + u32(params.offset)) % SIZE); }"
        kernel = cf.Kernel.pixel(code, gray.spec, gray=gray, table=self.table, offset=self.offset)
        return kernel.constants(SIZE=np.uint32(256))


def test_a_wgsl_node_fuses_with_its_neighbors_and_is_tuned(cine):
    table = Table(offset=3)
    with cf.Source("cine.npy").then(nodes.Flip("x"), table).stream(paused=True) as run:
        run.step()
        assert_array_equal(next(run), 255 - (cine[0, :, ::-1] + 3))
        run.set(table, offset=9)
        assert_array_equal(next(run), 255 - (cine[0, :, ::-1] + 9))
    assert cf.Source("cine.npy").then(nodes.Flip("x"), table).write("out.npy")["dispatches_per_frame"] == 1


def test_kernels_feed_each_other_and_several_outputs(cine):
    class Halves(cf.Process):
        left, is_bright = cf.Output(), cf.Output(cf.Kind.LABELS)

        def plan(self, image):
            half = image.spec.replace(width=18)
            left = cf.Kernel.remap("fn source(at: vec3<i32>) -> vec3<i32> { return at; }", half, src=image)
            return cf.Kernel.pixel(
                "fn pixel(a: u32) -> u32 { return a / 2; }", half, a=left
            ), image.array > 99

    pipeline = cf.Generate(cine).then(Halves())
    assert_array_equal(list(pipeline), cine[..., :18] // 2)
    assert_array_equal(list(pipeline.stream("halves.is_bright")), cine > 99)


def test_an_array_function_is_traced_once_and_fused(cine):
    calls = []

    def contrast(frame):
        calls.append(frame.shape)
        return xp.sqrt(frame[::2, 1:].astype(xp.float32)) * 2

    report = cf.Generate(cine).then(nodes.Invert(), cf.ArrayFn(contrast)).write("out.npy")
    assert_allclose(np.load("out.npy"), np.sqrt(255.0 - cine[:, ::2, 1:]) * 2, rtol=1e-6)
    assert (calls, report["dispatches_per_frame"]) == ([(23, 37)], 1)


def test_a_numpy_function_sits_between_gpu_nodes_and_keeps_the_spacing(cine):
    source = cf.Generate(cine).then(nodes.Spacing(x=0.5, y=0.25))
    skip_first = cf.Map(lambda a: None if np.array_equal(a, cine[0]) else a[::-1])
    frames = list(source.then(skip_first, nodes.Invert()))
    assert_array_equal(frames, 255 - cine[1:, ::-1])
    assert frames[0].spacing == (0.5, 0.25)


def test_a_function_measures_into_a_table(cine):
    peak = cf.Map(lambda a: {"peak": a[0].max(), "note": "=1+1"}, kind=cf.Kind.MEASUREMENTS)
    cf.Generate(cine).then(peak).write("peaks.csv")
    table = np.genfromtxt("peaks.csv", delimiter=",", names=True)
    assert_array_equal(table["peak"], cine[:, 0].max(1))
    assert ",=1+1" not in Path("peaks.csv").read_text()


def test_a_table_may_begin_with_frames_that_have_no_rows(cine):
    found = cf.Map(lambda a: [] if np.array_equal(a, cine[0]) else [{"x": 1}], kind=cf.Kind.MEASUREMENTS)
    cf.Generate(cine).then(found).write("found.csv")
    assert Path("found.csv").read_text().splitlines()[:2] == ["frame,time_s,x", "1,,1"]


def test_a_node_with_state_starts_afresh_in_each_run(cine):
    class Total(cf.Process):
        output = None

        def reset(self):
            self.total, self.is_finished = 0, False

        def process(self, frame):
            self.total += int(frame.array.sum())

        def finish(self):
            self.is_finished = True

    total = Total()
    for _ in range(2):
        cf.Generate(cine).then(total).run()
        assert (total.total, total.is_finished) == (cine.sum(), True)


def test_a_cycle_brings_back_the_frame_before(cine):
    class Sum(cf.Process):
        new, old = cf.Input(), cf.Input(optional=True)

        def plan(self, new, old):
            return new.spec.replace(dtype="int32")

        def process(self, new, old):
            return new.array.astype(np.int32) + (old.array if old else 0)

    graph = cf.Graph()
    frames, total = graph.add(cf.Generate(cine)), graph.add(Sum())
    graph.connect(frames.output, total.new)
    graph.connect(total.output, total.old, delayed=True)
    assert_array_equal(list(graph), cine.cumsum(0))


def test_an_exception_reaches_the_caller_with_its_traceback(cine):
    class Odd(Exception):
        pass

    def picky(frame):
        if frame.index == 2:
            raise Odd("not this one")

    with pytest.raises(Odd, match="not this one") as caught:
        cf.Generate(cine).then(cf.FileWriter("out.npy"), cf.ForEach(picky)).run()
    text = "".join(traceback.format_exception(caught.value))
    assert 'raise Odd("not this one")' in text
    assert "in node `picky`, frame 2" in text
    assert_array_equal(np.load("out.partial.npy")[:2], cine[:2])


@pytest.mark.parametrize(
    "node, kind, words",
    [
        (lambda: Table(offset=256), ValueError, "0 to 255"),
        (lambda: Table(offset=1.5), TypeError, "int"),
        (lambda: Table(offset=None), TypeError, "`offset` cannot be None"),
        (lambda: Table(ofset=1), TypeError, "it has: offset"),
        (lambda: cf.Process(), TypeError, "does nothing"),
        (lambda: cf.Map(lambda a: "text"), TypeError, "cannot hold"),
        (lambda: cf.Map(lambda a: {"a": 1}), ValueError, "gave a table"),
        (lambda: cf.Map(lambda a: a / 2, kind=cf.Kind.LABELS), ValueError, "integers"),
        (lambda: cf.Map(lambda a: a.fill(0)), ValueError, "read-only"),
        (lambda: cf.Map(lambda a: next(iter([]))), RuntimeError, "StopIteration"),
        (lambda: cf.ArrayFn(np.sqrt), ValueError, "frame"),
        (lambda: cf.ArrayFn(lambda a: 1 / 0), ZeroDivisionError, "zero"),
        (lambda: nodes.Wgsl(code="fn pixel("), ValueError, "line 1"),
    ],
)
def test_a_mistake_raises_the_usual_exception(cine, node, kind, words):
    with pytest.raises(kind, match=words):
        node()(cine[0])
