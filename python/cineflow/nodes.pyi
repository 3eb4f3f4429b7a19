# Generated from the registry by python/tests/test_stubs.py.

from os import PathLike
from typing import Any, Literal

from numpy.typing import ArrayLike

from cineflow._node import Node

class Cast(Node):
    r"""Changes the element type and keeps the values.

    Nothing is rescaled. Values that the new type lacks round half to even, integers saturate, and NaN
    becomes 0. A note tells of values that saturate. Labels and vector fields become images.

    to: The new type. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] = "f32",
        *,
        input: str | None = None,
    ) -> None: ...

class Values(Node):
    r"""Says what the values are, and which are black and white.

    No pixel changes. Later steps, windows and videos take their defaults from this range, and clip to it
    without a note. What is left out stays as it is.

    min: The value of black; 0 if only `max` is given. Give a number from -1000000000000000000000000000000 to 1000000000000000000000000000000.
    max: The value of white. Give a number from -1000000000000000000000000000000 to 1000000000000000000000000000000.
    quantity: What the values are. Give one of unknown, amplitude, power, decibels, velocity.
    """
    def __init__(
        self,
        min: float | None = None,
        *,
        max: float | None = None,
        quantity: Literal["unknown", "amplitude", "power", "decibels", "velocity"] | None = None,
        input: str | None = None,
    ) -> None: ...

class Clip(Node):
    r"""Limits each value to a range.

    The type is kept, and NaN stays NaN. For an integer image, the bounds move inward to whole numbers.

    min: Lower values become this. Give a number.
    max: Higher values become this. Give a number.
    """
    def __init__(
        self, min: float | None = None, *, max: float | None = None, input: str | None = None
    ) -> None: ...

class WindowLevel(Node):
    r"""Stretches a range of values from black to white.

    Values outside `level ± window / 2` saturate.

    window: The width of the range; else that of the frame's range. Give a number from 0.000000000000000000000000000001 to 1000000000000000000000000000000.
    level: The middle of the range; else that of the frame's range. Give a number from -1000000000000000000000000000000 to 1000000000000000000000000000000.
    to: The result's type. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        window: float | None = None,
        *,
        level: float | None = None,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] = "u8",
        input: str | None = None,
    ) -> None: ...

class Normalize(Node):
    r"""Rescales each frame by its own values.

    The least value becomes black and the greatest white: 0 and 1 for floats. All channels are scaled
    alike. NaN and infinities do not count, and a flat frame becomes black, or 0 as a z-score.

    to: The result's type. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    z_score: Give a mean of 0 and a standard deviation of 1 instead. Give true or false.
    """
    def __init__(
        self,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] = "f32",
        *,
        z_score: bool = False,
        input: str | None = None,
    ) -> None: ...

class Invert(Node):
    r"""Swaps black and white.

    Each value is mirrored within the frame's range, exactly if it is an integer. A fourth channel is
    alpha, and is kept. In a mask, 0 and 1 change places.

    max: The value of white, so that the result is `max − v`. Give a number from -1000000000000000000000000000000 to 1000000000000000000000000000000.
    """
    def __init__(self, max: float | None = None, *, input: str | None = None) -> None: ...

class Gamma(Node):
    r"""Raises brightness to a power.

    With values from 0 at black to 1 at white, `v` becomes `v^gamma`. A negative float keeps its sign. A
    fourth channel is alpha, and is kept.

    gamma: The power; under 1 it brightens. Give a number from 0.01 to 100.
    """
    def __init__(self, gamma: float = 1.0, *, input: str | None = None) -> None: ...

class Enhance(Node):
    r"""Gives an ultrasound image a scanner's look: an S-curve, and a faint blue tint.

    With `x` from -1 at black to 1 at white, the curve is `1.2 x / (0.8 + 0.4 |x|)`. The result is u8. In
    color, green is 1 lower and blue 4 higher, and black stays black. It equals FAST's
    `UltrasoundImageEnhancement`.

    reject: Values under this become black, on a scale of 0 to 255. Give a number from 0 to 255.
    color: Give tinted RGB, not gray. Give true or false.
    """
    def __init__(self, reject: float = 40.0, *, color: bool = True, input: str | None = None) -> None: ...

class Equalize(Node):
    r"""Spreads each frame's values so that every brightness is about equally common.

    For u8 it is within one level of OpenCV's `equalizeHist`. Other types are counted in 256 bins between
    the frame's extremes, and the result runs from black to white. Of a color image only the luma changes.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Clahe(Node):
    r"""Equalizes each part of the image, with a limit on the contrast (CLAHE).

    Each tile's histogram is cut at `limit` times its mean height, and the excess is shared out. A pixel
    blends the curves of the four nearest tiles. Types and colors are treated as by `equalize`. With
    `border=mirror` a u8 result is within one level of OpenCV's, unless just one side is a multiple of
    `tiles`.

    limit: About the most that contrast is multiplied by. Give a number from 1 to 256.
    tiles: How many tiles there are along each side. Give a whole number from 1 to 64.
    border: What fills the last tiles beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self, limit: float = 2.0, *, tiles: int = 8, border: Any = "repeat", input: str | None = None
    ) -> None: ...

class Expr(Node):
    r"""Computes each pixel by a WGSL expression.

    `v` is the pixel's stored value, as an `f32` or a vector of them, and `x`, `y` and `z` are its
    position, as `f32`. One `f32` fills every channel, and `true` is 1. Numbers are real, so `1/2` is 0.5,
    except beside an integer, as in `i32(x) / 2`.

    code: An expression over `v`, `x`, `y` and `z`. Give text.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    channels: The result's channels; else the input's. Give a whole number from 1 to 4.
    """
    def __init__(
        self,
        code: Any = "v",
        *,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        channels: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Arithmetic(Node):
    r"""Combines two images of one size, pixel by pixel.

    The result is `input` with `other`, so `subtract` gives `input − other`. An image of one channel
    pairs with every channel of the other. Dividing by zero gives 0. Wide types do not pass through `f32`.
    A result that the type cannot hold saturates, and a note says so.

    operation: What is done with each pair; `difference` has no sign. Give one of add, subtract, multiply, divide, difference, min, max.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        operation: Literal["add", "subtract", "multiply", "divide", "difference", "min", "max"] = "add",
        *,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        input: str | None = None,
        other: str | None = None,
    ) -> None: ...

class Blend(Node):
    r"""Mixes two images of one size.

    The result is `(1 − weight) × input + weight × other`, in stored values. An image of one channel pairs
    with every channel of the other.

    weight: The share of `other`. Give a number from 0 to 1.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        weight: float = 0.5,
        *,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        input: str | None = None,
        other: str | None = None,
    ) -> None: ...

class Colormap(Node):
    r"""Colors one channel, or labels, through a table of 256 entries.

    The result is u8 RGB. A value takes entry `round(255 (v − min) / (max − min))`, clamped to the table.
    By default a u8 value, like a label, is its own entry.

    name: A built-in map; gray if no table is given. Give one of gray, grey, red-blue, hot, jet, viridis, plasma, inferno, magma, cividis, turbo, cubehelix, spectral.
    table: 256 rows of red, green and blue. Give a file.
    min: The value of the first entry; else the low end of the frame's range. Give a number.
    max: The value of the last entry; else the high end of that range. Give a number.
    """
    def __init__(
        self,
        name: Literal[
            "gray",
            "grey",
            "red-blue",
            "hot",
            "jet",
            "viridis",
            "plasma",
            "inferno",
            "magma",
            "cividis",
            "turbo",
            "cubehelix",
            "spectral",
        ]
        | None = None,
        *,
        table: str | PathLike[str] | None = None,
        min: float | None = None,
        max: float | None = None,
        input: str | None = None,
    ) -> None: ...

class Gray(Node):
    r"""Turns color into one channel of brightness.

    It is the luma `0.299 R + 0.587 G + 0.114 B`. Alpha is dropped, and a gray image stays as it is.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Rgb(Node):
    r"""Turns gray into three equal channels.

    The type is kept. Alpha is dropped, and RGB stays as it is.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Channel(Node):
    r"""Takes one channel.

    Values are exact.

    index: Which one, from 0. Give a whole number from 0 to 3.
    """
    def __init__(self, index: int = 0, *, input: str | None = None) -> None: ...

