"""Tracked sweeps, and volumes made of them one pixel and one hole at a time."""

import itertools
import math

import numpy as np
from scipy.spatial.transform import Rotation

STICKS = [
    (1, 0, 0),
    (0, 1, 0),
    (0, 0, 1),
    (1, 1, 0),
    (1, 0, 1),
    (0, 1, 1),
    (1, -1, 0),
    (1, 0, -1),
    (0, 1, -1),
]
STICKS += [(1, 1, 1), (-1, 1, 1), (1, -1, 1), (-1, -1, 1)]
CALIBRATION = np.array([[0, 0.21, 0, -3], [-0.19, 0.01, 0, 4], [0.02, 0, 0.2, 1], [0, 0, 0, 1]])


def rigid(degrees, shift):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix(), shift
    return matrix


def text(matrix):
    return " ".join(map(repr, np.ravel(matrix).tolist()))


def write_sweep(path, frames, fields, orientation="MF"):
    """`fields` has a dict for each frame, of matrices by the names of their poses and of text."""
    kind = {"u1": "UCHAR", "u2": "USHORT", "i2": "SHORT", "f4": "FLOAT"}[frames.dtype.str[1:]]
    lines = ["ObjectType = Image", "NDims = 3", "DimSize = {2} {1} {0}".format(*frames.shape)]
    lines += ["Kinds = domain domain list", f"UltrasoundImageOrientation = {orientation}"]
    for index, own in enumerate(fields):
        lines.append(f"Seq_Frame{index:04}_Timestamp = {index / 20}")
        for name, value in own.items():
            line = f"{name} = {value}" if isinstance(value, str) else f"{name}Transform = {text(value)}"
            lines.append(f"Seq_Frame{index:04}_{line}")
    lines += [f"ElementType = MET_{kind}", "ElementDataFile = LOCAL", ""]
    with open(path, "wb") as file:
        file.write("\n".join(lines).encode() + frames.tobytes())


def tracked(poses):
    """The fields of a probe with CALIBRATION, whose reference moves too."""
    references = [rigid([20, 5 * k, -40], [100 + k, 50, -30]) for k in range(len(poses))]
    return [
        {"ProbeToTracker": reference @ pose @ np.linalg.inv(CALIBRATION), "ReferenceToTracker": reference}
        for pose, reference in zip(poses, references, strict=True)
    ]


def write_config(path, attributes, elements=()):
    filling = "".join(f"<HoleFillingElement {element}/>" for element in elements)
    with open(path, "w") as file:
        file.write(
            f'<PlusConfiguration><CoordinateDefinitions><Transform From="Image" To="Probe" Matrix="{text(CALIBRATION)}"/>'
            f'</CoordinateDefinitions><VolumeReconstruction FillHoles="{"ON" if elements else "OFF"}" {attributes}>'
            f"<HoleFilling>{filling}</HoleFilling></VolumeReconstruction></PlusConfiguration>"
        )


def noisy_sweep(dtype, tilt=(35, 25, 10), count=5, step=0.9):
    """Frames of 23 by 17 pixels, so that rows start anywhere in a quad, and their poses."""
    random = np.random.default_rng(5)
    frames = random.integers(1, 250, (count, 17, 23)) * {"u2": 260, "f4": -0.37}.get(dtype, 1)
    scale = np.diag([0.2, 0.23, 0.2, 1])
    turns = [np.add(tilt, random.normal(0, 3, 3)) for _ in frames]
    poses = [
        rigid(turn, [7, -3, 11]) @ rigid([0, 0, 0], [0, 0, step * k]) @ scale for k, turn in enumerate(turns)
    ]
    return frames.astype(dtype), poses


def sphere_sweep():
    """A tilted, uneven sweep over a sphere of 8 mm around (3, 14, -2)."""
    random, frames, poses = np.random.default_rng(2), [], []
    y, x = np.mgrid[:100, :112]
    for depth in np.cumsum(random.uniform(0.2, 0.9, 48)) - 13:
        turn = np.add([20, -15, 8], [depth / 2, 0, 0] + random.normal(0, 0.5, 3))
        pose = rigid(turn, [3, 14, -2]) @ rigid([0, 0, 0], [-14, -12, depth]) @ np.diag([0.25, 0.25, 0.25, 1])
        places = np.stack([x, y], -1) @ pose[:3, :2].T + pose[:3, 3]
        frames.append(np.where(np.linalg.norm(places - [3, 14, -2], axis=-1) < 8, 200, 0))
        poses.append(pose)
    return np.array(frames, "u1"), poses


def check_sphere(path, level):
    """SimpleITK, and for NIfTI nibabel too, finds its volume within 2% and its centre within half a voxel."""
    import nibabel
    import SimpleITK

    image = SimpleITK.ReadImage(path)
    inside = np.argwhere(SimpleITK.GetArrayFromImage(image) > level)[:, ::-1]
    centres = [image.TransformContinuousIndexToPhysicalPoint(inside.mean(0).tolist())]
    if path.endswith(".nii"):
        other = nibabel.load(path)
        centres.append(
            (other.affine @ [*np.argwhere(other.get_fdata() > level).mean(0), 1])[:3] * [-1, -1, 1]
        )
    assert image.GetDimension() == 3 and np.allclose(image.GetSpacing(), 0.5)
    share = len(inside) * 0.5**3 / (4 / 3 * math.pi * 8**3)
    assert abs(share - 1) < 0.02, share
    assert all(math.dist(centre, [3, 14, -2]) < 0.25 for centre in centres), centres


