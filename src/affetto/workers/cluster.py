"""The same workers on a Dask cluster: each of Dask's threads watches one child process."""

import logging
import multiprocessing
import time
import warnings
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from affetto.errors import AffettoError, AudioError, SettingsError
from affetto.extras import require
from affetto.workers.process import Job, Worker, run_on

_CONNECT_S = 10
_FIRST_WORKER_S = 120
# Enough to keep every thread busy, and few enough that the scheduler's memory stays flat.
_QUEUED_PER_THREAD = 4
_RECOUNT_S = 5


class _Crew:
    """The child processes of one Dask worker. They end when Dask lets go of this object."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._idle: list[Worker] = []

    def __reduce__(self) -> tuple[type, tuple[Job]]:
        return _Crew, (self._job,)

    def run(self, item: Any) -> Any:
        # Dask marks its workers as daemons, which may have no children. Ours exit with it.
        multiprocessing.current_process().daemon = False
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker(self._job)
            weakref.finalize(self, worker.stop)
        ((_, outcome),) = run_on([worker], [item])
        self._idle.append(worker)
        return outcome


def run_on_cluster(job: Job, items: Sequence[Any], address: str) -> Iterator[tuple[Any, Any]]:
    """Yield each item with its outcome. Dask repeats the work of any worker that it loses."""
    distributed = require("distributed", extra="dask")
    with _connect(distributed, address) as client:
        # Unlike scattered data, a task's result is made again when the worker that held it dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            crew = client.submit(_Crew, job, pure=False)
        finished = distributed.as_completed(loop=client.loop, with_results=True, raise_errors=False)
        waiting = iter(items)
        running: dict[str, Any] = {}
        threads, counted_at = 1, -float("inf")
        while True:
            if time.monotonic() > counted_at + _RECOUNT_S and client.status == "running":
                threads, counted_at = sum(client.nthreads().values()) or 1, time.monotonic()
            for item in islice(waiting, max(threads * _QUEUED_PER_THREAD - len(running), 0)):
                future = client.submit(_Crew.run, crew, item, pure=False)
                running[future.key] = item
                finished.add(future)
            if not running:
                return
            future, outcome = next(finished)
            if isinstance(outcome, CancelledError):
                # Dask would log a traceback for the attempt to reconnect that closing cuts short.
                logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
                raise AffettoError(f"the Dask scheduler at {address} was lost: run again to resume")
            if future.status == "error":
                if not isinstance(outcome[1], distributed.KilledWorker):
                    raise outcome[1]
                outcome = AudioError("each Dask worker that took it was lost")
            yield running.pop(future.key), outcome


def _connect(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingsError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
    except TimeoutError:
        client.close()
        raise SettingsError(f"the Dask scheduler at {address} has no workers") from None
    return client
