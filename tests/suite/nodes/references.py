"""Inputs and expected values for the nodes: other libraries where they have the operation, else plain loops."""

import itertools

import cv2
import numpy as np
from scipy import ndimage
from skimage import exposure, filters, measure, morphology, segmentation

__all__ = ["cv2", "exposure", "filters", "measure", "morphology", "ndimage", "segmentation"]


def black_and_white(a):
    return (0, 1) if a.dtype.kind == "f" else (np.iinfo(a.dtype).min, np.iinfo(a.dtype).max)


def unit(a):
    """From 0 at black to 1 at white."""
    black, white = black_and_white(a)
    return (a.astype(float) - black) / (white - black)


def stored(levels, like):
    black, white = black_and_white(like)
    return black + levels * (white - black)


def picture(dtype, *shape, seed=0):
    """Blobs under noise, from black to white."""
    rng = np.random.default_rng([seed, *shape])
    levels = np.clip(0.5 + 2 * ndimage.gaussian_filter(rng.normal(size=shape), 2, mode="wrap"), 0.1, 0.9)
    return stored(levels + rng.uniform(-0.1, 0.1, shape), np.zeros(0, dtype)).astype(dtype)


def regions(dtype, count, *shape):
    """Patches of `count` labels on a background, with specks."""
    return np.maximum(picture("f8", *shape) * 2 * count - count + 1.2, 0).astype(dtype)


def heart(folder, frames):
    read = [np.fromfile(f"{folder}/cine/US-2D_{i}.raw", "u1").reshape(348, 320) for i in np.ravel(frames)]
    return np.reshape(read, np.shape(frames) + (348, 320))


def is_color(a):
    return a.ndim == 4 or (a.ndim == 3 and a.shape[-1] <= 4)


def channels(function, a):
    if is_color(a):
        return np.stack([function(a[..., channel]) for channel in range(a.shape[-1])], -1)
    return function(a)


def planes(function, a):
    return channels(lambda b: np.stack([function(plane) for plane in b]) if b.ndim == 3 else function(b), a)


def floats(function, a, *arguments, mode="nearest", **options):
    """An `ndimage` filter over all spatial axes."""
    return channels(lambda b: function(b.astype(float), *arguments, mode=mode, **options), a)


def flat(function, a, *arguments, mode="nearest", **options):
    """An `ndimage` filter within each slice."""
    return planes(lambda b: function(b.astype(float), *arguments, mode=mode, **options), a)


def keeping_alpha(result, a):
    return np.where(np.arange(4) == 3, a, result) if is_color(a) and a.shape[-1] == 4 else result


def luma(a):
    if not is_color(a):
        return a
    return a[..., 0] if a.shape[-1] < 3 else a[..., :3] @ [0.299, 0.587, 0.114]


def enhanced(a, reject):
    x = 2 * unit(a) - 1
    gray = np.round(255 * (1.2 * x / (0.8 + 0.4 * abs(x)) + 1) / 2)[..., None]
    return np.where((unit(a)[..., None] * 255 >= reject - 1e-9) & (gray > 0), gray + [0, -1, 4], 0)


def levels(a):
    return (a.astype(float) - a.min()) / max(float(a.max()) - a.min(), 1e-30) * 256


def equalized(a):
    counts = np.bincount(np.minimum(levels(a), 255).astype(int).ravel(), minlength=256)
    return stored(np.interp(levels(a), np.arange(257), np.append(0, counts.cumsum()) / a.size), a)


def relit(function, a):
    gray = np.round(luma(a)).astype("u1")
    return a + (function(gray).astype(float) - gray)[..., None]


def otsu(a):
    bins = a if a.dtype == "u1" else np.minimum(levels(a), 255).astype("u1")
    return bins > filters.threshold_otsu(bins.ravel())


def shifted(a, reach, mode="edge"):
    """Each offset in a square, with the image as seen from there."""
    padded = np.pad(a, reach, mode)
    for y, x in itertools.product(range(2 * reach + 1), repeat=2):
        yield y - reach, x - reach, padded[y : y + a.shape[0], x : x + a.shape[1]]


def laplacian_of_gaussian(a, sigma):
    """SciPy's, less what its weights give for a flat image."""
    bias = floats(ndimage.gaussian_laplace, np.ones_like(a), sigma)
    return floats(ndimage.gaussian_laplace, a, sigma) - bias * floats(ndimage.gaussian_filter, a, sigma)


def gradient(a, sobel):
    def along(axis):
        if sobel:
            return ndimage.sobel(a.astype(float), axis, mode="nearest") / (2 * 4 ** (a.ndim - 1))
        return ndimage.correlate1d(a.astype(float), [-0.5, 0, 0.5], axis, mode="nearest")

    return np.stack([along(axis) for axis in reversed(range(a.ndim))], -1)


def bilateral(a, sigma, sigma_value, radius):
    a, total, weights = a.astype(float), 0, 0
    for y, x, other in shifted(a, radius):
        if x * x + y * y <= radius * radius:
            weight = np.exp(-(x * x + y * y) / (2 * sigma**2) - (other - a) ** 2 / (2 * sigma_value**2))
            total, weights = total + weight * other, weights + weight
    return total / weights


