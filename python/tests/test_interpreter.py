"""Threads, Ctrl-C, forks and the exit, each in an interpreter of its own."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

# A shell starts a job in the background with Ctrl-C ignored.
ENDLESS = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
heart = cf.Source("simulated:heart", loop=True, fps=50)
def announce(frame):
    if frame.index == 1:
        print("running", flush=True)
"""


@pytest.mark.parametrize(
    "work",
    [
        "heart.then(cf.FileWriter('out.npy'), cf.ForEach(announce)).run()",
        "heart.then(cf.FileWriter('out.npy'), cf.ForEach(announce), cf.Window()).run()",
        "heart.then(cf.FileWriter('out.npy'), cf.ForEach(announce)).show()",
        "list(heart.then(cf.FileWriter('out.npy'), cf.ForEach(announce), cf.Map(lambda a: None)))",
    ],
)
def test_ctrl_c_stops_a_run_and_leaves_whole_files(spawn, display, work):
    program = spawn(ENDLESS + work)
    assert program.stdout.readline() == "running\n"
    program.send_signal(signal.SIGINT)
    assert program.communicate(timeout=30)[1].endswith("KeyboardInterrupt\n")
    assert len(np.load("out.npy")) >= 1


@pytest.mark.parametrize("work", ["run()", "start().wait()", "stream(); list(run)"])
def test_ctrl_c_keeps_a_part_of_a_recording_apart_from_the_older_whole(spawn, work):
    Path("out.npy").write_text("old")
    recording = "cf.Source('simulated:heart', loop=True, fps=50, frames=5000)"
    last = ", cf.Map(lambda a: a)" if "stream" in work else ""
    program = spawn(
        f"{ENDLESS}run = {recording}.then(cf.FileWriter('out.npy'), cf.ForEach(announce){last}).{work}"
    )
    assert program.stdout.readline() == "running\n"
    program.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in program.communicate(timeout=30)[1]
    assert (Path("out.npy").read_text(), len(np.load("out.partial.npy")) >= 1) == ("old", True)


def test_ctrl_c_stops_the_command_in_good_order():
    arguments = ["-m", "cineflow", "run", "simulated:heart", "--loop", "--fps", "50", "-o", "out_#.png"]
    with subprocess.Popen([sys.executable, *arguments]) as command:
        while not Path("out_0.png").exists() and command.poll() is None:
            time.sleep(0.05)
        command.send_signal(signal.SIGINT)
        assert command.wait(30) == 0


@pytest.mark.parametrize(
    "work",
    [
        "run = heart.then(cf.Map(lambda a: a + 1), cf.FileWriter('out.npy')).start()",
        "run = heart.then(cf.Map(lambda a: a + 1)).stream(); frame = next(run)",
        "run = heart.then(cf.ForEach(lambda frame: time.sleep(1000))).start()",
        "run = heart.then(cf.ForEach(lambda frame: all(True for _ in iter(int, 1)))).start()",
        "import threading; threading.Thread(target=heart.then(cf.ForEach(id)).run, daemon=True).start()",
        "import threading; threading.Thread(target=lambda: all(heart), daemon=True).start()",
        "a = cf.array.ones(9) + 1; view = a.mapped().__enter__()",
    ],
)
def test_the_interpreter_exits_while_work_goes_on(spawn, work):
    program = spawn(f"{ENDLESS}{work}\ntime.sleep(1)")
    errors = program.communicate(timeout=30)[1]
    assert (program.returncode, "Traceback" in errors) == (0, False), errors


def test_other_threads_run_while_a_run_is_awaited(spawn):
    # Holding the GIL would keep the timer from stopping it.
    program = spawn(
        ENDLESS
        + "import threading; run = heart.then(cf.FileWriter('out.npy')).start(); threading.Timer(0.5, run.stop).start(); run.wait()"
    )
    assert program.wait(30) == 0


def test_a_forked_process_is_told_what_to_do(spawn):
    program = spawn(
        "import os\ncf.array.ones(3).get()\nif os.fork():\n  os.wait()\nelse:\n  cf.array.ones(3).get()"
    )
    assert "spawn" in program.communicate(timeout=30)[1]
