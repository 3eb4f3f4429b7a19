"""Works out what `cineflow selftest` expects of each node, with the tests' references and no GPU.

`selftest_answers.py write` renews `assets/selftest.npz`, and `check` fails if that is out of date.
"""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import scipy.signal

SUITE = Path(__file__).parent.parent
ANSWERS = SUITE.parent.parent / "assets/selftest.npz"

# Each is a share of the answer's greatest value.
EXACT = 0
# GPUs' division, `exp2` and `pow` may be off by tens of ulps, while one wrong tap moves a pixel by 1e-3.
CLOSE = 1e-4
ONE_LEVEL = 1 / 250
# The beamformer keeps 14 bits of each sample, and its phases are good to 5e-5.
BEAMS = 2e-3

PROBE = "probe('P4-2v', Nelements=13, PRF=6000, t0=array([4e-6]))"
GRID = "beamform:x-min=-3,x-max=3,z-min=5,z-max=9,width=13,height=9,f-number=0"
FINE_GRID = "beamform:x-min=-1,x-max=1,z-min=6,z-max=7,width=2,height=41,f-number=0"
# Its numbers are exact in few binary places, so that no pixel's voxel depends on rounding. None is
# negative, so the box starts at 0 whether it is foreseen or grows.
ASKEW_POSE = np.array([[19, 5, 0, 0], [3, 22, 0, 0], [7, 9, 0, 0]]) / 64
ASKEW = "calibrate:" + ",".join(map(str, ASKEW_POSE.ravel()))
B_MODE = f"demodulate {GRID} envelope log-compress dynamic-range"

# The first axis is that of the frames.
INPUTS = {
    "bytes": "picture('u1', 37, 68)[None]",
    "floats": "picture('f4', 7, 27)[None]",
    "one pixel": "picture('i2', 1, 1)[None]",
    "color": "picture('u2', 9, 5, 3)[None]",
    "volume": "picture('i2', 5, 6, 7)[None]",
    "blobs": "blobs(19, 14, 22)[None]",
    "halves": "picture('f2', 5, 7)[None]",
    # The last bit of a picture of doubles depends on the processor, and that of a quotient does not.
    "doubles": "picture('u2', 6, 7)[None] / 65535",
    "longs": "(picture('i4', 6, 8).astype('i8') << 9)[None]",
    "labels": "regions('u1', 3, 37, 68)[None]",
    "maze": "(random.default_rng(1).random((1, 150, 203)) < 0.55).astype('u1')",
    "clip": "picture('u1', 9, 5, 7)",
    "motion": "moved(speckle(56, 61), (0, 0), (2, -1))",
    "spot": "exp(-((arange(27) - 12) / 5) ** 2 - ((arange(15)[:, None] - 8) / 3) ** 2).round(4).astype('f4')[None]",
    "ball": "maximum(200 - 3 * ((indices((17, 18, 19)) - 8.25) ** 2).sum(0), 0).astype('u1')[None]",
    "echoes": "flowing_echoes()",
}