def non_local_means(a, patch, window, h, mode="edge"):
    margin = patch // 2 + window // 2
    padded, total, weights = np.pad(unit(a), margin, mode), 0, 0
    for _, _, other in shifted(padded, window // 2):
        weight = np.exp(-ndimage.uniform_filter((other - padded) ** 2, patch) * patch**2 / (2 * h * h))
        total, weights = total + weight * other, weights + weight
    return stored((total / weights)[margin : margin + a.shape[0], margin : margin + a.shape[1]], a)


def srad(a, iterations, speckle, step):
    """Equations 57 to 62 of Yu and Acton (2002)."""
    image = unit(a) + 1 / 255
    for iteration in range(iterations):
        around = {(y, x): other - image for y, x, other in shifted(image, 1) if abs(x) + abs(y) == 1}
        slope, curve = sum(d**2 for d in around.values()) / image**2, sum(around.values()) / image
        q = (slope / 2 - curve**2 / 16) / (1 + curve / 4) ** 2
        q0 = (speckle * np.exp(-iteration * step / 6)) ** 2
        c = np.clip(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0, 1)
        beside = {(y, x): other for y, x, other in shifted(c, 1)}
        flow = sum(d * (beside[offset] if sum(offset) > 0 else c) for offset, d in around.items())
        image = image + step / 4 * flow
    return stored(image - 1 / 255, a)


def spatial(a):
    return a.shape[: a.ndim - is_color(a)]


def regridded(a, shape, kind, steps=None):
    """A matrix of weights along each axis."""
    result = a.astype(float)
    for axis, (old, new) in enumerate(zip(spatial(a), shape, strict=True)):
        step = steps[axis] if steps else old / new
        start, pixel = np.arange(new)[:, None] * step, np.arange(-8, old + 8 + int(step))
        d = abs(start + step / 2 - 0.5 - pixel)
        weights = {
            "nearest": np.floor(start + step / 2 + 1e-9) == pixel,
            "linear": np.maximum(1 - d, 0),
            "cubic": np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2)
            * (d < 2),
            "area": np.maximum(np.minimum(pixel + 1, start + step) - np.maximum(pixel, start), 0) / step,
        }[kind]
        result = np.moveaxis(np.tensordot(weights, result.take(pixel, axis, mode="clip"), (1, axis)), 0, axis)
    return result


def warped(a, matrix, order, mode="nearest", cval=0):
    """`matrix` maps x, y (and z) forward."""
    axes = len(matrix)
    inverse = np.linalg.inv(np.vstack([matrix, np.eye(axes + 1)[axes]]))[:axes]
    arguments = inverse[::-1, axes - 1 :: -1], inverse[::-1, axes]
    each = floats if axes == 3 else flat
    return each(ndimage.affine_transform, a, *arguments, order=order, mode=mode, cval=cval)


def padded(a, vertical, horizontal, mode, **options):
    return planes(lambda b: np.pad(b, [vertical, horizontal], mode, **options), a)


