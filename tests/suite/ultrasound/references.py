"""PyMUST and plain NumPy, as the source of channel data and of what should become of it."""

import json
from pathlib import Path

import numpy as np
import pymust
from scipy import ndimage, signal


def save(name, rf, param, delays):
    """`rf` is (frame, transmit, sample, element)."""
    np.save(f"{name}.npy", rf)
    stated = {
        "sampling_frequency_hz": param.fs,
        "center_frequency_hz": param.fc,
        "fractional_bandwidth_percent": param.bandwidth,
        "speed_of_sound_m_s": param.c,
        "first_sample_time_s": float(np.ravel(param.get("t0", 0))[0]),
        "pitch_m": param.pitch,
        "radius_m": param.radius,
        "prf_hz": param.get("PRF", None),
        "tx_delays_s": np.reshape(delays, (-1, param.Nelements)).tolist(),
    }
    Path(f"{name}.json").write_text(json.dumps(stated))


def probe(name, **changes):
    param = pymust.getparam(name)
    param.c, param.fs = 1540, 4 * param.fc
    for key, value in changes.items():
        setattr(param, key, value)
    return param


def delays_of(param, kind, values):
    """Angles are in degrees and lengths in millimetres."""
    if kind == "plane":
        return pymust.txdelay(param.copy(), np.radians(values))
    return pymust.txdelay(values[0] / 1e3, values[1] / 1e3, param.copy())


def simulate(name, param, transmits, points):
    x, z = np.array(points, float).T / 1e3
    delays = [delays_of(param, *transmit) for transmit in transmits]
    echoes = [pymust.simus(x, z, np.ones_like(x), one, param.copy())[0] for one in delays]
    samples = max(len(one) for one in echoes)
    save(
        name,
        np.stack([np.pad(one, ((0, samples - len(one)), (0, 0))) for one in echoes])[None],
        param,
        delays,
    )


def noisy(name, param, transmits, frames, samples, dtype="f4"):
    """Gives the frames as (frame, transmit, sample, element), with their delays."""
    rf = (
        np.random.default_rng(5)
        .normal(0, 300, (frames, len(transmits), samples, param.Nelements))
        .astype(dtype)
    )
    delays = [delays_of(param, *transmit) for transmit in transmits]
    save(name, rf, param, delays)
    return rf, delays


def parts(values):
    return np.stack([values.real, values.imag], -1)


def joined(values):
    return values[..., 0] + 1j * values[..., 1]


def demodulated(rf, param):
    return np.moveaxis(pymust.rf2iq(np.moveaxis(rf, -2, 0).astype(float), param.copy()), 0, -2)


def beamformed(signals, delays, param, x, z):
    """The mean over transmits, of (frame, transmit, sample, element) at these millimetres."""
    total = 0
    for transmit, one in enumerate(delays):
        matrix = pymust.dasmtx(signals[0, transmit], x / 1e3, z / 1e3, one, param.copy())
        frames = [(matrix @ frame[transmit].ravel("F")).reshape(x.shape, order="F") for frame in signals]
        total = total + np.stack(frames)
    return total / len(delays)


def low_passed(rf, param, cutoff):
    """PyMUST's demodulation at any cutoff in hertz, also of lines that are shorter than its margin."""
    samples = rf.shape[-2]
    mixed = 2 * rf * np.exp(-2j * np.pi * param.fc * np.arange(samples) / param.fs)[:, None]
    sections = signal.butter(5, cutoff, fs=param.fs, output="sos")
    return signal.sosfiltfilt(sections, mixed, -2, padlen=min(18, samples - 1))


