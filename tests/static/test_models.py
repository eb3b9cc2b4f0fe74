from dataclasses import replace

import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model, svm

from affetto.bundles import load_bundle, save_bundle
from affetto.errors import DataError
from affetto.evaluation.metrics import r2
from affetto.models import kernel_ridge as our_kernel_ridge
from affetto.models.examples import weights_from_errors
from affetto.models.gaussian_process import GaussianProcess
from affetto.models.kernel_ridge import KernelRidge
from affetto.models.regressor import Regressor
from affetto.models.static import SVR, Linear, Mean
from affetto.models.training import train

MODELS = [
    Linear(),
    Linear(penalised=False),
    SVR(),
    SVR(kernel="linear"),
    SVR(kernel="poly", degree=2),
    SVR(search="grid", grid_points=2, eliminate=True),
    KernelRidge(),
    KernelRidge(product_only=True),
    GaussianProcess(),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_each_model_recovers_a_planted_relation_and_survives_saving(model, planted, tmp_path):
    regressor, _ = train(model, planted(), trials=3, inner_folds=3)
    new = planted(seed=1)
    predictions = regressor.predict(new.features)
    for column, target in enumerate(new.labels):
        assert r2(new.labels[target].to_numpy(), predictions[:, column]) > 0.75
    save_bundle(regressor, tmp_path / "model.zip")
    loaded = load_bundle(Regressor, tmp_path / "model.zip")
    np.testing.assert_array_equal(loaded.predict(new.features), predictions)


def test_the_baseline_predicts_the_training_mean(planted):
    examples = planted()
    predictions = Mean().fit(examples, {}).predict(planted(seed=1).features)
    np.testing.assert_allclose(predictions, np.tile(examples.labels.mean(), (120, 1)))


@pytest.mark.parametrize(
    ("model", "params", "reference"),
    [
        (Linear(), {"penalty": 2}, linear_model.Ridge(18)),
        (SVR(), {"C": 2, "epsilon": 0.1, "gamma": 0.9}, svm.SVR(C=2, gamma=0.1)),
        (
            SVR(kernel="poly"),
            {"C": 2, "epsilon": 0.1, "gamma": 0.9},
            svm.SVR(kernel="poly", C=2, gamma=0.1, coef0=1),
        ),
    ],
)
def test_the_saved_form_predicts_as_scikit_learn_does(model, params, reference, planted):
    examples, new = planted(), planted(seed=1).features
    reference.fit(examples.inputs, examples.outputs[:, 0])
    expected = reference.predict(examples.scaler.transform(new.to_numpy()))
    found = model.fit(examples, params).predict(new)[:, 0]
    np.testing.assert_allclose(
        (found - examples.label_mean[0]) / examples.label_scale[0], expected, atol=5e-3
    )


def test_kernel_ridge_s_shortcut_equals_refitting_with_scikit_learn(planted, monkeypatch):
    monkeypatch.setattr(our_kernel_ridge, "_PENALTIES", np.array([0.3]))
    examples = replace(planted(), weights=np.linspace(0.5, 1.5, 120))
    folds = np.arange(120) % 4
    inputs = examples.inputs
    squares = (inputs[:, None] - inputs) ** 2
    alone = [np.exp(-0.4 * squares[..., part].mean(axis=2)) for part in examples.families.values()]
    gram = 1 + 0.25 * np.exp(-0.4 * squares.mean(axis=2)) + 0.75 * np.mean(alone, axis=0)
    found = KernelRidge().held_out(examples, {"gamma": 0.4, "interaction": 0.25}, folds)
    seen = folds != 2
    reference = kernel_ridge.KernelRidge(alpha=0.3, kernel="precomputed")
    reference.fit(gram[seen][:, seen], examples.outputs[seen], examples.weights[seen])
    expected = reference.predict(gram[~seen][:, seen]) * examples.label_scale + examples.label_mean
    np.testing.assert_allclose(found[~seen], expected, atol=1e-8)


def test_elimination_keeps_what_matters(planted):
    regressor, _ = train(Linear(eliminate=True), planted(), trials=2)
    assert {"set/harmony.0", "set/harmony.1", "set/rhythm.0"} <= set(regressor.scaler.names)
    assert len(regressor.scaler.names) < 9


def test_intervals_cover_their_share_of_new_labels(planted):
    regressor, _ = train(Linear(), planted(tracks=900, noise=0.5), trials=2)
    new = planted(tracks=3000, noise=0.5, seed=1)
    low, high = regressor.interval(regressor.predict(new.features))
    assert ((low <= new.labels) & (new.labels <= high)).mean(axis=None) == pytest.approx(
        0.9, abs=0.02
    )


def test_weights_help_when_some_labels_are_noisy(planted):
    examples, new = planted(noise=0), planted(noise=0, seed=1)
    errors = examples.labels * 0 + np.where(np.arange(120) % 2, 3.0, 0.05)[:, None]
    noisy = examples.labels + errors * np.random.default_rng(0).normal(size=errors.shape)
    misses = []
    for weights in (examples.weights, weights_from_errors(noisy, errors)):
        fitted = Linear(penalised=False).fit(replace(examples, labels=noisy, weights=weights), {})
        misses.append(((fitted.predict(new.features) - new.labels) ** 2).mean(axis=None))
    assert misses[1] < 0.6 * misses[0]


def test_a_missing_feature_is_named(planted):
    examples = planted()
    with pytest.raises(DataError, match=r"set/idle\.2"):
        Mean().fit(examples, {}).predict(examples.features.iloc[:, :-1])


def test_held_out_labels_have_no_say_in_the_training_weights(planted):
    examples = planted()
    errors = examples.labels.abs() / 10
    training = np.arange(len(examples)) < 100
    changed = examples.labels.mul(np.where(training, 1, 50), axis=0)
    first, second = (
        replace(examples, labels=labels, weights=weights_from_errors(labels, errors), errors=errors)
        .rows(training)
        .weights
        for labels in (examples.labels, changed)
    )
    np.testing.assert_array_equal(first, second)
    assert first.std() > 0.01
