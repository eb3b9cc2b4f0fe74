"""The three spectral passes that every cue is computed from.

Short frames (32 ms, 64 a second) give mel bands, for timbre, loudness and rhythm. Middle frames
(64 ms, 32 a second) show notes start and glide. Long frames (256 ms, 8 a second) give spectral
peaks, for harmony. Audio is taken block by block, and only these reductions are kept.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from affetto.audio.decode import Source, stream
from affetto.errors import AudioError
from affetto.features.cues import peaks
from affetto.features.cues.alignment import Aligned
from affetto.features.cues.partials import PartialsReducer
from affetto.features.cues.scales import (
    LONG_FPS,
    LONG_SIZE,
    MIDDLE_FPS,
    MIDDLE_SIZE,
    RATE,
    SHORT_FPS,
    SHORT_SIZE,
    mel_filters,
)
from affetto.features.timeline import STEP_S

MIN_DURATION_S = 1.0
LONG_FRAMES_PER_STEP = round(LONG_FPS * STEP_S)
_BATCH_S = 8
# Below this power a frame is silent: absolutely (-90 dBFS), and against the loud frames (-55 dB).
_SILENCE, _RELATIVE_SILENCE = 1e-9, 10**-5.5
# Hiss is silent from -35 dB. It has hardly any spectral peaks, which tells it from quiet music.
_RELATIVE_HISS, _LEAST_TONAL_SHARE = 10**-3.5, 0.05
# Band levels stop this far below the track's mean power (-60 dB), where codecs differ.
_FLOOR = 1e-6
# A rest this long, or shorter, is part of the music.
_LONGEST_REST_S = 1.0


# glibc returns freed arrays to the system until it has seen a larger one freed. Freeing one now
# saves the page faults of mapping every batch's arrays anew: a tenth of the whole time.
np.empty(24 << 20, np.uint8)


@dataclass(frozen=True)
class Frames:
    """Frame i of a pass is centred on (i + 0.5) / fps, and all fill whole half seconds.

    mel: (short frames, 40) power in the bands of `scales.MEL_CENTRES_HZ`, adding up to the
        mean square of the samples.
    partials: (middle frames, 4, 6), as `partials` describes them.
    pitch: (long frames, 88) amplitude of the spectral peaks in each semitone from
        `scales.LOWEST_NOTE`, after correcting the recording's tuning.
    texture: (long frames, columns) named by `peaks.TEXTURE`.
    detuning: (long frames,) the share of the peaks that lies between semitones.
    sounding: (short frames,) 1 where a frame belongs to the music, 0 for silence.
    mean_power: of the whole recording's sounding frames.
    first_frame: the long frame that the first sound starts; see `alignment`.
    """

    mel: np.ndarray
    partials: np.ndarray
    pitch: np.ndarray
    texture: np.ndarray
    detuning: np.ndarray
    duration_s: float
    sounding: np.ndarray
    mean_power: float
    first_frame: int

    @cached_property
    def steps(self) -> int:
        return round(len(self.mel) / SHORT_FPS / STEP_S)

    @cached_property
    def power(self) -> np.ndarray:
        return self.mel.sum(axis=1)

    @cached_property
    def level_db(self) -> float:
        """The mean power against full scale."""
        return float(10 * np.log10(self.mean_power))

    @cached_property
    def levels(self) -> np.ndarray:
        """The mel bands in dB against the track's mean power, so the same at any gain."""
        levels = self.mel * np.float32(1 / self.mean_power)
        levels += np.float32(_FLOOR)
        np.log(levels, out=levels)
        levels *= np.float32(10 / np.log(10))
        return levels

    def part(self, first_frame: int, steps: int) -> "Frames":
        """Some half seconds from a long frame on, with levels still relative to the whole.

        What lies past the end is silence.
        """
        cut = {}
        for name in ("mel", "partials", "pitch", "texture", "detuning", "sounding"):
            values = getattr(self, name)
            per_long = len(values) // len(self.pitch)
            wanted = steps * LONG_FRAMES_PER_STEP * per_long
            cut[name] = values = values[first_frame * per_long :][:wanted]
            if len(values) < wanted:
                cut[name] = np.zeros((wanted, *values.shape[1:]), values.dtype)
                cut[name][: len(values)] = values
        return replace(self, **cut)

    def per_step(self, values: np.ndarray) -> np.ndarray:
        """Means over the sounding part of each half second, of values at any whole frame rate."""
        grouped = values.reshape(self.steps, len(values) // self.steps, -1)
        if len(values) not in self._step_weights:
            weights = self.sounding_at(len(values)).reshape(self.steps, 1, -1)
            total = np.maximum(weights.sum(axis=2, keepdims=True), 1e-9)
            self._step_weights[len(values)] = weights / total
        means = self._step_weights[len(values)] @ grouped
        return means.astype(np.float32, copy=False).reshape(self.steps, *values.shape[1:])

    @cached_property
    def _step_weights(self) -> dict[int, np.ndarray]:
        """By the number of frames."""
        return {}

    def sounding_at(self, count: int) -> np.ndarray:
        """`sounding`, averaged down to `count` frames."""
        return self.sounding.reshape(count, -1).mean(axis=1)


class _Pass:
    """Cuts a stream into Hann-windowed frames and keeps what `reduce` makes of their spectra."""

    def __init__(self, size: int, fps: int, reduce: Callable[[np.ndarray], np.ndarray]) -> None:
        self._size, self._hop, self._reduce = size, RATE // fps, reduce
        window = np.hanning(size + 1)[:-1]
        # Scaled so that a spectrum's power adds up to the mean square of the samples.
        self._window = (window * np.sqrt(2 * size / (window @ window))).astype(np.float32)
        self._pending = np.zeros((size - self._hop) // 2, np.float32)
        # It grows in place. Joining a list of arrays would take twice the memory.
        self._kept = bytearray()
        self._shape: tuple[int, ...] = ()

    def feed(self, samples: np.ndarray) -> None:
        self._pending = np.concatenate([self._pending, samples])
        if len(self._pending) >= _BATCH_S * RATE:
            self._transform()

    def finish(self, padding: int) -> np.ndarray:
        tail = np.zeros(padding + (self._size - self._hop) // 2, np.float32)
        self._pending = np.concatenate([self._pending, tail])
        if len(self._pending) >= self._size:
            self._transform()
        kept, self._kept = self._kept, bytearray()
        return np.frombuffer(kept, np.float32).reshape(-1, *self._shape)

    def _transform(self) -> None:
        frames = np.lib.stride_tricks.sliding_window_view(self._pending, self._size)[:: self._hop]
        # With its default norm, NumPy transforms float32 in double precision, far more slowly.
        reduced = self._reduce(np.fft.rfft(frames * self._window, norm="forward"))
        self._kept += reduced.astype(np.float32, copy=False).tobytes()
        self._shape = reduced.shape[1:]
        self._pending = self._pending[len(frames) * self._hop :]


def _mel_bands(spectra: np.ndarray) -> np.ndarray:
    magnitudes = np.abs(spectra)
    return np.square(magnitudes, out=magnitudes) @ mel_filters()


def _sounding(mel: np.ndarray, tonal_share: np.ndarray) -> np.ndarray:
    power = mel[:, 1:] @ np.ones(mel.shape[1] - 1, np.float32)  # The lowest band holds any offset.
    audible = power[power > _SILENCE]
    if len(audible) == 0:
        raise AudioError("it is silent")
    loud = np.partition(audible, rank := int(0.9 * len(audible)))[rank]
    tonal = (tonal_share > _LEAST_TONAL_SHARE).repeat(SHORT_FPS // LONG_FPS)
    least = loud * np.where(tonal, _RELATIVE_SILENCE, _RELATIVE_HISS)
    heard = np.flatnonzero(power > np.maximum(least, _SILENCE))
    breaks = np.flatnonzero(np.diff(heard) > _LONGEST_REST_S * SHORT_FPS)
    mask = np.zeros(len(power), np.float32)
    for first, last in zip(heard[np.r_[0, breaks + 1]], heard[np.r_[breaks, -1]], strict=True):
        mask[first : last + 1] = 1
    return mask


def read_frames(source: Source) -> Frames:
    """Decode a recording once and take every pass over it."""
    short, long = _Pass(SHORT_SIZE, SHORT_FPS, _mel_bands), _Pass(LONG_SIZE, LONG_FPS, peaks.reduce)
    middle = _Pass(MIDDLE_SIZE, MIDDLE_FPS, PartialsReducer())
    blocks, fed = Aligned(stream(source, rate=RATE)), 0
    for block in blocks:
        for each in (short, middle, long):
            each.feed(block)
        fed += len(block)
    samples = blocks.samples
    if samples < MIN_DURATION_S * RATE:
        raise AudioError(f"it lasts {samples / RATE:.2f} s; the minimum is {MIN_DURATION_S:.0f} s")
    steps = math.ceil(samples / RATE / STEP_S)
    padding = max(round(steps * STEP_S * RATE) - fed, -fed % (RATE // LONG_FPS))
    pitch, texture, detuning = peaks.tune(long.finish(padding))
    mel = short.finish(padding)
    power = mel @ np.ones(mel.shape[1], np.float32)
    sounding = _sounding(mel, texture[:, peaks.TEXTURE.index("tonal_share")])
    if sounding.sum() < MIN_DURATION_S * SHORT_FPS:
        raise AudioError(f"it holds less than {MIN_DURATION_S:.0f} s of sound")
    mean_power = float(np.average(power, weights=sounding.astype(float)))
    reductions = (mel, middle.finish(padding), pitch, texture, detuning)
    frames = Frames(*reductions, samples / RATE, sounding, mean_power, blocks.first_frame)
    return frames.part(0, steps)
