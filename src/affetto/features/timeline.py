"""What a feature set measures in a recording, half second by half second.

Every value is a mean over its half second, so the mean over any span (a clip, a window,
a segment) follows without going back to the audio.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

STEP_S = 0.5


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

    def means(self, spans: np.ndarray) -> dict[str, np.ndarray]:
        """Mean of each value over each (start_s, end_s) row, shaped (spans, ...).

        Spans snap to whole steps and are cut to the recording. Silence is left out, and a
        span that holds nothing else gives zeros.
        """
        steps = len(self.weight)
        start = np.clip(np.rint(spans[:, 0] / STEP_S).astype(int), 0, steps - 1)
        end = np.clip(np.rint(spans[:, 1] / STEP_S).astype(int), start + 1, steps)
        if len(spans) == 1:
            inside = slice(start[0], end[0])
            sums = (self.weight[inside].astype(float) @ self._table[inside])[None]
        else:
            sums = self._running_sums[end] - self._running_sums[start]
        table = sums[:, 1:] / np.maximum(sums[:, :1], 1e-9)
        edges = np.cumsum([value[0].size for value in self.values.values()])
        return {
            name: table[:, stop - value[0].size : stop].reshape(len(spans), *value.shape[1:])
            for (name, value), stop in zip(self.values.items(), edges, strict=True)
        }

    @cached_property
    def _table(self) -> np.ndarray:
        """All values side by side, after a column of ones that adds up to the weight."""
        columns = [value.reshape(len(value), -1) for value in self.values.values()]
        return np.hstack([np.ones((len(self.weight), 1), np.float32), *columns])

    @cached_property
    def _running_sums(self) -> np.ndarray:
        sums = np.zeros((len(self.weight) + 1, self._table.shape[1]))
        np.multiply(self._table, self.weight[:, None], out=sums[1:], dtype=float)
        return np.cumsum(sums, axis=0, out=sums)
