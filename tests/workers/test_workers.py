import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from affetto.errors import AudioError, SettingsError
from affetto.workers import Patience, run_each

PATIENT = Patience(base_s=60, per_audio_s=0)


def acting(folder):
    """Work that does what its item says. As a closure, it reaches the workers by value."""

    def act(item):
        from affetto.audio import progress

        if item == "crash" or (item == "crash once" and not (folder / item).exists()):
            (folder / item).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if item == "hang":
            os.kill(os.getpid(), signal.SIGSTOP)
        if item == "long":
            progress.listener.get()(3600)
            time.sleep(3.5)
        if item == "bad":
            raise AudioError("it is silent")
        if item == "bug":
            raise SettingsError("not this file's fault")
        if isinstance(item, float):
            time.sleep(item % 1)
        return os.getpid()

    return act


@pytest.fixture
def run(tmp_path):
    return partial(run_each, acting(tmp_path), patience=PATIENT)


def errors(outcomes):
    return {item: str(value) for item, value in outcomes if isinstance(value, AudioError)}


def test_a_crash_or_a_hang_costs_only_itself(run):
    items = [1, "crash", 2, "hang", "bad", "long", "crash once", 3]
    outcomes = list(run(items, jobs=2, patience=Patience(base_s=2, per_audio_s=0.01)))
    assert sorted(map(str, dict(outcomes))) == sorted(map(str, items))
    assert len(outcomes) == len(items)
    failed = errors(outcomes)
    assert failed.keys() == {"crash", "hang", "bad"}
    assert "crash" in failed["crash"]
    assert "hang" in failed["hang"]
    assert failed["bad"] == "it is silent"


def test_workers_are_reused_and_end_with_the_run(run):
    pids = {pid for _, pid in run(range(20), jobs=2)}
    assert len(pids) == 2
    assert not any(map(psutil.pid_exists, pids))


def test_a_run_that_is_left_ends_its_workers(run):
    with closing(run([1, "hang"], jobs=1)) as outcomes:
        _, pid = next(outcomes)
    assert not psutil.pid_exists(pid)


def test_other_errors_are_raised(run):
    with pytest.raises(SettingsError, match="not this file's fault"):
        list(run(["bug"], jobs=1))


def test_busy_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time; from affetto.workers import *\n"
        "def work(_): os.write(1, b'%d\\n' % os.getpid()); time.sleep(100)\n"
        "list(run_each(work, [1, 2], patience=Patience(100, 0), jobs=2))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() != parent.stdout.readline()
        parent.kill()
        # The pipe closes only when every process that holds it has ended.
        parent.communicate(timeout=20)


def test_no_item_is_lost_with_a_dask_worker(run, cluster):
    items, outcomes = [*(number + 0.1 for number in range(30)), "crash", "bad"], []
    for outcome in run(items, scheduler=cluster.address):
        outcomes.append(outcome)
        if len(outcomes) == 6:
            # The one that is known to be at work: its child has just answered.
            cluster.kill(psutil.Process(outcome[1]).ppid())
    assert len(outcomes) == len(items)
    assert dict(outcomes).keys() == set(items)
    assert errors(outcomes).keys() == {"crash", "bad"}
    with pytest.raises(SettingsError, match="not this file's fault"):
        list(run(["bug"], scheduler=cluster.address))


def test_a_scheduler_that_does_not_answer(run, monkeypatch):
    import socket

    monkeypatch.setattr("affetto.workers.cluster._CONNECT_S", 0.2)
    with socket.socket() as unanswered, pytest.raises(SettingsError, match="no Dask scheduler"):
        unanswered.bind(("127.0.0.1", 0))
        list(run([1], scheduler=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"))
