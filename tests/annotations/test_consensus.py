from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from affetto.annotations import holdout
from affetto.annotations.cleaning import clean
from affetto.annotations.consensus import fit_consensus
from affetto.annotations.glad import glad
from affetto.annotations.levels import fit_levels
from affetto.annotations.panel import resample
from affetto.annotations.study import Study

BIAS = np.array([0.2, -0.2, 0, 0, 0.1, -0.1, 0, 0])
SCALE = np.array([1, 1, 1.5, 0.6, 1, 1, 1, 0])
LAG = np.array([0, 0, 0, 0, 4, -4, 0, 0])
NOISE = np.array([1, 1, 1, 1, 1, 1, 1, 4]) * 0.04


@pytest.fixture(scope="module")
def simulated(corpus_of):
    """The true curves, and eight raters of them. The last one does not listen."""
    rng = np.random.default_rng(0)

    def wander(*shape):
        return 3 * gaussian_filter1d(rng.normal(size=shape), 3) + rng.normal(size=(*shape[:-1], 1))

    truth = 0.15 * wander(80, 100)
    heard = np.stack([truth[:, 10 - lag : 90 - lag] for lag in LAG], axis=1)
    values = BIAS[:, None] + SCALE[:, None] * heard + NOISE[:, None] * wander(80, 8, 80)
    return truth[:, 10:90] * SCALE.mean(), corpus_of(curves={"valence": values})


def test_planted_raters_are_recovered(simulated):
    raters = fit_consensus(resample(simulated[1])["valence"]).raters
    np.testing.assert_allclose(raters["bias"], BIAS, atol=0.04)
    np.testing.assert_allclose(raters["lag_s"][:7], LAG[:7] / 2, atol=0.5)
    np.testing.assert_allclose(raters["scale"][:7], SCALE[:7] / SCALE.mean(), atol=0.2)
    assert raters["reliability"].iloc[7] < 0.2 < 0.7 < raters["reliability"][:7].min()
    assert raters["noise"].idxmax() == 7


def test_consensus_is_nearer_the_truth_and_knows_how_near(simulated, recipe):
    truth, corpus = simulated
    curves = clean(corpus, recipe()).labels.curves
    miss, plain = (curves[name] - truth.ravel() for name in ("valence", "valence_mean"))
    assert miss.std() < 0.8 * plain.std()
    assert 0.7 < (miss / curves["valence_error"]).std() < 1.4


def test_a_rater_who_leaves_makes_no_step(corpus_of, recipe):
    values = (np.linspace(-0.2, 0.2, 40) + np.array([[-0.4], [0], [0.4]]))[None]
    values[0, 2, 25:] = np.nan
    curves = clean(corpus_of(curves={"valence": values}), recipe()).labels.curves
    assert curves["valence_mean"].diff().min() < -0.15
    np.testing.assert_allclose(curves["valence"], np.linspace(-0.2, 0.2, 40), atol=0.01)


def test_raters_of_different_music_are_not_taken_for_biased():
    track, rater = np.indices((40, 3)).reshape(2, -1)
    truth = np.where(np.arange(40) < 20, 2.0, 8.0)
    ratings = truth[track] + np.random.default_rng(1).normal(0, 0.1, 120)
    fit = fit_levels(ratings, track, rater + 3 * (track >= 20), tracks=40, raters=6)
    np.testing.assert_allclose(fit.level, truth, atol=0.2)


def test_static_consensus_removes_the_bias_of_whoever_rated(corpus_of, recipe):
    rng = np.random.default_rng(2)
    truth, bias = rng.uniform(3, 7, 200), np.linspace(-1.5, 1.5, 10)
    track = np.repeat(np.arange(200), 3)
    rater = rng.random((200, 10)).argsort(1)[:, :3].ravel()
    valence = truth[track] + bias[rater] + rng.normal(0, 0.3, 600)
    corpus = corpus_of({"track": track.astype(str), "rater": rater.astype(str), "valence": valence})
    miss = {
        method: (
            clean(corpus, recipe(static_average=method)).labels.static["valence"] - truth
        ).std()
        for method in ("mean", "consensus")
    }
    assert miss["consensus"] < 0.5 * miss["mean"]


def test_left_out_raters_are_predicted_best_by_the_consensus(simulated):
    scores = holdout.compare(holdout.held_out_scores(Study.of(simulated[1])))
    scores = scores.query("songs == 'all'").set_index("method")
    assert scores["rmse"].idxmin() == scores["r"].idxmax() == "consensus"


def test_left_out_raters_do_not_leak(corpus_of):
    values = np.random.default_rng(3).normal(0, 0.2, (150, 5, 40)) + np.linspace(0, 0.01, 40)
    values += np.random.default_rng(4).normal(0, 0.3, (150, 5, 1))
    corpus = corpus_of(curves={"valence": values}, start_s=15)
    own = corpus.curves.groupby(["track", "rater"], as_index=False)["valence"].mean()
    scores = holdout.held_out_scores(
        Study.of(replace(corpus, ratings=own, scales={"valence": (-1, 1)}))
    )
    means = scores.groupby("method")[holdout.METRICS].mean()
    assert means["r"].abs().max() < 0.02
    assert means["rmse"].min() > 0.97 * means.loc["plain mean", "rmse"]


def test_glad_recovers_labels_expertise_and_difficulty():
    rng = np.random.default_rng(5)
    truth, ease = rng.random((100, 4)) < 0.4, np.exp(rng.normal(0.5, 0.8, (100, 4)))
    expertise = np.array([2.5, 2, 1.5, 1, 0.6, 0.3, 0.1, 0, 0, -1])
    track, rater = np.indices((100, 10)).reshape(2, -1)
    right = rng.random((1000, 4)) < expit(expertise[rater, None] * ease[track])
    ratings = pd.DataFrame(truth[track] == right, columns=list("abcd")).astype(float)
    fit = glad(ratings.assign(track=track, rater=rater), list("abcd"))
    majority = (ratings.groupby(track).mean() > 0.5) == truth
    assert ((fit.probability > 0.5) == truth).mean(axis=None) > majority.mean(axis=None) + 0.05
    assert np.corrcoef(fit.expertise, expertise)[0, 1] > 0.95
    assert np.corrcoef(np.log(fit.difficulty).to_numpy().ravel(), -np.log(ease).ravel())[0, 1] > 0.4
