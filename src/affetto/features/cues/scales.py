"""The rates and the frequency scales of the cues' frames."""

from functools import cache

import numpy as np

# Everything below 8 kHz survives low bit rates and low sample rates.
RATE = 16_000
SHORT_SIZE, SHORT_FPS = 512, 64
MIDDLE_SIZE, MIDDLE_FPS = 1024, 32
LONG_SIZE, LONG_FPS = 4096, 8

LOWEST_NOTE, NOTES = 28, 88
"""MIDI numbers: from E1 (41 Hz) to G8 (6.3 kHz)."""
MIDI = np.arange(LOWEST_NOTE, LOWEST_NOTE + NOTES, dtype=np.float32)

MEL_BANDS = 40
_MEL_EDGES_HZ = np.geomspace(700 + 20, 700 + 7400, MEL_BANDS + 2) - 700
MEL_CENTRES_HZ = _MEL_EDGES_HZ[1:-1].astype(np.float32)

REGISTERS = ("bass", "low_mid", "high_mid", "treble")
_REGISTER_EDGES_HZ = (200, 900, 3000)


@cache
def mel_filters() -> np.ndarray:
    """Triangles shaped (FFT bins, bands), which add up to 1 between the outer centres."""
    bins = np.fft.rfftfreq(SHORT_SIZE, 1 / RATE)
    triangles = [np.interp(bins, _MEL_EDGES_HZ[i : i + 3], [0, 1, 0]) for i in range(MEL_BANDS)]
    return np.column_stack(triangles).astype(np.float32)


@cache
def register_means() -> np.ndarray:
    """The matrix, shaped (bands, registers), that averages mel bands within each register."""
    members = np.eye(len(REGISTERS))[np.searchsorted(_REGISTER_EDGES_HZ, MEL_CENTRES_HZ)]
    return (members / members.sum(axis=0)).astype(np.float32)
