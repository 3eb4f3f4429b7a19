"""Where frames go."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cineflow import _core
from cineflow._build import Build
from cineflow._frame import Path
from cineflow._node import Node


class FileWriter(Node):
    """Writes what `-o` can: images, video, meshes, tables as `.csv` or `.jsonl`, or `igtl://HOST:PORT`.

    Metadata that could identify a person is left out, but for the names in `keep_fields`.
    """

    _is_written = True

    def __init__(
        self,
        output: Path,
        *,
        compress: bool = False,
        keep_patient_fields: bool = False,
        keep_fields: Iterable[str] = (),
    ) -> None:
        fields = [keep_fields] if isinstance(keep_fields, str) else list(keep_fields)
        self._output, self._options = os.fspath(output), (compress, (keep_patient_fields, fields))
        self._is_watched = _core.is_link(self._output)

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        build.builder.writer(name, feeds, self._output, *self._options)


class Window(Node):
    """A plain window. For the viewer with its controls, use `show`."""

    _is_watched = True

    def __init__(
        self,
        title: str = "cineflow",
        *,
        background: str = "black",
        size: tuple[int, int] | None = None,
        close_at_end: bool = False,
    ) -> None:
        self._look, self._close_at_end = (title, background, size), close_at_end

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        build.builder.window(name, feeds, self._look, self._close_at_end)
