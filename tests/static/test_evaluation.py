from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics as reference

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.evaluation import metrics
from affetto.evaluation.scores import bootstrap_weights
from affetto.evaluation.splits import NEVER_TESTED, assign_folds
from affetto.evaluation.static.cross_validation import cross_validate
from affetto.evaluation.static.cue_effects import cue_effects
from affetto.evaluation.static.importance import family_errors, last_eliminated
from affetto.evaluation.static.personal import compare_listeners, fit_listeners
from affetto.evaluation.static.protocols import split
from affetto.evaluation.static.scoring import p_values_against, score
from affetto.models.kernel_ridge import KernelRidge
from affetto.models.static import Mean
from affetto.models.training import train


def validated(examples, model=None, jobs=1):
    trainer = partial(train, model or KernelRidge(), trials=2, inner_folds=3)
    return cross_validate(trainer, examples, assign_folds(examples.groups, 4, seed=0), jobs=jobs)


def test_weighted_metrics_equal_the_references_on_repeated_rows():
    random = np.random.default_rng(0)
    truth = random.normal(size=40)
    guess, counts = truth + random.normal(0.3, 1, 40), random.integers(0, 4, 40)
    a, b = truth.repeat(counts), guess.repeat(counts)
    concordance = 2 * np.cov(a, b, bias=True)[0, 1] / (a.var() + b.var() + (a - b).mean() ** 2)
    for metric, expected in [
        (metrics.pearson, stats.pearsonr(a, b).statistic),
        (metrics.r2, reference.r2_score(a, b)),
        (metrics.rmse, reference.root_mean_squared_error(a, b)),
        (metrics.mae, reference.mean_absolute_error(a, b)),
        (metrics.ccc, concordance),
    ]:
        assert metric(truth, guess, counts[None])[0] == pytest.approx(expected)
        assert metric(a, b) == pytest.approx(expected)
    assert metrics.pearson(truth, np.full(40, 0.1)) == 0


@given(
    st.lists(st.integers(0, 15), min_size=2).filter(lambda g: len(set(g)) > 1), st.integers(2, 10)
)
def test_folds_keep_groups_together_in_any_order(groups, count):
    folds = assign_folds(groups, count, seed=1)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(count, len(set(groups)))
    assert list(assign_folds(groups[::-1], count, seed=1)) == list(folds[::-1])


def test_the_bootstrap_redraws_whole_groups():
    values = np.random.default_rng(0).normal(size=50)
    weights = bootstrap_weights(np.arange(50).repeat(20), seed=0)
    spread = metrics.weighted_mean(values.repeat(20), weights)[1:].std()
    assert spread == pytest.approx(stats.sem(values), rel=0.1)


def test_shuffled_labels_score_about_zero(planted):
    examples = planted(tracks=300)
    shuffled = examples.labels.sample(frac=1, random_state=0).set_axis(examples.labels.index)
    real, chance = (
        score(validated(some).predictions()).set_index(["target", "metric"])["value"]["mean"]
        for some in (examples, replace(examples, labels=shuffled))
    )
    assert real["r"] > 0.9
    assert abs(chance["r"]) < 0.15
    assert abs(chance["r2"]) < 0.05


def test_a_fold_s_predictions_ignore_its_own_labels(planted):
    examples = planted()
    first = validated(examples)
    spoilt = examples.labels.copy()
    spoilt[first.folds == 0] *= -7
    second = validated(replace(examples, labels=spoilt), jobs=2)
    a, b = (run.predictions().set_index("fold")[["prediction", "low"]] for run in (first, second))
    assert a.loc[0].equals(b.loc[0])
    assert not a.loc[1].equals(b.loc[1])


def test_importance_and_significance_find_the_planted_families(planted):
    examples = planted()
    fitted, baseline = validated(examples), validated(examples, Mean()).predictions()
    lost = family_errors(fitted.by_fold, examples, fitted.folds)
    assert lost.idxmax().to_dict() == {"valence": "set/harmony", "arousal": "set/rhythm"}
    assert lost.loc["set/idle"].abs().max() < 0.05
    assert p_values_against(fitted.predictions(), baseline).max() < 1e-6
    assert p_values_against(baseline, fitted.predictions()).min() > 0.99


def test_the_planted_features_outlast_elimination(planted):
    best = last_eliminated(planted(), count=2).set_index("target")["features"]
    assert best["valence"] == "set/harmony.0, set/harmony.1"
    assert best["arousal"].startswith("set/rhythm.0, ")
    alone = last_eliminated(planted().columns(["set/idle.0"]))
    assert alone["features"].tolist() == ["set/idle.0"] * 2


def test_a_planted_interaction_is_the_only_one_found():
    random = np.random.default_rng(0)
    cues = pd.DataFrame(random.normal(size=(200, 3)), columns=["tempo", "mode", "pitch"])
    joy = cues["tempo"] * (1 + cues["mode"]) + random.normal(size=200)
    effects = cue_effects(cues, pd.DataFrame({"joy": joy}))
    found = effects[effects["q"] < 0.001]
    assert found[["test", "cue", "other"]].to_numpy().tolist() == [
        ["correlation", "tempo", ""],
        ["interaction", "tempo", "mode"],
    ]


def test_a_listener_s_mood_helps_where_it_was_planted_and_age_does_not():
    random = np.random.default_rng(0)
    shares = pd.DataFrame(random.uniform(0.1, 0.6, (60, 2)), columns=["joy", "calm"])
    heard = shares.index.repeat(80)
    sessions = pd.DataFrame(
        {"mood": random.integers(1, 6, 4800), "age": random.normal(30, 8, 4800)}, heard
    )
    odds = special.logit(shares.loc[heard]) + 0.5 * (sessions[["mood"]].to_numpy() - 3)
    sessions[["joy", "calm"]] = (random.random(odds.shape) < special.expit(odds)).astype(int)
    folds = {0: (shares[30:], shares[:30]), 1: (shares[:30], shares[30:])}
    gains = compare_listeners(sessions, folds, shares.index.to_series(), seed=0).set_index("known")
    assert gains.loc["mood", "ci_low"] > 0.03
    assert gains.loc["age", "ci_low"] < 0
    chances = fit_listeners(sessions, shares, ["mood", "age"]).predict([0.5, 0.5], mood=5)
    assert chances == pytest.approx(special.expit(1.0), abs=0.04)


def test_an_official_split_does_not_train_on_a_copy_of_a_test_recording(planted):
    examples = planted(tracks=30)
    tracks = pd.DataFrame({"track": examples.labels.index, "split": ["train"] * 25 + ["Test"] * 5})
    tracks.loc[[0, 28], "recording"] = "same"
    corpus = Corpus("mine", tracks)
    kept, folds = split(examples, "official_split", corpus, Labels(), folds=5, seed=0)
    assert list(kept.labels.index) == list(examples.labels.index[1:])
    assert list(folds) == [NEVER_TESTED] * 24 + [0] * 5
