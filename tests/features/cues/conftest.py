from types import SimpleNamespace

import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.features.cues import Cues
from affetto.features.cues.perceptual import perceptual_cues

RATE = 22_050


def note(pitches, seconds, *, held=1.0, partials=4):
    """Harmonic tones at MIDI pitches, which sound for the share `held` of their length."""
    time = np.arange(round(seconds * RATE)) / RATE
    hertz = 440 * 2 ** ((np.atleast_1d(pitches) - 69) / 12)
    wave = sum(
        np.sin(2 * np.pi * f * k * time) / k**2 for f in hertz for k in range(1, partials + 1)
    )
    return 0.1 * wave * np.clip(time / 0.005, 0, 1) * np.clip((held * seconds - time) / 0.01, 0, 1)


def clicks(times, seconds):
    sound = np.zeros(round(seconds * RATE))
    burst = np.random.default_rng(0).normal(size=600) * np.exp(-np.arange(600) / 120) * 0.2
    for start in np.rint(np.asarray(times) * RATE).astype(int):
        sound[start : start + 600] += burst[: len(sound) - start]
    return sound


def cadence(tonic, mode):
    third, sixth = (4, 9) if mode == "major" else (3, 8)
    chords = [(-12, 0, third, 7), (-7, 5, sixth, 12), (-5, 7, 11, 14), (-12, 0, third, 7)]
    return np.concatenate([note(tonic + np.array(chord), 1.0) for chord in chords * 3])


@pytest.fixture(scope="session")
def synth():
    def timeline(sound):
        return Cues().measure(Samples(sound, RATE))

    return SimpleNamespace(
        rate=RATE,
        note=note,
        clicks=clicks,
        cadence=cadence,
        line=lambda pitches, seconds, **how: np.concatenate(
            [note(p, seconds, **how) for p in pitches]
        ),
        timeline=timeline,
        features=lambda sound: Cues().describe_clip(timeline(sound)),
        cues=lambda sound: perceptual_cues(timeline(sound)),
    )
