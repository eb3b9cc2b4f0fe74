import av
import numpy as np
import pytest

CODECS = {
    ".mp3": "libmp3lame",
    ".m4a": "aac",
    ".flac": "flac",
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".ogg": "libopus",
    ".opus": "libopus",
    ".wma": "wmav2",
    ".mp4": "aac",
    ".mkv": "flac",
    ".webm": "libopus",
    ".mts": "ac3",
}


@pytest.fixture
def encode(tmp_path):
    """Writes a sine of amplitude 0.5 as `name`, and returns its path."""

    def write(name, *, seconds=4, hz=440, rate=48000, gains=(1, 1), layout=None, **more):
        path = tmp_path / name
        tone = 0.5 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)
        layout = layout or {1: "mono", 2: "stereo"}[len(gains)]
        samples = np.outer(tone, gains).astype(np.float32).reshape(1, -1)
        with av.open(str(path), "w") as container:
            container.metadata.update(more.get("tags", {}))
            if more.get("video"):
                video = container.add_stream("libvpx" if path.suffix == ".webm" else "mpeg4", 25)
                video.width = video.height = 32
            codec = more.get("codec") or CODECS[path.suffix.lower()]
            audio = container.add_stream(codec, rate, layout=layout)
            audio.bit_rate = 128_000
            if more.get("video"):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                container.mux([*video.encode(picture), *video.encode(None)])
            frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*audio.encode(frame), *audio.encode(None)])
        return path

    return write
