import mlflow
import numpy as np
import pandas as pd
import pytest

from affetto.bundles import load_bundle
from affetto.models.sequence.trained import CurvePredictor


def test_deams_real_clips_run_from_audio_to_a_served_model(project, shared_data):
    project.configure(
        "dynamic: {min_tracks: 12, folds: 2, compare_models: [mlr]}\n"
        "presets: {all_clips: {dynamic: {protocols: [mediaeval_2014, cross_validation]}}}\n"
        "preset: mediaeval_2014+all_clips"
    )
    until = ["--to-outputs", "deam.predictions_dynamic"]
    project.run("--pipelines", "deam", *until, "--params", f"raw={shared_data},jobs=1")
    predictions = pd.read_parquet(project.reporting("deam") / "predictions_dynamic.parquet")
    tested = predictions.groupby("protocol")["track"].nunique().to_dict()
    assert tested == {"mediaeval_2014": 1, "cross_validation": 12}
    assert predictions["time_s"].min() == 15

    scores = pd.read_parquet(project.root / "data/07_model_output/deam/scores_dynamic.parquet")
    headline = predictions[predictions["default"] & (predictions["target"] == "arousal")]
    rmse = np.sqrt(np.mean((headline["truth"] - headline["prediction"]) ** 2))
    listed = scores.query("default and target == 'arousal' and metric == 'rmse'")["value"]
    assert listed.item() == pytest.approx(rmse)

    saved = load_bundle(CurvePredictor, project.root / "data/06_models/deam/dynamic.zip")
    (logged,) = project.root.glob("data/09_tracking/**/MLmodel")
    features = np.random.default_rng(0).normal(size=(9, len(saved.names)))
    served = mlflow.pyfunc.load_model(str(logged.parent))
    np.testing.assert_allclose(
        served.predict(pd.DataFrame(features, columns=saved.names))[saved.targets],
        saved.predict(saved.names, features),
        atol=1e-5,
    )
