"""Timelines on disk, keyed by the file's content and the feature set's options and version."""

import hashlib
import zipfile
from pathlib import Path

import numpy as np

from affetto.audio.containers import check_readable, unreadable
from affetto.features.base import FeatureSet
from affetto.features.timeline import Timeline
from affetto.files import replacing


def entry_for(path: Path, feature_set: FeatureSet, cache: Path) -> Path:
    """Where the timeline of the file at `path` is kept."""
    check_readable(path)
    try:
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise unreadable(error) from None
    kind = type(feature_set)
    recipe = f"{kind.__module__} {feature_set.model_dump_json()}"
    options = hashlib.sha256(recipe.encode()).hexdigest()[:8]
    return cache / f"{kind.__name__}-v{kind.version}-{options}" / content[:2] / f"{content}.npz"


def save_timeline(timeline: Timeline, entry: Path) -> None:
    """Store a timeline, whole or not at all."""
    arrays = {"_weight": timeline.weight, "_duration_s": np.array(timeline.duration_s)}
    with replacing(entry) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays, **timeline.values)


def load_timeline(entry: Path) -> Timeline | None:
    """The stored timeline, or None where it is absent or damaged."""
    try:
        with entry.open("rb") as file, np.load(file) as stored:
            values = dict(stored)
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
        return None
    weight, duration_s = values.pop("_weight"), values.pop("_duration_s")
    return Timeline(values, weight, float(duration_s))
