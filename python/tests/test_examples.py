"""The examples and the manual's snippets, run as a user would."""

import re
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

import cineflow as cf


def picture_of(title):
    found = subprocess.run(
        ["xdotool", "search", "--onlyvisible", "--name", title], capture_output=True, check=False
    )
    for window in found.stdout.split():
        png = subprocess.check_output(["import", "-silent", "-window", window, "png24:-"])
        return window, cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)
    return None, np.zeros((1, 1, 3), np.uint8)


@pytest.mark.parametrize(
    "name, title, is_wanted",
    [
        ("lookup_table", "Look-up table", lambda r, g, b: (r == 200) & (g == 0) & (b == 0)),
        # Levelling brings 200 down to about 100, which `enhance` tints.
        ("numpy_node", "cineflow", lambda r, g, b: (40 < r) & (r < 130) & (b > r)),
        ("onnx_segmentation", "cineflow", lambda r, g, b: np.ptp([r, g, b], axis=0) > 20),
    ],
)
def test_an_example_shows_its_result_and_closes(root, display, name, title, is_wanted):
    np.save("bright.npy", np.full((2, 90, 90), 200, np.uint8))
    program = subprocess.Popen([sys.executable, root / f"examples/{name}.py", "bright.npy"])
    try:
        deadline = time.monotonic() + 60
        while is_wanted(*(shown := picture_of(title))[1].T).mean() < 0.05:
            assert program.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        subprocess.run(["xdotool", "windowfocus", "--sync", shown[0], "key", "Escape"], check=False)
        assert program.wait(30) == 0
    finally:
        program.kill()


def test_the_batch_example_measures(root):
    frames = np.zeros((2, 20, 20), np.uint8)
    frames[..., 10:] = 180
    np.save("half.npy", frames)
    subprocess.run([sys.executable, root / "examples/batch.py", "out", "half.npy"], check=True)
    assert np.genfromtxt("out/half.csv", delimiter=",", names=True)["mean"].tolist() == [180, 180]


def test_the_snippets_of_the_manual_run(root, monkeypatch):
    Path("heart").mkdir()
    cf.Source("simulated:heart", frames=3).write("heart/US-2D_#.mhd")
    cf.Source("simulated:heart", frames=3).write("heart/cine.dcm")
    # Nobody is there to close a viewer.
    monkeypatch.setattr(
        cf.Pipeline, "show", lambda self, *views: self.write("views.npy", *views, size=(64, 64))
    )
    pages = [page.read_text() for page in [root / "README.md", *(root / "docs").glob("*.md")]]
    snippets = [re.findall("^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL) for page in pages]
    assert sum(map(len, snippets)) >= 5
    for page in snippets:
        exec("".join(page).replace("loop=True", "frames=3"), {})  # noqa: S102


def test_the_commands_of_the_tutorial_run(root):
    for line in re.findall("^cineflow .*", (root / "docs/tutorial.md").read_text(), re.MULTILINE):
        subprocess.run([sys.executable, "-m", *line.split()], check=True)
    means = np.genfromtxt("septum.csv", delimiter=",", names=True)["mean"]
    assert len(means) == cv2.VideoCapture("denoised.mp4").get(cv2.CAP_PROP_FRAME_COUNT) > 1
