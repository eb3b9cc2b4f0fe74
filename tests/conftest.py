import os
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

browser = runpy.run_path(str(ROOT / "tests" / "browser.py"))["browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return folder.resolve()


class Project:
    """A scratch copy of the project, with no data yet."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(ROOT / "conf" / "base", root / "conf" / "base")
        (root / "conf" / "local").mkdir()
        shutil.copy(ROOT / "pyproject.toml", root)
        shutil.copytree(ROOT / "src", root / "src")

    def configure(self, parameters):
        """Add YAML to conf/local."""
        (self.root / "conf" / "local" / "parameters.yml").write_text(parameters)

    def run(self, *arguments, fails=False):
        """Call `kedro run`, check whether it failed, and return all that it printed."""
        done = subprocess.run(
            [sys.executable, "-m", "kedro", "run", *arguments],
            cwd=self.root,
            env=os.environ | {"COLUMNS": "500"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode != 0) == fails, done.stdout[-5000:]
        return done.stdout

    def reporting(self, corpus):
        return self.root / "data" / "08_reporting" / corpus


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="module")
def module_project(tmp_path_factory):
    """One scratch project for all the tests of a module."""
    return Project(tmp_path_factory.mktemp("module") / "project")


class Cluster:
    """A Dask scheduler and two workers, each a process of its own, on loopback."""

    def __init__(self, local):
        self.address = local.scheduler_address
        self._nannies = list(local.workers.values())
        self._scheduler = local.scheduler

    def tasks_done(self):
        return self._scheduler.n_tasks

    def kill(self, pid=None):
        """Kill a worker outright: the one with that pid, or else the first."""
        pids = [nanny.pid for nanny in self._nannies]
        os.kill(pids[pids.index(pid) if pid else 0], signal.SIGKILL)


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path / "dask",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield Cluster(local)
