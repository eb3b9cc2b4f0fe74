"""The corpora that a release learns from."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch

import numpy as np
import pandas as pd

from affetto.analysis.release.settings import ReleaseSettings
from affetto.annotations.cleaning import Recipe, clean
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import is_present, read_corpus
from affetto.corpora.settings import Ingestion
from affetto.errors import DataError, SettingsError
from affetto.features.tables import FeatureTables
from affetto.models.common_scale import as_examples, clip_table, pool
from affetto.models.examples import Examples, weights_from_errors

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RatedCorpus:
    """A corpus with its cleaned labels, and the features of the tracks that have audio."""

    corpus: Corpus
    labels: Labels
    features: pd.DataFrame

    def examples(self, *, exclude: list[str]) -> Examples:
        """The kept tracks, without the features that match `exclude`."""
        labels = self.labels.static_kept.dropna()
        labels = labels.loc[labels.index.intersection(self.features.index)]
        errors = self.labels.static_error
        weights = np.ones(len(labels))
        if errors is not None:
            weights = weights_from_errors(labels, errors.loc[labels.index])
        names = [name for name in self.features if not any(fnmatch(name, e) for e in exclude)]
        features = self.features.loc[labels.index, names].add_prefix("cues/")
        groups = self.corpus.tracks.set_index("track").loc[labels.index, "group"].to_numpy(str)
        return Examples(features, labels, groups, weights)


def read_rated(
    settings: ReleaseSettings,
    sources: Mapping[str, tuple[Ingestion, Recipe]],
    *,
    raw: str,
    extract: Callable[[Corpus, list[str]], FeatureTables],
) -> dict[str, RatedCorpus]:
    """Read, clean and measure those of the release's corpora that are in `raw` with audio."""
    rated = {}
    for name, mapping in settings.corpora.items():
        key = f"release.corpora.{name}"
        if name not in sources:
            raise SettingsError(f"{key}: there is no such entry under corpora")
        reading, recipe = sources[name]
        if reading.reader == "demo":
            raise SettingsError(f"{key}: a release is trained on real ratings only")
        if mapping is None or not is_present(name, raw, reading):
            logger.info("%s is left out: it is switched off, or not in %s", name, raw)
            continue
        corpus = read_corpus(name, raw, reading)
        cues, labels = extract(corpus, ["cues"]).clips["cues"], clean(corpus, recipe).labels
        if labels.static is not None and len(cues):
            rated[name] = RatedCorpus(corpus, labels, cues)
    if not rated:
        raise DataError(f"none of release.corpora is in {raw} with its audio")
    return rated


def pooled_examples(rated: Mapping[str, RatedCorpus], settings: ReleaseSettings) -> Examples:
    """All corpora on the common scale, indexed by `<corpus>/<track>`."""
    tables = {}
    for name, one in rated.items():
        own, mapping = one.examples(exclude=settings.exclude), settings.corpora[name]
        assert mapping is not None
        labels = mapping.apply(own.labels, key=f"release.corpora.{name}")
        tables[name] = clip_table(one.corpus, labels.assign(weight=own.weights), own.features)
    return as_examples(pool(tables))
