"""Batches on this machine."""

import json
import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import SimpleITK
from numpy.testing import assert_array_equal

import cineflow as cf
from cineflow import nodes

CORRUPT = (3, 50, 51, 120, 199)


def recordings(count):
    """In folders that repeat the same names. Those of `CORRUPT` end early."""
    paths = [Path(f"in/patient-{number // 10}/view-{number % 10}.npy") for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.random.default_rng(number).integers(0, 256, (3 + number % 4, 16, 20), np.uint8))
        if number in CORRUPT:
            os.truncate(path, path.stat().st_size - 99)
    return paths


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "cineflow", "batch", *arguments], capture_output=True, text=True, check=False
    )


def test_a_bad_file_is_recorded_and_a_second_run_does_only_what_is_left():
    paths = recordings(12)
    first = command("flip:x invert", *paths, "-o", "out", "--jobs", "2")
    assert (first.returncode, "11 done, 0 skipped as finished, 1 failed" in first.stderr) == (1, True)
    records = [json.loads(line) for line in Path("out/manifest.jsonl").read_text().splitlines()]
    assert [Path(record["input"]).name for record in records if record["status"] == "failed"] == [
        "view-3.npy"
    ]
    assert not Path("out/patient-0/view-3.npy").exists()
    for path in paths[3], paths[4]:
        np.save(path, np.ones((2, 8, 8), np.uint8))
    Path("out/patient-1/view-0.npy").unlink()
    Path("list.txt").write_text("\ufeff" + "".join(f'"{path}"\r\n\r\n' for path in paths))
    second = command("flip:x invert", "--list", "list.txt", "-o", "out")
    assert (second.returncode, "3 done, 9 skipped" in second.stderr) == (0, True)
    for path in paths:
        assert_array_equal(np.load("out" / path.relative_to("in")), 255 - np.load(path)[..., ::-1])
    assert cf.batch(nodes.Flip("x").then(nodes.Invert()), paths, "out") == cf.BatchSummary(0, 12, 0)
    assert cf.batch(nodes.Flip("y").then(nodes.Invert()), paths, "out") == cf.BatchSummary(12, 0, 0)


def test_a_change_in_a_python_node_is_noticed():
    paths = recordings(2)

    def scaled(divisor):
        return cf.Map(lambda a: {"mean": a.mean() / divisor}, kind=cf.Kind.MEASUREMENTS)

    assert [cf.batch(scaled(divisor), paths, "out").done for divisor in (1, 1, 2)] == [2, 0, 2]
    assert (
        np.genfromtxt("out/view-1.csv", delimiter=",", names=True)["mean"][0]
        == np.load(paths[1])[0].mean() / 2
    )


def test_a_change_in_the_users_module_is_noticed(spawn):
    paths, done = [str(path) for path in recordings(1)], []
    program = f"""
        import sys
        sys.dont_write_bytecode = True
        import helpers
        def main():
            node = cf.Map(lambda a: a // helpers.divisor() if a.size else unassigned)
            print(cf.batch(node, {paths}, "out").done, end="")
            unassigned = None
        main()
    """
    for divisor in 2, 2, 3:
        Path("helpers.py").write_text(f"import functools\n@functools.cache\ndef divisor(): return {divisor}")
        done.append(spawn(program).communicate()[0])
    assert done == ["1", "0", "1"]


@pytest.mark.parametrize(
    "node",
    [
        "cf.Map(lambda a: np.stack([row * K for row in a]))",
        "cf.Map(lambda a: a * arguments.k)",
        "cf.Map(Times(K))",
        "cf.Map(lambda a: a * Times.usual)",
        "cf.Map(Slotted(K))",
        "cf.Map(operator.itemgetter(slice(K, None)))",
        "cf.Map(functools.partial(np.multiply, K))",
        "cf.Map(lambda a, get={1: K}.get: a * get(1))",
        "cf.Source('', frames=K).then(cf.nodes.Invert())",
    ],
)
def test_a_setting_is_noticed_wherever_a_program_keeps_it(spawn, node):
    paths = [str(path) for path in recordings(1)]
    program = """
        import argparse, dataclasses, functools, operator, numpy as np
        K = {}
        arguments = argparse.Namespace(k=K)
        @dataclasses.dataclass
        class Times:
            factor: int
            usual = K
            def __call__(self, a):
                return a * self.factor
        @dataclasses.dataclass(slots=True)
        class Slotted:
            factor: int
            def __call__(self, a):
                return a * self.factor
        print(cf.batch({}, {}, "out").done, end="")
    """
    assert [spawn(program.format(k, node, paths)).communicate()[0] for k in (2, 2, 3)] == ["1", "0", "1"]


