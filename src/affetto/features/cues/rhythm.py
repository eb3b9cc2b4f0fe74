"""Rhythm and articulation, from how the mel bands rise and fall."""

import numpy as np
from scipy import fft

from affetto.features.base import Features
from affetto.features.cues import tempo
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import REGISTERS, SHORT_FPS, register_means
from affetto.features.cues.series import TINY, Block, change, coarser, entropy, moving_mean

_WINDOW, _STEPS_PER_HOP = 8 * SHORT_FPS, 4
_TAPER = np.hanning(_WINDOW + 2)[1:-1].astype(np.float32) ** 0.5
_RATES_HZ = np.fft.rfftfreq(2 * _WINDOW, 1 / SHORT_FPS)
_MODULATIONS_HZ = (0.5, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16)
_MODULATION_FILTERS = np.column_stack(
    [np.exp(-0.5 * (np.log2((_RATES_HZ + 1e-3) / hz) / 0.25) ** 2) for hz in _MODULATIONS_HZ]
).astype(np.float32)
_ONSET_SIZES_DB = {"soft": 0.5, "medium": 1.5, "hard": 4.0}
_PAIRS = np.triu_indices(len(REGISTERS), 1)


def _per_register(*names: str) -> list[str]:
    return [f"{name}_{register}" for name in names for register in REGISTERS]


BLOCKS = {
    "rise": Block("articulation", _per_register("rise"), spread=True),
    "envelope": Block("articulation", _per_register("attack_share", "dip", "decay")),
    "onsets": Block("rhythm", [f"{size}_onsets_per_s" for size in _ONSET_SIZES_DB]),
    "pulse": Block("rhythm", _per_register("pulse")),
    "together": Block(
        "articulation",
        [f"together_{REGISTERS[a]}_{REGISTERS[b]}" for a, b in zip(*_PAIRS, strict=True)],
    ),
    "modulation": Block(
        "modulation", [f"{register}_{hz}_hz" for register in REGISTERS for hz in _MODULATIONS_HZ]
    ),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    sounding = frames.sounding
    # Wobble in bands far below the track's level is noise, not rhythm.
    levels = np.maximum(frames.levels, np.float32(-50))
    rises = np.maximum(change(levels, 2, sounding), 0) @ register_means()
    pulses = (rises - moving_mean(rises, SHORT_FPS // 2 + 1, sounding)) * sounding[:, None]
    strength = pulses @ np.full(len(REGISTERS), 1 / len(REGISTERS), np.float32)

    envelopes = 10 * np.log10(frames.mel @ register_means() / np.float32(frames.mean_power) + 1e-6)
    envelopes = coarser(envelopes, 2)
    sounding_32 = frames.sounding_at(len(envelopes))
    slopes = change(envelopes, 2, sounding_32)
    recent_peak = envelopes.copy()
    for lag in (1, 2, 4):
        np.maximum(recent_peak[lag:], recent_peak[:-lag], out=recent_peak[lag:])

    power = np.abs(fft.rfft(_windows(pulses) * _TAPER, 2 * _WINDOW)) ** 2
    correlation = fft.irfft(power)[..., : tempo.LAGS]
    normalised = correlation / (correlation[..., :1] + 1)
    to_steps = np.arange(frames.steps) // _STEPS_PER_HOP
    covered = _windows(sounding[:, None]) @ _TAPER**2 + 1
    columns = {
        "rise": [rises],
        "envelope": [(slopes > 0) * np.float32(1), recent_peak - envelopes, np.maximum(-slopes, 0)],
        "onsets": [_onsets(strength) * np.float32(SHORT_FPS)],
        "pulse": [normalised[..., SHORT_FPS // 4 : 2 * SHORT_FPS].max(axis=2)[to_steps]],
        "together": [_togetherness(frames, pulses)],
        "modulation": [np.log(power @ _MODULATION_FILTERS / covered[..., None] + 0.1)[to_steps]],
    }
    measured = {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}
    total = correlation.sum(axis=1)
    return measured | {"periodicity": (total / (total[:, :1] + 1))[to_steps]}


def _windows(series: np.ndarray) -> np.ndarray:
    """(windows, columns, frames): 8 s around the middle of every 2 s."""
    hop = _STEPS_PER_HOP * SHORT_FPS // 2
    margin = (_WINDOW - hop) // 2
    padded = np.pad(series.T, ((0, 0), (margin, margin + -len(series) % hop)))
    return np.lib.stride_tricks.sliding_window_view(padded, _WINDOW, 1)[:, ::hop].swapaxes(0, 1)


def _onsets(strength: np.ndarray) -> np.ndarray:
    """For each size, whether a frame is the strongest within 50 ms and at least that strong."""
    is_peak = np.ones(len(strength), bool)
    for lag in (1, 2, 3):
        is_peak[lag:] &= strength[lag:] > strength[:-lag]
        is_peak[:-lag] &= strength[:-lag] >= strength[lag:]
    return (strength * is_peak)[:, None] > np.array(list(_ONSET_SIZES_DB.values()), np.float32)


def _togetherness(frames: Frames, pulses: np.ndarray) -> np.ndarray:
    """How alike the registers' onsets are within each half second: drums strike all at once."""
    steps = pulses.reshape(frames.steps, -1, len(REGISTERS))
    products = steps.swapaxes(1, 2) @ steps
    norms = np.sqrt(np.einsum("sii->si", products)) + 0.1
    return products[:, *_PAIRS] / (norms[:, _PAIRS[0]] * norms[:, _PAIRS[1]])


def describe(means: dict[str, np.ndarray]) -> Features:
    periodicity = means["periodicity"]
    bpm = tempo.estimate(periodicity)
    beats = {"sixteenth": 0.25, "triplet": 1 / 3, "eighth": 0.5, "dotted": 0.75, "beat": 1}
    beats |= {"two_beats": 2, "three_beats": 3, "four_beats": 4}
    at = tempo.at_lags(periodicity, np.outer(60 * SHORT_FPS / bpm, list(beats.values())))
    beyond_onset = np.maximum(periodicity[:, 6:], 0)
    return {
        "rhythm.tempo_bpm": bpm,
        "rhythm.clarity": periodicity[:, SHORT_FPS // 4 :].max(axis=1),
        "rhythm.complexity": entropy(beyond_onset**2 + TINY),
        "rhythm.regularity": beyond_onset.std(axis=1),
        **{f"rhythm.repeats_at_{name}": at[:, column] for column, name in enumerate(beats)},
    }
