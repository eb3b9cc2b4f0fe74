"""Key and mode, from how pitch classes, bass notes and chords are distributed."""

import numpy as np

from affetto.features.harmonic import standardised, transpositions

TONICS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
MODES = ("major", "minor")

# How much each degree is heard, in major and in minor: the tonic triad, then the rest of the scale.
# Minor favours the flat seventh of popular music over the leading note.
_DEGREES = np.array(
    [
        [3.0, 0.0, 1.1, 0.1, 1.7, 1.3, 0.1, 2.1, 0.1, 1.2, 0.2, 0.9],
        [3.0, 0.1, 0.9, 2.0, 0.0, 1.0, 0.0, 2.1, 1.1, 0.2, 1.3, 0.4],
    ]
)
# A note's third partial sounds a fifth above it; without this, keys come out a fifth too high.
_PROFILES = transpositions(_DEGREES + 0.4 * np.roll(_DEGREES, 7, axis=1))
_BASS_PROFILES = transpositions(_DEGREES)
# How far a major or a minor triad on each degree speaks for a major key, then for a minor key.
_TRIAD_SUPPORT = np.zeros((2, 2, 12))
_TRIAD_SUPPORT[0, 0, [0, 5, 7, 10]] = 1.8, 1, 1, 0.3
_TRIAD_SUPPORT[0, 1, [2, 4, 9]] = 0.7
_TRIAD_SUPPORT[1, 0, [3, 7, 8, 10]] = 0.7, 0.7, 0.9, 0.9
_TRIAD_SUPPORT[1, 1, [0, 5, 7]] = 1.8, 1, 0.7
_TRIADS = np.column_stack(
    [np.roll(support, tonic, axis=1).ravel() for support in _TRIAD_SUPPORT for tonic in range(12)]
)
# Partials outline a major triad on every note, which would tilt close calls to major.
_MINOR_CREDIT = np.repeat([0, 0.04], 12)


def profile_fits(chroma: np.ndarray) -> np.ndarray:
    """(rows, 24): each row's correlation with the major keys from C, then the minor keys."""
    return standardised(chroma) @ _PROFILES


def key_fits(chroma: np.ndarray, bass: np.ndarray, triads: np.ndarray) -> np.ndarray:
    """(rows, 24), like `profile_fits`. `triads` holds the time spent on each of the 24 triads."""
    bass_fits = standardised(bass) @ _BASS_PROFILES
    return profile_fits(chroma) + 0.3 * bass_fits + 0.7 * triads @ _TRIADS + _MINOR_CREDIT
