"""Runs nodes on arrays, as if they were functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import numpy as np

from cineflow import array as xp
from cineflow._build import Build
from cineflow._frame import Frame, Kind, image_of, is_table, kind_of
from cineflow._mesh import Mesh
from cineflow._running import Running

if TYPE_CHECKING:
    from cineflow._node import Node

Stack: TypeAlias = Literal["frames", "volume"]
"""What the first axis of a stack of images is: time or depth."""


def _as_array(value: Any) -> Any:
    """Arrays of 64 bits become ones of 32 if that changes no value."""
    if isinstance(value, Frame | Mesh | xp.ndarray) or is_table(value):
        return value
    wide = np.asarray(value)
    if wide.dtype.name not in ("int64", "float64", "complex128"):
        return wide
    with np.errstate(over="ignore"):
        narrow = wide.astype(f"{wide.dtype.kind}{wide.itemsize // 2}")
    return narrow if np.array_equal(narrow, wide, equal_nan=True) else wide


def _as_tensor(value: Any) -> Any:
    """An array that is no gray or color image becomes a tensor."""
    is_array = isinstance(value, np.ndarray | xp.ndarray)
    if not is_array or (value.size > 0 and (value.ndim == 2 or (value.ndim == 3 and value.shape[2] <= 4))):
        return value
    return Frame(image_of(value, Kind.TENSOR))


def _stacks_among(values: Sequence[Any], stack: Stack | None) -> list[bool]:
    """Which values are stacks. Three axes that end in at most 4 are a color image, if that can be."""
    has_depth = [isinstance(value, np.ndarray | xp.ndarray) and value.ndim in (3, 4) for value in values]
    is_certain = [
        is_deep and (value.ndim == 4 or value.shape[2] > 4 or value.dtype.kind == "c")
        for value, is_deep in zip(values, has_depth, strict=True)
    ]
    if stack is None and any(is_certain):
        raise ValueError(
            f"an array of shape {values[is_certain.index(True)].shape} may be frames or a volume; "
            'say which with `stack="frames"` or `stack="volume"`'
        )
    if stack is not None and not any(has_depth):
        raise ValueError("no array is a stack of images; give one with three axes, or leave `stack` out")
    return is_certain if stack is None or any(is_certain) else has_depth


def _as_volume(array: Any) -> Any:
    """An axis of one channel keeps a narrow volume from being read as a color image."""
    return array[..., None] if array.ndim == 3 and array.dtype.kind != "c" else array


def _run(
    nodes: Sequence[Node],
    streams: Sequence[Sequence[Any]],
    count: int | None = None,
    last_feeds: Mapping[str, str] | None = None,
) -> list[list[Frame]]:
    """What the last node that has outputs sends on each, or on the first `count`."""
    from cineflow._functions import ForEach
    from cineflow._sources import Generate

    build, feeds = Build(), {}
    for port, frames in zip(nodes[0]._inputs, streams, strict=False):
        kind = Kind.IMAGE if port.kind in (Kind.ANY_IMAGE, Kind.IMAGE_OR_LABELS) else Kind(port.kind)
        source = Generate(frames, kind=kind_of(frames[0]) or kind)
        feeds[port.name] = source.named(port.name)._add_named(build)
    given = {len(nodes) - 1: last_feeds} | {0: feeds}
    names = [node._add_named(build, given.get(n)) for n, node in enumerate(nodes)]
    senders = [(name, node._outputs) for name, node in zip(names, nodes, strict=True) if node._outputs]
    sent: list[list[Frame]] = [[]]
    for name, (first, *others) in senders[-1:]:
        # A run has one stream, so sinks take the other outputs.
        for port in others[: count and count - 1]:
            sent.append([])
            kind = Kind(port.kind) if port.kind in (Kind.MEASUREMENTS, Kind.MESH) else Kind.ANY_IMAGE
            ForEach(sent[-1].append, kind=kind)._add_named(build, {"input": f"{name}.{port.name}"})
        if others:
            build.builder.select(f"{name}.{first.name}")
    sent[0] += Running._of(build.builder.stream(), build.nodes)
    return sent


def _run_split(nodes: Sequence[Node], streams: Sequence[Sequence[Any]]) -> list[list[Frame]]:
    """`SplitChannels` refuses more outputs than there are channels, which only the result before it tells."""
    from cineflow._built_in import BuiltIn
    from cineflow._functions import Map
    from cineflow.nodes import SplitChannels

    feeds = {name: str(feed) for name, feed in cast(BuiltIn, nodes[-1])._settings}
    (images,) = _run([*nodes[:-1], Map(np.asarray)], streams, last_feeds=feeds)
    return _run([SplitChannels()], [images], images[0].spec.channels) if images else [[]]


def _in_form_of(given: Any, frame: Frame) -> Any:
    if isinstance(given, Frame):
        return frame
    if frame._kind == Kind.MEASUREMENTS:
        return frame.rows
    if frame._kind == Kind.MESH:
        return frame.mesh
    result = frame.device_array if isinstance(given, xp.ndarray) else frame.array.copy()
    if np.iscomplexobj(given) and frame.spec.channels == 2 and result.dtype in (np.float32, np.float64):
        return result.view(np.result_type(result.dtype, np.complex64))[..., 0]
    return result


def _stacked(given: Any, frames: Sequence[Frame]) -> Any:
    if frames[0]._kind == Kind.MEASUREMENTS:
        return [{"frame": frame.index, **row} for frame in frames for row in frame.rows]
    results = [_in_form_of(given, frame) for frame in frames]
    if frames[0]._kind == Kind.MESH:
        return results
    return xp.stack(results) if isinstance(given, xp.ndarray) else np.stack(results)


def call(nodes: Sequence[Node], inputs: Sequence[Any], stack: Stack | None) -> Any:
    from cineflow.nodes import SplitChannels

    ports = nodes[0]._inputs
    if not max(sum(not port.is_optional for port in ports), 1) <= len(inputs) <= len(ports):
        names = ", ".join(port.name for port in ports) or "none"
        raise TypeError(f"`{nodes[0]._label}` got {len(inputs)} arrays; its inputs are: {names}")
    if stack not in (None, "frames", "volume"):
        raise ValueError(f'`stack` cannot be {stack!r}; give "frames" or "volume"')
    values = [_as_array(value) for value in inputs]
    if stack is None:
        takes_tensors = [nodes[0]._takes_any_shape or port.kind == Kind.TENSOR for port in ports]
        values = [
            _as_tensor(one) if takes else one for one, takes in zip(values, takes_tensors, strict=False)
        ]
    is_stack = _stacks_among(values, stack)
    streams = [
        [value] if not is_one else list(value) if stack == "frames" else [_as_volume(value)]
        for value, is_one in zip(values, is_stack, strict=True)
    ]
    if not all(streams):
        raise ValueError("a stack has no frames; give it at least one")
    sent = (_run_split if isinstance(nodes[-1], SplitChannels) else _run)(nodes, streams)
    if stack == "frames":
        results = [_stacked(inputs[is_stack.index(True)], frames) if frames else None for frames in sent]
    elif (most := max(map(len, sent))) == 1:
        results = [_in_form_of(inputs[0], frames[0]) if frames else None for frames in sent]
    else:
        raise ValueError(f"it sent {most} frames, not one; stream frames through it with `Generate`")
    return tuple(results) if len(results) > 1 else results[0]
