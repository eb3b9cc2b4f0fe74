"""Harmony: consonance, mode, chords and key, at time scales from a note to a phrase."""

import numpy as np

from affetto.features import harmonic
from affetto.features.base import Features
from affetto.features.cues import key
from affetto.features.cues.frames import Frames
from affetto.features.cues.scales import LONG_FPS, MIDI
from affetto.features.cues.series import (
    Block,
    change,
    coarser,
    entropy,
    moving_mean,
    shares,
    softmax,
)

_PITCH_CLASSES = np.eye(12, dtype=np.float32)[MIDI.astype(int) % 12]
_TREBLE = _PITCH_CLASSES * np.interp(MIDI, [40, 52, 84, 108], [0, 1, 1, 0]).astype("f4")[:, None]
_BASS = _PITCH_CLASSES * np.interp(MIDI, [27, 33, 48, 60], [0, 1, 1, 0]).astype("f4")[:, None]
_CIRCLES = np.exp(-2j * np.pi * np.outer(np.arange(12), np.arange(12)) / 12).astype(np.complex64)
# The size of each Fourier coefficient of a chroma vector, after Quinn and Amiot.
_QUALITIES = ("chromatic", "dyadic", "triadic", "octatonic", "diatonic", "whole_tone")
# Products of three coefficients ignore transposition but, unlike sizes, tell major from minor.
_TRIPLES = np.array([(2, 3), (3, 4), (4, 5), (5, 5), (3, 3), (1, 4), (2, 5)])
_SCALES = ("note", "chord", "bar", "phrase")
_DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "b6", "6", "b7", "7")
_ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12


def _per_scale(*names: str) -> list[str]:
    return [f"{name}_{scale}" for scale in _SCALES for name in names]


BLOCKS = {
    "consonance": Block(
        "harmony_consonance", _per_scale(*_QUALITIES, "entropy", "triad_fit", "key_fit")
    ),
    "mode": Block("harmony_mode", _per_scale("major_triad_lead", "major_key_lead", "major_share")),
    "voicing": Block(
        "harmony_voicing",
        _per_scale(*(f"{part}_{a}_{b}" for part in ("even", "odd") for a, b in _TRIPLES)),
    ),
    "movement": Block("harmony_progression", ["hcdf", *_per_scale("change")], spread=True),
    "chords": Block("harmony_chords", [f"{name}_share" for name in harmonic.CHORDS]),
    "above_root": Block("harmony_chords", [f"above_root_{degree}" for degree in _DEGREES]),
    "above_bass": Block("harmony_chords", [f"above_bass_{degree}" for degree in _DEGREES]),
}


def chromagrams(frames: Frames) -> tuple[np.ndarray, np.ndarray]:
    """Treble and bass chroma of the long frames, the same at any gain."""
    pitch = frames.pitch * np.float32(frames.mean_power**-0.5)
    compressed = pitch**0.7
    return compressed @ _TREBLE, pitch @ _BASS


