import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.signal import lfilter
from scipy.stats import multivariate_normal
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression as Ols
from sklearn.svm import SVR

from affetto.errors import DataError
from affetto.models.sequence.base import Training
from affetto.models.sequence.boosting import (
    Combination,
    LeastSquaresBoosting,
    SingleFeatureFilters,
)
from affetto.models.sequence.contour import LevelAndContour
from affetto.models.sequence.fields import Chains, NeuralField, RandomField, likeliest_curve
from affetto.models.sequence.filters import fading_mean, moving_average
from affetto.models.sequence.kalman import KalmanFilter, track_state
from affetto.models.sequence.kernels import GaussianProcess, SupportVectorRegression
from affetto.models.sequence.linear import (
    LinearRegression,
    MeanCurve,
    MultiLevelRegression,
    PartialLeastSquares,
)
from affetto.models.sequence.recurrent import Lstm, MultiScaleFusion
from affetto.models.sequence.songs import Songs


def planted(count, seed, *, features=6):
    """Feature 0 drives the first target and feature 1 the second; the rest are noise."""
    rng = np.random.default_rng(seed)
    tables, curves = [], []
    for _ in range(count):
        time = np.arange(rng.integers(90, 160))[:, None]
        slow = np.sin(time / rng.uniform(14, 22, features) + rng.uniform(0, 7, features))
        cause = slow + rng.normal(0, 0.5, features)
        curve = cause[:, :2] * [0.3, -0.2] + [0.1, -0.2] + rng.normal(0, 0.02, (len(time), 2))
        curve[:10] = np.nan
        tables.append((100 + 20 * (cause + rng.normal(0, 0.1, cause.shape))).astype(np.float32))
        curves.append(curve)
    return Songs(tables, curves, [f"g{i // 2}" for i in range(count)])


QUICK = {"excerpt_s": 10, "epochs": 12, "learning_rate": 0.02, "input_noise": 0.1}
SVM = SupportVectorRegression(max_rows=500)
MODELS = {
    "default": LevelAndContour(),
    "context": LinearRegression(context=True),
    "linear": LinearRegression(),
    "smoothed": LinearRegression(penalty=0.1, smooth_s=5),
    "selected": LinearRegression(select=2),
    "pls": PartialLeastSquares(),
    "multilevel": MultiLevelRegression(level_penalty=0.01, deviation_penalty=0.01),
    "boosting": LeastSquaresBoosting(max_rows=500),
    "filters": SingleFeatureFilters(),
    "combination": Combination(boosting={"max_rows": 500}, regression={"smooth_s": 5}),
    "svr": SVM,
    "gp": GaussianProcess(inducing=100),
    "kalman": KalmanFilter(penalty=0.01),
    "ccrf": RandomField(svr=SVM),
    "ccnf": NeuralField(),
    "lstm": Lstm(layers=[12], **QUICK),
    "lstm_selected": Lstm(layers=[12], select=2, **QUICK),
    "blstm_ccc": Lstm(layers=[12], bidirectional=True, loss="ccc", **QUICK),
    "pretrained": Lstm(layers=[16, 12, 8], pretrain=True, **QUICK),
    "elm": MultiScaleFusion(network={"bidirectional": True, **QUICK}, scales_s=[5, 10]),
}


@pytest.mark.parametrize("name", MODELS)
def test_each_model_recovers_a_planted_relation_in_unseen_songs(name):
    model, unseen = MODELS[name], planted(8, seed=1)
    state = model.fit(planted(24, seed=0))
    predicted = np.vstack([model.predict(state, table)[10:] for table in unseen.features])
    rated = np.vstack([curve[10:] for curve in unseen.curves])
    assert (np.square(predicted - rated).mean(axis=0) < 0.2 * rated.var(axis=0)).all()
    assert all(np.asarray(value).dtype != object for value in state.values())
    for steps in (1, 2, 3000):
        curves = model.predict(state, np.resize(unseen.features[0], (steps, 6)))
        assert curves.shape == (steps, 2)
        assert np.isfinite(curves).all()


