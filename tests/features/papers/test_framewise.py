import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.errors import AudioError
from affetto.features.papers.framewise import Frames, FramewiseSet


class EverySample(FramewiseSet):
    """Its one descriptor is every `hop`th sample."""

    version = 1
    hop: int = 1

    @property
    def rate(self):
        return 1000

    @property
    def piece_s(self):
        return 2.0

    def frames(self, samples):
        times = np.arange(len(samples)) / self.rate
        return [Frames(times[:: self.hop], {"wave.sample": samples[:: self.hop]})]


def describe(samples, span, **options):
    chosen = EverySample(**options)
    features = chosen.describe(chosen.measure(Samples(samples, 1000)), np.array([span]))
    return features["wave.sample_mean"][0], features["wave.sample_std"][0]


def test_a_span_across_pieces_has_the_moments_of_its_frames():
    samples = np.random.default_rng(0).normal(np.linspace(0, 1, 7000), 0.2)
    inside = samples[1500:6500]
    assert describe(samples, (1.5, 6.5)) == pytest.approx((inside.mean(), inside.std()), rel=1e-4)


def test_silence_and_padding_are_left_out():
    samples = np.concatenate([np.zeros(1250), np.full(1050, 0.5)])
    assert describe(samples, (0, 9)) == pytest.approx((0.5, 0), abs=1e-3)


def test_a_step_without_a_frame_takes_the_nearest():
    assert describe(np.linspace(0.1, 0.3, 2001), (0.5, 1), hop=1000)[0] == pytest.approx(0.2)


def test_a_descriptor_that_is_not_finite_is_named():
    class Broken(EverySample):
        def frames(self, samples):
            return super().frames(samples * np.nan)

    with pytest.raises(AudioError, match=r"wave\.sample is not a finite"):
        Broken().measure(Samples(np.ones(1000), 1000))
