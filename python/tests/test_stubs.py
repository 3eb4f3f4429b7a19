"""`nodes.pyi` is written from the registry. To update: CINEFLOW_UPDATE_DOCS=1 scripts/test python -k stubs"""

import inspect
import os
import re
import subprocess
import sys
import textwrap

from cineflow import nodes

HEAD = """# Generated from the registry by python/tests/test_stubs.py.

from os import PathLike
from typing import Any, Literal

from numpy.typing import ArrayLike

from cineflow._node import Node
"""


def stub(node):
    def parameter(known):
        default = "" if known.default is known.empty else f" = {known.default!r}"
        return f"{'**' * (known.kind == known.VAR_KEYWORD)}{known.name}: {known.annotation}{default}"

    known = list(inspect.signature(node).parameters.values())
    listed = [parameter(one) for one in known]
    listed.insert(int(known[0].kind == known[0].POSITIONAL_OR_KEYWORD), "*")
    body = f'r"""{node.__doc__}\n"""\ndef __init__(self, {", ".join(listed)}) -> None: ...'
    return f"class {node.__name__}(Node):\n{textwrap.indent(body, '    ')}\n"


def test_the_stubs_are_those_of_the_registry(root):
    path = root / "python/cineflow/nodes.pyi"
    text = HEAD + "".join(stub(getattr(nodes, name)) for name in nodes.__all__)
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", path]
    text = subprocess.run(command, input=text, capture_output=True, text=True, check=True, cwd=root).stdout
    if os.environ.get("CINEFLOW_UPDATE_DOCS"):
        path.write_text(text)
    assert path.read_text() == text


def test_every_documented_node_is_a_class_that_takes_its_own_defaults(root):
    documented = re.findall("^### (.+)", (root / "docs/nodes.md").read_text(), re.MULTILINE)
    assert {name.replace("-", "") for name in documented} == {name.lower() for name in nodes.__all__}
    for name in nodes.__all__:
        known = inspect.signature(getattr(nodes, name)).parameters.values()
        getattr(nodes, name)(**{one.name: one.default for one in known if one.default is not one.empty})