@pytest.mark.parametrize("name", MODELS)
def test_each_model_copes_with_two_tiny_songs_and_constant_columns(name):
    tables = [np.array([[1, 5, k], [2, 5, -k], [4, 5, 0]], np.float32) for k in (1, 2)]
    curves = [np.array([[np.nan, 0.5], [np.nan, 0.5], [k / 4, 0.5]]) for k in (1, 2)]
    model = MODELS[name]
    predicted = model.predict(model.fit(Songs(tables, curves, ["a", "a"])), tables[0])
    assert np.isfinite(predicted).all()
    assert predicted[:, 1] == pytest.approx(0.5, abs=0.02)


def test_one_song_is_too_few():
    with pytest.raises(DataError, match="needs 2 rated songs"):
        LinearRegression().fit(planted(1, seed=0))


def test_the_baseline_predicts_the_training_mean():
    songs = planted(4, seed=0)
    predicted = MeanCurve().predict(MeanCurve().fit(songs), songs.features[0])
    np.testing.assert_allclose(predicted[7], np.nanmean(np.vstack(songs.curves), axis=0))


def test_features_are_selected_for_each_target():
    state = LinearRegression(select=1).fit(planted(24, seed=0))
    assert (state["columns0"].tolist(), state["columns1"].tolist()) == ([0], [1])


def test_selection_passes_over_a_copy_of_a_chosen_feature():
    x = np.random.default_rng(0).normal(size=(2, 500, 3))[..., [0, 0, 1, 2]]
    songs = Songs(list(x), list(x[..., :1] + 0.5 * x[..., 2:3]), ["a", "b"])
    assert LinearRegression(select=2).fit(songs)["columns0"].tolist() == [0, 2]


def test_filters_find_a_delay():
    x = np.random.default_rng(0).normal(size=(4, 400, 5))
    songs = Songs(list(x), list(np.roll(x[..., 3:4], 8, axis=1)), list("abcd"))
    filters = SingleFeatureFilters(lags_s=[0, 2, 4, 6]).fit(songs)["target0.filters"]
    expected = np.zeros((5, 4))
    expected[3, 2] = 1
    np.testing.assert_allclose(filters, expected, atol=0.06)


@pytest.mark.parametrize(
    ("model", "reference"),
    [
        (LinearRegression(), Ols()),
        (PartialLeastSquares(components=3), PLSRegression(3, scale=False)),
        (SVM, SVR(C=0.3, epsilon=0.2, gamma=0.3 / 6)),
        (SVM.model_copy(update={"kernel": "linear"}), SVR(kernel="linear", C=0.3 / 6, epsilon=0.2)),
    ],
)
def test_agrees_with_scikit_learn(model, reference):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 6)) @ rng.normal(size=(6, 6)) / 2
    y = x[:, 0] + np.sin(x[:, 1]) + rng.normal(size=200)
    y /= y.std()
    state = model.learn(Songs(np.split(x, 2), np.split(y, 2), ["a", "b"]), Training())
    np.testing.assert_allclose(model.apply(state, x), reference.fit(x, y).predict(x), atol=2e-3)


def test_exported_trees_predict_as_scikit_learn_does(monkeypatch):
    forests, fit = [], GradientBoostingRegressor.fit
    monkeypatch.setattr(
        GradientBoostingRegressor, "fit", lambda self, *a: forests.append(self) or fit(self, *a)
    )
    songs, model = planted(4, seed=0).of_target(0), LeastSquaresBoosting(trees=20, depth=6)
    state = model.learn(songs, Training())
    expected = forests[0].predict(songs.features[0]) + state["offset"]
    np.testing.assert_allclose(model.apply(state, songs.features[0]), expected)


def test_a_gaussian_process_learns_what_a_line_cannot():
    x = np.random.default_rng(0).normal(size=(12, 40, 2))
    songs = Songs(list(x[:10]), list(np.cos(2 * x[:10, :, :1])), list("abcdefghij"))
    model = GaussianProcess()
    assert np.abs(model.predict(model.fit(songs), x[11]) - np.cos(2 * x[11, :, :1])).mean() < 0.1


def test_the_kalman_smoother_is_the_exact_posterior():
    readings = np.random.default_rng(0).normal(size=30)
    prior = 2.0 * 0.9 ** np.abs(np.subtract.outer(np.arange(30), np.arange(30)))
    exact = prior @ np.linalg.solve(prior + 0.7 * np.eye(30), readings)
    system = {"persistence": 0.9, "variance": 2.0, "noise": 0.7}
    np.testing.assert_allclose(track_state(readings, **system, backward=True), exact)
    filtered = track_state(readings, **system, backward=False)
    assert filtered[9] == pytest.approx(track_state(readings[:10], **system, backward=True)[-1])