# For each input: the steps, their result, the tolerance, and the columns if the result is a table.
# Steps that hold spaces come as a tuple. The result is that of the one frame `a`, or of all the frames `s`.
CHECKS = {
    "bytes": [
        ("cast:to=i8", "minimum(a, 127)", EXACT),
        ("clip:min=60,max=160", "clip(a, 60, 160)", EXACT),
        ("window-level:window=90,level=100", "u8((a - 55.0) / 90 * 255)", CLOSE),
        ("invert", "255 - a", EXACT),
        ("gamma:2.2", "u8(255 * (a / 255) ** 2.2)", CLOSE),
        ("enhance", "u8(enhanced(a, 40))", ONE_LEVEL),
        ("equalize", "cv2.equalizeHist(a)", ONE_LEVEL),
        ("clahe:limit=3,tiles=3,border=mirror", "cv2.createCLAHE(3, (3, 3)).apply(a)", ONE_LEVEL),
        ("flip arithmetic:difference", "cv2.absdiff(a[:, ::-1], a)", EXACT),
        ("colormap:name=red-blue", "stack([a * (a > 128), 0 * a, a * (a <= 128)], -1)", EXACT),
        ("invert flip merge-channels:third=input", "stack([255 - a[:, ::-1], 255 - a, a], -1)", EXACT),
        ("calibrate:1,0,0,0,0,1,0,0,0,0,1,0 values:max=51 window-level", "u8(a * 5.0)", EXACT),
        (
            "patches:size=24,overlap=0.125 median:5 stitch",
            "ndimage.median_filter(a, 5, mode='nearest')",
            EXACT,
        ),
        ("rgb", "stack([a] * 3, -1)", EXACT),
        (f"{ASKEW} reconstruct:1,fill=off", "u8(filled(inserted(s, [askew], 1)))", CLOSE),
        (
            f"{ASKEW} reconstruct:2,interpolation=linear,compounding=latest,fill=gaussian,fill-size=3",
            "u8(filled(inserted(s, [askew], 2, True, 'latest'), by_cube(3, 0.1, lambda d, w: exp(-d * d / 2))))",
            CLOSE,
        ),
        (
            f"{ASKEW} reconstruct:1,like-plus=true",
            "filled(inserted(s, [askew], 1, plus=True), by_sticks(9, 1, True), plus=True).astype('u1')",
            ONE_LEVEL,
        ),
        ("gaussian:1.5", "u8(floats(ndimage.gaussian_filter, a, 1.5, radius=5))", CLOSE),
        ("median:5", "ndimage.median_filter(a, 5, mode='nearest')", EXACT),
        ("median:11", "ndimage.median_filter(a, 11, mode='nearest')", EXACT),
        ("bilateral:sigma=1.5", "u8(bilateral(a, 1.5, 25.5, 3))", CLOSE),
        ("non-local-means", "u8(non_local_means(a, 3, 11, 0.15))", CLOSE),
        ("srad:iterations=4,speckle=0.2,step=0.8", "u8(srad(a, 4, 0.2, 0.8))", CLOSE),
        ("dilate:size=7,shape=disk", "morphed(a, 7, 'disk', ndimage.maximum_filter).astype('u1')", EXACT),
        ("otsu", "otsu(a)", EXACT),
        ("threshold:100 connected-components", "measure.label(a >= 100)", EXACT),
        ("region-growing:x=30,y=9,tolerance=40", "grown(a, (9, 30), 40)", EXACT),
        (
            "expr:floor(v/64) as-labels overlay:image=input,opacity=0.4,colors=red,#00ff80",
            "u8(overlaid(a, a // 64, 0.4, [(255, 0, 0), (0, 255, 128)]))",
            CLOSE,
        ),
        ("resize:width=7,height=5,interpolation=area", "u8(regridded(a, (5, 7), 'area'))", CLOSE),
        (
            "scan-convert:width=37,height=21,angle-min=-35,angle-max=35,depth-max=120",
            "u8(sector(a, [-35, 35], [0, 120], 0, (21, 37)))",
            3 * CLOSE,
        ),
        ("segment:model=MODEL,engine=gpu", "clear_labels(predicted(a)[0][0])", EXACT),
        ("network:model=MODEL,engine=gpu", "moveaxis(predicted(a)[0][0], 0, -1)", CLOSE),
        ("classify:model=MODEL,engine=gpu,output=kinds", "predicted(a)[1]", CLOSE, "class_0 class_1"),
        ("threshold:140 statistics", "[summary(a[a >= 140])]", CLOSE, "count mean std min max"),
    ],
    "floats": [
        ("normalize:z-score=true", "(a - a.mean(dtype=float)) / a.std(dtype=float)", CLOSE),
        ("expr:v*(0.4+y/20)", "a * (0.4 + arange(7)[:, None] / 20)", CLOSE),
        ("flip:y blend:0.25", "0.75 * a[::-1] + 0.25 * a", CLOSE),
        ("flip arithmetic:divide", "a[:, ::-1] / a", CLOSE),
        ("equalize", "equalized(a)", 1e-3),
        ("colormap:name=gray,min=0.2,max=0.7", "u8(stack([(a - 0.2) * 510] * 3, -1))", CLOSE),
        ("resize:width=40,height=5,interpolation=cubic", "regridded(a, (5, 40), 'cubic')", CLOSE),
        ("spacing:x=0.3,y=0.5 resample:x=0.4", "regridded(a, (9, 20), 'linear', (0.8, 4 / 3))", CLOSE),
        ("rotate:-33", "flat(ndimage.rotate, a, -33, reshape=False, order=1)", CLOSE),
        (
            "affine:matrix=0.9,0.3,-2.2,-0.2,1.1,1.4,border=2",
            "warped(a, [[0.9, 0.3, -2.2], [-0.2, 1.1, 1.4]], 1, 'grid-constant', 2)",
            CLOSE,
        ),
        ("box:size=41,border=wrap", "floats(ndimage.uniform_filter, a, 41, mode='wrap')", CLOSE),
        ("median:size=3,border=reflect", "ndimage.median_filter(a, 3, mode='reflect')", EXACT),
        ("sharpen:amount=2", "3.0 * a - 2 * floats(ndimage.gaussian_filter, a, 1, radius=3)", CLOSE),
        ("convolve:1,-2,3;4,5,-6", "flat(ndimage.convolve, a, [[1, -2, 3], [4, 5, -6]])", CLOSE),
        ("laplacian-of-gaussian:0.8", "laplacian_of_gaussian(a, 0.8)", 3 * CLOSE),
        ("gradient:sobel=true magnitude", "linalg.norm(gradient(a, True), axis=-1)", CLOSE),
        ("gradient vector-color", "u8(vector_colors(g := gradient(a, False), hypot(*g.T).max()))", 1e-3),
        ("gradient vector-median", "vector_median(gradient(a, False), 3)", CLOSE),
        ("spectrum:normalize=false", "fft.fftshift(log1p(abs(fft.fft2(a.astype(float)))))", CLOSE),
        ("frequency-filter:max=0.2", "low_passed(a, 0.2)", CLOSE),
        ("hilbert:axis=x", "parts(scipy.signal.hilbert(a.astype(float)))", CLOSE),
        ("log-compress", "20 * log10(a / a.max())", CLOSE),
        ("log-compress dynamic-range:range=10", "u8(255 * (2 * log10(a / a.max()) + 1))", CLOSE),
        (
            "scan-convert:width=21,height=12,angle-min=-10,angle-max=50,depth-min=5,depth-max=80,radius=40",
            "sector(a, [-10, 50], [5, 80], 40, (12, 21))",
            3 * CLOSE,
        ),
        (("wgsl:code=fn pixel(image: f32) -> f32 { return sqrt(image); }",), "sqrt(a)", CLOSE),
    ],
    "one pixel": [
        ("gaussian", "a", EXACT),
        ("erode", "a", EXACT),
        ("statistics", "[summary(a)]", CLOSE, "count mean std min max"),
    ],
    "color": [
        ("gray", "within('u2', luma(a))", CLOSE),
        ("channel:1", "a[..., 1]", EXACT),
        ("split-channels flip:input=split-channels.third", "a[:, ::-1, 2]", EXACT),
        ("transpose orient", "planes(transpose, a)", EXACT),
        ("pad:size=7,border=mirror", "padded(a, (7, 7), (7, 7), 'reflect')", EXACT),
        ("patches:size=4,overlap=0.25 stitch:blend=true", "a", EXACT),
        ("box:3", "within('u2', floats(ndimage.uniform_filter, a, 3))", CLOSE),
        ("statistics", "[summary(a[..., c]) for c in range(3)]", CLOSE, "count mean std min max"),
    ],
    "volume": [
        ("slice:axis=x,index=6", "a[:, :, 6]", EXACT),
        ("patches:size=9,depth=8,overlap=0.125,border=0", "pad(a, [(1, 2), (1, 2), (1, 1)])", EXACT),
        (
            "reslice:normal=1,2,2,right=2,1,-2,width=9,height=5",
            "within('i2', resliced(a, GRID_SPACE, [3, 2.5, 2], [1, 2, 2], [2, 1, -2], 1, (5, 9)))",
            CLOSE,
        ),
        ("project:axis=y", "a.max(1)", EXACT),
        ("project:mean,to=f32", "a.mean(0)", CLOSE),
        ("crop:z=1,depth=2,y=5", "a[1:3, 5:]", EXACT),
        ("resize:width=9,height=4,depth=7", "within('i2', regridded(a, (7, 4, 9), 'linear'))", CLOSE),
        ("gaussian:0.6", "within('i2', floats(ndimage.gaussian_filter, a, 0.6, radius=2))", CLOSE),
        (
            "close:size=3,shape=cross",
            "morphed(a, 3, 'cross', ndimage.maximum_filter, ndimage.minimum_filter)",
            EXACT,
        ),
    ],
    # A ray ends once it can change by only a level, and the picture is rounded to levels.
    "blobs": [
        (
            "render-volume:width=21,height=18,transfer=60,1,0,0,0;255,0,1,1,0.4",
            "u8(rendered(a, GRID_SPACE, (18, 21), [[60, 1, 0, 0, 0], [255, 0, 1, 1, 0.4]]))",
            2 * ONE_LEVEL,
        ),
        (
            "cast:f32 render-volume:maximum,width=21,height=18,perspective=40",
            "u8(rendered(a, GRID_SPACE, (18, 21), [[0, 1, 1, 1, 0], [255, 1, 1, 1, 1]], 'maximum', perspective=40))",
            2 * ONE_LEVEL,
        ),
    ],
    "ball": [
        ("surface", "[surface_sizes(a, None)]", 1e-3, "area_px2 volume_px3"),
        ("cast:to=f32 surface:level=60.5", "[surface_sizes(a, 60.5)]", 1e-3, "area_px2 volume_px3"),
        ("threshold:min=90 surface", "[surface_sizes(a >= 90, 0.5)]", 1e-3, "area_px2 volume_px3"),
    ],
    "halves": [
        ("cast:to=f32", "a", EXACT),
        ("expr:v/3", "a.astype(float) / 3", 1e-3),
    ],
    "doubles": [
        ("flip", "a[:, ::-1]", EXACT),
        ("colormap:name=gray", "u8(stack([a * 255] * 3, -1))", CLOSE),
        ("gaussian", "floats(ndimage.gaussian_filter, a, 1, radius=3)", CLOSE),
        ("statistics", "[summary(a)]", CLOSE, "count mean std min max"),
    ],
    "longs": [
        ("transpose", "a.T", EXACT),
        ("cast:to=f32", "a.astype('f4')", EXACT),
    ],
    "labels": [
        ("as-labels open", "dilated_labels(eroded_labels(a, 3, 'square'), 3, 'square').astype('u1')", EXACT),
        (
            "spacing:x=0.3,y=0.5 as-labels region-properties",
            "region_table(a, (0.3, 0.5))",
            1e-6,
            "label pixels area_mm2 x y left top width height major_axis_mm minor_axis_mm",
        ),
    ],
    "maze": [("as-labels connected-components:diagonal=false", "measure.label(a, connectivity=1)", EXACT)],
    "clip": [
        ("moving-average:3", "u8(mean([before(s, age) for age in range(3)], 0))", CLOSE),
        ("persistence:0.8", "u8(persisted(s, 0.8))", CLOSE),
        ("frame-difference:lag=2,signed=true", "s - before(s, 2)", EXACT),
        ("running-max", "maximum.accumulate(s)", EXACT),
        ("m-mode:x1=0.5,y1=0,x2=3,y2=4,frames=7", "u8(m_mode(s, (0.5, 0), (3, 4), 7))", CLOSE),
    ],
    # The shift is refined between pixels, to within a tenth of one.
    "motion": [
        *[
            (f"block-matching:{more} cast crop:x=2,y=2,width=3,height=3", "shifts(3, 3)", 0.1)
            for more in ["ncc", "sad,both-ways=true"]
        ],
        ("track-template:x=20,y=20,width=15,height=13,window=9", "shifts()", 0.1, "dx dy"),
    ],
    "spot": [
        (
            "spacing:x=0.3,y=0.5 fwhm",
            "[[3.6, 4, half_width(a[8], 12, 0.3), half_width(a[:, 12], 8, 0.5)]]",
            CLOSE,
            "x_mm z_mm lateral_mm axial_mm",
        ),
        (
            "spacing:x=1,y=1 contrast:x=12,z=8,radius=2.5,outside-x=18,bins=7",
            "[contrasts(*[a[hypot(arange(27) - x, arange(15)[:, None] - 8) < 2.5] for x in (12, 18)], 7)]",
            CLOSE,
            "contrast_db cnr gcnr",
        ),
    ],
    "echoes": [
        ("demodulate:decimation=2", "parts(demodulated(s, p))[:, ::2]", CLOSE),
        ("tgc:gains=0,6", "s * 10 ** (linspace(0, 6, s.shape[1]) / 20)[:, None]", CLOSE),
        (GRID, "delayed_and_summed(s).real", BEAMS),
        (f"ensemble:8 demodulate {GRID}", "parts(beams(s))[None]", BEAMS),
        (f"demodulate {GRID} envelope", "abs(beams(s))", BEAMS),
        (f"demodulate {GRID},method=dmas", "parts(adapted(baseband_dmas_pixel, demodulated(s, p)))", BEAMS),
        (
            f"{FINE_GRID},method=dmas",
            "band_passed(adapted(filtered_dmas_pixel, s, (-1, 1, 2), (6, 7, 41)), [p.fc, 3 * p.fc], 0.025)",
            BEAMS,
        ),
        (f"{GRID},method=coherence-factor", "adapted(coherence_factor_pixel, s)", BEAMS),
        (f"{GRID},method=slsc,lags=9,kernel=3", "parts(adapted(slsc_pixel, s, lags=9, kernel=3))", BEAMS),
        (
            f"demodulate {GRID},method=minimum-variance,kernel=3",
            "parts(adapted(minimum_variance_pixel, demodulated(s, p), kernel=3))",
            BEAMS,
        ),
        (f"demodulate {GRID} doppler:ensemble=8,smooth=5", "velocity(beams(s), p, 5)[None]", BEAMS),
        (f"demodulate {GRID} power-doppler:ensemble=8", "mean(abs(beams(s)) ** 2, 0)[None]", BEAMS),
        (
            f"demodulate {GRID} wall-filter:order=1,ensemble=8",
            "parts(without_polynomials(beams(s), 1))[None]",
            BEAMS,
        ),
        (
            f"demodulate {GRID} wall-filter:method=svd,order=1,ensemble=8",
            "parts(without_singular_vectors(beams(s), 1))[None]",
            5 * BEAMS,
        ),
        (
            f"demodulate {GRID} spectral-doppler:x=1,z=6,size=3,ensemble=8,width=2,height=16",
            "stack([zeros(16), spectrum(beams(s)[:, 1:4, 7:10], 16)], 1)[None]",
            BEAMS,
        ),
        (
            f"{B_MODE} doppler:input=beamform,ensemble=8,smooth=5 color-flow:floor=200,max=0.5",
            "u8(flow_colors(velocity(beams(s), p, 5) / 0.5))[None]",
            2 * BEAMS,
        ),
    ],
}


