"""Kedro's session, made safe beside other runs."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock, Timeout
from kedro.framework.hooks import hook_impl
from kedro.framework.session import KedroSession
from kedro.pipeline import Pipeline
from kedro.runner import ParallelRunner, ThreadRunner

from affetto.errors import AffettoError, SettingsError


def lock(project: Path, name: str) -> FileLock:
    """The system releases it when its process ends, however that happens."""
    return FileLock(project / "data" / ".locks" / f"{name}.lock")


class Session(KedroSession):
    """Runs one node at a time, on corpora that no other run is working on."""

    def run(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        # Nodes set the seed of torch and the threads of BLAS for the whole process, and two write
        # report.html. Other processes would inherit MLflow's open database, or have no run at all.
        if isinstance(runner := options.get("runner"), ThreadRunner | ParallelRunner):
            raise SettingsError(
                f"{type(runner).__name__} is not supported: leave out --runner. Extraction and "
                "training use every core by themselves (see the setting jobs). To work on several "
                "corpora at once, start a `kedro run` for each."
            )
        with ExitStack() as held:
            claim = _Claim(self._project_path, held)
            self._hook_manager.register(claim)
            held.callback(self._hook_manager.unregister, claim)
            outer_run = mlflow.active_run()
            try:
                return super().run(*arguments, **options)
            except KeyboardInterrupt:
                if outer_run is None:  # No hook is called, and at exit it would count as finished.
                    mlflow.end_run("KILLED")
                raise


class _Claim:
    def __init__(self, project: Path, held: ExitStack) -> None:
        self._project, self._held = project, held

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, pipeline: Pipeline) -> None:
        for corpus in sorted({node.name.partition(".")[0] for node in pipeline.nodes}):
            try:
                self._held.enter_context(lock(self._project, corpus).acquire(blocking=False))
            except Timeout:
                raise AffettoError(
                    f"another run is working on {corpus}, and the two would mix their files. "
                    "Wait until it ends, or use a second project folder (`affetto init FOLDER`)."
                ) from None
