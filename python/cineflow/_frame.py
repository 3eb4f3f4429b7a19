"""Frames, and their way to and from Rust."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from cineflow import _core, _picture
from cineflow import array as xp
from cineflow._meaning import Quantity, Region, ValueRange
from cineflow._mesh import Mesh

Path: TypeAlias = str | os.PathLike[str]
Cell: TypeAlias = bool | float | str | None


class Kind(enum.StrEnum):
    """What a port carries. An input of the last two takes several kinds."""

    IMAGE = "Image"
    LABELS = "Labels"
    VECTOR_FIELD = "VectorField"
    CHANNEL_DATA = "ChannelData"
    BEAM_DATA = "BeamData"
    TENSOR = "Tensor"
    """An array of up to eight axes that is no picture, such as a network's scores."""
    MEASUREMENTS = "Measurements"
    MESH = "Mesh"
    WAVEFORM = "Waveform"
    """Samples such as an ECG, for inputs only. They come as a table with a row for each."""
    IMAGE_OR_LABELS = "ImageOrLabels"
    ANY_IMAGE = "AnyImage"


# The type of what Rust sends tells its kind, unless it is an image.
_KIND_OF_DATA: dict[type, Kind] = {list: Kind.MEASUREMENTS, _core.Mesh: Kind.MESH}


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


def image_of(data: Any, kind: Kind, like: _core.Spec | None = None) -> _core.Image:
    """A tensor keeps the array's shape, and for other kinds that is read as an image's."""
    dense = pixels(data, kind)._dense
    return _core.Image.tensor(dense) if kind == Kind.TENSOR else _core.Image(dense, like)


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
    """An image, a table of measurements or a `Mesh`, with its number, time and metadata.

    Make one to send an array with its `spacing` and `origin` (millimetres, x first) or its `time` (seconds).
    With an `acquisition`, which is a dict or a JSON file, it is channel data. A table is a list of dicts.
    It may also state its `quantity`, `range`, `regions`, `poses` (4×4 matrices by name) and whether it is
    `valid`, or take all that a `spec` says. What a node's result does not state, it has from the input.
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
        quantity: Quantity | str | None = None,
        range: Sequence[float] | None = None,
        regions: Sequence[Region] | None = None,
        poses: Mapping[str, ArrayLike] | None = None,
        valid: bool | None = None,
        spec: _core.Spec | None = None,
    ) -> None:
        self.index = 0
        """Its number in the stream, from 0."""
        self.epoch = 0
        """How many seeks came before it."""
        self.time = time
        self.metadata = dict(metadata or {})
        if poses or valid is not None:
            self.metadata |= _core.tracking_fields(valid, _matrices(poses or {}))
        self._kind: Kind | None = None
        self._data: _core.Image | _core.Mesh | list[dict[str, Any]]
        if isinstance(data, Mesh):
            self._data, self._kind = data._mesh, Kind.MESH
            return
        if is_table(data):
            self._data = [dict(row) for row in ([data] if isinstance(data, Mapping) else data)]
            self._kind = Kind.MEASUREMENTS
            return
        kind = Kind.TENSOR if spec is not None and spec.is_tensor else Kind.IMAGE
        image = data if isinstance(data, _core.Image) else image_of(data, kind, spec)
        if spec is not None:
            image = image.meaning(spec)
        if acquisition is not None:
            image, self._kind = _acquired(image, acquisition), Kind.CHANNEL_DATA
        given = {
            "spacing": spacing,
            "origin": origin,
            "regions": regions,
            "quantity": quantity,
            "range": range,
        }
        stated: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        self._data = image.meaning(image.spec.replace(**stated)) if stated else image

    @classmethod
    def _received(cls, received: _core.Received) -> Self:
        # This runs for every frame, and Rust's values need none of the checks.
        frame = object.__new__(cls)
        frame._data, frame.index, frame.epoch, frame.time, frame.metadata = received
        frame._kind = _KIND_OF_DATA.get(type(frame._data))
        return frame

    def _lacking(self, wanted: str) -> TypeError:
        held, name = "pixels", "array"
        if isinstance(self._data, list):
            held, name = "measurements", "rows"
        elif isinstance(self._data, _core.Mesh):
            held, name = "a mesh", "mesh"
        return TypeError(f"the frame holds {held}, not {wanted}; use `frame.{name}`")

    @property
    def _has_pixels(self) -> bool:
        return isinstance(self._data, _core.Image)

    @property
    def _image(self) -> _core.Image:
        if not isinstance(self._data, _core.Image):
            raise self._lacking("pixels")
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
    def quantity(self) -> Quantity:
        """What the values are."""
        return self.spec.quantity

    @property
    def range(self) -> ValueRange | None:
        """The values of black and white, or `None` if they are taken from the data."""
        return self.spec.range

    @property
    def regions(self) -> tuple[Region, ...]:
        """The parts of the frame that have scales of their own."""
        return self.spec.regions

    @property
    def valid(self) -> bool:
        """Whether the pixels can be trusted. They can, unless the source has marked the frame."""
        return _core.read_tracking(self.metadata)[0]

    @property
    def poses(self) -> dict[str, NDArray[np.float64] | None]:
        """The 4×4 matrix of each pose, such as `ProbeToTracker`, or `None` if it is not valid."""
        poses = _core.read_tracking(self.metadata)[1]
        return {name: None if matrix is None else np.array(matrix) for name, matrix in poses.items()}

    def pose(self, space: str) -> NDArray[np.float64] | None:
        """The matrix from this frame's pixels (x, y, z, 1) to millimetres in a space such as `Reference`.

        It chains the valid poses, and is `None` if they do not lead there.
        """
        matrix = _core.pose(self._image, self.metadata, space)
        return None if matrix is None else np.array(matrix)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A table's rows, by column name."""
        if not isinstance(self._data, list):
            raise self._lacking("measurements")
        return self._data

    @property
    def mesh(self) -> Mesh:
        """A surface's vertices and faces."""
        if not isinstance(self._data, _core.Mesh):
            raise self._lacking("a mesh")
        return Mesh._of(self._data)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        """An acquisition is left behind."""
        fields = {name: getattr(self, name) for name in ("index", "epoch", "time", "metadata")}
        if isinstance(self._data, list):
            return _restored, (self._data, {}, fields)
        if self._kind == Kind.MESH:
            return _restored, (self.mesh, {}, fields)
        if self.spec.is_tensor:
            return _restored, (self.array, {}, fields, Kind.TENSOR)
        names = ["spacing", "origin", "direction", "orientation", "regions", "range"]
        if self.spacing is None and not self.regions:
            names.append("pixel_aspect")
        if self.quantity not in (Quantity.CHANNELS, Quantity.LINES, Quantity.BEAMFORMED):
            names.append("quantity")
        return _restored, (self.array, {name: getattr(self.spec, name) for name in names}, fields)

    def __repr__(self) -> str:
        if self._kind == Kind.MESH:
            return f"<Frame {self.index}: {self.mesh}>"
        return f"<Frame {self.index}: {self._data if isinstance(self._data, list) else self.spec}>"

    def _repr_png_(self) -> bytes | None:
        is_picture = self._has_pixels and not self.spec.is_tensor
        return _picture.png(self.array, self.spec) if is_picture else None


