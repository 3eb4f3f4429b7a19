"""The types that say what a frame's pixels mean."""

from __future__ import annotations

import enum
from typing import NamedTuple


class Quantity(enum.StrEnum):
    """What an image's values are. The last three are echoes that only the ultrasound nodes can state."""

    UNKNOWN = "unknown"
    AMPLITUDE = "amplitude"
    POWER = "power"
    DECIBELS = "decibels"
    VELOCITY = "velocity"
    CHANNELS = "channels"
    LINES = "lines"
    BEAMFORMED = "beamformed"


class ValueRange(NamedTuple):
    """The values of black and white."""

    min: float
    max: float


class Unit(enum.StrEnum):
    """What a region's axis measures."""

    NONE = ""
    MILLIMETRES = "mm"
    SECONDS = "s"
    METRES_PER_SECOND = "m/s"
    HERTZ = "Hz"
    DECIBELS = "dB"
    PERCENT = "%"
    DEGREES = "degrees"


class Scale(NamedTuple):
    """The scale along one axis of a region."""

    unit: Unit
    step: float
    """How much the value grows from one pixel to the next."""
    zero: float | None = None
    """The column or row of the frame where it is 0, if that is known."""


class Region(NamedTuple):
    """A rectangle of a frame with its own scales, such as a sector, an M-mode or a spectrum."""

    first: tuple[float, float]
    """Its first pixel, x first."""
    last: tuple[float, float]
    x: Scale
    y: Scale