def within(dtype, values):
    """The answer of an integer image, which saturates and may be rounded either way."""
    return Rounded(np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max))


class Rounded:
    def __init__(self, values):
        self.values = values

    def __getitem__(self, key):
        return Rounded(self.values[key])


def u8(values):
    return within("u1", values)


def low_passed(a, cutoff):
    frequency = np.hypot(np.fft.fftfreq(len(a))[:, None], np.fft.fftfreq(a.shape[1]))
    return np.fft.ifft2(np.fft.fft2(a.astype(float)) / (1 + (frequency / cutoff) ** 4)).real


def predicted(frame):
    return names["run"](MODEL, frame[None, None] / np.float32(255))


def clear_labels(scores):
    """The labels, which no rounding could change."""
    labels = names["labeled"](scores)
    assert np.abs(scores[1:] - 0.5).min() > 2e-5 and len(np.unique(labels)) > 1
    return labels


def shifts(*shape):
    return np.stack([np.broadcast_to(shift, (*shape, 2)) for shift in [(0.0, 0.0), (2.0, -1.0)]])


def flowing_echoes():
    """Noise whose phase turns steadily from frame to frame, over a weaker one that stands still."""
    moving, still = scipy.signal.hilbert(np.random.default_rng(5).normal(0, 300, (2, 101, 13)), axis=1)
    return np.stack([(moving * np.exp(-0.9j * frame) + 0.2 * still).real for frame in range(8)]).astype("i2")