class SplitChannels(Node):
    r"""Sends each channel on an output of its own.

    Values are exact. Connect only as many outputs as the image has channels.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class MergeChannels(Node):
    r"""Joins images of one channel into one of several.

    The inputs have one size and type, and are connected in order. Values are exact.
    """
    def __init__(
        self,
        *,
        first: str | None = None,
        second: str | None = None,
        third: str | None = None,
        fourth: str | None = None,
    ) -> None: ...

class Crop(Node):
    r"""Cuts out a rectangle, or a box of a volume.

    Values are exact, and each pixel keeps its place in space. It must lie within the image.

    x: The first column. Give a whole number.
    y: The first row. Give a whole number.
    width: How many columns; else all that are left. Give a whole number.
    height: How many rows; else all that are left. Give a whole number.
    z: The first slice. Give a whole number.
    depth: How many slices; else all that are left. Give a whole number.
    """
    def __init__(
        self,
        x: int = 0,
        *,
        y: int = 0,
        width: int | None = None,
        height: int | None = None,
        z: int = 0,
        depth: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Pad(Node):
    r"""Adds a margin.

    Values are exact, and each pixel keeps its place in space. `border=0` gives a margin of zeros.

    size: The margin on each of the four sides that has none of its own. Give a whole number from 0 to 65535 (pixels).
    left: Columns before the first. Give a whole number from 0 to 65535 (pixels).
    right: Columns after the last. Give a whole number from 0 to 65535 (pixels).
    top: Rows before the first. Give a whole number from 0 to 65535 (pixels).
    bottom: Rows after the last. Give a whole number from 0 to 65535 (pixels).
    front: Slices before a volume's first. Give a whole number from 0 to 65535 (pixels).
    back: Slices after a volume's last. Give a whole number from 0 to 65535 (pixels).
    border: What fills the margin. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 0,
        *,
        left: int | None = None,
        right: int | None = None,
        top: int | None = None,
        bottom: int | None = None,
        front: int = 0,
        back: int = 0,
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Resize(Node):
    r"""Changes the number of pixels.

    The image covers the same space, so its spacing and origin follow. With just one of `width` and
    `height`, the other keeps the proportions. Cubic is the Catmull-Rom spline.

    width: The new width. Give a whole number from 1 to 65536 (pixels).
    height: The new height. Give a whole number from 1 to 65536 (pixels).
    depth: A volume's new depth. Give a whole number from 1 to 65536 (pixels).
    scale: What every length that is not given is multiplied by. Give a number from 0.001 to 1000.
    interpolation: How values between pixels are found. Give one of nearest, linear, cubic, area.
    """
    def __init__(
        self,
        width: int | None = None,
        *,
        height: int | None = None,
        depth: int | None = None,
        scale: float | None = None,
        interpolation: Literal["nearest", "linear", "cubic", "area"] = "linear",
        input: str | None = None,
    ) -> None: ...

class Spacing(Node):
    r"""Says how far apart the pixels are, to calibrate an image.

    No pixel changes. A spacing that is left out stays as it is, or if it is unknown follows from `x` and
    the pixels' shape. It holds for the whole frame, in place of any regions.

    x: The distance from one column to the next. Give a number from 0.000000001 to 1000000000 (mm).
    y: The distance from one row to the next. Give a number from 0.000000001 to 1000000000 (mm).
    z: The distance from one slice to the next. Give a number from 0.000000001 to 1000000000 (mm).
    """
    def __init__(
        self,
        x: float | None = None,
        *,
        y: float | None = None,
        z: float | None = None,
        input: str | None = None,
    ) -> None: ...

class Resample(Node):
    r"""Changes the spacing, and with it the number of pixels.

    The new grid starts at the same outer corner, and has the whole number of pixels that comes nearest to
    covering the image. The input's spacing must be known.

    x: The new spacing of columns; else the image's finest. Give a number from 0.000000001 to 1000000000 (mm).
    y: The new spacing of rows; else that of columns. Give a number from 0.000000001 to 1000000000 (mm).
    z: The new spacing of slices; else that of columns. Give a number from 0.000000001 to 1000000000 (mm).
    interpolation: How values between pixels are found. Give one of nearest, linear, cubic, area.
    """
    def __init__(
        self,
        x: float | None = None,
        *,
        y: float | None = None,
        z: float | None = None,
        interpolation: Literal["nearest", "linear", "cubic", "area"] = "linear",
        input: str | None = None,
    ) -> None: ...

class Flip(Node):
    r"""Mirrors along one axis.

    Values are exact. The picture is mirrored on the screen, while each pixel keeps its place in space.

    axis: x swaps left and right. Give one of x, y, z.
    keep_place: Keep each pixel's place in space; else the content moves there too. Give true or false.
    """
    def __init__(
        self, axis: Literal["x", "y", "z"] = "x", *, keep_place: bool = True, input: str | None = None
    ) -> None: ...

class Transpose(Node):
    r"""Swaps rows and columns.

    Values are exact. The picture is mirrored about its diagonal on the screen, while each pixel keeps its
    place in space.

    keep_place: Keep each pixel's place in space; else the content moves there too. Give true or false.
    """
    def __init__(self, keep_place: bool = True, *, input: str | None = None) -> None: ...

class Rotate(Node):
    r"""Turns the content about the image's middle.

    Shapes keep their proportions in millimetres, also where pixels are not square. Each pixel keeps its
    place in space, so the direction turns. A volume turns about z. `border=0` fills the corners with zeros.

    angle: How far it turns, counterclockwise with row 0 at the top. Give a number from -360 to 360 (degrees).
    expand: Make the image as large as the turned one needs. Give true or false.
    interpolation: How values between pixels are found. Give one of nearest, linear, cubic.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    keep_place: Keep each pixel's place in space; else the content moves there too. Give true or false.
    """
    def __init__(
        self,
        angle: float = 0.0,
        *,
        expand: bool = False,
        interpolation: Literal["nearest", "linear", "cubic"] = "linear",
        border: Any = "repeat",
        keep_place: bool = True,
        input: str | None = None,
    ) -> None: ...

class Affine(Node):
    r"""Moves the content by an affine map.

    With the matrix `a,b,c,d,e,f`, the pixel at `x`, `y` goes to `a x + b y + c`, `d x + e y + f`, as in
    OpenCV's `warpAffine`. Twelve numbers move a volume in 3D. Each pixel keeps its place in space, so
    spacing and direction follow. To move the content there, as a registration does, set `keep-place=false`.

    matrix: Two rows of 3 numbers, or three rows of 4, in pixels. Give rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals.
    width: The result's width; else the input's. Give a whole number from 1 to 65536 (pixels).
    height: The result's height; else the input's. Give a whole number from 1 to 65536 (pixels).
    interpolation: How values between pixels are found. Give one of nearest, linear, cubic.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    keep_place: Keep each pixel's place in space; else the content moves there too. Give true or false.
    """
    def __init__(
        self,
        matrix: ArrayLike = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0)),
        *,
        width: int | None = None,
        height: int | None = None,
        interpolation: Literal["nearest", "linear", "cubic"] = "linear",
        border: Any = "repeat",
        keep_place: bool = True,
        input: str | None = None,
    ) -> None: ...

