import numpy as np
import pytest

from affetto.features.cues.key import TONICS
from affetto.features.harmonic import CHORDS, INTERVALS

TUNE = [67, 69, 71, 72, 74, 72, 71, 69] * 4


@pytest.mark.parametrize("bpm", [60, 72, 96, 120, 138, 155])
def test_tempo_of_a_click_track(synth, bpm):
    found = synth.cues(synth.clicks(np.arange(0, 20, 60 / bpm), 20))["tempo_bpm"]
    assert found == pytest.approx(bpm, rel=0.015)


def test_quiet_subdivisions_do_not_double_the_tempo(synth):
    beats = np.arange(0, 19.5, 60 / 92)
    sound = synth.clicks(beats, 20) + 0.3 * synth.clicks(beats + 30 / 92, 20)
    assert synth.cues(sound)["tempo_bpm"] == pytest.approx(92, rel=0.015)


@pytest.mark.parametrize("mode", ["major", "minor"])
@pytest.mark.parametrize("tonic", range(12))
def test_key_of_a_cadence(synth, tonic, mode):
    cues = synth.cues(synth.cadence(60 + tonic, mode))
    assert (cues["key"], cues["mode"]) == (TONICS[tonic], mode)
    assert (cues["majorness"] > 0) == (mode == "major")


@pytest.mark.parametrize("semitones", [-0.35, 0.35])
def test_key_survives_another_tuning(synth, semitones):
    cues = synth.cues(synth.cadence(62 + semitones, "minor"))
    assert (cues["key"], cues["mode"]) == ("D", "minor")


@pytest.mark.parametrize("chord", CHORDS)
def test_chord_types(synth, chord):
    sound = synth.note(69 + np.array(CHORDS[chord]), 4) + synth.note(33, 4, partials=1)
    features = synth.features(sound)
    assert features[f"harmony_chords.{chord}_share"] > 0.9


def test_chord_shares_are_weighted_by_duration(synth):
    sound = np.concatenate([synth.note([48, 72, 76, 79], 6), synth.note([50, 74, 77, 81], 2)])
    features = synth.features(sound)
    assert features["harmony_chords.major_share"] == pytest.approx(0.75, abs=0.04)
    assert features["harmony_chords.minor_share"] == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("semitones", range(1, 12))
def test_an_interval_counts_with_its_inversion(synth, semitones):
    features = synth.features(synth.note([67, 67 + semitones], 3))
    name = INTERVALS[min(semitones, 12 - semitones) - 1]
    assert features[f"harmony_chords.interval_{name}"] > 0.9


def test_pitch_height_of_a_sine(synth):
    assert synth.cues(synth.note(69, 3, partials=1))["pitch_height"] == pytest.approx(69, abs=0.3)


def test_intensity_follows_gain(synth):
    sound = synth.cadence(60, "major")
    louder = synth.cues(sound)["intensity"] - synth.cues(sound / 10)["intensity"]
    assert louder == pytest.approx(20, abs=0.01)


def test_articulation(synth):
    assert synth.cues(synth.line(TUNE, 0.4))["articulation"] > 0.85
    assert synth.cues(synth.line(TUNE, 0.4, held=0.25))["articulation"] < 0.4


@pytest.mark.parametrize("per_second", [2, 4, 6])
def test_notes_per_second(synth, per_second):
    features = synth.features(synth.line(TUNE, 1 / per_second))
    assert features["rhythm_density.all_middling_per_s"] == pytest.approx(per_second, rel=0.1)


def test_a_steady_pulse_is_clear_and_simple(synth):
    steady = synth.cues(synth.clicks(np.arange(0, 24, 0.5), 24))
    syncopated = np.add.outer(np.arange(0, 24, 2), [0, 0.375, 0.75, 1.25, 1.5]).ravel()
    clave = synth.cues(synth.clicks(syncopated, 24))
    random = synth.cues(synth.clicks(np.random.default_rng(1).uniform(0, 23.9, 48), 24))
    assert steady["rhythmic_clarity"] > 0.8 > 0.3 > random["rhythmic_clarity"]
    assert steady["rhythmic_complexity"] < clave["rhythmic_complexity"]
    assert clave["rhythmic_complexity"] < random["rhythmic_complexity"]


def test_tonalness(synth):
    tone_row = np.random.default_rng(2).permuted(np.tile(np.arange(60, 72), (4, 1)), axis=1)
    atonal = synth.cues(synth.line(tone_row.ravel(), 0.25))["tonalness"]
    assert synth.cues(synth.cadence(60, "major"))["tonalness"] > 0.8 > 0.6 > atonal


def test_melodiousness(synth):
    tune = synth.cues(synth.line(TUNE, 0.4))["melodiousness"]
    random = np.random.default_rng(3)
    leaps = synth.line(np.tile([62, 81, 68, 87], 8), 0.4)
    for other in (leaps, synth.note(69, 10), random.normal(size=10 * synth.rate) / 10):
        assert tune > 2 * synth.cues(other)["melodiousness"]


def test_a_semitone_is_rougher_than_an_octave(synth):
    rough, pure = (synth.features(synth.note([69, n], 3, partials=1)) for n in (70, 81))
    assert rough["timbre_texture.roughness"] > 10 * pure["timbre_texture.roughness"]
