"""Each set on signals whose features are known, or against an independent reference."""

import librosa
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from affetto.audio.decode import Samples
from affetto.errors import SettingsError
from affetto.features.cache import entry_for
from affetto.features.papers import spectra
from affetto.features.papers.separation import chromagram, harmonic_spectrogram
from affetto.features.papers.songs1000 import Songs1000


def vector(features, prefix):
    return np.array([value for name, value in features.items() if name.startswith(prefix)])


def test_spectral_descriptors_agree_with_librosa(sounds):
    sound = (sounds.tones(300, 2500) + sounds.noise()).astype(np.float32)
    ours = spectra.spectrogram(sound, size=2048, hop=512)
    assert spectra.centroid(ours) == approx(librosa.feature.spectral_centroid(y=sound)[0], rel=1e-3)
    assert spectra.rolloff(ours, share=0.85) == approx(
        librosa.feature.spectral_rolloff(y=sound)[0], abs=11
    )


def test_songs1000_places_a_tone(features_of, sounds):
    features = features_of("songs1000", sounds.tones(880, level=0.1, seconds=10))
    assert features["shape.rolloff_mean"] == approx(880, rel=0.05)
    assert vector(features, "chroma.pitch_class_mean").argmax() == 9
    peaks = vector(features, "contrast.peak_mean")
    assert (len(peaks), peaks.argmax()) == (7, 3)
    assert peaks[3] == approx(-20, abs=2)
    assert vector(features, "contrast.valley_mean")[3] < -80


def test_beat_features_do_not_vary_within_the_beat(features_of, sounds):
    features = features_of("songs1000", sounds.clicks(bpm=120) + sounds.noise(seconds=10) / 20)
    assert features["beat.loudness_std"] < 6
    assert features["beat.timbre_std_0"] < features["mfcc.coefficient_std_1"] / 2


def test_mirtoolbox_on_a_sine(features_of, sounds):
    features = features_of("mirtoolbox", sounds.tones(1000, level=0.5))
    assert features["loudness.rms_mean"] == approx(0.5 / np.sqrt(2), rel=0.01)
    assert features["spectrum.zero_crossings_mean"] == approx(2000 / sounds.rate, rel=0.02)
    assert features["tonality.inharmonicity_mean"] < 0.01


def test_mirtoolbox_on_white_noise_gives_the_moments_of_a_uniform_spectrum(features_of, sounds):
    features = features_of("mirtoolbox", sounds.noise(seconds=6), 44100)
    top = spectra.RATE / 2 * 0.95  # Resampling takes off the rest.
    assert features["spectrum.centroid_mean"] == approx(top / 2, rel=0.03)
    assert features["spectrum.spread_mean"] == approx(top / np.sqrt(12), rel=0.03)
    assert features["spectrum.skewness_mean"] == approx(0, abs=0.05)
    assert features["spectrum.kurtosis_mean"] == approx(1.8, abs=0.05)
    assert features["spectrum.brightness_mean"] == approx(1 - 1500 / top, abs=0.02)
    assert features["spectrum.entropy_mean"] > 0.95


@pytest.mark.parametrize("bpm", [90, 132])
def test_mirtoolbox_counts_clicks(features_of, sounds, bpm):
    features = features_of("mirtoolbox", sounds.clicks(bpm=bpm) + sounds.noise(seconds=10) / 100)
    assert features["rhythm.tempo_mean"] == approx(bpm, rel=0.04)
    assert features["rhythm.onset_rate_mean"] == approx(bpm / 60, rel=0.1)


def test_mirtoolbox_hears_mode_through_drums(features_of, sounds):
    drums = sounds.clicks(bpm=240, seconds=3)
    major = features_of("mirtoolbox", sounds.notes(62, 66, 69) + drums)
    minor = features_of("mirtoolbox", sounds.notes(62, 65, 69) + drums)
    assert major["tonality.mode_mean"] > 0.6 > -0.6 > minor["tonality.mode_mean"]
    assert (major["tonality.scale_mean"], minor["tonality.scale_mean"]) == (1, -1)
    noise = features_of("mirtoolbox", sounds.noise())
    assert major["tonality.key_clarity_mean"] > noise["tonality.key_clarity_mean"] + 0.2


def test_mirtoolbox_roughness_and_inharmonicity(features_of, sounds):
    second = features_of("mirtoolbox", sounds.tones(880, 932))
    octave = features_of("mirtoolbox", sounds.tones(440, 880))
    bell = features_of("mirtoolbox", sounds.tones(440, 1100, 1540))
    assert second["loudness.roughness_mean"] > 20 * octave["loudness.roughness_mean"]
    assert second["tonality.dissonance_mean"] > octave["tonality.dissonance_mean"] + 0.2
    assert bell["tonality.inharmonicity_mean"] > octave["tonality.inharmonicity_mean"] + 0.2


def test_separation_agrees_with_librosa(sounds):
    sound = (sounds.notes(60, 67) + sounds.clicks(bpm=120, seconds=3)).astype(np.float32)
    ours = harmonic_spectrogram(sound).magnitude
    mixed = spectra.spectrogram(sound, size=4096, hop=1024).magnitude[:, : ours.shape[1]]
    np.testing.assert_allclose(ours, librosa.decompose.hpss(mixed.T, kernel_size=17)[0].T, 1e-4)


