import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.signal import lfilter

from affetto.annotations.labels import Labels
from affetto.bundles import load_bundle, save_bundle
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError, SettingsError
from affetto.evaluation.dynamic.cross_validation import Trainer
from affetto.evaluation.dynamic.experiments import run_experiments
from affetto.evaluation.dynamic.runs import DynamicRuns
from affetto.evaluation.dynamic.settings import DynamicSettings
from affetto.features.tables import extract_tables
from affetto.models.sequence.base import SequenceModel
from affetto.models.sequence.trained import CurvePredictor
from affetto.options import build, parse
from affetto.pipelines.tasks import dynamic
from affetto.reports.page import render

CONF = yaml.safe_load((Path(__file__).parents[2] / "conf/base/parameters_dynamic.yml").read_text())
SETS = {"precomputed": {"type": "affetto.features.precomputed.Precomputed"}}
TARGETS = ["valence", "arousal"]


class Study:
    """Songs with feature files, whose simulated raters follow two features with a delay."""

    def __init__(self, folder, count=24):
        rng = np.random.default_rng(0)
        self.folder, frames, curves = folder, [], []
        for number in range(count):
            times = np.arange(1, rng.integers(70, 110)) / 2
            sections = rng.normal(size=(len(times) // 12 + 1, 5)).repeat(12, axis=0)[: len(times)]
            features = pd.DataFrame(sections + rng.normal(0, 0.5, 5), columns=list("abcde"))
            features.insert(0, "frameTime", times)
            features.to_csv(folder / f"{number}.csv", sep=";", index=False)
            frames.append(features.assign(track=f"t{number:02}"))
            felt = lfilter([0.03], [1, -0.88], features[["a", "b"]], axis=0)
            for rater in "xyz":
                rated = pd.DataFrame(felt + rng.normal(0, 0.05, felt.shape), columns=TARGETS)
                curves.append(rated.assign(track=f"t{number:02}", rater=rater, time_s=times))
        self.features = pd.concat(frames).rename(columns={"frameTime": "time_s"})
        numbers = np.arange(count)
        tracks = pd.DataFrame({"track": [f"t{n:02}" for n in numbers], "audio": None})
        tracks = tracks.assign(
            group=[f"g{n // 2}" for n in numbers],
            artist=[f"a{n // 6}" for n in numbers],
            year=2013 + numbers // 8,
            feature_file=[str(folder / f"{n}.csv") for n in numbers],
        )
        curves = pd.concat(curves, ignore_index=True)
        self.corpus = Corpus(
            "toy", tracks, curves=curves, curve_scales=dict.fromkeys(TARGETS, (-1, 1))
        )
        by_time = curves.groupby(["track", "time_s"])[TARGETS]
        means = by_time.mean()
        columns = [means, means.add_suffix("_mean"), by_time.std().add_suffix("_sd")]
        self.labels = Labels(curves=pd.concat(columns, axis=1).reset_index())
        self.tables = extract_tables(self.corpus, ["precomputed"], SETS, cache=folder, jobs=1)

    def settings(self, **changes):
        usual = {"model": "lr_smoothed", "compare_models": [], "windows_s": [[0.5, 0]]}
        return parse(DynamicSettings, CONF["dynamic"] | usual | changes, key="dynamic")

    def run(self, labels=None, jobs=1, folder=None, **changes):
        labels, settings = labels or self.labels, self.settings(**changes)
        trainer = Trainer(self.corpus, labels, settings, CONF["models"], 0, jobs, folder)
        return run_experiments(trainer, self.tables, SETS)

    def evaluate(self, **changes):
        results, predictor = self.run(**changes)
        save_bundle(results, self.folder / "runs.zip")
        results = load_bundle(DynamicRuns, self.folder / "runs.zip")
        settings = self.settings(**changes)
        scores, songs, _ = dynamic.evaluate(self.corpus, results, [predictor], settings, 0)
        sections, boards, _ = dynamic.report(
            self.corpus, self.labels, results, scores, songs, settings
        )
        return scores, boards, sections


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def perfect(study, tmp_path):
    study.labels.curves[["track", "time_s", *TARGETS]].to_csv(tmp_path / "mine.csv", index=False)
    return tmp_path / "mine.csv"


def test_every_configured_model_and_search_range_is_valid():
    from affetto.models.sequence.search import with_options

    for name in CONF["models"]:
        model = build(CONF["models"], name, SequenceModel, key="models")
        for option, (low, _) in CONF["dynamic"]["search"].get(name, {}).items():
            assert with_options(model, {option: low}) != model


def test_both_leaderboards_hold_the_users_files(study, perfect, tmp_path):
    study.features.drop(columns=["a", "b"]).to_csv(tmp_path / "noise.csv", index=False)
    scores, boards, sections = study.evaluate(
        model="level_and_contour",
        compare_models=["mlr"],
        prediction_files={"<mine>": perfect},
        feature_files={"noise": tmp_path / "noise.csv"},
    )
    arousal = boards[boards["target"] == "arousal"].set_index("board")
    algorithms = arousal.loc["algorithms"].set_index("model")
    assert algorithms["rank"].to_dict() == {
        "<mine>": 1,
        "level_and_contour": 2,
        "mlr": 3,
        "mean_curve": 4,
    }
    assert algorithms.loc["<mine>", "ccc"] == pytest.approx(1)
    assert algorithms.loc["level_and_contour", "ccc"] > 0.8
    assert algorithms.loc["mlr", "p_ccc"] < 0.001
    assert arousal.loc["features", "features"].tolist() == ["precomputed", "noise"]
    assert not scores[scores["default"]].duplicated(["target", "metric"]).any()
    page = render(study.corpus, [sections])
    assert all(word in page for word in ("Median: t", "ceiling", "&lt;mine&gt;", "CPU seconds"))


def test_scoring_is_against_the_plain_mean_from_15_s(study):
    curves = study.labels.curves
    run = study.run(Labels(curves=curves.assign(valence=0.5)))[0].runs[0]
    valence = run.predictions.query("target == 'valence'")
    np.testing.assert_allclose(valence["truth"], curves.query("time_s >= 15")["valence_mean"])
    np.testing.assert_allclose(valence["prediction"], 0.5, atol=1e-6)


@pytest.mark.parametrize("options", [{"model": "level_and_contour"}, {"trials": 3}])
def test_a_folds_predictions_ignore_its_own_ratings(study, options):
    before = study.run(folds=2, **options)[0].runs[0].predictions
    curves = study.labels.curves.copy()
    curves.loc[curves["track"].isin(before.query("fold == 0")["track"]), TARGETS] *= -1
    after = study.run(Labels(curves=curves), folds=2, jobs=2, **options)[0].runs[0].predictions
    unchanged = np.isclose(before["prediction"], after["prediction"], rtol=1e-9)
    assert (unchanged == (before["fold"] == 0)).all()


def test_protocols_keep_groups_together_or_follow_the_years(study):
    protocols = ["cross_validation", "by_artist", "mediaeval_2014", "official_split"]
    results, _ = study.run(protocols=protocols)
    tested = {
        r.protocol: r.predictions.merge(study.corpus.tracks, on="track") for r in results.runs
    }
    assert tested["cross_validation"].groupby("group_y")["fold"].nunique().max() == 1
    assert tested["by_artist"].groupby("artist")["fold"].nunique().tolist() == [1] * 4
    assert set(tested["mediaeval_2014"]["year"]) == {2014}
    trained_on = study.labels.curves.query("track < 't08'")["arousal"].mean()
    assert tested["mediaeval_2014"]["prediction"].iloc[-1] == pytest.approx(trained_on)
    assert "official_split was left out" in results.notes[0]
    with pytest.raises(DataError, match="official_split finds too few"):
        study.run(protocols=["official_split"])


def test_rejected_tracks_are_tested_but_not_trained_on(study):
    curves = study.labels.curves.copy()
    curves.loc[curves["track"] == "t03", TARGETS] = 50
    runs = [
        study.run(replace(labels, curves_dropped=["t03"]))[0].runs[0].predictions
        for labels in (study.labels, Labels(curves=curves))
    ]
    pd.testing.assert_frame_equal(*runs)
    assert "t03" in set(runs[0]["track"])


def test_ratings_at_1_hz_with_gaps_are_enough(study):
    curves = study.labels.curves.query("time_s % 1 == 0").copy()
    curves.loc[curves["track"] == "t05", ["valence", "valence_mean"]] = np.nan
    tested = study.run(Labels(curves=curves), model="level_and_contour")[0].runs[0].predictions
    assert tested["truth"].corr(tested["prediction"]) > 0.9
    assert tested.groupby("target")["track"].nunique().to_dict() == {"arousal": 24, "valence": 23}


def test_too_few_tracks_give_a_reason_and_still_score_files(study, perfect):
    scores, _, sections = study.evaluate(min_tracks=30)
    assert scores.empty
    assert "only 24 of the 24 tracks" in sections.sections[0].blocks[0].text
    scores, boards, _ = study.evaluate(min_tracks=30, prediction_files={"mine": perfect})
    assert boards["model"].tolist() == ["mine", "mean_curve"] * 2
    assert not scores["default"].any()


def test_tuning_improves_a_poor_setting_and_resumes(study, tmp_path, monkeypatch):
    from affetto.models.sequence import search

    options = {"trials": 8, "folds": 2, "search": {"lr_smoothed": {"penalty": [0.01, 1000]}}}
    first = study.run(folder=tmp_path, **options)[0].runs[0]
    losses = first.trials.query("fold == '0'")["loss"]
    assert losses.min() < losses.iloc[0]
    assert "PRUNED" in set(first.trials["state"])
    built, with_options = [], search.with_options
    monkeypatch.setattr(search, "with_options", lambda *a: built.append(1) or with_options(*a))
    again = study.run(folder=tmp_path, **options)[0].runs[0]
    pd.testing.assert_frame_equal(first.predictions, again.predictions)
    assert len(built) == 3  # The winner of each fold and of all tracks; no trial ran again.


def test_networks_are_pruned_by_epoch_and_leave_learning_curves(study, tmp_path, monkeypatch):
    monkeypatch.setitem(
        CONF["models"], "lstm", CONF["models"]["lstm"] | {"epochs": 4, "layers": [4]}
    )
    search = {"lstm": {"learning_rate": [1e-5, 0.1]}}
    options = {"protocols": ["mediaeval_2015"], "compare_models": ["lstm"], "search": search}
    run = study.run(folder=tmp_path, trials=8, **options)[0].runs[-1]
    assert {"COMPLETE", "PRUNED"} == set(run.trials["state"])
    assert len(run.histories["fold0/layers1/validation_rmse"]) == 4
    assert len(list(tmp_path.glob("checkpoints/*.npz"))) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"protocols": ["2016"]}, "there is no '2016'"),
        ({"compare_models": ["lsmt"]}, "no entry 'lsmt'"),
        ({"trials": 1, "search": {"lr_smoothed": {"depth": [1, 2]}}}, "no number called depth"),
        ({"prediction_files": {"mean_curve": "a.csv"}}, "is the name of a model"),
    ],
)
def test_faulty_settings_are_named(study, changes, message):
    with pytest.raises(SettingsError, match=message):
        study.run(**changes)


def test_the_saved_default_model_predicts_the_same_with_numpy_alone(study, tmp_path):
    _, predictor = study.run(model="level_and_contour", folds=2)
    save_bundle(predictor, tmp_path / "model.zip")
    features = np.random.default_rng(0).normal(size=(20_000, 5))
    np.save(tmp_path / "features.npy", features)
    script = """
import pathlib, sys, numpy as np
from affetto.bundles import load_bundle
from affetto.models.sequence.trained import CurvePredictor
model = load_bundle(CurvePredictor, pathlib.Path("model.zip"))
np.save("curves.npy", model.predict(model.names[::-1], np.load("features.npy")[:, ::-1]))
assert not {"scipy", "sklearn", "torch", "optuna", "kedro", "mlflow"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    expected = predictor.predict(predictor.names, features)
    np.testing.assert_allclose(np.load(tmp_path / "curves.npy"), expected, atol=1e-6)
    with pytest.raises(DataError, match="needs 1 more features"):
        load_bundle(CurvePredictor, tmp_path / "model.zip").predict(predictor.names[1:], features)
