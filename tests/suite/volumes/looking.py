"""References for `reslice` and `render-volume`. They work in millimetres, and skip nothing.

A volume's `space` is the 3x4 matrix that takes a voxel's x, y and z to millimetres.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

GRID_SPACE = np.eye(3, 4)


def blobs(*shape):
    """Smooth bytes, of which about half are 0."""
    field = ndimage.gaussian_filter(np.random.default_rng(shape).normal(size=shape), 2)
    return np.clip(field / field.max() * 300, 0, 255).astype("u1")


def unit_vector(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def in_voxels(space, points):
    return (points - space[:, 3]) @ np.linalg.inv(space[:, :3]).T


def middle_of(volume, space):
    return space @ [*((np.array(volume.shape[2::-1]) - 1) / 2), 1]


def at_voxels(volume, voxels, order=1, mode="nearest", cval=0):
    indices = np.moveaxis(voxels[..., ::-1], -1, 0)
    return ndimage.map_coordinates(volume.astype(float), indices, order=order, mode=mode, cval=cval)


def plane_of(center, right, down, shape):
    rows, columns = (np.arange(side) - (side - 1) / 2 for side in shape)
    return center + rows[:, None, None] * down + columns[None, :, None] * right


def resliced(volume, space, point, normal, right, spacing, shape, order=1, mode="grid-constant", cval=0):
    normal = unit_vector(normal)
    right = unit_vector(right - np.dot(right, normal) * normal)
    points = plane_of(np.array(point), spacing * right, spacing * np.cross(normal, right), shape)
    return at_voxels(volume, in_voxels(space, points), order, mode, cval)


def camera_rays(volume, space, shape, azimuth, elevation, zoom, perspective):
    """Each ray's point at the depth of the volume's middle, its way for each millimetre of depth, and the axes."""
    turn = Rotation.from_euler("ZX", [azimuth, -elevation], degrees=True)
    axes = turn.apply([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    center, extent = middle_of(volume, space), np.array(volume.shape[::-1])
    radius = max(np.linalg.norm(space[:, :3] @ ((np.array(c) - 0.5) * extent)) for c in np.ndindex(2, 2, 2))
    pixel = 2 * radius / min(shape) / zoom
    starts = plane_of(center, pixel * axes[0], pixel * axes[1], shape)
    return starts, axes[2] + (starts - center) * np.tan(np.radians(perspective / 2)) / radius, axes


def depths_within(volume, space, starts, ways, clip):
    """The first and last depth of each ray's part that lies in the volume and is not cut away."""
    first, slope = in_voxels(space, starts), ways @ np.linalg.inv(space[:, :3]).T
    with np.errstate(divide="ignore"):
        walls = np.stack([(-0.5 - first) / slope, (np.array(volume.shape[::-1]) - 0.5 - first) / slope])
    near, far = walls.min(0).max(-1), walls.max(0).min(-1)
    if clip is not None:
        rise = ways @ clip
        cut = (middle_of(volume, space) - starts) @ clip / rise
        near, far = (
            np.where(rise < 0, np.maximum(near, cut), near),
            np.where(rise > 0, np.minimum(far, cut), far),
        )
    return np.where(near < far, near, 0), np.where(near < far, far, 0)


def shaded(volume, space, voxels, color, away, flat):
    voxels = np.clip(voxels, 0, np.array(volume.shape[::-1]) - 1)
    gradient = np.stack(
        [at_voxels(volume, voxels + e) - at_voxels(volume, voxels - e) for e in np.eye(3)], -1
    )
    normal = gradient @ np.linalg.inv(space[:, :3])
    facing = (abs(normal @ away) / np.maximum(np.linalg.norm(normal, axis=-1), 1e-30))[..., None]
    lit = color * (0.3 + 0.7 * facing) + 0.2 * facing**16
    return color + (lit - color) * np.minimum(np.linalg.norm(gradient, axis=-1, keepdims=True) / flat, 1)


def rendered(
    volume,
    space,
    shape,
    transfer,
    mode="blend",
    *,
    azimuth=30,
    elevation=20,
    zoom=1,
    perspective=0,
    clip=None,
    step=0.5,
    shading=True,
):
    """RGB from 0 to 255."""
    starts, ways, axes = camera_rays(volume, space, shape, azimuth, elevation, zoom, perspective)
    near, far = depths_within(volume, space, starts, ways, clip)
    stride = step / np.linalg.norm(ways @ np.linalg.inv(space[:, :3]).T, axis=-1)
    count = int(((far - near) / stride).max()) + 1
    walls = np.minimum(near + np.arange(count + 1)[:, None, None] * stride, far)
    lengths = np.diff(walls, axis=0) * np.linalg.norm(ways, axis=-1)
    voxels = in_voxels(space, starts + (walls[1:] + walls[:-1])[..., None] / 2 * ways)
    values, transfer = at_voxels(volume, voxels), np.array(transfer, float)

    def look(values):
        parts = np.stack([np.interp(values, transfer[:, 0], part) for part in transfer.T[1:]], -1)
        return parts[..., :3], parts[..., 3]

    if mode == "maximum":
        color, opacity = look(np.where(lengths > 0, values, -np.inf).max(0))
        return 255 * color * opacity[..., None]
    color, opacity = look(values)
    passed = (1 - opacity) ** (lengths / np.linalg.norm(space[:, :3], axis=0).min())
    cover = np.cumprod(np.concatenate([np.ones((1, *shape)), passed[:-1]]), 0) * (1 - passed)
    if shading:
        color = shaded(volume, space, voxels, color, axes[2], 0.01 * np.ptp(transfer[:, 0]))
    return np.minimum(255 * (color * cover[..., None]).sum(0), 255)