class Orient(Node):
    r"""Reorders the pixels so that the image stands upright, as the window shows it.

    Axes are swapped and reversed until their directions come nearest to x, y and z. For a PLUS file that
    gives the orientation MF, with depth downward. Values are exact, and each pixel keeps its place in
    space. An upright image stays as it is.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Slice(Node):
    r"""Takes one 2D slice out of a volume.

    The other two axes become x and y, in order. Values are exact, and each pixel keeps its place in space.

    axis: The axis that it cuts across. Give one of x, y, z.
    index: Where it cuts; else in the middle. Give a whole number.
    """
    def __init__(
        self, axis: Literal["x", "y", "z"] = "z", *, index: int | None = None, input: str | None = None
    ) -> None: ...

class Calibrate(Node):
    r"""Adds a tracked probe's calibration, as the pose `ImageToProbe`.

    No pixel changes. The matrix is of the frames as they were acquired, as in PLUS's configuration. It is
    fitted to the pixels that arrive, so the step may come after `crop`, `resize` and the others.

    matrix: Three or four rows of 4 numbers, from pixels to millimetres. Without it, no pose is added. Give rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals.
    space: The space that it leads to. Give text.
    """
    def __init__(
        self, matrix: ArrayLike | None = None, *, space: Any = "Probe", input: str | None = None
    ) -> None: ...

class Reconstruct(Node):
    r"""Inserts tracked frames into one volume, each at its pose.

    The volume lies along the axes of the reference space, and has the frames' type. A recording's poses give its
    box. A live volume has a stated box, or grows. Frames with an invalid image or pose are skipped and counted.
    A window and a live link see the volume grow; all else gets only the final one. Labels vote for each voxel.

    A parameter that is set overrules the configuration. Without either, the spacing is 0.5 mm, each voxel is the
    mean of the pixels nearest to it, and sticks fill the holes. The clip rectangle and the fan count the upright
    pixels as they were acquired, before any `crop` or `resize`.

    spacing: The size of a voxel: one number, or three for x, y and z. Give a list of numbers, such as `0,6,9`, with `.` for decimals; each from 0.001 to 100 (mm).
    config: PLUS's XML configuration, with the fixed transforms and the settings of its `VolumeReconstruction`. Give a file.
    reference: The space that the volume lies in; else the first of `Reference`, `Tracker` and `World` that the poses lead to. Give text.
    origin: The x, y and z of the first voxel of a stated box. Give a list of numbers, such as `0,6,9`, with `.` for decimals (mm).
    size: The width, height and depth of a stated box. Give a list of numbers, such as `0,6,9`, with `.` for decimals; each from 1 to 32768 (voxels).
    interpolation: Which voxels a pixel goes into. Give one of nearest, linear.
    compounding: What a voxel makes of its pixels. Give one of mean, maximum, latest.
    fill: How the voxels that no pixel went into are filled. Give one of off, stick, nearest, gaussian, gaussian-accumulation, distance.
    fill_size: The greatest length of a stick, else 9; or the side of a cube, else 5 and at most 21. Give a whole number from 3 to 64 (voxels).
    fill_sigma: The standard deviation of a Gaussian filling; else 1. Give a number from 0.1 to 20 (voxels).
    fill_share: More than this share of a cube must be known for its hole to be filled; else 0.1. Give a number from 0 to 1.
    clip: The x, y, width and height of the rectangle that is used. Give a list of numbers, such as `0,6,9`, with `.` for decimals (pixels).
    fan_angles: The angles of the fan's left and right edge, from straight down. Without them there is no fan. Give a list of numbers, such as `0,6,9`, with `.` for decimals; each from -90 to 90 (degrees).
    fan_origin: The x and y of the point where the fan's edges meet. Give a list of numbers, such as `0,6,9`, with `.` for decimals (pixels).
    fan_radii: The fan's inner and outer radius. Give a list of numbers, such as `0,6,9`, with `.` for decimals (pixels).
    min: Pixels under this value are left out. Give a number.
    like_plus: Whether to round after each pixel as PLUS does, which darkens a mean by a few levels. Else only with `config`. Give true or false.
    every: Also sends the volume so far, to every sink, after each run of so many frames. A window then gets no others. Give a whole number from 1 to 1000000.
    """
    def __init__(
        self,
        spacing: ArrayLike | None = None,
        *,
        config: str | PathLike[str] | None = None,
        reference: Any = None,
        origin: ArrayLike | None = None,
        size: ArrayLike | None = None,
        interpolation: Literal["nearest", "linear"] | None = None,
        compounding: Literal["mean", "maximum", "latest"] | None = None,
        fill: Literal["off", "stick", "nearest", "gaussian", "gaussian-accumulation", "distance"]
        | None = None,
        fill_size: int | None = None,
        fill_sigma: float | None = None,
        fill_share: float | None = None,
        clip: ArrayLike | None = None,
        fan_angles: ArrayLike | None = None,
        fan_origin: ArrayLike | None = None,
        fan_radii: ArrayLike | None = None,
        min: float | None = None,
        like_plus: bool | None = None,
        every: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Reslice(Node):
    r"""Cuts a 2D image out of a volume, along any plane.

    Points and directions are in the volume's space, in millimetres; without a spacing, lengths count voxels.
    Each pixel keeps its place in space. You look along the normal, so the columns run along `normal × right`.
    A `width` or `height` is centered on the point. Without them the picture spans the whole volume, so it
    keeps its size while the point moves.

    normal: The direction across the plane; else that across the volume's slices. Give a point such as `120,80,16`.
    point: A point of the plane; else the volume's middle. Give a point such as `120,80,16` (mm).
    right: The direction of the rows, as near as the plane allows; else x, or y if the normal is nearest to x. Give a point such as `120,80,16`.
    spacing: The distance between pixels; else the least between voxels. Give a number from 0.0001 to 1000 (mm).
    width: The result's width. Give a whole number from 1 to 65536 (pixels).
    height: The result's height. Give a whole number from 1 to 65536 (pixels).
    interpolation: How values between voxels are found. Give one of nearest, linear, cubic.
    border: What lies beyond the volume. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        normal: ArrayLike | None = None,
        *,
        point: ArrayLike | None = None,
        right: ArrayLike | None = None,
        spacing: float | None = None,
        width: int | None = None,
        height: int | None = None,
        interpolation: Literal["nearest", "linear", "cubic"] = "linear",
        border: Any = 0.0,
        input: str | None = None,
    ) -> None: ...

class Project(Node):
    r"""Flattens a volume along one of its axes, to the maximum, mean or minimum of each line of voxels.

    The other two axes become x and y, in order, as in `slice`. The result lies in the volume's middle. For a
    maximum from any other side, use `render-volume:mode=maximum`.

    method: What is kept of each line. Give one of maximum, mean, minimum.
    axis: The axis that the lines run along. Give one of x, y, z.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        method: Literal["maximum", "mean", "minimum"] = "maximum",
        *,
        axis: Literal["x", "y", "z"] = "z",
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        input: str | None = None,
    ) -> None: ...

class RenderVolume(Node):
    r"""Draws a volume, or labels, as a camera sees it.

    The result is u8 RGB. The camera starts at the patient's front, with x to the right and z up, and the whole
    volume fits the picture. Spacing and direction are honored; without a spacing, lengths count voxels.
    Values up to `min` are clear, and opacity rises from there to `max`. For more control, `transfer` has a row
    for each point of a transfer function. Labels and volumes of colors are drawn in their own colors.
    Put `as-labels` before it for a mask from a file, whose 1 would else be clear.

    mode: What a ray shows; else `blend`, or for labels `surface`. Give one of blend, maximum, surface.
    azimuth: How far the camera has moved around to the right. Give a number from -360 to 360 (degrees).
    elevation: How far it has then moved up. At -90 and an azimuth of 0, x runs right and y down. Give a number from -180 to 180 (degrees).
    zoom: How many times as large the volume is shown. Give a number from 0.1 to 100.
    perspective: The angle that the picture's shorter side spans before zooming. With 0 the rays are parallel. Give a number from 0 to 120 (degrees).
    center: The point that the camera looks at; else the volume's middle. Give a point such as `120,80,16` (mm).
    min: The greatest clear value, and the level of `surface`; else a quarter up the range, or for `maximum` its start. Give a number.
    max: The value with the last color and the full opacity; else the end of the range. Give a number.
    opacity: How much one voxel of `max` hides; else 0.5, or for `maximum` 1. A `surface` is always opaque. Give a number from 0 to 1.
    colors: The colors from `min` to `max`, or those of labels 1, 2 and so on. Give colors such as `red` or `#ffa500`, parted by commas or spaces.
    transfer: In place of the four above, 2 to 16 rows of a value and its red, green, blue and opacity from 0 to 1. Give rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals.
    shading: How strongly a light at the camera shades surfaces. Give a number from 0 to 1.
    clip_normal: Cuts away the side of a plane that this points to. Give a point such as `120,80,16`.
    clip_point: A point of that plane; else the volume's middle. Give a point such as `120,80,16` (mm).
    step: The distance between a ray's samples. A longer one is faster, and may miss thin things. Give a number from 0.1 to 8 (voxels).
    width: The picture's width. Give a whole number from 1 to 8192 (pixels).
    height: The picture's height; else its width. Give a whole number from 1 to 8192 (pixels).
    background: The color behind the volume; else black. Give colors such as `red` or `#ffa500`, parted by commas or spaces.
    """
    def __init__(
        self,
        mode: Literal["blend", "maximum", "surface"] | None = None,
        *,
        azimuth: float = 30.0,
        elevation: float = 20.0,
        zoom: float = 1.0,
        perspective: float = 0.0,
        center: ArrayLike | None = None,
        min: float | None = None,
        max: float | None = None,
        opacity: float | None = None,
        colors: Any = None,
        transfer: ArrayLike | None = None,
        shading: float = 1.0,
        clip_normal: ArrayLike | None = None,
        clip_point: ArrayLike | None = None,
        step: float = 0.5,
        width: int = 512,
        height: int | None = None,
        background: Any = None,
        input: str | None = None,
    ) -> None: ...

class Surface(Node):
    r"""Finds the surface of a volume at a level, or that of its labels, as a mesh of triangles.

    The mesh encloses the voxels that are above the level; NaN is outside. Its vertices lie where the values meet
    the level, by marching cubes. For labels they lie halfway between voxels, and labels that touch become one
    body. The mesh is watertight and faces outward. It is in millimetres, in the volume's space, or in voxels if
    the volume has no spacing. Write it to `.stl` or `.ply`, or its area and volume to a table.

    level: The value at the surface. Without it, that is halfway between each volume's least and greatest value. Give a number.
    label: The one value that is inside. Without it, labels are inside unless they are 0. Give a whole number.
    closed: Caps an object that touches the volume's edge, half a voxel past its last voxels. An open mesh has no volume. Give true or false.
    max_triangles: Refuses a surface that would have more triangles than about this. Each takes 18 bytes. Give a whole number from 1 to 1000000000.
    """
    def __init__(
        self,
        level: float | None = None,
        *,
        label: int | None = None,
        closed: bool = True,
        max_triangles: int = 20000000,
        input: str | None = None,
    ) -> None: ...

class Gaussian(Node):
    r"""Blurs with a Gaussian.

    It works along every axis of an image or volume. The weights are sampled at whole pixels and
    sum to 1. Cost grows linearly with the size.

    sigma: The standard deviation. Give a number from 0.01 to 100 (pixels).
    size: The window's width; else it reaches 3 sigma. Give an odd number from 1 to 601 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self, sigma: float = 1.0, *, size: int | None = None, border: Any = "repeat", input: str | None = None
    ) -> None: ...

