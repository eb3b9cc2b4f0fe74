import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.gam.smooth_basis import CubicSplines
from statsmodels.stats import inter_rater

from affetto.annotations import agreement, convergence
from affetto.annotations.ceilings import curve_ceilings, static_ceilings
from affetto.annotations.cleaning import clean
from affetto.annotations.gam import fit_gam
from affetto.annotations.panel import resample

# Shrout and Fleiss (1979), Table 2: four judges, six targets.
JUDGES = np.array(
    [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]], float
)
PER_SONG = [
    agreement.cronbach_alpha,
    lambda values: agreement.cronbach_alpha(values, standardised=True),
    agreement.icc,
    agreement.kendall_w,
    lambda values: fit_gam(values[None])[1][0],
]


@pytest.mark.parametrize(
    ("model", "single", "average"),
    [("oneway", 0.17, 0.44), ("agreement", 0.29, 0.62), ("consistency", 0.71, 0.91)],
)
def test_icc_gives_the_worked_example(model, single, average):
    assert agreement.icc(JUDGES, model=model) == pytest.approx(single, abs=0.005)
    assert agreement.icc(JUDGES, model=model, average=True) == pytest.approx(average, abs=0.005)


def test_iccs_of_long_tables_give_the_worked_example():
    items = pd.Series(np.tile(np.arange(6), 4))
    found = agreement.oneway_icc(pd.Series(JUDGES.ravel()), items)
    assert found == pytest.approx((0.17, 0.44), abs=0.005)
    sessions = pd.DataFrame(np.vstack([JUDGES, JUDGES[:1], JUDGES[:1]]))
    profiles = agreement.per_track_icc(sessions, pd.Series(list("aaaabb")))
    assert profiles.to_dict() == pytest.approx({"a": 0.17, "b": 1}, abs=0.005)


def test_cronbach_alpha_raw_and_standardised():
    assert agreement.cronbach_alpha(JUDGES) == pytest.approx(0.91, abs=0.005)
    r = np.corrcoef(JUDGES)[np.triu_indices(4, 1)].mean()
    assert agreement.cronbach_alpha(JUDGES, standardised=True) == pytest.approx(4 * r / (1 + 3 * r))


def test_kendall_w_with_ties_matches_friedmans_test():
    values = np.random.default_rng(0).integers(0, 4, (6, 12)) + np.arange(12) // 5.0
    reference = stats.friedmanchisquare(*values.T)
    w = agreement.kendall_w(values)
    assert w == pytest.approx(reference.statistic / (6 * 11))
    assert agreement.kendall_p(values, w) == pytest.approx(reference.pvalue)


@pytest.mark.parametrize("level", ["ordinal", "interval"])
def test_krippendorff_alpha_with_gaps_matches_the_library(level):
    rng = np.random.default_rng(1)
    table = (rng.integers(1, 5, 40) + rng.integers(0, 3, (4, 40))) ** 2.0
    table[rng.random(table.shape) < 0.4] = np.nan
    found = agreement.krippendorff_alpha(table.ravel(), np.tile(np.arange(40), 4), level=level)
    assert found == pytest.approx(krippendorff.alpha(table, level_of_measurement=level))


def test_fleiss_kappa_matches_statsmodels():
    rng = np.random.default_rng(2)
    ticks = pd.DataFrame(rng.random((31, 9)) < np.linspace(0.05, 0.7, 9)).astype(float)
    tracks = pd.Series(["a"] * 12 + ["b"] * 18 + ["alone"])
    kappa = agreement.fleiss_kappa(ticks, tracks)
    for track in "ab":
        counts = inter_rater.aggregate_raters(ticks[tracks == track].T.to_numpy())[0]
        assert kappa[track] == pytest.approx(inter_rater.fleiss_kappa(counts))
    assert np.isnan(kappa["alone"])


