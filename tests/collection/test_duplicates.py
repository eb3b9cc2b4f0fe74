import av
import numpy as np
import pytest

from affetto.audio.decode import Samples
from affetto.corpora.building import duplicates
from affetto.corpora.building.duplicates import group_recordings
from affetto.corpora.building.fingerprint import Fingerprint
from affetto.features.timeline import Timeline

RATE = 16000


def fingerprint(*parts):
    return Fingerprint().measure(Samples(np.concatenate(parts), RATE))


def random_fingerprint(rng):
    codes = rng.integers(1, 2**32, (40, 8), np.uint32)
    return Timeline({"codes": codes, "anchor": np.zeros(40, np.uint8)}, np.ones(40), 20.0)


@pytest.mark.parametrize(("codec", "suffix"), [("libmp3lame", "mp3"), ("aac", "m4a")])
def test_a_copy_survives_codec_gain_and_offset(tmp_path, tune, codec, suffix):
    path = tmp_path / f"copy.{suffix}"
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, rate=RATE, layout="mono", bit_rate=32000)
        frame = av.AudioFrame.from_ndarray(0.1 * tune(1, 20)[None, 53_123:], "fltp", "mono")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    others = [fingerprint(tune(seed, 20)) for seed in range(3)]
    assert group_recordings([*others, Fingerprint().measure(path)]) == [0, 1, 2, 1]


def test_shared_silence_or_jingle_makes_no_copy(tune):
    silence, jingle = np.zeros(30 * RATE, np.float32), tune(9, 6)
    songs = [fingerprint(silence, jingle, tune(seed, 14)) for seed in range(2)]
    assert group_recordings([*songs, fingerprint(jingle, tune(1, 14))]) == [0, 1, 1]


def test_many_copies_are_joined_with_few_comparisons(monkeypatch):
    rng = np.random.default_rng(0)
    distinct = [random_fingerprint(rng) for _ in range(500)]
    calls = []
    compare = duplicates.shared_part
    monkeypatch.setattr(
        duplicates, "shared_part", lambda *a, **k: calls.append(1) or compare(*a, **k)
    )
    assert group_recordings(distinct + distinct[7:8] * 500) == [*range(500), *[7] * 500]
    assert len(calls) < 600


def test_emotify_copies_but_not_its_remixes(shared_data):
    copies, remixes = [54, 80, 170, 176, 172, 175, 359, 366, 163, 166], [144, 328, 228, 230]
    genres = ["classical", "rock", "electronic", "pop"]
    folder = shared_data / "emotify" / "emotifymusic"
    files = [next(folder.glob(f"{genres[n // 100]}/{n % 100}.*")) for n in copies + remixes]
    groups = group_recordings([Fingerprint().measure(file) for file in files])
    assert groups == [0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 11, 12, 13]