class Box(Node):
    r"""Replaces each pixel with the mean of the square around it.

    In a volume it is a cube. Cost grows linearly with the size.

    size: The square's width. Give an odd number from 1 to 601 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(self, size: int = 3, *, border: Any = "repeat", input: str | None = None) -> None: ...

class Median(Node):
    r"""Replaces each pixel with the median of the square around it.

    Values are exact. It removes speckle and keeps edges. Sizes up to 9 are much the fastest.

    size: The square's width. Give an odd number from 1 to 63 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(self, size: int = 3, *, border: Any = "repeat", input: str | None = None) -> None: ...

class Bilateral(Node):
    r"""Blurs, but not across edges.

    A neighbor within a disk counts by a Gaussian of its distance, times a Gaussian of how much its value
    differs. Cost grows with the disk's area.

    sigma: The standard deviation in space. Give a number from 0.1 to 20 (pixels).
    sigma_value: The standard deviation in value; else a tenth of the range from black to white. Give a number from 0.000000000000001 to 1000000000000000.
    size: The disk's width; else it reaches 2 sigma. Give an odd number from 1 to 81 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        sigma: float = 2.0,
        *,
        sigma_value: float | None = None,
        size: int | None = None,
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class NonLocalMeans(Node):
    r"""Removes speckle by averaging the pixels whose surroundings look alike.

    Each pixel in the window counts by `exp(-SSD / (2 h²))`, where SSD sums the squared differences
    between its patch and the middle pixel's. For that, values run from 0 at black to 1 at white. It makes
    one pass. Cost grows with the window's area, and little with the patch.

    h: How different two patches may be; more smooths more. Give a number from 0.000001 to 1000000000.
    patch: The width of the patches that are compared. Give an odd number from 1 to 11 (pixels).
    window: The width of the square that is searched. Give an odd number from 1 to 63 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        h: float = 0.15,
        *,
        patch: int = 3,
        window: int = 11,
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Srad(Node):
    r"""Speckle-reducing anisotropic diffusion, after Yu and Acton.

    Brightness flows between neighbors where the local contrast is no more than speckle's, so tissue
    evens out and edges stay. Nothing flows over the border, and the mean is kept. Speckle's contrast
    is taken to fall as `exp(-t / 6)` with the time `t`. Contrast is relative to the value above black,
    plus 1/255 of the range so that black has none. Cost grows with the iterations.

    iterations: How many steps it takes. Give a whole number from 1 to 200.
    speckle: The standard deviation of even tissue, divided by its mean. Give a number from 0.001 to 10.
    step: The time of one step. Give a number from 0.001 to 1.
    """
    def __init__(
        self, iterations: int = 10, *, speckle: float = 0.3, step: float = 0.5, input: str | None = None
    ) -> None: ...

class Sharpen(Node):
    r"""Sharpens by unsharp masking.

    The result is `v + amount × (v − blurred)`, where the blur is that of `gaussian`.

    amount: How much of the detail is added. Give a number from 0 to 100.
    sigma: The size of the detail. Give a number from 0.01 to 100 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self, amount: float = 1.0, *, sigma: float = 1.0, border: Any = "repeat", input: str | None = None
    ) -> None: ...

class Convolve(Node):
    r"""Convolves with any 2D kernel.

    The kernel is mirrored, as in SciPy's `convolve`, and its middle is at `size / 2`. It may have up to
    255 rows and columns. A number may be a fraction such as `1/9`. An unsigned result cannot be negative,
    so a derivative needs `to=f32`; a note says if values were clipped.

    kernel: The weights, row by row. Give rows of equal length, such as `1,2,1;2,4,2;1,2,1`, with `.` for decimals.
    normalize: Divide the weights by their sum. Give true or false.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        kernel: ArrayLike = ((1.0,),),
        *,
        normalize: bool = False,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Gradient(Node):
    r"""Gives the slope of one channel along each axis, as a vector field.

    Slopes are per pixel, from central differences. `magnitude` turns them into an edge image.

    sobel: Also smooth across each slope with the weights 1, 2, 1, as Sobel's operator does. Give true or false.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(self, sobel: bool = False, *, border: Any = "repeat", input: str | None = None) -> None: ...

class LaplacianOfGaussian(Node):
    r"""Finds blobs and ridges: the sum of the second derivatives of a Gaussian blur.

    The result is `f32`, per square pixel, and negative on a bright blob. The window reaches 4 sigma.
    The weights are SciPy's, shifted to sum to zero so that a flat image gives 0.

    sigma: The blur's standard deviation. Give a number from 0.5 to 75 (pixels).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(self, sigma: float = 1.0, *, border: Any = "repeat", input: str | None = None) -> None: ...

class Spectrum(Node):
    r"""Shows the spectrum's magnitude as `ln(1 + |F|)`, with the frequency zero in the middle.

    Each channel is transformed over all spatial axes, in `f32`, or `f64` if the image is and the device has it.

    normalize: Divide each frame by its greatest value, so that it shows as a picture. Give true or false.
    """
    def __init__(self, normalize: bool = True, *, input: str | None = None) -> None: ...

