import numpy as np
import pandas as pd
import pytest

from affetto.annotations.cleaning import clean
from affetto.errors import DataError, SettingsError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RAMP = np.linspace(-0.3, 0.3, 40)


def long(*rows):
    return pd.DataFrame(rows, columns=["track", "rater", "time_s", "valence"])


@pytest.fixture
def game(corpus_of):
    rows = [
        *[("agreed", 1, 0, 0, 0), ("agreed", 1, 1, 0, 0), ("agreed", 0, 0, 1, 1)],
        *[("split", 1, 0, 0, 0), ("split", 0, 1, 0, 0), ("split", 0, 0, 1, 0)],
        ("hated", 0, 0, 1, 1),
    ]
    ratings = pd.DataFrame(rows, columns=["track", "joy", "calm", "sad", "disliked"])
    return corpus_of(ratings, scale=(0, 1), scales=["joy", "calm", "sad"])


def test_thesis_recipe_rejects_tracks_but_keeps_their_labels(game, recipe):
    cleaned = clean(game, recipe(preset="cleaning_gems"))
    assert cleaned.labels.static_dropped == ["split", "hated"]
    assert cleaned.labels.static.loc["agreed"].tolist() == [1, 0.5, 0]
    assert cleaned.labels.static.loc["hated"].tolist() == [0, 0, 1]
    assert (cleaned.labels.static_error > 0).all(axis=None)
    assert cleaned.after.removals[["step", "track", "unit", "count"]].to_numpy().tolist() == [
        ["drop_disliked", "agreed", "sessions", 1],
        ["drop_disliked", "hated", "sessions", 1],
        ["drop_disliked", "hated", "tracks", 1],
        ["fleiss_filter", "split", "tracks", 1],
    ]


def test_a_session_can_share_one_vote_among_its_ticks(game, recipe):
    static = clean(game, recipe(static_average="per_choice")).labels.static
    assert static.loc["agreed"].tolist() == pytest.approx([1.5 / 3, 0.5 / 3, 1 / 3])


def test_published_means_pass_through_and_a_step_says_what_it_lacks(corpus_of, recipe):
    corpus = corpus_of({"track": ["007", "7"], "valence": [2.5, 8.0]})
    cleaned = clean(corpus, recipe("drop_disliked"))
    assert cleaned.labels.static["valence"].to_dict() == {"007": 2.5, "7": 8}
    assert cleaned.labels.static_error is None
    assert "`disliked`" in cleaned.after.removals["reason"].item()


def test_a_track_without_a_scale_is_listed(corpus_of, recipe):
    corpus = corpus_of({"track": ["a", "b"], "valence": [2, 3], "arousal": [4, np.nan]})
    cleaned = clean(corpus, recipe())
    assert cleaned.labels.static.index.tolist() == ["a"]
    assert cleaned.after.removals["reason"].tolist() == ["nobody rated arousal"]


@pytest.mark.parametrize("rate_hz", [1, 2])
def test_irregular_unsorted_and_repeated_rows_land_on_the_grid(corpus_of, recipe, rate_hz):
    times = [2.3, 0.0, 0.4, 3.0, 1.7]
    rows = [("a", "x", time, time / 4) for time in times]
    rows += [("a", "x", 1.2, 0.2), ("a", "x", 1.2, 0.4), ("a", "x", 2.0, np.nan)]
    curves = clean(corpus_of(curves=long(*rows)), recipe(rate_hz=rate_hz)).labels.curves
    grid = np.arange(3 * rate_hz + 1) / rate_hz
    assert curves["time_s"].tolist() == grid.tolist()
    np.testing.assert_allclose(curves["valence"], grid / 4)


def test_a_long_gap_is_not_bridged_but_slow_sampling_is(corpus_of, recipe):
    gap = [("gap", "x", time, 0.1) for time in [*range(10), *range(40, 50)]]
    slow = [("slow", "x", time, 0.1) for time in (0, 20, 40)]
    curves = clean(corpus_of(curves=long(*gap, *slow)), recipe()).labels.curves
    assert curves["track"].value_counts().to_dict() == {"slow": 81, "gap": 38}


def test_times_in_milliseconds_are_refused(corpus_of, recipe):
    with pytest.raises(DataError, match="must be seconds"):
        clean(corpus_of(curves=long(("a", "x", 0, 0), ("a", "x", 45000, 1))), recipe())


