"""What every set promises, whatever it is given."""

import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.errors import AudioError

SETS = ["opensmile", "songs1000", "mirtoolbox", "harmonic"]
SETS += ["compressibility", "band_energy", "edges", "valleys"]
ENCODERS = ["whisper", "ast", "clap", "hubert"]


@pytest.fixture(params=SETS + ENCODERS)
def chosen(request, feature_set):
    if request.param in ENCODERS:
        return request.getfixturevalue("tiny_encoder")(request.param)
    return feature_set(request.param)


def finite_names(chosen, samples, rate):
    timeline = chosen.measure(Samples(samples, rate))
    steps = chosen.describe(timeline, timeline.windows())
    clip = chosen.describe_clip(timeline)
    assert timeline.duration_s == pytest.approx(samples.shape[-1] / rate, abs=1e-3)
    assert np.shape(list(steps.values())) == (len(clip), np.ceil(timeline.duration_s / 0.5))
    assert np.isfinite(list(steps.values())).all()
    assert np.isfinite(list(clip.values())).all()
    return list(clip)


@pytest.mark.parametrize("length", [0, 10, 44100])
def test_silence_is_a_named_error(chosen, length):
    with pytest.raises(AudioError, match=r"silent|no sound"):
        chosen.measure(Samples(np.zeros(length), 22050))


def test_awkward_sound_gives_the_same_finite_features(chosen, sounds):
    tone = sounds.tones(440, seconds=0.7)
    names = finite_names(chosen, tone, sounds.rate)
    assert all(name.count(".") >= 1 for name in names)
    awkward = {
        "shorter than a window": sounds.noise(seconds=0.005),
        "stereo": np.stack([tone, sounds.noise(seconds=0.7)]),
        "constant": np.full(15000, 0.5),
        "far over full scale": 100 * tone,
        "barely audible": tone / 500,
        "silence, then a click": np.append(np.zeros(80000), sounds.noise(seconds=0.01)),
        "a long gap": np.concatenate([tone, np.zeros(90000), tone]),
    }
    for case, samples in awkward.items():
        assert finite_names(chosen, samples, sounds.rate) == names, case
    for rate in (4000, 11025, 96000):
        assert finite_names(chosen, sounds.tones(440, seconds=0.7, rate=rate), rate) == names


@pytest.mark.parametrize("name", SETS)
def test_the_sample_rate_does_not_change_the_features(name, features_of, sounds):
    import soxr

    sound = sounds.notes(57, 60, 64) + sounds.clicks(bpm=120, seconds=3) + sounds.noise(level=0.01)
    sound = soxr.resample(soxr.resample(sound, sounds.rate, 16000), 16000, 44100)
    sound += np.random.default_rng(1).normal(0, 0.003, len(sound))
    at_44 = features_of(name, sound, 44100)
    at_96 = features_of(name, soxr.resample(sound, 44100, 96000), 96000)
    same = np.isclose(list(at_44.values()), list(at_96.values()), rtol=0.05, atol=0.01)
    assert same.mean() > 0.9
