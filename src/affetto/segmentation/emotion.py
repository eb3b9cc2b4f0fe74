"""The emotion filter (thesis section 6.5), and segments that carry their emotion.

Valence and arousal run from -1 to 1. NumPy is all that this needs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affetto.emotions import SCALES, to_unit_scale
from affetto.errors import SettingsError
from affetto.features.base import FeatureSet
from affetto.features.timeline import STEP_S, Timeline
from affetto.models.regressor import Regressor

Emotion = Callable[[np.ndarray], np.ndarray]
"""Gives valence and arousal, shaped (spans, 2), for (start_s, end_s) rows of one recording."""

TRANSITION = "transition"
"""The label of a segment whose emotion is not stable."""
CONTEXT_S = 8.0
MIN_CHANGE = 0.2
DRIFT = 0.4
"""A segment is transitional if its emotion moves steadily by this much, first third to last."""
DRIFT_DB = 10.0
"""Or if its level does, as in a fade or a crescendo."""


@dataclass(frozen=True)
class Segment:
    """`strength` is the change in emotion at its start (Eq. 5.2), so the first has none."""

    start_s: float
    end_s: float
    stable: bool
    valence: float | None = None
    arousal: float | None = None
    strength: float | None = None


def emotion_in(
    timeline: Timeline, feature_set: FeatureSet, model: Regressor, *, name: str = "cues"
) -> Emotion:
    """The emotion of any span, by a model of valence and arousal on the feature set `name`."""
    columns = [model.targets.index(scale) for scale in SCALES]

    def emotion(spans: np.ndarray) -> np.ndarray:
        features = feature_set.describe(timeline, spans)
        values = model.predict({f"{name}/{key}": value for key, value in features.items()})
        if model.bounds is not None:
            values = to_unit_scale(values, model.bounds)
        return values[:, columns]

    return emotion


def changes(boundaries_s: np.ndarray, duration_s: float, emotion: Emotion) -> np.ndarray:
    """How far valence and arousal move at each boundary, shaped (boundaries, 2).

    Each side is heard for 8 s, or up to the next boundary where that is nearer.
    """
    if not len(boundaries_s):
        return np.empty((0, 2))
    edges = np.concatenate([[0], boundaries_s, [duration_s]])
    before = np.column_stack([np.maximum(edges[:-2], boundaries_s - CONTEXT_S), boundaries_s])
    after = np.column_stack([boundaries_s, np.minimum(edges[2:], boundaries_s + CONTEXT_S)])
    earlier, later = np.split(emotion(np.vstack([before, after])), 2)
    return np.abs(later - earlier)


def check_min_change(min_change: float | None) -> None:
    """Refuse a negative or undefined threshold."""
    if min_change is not None and not min_change >= 0:
        raise SettingsError(f"min_change must be 0 or more; got {min_change}")


def segments_between(
    boundaries_s: np.ndarray,
    duration_s: float,
    *,
    level_db: np.ndarray,
    emotion: Emotion | None = None,
    min_change: float = MIN_CHANGE,
) -> list[Segment]:
    """Segments that cover the recording. `level_db` is its level in each half second.

    A boundary stays if valence or arousal changes by `min_change`. Without `emotion`, all stay.
    """
    check_min_change(min_change)
    if emotion is not None:
        moved = changes(boundaries_s, duration_s, emotion)
        kept = moved.max(axis=1) >= min_change
        boundaries_s, moved = boundaries_s[kept], moved[kept]
    edges = np.concatenate([[0], boundaries_s, [duration_s]])
    spans = np.column_stack([edges[:-1], edges[1:]])
    cuts = np.linspace(edges[:-1], edges[1:], 4, axis=1)
    thirds = np.stack([cuts[:, :-1], cuts[:, 1:]], axis=2).reshape(-1, 2)
    steps = np.minimum(np.rint(thirds / STEP_S).astype(int), len(level_db) - 1)
    levels = np.array([np.median(level_db[start : max(end, start + 1)]) for start, end in steps])
    drifting = _drifts(levels.reshape(-1, 3, 1), DRIFT_DB)
    if emotion is None:
        return [
            Segment(start, end, not drift)
            for (start, end), drift in zip(spans.tolist(), drifting, strict=True)
        ]
    whole, parts = np.split(emotion(np.vstack([spans, thirds])), [len(spans)])
    drifting |= _drifts(parts.reshape(-1, 3, 2), DRIFT)
    strengths = [None, *moved.sum(axis=1).tolist()]
    return [
        Segment(start, end, not drift, valence, arousal, strength)
        for (start, end), drift, (valence, arousal), strength in zip(
            spans.tolist(), drifting, whole.tolist(), strengths, strict=True
        )
    ]


def _drifts(thirds: np.ndarray, least: float) -> np.ndarray:
    """For values shaped (segments, 3, scales): whether a scale moves far, and in both steps."""
    total = thirds[:, 2] - thirds[:, 0]
    smaller_step = (np.diff(thirds, axis=1) * np.sign(total)[:, None]).min(axis=1)
    return ((np.abs(total) >= least) & (smaller_step >= 0.15 * np.abs(total))).any(axis=1)
