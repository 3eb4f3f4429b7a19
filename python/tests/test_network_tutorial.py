"""The tutorial on networks, with the demo's model in place of the one that PyTorch would export."""

import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import cineflow as cf


@pytest.fixture
def page(root):
    shutil.copy(root / "assets/models/ventricle.onnx", "cavity.onnx")
    return (root / "docs/network-tutorial.md").read_text()


def test_its_commands_measure_the_ventricle(page):
    for line in re.findall("^cineflow .*", page, re.MULTILINE):
        if "igtl://" not in line:
            subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True)
    found = np.genfromtxt("areas.csv", delimiter=",", names=True)["pixels"]
    np.testing.assert_allclose(found, np.count_nonzero(np.load("masks.npy"), axis=(1, 2)), rtol=0.04)
    assert Image.open("outlined.gif").size == (360, 300)


def test_its_python_tints_the_ventricle(page, monkeypatch):
    # Nobody is there to close a viewer.
    monkeypatch.setattr(cf.Pipeline, "show", lambda self: self.write("shown.npy"))
    snippet = re.findall("^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[-1]
    offline, replaced = re.subn('"igtl://.*?"', '"simulated:heart", frames=1', snippet)
    assert replaced == 1
    exec(offline, {})  # noqa: S102
    tinted = np.ptp(np.load("shown.npy"), axis=-1).squeeze() > 0
    mask = next(iter(cf.Source("simulated:heart", frames=1, mask=True))).array > 0
    assert np.count_nonzero(tinted != mask) < 0.05 * np.count_nonzero(mask)