def footprint(a, size, shape):
    offsets = np.indices([size] * len(spatial(a))) - size // 2
    return {
        "square": offsets[0] < size,
        "disk": (offsets**2).sum(0) <= (size // 2) ** 2,
        "cross": (offsets != 0).sum(0) <= 1,
    }[shape]


def morphed(a, size, shape, *functions, **options):
    for function in functions:
        a = floats(function, a, footprint=footprint(a, size, shape), **options)
    return a


def eroded_labels(a, size, shape):
    return sum(label * morphed(a == label, size, shape, ndimage.minimum_filter) for label in np.unique(a))


def dilated_labels(a, size, shape):
    return np.where(a != 0, a, morphed(a, size, shape, ndimage.maximum_filter))


def spiral(size):
    """One thin line that winds to the middle."""
    a = np.zeros((size, size), "u1")
    for k in range(0, size // 2 - 2, 2):
        a[k, max(k - 2, 0) : size - k] = a[k : size - k, -k - 1] = a[-k - 1, k : size - k] = a[
            k + 2 : size - k, k
        ] = 1
    return a


def comb(height, width):
    """Teeth that join from right to left, each a row further down, which makes the deepest trees."""
    a = np.zeros((height, width), "u1")
    a[:, ::2] = 1
    for tooth in range(width // 2):
        a[min(tooth + 1, height - 1), width - 2 - 2 * tooth] = 1
    return a


def grown(a, seed, tolerance=np.inf, least=-np.inf, most=np.inf, diagonal=True):
    alike = (abs(a.astype(float) - a[seed]) <= tolerance) & (a >= least) & (a <= most)
    return segmentation.flood(alike, seed, connectivity=a.ndim if diagonal else 1) & alike


def overlaid(a, labels, opacity, colors):
    under = 255 * unit(a)[..., None].repeat(3, -1)
    outline = segmentation.find_boundaries(labels, connectivity=1, mode="inner")
    cover = (np.where(outline, 1, opacity) * (labels != 0))[..., None]
    return under + cover * (np.array(colors)[(labels.astype(int) - 1) % len(colors)] - under)


def region_table(labels, spacing):
    """Label, pixels, size, centroid in pixels, bounding box, and in 2D the ellipse's axes."""
    rows = []
    for region in measure.regionprops(labels, spacing=spacing[::-1]):
        first, end = np.reshape(region.bbox, (2, -1))[:, ::-1]
        centroid = np.divide(region.centroid[::-1], spacing)
        ellipse = [region.axis_major_length, region.axis_minor_length] if labels.ndim == 2 else []
        rows.append(
            [region.label, region.num_pixels, region.area, *centroid, *first, *(end - first), *ellipse]
        )
    return np.array(rows, float)


def summary(values):
    values = values[np.isfinite(values)].astype(float)
    return [values.size, values.mean(), values.std(), values.min(), values.max()]


def before(a, age):
    return a[np.maximum(np.arange(len(a)) - age, 0)].astype(float)


def persisted(a, weight):
    return np.array(
        list(itertools.accumulate(a.astype(float), lambda last, new: weight * last + (1 - weight) * new))
    )


def m_mode(a, start, end, columns):
    x, y = np.linspace(start, end, round(np.hypot(*np.subtract(end, start))) + 1).T
    lines = [
        channels(lambda b: ndimage.map_coordinates(b.astype(float), [y, x], order=1, mode="nearest"), f)
        for f in a
    ]
    lines = [np.zeros_like(lines[0])] * (columns - 1) + lines
    return np.array([np.stack(lines[i : i + columns], 1) for i in range(len(a))])


def moved(a, *shifts):
    """The image with its content moved by each x and y, through its spectrum."""
    spectrum = np.fft.fft2(a.astype(float))
    frames = [np.fft.ifft2(ndimage.fourier_shift(spectrum, shift[::-1])).real for shift in shifts]
    return np.clip(np.round(frames), 0, 255).astype("u1")


def speckle(height, width):
    """Slanted grains, a few pixels wide."""
    noise = np.random.default_rng(3).normal(size=(height, width))
    grains = ndimage.gaussian_filter(
        noise + np.roll(noise, (1, 1), (0, 1)) + np.roll(noise, (2, 2), (0, 1)), 1.2, mode="wrap"
    )
    return np.clip(128 + 40 * grains / grains.std(), 0, 255).astype("u1")


def matched(a, block, window, step, metric):
    """The whole-pixel motion of each block from the first frame to the second."""
    reach, margin = window // 2, block // 2 + window // 2 + step
    earlier, now = (np.pad(frame.astype(float), margin, "edge") for frame in a)

    def cost(y, x, dy, dx):
        def piece(image, y, x):
            return image[y - block // 2 : y + block // 2 + 1, x - block // 2 : x + block // 2 + 1].ravel()

        p, q = piece(now, y, x), piece(earlier, y - dy, x - dx)
        return {"sad": abs(p - q).sum(), "ssd": ((p - q) ** 2).sum(), "ncc": -np.corrcoef(p, q)[0, 1]}[metric]

    shifts = list(itertools.product(range(-reach, reach + 1), repeat=2))
    rows, columns = (np.arange(0, length, step) + (step - 1) // 2 + margin for length in a.shape[1:])
    return np.array([[min(shifts, key=lambda s: cost(y, x, *s))[::-1] for x in columns] for y in rows], float)


def vector_median(a, size):
    around = np.stack(
        [np.stack([other for _, _, other in shifted(a[..., c], size // 2)]) for c in (0, 1)], -1
    )
    sums = np.linalg.norm(around[:, None].astype(float) - around, axis=-1).sum(1)
    return np.take_along_axis(around, sums.argmin(0)[None, ..., None], 0)[0]


def vector_colors(a, longest):
    hue = np.degrees(np.arctan2(a[..., 1], a[..., 0])) % 360
    value = np.minimum(np.linalg.norm(a, axis=-1) / longest, 1)
    return 255 * cv2.cvtColor(np.stack([hue, np.ones_like(hue), value], -1).astype("f4"), cv2.COLOR_HSV2RGB)


def spread(a, vectors, size):
    """The sum of each vector's distances to those of `a` around it."""
    pairs = zip(shifted(a[..., 0], size // 2), shifted(a[..., 1], size // 2), strict=True)
    return sum(np.hypot(x[2] - vectors[..., 0], y[2] - vectors[..., 1]) for x, y in pairs)


def surface_sizes(a, level):
    """The area and the volume of scikit-image's surface."""
    vertices, faces, *_ = measure.marching_cubes(a.astype("f4"), level)
    corners = vertices.astype(float)[faces]
    return [measure.mesh_surface_area(vertices.astype(float), faces), abs(np.linalg.det(corners).sum()) / 6]


def read_volume(path):
    import SimpleITK

    return SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(path))