def measure(frames: Frames) -> dict[str, np.ndarray]:
    chroma, bass = chromagrams(frames)
    sounding = frames.sounding_at(len(chroma))
    per_step = frames.sounding_at(frames.steps)
    even = shares(chroma)
    steps = coarser(even, LONG_FPS // 2)
    scales = [even, steps, moving_mean(steps, 5, per_step), moving_mean(steps, 15, per_step)]
    consonance, mode, voicing, changes = [], [], [], []
    for profile, lag in zip(scales, (1, 1, 4, 8), strict=True):
        profile = shares(profile)
        spectrum = profile @ _CIRCLES
        triads = harmonic.chord_fits(profile)[:, :2].max(axis=2)
        keys = key.profile_fits(profile).reshape(-1, 2, 12).max(axis=2)
        first, second = _TRIPLES.T
        triples = spectrum[:, first] * spectrum[:, second] * spectrum[:, first + second].conj()
        triples /= np.abs(triples) ** (2 / 3) + 1e-6
        lead = triads[:, 0] - triads[:, 1]
        fit = [np.abs(spectrum[:, 1:7]), entropy(profile), triads.max(axis=1), keys.max(axis=1)]
        consonance.append(frames.per_step(np.column_stack(fit)))
        major = [lead, keys[:, 0] - keys[:, 1], np.tanh(10 * lead)]
        mode.append(frames.per_step(np.column_stack(major)))
        voicing.append(frames.per_step(np.hstack([triples.real, triples.imag])))
        moved = change(harmonic.standardised(profile), lag, frames.sounding_at(len(profile)))
        changes.append(frames.per_step(np.linalg.norm(moved, axis=1)))

    hcdf = harmonic.harmonic_change(chroma, fps=LONG_FPS)
    pieces, fits = _chord_fits(chroma, bass, hcdf)
    triads = softmax(12 * fits[:, :2].reshape(-1, 24))
    roots = triads[:, :12] + triads[:, 12:]
    columns = {
        "consonance": consonance,
        "mode": mode,
        "voicing": voicing,
        "movement": [frames.per_step(hcdf * (sounding == 1)), *changes],
        "chords": [harmonic.chord_types(fits)],
        "above_root": [_above(roots, pieces)],
        "above_bass": [_above(shares(bass**2), even)],
    }
    measured = {name: BLOCKS[name].per_step(frames, *values) for name, values in columns.items()}
    pooled = {
        "intervals": harmonic.interval_weights(harmonic.piece_means(chroma, hcdf)),
        "chroma": even,
        "bass": shares(bass),
        "triads": triads,
    }
    return measured | {name: frames.per_step(values) for name, values in pooled.items()}


def triad_sequence(frames: Frames) -> np.ndarray:
    """Each long frame's triad: 0 to 11 are major, from C, and 12 to 23 minor."""
    chroma, bass = chromagrams(frames)
    hcdf = harmonic.harmonic_change(chroma, fps=LONG_FPS)
    return _chord_fits(chroma, bass, hcdf)[1][:, :2].reshape(-1, 24).argmax(axis=1)


def _chord_fits(
    chroma: np.ndarray, bass: np.ndarray, hcdf: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chroma of each frame's piece, and how well each chord fits it."""
    pieces, bass_pieces = (harmonic.piece_means(shares(part), hcdf) for part in (chroma, bass))
    return pieces, harmonic.chord_fits(pieces, bass_pieces)


def _above(roots: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Each profile counted from its root, which is given as a distribution over pitch classes."""
    return np.einsum("fr,frd->fd", roots, profiles[:, _ROTATIONS])


def key_fits(means: dict[str, np.ndarray]) -> np.ndarray:
    return key.key_fits(means["chroma"], means["bass"], means["triads"])


def describe(means: dict[str, np.ndarray]) -> Features:
    fits = key_fits(means)
    major, minor = fits.reshape(-1, 2, 12).max(axis=2).T
    chances = softmax(15 * fits)
    tonics = chances[:, :12] + chances[:, 12:]
    triads = means["triads"]
    features = {
        "harmony_mode.major_key_lead": major - minor,
        "harmony_mode.major_key_chance": chances[:, :12].sum(axis=1),
        "harmony_consonance.key_fit": np.maximum(major, minor),
        "harmony_consonance.entropy": entropy(means["chroma"]),
        "harmony_progression.chord_variety": entropy(triads),
        "harmony_progression.bass_variety": entropy(means["bass"]),
    }
    profiles = {"note": means["chroma"], "bass": means["bass"]}
    profiles |= {
        "major_on": np.sqrt(np.abs(triads[:, :12])),
        "minor_on": np.sqrt(np.abs(triads[:, 12:])),
    }
    for name, profile in profiles.items():
        names = (f"harmony_degrees.{name}_{degree}" for degree in _DEGREES)
        features |= dict(zip(names, _above(tonics, profile).T, strict=True))
    names = (f"harmony_chords.interval_{name}" for name in harmonic.INTERVALS)
    return features | dict(zip(names, shares(means["intervals"]).T, strict=True))
