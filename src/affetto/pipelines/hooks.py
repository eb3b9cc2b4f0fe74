"""Project hooks: which configuration is in use, and what must hold before a run starts."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from kedro.config import AbstractConfigLoader
from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import CatalogProtocol
from kedro.pipeline import Pipeline
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from sqlalchemy import make_url

from affetto.extras import NEEDED_BY, check_installed
from affetto.files import replacing
from affetto.pipelines.session import lock
from affetto.pipelines.tasks import find_tasks
from affetto.project import check_current, check_path


class ProjectHooks:
    config_loader: AbstractConfigLoader | None = None
    """Kedro tells `register_pipelines` nothing, and it needs the run's list of corpora."""

    @hook_impl(wrapper=True)
    def after_context_created(self, context: KedroContext) -> Generator[None, Any, Any]:
        check_path(context.project_path)
        check_current(context.project_path)
        ProjectHooks.config_loader = context.config_loader
        # Neither MLflow, making its tables, nor kedro-mlflow, making the experiment, takes a lock.
        with lock(context.project_path, "mlflow.db"):
            _create_database(context.config_loader["mlflow"]["server"]["mlflow_tracking_uri"])
            return (yield)

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, pipeline: Pipeline, catalog: CatalogProtocol) -> None:
        inputs = {
            name.removeprefix("params:"): catalog.load(name)
            for name in sorted(pipeline.inputs())
            if name.startswith("params:")
        }
        check_installed(dict(_needed_extras(inputs)))


def _create_database(uri: str | None) -> None:
    """Whole or not at all: MLflow can never open one whose making was interrupted."""
    if not (uri and uri.startswith("sqlite:")):
        return
    url = make_url(uri)
    if url.database and not (path := Path(url.database)).exists():
        with replacing(path) as scratch:
            scratch_uri = url.set(database=str(scratch)).render_as_string()
            SqlAlchemyStore(scratch_uri, str(path.parent / "artifacts")).engine.dispose()


def _needed_extras(inputs: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """From the parameters that a run's nodes take: each choice that needs an extra, and which."""
    entries = {"model": inputs.get("models", {})}
    if inputs.get("scheduler"):
        yield "scheduler", "dask"  # Then it is the cluster that needs the feature sets' extras.
    elif "scheduler" in inputs:
        entries["features"] = inputs.get("feature_sets", {})
    tasks = tuple(f".{task}" for task in find_tasks())
    for settings in (value for name, value in inputs.items() if name.endswith(tasks)):
        for key, value in dict(settings).items():
            for word, choices in entries.items():
                for name in _names(value) if word in key else []:
                    if extra := NEEDED_BY.get(choices.get(name, {}).get("type")):
                        yield name, extra


def _names(value: str | list[str] | None) -> list[str]:
    return "+".join([value] if isinstance(value, str) else value or []).split("+")