def delayed_and_summed(signals):
    """Of a plane wave straight down, onto `GRID`. It arrives with the sound of the nearest element."""
    p, (x, z) = names["p"], np.meshgrid(np.linspace(-3e-3, 3e-3, 13), np.linspace(5e-3, 9e-3, 9))
    times, total = p.t0[0] + np.arange(signals.shape[1]) / p.fs, 0
    places = (np.arange(p.Nelements) - (p.Nelements - 1) / 2) * p.pitch
    distances = np.hypot(x - places[:, None, None], z)
    for element, way_back in enumerate(distances):
        delay = (distances.min(0) + way_back) / p.c
        turn = np.exp(2j * np.pi * p.fc * delay) if np.iscomplexobj(signals) else 1
        total = total + turn * np.stack([np.interp(delay, times, frame[:, element]) for frame in signals])
    return total


def beams(rf):
    return delayed_and_summed(names["demodulated"](rf, names["p"]))


def acquisition():
    p = names["p"]
    return {
        "sampling_frequency_hz": p.fs,
        "center_frequency_hz": p.fc,
        "fractional_bandwidth_percent": p.bandwidth,
        "speed_of_sound_m_s": p.c,
        "first_sample_time_s": p.t0[0],
        "pitch_m": p.pitch,
        "prf_hz": p.PRF,
        "tx_delays_s": [[0] * p.Nelements],
    }


