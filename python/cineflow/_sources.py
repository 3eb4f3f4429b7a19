"""Where frames come from."""

from __future__ import annotations

import functools
import os
import pathlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cineflow import _core
from cineflow import array as xp
from cineflow._build import Build, Selection, settings, text
from cineflow._frame import Kind, Path, Sender, kind_of
from cineflow._node import Node, PortInfo


class Source(Node):
    """Plays a file, a folder, a `DICOMDIR`, a pattern with `#`, `igtl://HOST:PORT`, `camera:DEVICE` or `simulated:heart`.

    Without `fps`, a recording plays at its own rate in a window, and else as fast as it can. `frames` ends it
    early. `slices` plays a volume slice by slice, and `volume` takes the frames as the slices of one.
    `series` picks one of a DICOM export, counted from 1, and `dataset` one of a file's arrays by its name.
    Other keyword arguments are the source's own parameters.
    A second output has a name such as `source.ecg`; `lead` picks one of a stored ECG's, counted from 1.

    `rate` states how many frames were acquired in a second, in place of any recorded times.
    It does not slow the run.
    """

    _is_source = True

    def __init__(
        self,
        input: Path,
        *,
        loop: bool = False,
        rate: float | None = None,
        fps: float | None = None,
        frames: int | None = None,
        slices: bool = False,
        volume: bool = False,
        series: int | None = None,
        dataset: str | None = None,
        lead: int | None = None,
        **parameters: Any,
    ) -> None:
        self._input, self._playing = os.fspath(input), (fps, loop, frames, slices, volume)
        self._rate, self._settings = rate, settings(parameters)
        if lead is not None and not 1 <= lead < 2**32:
            raise ValueError(f"`lead` cannot be {lead}; they count from 1")
        self._selection, self._lead = Selection(series, dataset), lead

    @property
    def _outputs(self) -> Sequence[PortInfo]:
        ports = _core.outputs_of_source(self._input)
        if ports is None:
            # Whether a file has an ECG shows only when it is opened.
            return [*super()._outputs, PortInfo("ecg", Kind.WAVEFORM)]
        return [PortInfo(*port) for port in ports]

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        playing = self._selection.applied(build.playing(*self._playing, _core.is_link(self._input)))
        build.builder.source(
            name, self._input, playing.at_rate(self._rate).with_lead(self._lead), self._settings
        )


class PipelineFile(Node):
    """The nodes and views of a TOML or `.fpl` file. Keyword arguments set its variables."""

    _is_source = True

    def __init__(self, path: Path, /, **variables: Any) -> None:
        self._path = pathlib.Path(path).absolute()
        self._text = self._path.read_text("utf-8")
        self._variables = [(name, text(value)) for name, value in settings(variables)]

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        if build.nodes:
            raise ValueError(f"`{self._path}` brings its own source; put it first")
        build.builder.load(self._path, self._text, self._variables, build.playing(None, None))


class Generate(Node):
    """Sends arrays or `Frame`s from a stack, a list, an iterable, or a function of the frame's number.

    A function ends the stream with `None`. Only a stack or a list can loop and seek, and an iterator
    serves one run. Without `kind`, a stack's or a list's first frame tells it, and others send images.
    `rate` and `fps` are as in `Source`.
    """

    _is_source = True

    def __init__(
        self,
        frames: Iterable[Any] | Callable[[int], Any],
        *,
        kind: Kind | None = None,
        loop: bool = False,
        rate: float | None = None,
        fps: float | None = None,
    ) -> None:
        if not (callable(frames) or isinstance(frames, Iterable)) or isinstance(frames, str):
            raise TypeError(
                f"frames cannot come from a {type(frames).__name__}; give arrays, or use `Source`"
            )
        are_pictures = kind != Kind.TENSOR
        if isinstance(frames, np.ndarray | xp.ndarray) and frames.ndim < (3 if are_pictures else 1):
            raise ValueError(
                f"an array of shape {frames.shape} is no stack of frames; for one frame, give `[array]`"
            )
        if isinstance(frames, np.ndarray | xp.ndarray) and are_pictures and _is_color_image(frames):
            raise ValueError(
                f"an array of shape {frames.shape} may be one color image; for that give `[array]`, "
                "and for a stack of narrow frames `list(array)`"
            )
        self._frames, self._playing, self._rate = frames, (fps, loop), rate
        self._kind = None if kind is None else Kind(kind)

    def _add(self, build: Build, name: str, feeds: list[tuple[str, str]]) -> None:
        frames, kind, length = self._frames, self._kind, None
        make: Callable[[int], Any]
        if isinstance(frames, Sequence | np.ndarray | xp.ndarray):
            make, length = lambda index: _item(frames[index], index), len(frames)
            kind = kind or (kind_of(frames[0]) if length else None)
        elif self._playing[1]:
            raise ValueError("frames of unknown number cannot loop; give a list or a stack of them")
        elif isinstance(frames, Iterable):
            make = functools.partial(_next_of, iter(frames))
        else:
            make = frames
        send = Sender(kind := kind or Kind.IMAGE)
        playing = build.playing(*self._playing).at_rate(self._rate)
        build.builder.generate(name, lambda index: send(make(index)), kind, length, playing)


def _is_color_image(array: NDArray[Any] | xp.ndarray) -> bool:
    return array.ndim == 3 and array.shape[2] in (3, 4) and array.shape[1] > 4 and array.dtype.kind != "c"


def _next_of(frames: Iterator[Any], index: int) -> Any:
    for frame in frames:
        return _item(frame, index)
    return None


def _item(frame: Any, index: int) -> Any:
    """`None` would end the stream, and hide the frames after it."""
    if frame is None:
        raise TypeError(f"frame {index} is None; give an array or a `Frame`")
    return frame
