import os
import subprocess
import sys
import textwrap
from pathlib import Path

import hypothesis
import numpy as np
import pytest

hypothesis.settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("CINEFLOW_EXAMPLES", "12")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def data():
    return Path(os.environ["CINEFLOW_DATA"])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cine():
    """Five frames of an awkward size, which are also in `cine.npy`."""
    frames = np.random.default_rng(7).integers(0, 256, (5, 23, 37), np.uint8)
    np.save("cine.npy", frames)
    return frames


@pytest.fixture
def spawn():
    """Starts a program in its own interpreter."""
    started = []

    def start(code, **options):
        command = [sys.executable, "-c", "import cineflow as cf, time\n" + textwrap.dedent(code)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def display(monkeypatch):
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True
    )
    monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    yield
    server.terminate()
    server.communicate()