def summed(signals, delays, param, x, z, taper):
    """Delay and sum for a flat array by its definition, with each wave's first arrival from the elements."""
    fs, t0, samples = param.fs, np.ravel(param.t0)[0], signals.shape[2]
    elements = np.arange(param.Nelements)
    across, depth = x[..., None] / 1e3 - (elements - elements.mean()) * param.pitch, z[..., None] / 1e3
    back = np.hypot(across, depth) / param.c
    takes_part = 2 * param.fnumber * abs(across) <= depth + 1e-12
    share = (takes_part.cumsum(-1) - 0.5) / np.maximum(takes_part.sum(-1, keepdims=True), 1)
    weight = takes_part * (1 - taper - taper * np.cos(2 * np.pi * share))
    total = 0
    for transmit, one in enumerate(delays):
        time = (np.ravel(one) + back).min(-1, keepdims=True) + back
        place = (time - t0) * fs
        before = np.clip(np.floor(place), 0, samples - 2).astype(int)
        first, second = (signals[:, transmit][:, before + k, elements] for k in (0, 1))
        turn = np.exp(2j * np.pi * param.fc * time) if np.iscomplexobj(signals) else 1
        counts = (place >= 0) & (place < samples - 1)
        total = total + ((first + (second - first) * (place - before)) * turn * weight * counts).sum(-1)
    return total / len(delays)


def velocity(beams, param, smooth):
    return pymust.iq2doppler(np.moveaxis(beams, 0, -1), param, smooth)[0]


def disk(folder):
    """The rotating disk's frames, beamformed, and their acquisition."""
    stated = json.loads(Path(folder, "rf/PWI_disk.json").read_text())
    param = pymust.utils.Param()
    param.fs, param.fc, param.c = stated["sampling_frequency_hz"], stated["center_frequency_hz"], 1480
    param.bandwidth, param.PRF, param.t0 = 15, stated["prf_hz"], np.array([stated["first_sample_time_s"]])
    param.Nelements, param.pitch, param.fnumber = 128, stated["pitch_m"], 1
    x, z = np.meshgrid(np.linspace(-12.5, 12.5, 251), np.linspace(10, 35, 251))
    iq = demodulated(np.load(Path(folder, "rf/PWI_disk.npy"))[:, None], param)
    return beamformed(iq, [np.zeros((1, 128))], param, x, z), param, np.hypot(x + 0.7, z - 22.5) < 9


def without_polynomials(beams, degree):
    flat, time = beams.reshape(len(beams), -1), np.linspace(-1, 1, len(beams))
    basis = np.polynomial.legendre.legvander(time, degree)
    return (flat - basis @ np.linalg.lstsq(basis, flat)[0]).reshape(beams.shape)


def without_singular_vectors(beams, count):
    u, s, vh = np.linalg.svd(beams.reshape(len(beams), -1), full_matrices=False)
    return ((u * s)[:, count:] @ vh[count:]).reshape(beams.shape)


def spectrum(gate, rows):
    window = 1 - np.cos(2 * np.pi * (np.arange(len(gate)) + 0.5) / len(gate))
    power = np.abs(np.fft.fft(gate.reshape(len(gate), -1) * window[:, None], rows, 0) / len(gate)) ** 2
    return power.mean(1)[(rows // 2 - np.arange(rows)) % rows]


def sector(beams, angles, depths, radius, shape):
    a, r = np.meshgrid(np.radians(np.clip([*angles, -90, 0, 90], *angles)), radius + np.array(depths))
    xs, zs = r * np.sin(a), r * np.cos(a)
    x, z = np.meshgrid(np.linspace(xs.min(), xs.max(), shape[1]), np.linspace(zs.min(), zs.max(), shape[0]))
    column = (np.degrees(np.arctan2(x, z)) - angles[0]) / np.ptp(angles) * (beams.shape[1] - 1)
    row = (np.hypot(x, z) - radius - depths[0]) / np.ptp(depths) * (beams.shape[0] - 1)
    beyond = np.max([-column, column - beams.shape[1] + 1, -row, row - beams.shape[0] + 1], 0)
    planes = np.moveaxis(np.atleast_3d(beams).astype(float), -1, 0)
    inside = [ndimage.map_coordinates(plane, [row, column], order=1, mode="nearest") for plane in planes]
    return np.squeeze(np.stack(inside, -1) * (beyond <= 0.005)[..., None])
