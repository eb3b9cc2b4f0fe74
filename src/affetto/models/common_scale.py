"""Several corpora as one set of examples, with valence and arousal on one scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatch

import numpy as np
import pandas as pd

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import SettingsError
from affetto.models.examples import Examples, weights_from_errors
from affetto.options import Options


class ScaleMap(Options):
    """Valence and arousal from -1 to 1: weighted sums of a corpus's labels, and of `constant`."""

    valence: dict[str, float]
    arousal: dict[str, float]

    def apply(self, labels: pd.DataFrame, *, key: str) -> pd.DataFrame:
        weights = pd.DataFrame(self.model_dump()).fillna(0)
        terms = labels.assign(constant=1.0)
        if unknown := [name for name in weights.index if name not in terms]:
            raise SettingsError(
                f"{key}: the corpus has no {', '.join(unknown)}; it has {', '.join(labels)}"
            )
        return (terms[weights.index].dropna() @ weights).clip(-1, 1)


@dataclass(frozen=True)
class RatedCorpus:
    """A corpus with its cleaned labels, and the features of the tracks that have audio."""

    corpus: Corpus
    labels: Labels
    features: pd.DataFrame

    def examples(self, *, exclude: list[str]) -> Examples:
        """The kept tracks, without the features that match `exclude`."""
        assert self.labels.static is not None
        labels = self.labels.static.drop(self.labels.static_dropped).dropna()
        labels = labels.loc[labels.index.intersection(self.features.index)]
        errors = self.labels.static_error
        weights = np.ones(len(labels))
        if errors is not None:
            weights = weights_from_errors(labels, errors.loc[labels.index])
        names = [name for name in self.features if not any(fnmatch(name, e) for e in exclude)]
        features = self.features.loc[labels.index, names].add_prefix("cues/")
        groups = self.corpus.tracks.set_index("track").loc[labels.index, "group"].to_numpy(str)
        return Examples(features, labels, groups, weights)


def pool(
    rated: Mapping[str, RatedCorpus], maps: Mapping[str, ScaleMap], *, exclude: list[str]
) -> Examples:
    """All corpora, indexed by `<corpus>/<track>`. A recording that an earlier one has is left out.

    An artist who is in two corpora stays one group.
    """
    tables, heard = [], set[str]()
    for name, one in rated.items():
        own = one.examples(exclude=exclude)
        recordings = one.corpus.tracks.set_index("track").loc[own.labels.index, "recording"]
        labels = maps[name].apply(own.labels, key=f"release.corpora.{name}")
        table = pd.concat(
            [labels.assign(group=own.groups, weight=own.weights), own.features], axis=1
        )
        tables.append(table[~recordings.isin(heard)].add_prefix(f"{name}/", axis=0))
        heard.update(recordings)
    joined = pd.concat(tables).rename_axis("track")
    return Examples(
        joined.iloc[:, 4:],
        joined.iloc[:, :2],
        joined["group"].to_numpy(str),
        joined["weight"].to_numpy(),
    )


def corpus_of(tracks: pd.Index | pd.Series) -> np.ndarray:
    """The corpus of each pooled track."""
    return np.array([track.partition("/")[0] for track in tracks])
