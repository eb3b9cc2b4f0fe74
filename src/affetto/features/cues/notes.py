"""Notes and voices: how often new partials start, in what rhythm, and how they glide."""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues import periodicity
from affetto.features.cues.frames import Frames
from affetto.features.cues.partials import BANDS, FRESH, GLIDE, RISE, SIZE
from affetto.features.cues.scales import MIDDLE_FPS
from affetto.features.cues.series import TINY, Block, local_peaks, moving_max, moving_mean, row_sums

_VOICES = ("low", "middle", "high")
_BANDS_OF_VOICES = np.array(
    [[1, 1, 0, 0, 0, 0], [0, 1, 1, 1, 0, 0], [0, 0, 0, 0, 1, 1]], np.float32
).T
# How far an onset stands above the second around it.
_PROMINENCE = {"faint": 1.15, "clear": 1.4, "accented": 2.0}
# How high an attack rises, as a share of the highest in the second around it.
_HEIGHTS = {"small": 0.2, "middling": 0.4, "large": 0.6}
_DENSITIES = [f"{voice}_{name}_per_s" for name in _HEIGHTS for voice in (*_VOICES, "all")]
_GAPS_MS = (94, 188, 375, 750, 1500)
_GAP_LAGS = np.rint(np.array(_GAPS_MS) * MIDDLE_FPS / 1000).astype(int)
_GLIDING = BANDS[1:]


def _per_voice(*names: str) -> list[str]:
    return [f"{voice}_{name}" for name in names for voice in _VOICES]


BLOCKS = {
    "note_rate": Block("rhythm_notes", _per_voice(*(f"{size}_per_s" for size in _PROMINENCE))),
    "note_density": Block("rhythm_density", _DENSITIES),
    "note_swells": Block("rhythm_swells", _DENSITIES),
    "note_accents": Block("rhythm_accents", _per_voice("accent", "speed")),
    "note_repeats": Block("rhythm_repeats", _per_voice(*(f"from_{ms}_ms" for ms in _GAPS_MS))),
    "flux": Block(
        "articulation_flux", [f"{name}_{band}" for name in ("rise", "fresh") for band in BANDS]
    ),
    "glide_speed": Block("melody_glide", [f"speed_{band}" for band in _GLIDING], spread=True),
    "glide_shape": Block(
        "melody_glide",
        [f"{name}_{band}" for name in ("smooth", "steady") for band in _GLIDING]
        + [f"joint_{band}" for band in _GLIDING[1:]],
    ),
    "attack_level": Block("level", _per_voice("attack_db")),
}


def fresh_notes(frames: Frames) -> np.ndarray:
    """(middle frames, voices): the strength of new partials, the same at any gain."""
    fresh = frames.partials[:, FRESH] @ _BANDS_OF_VOICES * np.float32(frames.mean_power**-0.25)
    return fresh * _settled(frames)[:, None]


def _settled(frames: Frames) -> np.ndarray:
    """0 in silence, and for the rise out of it, which tells only where the recording was cut."""
    sounding = frames.sounding_at(len(frames.partials)) == 1
    return (sounding & np.r_[np.zeros(3, bool), sounding[:-3]]).astype(np.float32)


def measure(frames: Frames) -> dict[str, np.ndarray]:
    settled = _settled(frames)
    fresh = fresh_notes(frames)
    # The floor keeps the flutter of a held note from counting as onsets.
    size = frames.partials[:, SIZE] @ _BANDS_OF_VOICES * np.float32(frames.mean_power**-0.25)
    around = moving_mean(fresh + 0.004 * size, MIDDLE_FPS + 1, settled) + 0.002
    relative = fresh / around
    onsets = relative * local_peaks(fresh, 1)
    voices = np.column_stack([fresh, row_sums(fresh)])
    # Bowed and blown notes start too softly to show as single frames.
    attacks, swells = _attacks(voices, 1), _attacks(moving_mean(voices, 3, settled), 2)
    wave = (relative - moving_mean(relative, MIDDLE_FPS + 1, settled)) * settled[:, None]
    power, repeats = periodicity.analyse(wave, MIDDLE_FPS)
    repeats = repeats / (repeats[..., :1] + 0.1)
    best_repeats = np.maximum.reduceat(repeats[..., : 3 * MIDDLE_FPS], _GAP_LAGS, axis=2)
    speed = power @ np.log2(periodicity.rates_hz(MIDDLE_FPS) + 0.25) / (power.sum(axis=2) + TINY)

    sums = frames.per_step(frames.partials[:, :GLIDE] * settled[:, None, None])
    sums *= np.float32(frames.mean_power**-0.25)
    glide = frames.partials[:, GLIDE, 1:] * settled[:, None]
    spread = np.sqrt(frames.per_step(glide * glide)) + 0.003
    columns = {
        "note_rate": [(onsets > least) * np.float32(MIDDLE_FPS) for least in _PROMINENCE.values()],
        "note_density": [(attacks > least) * np.float32(MIDDLE_FPS) for least in _HEIGHTS.values()],
        "note_swells": [
            (swells > 0.8 * least) * np.float32(MIDDLE_FPS) for least in _HEIGHTS.values()
        ],
        "note_accents": [frames.per_step(np.abs(wave)), periodicity.per_step(speed, frames.steps)],
        "note_repeats": [periodicity.per_step(best_repeats.swapaxes(1, 2), frames.steps)],
        "flux": [sums[:, RISE] / (sums[:, SIZE] + 0.01), sums[:, FRESH] / (sums[:, RISE] + 0.01)],
        "glide_speed": [np.abs(glide)],
        "glide_shape": [
            *(frames.per_step(glide * np.roll(glide, lag, axis=0)) / spread**2 for lag in (1, 3)),
            frames.per_step(glide[:, 1:] * glide[:, :-1]) / (spread[:, 1:] * spread[:, :-1]),
        ],
        "attack_level": [40 * np.log10(frames.per_step(fresh) + 0.01) + frames.level_db],
    }
    return {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}


def _attacks(fresh: np.ndarray, reach: int) -> np.ndarray:
    """Each peak's rise from the trough beside it, against the highest value nearby."""
    trough = -moving_max(-fresh, 2 * reach)
    return (
        (fresh - trough)
        * local_peaks(fresh, reach)
        / (moving_max(fresh, reach * MIDDLE_FPS // 2) + 0.02)
    )


def describe(means: dict[str, np.ndarray]) -> Features:
    return {}
