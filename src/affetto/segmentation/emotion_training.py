"""The filter's model: valence and arousal from the rated clips of one or more corpora."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.emotions import BOUNDS
from affetto.errors import DataError
from affetto.features.cues import Cues
from affetto.models.common_scale import ScaleMap, as_examples, clip_table, pool
from affetto.models.examples import MIN_TRACKS
from affetto.models.regressor import Regressor
from affetto.models.static import StaticModel
from affetto.models.training import train


def rated_clips(corpus: Corpus, labels: pd.DataFrame, cues: pd.DataFrame) -> pd.DataFrame:
    """The `clip_table` of a corpus that is rated on valence and arousal, with the cues' version."""
    ratings = ScaleMap.linear(corpus.scales).apply(labels, key=corpus.name)
    return clip_table(corpus, ratings.assign(version=Cues.version), cues)


def with_borrowed(
    name: str, own: pd.DataFrame, lenders: Sequence[str], folder: Path
) -> pd.DataFrame:
    """A corpus's own `rated_clips`, and those that the lenders' runs have left in `folder`."""
    tables = {} if own.empty else {name: own}
    tables |= {lender: _read(folder, lender) for lender in lenders if lender != name}
    return pool(tables) if tables else own


def train_emotion(
    model: StaticModel, clips: pd.DataFrame, *, trials: int, seed: int
) -> Regressor | None:
    """Learn from rows of `rated_clips`. None where they are too few."""
    if len(clips) < MIN_TRACKS or clips["group"].nunique() < 2:
        return None
    return train(model, as_examples(clips), bounds=BOUNDS, trials=trials, seed=seed)[0]


def _read(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.parquet"
    table = pd.read_parquet(path) if path.is_file() else None
    if table is None or table.empty or (table["version"] != Cues.version).any():
        raise DataError(
            f"segments.emotion_corpora: {name} has left no current ratings in {folder}. Run "
            f"`kedro run --pipeline {name}` first; it needs audio, valence and arousal"
        )
    return table