def test_orientation_drops_the_start_only_when_switched_on(corpus_of, recipe):
    corpus = corpus_of(curves={"valence": np.tile(RAMP, (1, 2, 1))})
    assert clean(corpus, recipe()).labels.curves["time_s"].min() == 0
    cleaned = clean(corpus, recipe("orientation"))
    assert cleaned.labels.curves["time_s"].min() == 15
    assert cleaned.after.removals["count"].item() == 60
    assert clean(corpus, recipe(preset="cleaning_2013")).labels.curves["time_s"][1] == 6
    with pytest.raises(DataError, match="leaves no track in the curves"):
        clean(corpus, recipe("orientation", steps={"orientation": {"seconds": 60}}))


def test_2015_recipe_filters_shifts_and_leaves_the_plain_mean_alone(corpus_of, recipe):
    good = np.vstack([RAMP + np.linspace(-0.2, 0.2, 5)[:, None], -RAMP])
    few = np.vstack([good[:4], np.zeros((2, 40))])
    weak = 0.2 * RAMP + np.random.default_rng(0).normal(0, 0.2, (6, 40))
    values = np.stack([good, few, weak])
    ratings = {"track": ["0", "1", "2"], "valence": [7.0, 5, 5]}
    corpus = corpus_of(ratings, {"valence": values}, start_s=15, subset=["a", "b", "a"])
    cleaned = clean(corpus, recipe(preset="cleaning_2015"))
    curves, rejected = cleaned.labels.curves, cleaned.after.removals.query("unit == 'tracks'")
    assert dict(zip(rejected["track"], rejected["step"], strict=True)) == {
        "1": "rater_filter",
        "2": "cronbach_filter",
    }
    np.testing.assert_allclose(curves["valence"][:40], RAMP + 0.5)
    np.testing.assert_allclose(curves["valence_mean"], values.mean(1).ravel(), atol=1e-12)
    np.testing.assert_allclose(curves["valence_sd"], values.std(1, ddof=1).ravel())
    exempt = {name: {"exempt": ["b"]} for name in ("rater_filter", "cronbach_filter")}
    assert clean(corpus, recipe(preset="cleaning_2015", steps=exempt)).labels.curves_dropped == [
        "2"
    ]


def test_bias_shift_removes_the_raters_offsets(corpus_of, recipe):
    corpus = corpus_of(curves={"valence": (RAMP + np.array([[-0.1], [0.5]]))[None]})
    shifted = clean(corpus, recipe("bias_shift")).after.panels["valence"].stacks[0].values
    np.testing.assert_allclose(shifted[0], [RAMP + 0.2] * 2)


@pytest.mark.parametrize("swapped", [True, False])
def test_a_swap_is_corrected_once_and_before_the_shift(corpus_of, recipe, swapped):
    rng = np.random.default_rng(1)
    level = {"valence": rng.uniform(-0.5, 0.5, 60), "arousal": rng.uniform(-0.5, 0.5, 60)}
    right = pd.DataFrame(level) * 4 + 5
    ratings = right.assign(track=np.arange(60).astype(str))
    if swapped:
        ratings.iloc[:30, :2] = right.iloc[:30, ::-1].to_numpy()
    curves = {name: v[:, None, None] + rng.normal(0, 0.1, (60, 3, 8)) for name, v in level.items()}
    corpus = corpus_of(ratings, curves, subset=["old"] * 30 + ["new"] * 30)
    shift = {"bias_shift": {"target": "static"}}
    on = recipe("swapped_labels", "bias_shift", steps=shift, curve_average="mean")
    labels = clean(corpus, on).labels
    np.testing.assert_allclose(labels.static, right)
    means = labels.curves.groupby("track", sort=False)["valence"].mean()
    np.testing.assert_allclose(means, level["valence"])
    np.testing.assert_allclose(clean(corpus, recipe()).labels.static, ratings.iloc[:, :2])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": {"fleis": {"enabled": True}}}, "cleaning.steps.fleis: there is no such step"),
        ({"steps": {"rater_filter": {"min_r": 2}}}, "cleaning.steps.rater_filter.min_r"),
        ({"static_average": "glad"}, "cleaning.static_average: glad needs scales"),
    ],
)
def test_a_wrong_setting_is_named(corpus_of, recipe, changes, message):
    with pytest.raises(SettingsError, match=message):
        clean(corpus_of({"track": ["a"], "valence": [3]}), recipe(**changes))
