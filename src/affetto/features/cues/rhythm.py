"""Rhythm and articulation, from how the mel bands rise and fall."""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues import periodicity, tempo
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import REGISTERS, SHORT_FPS, register_means
from affetto.features.cues.series import (
    TINY,
    Block,
    change,
    coarser,
    entropy,
    local_peaks,
    moving_mean,
    row_sums,
)

_MODULATIONS_HZ = (0.5, 1, 1.4, 2, 2.8, 4, 5.6, 8, 11, 16)
_OCTAVES_OFF = np.log2(periodicity.rates_hz(SHORT_FPS)[:, None] / _MODULATIONS_HZ + 1e-6)
_MODULATION_FILTERS = (np.exp(-8 * _OCTAVES_OFF**2) * (np.abs(_OCTAVES_OFF) < 1)).astype("f4")
_ONSET_SIZES_DB = {"soft": 0.5, "medium": 1.5, "hard": 4.0}
_PAIRS = np.triu_indices(len(REGISTERS), 1)
_BEATS = {"sixteenth": 0.25, "triplet": 1 / 3, "eighth": 0.5, "dotted": 0.75, "beat": 1}
_BEATS |= {"two_beats": 2, "three_beats": 3, "four_beats": 4}


def _per_register(*names: str) -> list[str]:
    return [f"{name}_{register}" for name in names for register in REGISTERS]


BLOCKS = {
    "rise": Block("articulation_attack", _per_register("rise"), spread=True),
    "together": Block(
        "articulation_attack",
        [f"together_{REGISTERS[a]}_{REGISTERS[b]}" for a, b in zip(*_PAIRS, strict=True)],
    ),
    "envelope": Block(
        "articulation_envelope", ["legato", *_per_register("attack_share", "dip", "decay")]
    ),
    "onsets": Block("rhythm_meter", [f"{size}_onsets_per_s" for size in _ONSET_SIZES_DB]),
    "pulse": Block("rhythm_meter", _per_register("pulse")),
    "modulation": Block(
        "rhythm_modulation",
        [f"{register}_{hz:g}_hz" for register in REGISTERS for hz in _MODULATIONS_HZ],
    ),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    sounding = frames.sounding
    # Wobble in bands far below the track's level is noise, not rhythm.
    levels = np.maximum(frames.levels, np.float32(-50))
    rises = np.maximum(change(levels, 2, sounding), 0) @ register_means()
    pulses = (rises - moving_mean(rises, SHORT_FPS // 2 + 1, sounding)) * sounding[:, None]
    strength = row_sums(pulses) / len(REGISTERS)
    onsets = strength * local_peaks(strength, 3)

    power, correlation = periodicity.analyse(pulses, SHORT_FPS)
    power /= periodicity.coverage(sounding, SHORT_FPS)[:, None, None] + 1
    repeats = correlation[..., SHORT_FPS // 4 : 2 * SHORT_FPS].max(axis=2)
    total = correlation.sum(axis=1)
    columns = {
        "rise": [rises],
        "together": [_togetherness(frames, pulses)],
        "envelope": _envelope(frames),
        "onsets": [(onsets > db) * np.float32(SHORT_FPS) for db in _ONSET_SIZES_DB.values()],
        "pulse": [periodicity.per_step(repeats / (correlation[..., 0] + 1), frames.steps)],
        "modulation": [
            periodicity.per_step(np.log(power @ _MODULATION_FILTERS + 0.1), frames.steps)
        ],
    }
    measured = {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}
    return measured | {"repeats": periodicity.per_step(total / (total[:, :1] + 1), frames.steps)}


def _envelope(frames: Frames) -> list[np.ndarray]:
    """Legato is the share of its recent peak that the amplitude keeps: near 1 for held notes."""
    power = coarser(frames.mel @ register_means(), 2) / np.float32(frames.mean_power)
    levels = 10 * np.log10(np.column_stack([row_sums(power), power]) + np.float32(1e-6))
    recent_peak = levels.copy()
    for lag in (1, 2, 4):
        np.maximum(recent_peak[lag:], recent_peak[:-lag], out=recent_peak[lag:])
    dips = recent_peak - levels
    slopes = change(levels[:, 1:], 2, frames.sounding_at(len(levels)))
    legato = 10 ** (-dips[:, 0] / 20) * (recent_peak[:, 0] > -40)
    return [legato, slopes > 0, dips[:, 1:], np.maximum(-slopes, 0)]


def _togetherness(frames: Frames, pulses: np.ndarray) -> np.ndarray:
    """How alike the registers' onsets are within each half second: drums strike all at once."""
    steps = pulses.reshape(frames.steps, -1, len(REGISTERS))
    products = steps.swapaxes(1, 2) @ steps
    norms = np.sqrt(np.einsum("sii->si", products)) + 0.1
    return products[:, *_PAIRS] / (norms[:, _PAIRS[0]] * norms[:, _PAIRS[1]])


def describe(means: dict[str, np.ndarray]) -> Features:
    repeats = means["repeats"]
    bpm = tempo.estimate(repeats)
    at = tempo.at_lags(repeats, np.outer(60 * SHORT_FPS / bpm, list(_BEATS.values())))
    between_onsets = np.maximum(repeats[:, 6:], 0)
    return {
        "rhythm_meter.tempo_bpm": bpm,
        "rhythm_meter.clarity": repeats[:, SHORT_FPS // 4 :].max(axis=1),
        # A simple rhythm has few distinct gaps between its onsets.
        "rhythm_meter.complexity": entropy(between_onsets**2 + TINY),
        "rhythm_meter.regularity": between_onsets.std(axis=1),
        **{f"rhythm_meter.repeats_at_{name}": at[:, i] for i, name in enumerate(_BEATS)},
    }
