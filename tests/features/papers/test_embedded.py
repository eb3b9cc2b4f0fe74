import numpy as np
import pandas as pd
import pytest

from affetto.bundles import load_bundle, save_bundle
from affetto.models.embedded import AutoencoderSVR, SimilaritySVR
from affetto.models.examples import Examples
from affetto.models.regressor import Regressor
from affetto.models.training import train


@pytest.fixture
def examples():
    random = np.random.default_rng(0)
    emotion = random.normal(size=(160, 2))
    values = emotion @ random.normal(size=(2, 20)) + random.normal(size=(160, 20))
    names = [f"set/{family}.{index}" for family in ("timbre", "rhythm") for index in range(10)]
    labels = pd.DataFrame(5 + emotion, columns=["valence", "arousal"])
    return Examples(pd.DataFrame(values, columns=names), labels, np.arange(160) // 4, np.ones(160))


@pytest.mark.parametrize("model", [SimilaritySVR(components=4), AutoencoderSVR(steps=60)])
def test_a_saved_model_predicts_unseen_tracks_from_raw_features(model, examples, tmp_path):
    seen = np.arange(160) < 120
    save_bundle(train(model, examples.rows(seen), trials=2, inner_folds=2)[0], tmp_path / "m.zip")
    regressor = load_bundle(Regressor, tmp_path / "m.zip")
    errors = regressor.predict(examples.features[~seen]) - examples.labels[~seen].to_numpy()
    assert regressor.support.shape == (120, model.components)
    assert np.mean(errors**2) < 0.25


def test_other_labels_do_not_reuse_an_embedding(examples):
    params = {"C": 1, "epsilon": 0.1, "gamma": 1}
    reversed_labels = examples.labels[::-1].reset_index(drop=True)
    other = Examples(examples.features, reversed_labels, examples.groups, examples.weights)
    first, second = (SimilaritySVR().fit(data, params).layers[0] for data in (examples, other))
    assert not np.allclose(first.weights, second.weights)