def box(poses, first, last, spacing):
    """The origin and the size of the volume around a rectangle of pixels."""
    corners = [
        pose[:3] @ [x, y, 0, 1] for pose in poses for x in (first[0], last[0]) for y in (first[1], last[1])
    ]
    return np.min(corners, 0), np.floor(np.ptp(corners, axis=0) / spacing + 0.5).astype(int) + 1


def in_fan(x, y, origin, angles, radii, margin):
    across, down = x - origin[0], y - origin[1]
    left, right = np.tan(np.radians(angles)) * down
    half = lambda radius: math.sqrt(radius**2 - down**2) - margin if radius >= abs(down) else -1
    return left + margin <= across <= right - margin and half(radii[0]) < abs(across) <= half(radii[1])


def shares(place, is_linear):
    if not is_linear:
        return [(np.floor(place + 0.5).astype(int), 1)]
    corners = [np.floor(place).astype(int) + corner for corner in np.ndindex(2, 2, 2)]
    return [(corner, share) for corner in corners if (share := np.prod(1 - abs(place - corner))) > 0]


def inserted(
    frames, poses, spacing, linear=False, rule="mean", plus=False, clip=None, weight=lambda x, y, v: 1
):
    """Each voxel's value and weight, by x, y and z. With `plus`, a mean is rounded after each pixel."""
    first, last = clip or ((0, 0), (frames.shape[2] - 1, frames.shape[1] - 1))
    origin, size = box(poses, first, last, spacing)
    values, weights = np.zeros(size), np.zeros(size)
    for frame, pose in zip(frames.astype(float), poses, strict=True):
        for y, x in itertools.product(range(first[1], last[1] + 1), range(first[0], last[0] + 1)):
            value, around = frame[y, x], shares((pose[:3] @ [x, y, 0, 1] - origin) / spacing, linear)
            within = [(tuple(at), share) for at, share in around if (at >= 0).all() and (at < size).all()]
            if not weight(x, y, value) or (plus and len(within) < len(around)):
                continue
            for at, share in within:
                share *= 256 * weight(x, y, value)
                if rule == "mean":
                    total = weights[at] + share
                    mean = (values[at] * weights[at] + value * share) / total
                    values[at] = math.floor(mean + 0.5 * linear + 1e-9) if plus else mean
                    weights[at] = math.floor(total + 0.5) if plus else total
                elif share >= 32 and (rule == "latest" or value > values[at] or not weights[at]):
                    values[at], weights[at] = value, share
    return values, weights


def by_sticks(longest, wanted, plus=False):
    def fill(values, weights, at):
        def end(step):
            places = [tuple(at + count * step) for count in range(1, longest)]
            inside = itertools.takewhile(lambda p: min(p) >= 0 and np.less(p, values.shape).all(), places)
            return next(((count, values[p]) for count, p in enumerate(inside, 1) if weights[p]), (longest, 0))

        sticks = []
        for step in np.array(STICKS):
            (ahead, first), (behind, second) = end(step), end(-step)
            if ahead + behind + 1 <= longest:
                value = (first * (behind + plus) + second * ahead) / (ahead + behind + plus)
                sticks.append(
                    ((ahead + behind + 1) * math.hypot(*step), int(value + 1e-9) if plus else value)
                )
        if sticks:
            limit = sorted(length for length, _ in sticks)[:wanted][-1]
            lengths, ends = np.array([stick for stick in sticks if stick[0] <= limit]).T
            return np.average(ends, weights=1 / lengths)
        return None

    return fill


def by_cube(size, share, weigh=None):
    """`weigh` takes a distance and a voxel's weight. Without it, the nearest voxels count alike."""

    def fill(values, weights, at):
        for radius in [size // 2] if weigh else range(1, size // 2 + 1):
            start = np.maximum(at - radius, 0)
            known = np.argwhere(weights[tuple(map(slice, start, at + radius + 1))]) + start
            if len(known):
                distances, places = np.linalg.norm(known - at, axis=1), tuple(known.T)
                mean = np.average(values[places], weights=weigh and weigh(distances, weights[places]))
                return mean if len(known) / size**3 > share else None
        return None

    return fill


def filled(volume, *fills, plus=False):
    """The values by z, y and x, with each hole filled by the first of the `fills` that can."""
    values, weights = volume
    result = values.copy()
    for at in np.argwhere(weights == 0) if fills else []:
        found = next((value for fill in fills if (value := fill(values, weights, at)) is not None), 0)
        result[tuple(at)] = int(found + 1e-9) if plus else found
    return result.T


def check_volume(path, expected, tolerance, origin=None):
    """A pixel within a millionth of a voxel's edge may fall to either side, so one voxel in 500 may differ."""
    import SimpleITK

    image = SimpleITK.ReadImage(path)
    actual = SimpleITK.GetArrayFromImage(image).astype(float)
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    assert origin is None or np.allclose(image.GetOrigin(), origin), image.GetOrigin()
    wrong = abs(actual - expected) > tolerance
    assert wrong.sum() <= np.count_nonzero(expected) / 500, (
        wrong.sum(),
        actual[wrong][:9],
        expected[wrong][:9],
    )


def difference_from_plus(path, theirs):
    """The mean difference over the voxels that either has filled, once both are seen to lie in one place."""
    import SimpleITK

    images = [SimpleITK.ReadImage(name) for name in (path, theirs)]
    assert images[0].GetSize() == images[1].GetSize() and images[0].GetSpacing() == images[1].GetSpacing()
    assert np.allclose(images[0].GetOrigin(), images[1].GetOrigin(), rtol=0, atol=1e-3)
    ours, plus = (SimpleITK.GetArrayFromImage(image).astype(float) for image in images)
    return abs(ours - plus)[(ours > 0) | (plus > 0)].mean()
