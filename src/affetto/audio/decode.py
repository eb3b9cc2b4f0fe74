"""Any audio or video file, or an array, as blocks of mono float32 samples."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import soxr

from affetto.errors import AudioError

MAX_DURATION_S = 24 * 3600
AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aifc", ".aiff", ".ape", ".au", ".caf", ".flac", ".m4a", ".m4b", ".mka"}
    | {".mp2", ".mp3", ".mpc", ".oga", ".ogg", ".opus", ".wav", ".wma", ".wv"}
    | {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"}
)

# Leaves out playlists and scripts, which would make FFmpeg open other files or addresses.
_CONTAINERS = "aac,ac3,aiff,ape,asf,au,avi,caf,flac,matroska,mov,mp3,mpc,mpc8,mpeg,ogg,w64,wav,wv"
# Small enough to stay in the processor's cache.
_BLOCK_SAMPLES = 1 << 16
# Two channels count as opposite in phase when their sum keeps less than this share of the power.
_CANCELLED = 0.1


@dataclass(frozen=True)
class Samples:
    """Audio in memory, shaped (samples,) or (channels, samples), with full scale at 1."""

    values: np.ndarray
    rate: int


Source = Path | Samples


def stream(source: Source, *, rate: int) -> Iterator[np.ndarray]:
    """Yield the sound as consecutive mono blocks at `rate` Hz, in constant memory."""
    resampler = None
    source_rate = 0
    seconds = 0.0
    nothing = np.empty(0, np.float32)
    for channels, block_rate in _blocks(source):
        if block_rate != source_rate:
            if resampler is not None:
                yield resampler.resample_chunk(nothing, last=True)
            resampler = soxr.ResampleStream(block_rate, rate, 1, dtype="float32", quality="MQ")
            source_rate = block_rate
        seconds += len(channels[0]) / block_rate
        if seconds > MAX_DURATION_S:
            raise AudioError(f"it is longer than the limit of {MAX_DURATION_S // 3600} hours")
        assert resampler is not None
        yield resampler.resample_chunk(_downmix(channels))
    if resampler is None:
        raise AudioError("it holds no sound that can be decoded")
    yield resampler.resample_chunk(nothing, last=True)


def load(source: Source, *, rate: int) -> np.ndarray:
    """The whole sound as one mono array at `rate` Hz."""
    return np.concatenate(list(stream(source, rate=rate)))


def read_tags(path: Path) -> dict[str, str]:
    """The file's tags, with lower-case keys. Ogg keeps them on the stream."""
    with _open(path) as container:
        tags = container.streams.audio[0].metadata | container.metadata
    return {key.lower(): value for key, value in tags.items()}


@contextmanager
def _open(path: Path) -> Iterator[av.container.InputContainer]:
    try:
        if path.stat().st_size == 0:
            raise AudioError("the file is empty")
        # An absolute path cannot be mistaken for a protocol, as "http:x.mp3" could.
        container = av.open(
            str(path.absolute()),
            container_options={"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"},
            metadata_errors="replace",
        )
    except OSError as error:
        raise AudioError(f"it cannot be read: {error.strerror}") from None
    except av.FFmpegError:
        raise AudioError("it is not audio in a known format") from None
    with container:
        if not container.streams.audio:
            raise AudioError("it has no audio stream")
        yield container


def _blocks(source: Source) -> Iterator[tuple[list[np.ndarray], int]]:
    """Yield a float32 array per channel, with the sample rate."""
    if isinstance(source, Samples):
        channels = np.atleast_2d(source.values)
        for start in range(0, channels.shape[1], _BLOCK_SAMPLES):
            block = channels[:, start : start + _BLOCK_SAMPLES]
            yield list(np.ascontiguousarray(block, np.float32)), source.rate
        return
    # PyAV costs more per call than FFmpeg does per frame, so frames are joined before use.
    queue = av.AudioFifo()
    with _open(source) as container:
        for frame in _frames(container):
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # Joined files may change their rate or channels midway.
                yield from _drain(queue)
                queue = av.AudioFifo()
                queue.write(frame)
            if queue.samples >= _BLOCK_SAMPLES:
                yield from _drain(queue)
        yield from _drain(queue)


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    audio = container.streams.audio[0]
    if (container.duration or 0) > MAX_DURATION_S * av.time_base:
        raise AudioError(f"it is longer than the limit of {MAX_DURATION_S // 3600} hours")
    try:
        for packet in container.demux(audio):
            try:
                yield from packet.decode()
            except av.FFmpegError:  # A damaged packet costs only itself.
                continue
    except av.FFmpegError:  # A file that breaks off is used as far as it goes.
        return


def _drain(queue: av.AudioFifo) -> Iterator[tuple[list[np.ndarray], int]]:
    frame = queue.read()
    if frame is None:
        return
    if frame.format.name != "fltp":
        (frame,) = av.AudioResampler(format="fltp").resample(frame)
    planes = [np.frombuffer(plane, np.float32, frame.samples) for plane in frame.planes]
    yield planes, frame.sample_rate


def _downmix(channels: list[np.ndarray]) -> np.ndarray:
    mono = functools.reduce(np.add, channels) * np.float32(1 / len(channels))
    power = float(mono @ mono)
    if not np.isfinite(power):
        raise AudioError("it holds samples that are not finite numbers")
    if len(channels) == 2 and power < _CANCELLED * float(channels[0] @ channels[0]):
        return channels[0] - mono
    return mono
