import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from affetto.errors import SettingsError
from affetto.features.learned import FusionAutoencoder, SimilarityEmbedding


@pytest.mark.parametrize("transformer", [SimilarityEmbedding(2), FusionAutoencoder(2, steps=2)])
def test_scikit_learn_s_conventions_hold(transformer):
    check_estimator(transformer, on_skip=None)


def test_the_embedding_finds_emotion_beside_a_stronger_factor():
    random = np.random.default_rng(0)
    emotion, other = random.normal(size=(2, 400, 1))
    features = random.normal(size=(400, 600))
    features[:, :30] += emotion
    features[:, 30:300] += other
    embedding = SimilarityEmbedding(3).fit(features[:200], emotion[:200])
    unseen = embedding.transform(features[200:])
    assert abs(np.corrcoef(unseen[:, 0], emotion[200:, 0])[0, 1]) > 0.85


def test_the_autoencoder_keeps_a_small_group_beside_a_large_one():
    random = np.random.default_rng(0)
    large = random.normal(size=(600, 20)) @ random.normal(size=(20, 100)) / np.sqrt(20)
    small = random.normal(size=(600, 1))
    features = np.hstack([large, small])

    def kept(groups):
        encoder = FusionAutoencoder(3, groups=groups).fit(features[:400])
        code = encoder.transform(features[400:])
        return LinearRegression().fit(code, small[400:]).score(code, small[400:])

    assert kept(["large"] * 100 + ["small"]) > 0.8 > 0.3 > kept(None)


def test_groups_must_name_every_column():
    with pytest.raises(SettingsError, match="names 1 columns; there are 3"):
        FusionAutoencoder(groups=["a"]).fit(np.ones((5, 3)))
