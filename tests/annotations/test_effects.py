import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.multivariate.factor import Factor
from statsmodels.stats.anova import anova_lm

from affetto.annotations import effects, factors, listeners


@pytest.fixture(scope="module")
def sessions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"track": rng.integers(0, 25, 300), "rater": rng.integers(0, 12, 300)})
    table["mood"], table["age"] = rng.choice(list("abcd"), 300), rng.uniform(18, 70, 300)
    table["y"] = rng.normal(size=25)[table["track"]] + 0.4 * (table["mood"] == "a")
    return table.assign(y=table["y"] + table["age"] / 100 + rng.normal(size=300))


@pytest.mark.parametrize(("factor", "df"), [("mood", 3), ("age", 1)])
def test_likelihood_ratio_matches_statsmodels(sessions, factor, df):
    null, full = (
        smf.mixedlm(f"y ~ {terms}", sessions, groups="track").fit(reml=False)
        for terms in ("1", factor)
    )
    found = effects.mixed_model_test(sessions["y"], sessions[factor], sessions["track"])
    assert found.statistic == pytest.approx(2 * (full.llf - null.llf), abs=1e-3)
    assert found.df == df


def test_three_way_anova_matches_statsmodels(sessions):
    model = smf.ols("y ~ C(rater) + C(track) + mood", sessions).fit()
    reference = anova_lm(model, typ=2).loc["mood"]
    found = effects.anova_test(*(sessions[name] for name in ("y", "mood", "track", "rater")))
    assert found == pytest.approx((reference["F"], 3, reference["PR(>F)"]))


def test_anova_cannot_judge_what_is_constant_within_raters(sessions):
    habit = (sessions["rater"] % 3).astype(str)
    assert effects.anova_test(sessions["y"], habit, sessions["track"], sessions["rater"]) is None


def test_button_test_gives_the_figure_of_the_thesis():
    clicks = np.array([[2021, 1840, 1969], [1916, 2027, 1946], [1804, 1862, 1816]])
    assert effects.independence_test(clicks) == pytest.approx((13.309, 4, 0.0098), abs=1e-3)


def test_listener_columns_as_people_type_them():
    times = pd.DataFrame({"time_of_day": ["21:30", "7.5", "24", "evening", None]})
    assert listeners.hour(times).fillna(-1).tolist() == [21, 7, 0, -1, -1]
    genders = pd.DataFrame({"gender": ["F", " f", "m", ""]})
    assert listeners.levels(genders, "gender").value_counts().to_dict() == {"f": 2, "m": 1}


@pytest.fixture(scope="module")
def three_factors():
    rng = np.random.default_rng(1)
    planted = np.kron(np.diag([0.9, 0.78, 0.66]), np.ones((4, 1)))
    noise = rng.normal(size=(600, 12)) * np.sqrt(1 - np.square(planted).sum(1))
    return planted, pd.DataFrame(rng.normal(size=(600, 3)) @ planted.T + noise)


def test_every_test_finds_three_planted_factors(three_factors):
    counts = factors.factor_counts(three_factors[1])
    assert counts.pop("vss_2") in (3, 4)  # A second loading per scale can use a further factor.
    assert counts == dict.fromkeys(counts, 3)


def test_loadings_match_the_plant_and_statsmodels(three_factors):
    planted, scores = three_factors
    found = factors.loadings(scores, 3)
    np.testing.assert_allclose(found, planted, atol=0.1)
    reference = Factor(scores.to_numpy(), 3, method="ml").fit()
    np.testing.assert_allclose((found**2).sum(axis=1), 1 - reference.uniqueness, atol=0.005)


def test_noise_has_no_factors():
    counts = factors.factor_counts(pd.DataFrame(np.random.default_rng(2).normal(size=(300, 6))))
    assert counts["parallel_analysis"] == counts["optimal_coordinates"] == counts["map"] == 0


def test_dunnetts_margin_for_two_like_groups_is_a_t_interval():
    first = pd.Series(np.arange(11.0))
    (margin,) = effects.dunnett_margins({"a": first, "b": first + 3}, alpha=0.01)
    # Each mean has a variance of 1, and the printed t for 10 degrees of freedom is 3.169.
    assert margin == pytest.approx(3.169 * np.sqrt(2), abs=0.002)


def test_dunnetts_margin_weighs_the_printed_ranges_by_the_variances():
    small, large = pd.Series(np.arange(11.0)), pd.Series(np.arange(21.0))
    margins = effects.dunnett_margins({"a": small, "b": large, "c": large}, alpha=0.05)
    # The studentised range of 3 groups is 3.877 at 10 degrees of freedom, and 3.578 at 20.
    own = 38.5 / 21
    expected = (3.877 + 3.578 * own) / (1 + own) * np.sqrt((1 + own) / 2)
    assert margins == pytest.approx([expected, expected, 3.578 * np.sqrt(own)], abs=0.002)


def test_the_signed_rank_z_follows_the_textbook_formula():
    differences = pd.Series([1.0, 2, -3, 4, 5, 6, 7, 8, 0])
    z = (33 - 8 * 9 / 4) / np.sqrt(8 * 9 * 17 / 24)
    assert effects.signed_rank_test(differences, 0 * differences) == pytest.approx(
        (z, 8, 0.0357), abs=1e-4
    )
    assert effects.signed_rank_test(0 * differences, differences).statistic == pytest.approx(-z)
    assert effects.signed_rank_test(differences, differences) is None
