import re
from pathlib import Path

import mlflow
import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import load_model
from affetto.bundles import load_bundle
from affetto.evaluation.scores import COLUMNS
from affetto.features.tables import FeatureTables
from affetto.models.regressor import Regressor

ROOT = Path(__file__).parents[2]
SMALL = """
jobs: 1
corpora:
  demo:
    ingestion: {demo: {tracks: 24}}
    static: {folds: 3, trials: 2}
    dynamic: {folds: 2, compare_models: []}
    segments: {folds: 2, emotion_trials: 1}
"""


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture(scope="module")
def demo(module_project):
    """One run of a small demo corpus, with the manual's own feature set and model added."""
    module_project.configure(SMALL)
    (module_project.root / "mine.py").write_text(*examples("extending.md", "python"))
    entries = examples("extending.md", "yaml")[-1]
    (module_project.root / "conf/local/parameters_mine.yml").write_text(entries)
    module_project.run("--pipeline", "demo.ingestion")
    module_project.audio = sorted((module_project.root / "data/01_raw/demo/audio").iterdir())
    module_project.audio[0].write_text("not music")
    module_project.first_output = module_project.run()
    return module_project


def test_every_task_is_scored_beside_a_baseline(demo):
    scores = pd.read_csv(demo.reporting("demo") / "scores.csv")
    assert list(scores) == COLUMNS
    headline = scores[scores["default"]].set_index(["task", "target", "metric"])
    assert headline.index.is_unique
    assert (scores.groupby("task")["model"].nunique() > 1).to_dict() == dict.fromkeys(
        ["static", "dynamic", "segments"], True
    )
    assert headline.loc[("static", "arousal", "r"), "value"] > 0.7


def test_scores_can_be_recomputed_from_the_predictions(demo):
    rows = pd.read_parquet(demo.reporting("demo") / "predictions_static.parquet")
    rows = rows.query("default and target == 'valence'")
    scores = pd.read_csv(demo.reporting("demo") / "scores.csv")
    reported = scores.query(
        "default and task == 'static' and target == 'valence' and metric == 'r'"
    )
    assert reported["value"].item() == pytest.approx(rows["truth"].corr(rows["prediction"]))
    assert rows.groupby("group")["fold"].nunique().max() == 1


def test_a_broken_file_is_listed_and_the_run_goes_on(demo):
    skipped = pd.read_csv(demo.reporting("demo") / "skipped_files.csv")
    assert set(skipped["file"]) == {str(demo.audio[0])}
    assert "no sound that can be decoded" in skipped["error"].iloc[0]


def test_the_report_draws_its_plots_offline_in_a_browser(demo, browser):
    page = browser.new_page()
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    page.goto((demo.reporting("demo") / "report.html").as_uri())
    page.wait_for_selector(".plot >> nth=-1 >> svg")
    assert page.locator(".plot").count() == page.locator(".js-plotly-plot").count() > 5
    assert page.locator("section").count() == page.locator(".caveat", has_text="ynthetic").count()
    assert not faults
    page.close()


def test_mlflow_holds_runs_trials_and_a_model_that_predicts_as_served(demo):
    client = mlflow.MlflowClient(f"sqlite:///{demo.root}/data/09_tracking/mlflow.db")
    experiment = [client.get_experiment_by_name("affetto").experiment_id]
    run = client.search_runs(experiment, "params.task = 'static' and tags.default = 'True'")[0]
    assert {"r.mean", "r2.valence"} <= set(run.data.metrics)
    assert {"data_fingerprint", "gamma"} <= set(run.data.params)
    trials = client.search_runs(experiment, f"tags.mlflow.parentRunId = '{run.info.run_id}'")
    assert len(trials) == (3 + 1) * 2

    features = load_bundle(FeatureTables, demo.root / "data/04_feature/demo/features.zip")
    logged = mlflow.pyfunc.load_model(f"{run.info.artifact_uri}/model")
    predicted = logged.predict(features.table("cues")).loc[demo.audio[1].stem]
    saved = demo.root / "data/06_models/demo/static.zip"
    served = analyze_source(demo.audio[1], load_model(saved))
    low, high = load_bundle(Regressor, saved).bounds[:, 0]
    expected = 2 * (predicted[["valence", "arousal"]] - low) / (high - low) - 1
    np.testing.assert_allclose([served.valence, served.arousal], expected, atol=1e-3)


def test_the_manuals_feature_set_and_model_learn_arousal(demo):
    scores = pd.read_csv(demo.reporting("demo") / "scores.csv")
    rows = scores.query("task == 'static' and target == 'arousal' and metric == 'r2'")
    r2 = rows.set_index(["features", "model"])["value"]
    assert r2["waveform", "kernel_ridge"] > 0.3
    assert r2["cues", "sparse"] > 0.3


def test_the_library_examples_run(demo, monkeypatch):
    monkeypatch.chdir(demo.root)
    names = {}
    exec("\n".join(examples("api.md", "python")), names)
    assert names["predictions"].shape == (1, 2)


def test_the_notebooks_run_and_draw(demo):
    """They share one kernel, cleared between them, because importing Kedro and MLflow is slow."""
    paths = sorted(ROOT.glob("notebooks/*.ipynb"))
    notebooks = [nbformat.read(path, as_version=4) for path in paths]
    assert notebooks
    assert not any(cell.get("outputs") for it in notebooks for cell in it.cells)
    cells = [
        cell for it in notebooks for cell in (nbformat.v4.new_code_cell("%reset -f"), *it.cells)
    ]
    (folder := demo.root / "notebooks").mkdir()
    joined = nbformat.v4.new_notebook()
    joined.cells = cells
    nbclient.NotebookClient(joined, timeout=300).execute(cwd=folder)
    for path, notebook in zip(paths, notebooks, strict=True):
        shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
        assert any("application/vnd.plotly.v1+json" in data for data in shown), path.name


def test_a_second_run_extracts_nothing_new_and_scores_the_same(demo):
    before = (demo.reporting("demo") / "scores.csv").read_text()
    (demo.root / "data/06_models/demo/studies/optuna.db").unlink()
    output = demo.run()
    assert "Cues: extracting 24 of 24" in demo.first_output
    assert "Cues: extracting 1 of 24" in output  # The broken file is tried again.
    assert (demo.reporting("demo") / "scores.csv").read_text() == before


def test_a_wrong_parameter_stops_the_run_without_a_traceback(demo):
    output = demo.run("--params", "static.folds=1", fails=True)
    assert "static.folds" in output
    assert "Traceback" not in output
