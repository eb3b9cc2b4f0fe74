from dataclasses import replace

import numpy as np
import pytest
import soxr

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import SHIPPED, load_model
from affetto.audio.decode import Samples, load
from affetto.bundles import save_bundle
from affetto.errors import AudioError, DataError
from affetto.features.cues import Cues

RATE = 44_100
CLIPS = [f"{genre}/{n}" for genre in ("classical", "electronic", "pop", "rock") for n in (7, 50)]


@pytest.fixture(scope="module")
def model():
    return load_model()


@pytest.fixture(scope="module")
def original(shared_data):
    return lambda clip: shared_data / "emotify-originals" / f"{clip}.mp3"


def place(source, model):
    analysis = analyze_source(source, model)
    return np.array([analysis.valence, analysis.arousal])


def test_the_shipped_model_is_small_and_learned_from_real_ratings(model):
    assert SHIPPED.stat().st_size < 15e6
    assert set(model.about["tracks"]) == {"emotify", "soundtracks", "deam"}


def test_a_clip_is_served_what_evaluation_would_predict(model, original):
    clip = Cues().describe_clip(Cues().measure(original("pop/7")))
    features = {f"cues/{name}": [value] for name, value in clip.items()}
    analysis = analyze_source(original("pop/7"), model)
    served = [analysis.valence, analysis.arousal, *analysis.gems.values()]
    evaluated = np.hstack([model.emotion.predict(features), model.gems.predict(features)])[0]
    np.testing.assert_allclose(served, evaluated, atol=6e-4)


@pytest.mark.parametrize("clip", CLIPS)
def test_one_recording_gives_one_answer(model, original, shared_data, clip):
    expected, sound = place(original(clip), model), load(original(clip), rate=RATE)
    copies = [
        shared_data / "emotify" / "emotifymusic" / f"{clip}.opus",
        Samples(np.pad(sound / 20, (3 * RATE + 777, 7 * RATE)), RATE),
        Samples(soxr.resample(sound, RATE, 22_050), 22_050),
    ]
    for copy in copies:
        assert np.abs(place(copy, model) - expected).max() <= 0.08


def test_track_curve_and_segments_agree_and_leave_out_silence(model, original):
    calm, driving = (load(original(clip), rate=RATE) for clip in ("pop/7", "electronic/50"))
    medley = np.concatenate([calm, driving, np.zeros(20 * RATE)])
    analysis = analyze_source(Samples(medley, RATE), model)
    times, arousal = np.array(analysis.curve.time_s), np.array(analysis.curve.arousal, float)
    assert np.isnan(arousal[times > 121]).all()
    assert np.isfinite(arousal[times < 120]).all()
    assert np.nanmean(arousal) == pytest.approx(analysis.arousal, abs=0.01)
    assert arousal[times < 55].mean() < -0.2 < 0.2 < arousal[(times > 65) & (times < 120)].mean()
    assert min(abs(segment.start_s - 60) for segment in analysis.segments) < 3
    assert (analysis.segments[0].start_s, analysis.segments[-1].end_s) == (0, analysis.duration_s)
    for segment in analysis.segments:
        inside = arousal[(times > segment.start_s) & (times <= segment.end_s)]
        if segment.arousal is not None:
            assert np.nanmean(inside) == pytest.approx(segment.arousal, abs=0.03)
    assert any(
        "raised" in words
        for words in analyze_source(original("electronic/50"), model).drivers["arousal"]
    )


def test_liking_makes_joy_likelier_and_disliking_tension(model):
    shares = np.full(9, 0.2)
    liked, disliked = (
        dict(zip(model.gems.targets, model.gems.listeners.predict(shares, liking=n), strict=True))
        for n in (1, -1)
    )
    assert liked["joyful_activation"] > disliked["joyful_activation"]
    assert liked["tension"] < disliked["tension"]


def test_too_little_sound_is_refused(model):
    burst = np.pad(np.random.default_rng(0).normal(size=2 * RATE) / 10, 5 * RATE)
    with pytest.raises(AudioError, match="too short"):
        analyze_source(Samples(burst, RATE), model)


def test_a_model_that_cannot_be_served_is_named(model, tmp_path):
    path = tmp_path / "own.zip"
    for unfit, reason in [
        (model.gems.select(["power"]), "predicts power"),
        (replace(model.emotion, about={"versions": {"opensmile": 1}}), "opensmile"),
    ]:
        save_bundle(unfit, path)
        with pytest.raises(DataError, match=reason):
            load_model(path)
    path.write_text("something else")
    with pytest.raises(DataError, match="damaged"):
        load_model(path)
