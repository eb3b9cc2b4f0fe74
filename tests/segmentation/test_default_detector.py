import itertools
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.bundles import load_bundle, save_bundle
from affetto.errors import AudioError, DataError
from affetto.evaluation.segments.scoring import retrieval
from affetto.segmentation import network
from affetto.segmentation.augmentation import medley
from affetto.segmentation.frames import SegmentFrames, timeline_of
from affetto.segmentation.repetition_net import beats_in
from affetto.segmentation.segmenter import Segmenter
from affetto.segmentation.similarity import Beats

RATE = 16_000


def starts(segments):
    return np.array([segment.start_s for segment in segments[1:]])


@pytest.mark.parametrize("bpm", [90, 120, 143])
def test_beats_fall_on_the_clicks(bpm):
    clicks = np.arange(0.3, 30, 60 / bpm)
    sound = np.random.default_rng(0).normal(0, 1e-3, 30 * RATE)
    sound[(clicks * RATE).astype(int)] = 1
    beats = beats_in(SegmentFrames().measure(Samples(sound, RATE)))
    # The frames are aligned to the first sound, which moves them all by up to half a long frame.
    offset = np.median(beats[np.abs(beats - clicks[:, None]).argmin(axis=1)] - clicks)
    assert abs(offset) < 1 / 16 + 0.03
    assert retrieval(clicks, beats - offset, window_s=0.02)[0] > 0.96


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    dilations = (1, network.REPEATS, 4, 32)
    weights = {
        k: v.astype(float) for k, v in network.initial_weights(5, 4, dilations, random).items()
    }
    song = network.Song(random.normal(size=(20, 5)), random.random((20, 20)) / 20)
    targets = random.random(20)

    def loss(name, change):
        chances = network.predict(weights | {name: weights[name] + change}, dilations, song)
        return -np.sum(targets * np.log(chances) + (1 - targets) * np.log(1 - chances))

    for name, slope in network.gradients(
        weights, dilations, song, targets, np.ones((4, 20, 4))
    ).items():
        change = 1e-7 * random.normal(size=slope.shape)
        measured = (loss(name, change) - loss(name, -change)) / 2
        assert np.sum(slope * change) == pytest.approx(measured, rel=1e-4)


def test_it_finds_the_sections_of_new_songs(segmenter, song):
    scores = []
    for sound, truth in map(song, range(100, 106)):
        segments = segmenter.segment(sound)
        assert (segments[0].start_s, segments[-1].end_s) == (0, len(sound.values) / RATE)
        assert all(a.end_s == b.start_s for a, b in itertools.pairwise(segments))
        scores.append(retrieval(truth, starts(segments), window_s=0.5)[0])
    assert np.mean(scores) > 0.85


def test_gain_changes_nothing(segmenter, song):
    sound, _ = song(100)
    quiet = Samples(sound.values / 30, RATE)
    np.testing.assert_array_equal(
        starts(segmenter.segment(quiet)), starts(segmenter.segment(sound))
    )


@pytest.mark.parametrize("seconds", [1, 2.3, 5, 7, 60, 200])
@pytest.mark.parametrize("kind", ["tone", "noise"])
def test_short_or_unchanging_sound_is_one_segment(segmenter, kind, seconds):
    count = int(seconds * RATE)
    sound = (
        np.sin(np.arange(count) / 7)
        if kind == "tone"
        else np.random.default_rng(0).normal(size=count)
    )
    (only,) = segmenter.segment(Samples(0.1 * sound, RATE))
    assert only.stable
    assert only.end_s == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("sound", "cause"), [(np.zeros(9 * RATE), "silent"), (np.ones(99), "minimum")]
)
def test_silence_and_a_blip_are_named_errors(segmenter, sound, cause):
    with pytest.raises(AudioError, match=cause):
        segmenter.segment(Samples(sound, RATE))


def test_a_long_recording_is_covered_in_linear_memory(segmenter, song):
    sound, truth = song(100, sections=12)
    once = SegmentFrames().measure(sound)
    period_s, peaks = len(once.weight) / 2, []
    for copies in (5, 25):
        values = {name: np.concatenate([rows] * copies) for name, rows in once.values.items()}
        tracemalloc.start()
        prepared = segmenter.detector.prepare(timeline_of(values, period_s * copies))
        found = segmenter.detector.detect(prepared, segmenter.weights).times_s
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        expected = (np.arange(copies)[:, None] * period_s + [0, *truth]).ravel()[1:]
        assert retrieval(expected, found, window_s=1)[0] > 0.8
        assert np.diff(found).min() > 1
    assert peaks[1] < 5 * peaks[0]


def test_a_saved_segmenter_gives_the_same_without_heavy_libraries(segmenter, song, tmp_path):
    sound, _ = song(100)
    save_bundle(segmenter, tmp_path / "model.zip")
    assert load_bundle(Segmenter, tmp_path / "model.zip").segment(sound) == segmenter.segment(sound)
    script = """
import sys, pathlib, numpy
from affetto.audio.decode import Samples
from affetto.bundles import load_bundle
from affetto.segmentation.segmenter import Segmenter
model = load_bundle(Segmenter, pathlib.Path(sys.argv[1]))
model.segment(Samples(numpy.random.default_rng(0).normal(size=200_000), 16_000))
heavy = {"torch", "essentia", "librosa", "sklearn", "mir_eval", "kedro", "pandas", "scipy"}
print(heavy & set(sys.modules))
"""
    command = [sys.executable, "-c", script, os.fspath(tmp_path / "model.zip")]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_a_segmenter_of_another_version_is_refused(segmenter, song):
    stale = replace(segmenter, versions=segmenter.versions | {"detector": 0})
    with pytest.raises(DataError, match="train it again"):
        stale.segment(song(0)[0])


@pytest.mark.parametrize("seed", range(6))
def test_a_medley_has_a_boundary_wherever_its_content_changes(seed):
    def song(number):
        sections = np.repeat(np.arange(4, dtype="f4") + 10 * number, 30)[:, None]
        return Beats(sections.repeat(4, axis=0), sections.repeat(2, axis=0)), np.array([30, 60, 90])

    beats, boundaries = medley([song(number) for number in range(8)], np.random.default_rng(seed))
    for rows, per_beat in [(beats.bands, 4), (beats.notes, 2)]:
        changes = (np.flatnonzero(np.diff(rows[:, 0].round())) + 1) / per_beat
        assert len(rows) == beats.count * per_beat
        assert retrieval(boundaries, changes, window_s=1)[0] == 1
