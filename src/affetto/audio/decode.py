"""Any audio or video file, or an array, as blocks of mono float32 samples."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr

from affetto.audio import progress
from affetto.audio.containers import open_container
from affetto.errors import AudioError

MAX_DURATION_S = 24 * 3600
MIN_RATE, MAX_RATE = 1000, 1_000_000
AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aifc", ".aiff", ".ape", ".au", ".caf", ".flac", ".m4a", ".m4b", ".mka"}
    | {".mp2", ".mp3", ".mpc", ".oga", ".ogg", ".opus", ".wav", ".wma", ".wv"}
    | {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".wmv"}
    | {".3gp", ".ac3", ".asf", ".flv", ".m2ts", ".mts", ".ogv", ".w64", ".weba"}
)

# Small enough to stay in the processor's cache.
_BLOCK_SAMPLES = 1 << 16
_SAMPLED_PACKETS = 5000
# A lossy codec overshoots full scale, but not by this factor.
_BURST, _BURST_SAMPLES = 4, 1024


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
    report = progress.listener.get()
    nothing = np.empty(0, np.float32)
    for channels, block_rate in blocks(source):
        if block_rate != source_rate:
            check_rate(block_rate)
            if resampler is not None:
                yield resampler.resample_chunk(nothing, last=True)
            resampler = soxr.ResampleStream(block_rate, rate, 1, dtype="float32", quality="MQ")
            source_rate = block_rate
        seconds += len(channels[0]) / block_rate
        _check_length(seconds)
        report(seconds)
        assert resampler is not None
        yield resampler.resample_chunk(_downmix(channels))
    if resampler is None:
        raise AudioError("it holds no sound that can be decoded")
    yield resampler.resample_chunk(nothing, last=True)


def load(source: Source, *, rate: int) -> np.ndarray:
    """The whole sound as one mono array at `rate` Hz."""
    return np.concatenate(list(stream(source, rate=rate)))


def check_rate(rate: float) -> None:
    """Refuse a sample rate that no recording of music has."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"its sample rate is {rate} Hz; it must be {MIN_RATE} to {MAX_RATE} Hz")


def read_tags(path: Path) -> dict[str, str]:
    """The file's tags, with lower-case keys. Ogg keeps them on the stream."""
    with open_container(path) as container:
        tags = container.streams.audio[0].metadata | container.metadata
    return {key.lower(): value for key, value in tags.items()}


def tags_if_readable(path: Path) -> dict[str, str]:
    """For callers that decode the file later, and report then what is wrong with it."""
    try:
        return read_tags(path)
    except AudioError:
        return {}


def blocks(source: Source) -> Iterator[tuple[list[np.ndarray], int]]:
    """Yield a float32 array per channel, with the sample rate."""
    if isinstance(source, Samples):
        channels = np.atleast_2d(source.values)
        _check_length(channels.shape[1] / source.rate)
        for start in range(0, channels.shape[1], _BLOCK_SAMPLES):
            block = channels[:, start : start + _BLOCK_SAMPLES]
            yield list(np.ascontiguousarray(block, np.float32)), source.rate
        return
    with open_container(source) as container:
        if (container.duration or 0) > MAX_DURATION_S * av.time_base:
            _check_length(_seconds_by_size(source))
        decoder = container.streams.audio[0].codec_context
        if decoder is None:
            raise AudioError("its sound is in an unknown or protected encoding")
        lossy = decoder.codec.lossy and not decoder.codec.lossless
        for planes, rate in _joined(_packets(container), decoder):
            yield [_without_bursts(plane) for plane in planes] if lossy else planes, rate


def _joined(
    packets: Iterator[av.Packet], decoder: av.AudioCodecContext
) -> Iterator[tuple[list[np.ndarray], int]]:
    """PyAV costs more per call than FFmpeg does per frame, so frames are joined before use."""
    queue = av.AudioFifo()
    for packet in packets:
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:  # A damaged packet costs only itself.
            continue
        for frame in frames:
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # Joined files may change their rate or channels midway.
                yield from _take(queue, queue.samples)
                queue = av.AudioFifo()
                queue.write(frame)
            while queue.samples >= _BLOCK_SAMPLES:
                yield from _take(queue, _BLOCK_SAMPLES)
    yield from _take(queue, queue.samples)


def _check_length(seconds: float) -> None:
    if seconds > MAX_DURATION_S:
        raise AudioError(f"it is longer than the limit of {MAX_DURATION_S // 3600} hours")


def _seconds_by_size(path: Path) -> float:
    """The duration that the file's size implies, as a second opinion on its header."""
    with open_container(path) as container:
        seconds, size = 0.0, 0
        for packet in islice(_packets(container), _SAMPLED_PACKETS):
            seconds += float((packet.duration or 0) * (packet.time_base or 0))
            size = max(size + packet.size, packet.pos or 0)
        return seconds * path.stat().st_size / max(size, 1)


def _packets(container: av.container.InputContainer) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # A file that breaks off is used as far as it goes.
        yield from container.demux(container.streams.audio[0])


def _take(queue: av.AudioFifo, samples: int) -> Iterator[tuple[list[np.ndarray], int]]:
    frame = queue.read(samples)
    if frame is None:
        return
    if frame.format.name != "fltp":
        (frame,) = av.AudioResampler(format="fltp").resample(frame)
    planes: Any = frame.planes
    yield [np.frombuffer(plane, np.float32, frame.samples) for plane in planes], frame.sample_rate


def _without_bursts(samples: np.ndarray) -> np.ndarray:
    """Mute where a damaged frame has decoded to a bang, which would outweigh all the music."""
    if samples.max() <= _BURST:  # A bang swings both ways.
        return samples
    peaks = np.maximum.reduceat(np.abs(samples), np.arange(0, len(samples), _BURST_SAMPLES))
    calm = peaks <= _BURST * max(1, np.median(peaks))
    return np.where(np.repeat(calm, _BURST_SAMPLES)[: len(samples)], samples, np.float32(0))


def _downmix(channels: list[np.ndarray]) -> np.ndarray:
    mono = functools.reduce(np.add, channels)
    if len(channels) > 1:
        mono *= np.float32(1 / len(channels))
    power = float(mono @ mono)
    if not np.isfinite(power):
        raise AudioError("it holds samples that are not finite numbers")
    # Opposite phase: the channels' difference has over twice the power of their sum.
    if len(channels) == 2 and channels[0] @ channels[1] < -power:
        return channels[0] - mono
    return mono
