"""Raters' curves on a regular grid, stacked so that one array operation serves many tracks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError

ORIENTATION_S = 15.0
"""From when on the thesis trusts a curve."""

MAX_TIME_S = 4 * 3600
_STACK_CELLS = 100_000  # Small enough for the processor's cache.
_GAP_STEPS = 3


@dataclass(frozen=True)
class Stack:
    """Tracks that have the same number of raters and the same times.

    tracks: (tracks,) and raters: (tracks, raters) are positions in the panel's indexes.
    time_s: (times,). values: (tracks, raters, times), NaN where there is no rating.
    """

    tracks: np.ndarray
    raters: np.ndarray
    time_s: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Panel:
    """Every rater's curve on one scale."""

    tracks: pd.Index
    raters: pd.Index
    rate_hz: int
    stacks: list[Stack]

    @property
    def has_several_raters(self) -> bool:
        """Whether any two raters can be compared."""
        return any((masked.count(stack.values, -2) > 1).any() for stack in self.stacks)

    def with_values(self, change: Callable[[Stack], np.ndarray]) -> "Panel":
        return replace(self, stacks=[replace(stack, values=change(stack)) for stack in self.stacks])

    def since(self, start_s: float) -> "Panel":
        """The times from `start_s` on. Tracks that end before it are left out."""
        stacks = []
        for stack in self.stacks:
            first = np.searchsorted(stack.time_s, start_s)
            if first < len(stack.time_s):
                time_s, values = stack.time_s[first:], stack.values[..., first:]
                stacks.append(replace(stack, time_s=time_s, values=values))
        return replace(self, stacks=stacks)

    def per_track(self, statistic: Callable[[np.ndarray], np.ndarray]) -> pd.Series:
        """Apply a function from (tracks, raters, times) to (tracks,), and index it by track."""
        positions = joined(stack.tracks for stack in self.stacks).astype(int)
        values = joined(statistic(stack.values) for stack in self.stacks)
        return pd.Series(values, self.tracks[positions]).iloc[np.argsort(positions)]

    def per_time(self, columns: dict[str, list[np.ndarray]]) -> pd.DataFrame:
        """A long table from one (tracks, times) array per stack. `track` is a position."""
        track = joined(np.repeat(stack.tracks, len(stack.time_s)) for stack in self.stacks)
        time_s = joined(np.tile(stack.time_s, len(stack.tracks)) for stack in self.stacks)
        values = {name: joined(arrays) for name, arrays in columns.items()}
        return pd.DataFrame({"track": track.astype(int), "time_s": time_s, **values})

    def track(self, name: str) -> Stack:
        """One track, as a stack of one."""
        position = self.tracks.get_loc(name)
        stack = next(stack for stack in self.stacks if position in stack.tracks)
        row = stack.tracks == position
        return Stack(stack.tracks[row], stack.raters[row], stack.time_s, stack.values[row])


def joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    """The arrays end to end, flat."""
    return np.concatenate([array.ravel() for array in arrays] or [np.empty(0)])


