"""What a feature set measures in a recording, half second by half second.

Every value is a mean over its half second, so the mean over any span (a clip, a window,
a segment) follows without going back to the audio.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

STEP_S = 0.5
# Up to here, one matrix product is quicker than running sums.
_FEW_SPANS = 64


@dataclass(frozen=True)
class Timeline:
    """`values[name]` is shaped (steps, ...); step i covers i * 0.5 s to (i + 1) * 0.5 s.

    `weight`, shaped (steps,), is the share of each step that holds sound.
    """

    values: dict[str, np.ndarray]
    weight: np.ndarray
    duration_s: float

    @property
    def whole(self) -> np.ndarray:
        """The one span that covers the recording."""
        return np.array([[0.0, len(self.weight) * STEP_S]])

    @property
    def times(self) -> np.ndarray:
        """The time in seconds at which each step ends."""
        return np.arange(1, len(self.weight) + 1) * STEP_S

    def windows(self, *, before_s: float = STEP_S, after_s: float = 0.0) -> np.ndarray:
        """One span around each of `times`. The defaults give the steps themselves."""
        return np.column_stack([self.times - before_s, self.times + after_s])

    def sound_in(self, spans: np.ndarray) -> np.ndarray:
        """The seconds of sound in each (start_s, end_s) row."""
        heard = np.r_[0, np.cumsum(self.weight, dtype=float)] * STEP_S
        return np.diff(np.interp(spans, np.r_[0, self.times], heard))[:, 0]

    def means(self, spans: np.ndarray) -> dict[str, np.ndarray]:
        """Mean of each value over each (start_s, end_s) row, shaped (spans, ...).

        Spans snap to whole steps and are cut to the recording. Silence is left out, and a
        span that holds nothing else gives zeros.
        """
        steps = len(self.weight)
        start = np.clip(np.rint(spans[:, 0] / STEP_S).astype(int), 0, steps - 1)
        end = np.clip(np.rint(spans[:, 1] / STEP_S).astype(int), start + 1, steps)
        first, last = (start.min(), end.max()) if len(spans) else (0, 0)
        start, end, weight = start - first, end - first, self.weight[first:last].astype(float)

        sums = _span_sums(start, end, weight)
        total = np.maximum(sums(np.ones((len(weight), 1))), 1e-9)
        return {
            name: (sums(value.reshape(steps, -1)[first:last]) / total).reshape(-1, *value.shape[1:])
            for name, value in self.values.items()
        }


def _span_sums(
    start: np.ndarray, end: np.ndarray, weight: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """A function that sums a table's weighted rows within each span."""
    if len(start) <= _FEW_SPANS:
        steps = np.arange(len(weight))
        return ((start[:, None] <= steps) * (steps < end[:, None]) * weight).__matmul__

    def by_running_sums(table: np.ndarray) -> np.ndarray:
        running = np.zeros((len(table) + 1, table.shape[1]))
        np.cumsum(table * weight[:, None], axis=0, out=running[1:])
        return running[end] - running[start]

    return by_running_sums
