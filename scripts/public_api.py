"""Lists the public Rust items, Python signatures and command-line flags, and compares them with a snapshot.

It reads `cargo doc`'s pages. After a release, lines may only be added: run it with `--update`.
"""

import difflib
import html
import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cineflow.ray

ROOT = Path(__file__).parent.parent
# Their pages go on with what is another crate's.
ALIASES = ("Complex", "f16", "Result")
SNAPSHOT = ROOT / "tests/released/api.txt"


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<summary.*?</summary>|<[^>]+>", "", markup.replace("<div", " <div")))
    return " ".join(text.replace("ⓘ", "").split())


def rust() -> Iterator[str]:
    pages = ROOT / "target/doc/cineflow"
    for page in pages.rglob("*.*.html"):
        name = "::".join([*page.relative_to(pages).parent.parts, page.name.split(".")[1]])
        own = re.split(
            'id="(?:synthetic-implementations|deref-methods|implementors|foreign-impls)', page.read_text()
        )[0]
        if name in ALIASES:
            own = own.partition("</pre>")[0] + "</pre>"
        items, _, traits = own.partition('id="trait-implementations"')
        found = re.findall('<pre class="rust item-decl">(.*?)</pre>', items, re.DOTALL)
        found += re.findall('<h4 class="code-header">(pub .*?)</h4>', items, re.DOTALL)
        found += re.findall('<h3 class="code-header">(.*?)</h3>', traits, re.DOTALL)
        yield from (f"rust {name}: {plain(markup)}" for markup in found)


def described(name: str, item: Any) -> Iterator[str]:
    if inspect.ismodule(item):
        for member in item.__all__:
            yield from described(f"{name}.{member}", getattr(item, member))
        return
    is_ours = getattr(item, "__module__", "").startswith("cineflow") and callable(item)
    try:
        known = inspect.signature(item).parameters.values() if is_ours else []
    except ValueError:
        known = []
    bare = inspect.Signature([one.replace(annotation=one.empty) for one in known])
    yield f"python {name}{bare if is_ours else ''}"
    if is_ours and inspect.isclass(item) and item.__module__ != "cineflow.nodes":
        for member in dir(item):
            if not member.startswith("_") and not hasattr(str, member):
                yield from described(f"{name}.{member}", getattr(item, member))


def command(*words: str) -> Iterator[str]:
    text = subprocess.check_output([sys.executable, "-m", "cineflow", *words, "--help"], text=True)
    flags = re.findall(r"^ {2,6}((?:-\w, )?--[\w-]+)", text, re.MULTILINE)
    yield from (" ".join(["shell cineflow", *words, flag]) for flag in flags)
    for word in re.findall(r"^  (\w+)", text.partition("Commands:")[2].partition("\n\n")[0], re.MULTILINE):
        yield from command(*words, word) if word != "help" else ()


lines = sorted(
    {*rust(), *described("cineflow", cineflow), *described("cineflow.ray", cineflow.ray), *command()}
)
if "--update" in sys.argv:
    SNAPSHOT.write_text("".join(f"{line}\n" for line in lines))
if changes := list(difflib.unified_diff(SNAPSHOT.read_text().splitlines(), lines, n=0, lineterm="")):
    sys.exit("\n".join([*changes, "The public surface has changed; see the top of scripts/public_api.py."]))
