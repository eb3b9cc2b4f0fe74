"""Measuring many files in parallel, through the cache."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import joblib
import pandas as pd
from rich.progress import track as with_progress

from affetto.errors import AudioError, DataError
from affetto.features.base import FeatureSet
from affetto.features.cache import entry_for, load_timeline, save_timeline

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Outcome:
    entry: str | None = None
    clip: dict[str, float] | None = None
    error: str | None = None


def extract(
    files: Mapping[str, Path], feature_set: FeatureSet, *, cache: Path, jobs: int = -1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure each track's file, unless the cache has it.

    Returns the features per clip, indexed by track, and a table of `track, file, entry, error`:
    each file has either its cache entry or the reason why it cannot be used.
    """
    name = type(feature_set).__name__
    outcomes = {track: _cached(path, feature_set, cache) for track, path in files.items()}
    missing = [track for track, found in outcomes.items() if not (found.clip or found.error)]
    logger.info("%s: extracting %d of %d files", name, len(missing), len(files))
    if missing:
        parallel = joblib.Parallel(
            min(joblib.effective_n_jobs(jobs), len(missing)), return_as="generator"
        )
        measured = parallel(
            joblib.delayed(_measure)(files[track], feature_set, str(outcomes[track].entry))
            for track in missing
        )
        progress = with_progress(measured, description=name, total=len(missing))
        outcomes.update(zip(missing, progress, strict=True))
    clips = {track: found.clip for track, found in outcomes.items() if found.clip}
    listing = pd.DataFrame(
        [(track, str(files[track]), found.entry, found.error) for track, found in outcomes.items()],
        columns=["track", "file", "entry", "error"],
        dtype="str",
    )
    index = pd.Index(list(clips), name="track", dtype="str")
    table = pd.DataFrame(list(clips.values()), index=index)
    if (gaps := table.isna().any(axis=1)).any():
        raise DataError(f"{files[gaps.idxmax()]} lacks features that other files have")
    return table, listing


def _cached(path: Path, feature_set: FeatureSet, cache: Path) -> _Outcome:
    try:
        entry = entry_for(path, feature_set, cache)
    except AudioError as error:
        return _Outcome(error=str(error))
    timeline = load_timeline(entry)
    return _Outcome(str(entry), feature_set.describe_clip(timeline) if timeline else None)


def _measure(path: Path, feature_set: FeatureSet, entry: str) -> _Outcome:
    try:
        timeline = feature_set.measure(path)
    except AudioError as error:
        return _Outcome(error=str(error))
    save_timeline(timeline, Path(entry))
    return _Outcome(entry, feature_set.describe_clip(timeline))