@pytest.mark.parametrize(
    "code",
    [
        "class A:\n def __init__(self): self.k = {}\nnode = lambda a: a * A().k",
        "class A:\n def __mul__(self, a): return a * {}\nb = A(); node = lambda a: b * a",
        "@dataclass\nclass A:\n k: int = field(default_factory=lambda: {})\nnode = lambda a: a * A().k",
        "b = collections.defaultdict(lambda: {}); node = lambda a: a * b[0]",
        "b = np.ma.array([5], mask={} == 2); node = lambda a: a * int(b.filled(1)[0])",
        "node = lambda a: a * node.k\nnode.k = {}",
        "b = functools.singledispatch(lambda a: a); b.register(np.ndarray, lambda a: a * {}); node = b",
        "b = types.ModuleType('mine'); b.k = {}; node = functools.partial(lambda c, a: a * getattr(c, 'k'), b)",
    ],
)
def test_a_change_is_noticed_in_every_kind_of_object(spawn, code):
    start = "import collections, functools, types, numpy as np\nfrom dataclasses import dataclass, field\n"
    end = f"\nprint(cf.batch(cf.Map(node), {str(recordings(1)[0])!r}, 'out').done, end='')"
    assert [spawn(start + code.format(k) + end).communicate()[0] for k in (2, 2, 3)] == ["1", "0", "1"]


def test_the_data_behind_a_header_that_a_node_names_is_noticed():
    paths, header, done = recordings(1), "mask.mhd", []
    cf.Generate([np.ones((16, 20), "u1")]).write(header)
    node = cf.Map(lambda a: a * SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(header)))
    for value in None, None, 0:
        if value is not None:
            np.full((16, 20), value, "u1").tofile("mask.raw")
        done.append(cf.batch(node, paths, "out").done)
    assert (done, np.load("out/view-0.npy").max()) == ([1, 0, 1], 0)


def test_a_file_that_a_node_names_is_noticed():
    paths, done = recordings(1), []
    node = cf.Map(lambda a: a // np.load("model.npy"))
    for divisor in 2, None, 3:
        if divisor:
            np.save("model.npy", np.uint8(divisor))
        done.append(cf.batch(node, paths, "out").done)
    assert done == [1, 0, 1]
    assert_array_equal(np.load("out/view-0.npy"), np.load(paths[0]) // 3)


def test_what_cannot_be_looked_into_is_done_again_unless_it_has_a_version():
    paths, loaded = recordings(1), zlib.compressobj()
    np.save("weights-1.npy", np.uint8(2))
    for function in lambda a: a if loaded else None, lambda a: a // np.load(f"weights-{a.ndim - 1}.npy"):
        with pytest.warns(UserWarning, match="cannot be noticed"):
            assert [cf.batch(cf.Map(function), paths, "out").done for _ in range(2)] == [1, 1]
        assert [cf.batch(cf.Map(function), paths, "out", version=name).done for name in "aab"] == [1, 0, 1]


def test_no_recording_sees_what_a_node_kept_of_another():
    class Count(cf.Process):
        def __init__(self):
            self.seen, self.total = {"frames": []}, np.zeros(2, "u1")
            self.note, self.last = self.seen["frames"].append, self.total[1:]

        def process(self, frame):
            self.note(frame.index)
            self.last += 1
            return np.array([[len(self.seen["frames"]), self.total[1]]], "u1")

    cf.batch(Count(), recordings(2), "out")
    assert np.load("out/view-1.npy")[:, 0].tolist() == [[1, 1], [2, 2], [3, 3], [4, 4]]


def test_an_anonymous_batch_has_its_key_outside():
    paths = recordings(2)
    assert [cf.batch(nodes.Invert(), paths, "out", anonymous=True).done for _ in range(2)] == [2, 0]
    for entry in map(json.loads, Path("out.key.jsonl").read_text().splitlines()):
        assert_array_equal(np.load(f"out/{entry['name']}.npy"), 255 - np.load(entry["input"]))
    assert "view" not in str(contents("out"))


def test_a_mistake_in_the_job_is_refused_before_any_work():
    paths = recordings(2)
    cf.Source(paths[0]).then(nodes.Invert()).save("invert.toml")
    before = contents("in")
    for arguments, words in [
        (["invret", *paths, "-o", "out"], "invert"),
        (["invert.toml", *paths, "-o", "out", "--format", "csv"], "npy"),
        (["invert.toml", *paths, "-o", "in/patient-0"], "overwrite"),
    ]:
        refused = command(*arguments)
        assert (refused.returncode != 0, words in refused.stderr) == (True, True), refused.stderr
    assert before.items() <= contents("in").items()
    assert not Path("out").exists()
