"""One recording in, its emotion out, from a single pass over the audio.

The whole track's values come from the static model, as it was evaluated. The curve is the same
model on short windows, moved so that its mean is the track's value, and a segment's values are the
curve's mean within it. So the three always agree.
"""

import numpy as np

from affetto.analysis.drivers import drivers
from affetto.analysis.model import EmotionModel
from affetto.analysis.result import QUADRANTS, Analysis, Curve, Segment
from affetto.audio.decode import Source
from affetto.errors import AudioError
from affetto.features.cues import Cues
from affetto.features.cues.frames import read_frames
from affetto.features.cues.perceptual import perceptual_cues
from affetto.features.timeline import STEP_S, Timeline
from affetto.models.regressor import Regressor

MIN_SOUND_S = 3.0
# The model learned from clips of up to a minute, so a longer track is heard in such parts.
_PART_S = 60.0
_WINDOW_S, _STEPS_PER_WINDOW = 8.0, 4
_SPANS_AT_ONCE = 64


def analyze_source(
    source: Source, model: EmotionModel, *, min_change: float | None = None
) -> Analysis:
    """Raises `AudioError` for a recording that cannot be decoded, is silent or is too short."""
    frames = read_frames(source)
    timeline = Cues().measure_frames(frames)
    if timeline.weight.sum() * STEP_S < MIN_SOUND_S:
        raise AudioError(f"it is too short: it holds less than {MIN_SOUND_S:.0f} s of sound")
    parts = _features(timeline, _parts(timeline))
    whole = model.emotion.predict(parts).mean(axis=0)
    curve = _curve(timeline, model.emotion, whole)
    over_time = Timeline({"emotion": curve}, timeline.weight, timeline.duration_s)
    segments = model.segmenter.segment_frames(
        frames, lambda spans: _held_means(over_time, spans), min_change=min_change
    )
    spans = np.array([(segment.start_s, segment.end_s) for segment in segments])
    sounds = over_time.sound_in(spans) >= np.minimum(STEP_S, np.diff(spans)[:, 0] / 2)
    valence, arousal = _rounded(whole)
    low, high = (_rounded(end) for end in model.emotion.interval(whole))
    cues = perceptual_cues(timeline)
    return Analysis(
        path=None,
        duration_s=round(frames.duration_s, 3),
        valence=valence,
        arousal=arousal,
        valence_interval=(low[0], high[0]),
        arousal_interval=(low[1], high[1]),
        quadrant=QUADRANTS[valence >= 0, arousal >= 0],
        gems=dict(
            zip(model.gems.targets, _rounded(model.gems.predict(parts).mean(axis=0)), strict=True)
        ),
        cues={name: v if isinstance(v, str) else round(v, 3) for name, v in cues.items()},
        drivers=drivers(model.emotion, parts),
        curve=_shown(over_time),
        segments=[
            Segment(
                round(found.start_s, 3),
                round(found.end_s, 3),
                bool(found.stable),
                round(found.valence or 0.0, 3) if sound else None,
                round(found.arousal or 0.0, 3) if sound else None,
                round(found.strength or 0.0, 3),
            )
            for found, sound in zip(segments, sounds, strict=True)
        ],
    )


def _parts(timeline: Timeline) -> np.ndarray:
    """Spans that hold equal amounts of sound."""
    heard = np.cumsum(timeline.weight, dtype=float) * STEP_S
    count = max(1, round(heard[-1] / _PART_S))
    cuts = timeline.times[np.searchsorted(heard, np.arange(1, count) * heard[-1] / count)]
    edges = np.r_[0, cuts, timeline.times[-1]]
    return np.column_stack([edges[:-1], edges[1:]])


def _features(timeline: Timeline, spans: np.ndarray) -> dict[str, np.ndarray]:
    return {f"cues/{name}": value for name, value in Cues().describe(timeline, spans).items()}


def _curve(timeline: Timeline, model: Regressor, whole: np.ndarray) -> np.ndarray:
    """(steps, 2), with the mean `whole` over the sounding steps."""
    sounding = np.flatnonzero(timeline.weight)
    # Windows stay whole, because a short one at either end would be much noisier.
    margin = min(round(_WINDOW_S / 2 / STEP_S), len(sounding) // 2)
    inside = sounding[margin - 1 : len(sounding) - margin]
    centres = np.unique(np.r_[inside[::_STEPS_PER_WINDOW], inside[-1]])
    windows = timeline.windows(before_s=_WINDOW_S / 2, after_s=_WINDOW_S / 2)[centres]
    batches = np.split(windows, range(_SPANS_AT_ONCE, len(windows), _SPANS_AT_ONCE))
    values = np.vstack([model.predict(_features(timeline, batch)) for batch in batches])
    steps = np.arange(len(timeline.weight))
    curve = np.column_stack([np.interp(steps, centres, column) for column in values.T])
    return np.clip(curve + whole - np.average(curve, axis=0, weights=timeline.weight), -1, 1)


def _held_means(over_time: Timeline, spans: np.ndarray) -> np.ndarray:
    """The curve's mean in each span. Silence, which has no emotion, holds the value beside it."""
    plain = Timeline(over_time.values, over_time.weight + 1e-6, over_time.duration_s)
    return plain.means(spans)["emotion"]


def _shown(over_time: Timeline) -> Curve:
    """Silence is None. What is left after the last half second counts if it is most of another."""
    steps = round(over_time.duration_s / STEP_S)
    times = np.minimum(over_time.times[:steps], round(over_time.duration_s, 3))
    values = over_time.values["emotion"][:steps].round(3).astype(object)
    values[over_time.weight[:steps] == 0] = None
    return Curve(times.tolist(), *values.T.tolist())


def _rounded(values: np.ndarray) -> list[float]:
    return [round(value, 3) for value in values.tolist()]
