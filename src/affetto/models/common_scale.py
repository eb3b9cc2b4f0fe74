"""Several corpora as one set of examples, with valence and arousal on one scale."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.emotions import SCALES, emotion_scales, to_unit_scale
from affetto.errors import SettingsError
from affetto.models.examples import Examples
from affetto.options import Options


class ScaleMap(Options):
    """Valence and arousal from -1 to 1: weighted sums of a corpus's labels, and of `constant`."""

    valence: dict[str, float]
    arousal: dict[str, float]

    @classmethod
    def linear(cls, scales: Mapping[str, tuple[float, float]]) -> Self:
        """Puts the ends of a corpus's own valence and arousal at -1 and 1."""
        weights = {}
        for axis, name in zip(SCALES, emotion_scales(scales), strict=True):
            zero, one = to_unit_scale(np.array([0.0, 1.0]), np.array(scales[name]))
            weights[axis] = {name: one - zero, "constant": zero}
        return cls(**weights)

    def apply(self, labels: pd.DataFrame, *, key: str) -> pd.DataFrame:
        weights = pd.DataFrame(self.model_dump()).fillna(0)
        terms = labels.assign(constant=1.0)
        if unknown := [name for name in weights.index if name not in terms]:
            raise SettingsError(
                f"{key}: the corpus has no {', '.join(unknown)}; it has {', '.join(labels)}"
            )
        return (terms[weights.index].dropna() @ weights).clip(-1, 1)


def clip_table(corpus: Corpus, labels: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """By track: `group`, `recording`, the `labels` on the common scale, and `set/name` features."""
    tracks = corpus.tracks.set_index("track").reindex(columns=["group", "recording"])
    return pd.concat([tracks, labels, features], axis=1, join="inner")


def pool(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each corpus's `clip_table`, by `<corpus>/<track>`, without recordings of earlier corpora.

    An artist who is in two corpora stays one group.
    """
    kept, heard = [], set[str]()
    for name, table in tables.items():
        kept.append(table[~table["recording"].isin(heard)].add_prefix(f"{name}/", axis=0))
        heard.update(table["recording"].dropna())
    return pd.concat(kept).rename_axis("track")


def apart_from(clips: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """The clips that share neither a `group` nor a `recording` with a tested track."""
    copies = clips["recording"].isin(tested["recording"].dropna())
    return clips[~copies & ~clips["group"].isin(tested["group"])]


def as_examples(clips: pd.DataFrame) -> Examples:
    """Clips count alike, unless they have a `weight`."""
    weights = clips["weight"].to_numpy() if "weight" in clips else np.ones(len(clips))
    return Examples(clips.filter(like="/"), clips[SCALES], clips["group"].to_numpy(str), weights)


def corpus_of(tracks: pd.Index | pd.Series) -> np.ndarray:
    """The corpus of each pooled track."""
    return np.array([track.partition("/")[0] for track in tracks])
