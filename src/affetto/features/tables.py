"""A corpus's features, as the features stage hands them to training."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.features.base import FeatureSet
from affetto.features.batch import extract
from affetto.features.cache import load_timeline
from affetto.features.timeline import Timeline
from affetto.options import build

logger = logging.getLogger(__name__)

TABLE = "table"
"""The name under which a corpus's own precomputed features are chosen."""


@dataclass(frozen=True)
class FeatureTables:
    """clips: each set's features per clip, indexed by track.

    files: `features, track, file, entry, error`: a file's cache entry, or why it cannot be used.
    versions: each set's `FeatureSet.version` when it was extracted.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    clips: dict[str, pd.DataFrame]
    files: pd.DataFrame
    versions: dict[str, int] = field(default_factory=dict)

    def table(self, combination: str) -> pd.DataFrame:
        """The sets joined by `+`, for the tracks that all have. Columns are `set/family.name`."""
        names = combination.split("+")
        tables = [self._clips_of(name).add_prefix(f"{name}/") for name in names]
        return pd.concat(tables, axis=1, join="inner")

    def timelines(self, name: str) -> Iterator[tuple[str, Timeline]]:
        """Each usable track with its timeline in the set `name`, read one at a time."""
        self._clips_of(name)
        usable = self.files[(self.files["features"] == name) & self.files["error"].isna()]
        for track, entry in zip(usable["track"], usable["entry"], strict=True):
            timeline = load_timeline(Path(entry))
            if timeline is None:
                raise DataError(f"{entry} has left the cache: run the features stage again")
            yield track, timeline

    def timeline(self, name: str, track: str) -> Timeline:
        """One usable track's timeline in the set `name`."""
        only = replace(self, files=self.files[self.files["track"] == track])
        return next(only.timelines(name))[1]

    @property
    def skipped(self) -> pd.DataFrame:
        """The files that could not be used, with the reason."""
        return self.files.dropna(subset="error").drop(columns="entry")

    def _clips_of(self, name: str) -> pd.DataFrame:
        if name not in self.clips:
            raise DataError(
                f"the feature set {name!r} has not been extracted: "
                "run the features stage with the same settings"
            )
        return self.clips[name]


def extract_tables(
    corpus: Corpus,
    combinations: Iterable[str],
    entries: Mapping[str, Mapping[str, Any]],
    *,
    cache: Path,
    jobs: int,
    scheduler: str | None = None,
) -> FeatureTables:
    """Extract every set that `combinations` name, for the tracks that have a file."""
    names = dict.fromkeys(name for joined in combinations for name in joined.split("+"))
    clips = {}
    if TABLE in names:
        if corpus.features is None:
            raise DataError(f"{corpus.name} brings no table of precomputed features")
        clips[TABLE] = corpus.features
        del names[TABLE]
    sets = {name: build(entries, name, FeatureSet, key="feature_sets") for name in names}
    listings = [pd.DataFrame(columns=["features", "track", "file", "entry", "error"], dtype="str")]
    for name, feature_set in sets.items():
        column = feature_set.source_column
        paths = corpus.tracks.set_index("track").reindex(columns=[column])[column].dropna()
        files = {str(track): Path(path) for track, path in paths.items()}
        clips[name], listing = extract(
            files, feature_set, cache=cache, jobs=jobs, scheduler=scheduler
        )
        listings.append(listing.assign(features=name))
        for row in listing.dropna(subset="error").itertuples():
            logger.warning("Skipped %s: %s", row.file, row.error)
        logger.info("%s covers %d of %d tracks", name, len(clips[name]), len(corpus.tracks))
    versions = {name: feature_set.version for name, feature_set in sets.items()}
    return FeatureTables(clips, pd.concat(listings, ignore_index=True), versions)
