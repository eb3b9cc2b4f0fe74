import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.segmentation.detector import Example
from affetto.segmentation.frames import SegmentFrames
from affetto.segmentation.repetition_net import RepetitionNet
from affetto.segmentation.segmenter import Segmenter

RATE = 16_000


def make_song(seed, sections=4):
    """Sections that each loop their own four notes in their own timbre, and where they start."""
    random = np.random.default_rng(seed)
    time = np.arange(int(random.uniform(0.42, 0.58) * RATE)) / RATE
    parts = []
    for _ in range(sections):
        root, partials = random.uniform(110, 330), random.uniform(0, 1, 6) ** 2
        notes = [
            partials @ np.sin(2 * np.pi * np.arange(1, 7)[:, None] * root * 2 ** (step / 12) * time)
            for step in random.integers(0, 8, 4)
        ]
        bar = np.concatenate([note * np.exp(-6 * time) for note in notes])
        parts.append(np.tile(bar, random.integers(4, 8)))
    sound = 0.1 * np.concatenate(parts)
    sound += random.normal(0, 1e-3, len(sound))
    return Samples(sound, RATE), np.cumsum([len(part) for part in parts[:-1]]) / RATE


@pytest.fixture(scope="session")
def song():
    return make_song


@pytest.fixture(scope="session")
def segmenter():
    detector, examples = RepetitionNet(channels=16, learning_rate=0.008), []
    for seed in range(16):
        sound, boundaries = make_song(seed)
        timeline = SegmentFrames().measure(sound)
        prepared = detector.prepare(timeline)
        examples.append(Example(prepared, boundaries, timeline.duration_s, str(seed)))
    return Segmenter.of(detector, SegmentFrames(), detector.fit(examples, seed=0))
