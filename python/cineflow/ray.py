"""A batch on Ray Data. It needs `pip install 'cineflow[ray]'`.

Workers write the outputs and the driver the manifest, so all must see the files under the same paths.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import pathlib
from collections.abc import Iterable, Iterator

import ray
import ray.data

from cineflow import _core
from cineflow._batch import BatchSummary, Job
from cineflow._frame import Path
from cineflow._node import Chain

__all__ = ["batch"]

# Ray schedules and repeats whole blocks. Past this many, a block has several recordings.
_MOST_BLOCKS = 10_000
# Ray would try for ever a recording that kills every worker.
_ATTEMPTS = 3


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        # Ray gives each worker its GPU's number, but only CUDA would heed that.
        for number in ray.get_gpu_ids()[:1]:
            _core.set_device(str(number))

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        input, folder, output, fingerprint = task = tuple(json.loads(row["task"]))
        attempts = pathlib.Path(folder, _core.UNFINISHED, hashlib.sha256(output.encode()).hexdigest())
        attempts.parent.mkdir(exist_ok=True)
        with attempts.open("ab") as tally:
            tally.write(b"|")
        if attempts.stat().st_size > _ATTEMPTS:
            record = (input, output, fingerprint, 0, f"{_ATTEMPTS} workers died on it; try it alone")
        else:
            record = _core.run_task(task, self._job)
            attempts.unlink()
        return {"record": json.dumps(record)}


@contextlib.contextmanager
def _joined(address: str | None, workers: int | None) -> Iterator[None]:
    if ray.is_initialized():
        if address is not None:
            raise ValueError("this process has joined a Ray already; leave `address` out")
        yield
        return
    if address is None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        processors = max(workers or 1, os.cpu_count() or 1)
        ray.init("local", num_cpus=processors, include_dashboard=False, _node_ip_address="127.0.0.1")
    else:
        ray.init(address)
    try:
        yield
    finally:
        ray.shutdown()


def batch(
    pipeline: Chain | Path,
    inputs: Iterable[Path],
    output: Path,
    *,
    format: str | None = None,
    workers: int | None = None,
    gpus_per_worker: float | None = None,
    address: str | None = None,
) -> BatchSummary:
    """As `cineflow.batch`, with the same outputs and manifest, and an actor with one device for each worker.

    It uses the Ray that this process has joined, or joins `address`, or starts a local one. If that Ray has
    GPUs, there is by default a worker for each; if not, one for each two CPUs.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"`workers` cannot be {workers}; give 1 or more")
    job = Job(pipeline)

    def work(opened: _core.Batch) -> None:
        tasks = [{"task": json.dumps(task, default=os.fspath)} for task in opened.tasks()]
        if not tasks:
            return
        with _joined(address, workers):
            resources = ray.cluster_resources()
            share = min(resources.get("GPU", 0), 1) if gpus_per_worker is None else gpus_per_worker
            room = int(resources.get("GPU", 0) / share if share else resources.get("CPU", 0))
            if workers and workers > room:
                raise ValueError(f"this Ray has room for {room} workers, not {workers}; ask for fewer")
            count = min(workers or max(room if share else room // 2, 1), len(tasks))
            records = ray.data.from_items(tasks, override_num_blocks=min(len(tasks), _MOST_BLOCKS)).map(
                _Worker,
                fn_constructor_args=(job,),
                compute=ray.data.ActorPoolStrategy(size=count),
                num_cpus=1,
                num_gpus=share,
            )
            for rows in records.iter_batches(batch_size=None, prefetch_batches=0):
                for record in rows["record"]:
                    opened.note(tuple(json.loads(record)))

    return job.run(inputs, output, format, work)
