"""`kedro run` beside other runs, and when it cannot start. A fork spares each run its imports."""

import importlib
import multiprocessing
import os
import sqlite3
import sys
from contextlib import closing

import pytest
from kedro.framework.cli.cli import KedroCLI
from kedro.framework.project import LOGGING
from mlflow.store.db import utils as mlflow_database
from omegaconf import OmegaConf

from affetto import extras
from affetto.pipelines import ingestion
from affetto.project import write_project

FORK = multiprocessing.get_context("fork")
SETTINGS = """
jobs: 1
corpora:
  demo: {ingestion: {demo: {tracks: 4, duration_s: 20}}}
  other: {ingestion: {reader: demo, demo: {tracks: 4, duration_s: 20}}}
"""


class Kedro:
    """The command, in a child process. `first` is called there beforehand."""

    def __init__(self, folder, command, first=lambda: None):
        for module in ("affetto.settings", "affetto.pipeline_registry", "kedro_mlflow.mlflow"):
            importlib.import_module(module)
        self._output = folder / f"{id(self)}.log"
        self._process = FORK.Process(target=self._main, args=(folder, command.split(), first))
        self._process.start()

    def _main(self, folder, arguments, first):
        os.chdir(folder)
        sys.stdout = sys.stderr = self._output.open("w", buffering=1)
        os.environ["COLUMNS"] = "500"
        LOGGING.configure(OmegaConf.to_container(OmegaConf.load("conf/logging.yml")))
        OmegaConf.clear_resolver("project_root")
        first()
        try:
            KedroCLI(folder)(arguments)
        except (Exception, KeyboardInterrupt) as error:
            sys.excepthook(type(error), error, error.__traceback__)
            sys.exit(1)

    def printed(self, *, fails=False):
        self._process.join(300)
        self._process.kill()
        printed = self._output.read_text()
        assert (self._process.exitcode != 0) == fails, printed[-3000:]
        return printed

    def refusal(self):
        printed = self.printed(fails=True)
        assert "Traceback" not in printed
        return printed


def new_project(folder):
    write_project(folder)
    (folder / "conf/local/parameters.yml").write_text(SETTINGS)
    return folder


def query(folder, sql):
    with closing(sqlite3.connect(folder / "data/09_tracking/mlflow.db")) as database:
        return database.execute(sql).fetchall()


def before_reading(step):
    """What makes a child call `step` in the middle of its ingestion node."""

    def patch():
        read = ingestion.read_corpus
        ingestion.read_corpus = lambda *given, **named: (step(), read(*given, **named))[1]

    return patch


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A project in which two corpora were run at once, starting with no database."""
    folder = new_project(tmp_path_factory.mktemp("runs"))
    both_running = FORK.Barrier(2, timeout=200)
    runs = [
        Kedro(folder, f"run --pipeline {name}", before_reading(both_running.wait))
        for name in ("demo.ingestion --async", "other.ingestion")
    ]
    for run in runs:
        run.printed()
    return folder


def test_two_corpora_at_once_are_both_tracked(folder):
    runs = query(folder, "select name, status, experiment_id from runs order by start_time limit 2")
    assert sorted(runs) == [("demo.ingestion", "FINISHED", 1), ("other.ingestion", "FINISHED", 1)]
    assert len(list(folder.glob("data/02_intermediate/*/corpus.zip"))) == 2


def test_a_corpus_in_use_is_refused_and_an_interrupted_run_counts_as_killed(folder):
    started, refused = FORK.Event(), FORK.Event()

    def wait_then_interrupt():
        started.set()
        refused.wait(200)
        raise KeyboardInterrupt

    first = Kedro(folder, "run --pipeline demo.ingestion", before_reading(wait_then_interrupt))
    assert started.wait(200)
    second = Kedro(folder, "run --pipelines other.cleaning,demo.cleaning").refusal()
    refused.set()
    first.printed(fails=True)
    assert "another run is working on demo" in second
    assert query(folder, "select status from runs order by start_time")[-1] == ("KILLED",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--runner ThreadRunner", "ThreadRunner is not supported"),
        ("--runner ParallelRunner", "ParallelRunner is not supported"),
        ("--pipeline emotfy", "Error: there is no pipeline 'emotfy'. Choose from deam, demo"),
        ("--pipeline demo.evaluation", "run the earlier stages first"),
    ],
)
def test_a_run_that_cannot_work_says_only_why(folder, arguments, message):
    printed = Kedro(folder, f"run {arguments}").refusal()
    assert message in printed
    assert "Repeat the previous command" not in printed


def without_extras():
    extras.MODULES = {extra: ["not_installed"] for extra in extras.MODULES}


def test_missing_extras_are_named_together_before_any_work(folder):
    choices = "preset=dynamic_algorithms,static.features=cues+opensmile"
    printed = Kedro(folder, f"run --params {choices}", without_extras).refusal()
    assert "lstm needs the extra torch" in printed
    assert "[opensmile,torch]" in printed
    assert "Completed" not in printed


def test_a_command_whose_extra_is_missing_says_how_to_install_it(folder):
    assert "[notebooks]" in Kedro(folder, "jupyter lab --port 1", without_extras).refusal()


def test_a_run_killed_while_the_database_is_made_leaves_none(tmp_path):
    def die_midway():
        mlflow_database._upgrade_db = lambda engine: os._exit(1)

    assert "Creating initial" in Kedro(new_project(tmp_path), "run", die_midway).refusal()
    assert not (tmp_path / "data/09_tracking/mlflow.db").exists()