def test_the_fields_likelihood_mode_and_gradient_match_the_dense_gaussian():
    rng = np.random.default_rng(0)
    curve, unary, alpha, beta = rng.normal(size=9), rng.normal(size=(9, 2)), np.array([1, 2.0]), 3.0
    differences = np.diff(np.eye(9), axis=0)
    precision = alpha.sum() * np.eye(9) + beta * differences.T @ differences
    mode = np.linalg.solve(precision, unary @ alpha)
    np.testing.assert_allclose(likeliest_curve(unary, alpha, beta), mode)

    def dense(v):
        precision = v[18:20].sum() * np.eye(9) + v[20] * differences.T @ differences
        mean = np.linalg.solve(precision, v[:18].reshape(9, 2) @ v[18:20])
        return -multivariate_normal(mean, np.linalg.inv(2 * precision)).logpdf(curve) / 9

    point = np.concatenate([unary.ravel(), alpha, [beta]])
    loss, *gradients = Chains([curve]).loss(unary, alpha, beta)
    assert loss + np.log(np.pi) / 2 == pytest.approx(dense(point))
    gradient = np.concatenate([np.ravel(part) for part in gradients])
    np.testing.assert_allclose(gradient, approx_fprime(point, dense), atol=1e-5)


def test_a_moving_average_keeps_a_ramp_and_the_ends_in_range():
    assert moving_average(np.arange(6.0), reach=1).tolist() == [0.5, 1, 2, 3, 4, 4.5]


@pytest.mark.parametrize("memory", [0.2, 3, 500])
def test_a_fading_mean_is_a_one_pole_filter_that_starts_full(memory):
    values, pole = np.random.default_rng(0).normal(size=(100, 3)), [1, -np.exp(-1 / memory)]
    expected = lfilter([1], pole, values, axis=0) / lfilter([1], pole, np.ones(100))[:, None]
    np.testing.assert_allclose(fading_mean(values, memory=memory), expected, atol=1e-9)


def test_the_networks_concordance_skips_unrated_steps():
    import torch

    from affetto.evaluation.metrics import ccc
    from affetto.models.sequence.networks import concordance

    rated, predicted = np.random.default_rng(0).normal(size=(2, 1, 30, 1))
    rated[0, :5] = np.nan
    expected = ccc(rated[0, 5:, 0], predicted[0, 5:, 0])
    found = concordance(torch.tensor(rated), torch.tensor(predicted))
    assert found.item() == pytest.approx(expected, abs=1e-5)


def test_inner_splits_keep_groups_together():
    songs = planted(12, seed=0)
    for fitting, validating in songs.splits(3, seed=0):
        assert not set(songs.take(fitting).groups) & set(songs.take(validating).groups)


def test_an_interrupted_network_resumes_to_the_same_weights(tmp_path, monkeypatch):
    from affetto.models.sequence import networks

    model = Lstm(layers=[6, 4], pretrain=True, **QUICK | {"epochs": 4})
    songs, curve = planted(6, seed=0), []
    unbroken = model.fit(songs, Training(on_epoch=lambda *point: curve.append(point)))

    def interrupt(name, epoch, *errors):
        if (name, epoch) == ("layers2", 1):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(songs, Training(on_epoch=interrupt, checkpoints=tmp_path))
    trained, epoch, replayed = [], networks._epoch, []
    monkeypatch.setattr(networks, "_epoch", lambda *a: trained.append(1) or epoch(*a))
    resumed = model.fit(
        songs, Training(on_epoch=lambda *point: replayed.append(point), checkpoints=tmp_path)
    )
    assert len(trained) == 2
    assert replayed == curve
    for name, value in unbroken.items():
        np.testing.assert_array_equal(resumed[name], value)


def test_a_network_stops_early_when_there_is_nothing_to_learn():
    rng = np.random.default_rng(0)
    songs = Songs([*rng.normal(size=(6, 40, 20))], [*rng.normal(size=(6, 40, 1))], list("abcdef"))
    errors = []
    model = Lstm(**QUICK | {"epochs": 100}, patience=3)
    model.fit(songs, Training(on_epoch=lambda *point: errors.append(point[-1])))
    assert len(errors) == np.argmin(errors) + 4 < 100
