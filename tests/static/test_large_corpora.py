from dataclasses import replace

import numpy as np
import pytest

from affetto.evaluation.metrics import r2
from affetto.models import static, training
from affetto.models.gaussian_process import GaussianProcess
from affetto.models.kernel_ridge import KernelRidge

PARAMS = {"gamma": 0.2, "interaction": 0.5, "C": 2, "epsilon": 0.1}


def test_landmarks_that_span_the_tracks_give_the_exact_model(planted):
    once = planted(30)
    # Ten noisy copies of each track: 250 of the 300 are sure to include them all.
    random = np.random.default_rng(0)
    features, labels = (table.loc[table.index.repeat(10)] for table in (once.features, once.labels))
    labels = labels + random.normal(scale=0.3, size=labels.shape)
    weights = random.uniform(0.5, 1.5, 300)
    copies = replace(once, features=features, labels=labels, weights=weights)
    exact, approximate = (KernelRidge(landmarks=n).fit(copies, PARAMS) for n in (300, 250))
    assert len(approximate.support) == 250
    new = planted(seed=1).features
    np.testing.assert_allclose(approximate.predict(new), exact.predict(new), atol=1e-5)


@pytest.mark.parametrize("model", [static.SVR(), GaussianProcess()], ids=repr)
def test_a_committee_is_as_large_as_one_model(model, planted, monkeypatch):
    monkeypatch.setattr(static, "_MOST_TRACKS_IN_A_KERNEL", 70)
    examples, new = planted(200), planted(seed=1)
    assert sorted(map(len, static.committee(examples))) == [66, 67, 67]
    predictions = model.fit(examples, PARAMS).predict(new.features)
    assert r2(new.labels["arousal"].to_numpy(), predictions[:, 1]) > 0.85


def test_only_the_last_fit_takes_every_track_and_intervals_still_cover(planted, monkeypatch):
    sizes = []
    fit = static.Linear.fit
    monkeypatch.setattr(static.Linear, "fit", lambda *a: sizes.append(len(a[1])) or fit(*a))
    regressor, _ = training.train(static.Linear(), planted(5000), trials=2)
    assert sizes[-1] == 5000
    assert max(sizes[:10]) < 800
    assert max(sizes[:-1]) < 2000
    new = planted(3000, seed=1)
    low, high = regressor.interval(regressor.predict(new.features))
    assert np.mean((low <= new.labels) & (new.labels <= high)) == pytest.approx(0.9, abs=0.025)


def test_a_small_fold_stays_in_the_sample(planted):
    folds = np.r_[np.zeros(990, int), np.ones(10, int)]
    sample, kept = training._sample(planted(1000), folds, 20, seed=0)
    assert len(sample) == 20
    assert set(kept) == {0, 1}
