import mlflow
import numpy as np
import pandas as pd
import pytest

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import load_model
from affetto.bundles import load_bundle
from affetto.evaluation.scores import COLUMNS
from affetto.features.tables import FeatureTables
from affetto.models.regressor import Regressor

SMALL = """
jobs: 1
corpora:
  demo:
    ingestion: {demo: {tracks: 24}}
    static: {folds: 3, trials: 2, compare_models: []}
    dynamic: {folds: 2, compare_models: []}
    segments: {folds: 2, emotion_trials: 1}
"""


@pytest.fixture(scope="module")
def demo(module_project):
    module_project.configure(SMALL)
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
    assert "not audio" in skipped["error"].iloc[0]


def test_the_report_draws_its_plots_offline_in_a_browser(demo, browser):
    page = browser.new_page()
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
