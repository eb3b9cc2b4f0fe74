"""The time and memory that a command takes, on Linux."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    largest_mb: float
    """The peak resident memory of the largest process."""
    total_mb: float
    """The peak of all the processes together, with shared pages counted once."""


def cost(*command: object, watch: bool = False) -> Cost:
    """Run a command that must succeed. Watching its total memory takes time of its own."""
    start, total = time.perf_counter(), 0
    with tempfile.TemporaryFile() as said:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=said)
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch else 0))[0]:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                total = max(total, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.1)
        _, status, usage = ended
        if status:
            said.seek(0)
            raise SystemExit(f"{command[:8]} failed: {said.read().decode()}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu_s, usage.ru_maxrss * 1024 / 1e6, total / 1e6)
