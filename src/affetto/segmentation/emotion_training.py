"""The filter's model: valence and arousal from several corpora, brought to one scale."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.features.cues import Cues
from affetto.models.examples import MIN_TRACKS, Examples
from affetto.models.regressor import Regressor
from affetto.models.static import StaticModel
from affetto.models.training import train
from affetto.segmentation.emotion import SCALES, to_unit_scale


def emotion_scales(scales: Mapping[str, tuple[float, float]]) -> list[str]:
    """A corpus's names for valence and arousal, which some call energy. Empty without both."""
    names = ["valence", "arousal" if "arousal" in scales else "energy"]
    return names if all(name in scales for name in names) else []


def rated_clips(corpus: Corpus, labels: pd.DataFrame, cues: pd.DataFrame) -> pd.DataFrame:
    """Per clip: `group`, the cues' `version`, valence and arousal from -1 to 1, and cues."""
    names = emotion_scales(corpus.scales)
    bounds = np.array([corpus.scales[name] for name in names]).T
    ratings = to_unit_scale(labels[names].dropna(), bounds)
    clips = pd.DataFrame(ratings).set_axis(SCALES, axis=1).assign(version=Cues.version)
    groups = corpus.tracks.set_index("track")["group"]
    return pd.concat([groups, clips, cues], axis=1, join="inner")


def read_rated_clips(folder: Path, corpora: Sequence[str]) -> list[pd.DataFrame]:
    """The tables that the training stages of other corpora have left in `folder`."""
    tables = []
    for name in corpora:
        path = folder / f"{name}.parquet"
        table = pd.read_parquet(path) if path.is_file() else None
        if table is None or (table["version"] != Cues.version).any():
            raise DataError(
                f"segments.emotion_corpora: {name} has left no current ratings in {folder}. Run "
                f"`kedro run --pipeline {name}` first; it needs audio, valence and arousal"
            )
        tables.append(table)
    return tables


def train_emotion(
    model: StaticModel, clips: pd.DataFrame, *, trials: int, seed: int, studies: Path | None = None
) -> Regressor | None:
    """Learn from rows of `rated_clips`. None where they are too few."""
    if len(clips) < MIN_TRACKS or clips["group"].nunique() < 2:
        return None
    features = clips.drop(columns=["group", "version", *SCALES])
    examples = Examples(features, clips[SCALES], clips["group"].to_numpy(str), np.ones(len(clips)))
    bounds = np.array([[-1.0, -1.0], [1.0, 1.0]])
    return train(model, examples, bounds=bounds, trials=trials, seed=seed, studies=studies)[0]