class FrequencyFilter(Node):
    r"""Keeps a band of spatial frequencies: a low, high or band pass.

    Frequencies reach 0.5 along an axis, and count the same in every direction. Each edge of the band is
    Butterworth's, `1 / (1 + (f / cutoff)^(2 order))`, so half of the amplitude passes at the cutoff. The
    image wraps around at its borders. A high pass has negative values, so give it a signed type or keep
    the mean; a note says if values were clipped.

    max: Higher frequencies are removed. Give a number from 0.000001 to 1 (cycles per pixel).
    min: Lower frequencies are removed. Give a number from 0.000001 to 1 (cycles per pixel).
    order: How steep the band's edges are. Steep ones ring. Give a whole number from 1 to 32.
    keep_mean: Let the frequency zero pass in any case. Give true or false.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        max: float | None = None,
        *,
        min: float | None = None,
        order: int = 2,
        keep_mean: bool = False,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        input: str | None = None,
    ) -> None: ...

class Hilbert(Node):
    r"""Gives the analytic signal along one axis, or its envelope or phase.

    It is that of `scipy.signal.hilbert`. The input has one channel, and wraps around along the axis. The
    result is `f32`, or `f64` if the image is and the device has it.

    axis: The axis along which the signal runs. Give one of x, y, z.
    part: `analytic` has two channels, the input and its Hilbert transform; `phase` is in degrees. Give one of analytic, envelope, phase, imaginary.
    """
    def __init__(
        self,
        axis: Literal["x", "y", "z"] = "y",
        *,
        part: Literal["analytic", "envelope", "phase", "imaginary"] = "analytic",
        input: str | None = None,
    ) -> None: ...

class MovingAverage(Node):
    r"""Averages each pixel over the latest frames.

    The first frame stands in for those before it. Cost grows with the number of frames.

    frames: How many frames count. Give a whole number from 1 to 256 (frames).
    weighted: Weigh the newest of `n` frames by `n`, the one before by `n − 1`, and so on. Give true or false.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    """
    def __init__(
        self,
        frames: int = 5,
        *,
        weighted: bool = False,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        input: str | None = None,
    ) -> None: ...

class Persistence(Node):
    r"""Lets earlier frames fade, as a scanner's persistence does.

    The result is `weight × the last result + (1 − weight) × the frame`. It is kept as `f32` from frame to
    frame, so rounding does not build up. A pixel that is not finite is forgotten with its frame.

    weight: How much of the last result stays. Give a number from 0 to 0.99.
    """
    def __init__(self, weight: float = 0.5, *, input: str | None = None) -> None: ...

class FrameDifference(Node):
    r"""Shows what has changed since an earlier frame.

    The result is `|frame − earlier|`, in the input's type. The first frame stands in for those before it,
    so its own result is zero. Wide types do not pass through `f32`.

    lag: How far back the earlier frame is. Give a whole number from 1 to 256 (frames).
    signed: Keep the sign, as `f32`. Give true or false.
    """
    def __init__(self, lag: int = 1, *, signed: bool = False, input: str | None = None) -> None: ...

class RunningMax(Node):
    r"""Keeps each pixel's greatest value so far.

    Values are exact. Without `frames`, a seek starts it afresh.

    frames: How many of the latest frames count; else all. Give a whole number from 1 to 256 (frames).
    """
    def __init__(self, frames: int | None = None, *, input: str | None = None) -> None: ...

class MMode(Node):
    r"""Shows the pixels along a line as time passes.

    Each frame adds a column on the right, with the line's start at the top. The samples are about a pixel
    apart, interpolated linearly, and include both ends. Columns before the first frame are 0. As x is time,
    the result has no spacing; if the input has one, its region and the metadata field `RowSpacing` give the
    millimetres between rows. Moving the line starts the picture afresh; while paused, it is drawn again from the latest frames.

    x1: The column where the line starts; else the middle one. Give a number from 0 to 65535 (pixels).
    y1: The row where it starts. Give a number from 0 to 65535 (pixels).
    x2: The column where it ends; else where it starts. Give a number from 0 to 65535 (pixels).
    y2: The row where it ends; else the last. Give a number from 0 to 65535 (pixels).
    frames: How many frames are shown, which is the result's width. Give a whole number from 1 to 8192 (frames).
    """
    def __init__(
        self,
        x1: float | None = None,
        *,
        y1: float = 0.0,
        x2: float | None = None,
        y2: float | None = None,
        frames: int = 256,
        input: str | None = None,
    ) -> None: ...

class Threshold(Node):
    r"""Labels the pixels of one channel: 1 within a range, and 0 elsewhere.

    The bounds are included and compared exactly. NaN gets 0.

    min: The least value that is labeled. Give a number.
    max: The greatest value that is labeled. Give a number.
    """
    def __init__(
        self, min: float | None = None, *, max: float | None = None, input: str | None = None
    ) -> None: ...

class Otsu(Node):
    r"""Labels the bright pixels of one channel, by Otsu's threshold for each frame.

    The threshold parts the histogram into two classes whose means differ most for their sizes, and what
    lies above it gets 1. Types other than u8 are counted in 256 bins between the frame's extremes. A flat
    frame gets no label.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class AsLabels(Node):
    r"""Treats an image of one channel as labels, such as a segmentation from a file.

    Integers of up to 32 bits are kept. Floats and longer integers become `i32`.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Erode(Node):
    r"""Shrinks bright regions: each pixel takes the least value around it.

    Values are exact. A label stays only where its whole neighborhood has it, and else becomes 0.

    size: The neighborhood's width. Give an odd number from 1 to 63 (pixels).
    shape: The neighborhood's shape. In a volume it has three dimensions. Give one of square, disk, cross.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 3,
        *,
        shape: Literal["square", "disk", "cross"] = "square",
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Dilate(Node):
    r"""Grows bright regions: each pixel takes the greatest value around it.

    Values are exact. Labels grow only into the background.

    size: The neighborhood's width. Give an odd number from 1 to 63 (pixels).
    shape: The neighborhood's shape. In a volume it has three dimensions. Give one of square, disk, cross.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 3,
        *,
        shape: Literal["square", "disk", "cross"] = "square",
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Open(Node):
    r"""Removes bright specks: erodes, then dilates.

    Values are exact.

    size: The neighborhood's width. Give an odd number from 1 to 63 (pixels).
    shape: The neighborhood's shape. In a volume it has three dimensions. Give one of square, disk, cross.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 3,
        *,
        shape: Literal["square", "disk", "cross"] = "square",
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class Close(Node):
    r"""Fills dark gaps: dilates, then erodes.

    Values are exact. A labeled pixel keeps its label.

    size: The neighborhood's width. Give an odd number from 1 to 63 (pixels).
    shape: The neighborhood's shape. In a volume it has three dimensions. Give one of square, disk, cross.
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 3,
        *,
        shape: Literal["square", "disk", "cross"] = "square",
        border: Any = "repeat",
        input: str | None = None,
    ) -> None: ...

class ConnectedComponents(Node):
    r"""Gives each connected region a label of its own.

    Neighbors with the same label are connected, in a volume also between slices. The new labels are `u32`,
    and count from 1 in the order of each region's first pixel, as in scikit-image. 0 stays the background.

    diagonal: Pixels that touch only at a corner or, in a volume, an edge are connected too. Give true or false.
    """
    def __init__(self, diagonal: bool = True, *, input: str | None = None) -> None: ...

class RegionGrowing(Node):
    r"""Labels the region around a seed whose values are like the seed's.

    A pixel of one channel gets 1 if it is within every bound that is given, and is connected to the seed by
    such pixels. With no bound it must equal the seed, as in scikit-image's `flood`. It grows anew in each
    frame; if the seed itself is out of bounds, the frame gets no label.

    x: The seed's column; else the middle one. Give a whole number.
    y: The seed's row; else the middle one. Give a whole number.
    z: The seed's slice; else the middle one. Give a whole number.
    tolerance: How far a value may be from the seed's. Give a number from 0 to 1000000000000000000000000000000.
    min: The least value. Give a number.
    max: The greatest value. Give a number.
    diagonal: Pixels that touch only at a corner or, in a volume, an edge are connected too. Give true or false.
    """
    def __init__(
        self,
        x: int | None = None,
        *,
        y: int | None = None,
        z: int | None = None,
        tolerance: float | None = None,
        min: float | None = None,
        max: float | None = None,
        diagonal: bool = True,
        input: str | None = None,
    ) -> None: ...

class Overlay(Node):
    r"""Draws labels over an image, with outlines.

    The result is u8 RGB. The image runs from black to white as in the window, and label 0 is clear. An
    outline lies inside its region and is opaque.

    opacity: How much the labels cover the image. Give a number from 0 to 1.
    outline: The outlines' width. Give a whole number from 0 to 32 (pixels).
    colors: The colors of labels 1, 2 and so on, which then repeat; else each gets a hue. Give colors such as `red` or `#ffa500`, parted by commas or spaces.
    """
    def __init__(
        self,
        opacity: float = 0.3,
        *,
        outline: int = 1,
        colors: Any = None,
        image: str | None = None,
        labels: str | None = None,
    ) -> None: ...

class Patches(Node):
    r"""Cuts each frame into pieces of one size, which may overlap.

    The steps after it work on one piece at a time, until `stitch` puts them together. A piece has a margin
    of `overlap` times its size on every side, and what lies within the margins covers the frame once. So the
    first piece starts before the frame, and the last may end after it. Pieces come row by row, and a volume
    is cut slice by slice unless they have a `depth`. Values are exact, and each piece keeps its place in space.

    size: The width and the height, where they are not given. Give a whole number from 1 to 65536 (pixels).
    overlap: The share of a piece's size that each of its margins takes. Give a number from 0 to 0.49.
    width: A piece's width. Give a whole number from 1 to 65536 (pixels).
    height: A piece's height. Give a whole number from 1 to 65536 (pixels).
    depth: The depth of a volume's pieces; else they are 2D. Give a whole number from 1 to 65536 (pixels).
    border: What a piece holds beyond the frame's edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    color_border: The border of a frame with several channels; else the same. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(
        self,
        size: int = 256,
        *,
        overlap: float = 0.0,
        width: int | None = None,
        height: int | None = None,
        depth: int | None = None,
        border: Any = "repeat",
        color_border: Any = None,
        input: str | None = None,
    ) -> None: ...

class Stitch(Node):
    r"""Puts the pieces that `patches` has cut together again.

    It drops their margins, and gives one frame in the place of the one that was cut. Values are exact. The
    steps between may change the pieces' values, type and channels, resize them, or crop their margins. A
    frame that has lost a piece is dropped.

    blend: Fades from each piece to the next across their overlap, which hides the seams. Labels never blend. Give true or false.
    """
    def __init__(self, blend: bool = False, *, input: str | None = None) -> None: ...

class BlockMatching(Node):
    r"""Finds how the tissue has moved since an earlier frame.

    The block around every `step`th pixel of one channel is sought in the earlier frame. A vector is the
    motion from there to here, in the input's pixels, refined between pixels by cubic interpolation. The field
    has one pixel for each block, and lies over the image in space. The first frame stands in for those
    before it, so its own field is zero. Cost grows with `(block × window / step)²`.

    metric: How blocks are compared. Give one of sad, ssd, ncc.
    block: The blocks' width. Give an odd number from 3 to 41 (pixels).
    window: The width of the square of shifts that are tried. Give an odd number from 3 to 65 (pixels).
    step: The distance between blocks. Give a whole number from 1 to 256 (pixels).
    lag: How far back the earlier frame is. Give a whole number from 1 to 256 (frames).
    min: A block whose mean is under this does not move. Nor does a flat one. Give a number.
    both_ways: Also seek the earlier frame's blocks in this one, and take the mean of both motions. Give true or false.
    backward: Make the vectors point from here to the earlier frame, as FAST's do. Give true or false.
    x: The first column of the region that moves; outside it, vectors are 0. Give a whole number.
    y: The region's first row. Give a whole number.
    width: The region's columns; else all the rest. Give a whole number.
    height: The region's rows; else all the rest. Give a whole number.
    """
    def __init__(
        self,
        metric: Literal["sad", "ssd", "ncc"] = "ncc",
        *,
        block: int = 11,
        window: int = 11,
        step: int = 8,
        lag: int = 1,
        min: float | None = None,
        both_ways: bool = False,
        backward: bool = False,
        x: int = 0,
        y: int = 0,
        width: int | None = None,
        height: int | None = None,
        input: str | None = None,
    ) -> None: ...

