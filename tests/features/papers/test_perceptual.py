import pytest

from affetto.features.cues.perceptual import PERCEPTUAL


def test_the_nine_cues_are_one_family_and_hear_the_tempo(features_of, sounds):
    found = features_of("perceptual", sounds.clicks(bpm=120, seconds=12))
    assert list(found) == [f"perceptual.{cue}" for cue in PERCEPTUAL]
    assert found["perceptual.tempo_bpm"] == pytest.approx(120, rel=0.02)
