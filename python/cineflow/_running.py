"""A started run, and its end by Ctrl-C or at exit."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import json
import operator
import signal
import socket
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from cineflow import _core
from cineflow._build import key, name_of, typed
from cineflow._frame import Frame
from cineflow._issued import Issued

_STARTED: weakref.WeakSet[Running] = weakref.WeakSet()
# How long an exit waits for the user's code in a node.
_PATIENCE_S = 2


@contextlib.contextmanager
def stopped_by_signals(stop: Callable[[], object]) -> Iterator[None]:
    """Python handles a signal only when the main thread is back from Rust, so another thread brings it back."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch() -> None:
        while number := reader.recv(1):
            if number[0] in (signal.SIGINT, signal.SIGTERM):
                stop()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    before = signal.set_wakeup_fd(writer.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        writer.shutdown(socket.SHUT_WR)
        watcher.join()
        writer.close()
        reader.close()


class Running(Issued):
    """Steers a run from any thread. That of `stream` also yields the frames.

    Dropping it, or leaving its `with` block, stops the run.
    """

    _comes_from = "`start` or `stream`"
    _run: _core.Run
    _nodes: Mapping[str, object]
    _is_unattended = False

    @classmethod
    def _of(cls, run: _core.Run, nodes: Mapping[str, object], is_unattended: bool = False) -> Self:
        running = cls._blank()
        running._run, running._nodes, running._is_unattended = run, nodes, is_unattended
        _STARTED.add(running)
        return running

    def __del__(self) -> None:
        if self._is_unattended and not sys.is_finalizing():
            warnings.warn(
                "a run was dropped, which stops it; keep what `start` gives, and `wait`", stacklevel=2
            )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        try:
            received = self._run.next()
        except StopIteration as stop:
            raise RuntimeError("a node raised StopIteration") from stop
        if received is None:
            raise StopIteration
        return Frame._received(received)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None:
            self._is_unattended = False
            return self._run.abandon()
        self.stop()
        self.wait()

    def wait(self) -> dict[str, Any]:
        """Waits for the end, and gives the report. Windows open now, and need the main thread."""
        self._is_unattended = False
        with stopped_by_signals(lambda: self._run.steer("interrupt", 0)):
            self._run.wait()
        return self.report()

    def report(self) -> dict[str, Any]:
        """What `--report` writes, so far."""
        return dict(json.loads(self._run.report()))

    def set(self, node: object, /, **parameters: Any) -> None:
        """Changes parameters between two frames. `node` is the node, its name or what `Graph.add` gave.

        `None` unsets a parameter that may be left out.
        """
        for name, value in parameters.items():
            self._run.set(name_of(node, self._nodes), key(name), None if value is None else typed(value))

    @property
    def is_paused(self) -> bool:
        return self._run.is_paused()

    def pause(self) -> None:
        """Frames that are in flight still arrive."""
        self._run.steer("pause", 0)

    def resume(self) -> None:
        self._run.steer("resume", 0)

    def step(self) -> None:
        """Lets one frame through, and pauses."""
        self._run.steer("step", 0)

    def seek(self, frame: int) -> None:
        if operator.index(frame) < 0:
            raise ValueError(f"the frame cannot be {frame}; give 0 or more")
        self._run.steer("seek", frame)

    def set_speed(self, factor: float) -> None:
        self._run.steer("speed", factor)

    def stop(self) -> None:
        """Drops the frames in flight. Files are finished, but a part of a recording replaces no older file."""
        self._is_unattended = False
        self._run.steer("stop", 0)


@atexit.register
def _end_all() -> None:
    for running in list(_STARTED):
        running._run.abandon()
    deadline = time.monotonic() + _PATIENCE_S
    while (busy := _core.close()) and time.monotonic() < deadline:
        for thread in busy:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(SystemExit))
        time.sleep(0.01)
