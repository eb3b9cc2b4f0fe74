"""Records each experiment as an MLflow run, with its Optuna trials nested beneath it."""

import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mlflow
import pandas as pd
import plotly.graph_objects as go
from mlflow.entities import Metric, Param

from affetto.bundles import save_bundle
from affetto.corpora.corpus import Corpus


def log_experiment(
    corpus: Corpus,
    scores: pd.DataFrame,
    *,
    fingerprint: str,
    params: Mapping[str, Any],
    trials: pd.DataFrame | None = None,
    figures: Mapping[str, go.Figure] | None = None,
    histories: Mapping[str, Sequence[float]] | None = None,
    model: Any = None,
    register_as: str | None = None,
) -> None:
    """Log the `scores` rows of one task, protocol, feature set and model.

    Metrics are named `<metric>.<target>`. `trials` is a `trial_table` with a `fold` column, and
    `histories` holds learning curves. `model` is a bundle that `affetto.serving` can serve.
    """
    pipeline_run = mlflow.active_run()
    if pipeline_run is None:  # Tracking is switched off for this pipeline.
        return
    client = mlflow.MlflowClient()
    experiment = pipeline_run.info.experiment_id
    what = {"corpus": corpus.name} | scores[["task", "protocol", "features", "model"]].iloc[
        0
    ].to_dict()
    tags = {"kind": "experiment", "pipeline_run": pipeline_run.info.run_id}
    tags |= {"default": str(scores["default"].any()), "mlflow.note.content": corpus.caveat}
    name = "{corpus} {task}: {model} on {features} ({protocol})".format(**what)
    run = client.create_run(experiment, run_name=name, tags=tags).info.run_id
    metrics = [_metric(f"{row.metric}.{row.target}", row.value) for row in scores.itertuples()]
    for key, values in (histories or {}).items():
        metrics += [_metric(key, value, step) for step, value in enumerate(values)]
    client.log_batch(run, metrics, _params({**what, "data_fingerprint": fingerprint, **params}))
    client.log_text(run, scores.to_csv(index=False), "scores.csv")
    for title, figure in (figures or {}).items():
        client.log_text(run, figure.to_html(include_plotlyjs=True), f"{title}.html")
    if model is not None:
        _log_model(client, run, model)
        if register_as is not None:
            mlflow.register_model(f"runs:/{run}/model", register_as)
    for trial in [] if trials is None else trials.to_dict("records"):
        _log_trial(client, experiment, run, trial)
    client.set_terminated(run)


def _log_model(client: mlflow.MlflowClient, run: str, model: Any) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bundle, folder = Path(scratch, "model.zip"), Path(scratch, "model")
        save_bundle(model, bundle)
        # Affetto is installed from its source, so no package of that name is asked for.
        mlflow.pyfunc.save_model(
            folder,
            loader_module="affetto.serving",
            data_path=str(bundle),
            pip_requirements=["mlflow"],
        )
        client.log_artifacts(run, str(folder), "model")


def _log_trial(client: mlflow.MlflowClient, experiment: str, parent: str, trial: dict) -> None:
    name = f"fold {trial['fold']}, trial {trial['trial']}"
    tags = {"kind": "trial", "mlflow.parentRunId": parent}
    run = client.create_run(experiment, run_name=name, tags=tags).info.run_id
    params = {
        key.removeprefix("param."): value
        for key, value in trial.items()
        if key.startswith(("param.", "fold")) and pd.notna(value)
    }
    losses = [_metric("inner_loss", trial["loss"])] if pd.notna(trial["loss"]) else []
    client.log_batch(run, losses, _params(params))
    client.set_terminated(run, "FINISHED" if trial["state"] == "COMPLETE" else "KILLED")


def _key(name: str) -> str:
    """A user's name for a scale or family, in the characters that MLflow allows."""
    return re.sub(r"[^\w.\- ]", "_", name)[:250]


def _metric(name: str, value: float, step: int = 0) -> Metric:
    return Metric(_key(name), float(value), int(time.time() * 1000), step)


def _params(values: Mapping[str, Any]) -> list[Param]:
    return [Param(_key(name), str(value)) for name, value in values.items()]
