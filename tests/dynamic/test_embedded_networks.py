from dataclasses import replace

import numpy as np
import pytest

from affetto.models.sequence.embedded import AutoencoderLstm, SimilarityLstm
from affetto.models.sequence.songs import Songs

NETWORK = {"layers": [8], "excerpt_s": 10, "epochs": 10, "learning_rate": 0.03, "input_noise": 0.1}
SIMILARITY = SimilarityLstm(components=2, max_rows=300, network=NETWORK)
AUTOENCODER = AutoencoderLstm(components=8, steps=60, max_rows=300, network=NETWORK)


def planted(count, seed):
    """Two families of three features, each three noisy views of one target."""
    rng = np.random.default_rng(seed)
    phases = rng.uniform(0, 7, (count, 1, 2))
    curves = np.sin(np.arange(100)[:, None] / [7, 11] + phases)
    features = curves.repeat(3, axis=2) + rng.normal(0, 0.2, (count, 100, 6))
    names = [f"{family}.{n}" for family in ("first", "second") for n in range(3)]
    return Songs(list(features), list(curves), [*map(str, range(count))], names)


@pytest.mark.parametrize("model", [SIMILARITY, AUTOENCODER], ids=["similarity", "autoencoder"])
def test_a_planted_relation_is_recovered_in_an_unseen_song(model):
    unseen = planted(1, seed=1)
    state = model.fit(planted(24, seed=0))
    errors = model.predict(state, unseen.features[0]) - unseen.curves[0]
    assert (np.square(errors).mean(axis=0) < 0.2 * unseen.curves[0].var(axis=0)).all()


def test_each_target_gets_the_embedding_of_its_own_features():
    songs = planted(24, seed=0)
    for target in range(2):
        first = SIMILARITY.learn_embedding(songs.of_target(target), seed=0)["components"][0]
        assert set(np.abs(first).argsort()[-3:] // 3) == {target}


def test_the_autoencoder_encodes_each_family_alone_and_needs_no_names():
    songs = planted(4, seed=0)
    links = AUTOENCODER.learn_embedding(songs, seed=0)["group_weights"] != 0
    assert not (links[:3].any(axis=0) & links[3:].any(axis=0)).any()
    assert AUTOENCODER.learn_embedding(replace(songs, names=None), seed=0)["group_weights"].all()
