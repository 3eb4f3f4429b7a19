"""The ways to run a node, a pipeline or a graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import TYPE_CHECKING, Any

from cineflow._build import Build, name_of, settings
from cineflow._frame import Frame, Path
from cineflow._running import Running

if TYPE_CHECKING:
    from cineflow._node import Node

Size = tuple[int, int]


@dataclass(frozen=True)
class Layer:
    """A node's output by its name, as `node` or `node.port`, or else `text`."""

    source: str | None = None
    _: KW_ONLY
    text: str | None = None
    window: float | None = None
    level: float | None = None
    colormap: str | None = None
    opacity: float | None = None
    colors: str | Sequence[str] | None = None
    rendering: str | None = None
    transfer: Sequence[Sequence[float]] | None = None


class View:
    """Layers that the viewer stacks, the lowest first.

    For a volume, `panes` is "all", "planes", "3d", "x", "y" or "z". The `crosshair` starts at a point in
    millimetres, and the 3D pane at an `azimuth` and an `elevation` in degrees.
    """

    def __init__(
        self,
        *layers: Layer | str,
        title: str | None = None,
        background: str | None = None,
        zoom: float | None = None,
        panes: str | None = None,
        crosshair: Sequence[float] | None = None,
        azimuth: float | None = None,
        elevation: float | None = None,
    ) -> None:
        described = [asdict(layer if isinstance(layer, Layer) else Layer(layer)) for layer in layers]
        self._layers = [settings({"from": layer.pop("source"), **layer}) for layer in described]
        of_volumes = {"panes": panes, "crosshair": crosshair, "azimuth": azimuth, "elevation": elevation}
        self._settings = settings({"title": title, "background": background, "zoom": zoom, **of_volumes})


class Runnable:
    """Each of these methods starts afresh, from the first frame."""

    @property
    def _nodes(self) -> Sequence[Node]:
        raise NotImplementedError

    def _add_all(self, build: Build) -> None:
        for node in self._nodes:
            node._add_named(build)

    def _built(
        self, *more: Node, is_watched: bool = False, views: Sequence[View | Layer | str] = ()
    ) -> Build:
        nodes = [*self._nodes, *more]
        is_watched = is_watched or any(node._is_watched for node in nodes)
        build = Build(is_watched, is_written=any(node._is_written for node in nodes))
        self._add_all(build)
        if views:
            whole = [view if isinstance(view, View) else View(view) for view in views]
            build.builder.set_views([(view._settings, view._layers) for view in whole])
        return build

    def __iter__(self) -> Iterator[Frame]:
        return self.stream()

    def stream(
        self, output: object = None, *, paused: bool = False, stay_open: bool = False, fusion: bool = True
    ) -> Running:
        """Starts it, for `for frame in running:`. `output` is a port, a node or its name, or else the last node.

        With `stay_open` the last frame does not end the run, so that you can still seek.
        """
        build = self._built()
        if output is not None:
            build.builder.select(name_of(output, build.nodes))
        build.builder.configure(paused, stay_open, fusion)
        return Running._of(build.builder.stream(), build.nodes)

    def start(self, *, paused: bool = False, stay_open: bool = False, fusion: bool = True) -> Running:
        """Starts it in the background. It needs a sink. Keep the result: dropping it stops the run."""
        build = self._built()
        build.builder.configure(paused, stay_open, fusion)
        return Running._of(build.builder.start(), build.nodes, is_unattended=True)

    def run(self) -> dict[str, Any]:
        """Runs it to its end, and gives the report."""
        return self.start().wait()

    def show(
        self,
        *views: View | Layer | str,
        title: str = "cineflow",
        size: Size | None = None,
        close_at_end: bool = False,
    ) -> dict[str, Any]:
        """Plays it in the viewer, until that is closed."""
        build = self._built(is_watched=True, views=views)
        return Running._of(build.builder.show(title, size, close_at_end), build.nodes).wait()

    def write(self, output: Path, *views: View | Layer | str, size: Size | None = None) -> dict[str, Any]:
        """Writes the last node's frames. With views or a size, it writes what the viewer would draw."""
        from cineflow._sinks import FileWriter

        writer = FileWriter(output)
        build = self._built(writer, views=views)
        if views or size:
            build.builder.render(size)
        writer._add_named(build)
        return Running._of(build.builder.start(), build.nodes).wait()

    def save(self, path: Path, *views: View | Layer | str) -> None:
        """Writes it as a pipeline file. It may have only sources and built-in nodes."""
        self._built(views=views).builder.save(path)
