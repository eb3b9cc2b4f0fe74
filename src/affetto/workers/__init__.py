"""Working through many files, on this machine's cores or on a Dask cluster.

Either way the work is done in child processes that are watched and replaced, so a file that
crashes or hangs the decoder costs only itself.
"""

from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from affetto.errors import AudioError
from affetto.workers.process import Job, Patience, Worker, run_on, usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

__all__ = ["Patience", "run_each"]


def run_each(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    patience: Patience,
    jobs: int = -1,
    scheduler: str | None = None,
) -> Generator[tuple[Item, Result | AudioError]]:
    """Yield each item with `work(item)`, as they finish.

    An `AudioError` takes the place of the result where `work` raises one, crashes or hangs.
    Other errors are raised. `jobs` is a number of processes, -1 for all cores, -2 for all but
    one. With `scheduler`, the address of a Dask scheduler, the cluster's size counts instead.
    """
    if not items:
        return
    job = Job(work, patience)
    if scheduler:
        from affetto.workers.cluster import run_on_cluster

        yield from run_on_cluster(job, items, scheduler)
        return
    count = min(jobs if jobs > 0 else max(usable_cores() + 1 + jobs, 1), len(items))
    workers = [Worker(job) for _ in range(count)]
    try:
        yield from run_on(workers, items)
    finally:
        for worker in workers:
            worker.stop()
