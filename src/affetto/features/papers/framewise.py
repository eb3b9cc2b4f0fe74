"""Feature sets made of frame-level descriptors, described by mean and standard deviation."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from affetto.audio.decode import Source, stream
from affetto.errors import AudioError, SettingsError
from affetto.features.base import Features, FeatureSet
from affetto.features.timeline import STEP_S, Timeline

SILENCE_RMS = 1e-4
"""A stretch under -80 dB of full scale is silence."""

_CELLS_PER_STEP = 20
# Shorter pieces are padded, so that every library gets at least one whole window.
_SHORTEST_PIECE_S = 1.0


@dataclass(frozen=True)
class Frames:
    """Descriptors by name, each shaped (frames,) or (frames, n), centred on `times` in seconds."""

    times: np.ndarray
    values: dict[str, np.ndarray]


class FramewiseSet(FeatureSet):
    """Keeps the mean and the mean square of each descriptor for every half second.

    A recording is measured piece by piece, so memory does not grow with its samples.
    """

    families: tuple[str, ...] | None = Field(default=None, min_length=1, exclude=True)
    """Give only these families. All are measured, so every choice shares one cache entry."""

    @property
    @abstractmethod
    def rate(self) -> int:
        """The sample rate in Hz that `frames` expects."""

    @property
    def piece_s(self) -> float:
        """The longest piece that `frames` gets, a whole number of steps."""
        return 120.0

    @abstractmethod
    def frames(self, samples: np.ndarray) -> list[Frames]:
        """The descriptors of one mono piece, grouped by their frame rate."""

    def measure(self, source: Source) -> Timeline:
        pooled: list[dict[str, np.ndarray]] = []
        weights = []
        length = 0
        for piece in _pieces(source, rate=self.rate, size=round(self.piece_s * self.rate)):
            length += len(piece)
            sounding = _sounding(piece, rate=self.rate)
            weights.append(sounding.reshape(-1, _CELLS_PER_STEP).mean(axis=1, dtype=np.float32))
            if pooled and len(piece) < self.rate * STEP_S / 2:
                # A leftover this short is not worth a run: it continues the step before it.
                pooled.append({name: value[-1:] for name, value in pooled[-1].items()})
                continue
            padding = max(0, round(_SHORTEST_PIECE_S * self.rate) - len(piece))
            groups = self.frames(np.pad(piece, (0, padding)))
            pooled.append({k: v for group in groups for k, v in _pool(group, sounding).items()})
        if not any(weight.any() for weight in weights):
            raise AudioError("it is silent")
        values = {name: np.concatenate([piece[name] for piece in pooled]) for name in pooled[0]}
        for name, value in values.items():
            if not np.isfinite(value).all():
                raise AudioError(f"its {name} is not a finite number")
        return Timeline(values, np.concatenate(weights), length / self.rate)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        features: Features = {}
        for name, value in timeline.means(spans).items():
            mean, square = value[:, 0], value[:, 1]
            features |= self.summarise(name, mean, np.sqrt(np.maximum(square - mean**2, 0)))
        if self.families is None:
            return features
        family = {name: name.partition(".")[0] for name in features}
        if unknown := set(self.families) - set(family.values()):
            raise SettingsError(
                f"families: {type(self).__name__} has no {min(unknown)!r}; "
                f"it has {', '.join(dict.fromkeys(family.values()))}"
            )
        return {name: value for name, value in features.items() if family[name] in self.families}

    def summarise(self, name: str, mean: np.ndarray, deviation: np.ndarray) -> Features:
        """The features of one descriptor, from its moments shaped (spans,) or (spans, n)."""
        return columns(f"{name}_mean", mean) | columns(f"{name}_std", deviation)


def columns(name: str, values: np.ndarray) -> Features:
    """One feature for values shaped (spans,), and numbered ones for (spans, n)."""
    if values.ndim == 1:
        return {name: values}
    return {f"{name}_{index}": column for index, column in enumerate(values.T)}


def _pieces(source: Source, *, rate: int, size: int) -> Iterator[np.ndarray]:
    held: list[np.ndarray] = []
    count = 0
    for block in stream(source, rate=rate):
        held.append(block)
        count += len(block)
        while count >= size:
            joined = np.concatenate(held)
            yield joined[:size]
            held, count = [joined[size:]], count - size
    if count:
        yield np.concatenate(held)


def _sounding(piece: np.ndarray, *, rate: int) -> np.ndarray:
    """Whether each 25 ms cell holds sound, padded to whole steps."""
    cell = rate * STEP_S / _CELLS_PER_STEP
    starts = np.arange(0, len(piece), cell).astype(int)
    sounding = np.add.reduceat(piece**2, starts) > cell * SILENCE_RMS**2
    return np.pad(sounding, (0, -len(sounding) % _CELLS_PER_STEP))


def _pool(frames: Frames, sounding: np.ndarray) -> dict[str, np.ndarray]:
    """Mean and mean square of the sounding frames of each step, shaped (steps, 2, ...).

    A step without such a frame, as between two beats, takes the nearest frame.
    """
    from scipy.sparse import csr_array

    steps = len(sounding) // _CELLS_PER_STEP
    # The small offset keeps a frame that lies on an edge from being rounded into the cell before.
    cells = (frames.times * _CELLS_PER_STEP / STEP_S + 1e-6).astype(int)
    used = np.flatnonzero(np.append(sounding, False)[np.minimum(cells, len(sounding))])
    rows = cells[used] // _CELLS_PER_STEP
    empty = np.setdiff1d(np.arange(steps), rows)
    nearest = np.abs(frames.times - (empty[:, None] + 0.5) * STEP_S).argmin(axis=1)
    rows, used = np.append(rows, empty), np.append(used, nearest)
    shares = 1 / np.bincount(rows)[rows]
    average = csr_array((shares, (rows, used)), shape=(steps, len(frames.times)))
    return {
        name: np.stack([average @ value, average @ np.square(value, dtype=float)], 1, dtype="f4")
        for name, value in frames.values.items()
    }