def kind_of(data: object) -> Kind | None:
    """`None` if the data does not tell."""
    if isinstance(data, Frame):
        return data._kind or (Kind.TENSOR if data.spec.is_tensor else None)
    if isinstance(data, Mesh):
        return Kind.MESH
    if is_table(data):
        return Kind.MEASUREMENTS
    return Kind.LABELS if getattr(data, "dtype", 0) == np.bool_ else None


def _matrices(poses: Mapping[str, ArrayLike]) -> dict[str, list[list[float]]]:
    for name, matrix in poses.items():
        if np.shape(matrix) != (4, 4):
            raise ValueError(f"the pose `{name}` has the shape {np.shape(matrix)}; give a 4×4 matrix")
    return {name: np.asarray(matrix, float).tolist() for name, matrix in poses.items()}


def _restored(data: Any, meaning: dict[str, Any], fields: dict[str, Any], kind: Kind | None = None) -> Frame:
    frame = Frame(data if kind is None else image_of(data, kind))
    if meaning:
        frame._data = frame._image.meaning(frame.spec.replace(**meaning))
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
            value = Frame(
                value if isinstance(value, Mesh) or is_table(value) else image_of(value, self._kind, like)
            )
        metadata = {str(name): str(text) for name, text in value.metadata.items()}
        if not isinstance(value._data, list):
            return value._data, value.time, metadata
        self._columns = list(dict.fromkeys([*self._columns, *(name for row in value.rows for name in row)]))
        rows = [[_cell(name, row.get(name)) for name in self._columns] for row in value.rows]
        return (list(map(str, self._columns)), rows), value.time, metadata
