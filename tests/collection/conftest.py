import wave

import numpy as np
import pytest

from affetto.analysis.result import QUADRANTS, Analysis, Curve, Segment
from affetto.emotions import GEMS


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFETTO_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def made_up():
    """Makes an analysis of 40 s. `parts` are its segments: (end_s, valence, arousal, stable)."""

    def make(path, valence, arousal, *, parts=None, tempo=100.0, mode="major", **gems):
        parts = parts or [(40.0, valence, arousal, True)]
        starts = [0.0, *(part[0] for part in parts)]
        segments = [
            Segment(start, end, stable, v, a, 1.0)
            for start, (end, v, a, stable) in zip(starts, parts, strict=False)
        ]
        steps = [it for it in segments for _ in range(round(2 * (it.end_s - it.start_s)))]
        times = [0.5 * (step + 1) for step in range(len(steps))]
        return Analysis(
            path=str(path),
            duration_s=starts[-1],
            valence=valence,
            arousal=arousal,
            valence_interval=(valence - 0.2, valence + 0.2),
            arousal_interval=(arousal - 0.1, arousal + 0.1),
            quadrant=QUADRANTS[valence >= 0, arousal >= 0],
            gems=dict.fromkeys(GEMS, 0.2) | gems,
            cues={"tempo_bpm": tempo, "key": "C", "mode": mode},
            drivers={"valence": [f"{mode} mode"], "arousal": ["slow tempo", "soft attacks"]},
            curve=Curve(times, [it.valence for it in steps], [it.arousal for it in steps]),
            segments=segments,
        )

    return make


@pytest.fixture(scope="session")
def write_wav():
    """Writes samples shaped (samples,) or (samples, channels)."""

    def write(path, samples, rate=16000):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file, wave.open(file, "wb") as sound:
            sound.setparams((samples[0].size, 2, rate, 0, "NONE", ""))
            sound.writeframes(np.rint(samples * 32767).astype("<i2").tobytes())
        return path

    return write


@pytest.fixture(scope="session")
def tune():
    """Makes a different run of plucked notes for each seed, at 16 kHz."""

    def make(seed, seconds):
        rng = np.random.default_rng(seed)
        time = np.arange(4000) / 16000
        partials = np.arange(1, 7)[:, None]
        notes = [
            (np.sin(2 * np.pi * hertz * partials * time) / partials).sum(axis=0) * np.exp(-6 * time)
            for hertz in 110 * 2 ** rng.uniform(0, 3, round(4 * seconds))
        ]
        sound = np.concatenate(notes)
        return (0.3 * sound + rng.normal(0, 0.003, len(sound))).astype(np.float32)

    return make
