"""Synthetic music that expresses a given valence and arousal.

The cues are those of Gabrielsson and Juslin (2002), as Table 3.1 of Aljanaki's thesis lists them.
Each follows the emotion only loosely, as in the lens model, so no single cue gives the answer.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

RATE = 22050

_MAJOR = (0, 2, 4, 5, 7, 9, 11)
_MINOR = (0, 2, 3, 5, 7, 8, 11)
_PROGRESSIONS = ((0, 3, 4, 0), (0, 5, 3, 4), (0, 0, 3, 4), (0, 3, 0, 4), (0, 4, 3, 0))
_CLASHES = (1, 6)  # A minor second and a tritone.
_PARTIALS = 12
_TABLE_SIZE = 4096
_RELEASE_S = 0.03
_FADE_S = 0.25


@dataclass(frozen=True)
class Section:
    """A stretch of one emotion. Valence and arousal run from -1 to 1."""

    start_s: float
    end_s: float
    valence: float
    arousal: float


@dataclass(frozen=True)
class Style:
    """What one artist's tracks share whatever their emotion."""

    partials: np.ndarray
    tempo_ratio: float
    level_db: float
    register: float
    drums: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Style":
        """A random artist."""
        return cls(
            partials=np.r_[1, rng.uniform(0.5, 1.1, _PARTIALS - 1)],
            tempo_ratio=rng.uniform(0.93, 1.07),
            level_db=rng.uniform(-2, 2),
            register=rng.uniform(-2, 2),
            drums=rng.uniform(0.4, 1),
        )


@dataclass(frozen=True)
class Cues:
    """How one section is played."""

    tempo_bpm: float
    level_db: float
    major: bool
    dissonance: float
    pitch: float
    leap: float
    direction: float
    density: float
    legato: float
    attack_s: float
    rolloff: float
    timing_s: float
    drums: float


def cues_for(section: Section, style: Style, rng: np.random.Generator) -> Cues:
    """Joy is fast, loud, major, high and staccato; sadness the reverse; tension is dissonant."""

    def valence() -> float:
        return float(np.clip(section.valence + rng.normal(0, 0.15), -1, 1))

    def arousal() -> float:
        return float(np.clip(section.arousal + rng.normal(0, 0.15), -1, 1))

    return Cues(
        tempo_bpm=style.tempo_ratio * 102 * 1.6 ** (0.9 * arousal() + 0.1 * valence()),
        level_db=style.level_db - 25 + 7 * arousal(),
        major=valence() > 0,
        dissonance=max(0.0, 0.15 - 0.5 * valence()) * (1 + 0.5 * arousal()),
        pitch=70 + style.register + 7 * valence() + 2 * arousal(),
        leap=1.5 + 0.6 * arousal() + 0.3 * valence(),
        direction=0.3 * (valence() + arousal()),
        density=0.62 + 0.33 * arousal(),
        legato=0.72 - 0.3 * arousal() - 0.15 * valence(),
        attack_s=0.015 * 5 ** -arousal(),
        rolloff=1.7 - 0.8 * arousal(),
        timing_s=0.008 * (2 - arousal() - valence()),
        drums=style.drums * max(0.0, 0.3 + 0.7 * arousal()),
    )


def synthesise(sections: list[Section], style: Style, rng: np.random.Generator) -> np.ndarray:
    """Mono float32 samples at `RATE`, shaped (samples,)."""
    fade = round(_FADE_S * RATE)
    sound = np.zeros(round(sections[-1].end_s * RATE) + fade, np.float32)
    tonic = int(rng.integers(12))
    for section in sections:
        cues = cues_for(section, style, rng)
        samples = round((section.end_s - section.start_s) * RATE) + fade
        part = _play(cues, tonic, style, samples, rng)
        part[-fade:] *= np.linspace(1, 0, fade)
        _mix(sound, part, section.start_s, 10 ** (cues.level_db / 20) / part.std())
    return np.tanh(sound[:-fade])


def _play(
    cues: Cues, tonic: int, style: Style, samples: int, rng: np.random.Generator
) -> np.ndarray:
    """A melody over chords, a bass and drums, in bars of four beats."""
    part = np.zeros(samples, np.float32)
    beat_s = 60 / cues.tempo_bpm
    scale = np.add.outer(12 * np.arange(11) + tonic, _MAJOR if cues.major else _MINOR).ravel()
    progression = _PROGRESSIONS[rng.integers(len(_PROGRESSIONS))]
    weights = style.partials / np.arange(1, _PARTIALS + 1) ** cues.rolloff

    @cache
    def note(pitch: int, beats: float) -> np.ndarray:
        return _tone(pitch, beats * beat_s * cues.legato, weights, cues.attack_s)

    home = int(np.searchsorted(scale, cues.pitch))
    step = home
    kick, hat = _drums(rng)
    for half_beat in range(int(2 * samples / RATE / beat_s)):
        time_s = half_beat * beat_s / 2
        root = progression[half_beat // 8 % len(progression)]
        if half_beat % 4 == 0:
            chord = [scale[7 * ((home - 5 - root) // 7) + root + third] for third in (0, 2, 4)]
            if rng.random() < cues.dissonance:
                chord += [chord[0] + clash for clash in _CLASHES]
            for pitch in chord:
                _mix(part, note(pitch, 2), time_s, 0.45)
            _mix(part, note(36 + scale[root] % 12, 2), time_s, 0.6)
            _mix(part, kick, time_s, 2 * cues.drums)
        _mix(part, hat, time_s, cues.drums * (0.3 if half_beat % 2 else 0.6))
        if rng.random() < cues.density ** (1 + half_beat % 2):
            step += round(rng.normal(cues.direction + 0.25 * (home - step), cues.leap))
            step = int(np.clip(step, home - 7, home + 7))
            pitch = scale[step] + (rng.random() < cues.dissonance / 2)
            beats = 0.5 if cues.density > 0.6 else 1
            onset_s = time_s + abs(rng.normal(0, cues.timing_s))
            _mix(part, note(pitch, beats), onset_s, rng.uniform(0.7, 1))
    return part


def _tone(pitch: int, length_s: float, weights: np.ndarray, attack_s: float) -> np.ndarray:
    """One note by its MIDI number, from a table of one period without aliasing partials."""
    frequency = 440 * 2 ** ((pitch - 69) / 12)
    audible = weights[: int(RATE / 2 / frequency)]
    period = np.fft.irfft(np.r_[0, -1j * audible], _TABLE_SIZE) * _TABLE_SIZE / 2
    time_s = np.arange(round((length_s + _RELEASE_S) * RATE)) / RATE
    wave = period[(time_s * frequency * _TABLE_SIZE).astype(int) % _TABLE_SIZE]
    edges = np.minimum(time_s / attack_s, (time_s[-1] - time_s) / _RELEASE_S).clip(max=1)
    return (wave * edges * np.exp(-time_s / length_s)).astype(np.float32)


def _drums(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    time_s = np.arange(RATE // 6) / RATE
    kick = np.sin(2 * np.pi * 55 * time_s) * np.exp(-time_s / 0.035)
    hat = np.diff(rng.normal(0, 0.5, len(time_s) + 1)) * np.exp(-time_s / 0.015)
    return kick.astype(np.float32), hat.astype(np.float32)


def _mix(sound: np.ndarray, addition: np.ndarray, time_s: float, gain: float) -> None:
    target = sound[round(time_s * RATE) :][: len(addition)]
    target += np.float32(gain) * addition[: len(target)]
