"""Statistics agree with reference libraries, keep their bounds, and ignore order and units."""

from functools import partial

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from sklearn import metrics as sklearn_metrics
from statsmodels.stats import inter_rater

from affetto.annotations import agreement, masked
from affetto.evaluation import metrics
from affetto.evaluation.dynamic.ranking import rank
from affetto.evaluation.dynamic.scoring import score_songs, summarise
from affetto.evaluation.scores import bootstrap_weights

close = partial(pytest.approx, abs=1e-7, nan_ok=True)

POINTS = st.integers(1, 9).map(float)
SHAPES = array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=7)
FULL = arrays(float, SHAPES, elements=POINTS, fill=st.nothing())
GAPPY = arrays(float, SHAPES, elements=POINTS | POINTS | st.just(np.nan), fill=st.nothing())
UNITS = st.tuples(st.sampled_from([0.01, 0.1, 12.5]), st.sampled_from([-5, 0, 0.3, 100]))
TRIPLES = st.lists(st.tuples(POINTS, POINTS, st.integers(1, 3)), min_size=2, max_size=12)


def krippendorff_of_table(values, level="interval"):
    items = np.tile(np.arange(values.shape[1]), len(values))
    return agreement.krippendorff_alpha(values.ravel(), items, level=level)


AGREEMENT = [
    agreement.cronbach_alpha,
    partial(agreement.cronbach_alpha, standardised=True),
    *(
        partial(agreement.icc, model=model, average=average)
        for model in ("oneway", "agreement", "consistency")
        for average in (False, True)
    ),
    agreement.kendall_w,
    krippendorff_of_table,
    partial(krippendorff_of_table, level="ordinal"),
]


@given(GAPPY, UNITS, st.randoms(use_true_random=False))
def test_agreement_is_at_most_one_whatever_the_order_and_the_units(values, units, random):
    raters, items = (random.sample(range(size), size) for size in values.shape)
    changed = values[np.ix_(raters, items)] * units[0] + units[1]
    for statistic in AGREEMENT:
        assert not statistic(values) > 1 + 1e-9
        assert statistic(changed) == close(float(statistic(values)))


@given(FULL)
def test_alpha_is_the_consistency_of_the_mean_and_ignores_raters_offsets(values):
    alpha = float(agreement.cronbach_alpha(values))
    assert agreement.icc(values, model="consistency", average=True) == close(alpha)
    assert agreement.cronbach_alpha(values + np.arange(len(values))[:, None]) == close(alpha)


@given(FULL)
def test_the_one_way_icc_follows_from_scipys_anova(values):
    assume(values.var(axis=0).any() and np.ptp(values.sum(axis=0)))
    f = stats.f_oneway(*values.T).statistic
    expected = (f - 1) / (f + len(values) - 1), 1 - 1 / f
    items = pd.Series(np.tile(np.arange(values.shape[1]), len(values)))
    assert agreement.oneway_icc(pd.Series(values.ravel()), items) == close(expected)
    assert agreement.icc(values, model="oneway") == close(expected[0])


@given(FULL)
def test_kendalls_w_follows_from_friedmans_test(values):
    raters, items = values.shape
    assume(items > 2 and values.var(axis=1).any())
    expected = stats.friedmanchisquare(*values.T).statistic / (raters * (items - 1))
    assert agreement.kendall_w(values) == close(expected)


@given(GAPPY, st.sampled_from(["interval", "ordinal"]))
def test_krippendorffs_alpha_is_the_librarys(values, level):
    paired = values[:, masked.count(values, 0) > 1]
    assume(len(np.unique(paired[~np.isnan(paired)])) > 1)
    expected = krippendorff.alpha(values, level_of_measurement=level)
    assert krippendorff_of_table(values, level) == close(expected)


@given(FULL)
def test_fleiss_kappa_is_that_of_statsmodels(values):
    ticks = (values > 4).astype(int)
    assume(np.ptp(ticks))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ticks.T)[0])
    found = agreement.fleiss_kappa(pd.DataFrame(ticks), pd.Series("a", range(len(ticks))))
    assert found["a"] == close(expected)


@given(GAPPY)
def test_a_correlation_with_gaps_is_that_of_pandas(values):
    with np.errstate(all="ignore"):
        expected = pd.DataFrame(values[:2].T).corr().fillna(0).iloc[0, 1]
    assert masked.correlation(values[0], values[1]) == close(expected)


@given(TRIPLES, UNITS)
def test_a_weight_counts_as_repeated_rows_in_the_libraries_metrics(triples, units):
    truth, guess, weights = np.array(triples).T
    assume(np.ptp(truth) and np.ptp(guess))
    truth, guess = (values * units[0] + units[1] for values in (truth, guess))
    a, b = (np.repeat(values, weights.astype(int)) for values in (truth, guess))
    expected = {
        metrics.pearson: stats.pearsonr(a, b).statistic,
        metrics.r2: sklearn_metrics.r2_score(a, b),
        metrics.rmse: sklearn_metrics.root_mean_squared_error(a, b),
        metrics.mae: sklearn_metrics.mean_absolute_error(a, b),
        metrics.ccc: 2 * np.cov(a, b, ddof=0)[0, 1] / (a.var() + b.var() + (a - b).mean() ** 2),
    }
    for metric, value in expected.items():
        assert metric(truth, guess, weights[None]) == close([value])
    assert abs(metrics.ccc(a, b)) <= abs(metrics.pearson(a, b)) + 1e-9 <= 1 + 2e-9


@given(st.lists(st.integers(0, 5), min_size=1, max_size=12))
def test_a_resample_draws_as_many_whole_groups_as_there_are(groups):
    weights = pd.DataFrame(bootstrap_weights(groups, seed=0, resamples=20).T).groupby(
        np.array(groups)
    )
    assert weights.min().equals(weights.max())
    assert (weights.min().sum() == len(set(groups))).all()


@given(TRIPLES)
def test_pooled_scores_of_curves_are_those_of_all_steps_together(triples):
    steps = pd.DataFrame(triples, columns=["truth", "prediction", "track"])
    steps = steps.assign(group=steps["track"], time_s=steps.index, target="joy")
    scores = summarise(score_songs(steps), seed=0).set_index("metric")
    pair = steps["truth"].to_numpy(), steps["prediction"].to_numpy()
    for name, metric in {"r": metrics.pearson, "ccc": metrics.ccc, "rmse": metrics.rmse}.items():
        assert scores["value"][f"pooled_{name}"] == close(float(metric(*pair)))
    assert np.isfinite(scores[["value", "ci_low", "ci_high"]]).all(axis=None)


@given(st.integers(0, 10**6))
def test_ranks_follow_the_means_in_any_order_of_rows(seed):
    rng = np.random.default_rng(seed)
    scores = pd.DataFrame(rng.normal(rng.normal(size=3), size=(20, 3)), columns=[*"abc"])
    songs = scores.rename_axis("track").reset_index().melt("track", None, "model", "ccc")
    ranks = rank(songs, system="model", by=["ccc"])
    assert ranks[scores.mean().sort_values(ascending=False).index].is_monotonic_increasing
    assert rank(songs[::-1], system="model", by=["ccc"]).to_dict() == ranks.to_dict()
