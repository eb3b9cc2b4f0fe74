"""Child processes that take one item at a time, and the loop that watches them."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from affetto.audio import progress
from affetto.errors import AffettoError, AudioError

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
"""The environment of a worker: files are spread over the cores, so threads would only compete."""

_TICK_S = 1.0
_REPORT_EVERY_AUDIO_S = 30


@dataclass(frozen=True)
class Patience:
    """How long work may go without decoding more sound before it counts as hung.

    The wait is `base_s`, plus `per_audio_s` for each second of the recording decoded so far.
    """

    base_s: float
    per_audio_s: float


@dataclass(frozen=True)
class Job:
    work: Callable[[Any], Any]
    patience: Patience


class Worker:
    """A child process, started when it is first needed and again after it has been lost."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._process: Any = None
        self._ready = self._retried = False
        self._seconds_left = 0.0
        self.item: Any = None
        self.pipe: Any = None

    def begin(self, item: Any, *, retry: bool = False) -> None:
        if self._process is None:
            self._start()
        self.item, self._retried = item, retry
        self._seconds_left = self._job.patience.base_s
        with suppress(ConnectionError):  # `check` finds out that it has died.
            self.pipe.send(item)

    def check(self, waited_s: float, *, has_news: bool) -> tuple[Any, Any] | None:
        """The item with its outcome, once there is one."""
        if not has_news:
            self._seconds_left -= waited_s if self._ready else 0
            if self._seconds_left > 0:
                return None
            self.stop()
            return self.item, AudioError("it made the decoder hang, and was given up")
        try:
            kind, value = self.pipe.recv()
        except (EOFError, OSError):
            return self._crashed()
        if kind == "raised":
            raise value
        if kind == "done":
            return self.item, value
        patience = self._job.patience
        self._ready, self._seconds_left = True, patience.base_s + patience.per_audio_s * value
        return None

    def stop(self) -> None:
        if self._process is not None:
            process, self._process = self._process, None
            with suppress(ProcessLookupError):
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.join()
            self.pipe.close()

    def _start(self) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        arguments = {"target": _serve, "args": (self._job.work, theirs), "daemon": True}
        if _can_fork():
            process = multiprocessing.get_context("fork").Process(**arguments)  # type: ignore[arg-type]
        else:
            # Unlike the standard library's "spawn", loky does not run the user's script again.
            from joblib.externals.loky.backend.process import LokyProcess

            process = LokyProcess(**arguments, env=ONE_THREAD)
        with theirs:
            process.start()
        self._process, self._ready = process, False

    def _crashed(self) -> tuple[Any, AudioError] | None:
        self.stop()
        # A second try, because the cause may have been an earlier file or a lack of memory.
        if not self._retried:
            self.begin(self.item, retry=True)
            return None
        if not self._ready:
            raise AffettoError("a worker process could not start")
        return self.item, AudioError("it made the decoder crash, or ran out of memory")


def run_on(workers: Sequence[Worker], items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Keep `workers` busy with `items`, and yield each item with its outcome."""
    waiting = deque(items)
    busy = list(workers[: len(waiting)])
    for worker in busy:
        worker.begin(waiting.popleft())
    while busy:
        started = time.monotonic()
        news = wait([worker.pipe for worker in busy], _TICK_S)
        # Time during which the whole run was suspended is not held against a file.
        waited_s = min(time.monotonic() - started, _TICK_S)
        finished = []
        for worker in list(busy):
            if outcome := worker.check(waited_s, has_news=worker.pipe in news):
                finished.append(outcome)
                if waiting:
                    worker.begin(waiting.popleft())
                else:
                    busy.remove(worker)
        yield from finished


def usable_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _can_fork() -> bool:
    """A fork spares the child its imports, but is safe only in a process with one thread."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(ONE_THREAD)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send(("decoded", 0.0))
        while True:
            item = pipe.recv()
            progress.listener.set(_reporter(pipe))
            try:
                pipe.send(("done", work(item)))
            except AudioError as error:
                pipe.send(("done", error))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                pipe.send(("raised", error))


def _reporter(pipe: Connection) -> Callable[[float], None]:
    reported_s, reported_at = 0.0, time.monotonic()

    def report(seconds: float) -> None:
        nonlocal reported_s, reported_at
        now = time.monotonic()
        if seconds > reported_s + _REPORT_EVERY_AUDIO_S or now > reported_at + _TICK_S:
            reported_s, reported_at = seconds, now
            pipe.send(("decoded", seconds))

    return report


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_TICK_S / 4)
    os._exit(1)
