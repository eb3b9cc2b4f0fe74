import os
import socket
import struct

import numpy as np
import pytest

from affetto.audio import decode, progress
from affetto.audio.arrays import as_samples
from affetto.audio.decode import Samples, load, read_tags
from affetto.errors import AudioError
from affetto.features.cues.frames import read_frames

RATE = 16000
RMS = 0.5 / np.sqrt(2)


def pitch(sound):
    return np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound)


def assert_tone(path, *, seconds=4, hz=440, within=0.1):
    sound = load(path, rate=RATE)
    assert len(sound) / RATE == pytest.approx(seconds, abs=within)
    assert pitch(sound) == pytest.approx(hz, abs=3)
    assert sound.std() == pytest.approx(RMS, rel=0.1)


def patch(path, offset, content):
    data = bytearray(path.read_bytes())
    data[offset : offset + len(content)] = content
    path.write_bytes(data)


def syncsafe(number):
    return bytes(number >> shift & 0x7F for shift in (21, 14, 7, 0))


def id3(frames, *, stated=None):
    body = b"".join(name + struct.pack(">IH", len(data), 0) + data for name, data in frames)
    body += bytes(100)
    return b"ID3\3\0\0" + syncsafe(len(body) if stated is None else stated) + body


def untagged(path):
    data = path.read_bytes()
    return data[data.index(b"\xff\xfb") :]


def cover(size=200_000):
    return b"APIC", b"\0image/jpeg\0\3\0\xff\xd8\xff\xe0" + np.random.default_rng(0).bytes(size)


@pytest.mark.parametrize("suffix", ["mp3", "m4a", "flac", "wav", "aiff", "ogg", "opus", "wma"])
def test_every_format_gives_the_tone(encode, suffix):
    assert_tone(encode(f"Музыка 音楽 %d.{suffix.upper()}"))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "mts"])
def test_the_sound_of_a_video(encode, suffix):
    assert_tone(encode(f"film.{suffix}", video=True))


@pytest.mark.parametrize(("rate", "codec"), [(8000, "pcm_u8"), (96000, "pcm_s24le")])
def test_any_rate_and_depth(encode, rate, codec):
    assert_tone(encode("a.wav", rate=rate, codec=codec))


@pytest.mark.parametrize(("layout", "count"), [("mono", 1), ("5.1", 6), ("7.1", 8), ("22.2", 24)])
def test_any_number_of_channels(encode, layout, count):
    assert_tone(encode("a.wav", seconds=2, gains=[1] * count, layout=layout), seconds=2)


@pytest.mark.parametrize("name", ["a.wav", "a.mp3"])
def test_opposite_phase_does_not_cancel(encode, name):
    assert_tone(encode(name, gains=(1, -1)))


def test_wide_stereo_with_one_channel_inverted_sounds_as_it_did_before():
    middle, side = np.random.default_rng(0).normal(size=(2, 5 * RATE)) * [[0.1], [0.05]]
    right = load(Samples(np.stack([middle + side, middle - side]), RATE), rate=RATE)
    inverted = load(Samples(np.stack([middle + side, side - middle]), RATE), rate=RATE)
    np.testing.assert_allclose(inverted, right, atol=1e-6)


def test_content_counts_and_not_the_suffix(encode, tmp_path):
    assert_tone(encode("a.flac").rename(tmp_path / "a.mp3"))


