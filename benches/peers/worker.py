"""Runs one case in one peer, and writes the fields of a report that cineflow writes too."""

import importlib
import itertools
import json
import os
import sys
import time
from pathlib import Path

from .cases import CASES, pattern

peer, name, report = sys.argv[1:]
frames = importlib.import_module(f".with_{peer}", __package__).stream(CASES[name], pattern(name))
done = [time.perf_counter() for _ in itertools.islice(frames, CASES[name].frames_for(peer))]
Path(report).write_text(json.dumps({"frames": len(done), "fps": (len(done) - 1) / (done[-1] - done[0])}))
# FAST sometimes hangs in its exit handlers.
os._exit(0)
