import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.evaluation.segments.scoring import retrieval
from affetto.segmentation import unsupervised
from affetto.segmentation.cnn import ThesisCNN, frame_times, gaussian_targets
from affetto.segmentation.detector import Candidates, Example, best_threshold
from affetto.segmentation.frames import timeline_of
from affetto.segmentation.peaks import local_maxima, thesis_peaks
from affetto.segmentation.thesis_features import BeatFeatures, MelSpectrogram

TRUTH = np.array([30.0, 60, 100, 130])
METHODS = [
    unsupervised.Foote,
    unsupervised.ConvexNMF,
    unsupervised.MoodTracking,
    unsupervised.ModifiedMoodTracking,
    unsupervised.StructuralFeatures,
]


def blocks():
    """Features at 20 frames a second with the form A B A C B. Each letter has its own spread."""
    random = np.random.default_rng(0)
    letters = [
        random.normal(size=26) + random.normal(size=(80, 2)) @ random.normal(size=(2, 26)) * 0.4
        for _ in range(3)
    ]
    form = zip([0, 1, 0, 2, 1], [60, 60, 80, 60, 60], strict=True)
    frames = np.repeat(np.vstack([letters[letter][:beats] for letter, beats in form]), 10, axis=0)
    values = {"mfcc": frames[:, :14], "hpcp": frames[:, 14:], "beats_s": np.arange(0, 160, 0.5)}
    return timeline_of(values, 160)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_peaks_at_the_changes(method):
    found = method().prepare(blocks())
    # Mood tracking peaks where a window straddles the change, so it is only near.
    window_s = 3 if "Mood" in method.__name__ else 1
    strongest = found.times_s[np.argsort(found.scores)[-6:]]
    assert retrieval(TRUTH, strongest, window_s=window_s)[2] >= 0.75


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("beats", [0, 3, 40])
def test_few_beats_or_no_change_give_no_boundary(method, beats):
    values = {
        "mfcc": np.ones((400, 14)),
        "hpcp": np.ones((400, 12)),
        "beats_s": np.arange(beats) / 2,
    }
    assert not len(method().prepare(timeline_of(values, 20)).times_s)


def test_divergence_shape_of_a_doubled_variance():
    # Half of (1 - 2) * (1/2 - 1), in each of three dimensions.
    assert unsupervised.divergence_shape(np.eye(3)[None], 2 * np.eye(3)[None]) == [0.75]


def test_convex_nmf_rebuilds_a_matrix_of_its_rank():
    member = np.repeat(np.eye(3), 10, axis=0)
    matrix = member @ member.T + 0.1
    mixtures, activations = unsupervised.convex_nmf(matrix, 3, iterations=500)
    np.testing.assert_allclose(matrix @ mixtures @ activations.T, matrix, atol=0.03)


def test_random_boundaries_have_the_training_length_and_repeat():
    detector = unsupervised.RandomBoundaries()
    weights = detector.fit([Example(76.0, np.array([15, 38, 53]), 76.0, "a")], seed=1)
    times = detector.detect(9000.0, weights).times_s
    assert (np.diff(times).mean(), np.diff(times).std()) == pytest.approx((19, 4), abs=0.6)
    np.testing.assert_array_equal(times, detector.detect(9000.0, weights).times_s)


def test_a_plateau_is_one_peak_and_an_end_is_none():
    assert local_maxima(np.array([3, 0, 0, 2, 2, 0, 1, 0, 0, 1.0]), 2).tolist() == [3]


def test_peak_threshold_is_the_median_plus_two_thirds_of_the_mean():
    curve = np.full(100, 0.3)
    curve[[20, 23, 60]] = 0.9, 0.8, 0.4
    found = thesis_peaks(np.arange(100.0), curve, rate=1)
    assert found.times_s.tolist() == [20, 60]
    np.testing.assert_allclose(found.scores, [0.9 - 0.3 - 0.208, 0.4 - 0.3 - 0.208])


def test_the_fitted_threshold_separates_true_from_false():
    times = np.arange(10.0, 210, 10)
    scores = np.where(times % 20, 0.1, 0.8) + times / 2000
    found = Candidates(times, scores, times, scores)
    threshold = best_threshold([Example(None, times[1::2], 220, "a")], [found])
    np.testing.assert_array_equal(times[scores > threshold], times[1::2])


def test_essentia_features_follow_the_music(song):
    pytest.importorskip("essentia")
    sound, truth = song(3, sections=3)
    found = unsupervised.Foote(kernel_s=8).prepare(BeatFeatures().measure(sound))
    assert retrieval(truth, found.times_s[np.argsort(found.scores)[-2:]], window_s=1)[0] == 1


def test_the_spectrogram_is_padded_and_in_time():
    time = np.arange(20 * 16_000) / 16_000
    sound = np.sin(2 * np.pi * np.where(time < 10, 200, 3000) * time)
    mel = MelSpectrogram().measure(Samples(sound, 16_000)).values["mel"]
    times, music = frame_times(mel), mel[57:-57]
    assert mel.shape == (2 * 57 + len(times), 50)
    assert times[np.diff(music[:, 39], prepend=music[0, 39]).argmax()] == pytest.approx(10, abs=0.3)
    assert mel[:57, 39].max() < music[:, 39].mean()


def test_targets_reach_three_seconds():
    targets = gaussian_targets(np.array([10, 11.5, 13.1]), np.array([10]))
    np.testing.assert_allclose(targets, [1, np.exp(-0.5), 0], rtol=1e-6)


def test_the_cnn_learns_a_visible_change():
    pytest.importorskip("torch")
    random = np.random.default_rng(0)

    def example(number):
        mel = random.normal(0, 0.3, (114 + 160, 50)).astype(np.float32)
        at = random.integers(30, 130)
        mel[57 + at :] += 2
        return Example(mel, frame_times(mel)[[at]], 44, str(number))

    detector, new = ThesisCNN(epochs=5, batch=16), example(9)
    weights = detector.fit([example(number) for number in range(4)], seed=0)
    found = detector.detect(new.prepared, weights)
    assert found.times_s[found.scores.argmax()] == pytest.approx(new.boundaries_s[0], abs=1.5)


def test_the_large_spectrogram_hears_high_notes_and_fits_its_network():
    pytest.importorskip("torch")
    time = np.arange(10 * 44100) / 44100
    sound = np.sin(2 * np.pi * 10_000 * time) * (time > 5)
    mel = MelSpectrogram(bands=80, high_hz=16_000).measure(Samples(sound, 44100)).values["mel"]
    # On the mel scale from 80 Hz to 16 kHz, 10 kHz is nearest to the centre of band 68.
    assert mel.shape[1] == 80
    assert mel[57 + 22 : 57 + 32, 68].min() > mel[57 : 57 + 15, 68].max() + 1.5
    detector = ThesisCNN(context=108, epochs=1)
    weights = detector.fit([Example(mel, np.array([5.0]), 10, group) for group in "ab"], seed=0)
    assert weights["8.weight"].shape == (128, 64 * 14 * 5)
    assert len(detector.propose(mel, weights).curve) == len(frame_times(mel))
