import numpy as np
import pandas as pd
import pytest

from affetto.models.examples import Examples


@pytest.fixture(scope="session")
def planted():
    """Examples whose two labels follow a few of the features, with noise of a known size."""

    def make(tracks=120, noise=0.2, seed=0):
        random = np.random.default_rng(seed)
        names = [f"set/{family}.{i}" for family in ("harmony", "rhythm", "idle") for i in range(3)]
        index = pd.Index([f"{i:04}" for i in range(tracks)], name="track")
        features = pd.DataFrame(random.normal(size=(tracks, len(names))), index, names)
        labels = pd.DataFrame(
            {
                "valence": features["set/harmony.0"] + 0.5 * features["set/harmony.1"],
                "arousal": 5 + features["set/rhythm.0"],
            }
        )
        labels += random.normal(scale=noise, size=labels.shape)
        return Examples(features, labels, (np.arange(tracks) // 3).astype(str), np.ones(tracks))

    return make
