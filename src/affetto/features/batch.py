"""Measuring many files in parallel, through the cache."""

import logging
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from rich.progress import track as with_progress

from affetto.errors import AudioError, DataError
from affetto.features.base import FeatureSet
from affetto.features.cache import entry_for, load_timeline, save_timeline
from affetto.workers import Patience, run_each

logger = logging.getLogger(__name__)

# Some sets fetch a pretrained model first, or run slower than the music plays.
_PATIENCE = Patience(base_s=600, per_audio_s=5)


@dataclass(frozen=True)
class _Outcome:
    entry: str | None = None
    clip: dict[str, float] | None = None
    error: str | None = None

    @property
    def settled(self) -> bool:
        return bool(self.clip or self.error)


def extract(
    files: Mapping[str, Path],
    feature_set: FeatureSet,
    *,
    cache: Path,
    jobs: int = -1,
    scheduler: str | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure each track's file, unless the cache has it.

    Returns the features per clip, indexed by track, and a table of `track, file, entry, error`:
    each file has either its cache entry or the reason why it cannot be used.
    With the address of a Dask `scheduler`, its workers must see the files and `cache`.
    """
    name = type(feature_set).__name__
    cache = cache.absolute()
    paths = {track: path.absolute() for track, path in files.items()}
    # Looking a file up means reading it, which is left to the cluster where there is one.
    known = (
        {} if scheduler else {path: _cached(path, feature_set, cache) for path in paths.values()}
    )
    unique = dict.fromkeys(paths.values())
    missing = [path for path in unique if not known.get(path, _Outcome()).settled]
    logger.info("%s: extracting %d of %d files", name, len(missing), len(files))
    if missing:
        work = partial(_measure, feature_set=feature_set, cache=cache)
        measured = run_each(work, missing, patience=_PATIENCE, jobs=jobs, scheduler=scheduler)
        with closing(measured):
            for path, found in with_progress(measured, description=name, total=len(missing)):
                known[path] = _Outcome(error=str(found)) if isinstance(found, AudioError) else found
    outcomes = {track: known[path] for track, path in paths.items()}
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


def _measure(path: Path, feature_set: FeatureSet, cache: Path) -> _Outcome:
    found = _cached(path, feature_set, cache)
    if found.settled:
        return found
    timeline = feature_set.measure(path)
    save_timeline(timeline, Path(str(found.entry)))
    return _Outcome(found.entry, feature_set.describe_clip(timeline))