def adapted(method, signals, x=(-3, 3, 13), z=(5, 9, 9), **settings):
    """Beamforms each frame with one of `adaptive.py`, by default onto `GRID`."""
    points = np.meshgrid(np.linspace(*x), np.linspace(*z))
    frames = (1.0 * signals)[:, None]
    return np.stack(
        [names["adaptive_frame"](method, one, acquisition(), *points, 0, **settings) for one in frames]
    )


def flow_colors(share):
    strength, pale = np.minimum(0.35 + 1.3 * abs(share), 1), np.maximum(2 * np.minimum(abs(share), 1) - 1, 0)
    return 255 * np.stack([strength * (share >= 0), pale, strength * (share < 0)], -1)


def stored(answer, tolerance):
    """The answer, without the digits that do not count so that it packs well, and the error allowed."""
    is_rounded = isinstance(answer, Rounded)
    values = np.array(answer.values if is_rounded else answer)
    allowed = tolerance * float(np.abs(values.astype(float)).max()) + 0.5 * is_rounded
    if allowed == 0 or values.dtype.kind != "f":
        return values, allowed
    step = 2.0 ** np.floor(np.log2(allowed / 16))
    return (np.round(values / step) * step).astype("f4"), allowed + step


def answers():
    checks, arrays = [], {}
    for name, cases in CHECKS.items():
        arrays[name] = frames = eval(INPUTS[name], names)
        for steps, code, tolerance, *columns in cases:
            answer = eval(code, names | {"a": frames[0], "s": frames})
            values, allowed = stored(answer, tolerance)
            arrays[f"answer {len(checks)}"] = values[None] if len(frames) == 1 and not columns else values
            check = {
                "input": name,
                "steps": steps.split() if isinstance(steps, str) else steps,
                "allowed": allowed,
            }
            checks.append(check | {"columns": " ".join(columns).split()})
    index = json.dumps({"checks": checks, "acquisition": acquisition()})
    files = {"index": index.encode(), "model": MODEL.SerializeToString()}
    return arrays | {name: np.frombuffer(content, "u1") for name, content in files.items()}