def test_gam_matches_a_direct_fit_on_the_basis_of_statsmodels():
    rng = np.random.default_rng(3)
    time = np.arange(58.0)
    values = np.sin(time / 5) + rng.normal(0, 0.7, (5, 58)) + rng.normal(0, 2, (5, 1))
    y = (values - values.mean(1, keepdims=True) + values.mean()).ravel()
    splines = CubicSplines(time[:, None], df=[20], constraints=None)
    basis, penalty = np.tile(splines.basis, (5, 1)), splines.penalty_matrices[0]
    fits = []
    for weight in np.logspace(-8, 1, 60):
        hat = basis @ np.linalg.solve(basis.T @ basis + weight * penalty, basis.T)
        squares, freedom = np.square(y - hat @ y).sum(), len(y) - hat.trace()
        fits.append((squares / freedom**2, 1 - squares / freedom / y.var(ddof=1), (hat @ y)[:58]))
    _, r2, smooth = min(fits, key=lambda fit: fit[0])
    found_smooth, found_r2 = fit_gam(values[None])
    assert found_r2[0] == pytest.approx(r2, abs=0.003)
    np.testing.assert_allclose(found_smooth[0], smooth, atol=0.04)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("statistic", PER_SONG)
def test_perfect_flat_lone_and_ragged_raters(statistic):
    ramp = np.linspace(-1, 1, 30)
    assert statistic(np.tile(ramp, (3, 1))) == pytest.approx(1)
    assert statistic(np.full((3, 30), 0.1)) == 0
    assert np.isnan(statistic(ramp[None]))
    full = ramp + np.random.default_rng(4).normal(0, 0.5, (4, 30))
    ragged = np.vstack([full, np.where(ramp < -0.8, 1.0, np.nan)])
    ragged[0, 25:] = np.nan
    assert statistic(ragged) == pytest.approx(statistic(full[:, :25]))


def test_orientation_time_finds_when_raters_settle(corpus_of):
    rng = np.random.default_rng(5)
    settled = np.arange(90) / 2 >= 12
    values = rng.normal(0, 0.3, (60, 1, 1)) * settled + rng.normal(0, 0.1, (60, 6, 90))
    panel = resample(corpus_of(curves={"valence": values}))["valence"]
    alpha = convergence.alpha_over_time(panel)
    reference = krippendorff.alpha(values[:12, :, 40].T, level_of_measurement="interval")
    assert convergence.alpha_over_time(panel, panel.tracks[:12])[20] == pytest.approx(reference)
    assert convergence.orientation_time(alpha) == 12
    assert convergence.orientation_time(convergence.alpha_over_time(panel.since(15))) is None


def test_static_ceiling_is_what_the_truth_scores(corpus_of, recipe):
    rng = np.random.default_rng(6)
    truth = rng.normal(5, 1, 3000)
    ratings = {
        "track": np.repeat(np.arange(3000), 4).astype(str),
        "valence": np.repeat(truth, 4) + rng.normal(0, 1.5, 12000),
    }
    labels = clean(corpus_of(ratings), recipe()).labels
    ceiling = static_ceilings(labels).iloc[0]
    assert ceiling["r"] == pytest.approx(
        np.corrcoef(truth, labels.static["valence"])[0, 1], abs=0.02
    )
    assert ceiling["rmse"] == pytest.approx(0.75, abs=0.02)


def test_dynamic_ceiling_is_what_the_truth_scores(corpus_of):
    rng = np.random.default_rng(7)
    truth = 0.1 * np.sin(np.arange(200) / 9 + rng.uniform(0, 6, (80, 1)))
    values = truth[:, None] + rng.normal(0, 0.2, (80, 8, 200)) + rng.normal(0, 0.1, (80, 8, 1))
    found = curve_ceilings(corpus_of(curves={"arousal": values}), start_s=0)
    mean = values.mean(1)
    r, squares = stats.pearsonr(truth, mean, axis=1).statistic, np.square(truth - mean).mean(1)
    covariance = r * truth.std(1) * mean.std(1)
    assert found["r"].mean() == pytest.approx(r.mean(), abs=0.02)
    assert found["rmse"].mean() == pytest.approx(np.sqrt(squares).mean(), abs=0.005)
    ccc = 2 * covariance / (2 * covariance + squares)
    assert found["ccc"].mean() == pytest.approx(ccc.mean(), abs=0.03)
