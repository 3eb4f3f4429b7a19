"""Frames, and their way to and from Rust."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cineflow import _core, _picture
from cineflow import array as xp

Path: TypeAlias = str | os.PathLike[str]
Cell: TypeAlias = bool | float | str | None


class Kind(enum.StrEnum):
    """What a port carries. An input of the last two takes several kinds."""

    IMAGE = "Image"
    LABELS = "Labels"
    VECTOR_FIELD = "VectorField"
    CHANNEL_DATA = "ChannelData"
    BEAM_DATA = "BeamData"
    MEASUREMENTS = "Measurements"
    WAVEFORM = "Waveform"
    """Samples such as an ECG, for inputs only. They come as a table with a row for each."""
    IMAGE_OR_LABELS = "ImageOrLabels"
    ANY_IMAGE = "AnyImage"


def is_table(data: object) -> bool:
    return isinstance(data, Mapping) or (isinstance(data, list) and all(isinstance(r, Mapping) for r in data))


def pixels(data: Any, kind: Kind = Kind.IMAGE) -> xp.ndarray:
    """Complex numbers become two channels, truth values u8, and labels from `argmax` 32 bits."""
    array = xp.asarray(data)
    if array.dtype.kind == "c":
        array = array if array.ndim > 1 else array.reshape(1, -1)
        return xp.stack([array.real, array.imag], -1)
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if kind != Kind.LABELS or array.dtype != np.int64:
        return array
    if isinstance(data, np.ndarray) and not np.array_equal(data.astype(np.int32), data):
        raise ValueError("a label does not fit in 32 bits; number the labels from 1")
    return array.astype(np.int32)


def _cell(column: str, value: Any) -> Cell:
    plain = value.item() if hasattr(value, "item") and np.ndim(value) == 0 else value
    if (
        isinstance(plain, int)
        and plain.bit_length() > 53
        and (plain.bit_length() > 1023 or float(plain) != plain)
    ):
        raise ValueError(f"the column `{column}` holds an integer that a table would round; give it as text")
    if plain is None or isinstance(plain, bool | int | float | str):
        return plain
    raise TypeError(f"the column `{column}` holds a {type(value).__name__}; give a number, text or None")


class Frame:
    """An image or a table of measurements, with its number, time and metadata.

    Make one to send an array with its `spacing` and `origin` (millimetres, x first) or its `time` (seconds).
    With an `acquisition`, which is a dict or a JSON file, it is channel data. A table is a list of dicts.
    Only `Generate` heeds the time; a node's result has that of its input.
    """

    def __init__(
        self,
        data: Any,
        *,
        spacing: Sequence[float] | None = None,
        origin: Sequence[float] | None = None,
        time: float | None = None,
        metadata: Mapping[str, str] | None = None,
        acquisition: Mapping[str, Any] | Path | None = None,
    ) -> None:
        self.index = 0
        """Its number in the stream, from 0."""
        self.epoch = 0
        """How many seeks came before it."""
        self.time = time
        self.metadata = dict(metadata or {})
        self._kind: Kind | None = None
        self._data: _core.Image | list[dict[str, Any]]
        if is_table(data):
            self._data = [dict(row) for row in ([data] if isinstance(data, Mapping) else data)]
            self._kind = Kind.MEASUREMENTS
            return
        image = data if isinstance(data, _core.Image) else _core.Image(pixels(data)._dense, None)
        if acquisition is not None:
            image, self._kind = _acquired(image, acquisition), Kind.CHANNEL_DATA
        place: dict[str, Any] = {
            name: value for name, value in [("spacing", spacing), ("origin", origin)] if value is not None
        }
        self._data = image.placed(image.spec.replace(**place)) if place else image

    @classmethod
    def _received(cls, received: _core.Received) -> Self:
        # This runs for every frame, and Rust's values need none of the checks.
        frame = object.__new__(cls)
        frame._data, frame.index, frame.epoch, frame.time, frame.metadata = received
        frame._kind = Kind.MEASUREMENTS if type(frame._data) is list else None
        return frame

    @property
    def _image(self) -> _core.Image:
        if isinstance(self._data, list):
            raise TypeError("the frame holds measurements, not pixels; use `frame.rows`")
        return self._data

    @property
    def array(self) -> NDArray[Any]:
        """The pixels, without a copy and so read-only. Channels come last, if there are several."""
        return np.asarray(self._image)

    @property
    def device_array(self) -> xp.ndarray:
        """The pixels for `cineflow.array`."""
        return xp.ndarray._of(self._image.array())

    @property
    def spec(self) -> _core.Spec:
        return self._image.spec

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """Millimetres between pixels, x first, or `None` if that is unknown."""
        return self.spec.spacing

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A table's rows, by column name."""
        if not isinstance(self._data, list):
            raise TypeError("the frame holds pixels, not measurements; use `frame.array`")
        return self._data

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        """An acquisition is left behind."""
        fields = {name: getattr(self, name) for name in ("index", "epoch", "time", "metadata")}
        if isinstance(self._data, list):
            return _restored, (self._data, {}, fields)
        place = {name: getattr(self.spec, name) for name in ("spacing", "origin", "direction")}
        return _restored, (self.array, place, fields)

    def __repr__(self) -> str:
        return f"<Frame {self.index}: {self._data if isinstance(self._data, list) else self.spec}>"

    def _repr_png_(self) -> bytes | None:
        return None if isinstance(self._data, list) else _picture.png(self.array, self.spec)


def kind_of(data: object) -> Kind | None:
    """`None` if the data does not tell."""
    if isinstance(data, Frame):
        return data._kind
    if is_table(data):
        return Kind.MEASUREMENTS
    return Kind.LABELS if getattr(data, "dtype", 0) == np.bool_ else None


def _restored(data: Any, place: dict[str, Any], fields: dict[str, Any]) -> Frame:
    frame = Frame(data)
    if place:
        frame._data = frame._image.placed(frame.spec.replace(**place))
    vars(frame).update(fields)
    return frame


def _acquired(samples: _core.Image, acquisition: Mapping[str, Any] | Path) -> _core.Image:
    if isinstance(acquisition, Mapping):
        text = json.dumps(dict(acquisition), default=lambda value: np.asarray(value).tolist())
        return samples.acquired(None, text)
    return samples.acquired(acquisition, "")


class Sender:
    """Converts what the user's code gives for one output."""

    def __init__(self, kind: Kind) -> None:
        if kind == Kind.WAVEFORM:
            raise TypeError("Python cannot send a waveform; send its samples as `Kind.MEASUREMENTS`")
        self._kind = kind
        # A frame with no rows keeps the columns of the one before.
        self._columns: list[str] = []

    def __call__(self, value: Any, like: _core.Spec | None = None) -> _core.Sent | None:
        if value is None:
            return None
        if not isinstance(value, Frame):
            value = Frame(value if is_table(value) else _core.Image(pixels(value, self._kind)._dense, like))
        metadata = {str(name): str(text) for name, text in value.metadata.items()}
        if not isinstance(value._data, list):
            return value._data, value.time, metadata
        self._columns = list(dict.fromkeys([*self._columns, *(name for row in value.rows for name in row)]))
        rows = [[_cell(name, row.get(name)) for name in self._columns] for row in value.rows]
        return (list(map(str, self._columns)), rows), value.time, metadata
