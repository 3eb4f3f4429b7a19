"""Surfaces of triangles."""

from __future__ import annotations

import os
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cineflow import _core


def _rows(name: str, values: ArrayLike, kinds: str, wanted: str) -> NDArray[Any]:
    rows = np.asarray(values)
    if rows.size == 0:
        return np.zeros((0, 3), np.uint32)
    if rows.ndim != 2 or rows.shape[1] != 3 or rows.dtype.kind not in kinds:
        raise ValueError(f"`{name}` is {rows.dtype} of shape {rows.shape}; give rows of three {wanted}")
    return rows


class Mesh:
    """A surface of triangles that share their vertices, as `nodes.Surface` gives it.

    `vertices` has a row of x, y and z for each, in the volume's space. `faces` has a row of three vertices' numbers
    for each triangle, counterclockwise as seen from outside. The `unit` is `"voxel"` if the volume had no spacing.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, *, unit: Literal["mm", "voxel"] = "mm") -> None:
        if unit not in ("mm", "voxel"):
            raise ValueError(f'`unit` cannot be {unit!r}; give "mm" or "voxel"')
        points = _rows("vertices", vertices, "iuf", "coordinates")
        corners = _rows("faces", faces, "iu", "whole numbers")
        if corners.size and not 0 <= corners.min() <= corners.max() < len(points):
            raise ValueError(
                f"`faces` runs from {corners.min()} to {corners.max()}, but there are {len(points)} vertices; "
                "count them from 0"
            )
        self._mesh = _core.Mesh(points.astype("f4").tobytes(), corners.astype("u4").tobytes(), unit == "mm")

    @classmethod
    def _of(cls, mesh: _core.Mesh) -> Self:
        this = object.__new__(cls)
        this._mesh = mesh
        return this

    @property
    def vertices(self) -> NDArray[np.float32]:
        """Each vertex's x, y and z, without a copy and so read-only."""
        return np.asarray(self._mesh.vertices())

    @property
    def faces(self) -> NDArray[np.uint32]:
        """The numbers of each triangle's vertices, without a copy and so read-only."""
        return np.asarray(self._mesh.faces())

    @property
    def unit(self) -> Literal["mm", "voxel"]:
        """What the coordinates count. In voxels, they are the volume's column, row and slice."""
        return "mm" if self._mesh.is_in_millimetres else "voxel"

    @property
    def area(self) -> float:
        """The area of all triangles, in the square of `unit`."""
        return self._mesh.area()

    @property
    def volume(self) -> float | None:
        """The volume inside, in the cube of `unit`, or `None` if the mesh is open."""
        return self._mesh.volume()

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes it as `.stl` or `.ply`."""
        from cineflow._sources import Generate

        Generate([self]).write(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.vertices, self.faces, self.unit)

    def __repr__(self) -> str:
        unit = "mm" if self._mesh.is_in_millimetres else "voxels"
        return f"<Mesh of {len(self.vertices)} vertices and {len(self.faces)} faces, in {unit}>"


def _restored(vertices: ArrayLike, faces: ArrayLike, unit: Literal["mm", "voxel"]) -> Mesh:
    return Mesh(vertices, faces, unit=unit)
