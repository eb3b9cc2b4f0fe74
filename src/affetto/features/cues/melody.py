"""Pitch height and melody: the strongest line above the bass, and how it moves."""

import numpy as np

from affetto.features.base import Features
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import MIDI, NOTES
from affetto.features.cues.series import (
    TINY,
    Block,
    change,
    entropy,
    power_spectrum,
    row_sums,
    shares,
)

_PARTIALS = {0: 1.0, 12: 0.6, 19: 0.45, 24: 0.3, 28: 0.2}
_HARMONIC_SUM = sum(weight * np.eye(NOTES, k=-above) for above, weight in _PARTIALS.items())
_SALIENCE = (_HARMONIC_SUM * np.interp(MIDI, [45, 60, 88, 100], [0, 1, 1, 0])).astype(np.float32)
_OCTAVES = np.eye(7, dtype=np.float32)[np.minimum(np.arange(NOTES) // 12, 6)]
_MOVES = ("held", "semitone", "tone", "third", "fourth_or_fifth", "leap", "octave_or_more")
_MOVE_OF_SEMITONES = np.array([0, 1, 2, 3, 3, 4, 5, 4, 5, 5, 5, 5, 6])
_LAGS = {"125_ms": 1, "250_ms": 2, "500_ms": 4, "1_s": 8, "2_s": 16}
_REGIONS = np.eye(3, dtype=np.float32)[np.searchsorted([52, 76], MIDI)]
_APART = np.arange(1, 25)

BLOCKS = {
    "height": Block("melody_pitch", ["height", "range", "density", "lead_height"], spread=True),
    "octaves": Block("melody_pitch", [f"octave_{number}_share" for number in range(1, 8)]),
    "lead": Block("melody_line", ["salience"], spread=True),
    "moves": Block("melody_line", [f"{move}_share" for move in _MOVES]),
    "sustain": Block(
        "articulation_sustain",
        [f"{part}_{lag}" for lag in _LAGS for part in ("bass", "middle", "top")],
    ),
    "turnover": Block("melody_line", ["new_notes", "stepwise"], spread=True),
    "apart": Block("harmony_dyads", [f"{n}_semitones" for n in _APART]),
}


def measure(frames: Frames) -> dict[str, np.ndarray]:
    pitch = shares(frames.pitch * np.float32(frames.mean_power**-0.5))
    sounding = frames.sounding_at(len(pitch))
    height = pitch @ MIDI
    spread = np.sqrt(np.maximum(pitch @ MIDI**2 - height**2, 0))
    salience = pitch @ _SALIENCE
    lead = salience.argmax(axis=1)
    moves = np.minimum(np.abs(change(lead, 1, sounding)), 12)

    root = np.sqrt(pitch)
    norms = np.sqrt(pitch @ _REGIONS) + 0.02
    sustain = []
    for lag in _LAGS.values():
        earlier = np.maximum(np.arange(len(pitch)) - lag, 0)
        sustain.append((root * root[earlier]) @ _REGIONS / (norms * norms[earlier]))
    moved = change(pitch, 1, sounding)
    gained, lost = np.maximum(moved, 0), np.maximum(-moved, 0)
    beside = np.minimum(gained[:, 1:-1], lost[:, 2:] + lost[:, :-2])
    spectrum = power_spectrum(root[:, 12:], 128)
    columns = {
        "height": [height, spread, entropy(pitch), MIDI[lead]],
        "octaves": [pitch @ _OCTAVES],
        "lead": [salience.max(axis=1) / (row_sums(salience) + TINY)],
        "moves": [np.eye(len(_MOVES), dtype=np.float32)[_MOVE_OF_SEMITONES[moves]]],
        "sustain": sustain,
        "turnover": [row_sums(gained), row_sums(beside) / (row_sums(gained) + 0.05)],
        "apart": [shares(np.abs(np.fft.irfft(frames.per_step(spectrum))[:, _APART]))],
    }
    return {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}


def describe(means: dict[str, np.ndarray]) -> Features:
    # A melody is a line that stands out, and moves in small steps between held notes.
    held, *steps = means["moves"][:, :4].T
    singable = np.sqrt(np.maximum(held * np.sum(steps, axis=0), 0))
    return {"melody_line.melodiousness": means["lead"][:, 0] * singable}
