"""One pipeline over many recordings, on this machine."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from cineflow import _core
from cineflow._build import Build
from cineflow._frame import Path
from cineflow._node import Chain, Pipeline
from cineflow._running import stopped_by_signals
from cineflow._sources import Generate, PipelineFile, Source


@dataclass(frozen=True)
class BatchSummary:
    """How many recordings met each fate. `manifest.jsonl` has a line for each, with the cause of a failure."""

    done: int
    skipped: int
    failed: int


class Job:
    """The pipeline as data, which builds the graph for one recording."""

    def __init__(self, pipeline: Chain | Path) -> None:
        if isinstance(pipeline, str) and not pipeline.lower().endswith((".toml", ".fpl")):
            raise ValueError(
                f"`{pipeline}` is no pipeline file; in Python, give steps as nodes joined by `then`"
            )
        chain = Pipeline(PipelineFile(pipeline) if isinstance(pipeline, str | os.PathLike) else pipeline)
        first = chain._nodes[0]
        if isinstance(first, Generate) or not all(node._outputs for node in chain._nodes):
            raise ValueError("a batch reads and writes the files itself; leave out `Generate` and the sinks")
        self._pipeline = chain if first._is_source else Source("").then(chain)

    def __call__(self, recording: Path) -> _core.Builder:
        build = Build(is_written=True, recording=recording, is_shared=True)
        self._pipeline._add_all(build)
        return build.builder

    def run(
        self, inputs: Iterable[Path], output: Path, format: str | None, work: Callable[[_core.Batch], None]
    ) -> BatchSummary:
        """Holds the output folder while `work` does the tasks."""
        listed = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        code = "".join(node._identity() for node in self._pipeline._nodes)
        opened = _core.Batch(output, listed, format, self, code)
        try:
            work(opened)
        except BaseException:
            with contextlib.suppress(OSError):
                opened.finish()
            raise
        return BatchSummary(*opened.finish())


def batch(
    pipeline: Chain | Path, inputs: Iterable[Path], output: Path, *, format: str | None = None, jobs: int = 1
) -> BatchSummary:
    """As `cineflow batch`: writes a file for each recording into the folder `output`, `jobs` at a time.

    `pipeline` is nodes, or a pipeline file. A failure does not stop the rest, and what is finished is skipped.
    """
    if jobs < 1:
        raise ValueError(f"`jobs` cannot be {jobs}; give 1 or more")

    def work(opened: _core.Batch) -> None:
        with stopped_by_signals(opened.stop):
            opened.run(jobs)

    return Job(pipeline).run(inputs, output, format, work)