class VectorMedian(Node):
    r"""Removes stray vectors.

    Each vector is replaced by the one in the square around it whose distances to the others have the least
    sum, so no new vector is made. Cost grows with the fourth power of the size.

    size: The square's width. Give an odd number from 1 to 15 (vectors).
    border: What lies beyond the edge. Give repeat, mirror, reflect, wrap, or a number to fill with.
    """
    def __init__(self, size: int = 3, *, border: Any = "repeat", input: str | None = None) -> None: ...

class Magnitude(Node):
    r"""Gives each vector's length, as `f32`."""
    def __init__(self, *, input: str | None = None) -> None: ...

class VectorColor(Node):
    r"""Colors a vector field: the hue is the direction, and the brightness the length.

    The result is u8 RGB. Right is red, down yellow-green, left cyan and up violet. In a volume, z adds only
    to the length.

    max: The length that is brightest; else each frame's greatest. Give a number from 0.000000000000000000000000000001 to 1000000000000000000000000000000.
    """
    def __init__(self, max: float | None = None, *, input: str | None = None) -> None: ...

class TrackTemplate(Node):
    r"""Follows a rectangle of the first frame through the later ones.

    In each frame of one channel, the template is sought around where it last was, and its place is refined
    between pixels. The row has `x` and `y` of its middle and the shifts `dx` and `dy` since the first frame,
    in pixels, and `dx_mm` and `dy_mm` if the spacing is known. `score` is the correlation for `ncc`, and
    else the mean absolute or squared difference. `region` labels the rectangle, for `overlay`. A seek, or
    another rectangle, takes a new template.

    x: The template's first column; else it is in the middle. Give a whole number.
    y: The template's first row; else it is in the middle. Give a whole number.
    width: The template's width. Give a whole number from 2 to 200 (pixels).
    height: The template's height. Give a whole number from 2 to 200 (pixels).
    window: The width of the square of shifts that are tried. Give an odd number from 3 to 201 (pixels).
    metric: How the template is compared. Give one of sad, ssd, ncc.
    """
    def __init__(
        self,
        x: int | None = None,
        *,
        y: int | None = None,
        width: int = 32,
        height: int = 32,
        window: int = 21,
        metric: Literal["sad", "ssd", "ncc"] = "ncc",
        input: str | None = None,
    ) -> None: ...

class Demodulate(Node):
    r"""Turns RF channel data into IQ.

    It mixes down by the acquisition's demodulation frequency, or else its center frequency, and runs a
    fifth-order Butterworth filter forward and backward, so echoes keep their times. Band-pass sampled
    data works too. The magnitude of the result, which is `f32`, is the RF's amplitude.
    Data that is IQ already is only filtered and decimated.

    cutoff: Where the low-pass halves the amplitude; else half the bandwidth. Without one, the center frequency, up to a quarter of the sampling frequency, or 0.45 of it for IQ that is not decimated. Give a number from 0.001 to 1000 (MHz).
    decimation: Keeps one sample in so many. Give a whole number from 1 to 64.
    """
    def __init__(
        self, cutoff: float | None = None, *, decimation: int = 1, input: str | None = None
    ) -> None: ...

class Tgc(Node):
    r"""Amplifies deep echoes, which is time-gain compensation.

    The gain in dB is `2 × attenuation × center frequency × depth`, plus that of `gains`. Harmonic
    echoes come back at their own frequency. The result is
    `f32`. A scanner's RF lines have no known depth, so they take only `gains`.

    attenuation: The tissue's attenuation, one way; else 0.5, or 0 if there are `gains`. Give a number from 0 to 20 (dB/(MHz·cm)).
    gains: Gains in dB at evenly spaced depths from the first row to the last, such as `0,6,9`. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    """
    def __init__(
        self, attenuation: float | None = None, *, gains: ArrayLike | None = None, input: str | None = None
    ) -> None: ...

class Ensemble(Node):
    r"""Stacks consecutive frames of channel data into one.

    `beamform` then works out each delay once for several frames, which is faster, and the Doppler nodes
    take the stack as their ensemble. It must fit in one frame, which on a software driver has about 2 GB.

    frames: How many make a stack. Give a whole number from 1 to 1024 (frames).
    """
    def __init__(self, frames: int = 16, *, input: str | None = None) -> None: ...

class Beamform(Node):
    r"""Focuses channel data at each point of a grid, by delay and sum or an adaptive method.

    It interpolates linearly, and turns IQ's phase back. Plane, diverging and focused transmits are told
    from their delays. A frame's transmits are averaged coherently; a focused one counts only near its
    beam. The grid includes its ends. It is polar if an angle is given, or if the array is curved and no x
    is; z is then the depth along each beam. The result is `f32`, RF or IQ as the input is.

    `dmas`, `coherence-factor` and `minimum-variance` give narrower beams than `das`. `slsc` gives coherence
    and no echoes, as IQ without a phase, so that `envelope` and `log-compress` follow every method alike.
    A parameter that the method does not have is refused.

    x_min: The first column's x; else the first element's. Give a number from -10000 to 10000 (mm).
    x_max: The last column's x; else the last element's. Give a number from -10000 to 10000 (mm).
    z_min: The first row's z; else the first sample's depth. Give a number from -10000 to 10000 (mm).
    z_max: The last row's z; else the last sample's depth. Give a number from -10000 to 10000 (mm).
    angle_min: The first beam's angle toward +x; else the first element's, or minus `angle-max`. Give a number from -90 to 90 (degrees).
    angle_max: The last beam's angle; else the last element's, or minus `angle-min`. Give a number from -90 to 90 (degrees).
    width: Columns; else about two for a wavelength. Give a whole number from 1 to 16384 (pixels).
    height: Rows; else two for a wavelength, or eight for RF, or sixteen for `dmas` of RF. Give a whole number from 1 to 16384 (pixels).
    f_number: The depth over the receiving aperture's width, or 0 for all elements; else 1, or 0 for a flat array's sector. Give a number from 0 to 20.
    apodization: The weights over that aperture. `slsc` and `minimum-variance` take none. Give one of rectangular, hann, hamming.
    method: How the elements' echoes become a pixel. Give one of das, dmas, coherence-factor, slsc, minimum-variance.
    compound: For `dmas`, `coherence-factor` and `minimum-variance`: whether transmits are averaged before the method or after it; else before. Give one of before, after.
    band_min: For `dmas` of RF: the lower end of the band that is kept; else the carrier. Give a number from 0.01 to 3000 (MHz).
    band_max: Its upper end; else three times the carrier. Give a number from 0.01 to 3000 (MHz).
    exponent: For `dmas` of IQ: the root that is taken of each echo, and the power of their sum; else 2. Give a number from 1 to 5.
    lags: For `slsc`: the greatest distance of two elements that are compared; else an eighth of the array. Give a whole number from 1 to 4095 (elements).
    kernel: For `slsc` and `minimum-variance`: the rows that correlations are summed over; else about a wavelength's. Give an odd number from 1 to 31 (rows).
    subarray: For `minimum-variance`: the subarrays' length, where that is under half of a pixel's aperture; else half of it, up to 128. Give a whole number from 1 to 128 (elements).
    loading: For `minimum-variance`: what is added to the covariance's diagonal, as a share of that diagonal's mean; else 0.01. Give a number from 0.0001 to 10000.
    """
    def __init__(
        self,
        x_min: float | None = None,
        *,
        x_max: float | None = None,
        z_min: float | None = None,
        z_max: float | None = None,
        angle_min: float | None = None,
        angle_max: float | None = None,
        width: int | None = None,
        height: int | None = None,
        f_number: float | None = None,
        apodization: Literal["rectangular", "hann", "hamming"] = "rectangular",
        method: Literal["das", "dmas", "coherence-factor", "slsc", "minimum-variance"] = "das",
        compound: Literal["before", "after"] | None = None,
        band_min: float | None = None,
        band_max: float | None = None,
        exponent: float | None = None,
        lags: int | None = None,
        kernel: int | None = None,
        subarray: int | None = None,
        loading: float | None = None,
        input: str | None = None,
    ) -> None: ...

