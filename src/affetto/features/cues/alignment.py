"""Moves a recording by up to 63 ms, so that its first sound falls on the start of a frame.

Features depend a little on where frames fall in the music, most of all in a loop at a steady
tempo. With this, silence before a track, or a codec's delay, leaves them as they are.
"""

from collections.abc import Iterator

import numpy as np

from affetto.features.cues.scales import LONG_FPS, RATE

_HOP = RATE // LONG_FPS
# Above the dither of 16-bit silence.
_AUDIBLE = 2e-4
# The first sound is the first sample to reach this share of the opening's peak, at any gain.
_OPENING, _SHARE = 2 * RATE, 0.1


class Aligned:
    """Iterates over `blocks` with all before the first sound replaced by whole frames of zeros."""

    def __init__(self, blocks: Iterator[np.ndarray]) -> None:
        self._blocks = blocks
        self.samples = 0
        """How many the recording itself has given so far."""
        self.first_frame = 0
        """The long frame that the first sound starts."""

    def __iter__(self) -> Iterator[np.ndarray]:
        head = np.empty(0, np.float32)
        for block in self._blocks:
            self.samples += len(block)
            head = np.concatenate([head, block])
            audible = np.abs(head) > _AUDIBLE
            head = head[audible.argmax() :] if audible.any() else head[:0]
            if len(head) >= _OPENING:
                break
        if len(head):
            opening = np.abs(head[:_OPENING])
            head = head[(opening >= _SHARE * opening.max()).argmax() :]
        self.first_frame = round((self.samples - len(head)) / _HOP)
        for _ in range(self.first_frame):
            yield np.zeros(_HOP, np.float32)
        yield head
        for block in self._blocks:
            self.samples += len(block)
            yield block
