import librosa
import numpy as np
import pytest
import soxr

from affetto.audio.decode import Samples
from affetto.errors import AudioError
from affetto.features import cues
from affetto.features.cues import Cues
from affetto.features.cues.frames import read_frames
from affetto.features.cues.scales import RATE, mel_filters


@pytest.fixture(scope="module")
def music(synth):
    chords = synth.cadence(60, "major")
    return chords + synth.clicks(np.arange(0, 12, 0.5), 12)


def test_blockwise_mel_bands_equal_librosa_s_spectrogram():
    noise = np.random.default_rng(0).normal(size=20 * RATE).astype(np.float32) / 10
    noise[0] = 0.5  # The first sound, so that nothing is moved.
    mel = read_frames(Samples(noise, RATE)).mel
    spectra = librosa.stft(np.pad(noise, 131), n_fft=512, hop_length=250, center=False)
    expected = np.abs(spectra.T) ** 2 @ mel_filters()
    np.testing.assert_allclose(mel / mel.mean(), expected / expected.mean(), rtol=1e-3)


def test_the_bands_add_up_to_the_signal_s_power(synth):
    frames = read_frames(Samples(synth.note(69, 5, partials=1), synth.rate))
    assert frames.mean_power == pytest.approx(0.1**2 / 2, rel=0.01)


def test_only_the_level_family_follows_gain(synth, music):
    loud, quiet = synth.features(music), synth.features(music / 16)
    changed = {
        name for name in loud if abs(loud[name] - quiet[name]) > 0.01 * (1 + abs(loud[name]))
    }
    assert changed == {name for name in loud if name.startswith("level.")}


def test_silence_around_the_music_is_left_out(synth, music):
    silence = np.zeros(6 * synth.rate)
    timeline = synth.timeline(np.concatenate([silence, music, silence]))
    assert timeline.weight.sum() / 2 == pytest.approx(12, abs=0.1)
    padded, plain = Cues().describe_clip(timeline), synth.features(music)
    for name in ("level.intensity", "timbre_shape.centroid", "rhythm_meter.tempo_bpm"):
        assert padded[name] == pytest.approx(plain[name], rel=0.01)


@pytest.mark.parametrize("samples", [740, 19_999, 51_472])
def test_any_length_of_silence_before_the_music_changes_little(music, samples):
    sound = soxr.resample(music, 22_050, RATE)
    plain, late = (
        Cues().describe_clip(Cues().measure(Samples(np.pad(sound, (n, RATE)), RATE)))
        for n in (0, samples)
    )
    assert late == pytest.approx(plain, rel=0.01, abs=0.01)


def test_hiss_and_an_offset_are_silence_but_quiet_music_is_not(synth, music):
    hiss = np.random.default_rng(0).normal(size=len(music)) * music.std() / 100
    for tail, seconds in [(hiss, 12), (0 * hiss, 12), (music / 100, 24)]:
        timeline = synth.timeline(np.concatenate([music, tail]) + 0.002)
        assert timeline.weight.sum() / 2 == pytest.approx(seconds, abs=0.3)


def test_a_long_file_in_stretches_equals_one_pass(synth, music, monkeypatch):
    frames = read_frames(Samples(np.tile(music, 4), synth.rate))
    whole = Cues().measure_frames(frames)
    monkeypatch.setattr(cues, "_STRETCH", 32)
    for name, values in Cues().measure_frames(frames).values.items():
        np.testing.assert_allclose(values, whole.values[name], rtol=1e-3, atol=1e-3, err_msg=name)


def test_spans_describe_their_own_part(synth):
    timeline = synth.timeline(np.concatenate([synth.cadence(60, m) for m in ("major", "minor")]))
    halves = Cues().describe(timeline, np.array([[0, 12], [12, 24]]))
    assert halves["harmony_mode.major_key_lead"][0] > 0 > halves["harmony_mode.major_key_lead"][1]
    steps = Cues().describe(timeline, np.tile(timeline.windows(), (2, 1)))
    assert steps["level.intensity"][:24].mean() == pytest.approx(halves["level.intensity"][0])


@pytest.mark.parametrize("rate", [8_000, 44_100, 96_000])
def test_every_span_is_finite_at_any_rate(synth, music, rate):
    gapped = np.concatenate([music[:30_000], np.zeros(5 * synth.rate), music[:40_001]])
    timeline = Cues().measure(Samples(soxr.resample(gapped, synth.rate, rate), rate))
    assert np.isfinite(list(Cues().describe(timeline, timeline.windows()).values())).all()


@pytest.mark.parametrize(
    ("samples", "reason"),
    [(np.zeros(50_000), "silent"), (np.ones(300), "lasts"), (np.full(50_000, np.nan), "finite")],
)
def test_unusable_sound_is_named(synth, samples, reason):
    with pytest.raises(AudioError, match=reason):
        synth.timeline(samples)