def test_a_name_that_looks_like_an_address_or_is_not_text(encode, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["concat:a.mp3", os.fsdecode(b"caf\xe9.mp3")]:
        assert_tone(encode("a.mp3").rename(name))


@pytest.mark.parametrize("suffix", ["mp3", "wav", "aiff", "flac", "ogg"])
def test_a_truncated_file_is_used_as_far_as_it_goes(encode, suffix):
    path = encode(f"a.{suffix}", seconds=10)
    os.truncate(path, path.stat().st_size // 2 + 1)
    assert_tone(path, seconds=4.6, within=0.7)


@pytest.mark.parametrize(
    ("suffix", "second"),
    [
        ("mp3", {}),
        ("mp3", {"rate": 22050, "gains": [1]}),
        ("mp3", {"rate": 44100}),
        ("opus", {}),
    ],
)
def test_joined_files_are_heard_to_the_end(encode, suffix, second):
    path = encode(f"a.{suffix}")
    between = id3([cover()]) if suffix == "mp3" else b""
    other = encode(f"b.{suffix}", hz=880, **second)
    path.write_bytes(path.read_bytes() + between + other.read_bytes())
    sound = load(path, rate=RATE)
    assert len(sound) / RATE == pytest.approx(8, abs=0.4)
    assert pitch(sound[: 3 * RATE]) == pytest.approx(440, abs=3)
    assert pitch(sound[-3 * RATE :]) == pytest.approx(880, abs=3)


@pytest.mark.parametrize("suffix", ["mp3", "flac", "m4a", "opus", "wma"])
@pytest.mark.parametrize("seed", range(3))
def test_damaged_frames_cost_only_themselves(encode, suffix, seed):
    path, random = encode(f"a.{suffix}", seconds=20), np.random.default_rng(seed)
    places = random.uniform(0.1, 0.9, 2 if suffix == "opus" else 20) * path.stat().st_size
    for place in places:
        patch(path, int(place), random.bytes(200))
    assert_tone(path, seconds=19, within=1.5 if suffix == "mp3" else 3)


@pytest.mark.parametrize("stated", [0, 1000, 300_001, 2**31 - 1, 2**32 - 1])
@pytest.mark.parametrize(
    ("name", "chunk", "order"), [("a.wav", b"data", "<"), ("a.aiff", b"SSND", ">")]
)
def test_a_wrong_length_of_uncompressed_sound(encode, name, chunk, order, stated):
    path = encode(name)
    for offset in (4, path.read_bytes().index(chunk) + 4):
        patch(path, offset, struct.pack(f"{order}I", stated))
    before = path.read_bytes()
    assert_tone(path, within=0.001)
    assert path.read_bytes() == before


def test_what_follows_the_sound_of_a_wav_is_not_sound(encode):
    path, tag = encode("a.wav"), id3([cover()])
    sound = path.read_bytes()
    for ending in (b"id3 " + struct.pack("<I", len(tag)) + tag, tag):
        path.write_bytes(sound + ending)
        assert_tone(path, within=0.001)


@pytest.mark.parametrize("frames", [0, 20, 100_000, 2**31 - 1])
def test_a_wrong_length_of_an_mp3(encode, frames):
    path = encode("a.mp3")
    patch(path, path.read_bytes().index(b"Info") + 8, struct.pack(">I", frames))
    assert_tone(path)


@pytest.mark.parametrize("samples", [1000, 2**36 - 1])
def test_a_wrong_length_of_a_flac(encode, samples):
    path = encode("a.flac")
    field = int.from_bytes(path.read_bytes()[18:26]) >> 36 << 36 | samples
    patch(path, 18, field.to_bytes(8))
    assert_tone(path)


@pytest.mark.parametrize(
    "tag",
    [
        id3([cover()]),
        id3([cover(3_000_000)]),
        id3([(b"TIT2", b"\1\xff\xfe\x00\xd8x"), (b"TPE1", b"\3\xff\xfe")]),
        id3([(b"TIT2", b"\0title")], stated=3),
        id3([(b"TIT2", b"\0title")], stated=30_000),
        id3([cover()], stated=2**28 - 1),
        id3([cover()], stated=50),
        b"ID3\3\0\0" + syncsafe(2**27) + b"\x01\x02 no frame" * 9,
        b"ID3\4\0\0\xff\xff\xff\xff" + b"rubbish" * 50,
    ],
    ids=range(9),
)
def test_cover_art_and_broken_tags(encode, tag):
    path = encode("a.mp3")
    path.write_bytes(tag + untagged(path))
    assert_tone(path, within=0.25)
    assert all(isinstance(value, str) for value in read_tags(path).values())


@pytest.mark.parametrize("suffix", ["mp3", "m4a", "flac", "opus", "wma"])
def test_tags(encode, suffix):
    tags = {"title": "Étude №3", "artist": "坂本"}
    assert read_tags(encode(f"a.{suffix}", seconds=1, tags=tags)).items() >= tags.items()


@pytest.mark.parametrize("suffix", ["mp3", "wav", "flac", "aac", "ac3", "mpg"])
@pytest.mark.parametrize("size", [100, 5_000_000])
def test_random_bytes_are_not_audio(tmp_path, suffix, size):
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(np.random.default_rng(size).bytes(size))
    with pytest.raises(AudioError, match=r"not audio|no sound|minimum"):
        read_frames(path)


def test_what_cannot_be_read_says_why(tmp_path):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "text.mp3").write_text("no music here\n" * 100)
    os.mkfifo(tmp_path / "pipe.mp3")
    (tmp_path / "loop.mp3").symlink_to("loop.mp3")
    reasons = {"empty": "empty", "text": "not audio", "pipe": "not an ordinary file"}
    for name, reason in (reasons | {"loop": "symbolic links", "absent": "No such file"}).items():
        with pytest.raises(AudioError, match=reason):
            load(tmp_path / f"{name}.mp3", rate=RATE)


@pytest.mark.parametrize("suffix", ["mp3", "m3u8", "ffconcat"])
def test_a_playlist_opens_neither_a_file_nor_an_address(encode, tmp_path, suffix):
    real, posing = encode("real.mp3"), tmp_path / f"posing.{suffix}"
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/real.mp3"
        for text in (hls.format(real), hls.format(address), "ffconcat version 1.0\nfile real.mp3"):
            posing.write_text(text)
            with pytest.raises(AudioError, match="not audio"):
                load(posing, rate=RATE)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_file_past_the_limit_is_refused_before_it_is_decoded(encode):
    path = encode("a.wav", rate=8000, gains=[1])
    size = 25 * 3600 * 8000 * 2
    start = path.read_bytes().index(b"data") + 8
    patch(path, start - 4, struct.pack("<I", size))
    os.truncate(path, start + size)  # A sparse file: it takes no room.
    with pytest.raises(AudioError, match="limit of 24 hours"):
        next(decode.stream(path, rate=RATE))


def test_the_limit_holds_when_the_header_understates(encode, monkeypatch):
    monkeypatch.setattr(decode, "MAX_DURATION_S", 3)
    path = encode("a.mp3", seconds=2)
    path.write_bytes(path.read_bytes() + untagged(encode("b.mp3", seconds=2))[:-2000])
    with pytest.raises(AudioError, match="limit"):
        load(path, rate=RATE)


def test_an_absurd_sample_rate_is_refused(encode):
    path = encode("a.wav")
    patch(path, 24, struct.pack("<I", 1))
    with pytest.raises(AudioError, match=r"sample rate|limit"):
        load(path, rate=RATE)


def test_the_decoder_tells_how_far_it_is(encode):
    heard = []
    token = progress.listener.set(heard.append)
    load(encode("a.wav"), rate=RATE)
    progress.listener.reset(token)
    assert len(heard) > 1
    assert heard[-1] == pytest.approx(4)


@pytest.mark.parametrize(
    "convert",
    [
        lambda pcm: pcm,
        lambda pcm: pcm.T,
        lambda pcm: pcm / 32768,
        lambda pcm: pcm.astype(np.int32) << 16,
        lambda pcm: pcm.astype(np.int32) << 8,
        lambda pcm: pcm.tolist(),
        lambda pcm: (pcm.astype(int) + 32768).astype(np.uint16),
    ],
)
def test_an_array_gives_the_samples_of_its_file(encode, convert):
    path = encode("a.wav", seconds=2, gains=(1, 0.3))
    data = path.read_bytes()
    pcm = np.frombuffer(data, "<i2", offset=data.index(b"data") + 8).reshape(-1, 2)
    sound = load(as_samples(convert(pcm), 48000), rate=RATE)
    np.testing.assert_array_equal(sound, load(path, rate=RATE))


@pytest.mark.parametrize(
    ("array", "rate", "reason"),
    [
        (np.zeros(0), RATE, "empty"),
        (np.zeros((2, 2, 9)), RATE, "shaped"),
        (np.zeros((128, 500)), RATE, "shaped"),
        (np.zeros(9, complex), RATE, "floats or integers"),
        (np.array([0, np.nan]), RATE, "not finite"),
        (np.zeros(9), 44.1, "sample rate"),
        (np.zeros(9), float("nan"), "sample rate"),
    ],
)
def test_a_bad_array_says_why(array, rate, reason):
    with pytest.raises(AudioError, match=reason):
        load(as_samples(array, rate), rate=RATE)
