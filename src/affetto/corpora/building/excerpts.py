"""Placing and cutting excerpts. Their files carry no tags that could give the song away."""

import itertools
import math
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import soxr

from affetto.audio.decode import blocks
from affetto.errors import AudioError
from affetto.features.timeline import STEP_S, Timeline

RATE = 44_100

# Just enough to keep a cut from clicking.
_FADE_S = 0.02
# An excerpt may hold this much more silence than the song's fullest stretch does.
_SPARE_SILENCE_S = 0.5
_NO_ENCODER_TAG = {"fflags": "+bitexact"}


def place_excerpt(timeline: Timeline, length_s: float, draw: float) -> tuple[float, float]:
    """Start and end in seconds, clear of silence where the song allows. A length of 0 is all.

    `draw`, from 0 to 1, picks among the starts that qualify.
    """
    if not length_s:
        return 0.0, timeline.duration_s
    starts = np.arange(math.floor((timeline.duration_s - length_s) / STEP_S) + 1)
    sound_s = STEP_S * np.r_[0, np.cumsum(timeline.weight, dtype=float)]
    within = sound_s[starts + math.floor(length_s / STEP_S)] - sound_s[starts]
    starts = starts[within >= within.max() - _SPARE_SILENCE_S]
    start_s = STEP_S * int(starts[int(draw * len(starts))])
    return start_s, start_s + length_s


def write_excerpt(source: Path, target: Path, start_s: float, end_s: float) -> None:
    """Write 16-bit stereo FLAC at 44.1 kHz."""
    start, end = round(start_s * RATE), round(end_s * RATE)
    position = 0
    with (
        av.open(
            str(target.absolute()), "w", format="flac", container_options=_NO_ENCODER_TAG
        ) as output,
        closing(_stereo(source)) as pieces,
    ):
        stream = output.add_stream("flac", rate=RATE, layout="stereo", format="s16")
        # Decoding from the top, since seeking trusts headers that may be wrong.
        for block in pieces:
            times = np.arange(max(position, start), min(position + len(block), end))
            if len(times):
                fade = np.minimum(times - start, end - 1 - times) / (_FADE_S * RATE)
                samples = block[times - position] * np.minimum(fade, 1, dtype=np.float32)[:, None]
                frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "stereo")
                frame.sample_rate = RATE
                output.mux(stream.encode(frame))
            position += len(block)
            if position >= end:
                break
        output.mux(stream.encode(None))
    if position < end - STEP_S * RATE:
        raise AudioError(f"{source} ends at {position / RATE:.1f} s, before its excerpt does")


def _stereo(source: Path) -> Generator[np.ndarray]:
    """Blocks shaped (samples, 2). Joined files may change their rate or channels midway."""
    for rate, alike in itertools.groupby(blocks(source), key=lambda block: block[1]):
        resampler = soxr.ResampleStream(rate, RATE, 2, dtype="float32")
        for channels, _ in alike:
            pair = channels if len(channels) == 2 else [np.mean(channels, axis=0)] * 2
            yield resampler.resample_chunk(np.column_stack(pair))
        yield resampler.resample_chunk(np.empty((0, 2), np.float32), last=True)
