"""Key and mode, from how pitch classes, bass notes and chords are distributed."""

import numpy as np

from affetto.features.harmonic import standardised, transpositions

TONICS = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
MODES = ("major", "minor")

# Krumhansl and Kessler's probe-tone ratings, and Temperley's revision of them.
_KRUMHANSL = [
    [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
]
_TEMPERLEY = [
    [5.0, 2.0, 3.5, 2.0, 4.5, 4.0, 2.0, 4.5, 2.0, 3.5, 1.5, 4.0],
    [5.0, 2.0, 3.5, 4.5, 2.0, 4.0, 2.0, 4.5, 3.5, 2.0, 1.5, 4.0],
]
_PROFILES = transpositions(standardised(np.array(_KRUMHANSL)) + standardised(np.array(_TEMPERLEY)))


def profile_fits(chroma: np.ndarray) -> np.ndarray:
    """(rows, 24): each row's correlation with the major keys from C, then the minor keys."""
    return standardised(chroma) @ _PROFILES


def key_fits(chroma: np.ndarray, bass: np.ndarray, triads: np.ndarray) -> np.ndarray:
    """(rows, 24), like `profile_fits`. `triads` holds the time spent on each of the 24 triads."""
    return profile_fits(chroma) + 0.2 * profile_fits(bass) + 0.3 * triads
