"""Every Python name, keyword and command-line flag of the release is still there."""

import functools
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

LINES = (Path(__file__).parents[2] / "tests/released/python-and-shell.txt").read_text().splitlines()


def released(kind):
    found = [line.removeprefix(f"{kind} ") for line in LINES if line.startswith(f"{kind} ")]
    assert found
    return found


def test_released_names_keep_their_parameters_in_order():
    for line in released("python"):
        name, _, signature = line.partition("(")
        item = pkgutil.resolve_name(name)
        wanted = re.findall(r"(?:^|, )\**([a-z_]\w*)(?=[=,)])", re.sub(r"\(.*?\)|'.*?'", "0", signature))
        if wanted:
            present = [known for known in inspect.signature(item).parameters if known in wanted]
            assert present == wanted, name


def test_released_flags_are_in_the_help():
    @functools.cache
    def help_of(*words):
        return subprocess.check_output([sys.executable, "-m", *words, "--help"], text=True)

    for line in released("shell"):
        command, _, flag = line.partition(" -")
        assert f" -{flag}" in help_of(*command.split()), line