def is_current(fresh, kept):
    """Another version of a library may round otherwise, but by far less than a check allows."""
    checks = [json.loads(arrays["index"].tobytes())["checks"] for arrays in (fresh, kept)]
    allowed = {f"answer {number}": check["allowed"] for number, check in enumerate(checks[0])}
    return (
        [check | {"allowed": 0} for check in checks[0]] == [check | {"allowed": 0} for check in checks[1]]
        and np.allclose(*[[check["allowed"] for check in side] for side in checks], rtol=0.1, atol=0)
        and all(np.allclose(fresh[name], kept[name], rtol=0, atol=most / 8) for name, most in allowed.items())
    )


names = dict(vars(np), scipy=scipy, askew=ASKEW_POSE)
for references in [
    "nodes/references.py",
    "ultrasound/references.py",
    "ultrasound/adaptive.py",
    "networks/building.py",
    "volumes/sweeps.py",
    "volumes/looking.py",
]:
    names |= runpy.run_path(str(SUITE / references))
helpers = [within, u8, low_passed, shifts, flowing_echoes, delayed_and_summed, beams, adapted, flow_colors]
helpers += [predicted, clear_labels]
MODEL = names["every_kernel"](37, 68)
names |= {helper.__name__: helper for helper in helpers} | {"p": eval(PROBE, names)}
if sys.argv[1:] == ["write"]:
    np.savez_compressed(ANSWERS, **answers())
elif not is_current(answers(), np.load(ANSWERS)):
    sys.exit(f"{ANSWERS.name} is out of date; run `target/python/bin/python {__file__} write`")