class Envelope(Node):
    r"""Gives the echoes' amplitude.

    That is the magnitude of IQ, or of RF's analytic signal along the beams. The result is `f32`, with a
    column for each beam and depth downward, however a scanner stored its lines.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class LogCompress(Node):
    r"""Turns amplitude or power into decibels.

    The result is `f32`, with 0 dB at the reference and no less than −300.

    reference: The value of 0 dB; else each frame's greatest. Give a number from 0.000000000000000000000000000001 to 1000000000000000000000000000000.
    power: Take `10·log10`, not `20·log10`; else so if the step before sends power. Give true or false.
    """
    def __init__(
        self, reference: float | None = None, *, power: bool | None = None, input: str | None = None
    ) -> None: ...

class DynamicRange(Node):
    r"""Turns decibels into shades of gray.

    The result is u8: white from `−gain` dB up, and black from `range` below that.

    gain: What is added first. Give a number from -300 to 300 (dB).
    range: The span from black to white. Give a number from 1 to 300 (dB).
    """
    def __init__(self, gain: float = 0.0, *, range: float = 60.0, input: str | None = None) -> None: ...

class ScanConvert(Node):
    r"""Draws beams where they lie: as a sector, a curved scan or a rectangle.

    Columns are beams and rows are depths, both with their ends included. The frame's own geometry is used
    where the parameters give none, so any image will do if they give all of it. The picture just holds the
    scan, has true spacing, and is interpolated linearly. Around the scan it is 0, or −300 for decibels.

    width: Columns; else as many as make pixels square, and 640 on the longer side. Give a whole number from 2 to 16384 (pixels).
    height: Rows; else likewise. Give a whole number from 2 to 16384 (pixels).
    depth_min: The first row's depth from the probe; without any geometry, 0. Give a number from 0 to 10000 (mm).
    depth_max: The last row's depth. Give a number from 0 to 10000 (mm).
    angle_min: The first beam's angle toward +x. Give a number from -180 to 180 (degrees).
    angle_max: The last beam's angle. Give a number from -180 to 180 (degrees).
    radius: A curved probe's radius. Give a number from 0 to 10000 (mm).
    x_min: A linear scan's first beam. Give a number from -10000 to 10000 (mm).
    x_max: A linear scan's last beam. Give a number from -10000 to 10000 (mm).
    """
    def __init__(
        self,
        width: int | None = None,
        *,
        height: int | None = None,
        depth_min: float | None = None,
        depth_max: float | None = None,
        angle_min: float | None = None,
        angle_max: float | None = None,
        radius: float | None = None,
        x_min: float | None = None,
        x_max: float | None = None,
        input: str | None = None,
    ) -> None: ...

class WallFilter(Node):
    r"""Takes the echoes of slow tissue out of each ensemble.

    It gathers ensembles as `doppler` does, and sends each as one stack for the Doppler nodes. `svd` reads a
    small matrix back for each.

    method: What counts as clutter. Give one of polynomial, svd.
    order: The polynomial's degree, or how many singular vectors go. Give a whole number from 0 to 64.
    ensemble: How many frames make an ensemble; else 16, or those of a stack. Give a whole number from 2 to 1024 (frames).
    step: Frames from one ensemble to the next; else a whole one. Give a whole number from 1 to 1024 (frames).
    """
    def __init__(
        self,
        method: Literal["polynomial", "svd"] = "polynomial",
        *,
        order: int = 1,
        ensemble: int | None = None,
        step: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Doppler(Node):
    r"""Measures each pixel's velocity toward the probe, from the lag-one autocorrelation.

    The result is `f32` in m/s, with PyMUST's sign. It wraps around at a quarter wavelength for each frame.
    One result comes for each ensemble, at its last frame; the other frames count as skipped.

    ensemble: How many frames make a result; else 16, or those of a stack. Give a whole number from 2 to 1024 (frames).
    smooth: The side of a Hamming window over which the autocorrelation is averaged. Give an odd number from 1 to 63 (pixels).
    step: Frames from one result to the next; else a whole ensemble. Give a whole number from 1 to 1024 (frames).
    """
    def __init__(
        self,
        ensemble: int | None = None,
        *,
        smooth: int = 1,
        step: int | None = None,
        input: str | None = None,
    ) -> None: ...

class PowerDoppler(Node):
    r"""Gives each pixel's mean power over an ensemble.

    After `wall-filter` that shows where there is flow, whatever its direction. The result is `f32`, for
    `log-compress`. Ensembles are gathered as by `doppler`.

    ensemble: How many frames make a result; else 16, or those of a stack. Give a whole number from 2 to 1024 (frames).
    smooth: The side of a Hamming window over which the power is averaged. Give an odd number from 1 to 63 (pixels).
    step: Frames from one result to the next; else a whole ensemble. Give a whole number from 1 to 1024 (frames).
    """
    def __init__(
        self,
        ensemble: int | None = None,
        *,
        smooth: int = 1,
        step: int | None = None,
        input: str | None = None,
    ) -> None: ...

class SpectralDoppler(Node):
    r"""Shows the velocities in a gate as time passes.

    Each ensemble adds a column on the right: the power spectrum under a Hann window, averaged over the
    gate. The top row is the Nyquist velocity toward the probe, and row `height / 2` is rest. The result is
    `f32`, for `log-compress`; the metadata field `NyquistVelocity` gives its scale in m/s. Moving the gate
    starts the picture afresh.

    x: The gate's middle; else the image's. Give a number from -10000 to 10000 (mm).
    z: The gate's depth; else the image's middle. Give a number from -10000 to 10000 (mm).
    size: The gate's side. Give an odd number from 1 to 15 (pixels).
    ensemble: How many frames make a spectrum; else 16, or those of a stack. Give a whole number from 2 to 1024 (frames).
    step: Frames from one column to the next; else a whole ensemble. Give a whole number from 1 to 1024 (frames).
    width: The picture's columns. Give a whole number from 1 to 8192 (pixels).
    height: The picture's rows, which are frequencies. Give a whole number from 2 to 4096 (pixels).
    """
    def __init__(
        self,
        x: float | None = None,
        *,
        z: float | None = None,
        size: int = 5,
        ensemble: int | None = None,
        step: int | None = None,
        width: int = 256,
        height: int = 128,
        input: str | None = None,
    ) -> None: ...

class ColorFlow(Node):
    r"""Paints velocity over a B-mode picture, where there is flow.

    Flow toward the probe runs from red to yellow, and away from blue to cyan. The result is u8 RGB; for a
    fan, put `scan-convert` after it. As a step after `doppler`, it takes the latest other picture.

    floor: Flow shows where its power is within this of the frame's greatest. Give a number from 0 to 200 (dB).
    min: Slower flow is not shown. Give a number from 0 to 100 (m/s).
    max: The speed of the palest colors; else the Nyquist velocity. Give a number from 0.000001 to 100 (m/s).
    """
    def __init__(
        self,
        floor: float = 12.0,
        *,
        min: float = 0.0,
        max: float | None = None,
        velocity: str | None = None,
        power: str | None = None,
        image: str | None = None,
    ) -> None: ...

class Statistics(Node):
    r"""Measures the values in a region of each frame.

    The region is a rectangle, or the whole frame, and of that only what `mask` labels if it is connected.
    Each channel gets a row of `name`, `channel`, `count`, `mean`, `std`, `min` and `max`. NaN and infinities
    do not count. `std` divides by the count, as NumPy does. Wide types are measured in `f64`, on the host.

    x: The first column. Give a whole number.
    y: The first row. Give a whole number.
    width: How many columns; else all that are left. Give a whole number.
    height: How many rows; else all that are left. Give a whole number.
    z: The first slice. Give a whole number.
    depth: How many slices; else all that are left. Give a whole number.
    name: What the region is called in the table. Give text.
    """
    def __init__(
        self,
        x: int = 0,
        *,
        y: int = 0,
        width: int | None = None,
        height: int | None = None,
        z: int = 0,
        depth: int | None = None,
        name: Any = "region",
        image: str | None = None,
        mask: str | None = None,
    ) -> None: ...

class RegionProperties(Node):
    r"""Measures the size, place and shape of each label.

    Each label above 0 gets a row. `pixels` is their count. `x` and `y` are the centroid, and `left`, `top`,
    `width` and `height` the bounding box, in pixels. `x_mm`, `y_mm` and `z_mm` place the centroid in space.
    `area_mm2` and `perimeter_mm` (Crofton's, from four directions) follow the spacing. `major_axis_mm`,
    `minor_axis_mm` and `angle` describe the ellipse with the same moments; the angle is in degrees,
    counterclockwise from x. A volume has `z`, `front`, `depth` and `volume_mm3`, and no shape.

    In a frame with several calibrated regions, each label is measured in its own; one that lies in none of
    them, or across two scales, has no sizes. If no spacing is known at all, sizes are in pixels and their
    names end with `_px`. Labels may be up to 1,048,575.
    """
    def __init__(self, *, input: str | None = None) -> None: ...

class Fwhm(Node):
    r"""Measures a point target's full width at half maximum, across the beams and along them.

    The peak is the brightest pixel near `x` and `z`, or in the whole frame if they are not given. The row has
    `name`, the peak's `x_mm`, `z_mm` and `amplitude`, and the widths `lateral_mm` and `axial_mm`. Each width
    ends where the amplitude first falls to half, found linearly between pixels; it is empty if the frame ends
    before. That is 6 dB down, so amplitude, power and decibels give the same. Other values count as
    amplitude, so measure before `dynamic-range`. A polar grid needs no `scan-convert`.

    x: The x near which the peak lies. Give a number from -10000 to 10000 (mm).
    z: Its z. Give a number from -10000 to 10000 (mm).
    radius: How far from there the peak is sought; else 1. Give a number from 0.001 to 10000 (mm).
    name: What the target is called in the table. Give text.
    """
    def __init__(
        self,
        x: float | None = None,
        *,
        z: float | None = None,
        radius: float | None = None,
        name: Any = "target",
        input: str | None = None,
    ) -> None: ...

class Contrast(Node):
    r"""Measures the contrast, CNR and generalized CNR (gcnr) between a disk and its background.

    The outside is a ring around the disk, or another disk if `outside-x` or `outside-z` is given. With the
    means and variances of their amplitudes, `contrast_db` is `20·log10(inside / outside)`, and `cnr` is the
    means' distance over the root of the variances' sum. `gcnr` is 1 less the overlap of their histograms.
    The row also has `name`, and each region's mean and count of pixels. NaN and infinities do not count.

    Means are of amplitude also where the frame has power or decibels; other values count as amplitude, so
    measure before `dynamic-range`. The histograms are of the values as they come, so after an adaptive
    beamformer, whose dark pixels would all share one bin, put `log-compress` first. A polar grid needs no
    `scan-convert`.

    x: The x of the disk's center; else the frame's middle. Give a number from -10000 to 10000 (mm).
    z: Its z; else the frame's middle. Give a number from -10000 to 10000 (mm).
    radius: The disk's radius. Give a number from 0.001 to 10000 (mm).
    outside_x: The x of the outside's center; else the disk's. Give a number from -10000 to 10000 (mm).
    outside_z: Its z; else the disk's. Give a number from -10000 to 10000 (mm).
    outside_min: The outside's inner radius; else 1.5 times `radius` around the disk, and 0 elsewhere. Give a number from 0 to 10000 (mm).
    outside_max: Its outer radius; else that which gives it the disk's area. Give a number from 0.001 to 10000 (mm).
    bins: The histograms' bins, which evenly span the values of both regions. With few pixels for each, `gcnr` comes out too high. Give a whole number from 2 to 65536.
    name: What the target is called in the table. Give text.
    """
    def __init__(
        self,
        x: float | None = None,
        *,
        z: float | None = None,
        radius: float = 2.0,
        outside_x: float | None = None,
        outside_z: float | None = None,
        outside_min: float | None = None,
        outside_max: float | None = None,
        bins: int = 256,
        name: Any = "target",
        input: str | None = None,
    ) -> None: ...

class Segment(Node):
    r"""Labels each pixel with an ONNX model.

    A pixel gets the best class from 1 up whose score is over `threshold` and at least that of class 0, or else
    0. Of equal scores, the later class wins. One score gives 1 where it is over `threshold`, and a model that
    gives integers or ends in `ArgMax` gives the labels themselves. They have the frame's size and place. `docs/networks.md` says how
    frames are fed.

    model: The ONNX file. Give a file.
    threshold: The score that a class must pass. Give a number.
    activation: What is applied to the scores first. Give one of none, softmax, sigmoid.
    ignore: The classes that are left out. The others are numbered anew. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    output: The model's output that has the scores; else its first. Give text.
    engine: What runs the model: our own kernels (`gpu`) or ONNX Runtime (`cpu`). With `auto` it is ours, except on a software driver that has the other beside it. Give one of auto, gpu, cpu.
    scale: What values are multiplied by; else integers become 0 to 1 by their type, and floats stay. Give a number.
    mean: What is then subtracted: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    std: What the result is divided by: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    size: The width, height and depth for a model that leaves them open; else the frame's. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    fit: How a frame of other proportions is brought to that size. Give one of stretch, pad, width.
    layout: Where the model has its channels. With `auto`, its shape says. Give one of auto, channels-first, channels-last.
    frames: How many of the latest frames the model takes, as channels or along an axis of their own. Give a whole number from 1 to 256.
    """
    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        threshold: float = 0.5,
        activation: Literal["none", "softmax", "sigmoid"] = "none",
        ignore: ArrayLike | None = None,
        output: Any = None,
        engine: Literal["auto", "gpu", "cpu"] = "auto",
        scale: float | None = None,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        size: ArrayLike | None = None,
        fit: Literal["stretch", "pad", "width"] = "stretch",
        layout: Literal["auto", "channels-first", "channels-last"] = "auto",
        frames: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Classify(Node):
    r"""Scores each frame with an ONNX model.

    Each frame gives one row, with a column for each class. If there are several, the column `best` then names the
    one with the highest score. `docs/networks.md` says how frames are fed.

    model: The ONNX file. Give a file.
    labels: The name of each class, parted by commas; else they are `class_0`, `class_1` and so on. Give text.
    labels_file: A text file with the name of each class on a line, in place of `labels`. Give a file.
    activation: What is applied to the scores first. Give one of none, softmax, sigmoid.
    output: The model's output that has the scores; else its first. Give text.
    engine: What runs the model: our own kernels (`gpu`) or ONNX Runtime (`cpu`). With `auto` it is ours, except on a software driver that has the other beside it. Give one of auto, gpu, cpu.
    scale: What values are multiplied by; else integers become 0 to 1 by their type, and floats stay. Give a number.
    mean: What is then subtracted: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    std: What the result is divided by: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    size: The width, height and depth for a model that leaves them open; else the frame's. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    fit: How a frame of other proportions is brought to that size. Give one of stretch, pad, width.
    layout: Where the model has its channels. With `auto`, its shape says. Give one of auto, channels-first, channels-last.
    frames: How many of the latest frames the model takes, as channels or along an axis of their own. Give a whole number from 1 to 256.
    """
    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        labels: Any = None,
        labels_file: str | PathLike[str] | None = None,
        activation: Literal["none", "softmax", "sigmoid"] = "none",
        output: Any = None,
        engine: Literal["auto", "gpu", "cpu"] = "auto",
        scale: float | None = None,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        size: ArrayLike | None = None,
        fit: Literal["stretch", "pad", "width"] = "stretch",
        layout: Literal["auto", "channels-first", "channels-last"] = "auto",
        frames: int | None = None,
        input: str | None = None,
    ) -> None: ...

class Network(Node):
    r"""Runs an ONNX model, and gives its outputs as they are.

    An output is an image if it has a picture's shape, and else a tensor. Each of the model's inputs and outputs is a
    port, as `cineflow info` lists them; the first input is also `input`, and the chosen output `output`.
    `docs/networks.md` says how frames are fed.

    model: The ONNX file. Give a file.
    output: The model's output that becomes the node's first; else the model's first. Give text.
    engine: What runs the model: our own kernels (`gpu`) or ONNX Runtime (`cpu`). With `auto` it is ours, except on a software driver that has the other beside it. Give one of auto, gpu, cpu.
    scale: What values are multiplied by; else integers become 0 to 1 by their type, and floats stay. Give a number.
    mean: What is then subtracted: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    std: What the result is divided by: one number, or one for each channel. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    size: The width, height and depth for a model that leaves them open; else the frame's. Give a list of numbers, such as `0,6,9`, with `.` for decimals.
    fit: How a frame of other proportions is brought to that size. Give one of stretch, pad, width.
    layout: Where the model has its channels. With `auto`, its shape says. Give one of auto, channels-first, channels-last.
    frames: How many of the latest frames the model takes, as channels or along an axis of their own. Give a whole number from 1 to 256.
    """
    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        output: Any = None,
        engine: Literal["auto", "gpu", "cpu"] = "auto",
        scale: float | None = None,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        size: ArrayLike | None = None,
        fit: Literal["stretch", "pad", "width"] = "stretch",
        layout: Literal["auto", "channels-first", "channels-last"] = "auto",
        frames: int | None = None,
        input: str | None = None,
        **inputs: str,
    ) -> None: ...

class Wgsl(Node):
    r"""Runs your own WGSL for each pixel.

    The WGSL defines `fn pixel` or `fn source`, as `docs/kernels.md` describes. The input is bound as `image`,
    and a second one as `other`. Each `params.NAME` in it is a further parameter, of type `f32`, which must be
    given. It may import files beside it, as `docs/shaders.md` describes. The viewer reads the files again when
    one is saved.

    file: A file of WGSL. Give a file.
    code: The WGSL itself, in place of a file. Give text.
    to: The result's type; else the input's. Give one of u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64.
    channels: The result's channels; else the input's. Give a whole number from 1 to 4.
    """
    def __init__(
        self,
        file: str | PathLike[str] | None = None,
        *,
        code: Any = None,
        to: Literal["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] | None = None,
        channels: int | None = None,
        input: str | None = None,
        other: str | None = None,
        **parameters: float,
    ) -> None: ...