def resample(corpus: Corpus, *, rate_hz: int = 2, max_gap_s: float = 10.0) -> dict[str, Panel]:
    """A panel per curve scale, by linear interpolation at the multiples of `1 / rate_hz`.

    Rows of one rater at one time are averaged. A curve is not extended beyond its ends, nor
    across a gap of over `max_gap_s` that is also three times that curve's mean step.
    """
    if corpus.curves is None:
        return {}
    curves = corpus.curves
    time_s = curves["time_s"].to_numpy(float)
    if not ((time_s >= 0) & (time_s <= MAX_TIME_S)).all():
        raise DataError(
            f"{corpus.name}: time_s in the curves runs from {time_s.min():g} to {time_s.max():g}; "
            f"it must be seconds from the start of the track, at most {MAX_TIME_S}"
        )
    track, tracks = pd.factorize(curves["track"])
    rater, raters = pd.factorize(curves["rater"], use_na_sentinel=False)
    curve, pairs = pd.factorize(track * len(raters) + rater, sort=True)
    # With the curves laid end to end on one clock, one interpolation resamples them all.
    span = 2 * MAX_TIME_S
    clock = curve * span + time_s
    order = np.argsort(clock, kind="stable")
    panels = {}
    for scale in corpus.curve_scales:
        values = curves[scale].to_numpy(float)
        rows = order[~np.isnan(values[order])]
        if not len(rows):
            raise DataError(f"{corpus.name}: the curves have no value for {scale}")
        present, first, length, flat = _interpolate(
            *_merge_repeats(clock[rows], values[rows]), span, rate_hz, max_gap_s
        )
        owners = np.divmod(pairs[present], len(raters))
        stacks = _stack(owners[0], owners[1], first, length, flat, rate_hz)
        panels[scale] = Panel(pd.Index(tracks, name="track"), pd.Index(raters), rate_hz, stacks)
    return panels


def _merge_repeats(clock: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.flatnonzero(np.diff(clock, prepend=-1))
    return clock[starts], np.add.reduceat(values, starts) / np.diff(starts, append=len(clock))


def _interpolate(
    clock: np.ndarray, values: np.ndarray, span: int, rate_hz: int, max_gap_s: float
) -> tuple[np.ndarray, ...]:
    """Each curve's number, first grid step and length, and all their values end to end."""
    number = clock.astype(int) // span
    starts = np.flatnonzero(np.diff(number, prepend=-1))
    samples = np.diff(starts, append=len(clock))
    begin, end = clock[starts], clock[starts + samples - 1]
    first = np.rint(begin * rate_hz).astype(int)
    length = np.rint(end * rate_hz).astype(int) - first + 1
    grid = _ranges(first, length) / rate_hz
    grid = grid.clip(np.repeat(begin, length), np.repeat(end, length))
    flat = np.interp(grid, clock, values)

    longest = np.maximum(max_gap_s, _GAP_STEPS * (end - begin) / np.maximum(samples - 1, 1))
    gaps = np.flatnonzero(np.diff(clock) > np.repeat(longest, samples)[1:])
    margin = 0.5 / rate_hz
    opens = np.searchsorted(grid, clock[gaps] + margin, side="right")
    closes = np.searchsorted(grid, clock[gaps + 1] - margin)
    flat[_ranges(opens, np.maximum(closes - opens, 0))] = np.nan
    return number[starts], first - number[starts] * span * rate_hz, length, flat


def _ranges(first: np.ndarray, length: np.ndarray) -> np.ndarray:
    """`arange(first, first + length)` for each pair, end to end."""
    return np.arange(length.sum()) + np.repeat(first - (length.cumsum() - length), length)


def _stack(
    track: np.ndarray,
    rater: np.ndarray,
    first: np.ndarray,
    length: np.ndarray,
    flat: np.ndarray,
    rate_hz: int,
) -> list[Stack]:
    offset = length.cumsum() - length
    starts = np.flatnonzero(np.diff(track, prepend=-1))
    shapes = pd.DataFrame(
        {
            "raters": np.diff(starts, append=len(track)),
            "begin": np.minimum.reduceat(first, starts),
            "end": np.maximum.reduceat(first + length, starts),
        }
    )
    stacks = []
    for (raters, begin, end), alike in shapes.groupby(list(shapes)).indices.items():
        size = max(1, _STACK_CELLS // (raters * (end - begin)))
        for part in np.split(alike, range(size, len(alike), size)):
            members = starts[part, None] + np.arange(raters)
            steps = np.arange(begin, end) - first[members, None]
            inside = (steps >= 0) & (steps < length[members, None])
            values = np.where(inside, flat.take(offset[members, None] + steps, mode="clip"), np.nan)
            time_s = np.arange(begin, end) / rate_hz
            stacks.append(Stack(track[starts[part]], rater[members], time_s, values))
    return stacks
