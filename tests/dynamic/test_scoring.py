import numpy as np
import pandas as pd
import pytest
from scipy import stats

from affetto.evaluation.dynamic.ranking import p_better, rank
from affetto.evaluation.dynamic.scoring import score_songs, summarise


def song(track, truth, prediction, target="arousal"):
    times = 15 + np.arange(len(truth)) / 2
    columns = {"time_s": times, "target": target, "truth": truth, "prediction": prediction}
    return pd.DataFrame({"track": track, "group": track, **columns})


def lin(x, y):
    return 2 * np.cov(x, y, bias=True)[0, 1] / (x.var() + y.var() + (x.mean() - y.mean()) ** 2)


def summary(*songs):
    scores = summarise(score_songs(pd.concat(songs)), seed=0)
    return scores.set_index(["target", "metric"])["value"]


def test_scores_match_their_definitions_per_song_and_pooled():
    rng = np.random.default_rng(0)
    truths = [rng.normal(k, 1, size).round(1) for k, size in enumerate([20, 300, 55])]
    pairs = [(truth, 0.5 * truth + rng.normal(0.4, 1, len(truth))) for truth in truths]
    scores = summary(*(song(str(k), *pair) for k, pair in enumerate(pairs)))["arousal"]
    definitions = {
        "ccc": lin,
        "r": lambda x, y: stats.pearsonr(x, y).statistic,
        "rmse": lambda x, y: np.sqrt(np.mean((x - y) ** 2)),
        "tau": lambda x, y: stats.kendalltau(x, y).statistic,
        "distance": lambda x, y: np.abs(x - y).mean(),
    }
    for name, metric in definitions.items():
        assert scores[name] == pytest.approx(np.mean([metric(*pair) for pair in pairs]))
    for name in ("ccc", "r", "rmse"):
        assert scores[f"pooled_{name}"] == pytest.approx(definitions[name](*np.hstack(pairs)))


def test_concordance_is_one_for_a_perfect_curve_whatever_its_mean():
    curve = 0.8 + np.sin(np.arange(40)) / 10
    assert summary(song("a", curve, curve))["arousal", "ccc"] == pytest.approx(1)
    shifted = summary(song("a", curve, curve + curve.std()))["arousal"]
    assert (shifted["ccc"], shifted["r"]) == pytest.approx((2 / 3, 1))


def test_flat_curves_and_single_points_correlate_zero():
    scores = summary(song("a", [0.1, 0.2, 0.4], [0.3] * 3), song("b", [0.1], [0.2]))["arousal"]
    assert scores[["ccc", "r", "tau"]].tolist() == pytest.approx([0, 0, 0])


def test_distance_on_the_plane_is_euclidean():
    scores = summary(song("a", [0, 0], [0.3, 0], "valence"), song("a", [0, 0], [0.4, 0]))
    assert scores["both", "distance"] == pytest.approx(0.25)


def test_the_test_is_one_sided_and_knows_which_way_is_better():
    low = pd.Series(np.arange(6.0))
    high = low + np.arange(1, 7)
    assert p_better(high, low, "ccc") == p_better(low, high, "rmse") == pytest.approx(2**-6)
    assert p_better(low, high, "ccc") == p_better(low, low, "ccc") == 1


def test_ties_are_broken_by_the_second_metric_or_else_shared():
    base = np.linspace(0.2, 0.6, 40)
    jitter = np.resize([0.02, -0.019], 40) * np.linspace(1, 2, 40)
    systems = {
        "last": (base - 0.2, base / 2),
        "twin_a": (base + jitter + 1e-3, base + 0.1),
        "twin_b": (base + 5e-4, base + 0.1 + jitter),
        "lower_r_but_closer": (base - jitter - 1e-3, base),
        "first": (base + 0.2, base + 0.3),
    }
    songs = pd.concat(
        pd.DataFrame({"track": range(40), "model": name, "r": r, "rmse": rmse})
        for name, (r, rmse) in systems.items()
    )
    ranks = rank(songs, system="model", by=["r", "rmse"]).to_dict()
    assert ranks == {"first": 1, "lower_r_but_closer": 2, "twin_a": 3, "twin_b": 3, "last": 5}