@pytest.mark.parametrize("detuning", [0, 0.4])
def test_the_chromagram_holds_the_notes_played(sounds, detuning):
    sound = sounds.notes(60 + detuning, 67 + detuning).astype(np.float32)
    energy = np.square(chromagram(harmonic_spectrogram(sound))).sum(axis=0)
    assert energy[[0, 7]] / energy.sum() == approx(0.5, abs=0.04)


def test_noise_compresses_to_its_entropy(features_of, sounds):
    bits = np.log2(0.1 * 32767 * np.sqrt(2 * np.pi * np.e))
    noise = features_of("compressibility", sounds.noise(level=0.1))["compressibility.flac_mean"]
    assert noise == approx(bits / 16, abs=0.02)
    assert features_of("compressibility", sounds.tones(440))["compressibility.flac_mean"] < 0.35


def test_median_band_energy_follows_the_bandwidth(features_of, sounds):
    quiet, loud = (features_of("band_energy", sounds.noise(level=x)) for x in (0.01, 0.1))
    assert loud["bandwidth.median_mean"] - quiet["bandwidth.median_mean"] == approx(20, abs=0.01)
    assert loud["bandwidth.relative_mean"] > -6
    assert features_of("band_energy", sounds.tones(440))["bandwidth.relative_mean"] < -60


def test_edges_tell_held_notes_from_attacks(features_of, sounds):
    held = vector(features_of("edges", sounds.tones(400)), "edges.low_mean")
    struck = vector(features_of("edges", sounds.clicks(bpm=120)), "edges.high_mean")
    assert set(held.argsort()[-2:]) == {2, 6}
    assert set(struck.argsort()[-2:]) == {0, 4}


def test_valleys_and_flatness_tell_tones_from_noise(features_of, sounds):
    noise, tone = features_of("valleys", sounds.noise()), features_of("valleys", sounds.tones(440))
    assert len(noise) == 2 * 8
    assert (vector(noise, "valley.bark_mean") > vector(tone, "valley.bark_mean") + 20).all()
    for scale in ("bark", "erb"):
        assert noise[f"flatness.{scale}_mean"] > -6 > -20 > tone[f"flatness.{scale}_mean"]


def test_opensmile_gives_260_features_and_survives_overshoot(features_of, sounds):
    features = features_of("opensmile", sounds.tones(220, level=1.02, seconds=1))
    assert len(features) == 260
    assert features["energy.pcm_RMSenergy_sma_mean"] == approx(1.02 / np.sqrt(2), rel=0.02)
    assert features["shape.pcm_zcr_sma_mean"] == approx(440 / 44100, rel=0.05)


def test_opensmile_ignores_silence_before_the_music(features_of, sounds):
    sound = sounds.noise(seconds=2)
    plain, late = (features_of("opensmile", np.pad(sound, (gap, 0))) for gap in (0, 2205))
    assert vector(late, "bands.audSpec_Rfilt_sma[6]_mean") == approx(
        vector(plain, "bands.audSpec_Rfilt_sma[6]_mean"), rel=0.1
    )


def test_opensmile_agrees_with_the_features_of_deam(feature_set, shared_data):
    table = pd.read_csv(shared_data / "deam-feature-table/opensmile_means.csv", index_col=0)
    table = table.loc[:, ~table.columns.str.contains("_de")]
    smile = feature_set("opensmile")
    clip = smile.describe_clip(smile.measure(shared_data / "deam/MEMD_audio/1016.mp3"))
    ours = {name.split(".", 1)[1]: value for name, value in clip.items()}
    names = table.columns.str.replace("pcm_fftMag_mfcc", "mfcc").str.replace("_amean", "_mean")
    distance = (table.loc[1016] - [ours[name] for name in names]).abs() / table.std()
    assert distance.median() < 0.05


def test_chords_count_by_duration_and_ignore_drums(features_of, sounds):
    chords = np.concatenate(
        [sounds.notes(48, 64, 67, seconds=6), sounds.notes(50, 65, 69, seconds=2)]
    )
    features = features_of("harmonic", chords + sounds.clicks(bpm=180, seconds=8))
    assert len(features) == 6 + 9
    assert features["chords.major"] == approx(0.75, abs=0.05)
    assert features["chords.minor"] == approx(0.25, abs=0.05)


def test_intervals_count_by_loudness_and_include_inversions(features_of, sounds):
    fifth, tritone = sounds.notes(60, 67), sounds.notes(62, 68) / 3
    features = features_of("harmonic", np.concatenate([fifth, tritone]))
    assert features["intervals.fourth"] == approx(0.75, abs=0.05)
    assert features["intervals.tritone"] == approx(0.25, abs=0.05)


def test_a_choice_of_families_shares_the_cache(feature_set, features_of, sounds, tmp_path):
    whole, part = feature_set("songs1000"), feature_set("songs1000_shape")
    (tmp_path / "a.wav").write_bytes(b"any content")
    assert len({entry_for(tmp_path / "a.wav", chosen, tmp_path) for chosen in (whole, part)}) == 1
    assert len(features_of("songs1000_shape", sounds.noise())) == 2 * 4
    with pytest.raises(SettingsError, match="no 'mfc'; it has mfcc, contrast"):
        Songs1000(families=["mfc"]).describe_clip(whole.measure(Samples(sounds.noise(), 8000)))
