"""What the network hears at each beat: how the music around it changes and repeats.

Every input compares a song with itself, in timbre, rhythm, harmony or melody. None says what
the song sounds like, so that what is learnt on one kind of recording carries over to others.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from affetto.segmentation.network import Song

PARTS = 4
_WIDTHS = (1, 2, 4, 8, 16, 32)
_LAGS = np.array([1, 2, 4, 8, 16, 32])
_REACH = 32
_FLOOR_DB = -50
# A beat whose best matches are no better than this counts as hardly repeated.
_WEAK_LIKENESS, _SHARPNESS = 0.3, 12


@dataclass(frozen=True)
class Beats:
    """`bands` is (4 per beat, 20) in dB. `notes` is (2 per beat, 88), in roots of amplitude."""

    bands: np.ndarray
    notes: np.ndarray

    @classmethod
    def between(cls, edges: np.ndarray, levels: np.ndarray, pitch: np.ndarray) -> "Beats":
        """`edges` are frames of `levels`, which is (frames, 40). `pitch` has fewer frames."""
        count = len(edges) - 1
        cuts = np.interp(np.arange(PARTS * count + 1) / PARTS, np.arange(count + 1), edges)
        bands = _means(np.maximum(levels, _FLOOR_DB) @ _merging(40, 2), cuts - 1)
        return cls(bands, _means(np.sqrt(pitch), cuts[::2] * len(pitch) / len(levels)))

    @property
    def count(self) -> int:
        return len(self.bands) // PARTS


def describe_beats(beats: Beats) -> Song:
    """The inputs, mostly standardised over the song, and which beats repeat which."""
    count, parts, notes = beats.count, beats.bands, beats.notes
    spectrum = parts.reshape(count, PARTS, -1).mean(axis=1)
    rises = np.maximum(np.diff(parts, axis=0, prepend=parts[:1]), 0) @ _merging(20, 2)
    chroma = notes @ np.eye(12, dtype=np.float32)[np.arange(notes.shape[1]) % 12]
    views = [  # Timbre, rhythm, harmony, melody, bass.
        _unit(spectrum, floor=1.0),
        _unit(rises.reshape(count, -1), floor=1.0),
        _unit(chroma.reshape(count, -1), floor=0.05),
        _unit(notes[:, 24:].reshape(count, -1), floor=0.02),
        _unit(notes[:, :24].reshape(count, -1), floor=0.02),
    ]
    matrices = [view @ view.T for view in views]
    overall = sum(matrices[1:], start=matrices[0]) / len(matrices)
    columns = [_levels(spectrum, parts)]
    contrasts = [_contrasts(view) for view in views]
    columns += [*contrasts, *map(_neighbours, matrices)]
    for matrix in (overall, matrices[2], matrices[3]):
        columns += [_repetitions(matrix, width) for width in (4, 16)]
    columns.append(_neighbours(overall))
    inputs = np.column_stack(columns)
    inputs = (inputs - inputs.mean(axis=0)) / (inputs.std(axis=0) + 0.02)
    position = np.arange(count)[:, None]
    ends = np.exp(-np.hstack([position / [4, 16], position[::-1] / [4, 16]]))
    # Standardising hides how large a change is, so some contrasts are also given as they are.
    sizes = [3 * contrast[:, 3:5] - 1 for contrast in contrasts]
    inputs = np.hstack([inputs.clip(-6, 6), ends, *sizes], dtype=np.float32)
    return Song(inputs, _repeats(overall))


def _merging(bands: int, size: int) -> np.ndarray:
    return np.repeat(np.eye(bands // size, dtype=np.float32), size, axis=0) / size


def _means(frames: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The mean between each two cuts, which may fall inside a frame."""
    mean = frames[::16].mean(axis=0)
    centred = frames - mean
    sums = np.cumsum(centred, axis=0)
    index = np.clip(cuts.astype(int), 0, len(frames) - 1)
    at_cuts = sums[index] - centred[index] * (index + 1 - cuts).astype(np.float32)[:, None]
    return mean + np.diff(at_cuts, axis=0) / np.diff(cuts).astype(np.float32)[:, None]


def _unit(rows: np.ndarray, *, floor: float) -> np.ndarray:
    """Rows of about unit length. Differences well below `floor` are not blown up."""
    centred = rows - rows.mean(axis=0)
    scaled = centred / (centred.std(axis=0) + floor)
    return scaled / np.sqrt((scaled**2).sum(axis=1, keepdims=True) + 0.02 * rows.shape[1])


def _shifts(rows: np.ndarray, widths: Iterable[int]) -> Iterator[np.ndarray]:
    """For each width, the mean of that many rows from each beat on, less the mean before it."""
    sums = np.cumsum(np.pad(rows, [(_REACH + 1, _REACH), (0, 0)], "symmetric"), axis=0)
    twice = 2 * sums[_REACH:][: len(rows)]
    for width in widths:
        shift = sums[_REACH + width :][: len(rows)] + sums[_REACH - width :][: len(rows)]
        shift -= twice
        shift *= 1 / width
        yield shift


def _contrasts(view: np.ndarray) -> np.ndarray:
    """Foote's novelty at several scales, which needs only the two sides' means."""
    return np.sqrt([np.vecdot(shift, shift) for shift in _shifts(view, _WIDTHS)]).T


def _levels(spectrum: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """How each register's level moves: sections often start with a rise, after a break."""
    registers = spectrum @ _merging(20, 4) / 10
    within = parts.mean(axis=1).reshape(-1, PARTS) / 10
    return np.hstack(
        [*_shifts(registers, (1, 4, 16)), registers, within - within.mean(axis=1, keepdims=True)]
    )


def _neighbours(matrix: np.ndarray) -> np.ndarray:
    """Each beat's likeness to those a bar or a phrase away, and to the best nearby."""
    count = len(matrix)
    # In rows that are one cell longer, each diagonal becomes a column.
    padded = np.zeros((count + 1, count + 2 * _REACH), np.float32)
    padded[:count, _REACH:-_REACH] = matrix
    band = sliding_window_view(padded.ravel(), 2 * _REACH + 1)[:: padded.shape[1] + 1][
        :count
    ].T.copy()
    past, future = band[: _REACH - 3], band[_REACH + 4 :]
    picked = band[_REACH - _LAGS], band[_REACH + _LAGS[2:]]
    return np.vstack([*picked, past.max(axis=0), future.max(axis=0)]).T


def _diagonal_sums(matrix: np.ndarray, width: int) -> np.ndarray:
    """Sums of `width` cells, a power of 2, down each diagonal. Each side shrinks by width - 1."""
    for power in range(width.bit_length() - 1):
        step = 1 << power
        matrix = matrix[:-step, :-step] + matrix[step:, step:]
    return matrix


def _repetitions(matrix: np.ndarray, width: int) -> np.ndarray:
    """Whether stretches of `width` beats that repeat elsewhere start or end at each beat."""
    count = len(matrix)
    runs = _diagonal_sums(np.pad(matrix * _far(count, 4), width), width)
    runs *= np.float32(1 / width)
    later, earlier = (slice(width, width + count),) * 2, (slice(count),) * 2
    after, before = runs[later], runs[earlier]
    best_after, best_before = ((np.arange(count), it.argmax(axis=1)) for it in (after, before))
    # The fourth power leaves little but the true repetitions.
    strong = np.maximum(runs, 0)
    strong *= strong
    strong *= strong
    step = strong[later] - strong[earlier]
    return np.column_stack(
        [
            *(after[best_after], after[best_after] - before[best_after]),
            *(before[best_before], before[best_before] - after[best_before]),
            *(step.max(axis=1), step.min(axis=1), np.sqrt(np.vecdot(step, step))),
        ]
    )


def _far(count: int, least: int) -> np.ndarray:
    """1 where two beats are at least `least` apart."""
    line = (np.abs(np.arange(1 - count, count)) >= least).astype(np.float32)
    return sliding_window_view(line, count)[::-1]


def _repeats(matrix: np.ndarray) -> np.ndarray:
    """For each beat, weights on the beats whose surroundings are most like its own."""
    count = len(matrix)
    runs = _diagonal_sums(np.pad(matrix, 8), 16)
    weights = np.exp(runs[:count, :count] * np.float32(_SHARPNESS / 16)) * _far(count, 12)
    return weights / (
        weights.sum(axis=1, keepdims=True) + np.float32(np.exp(_SHARPNESS * _WEAK_LIKENESS))
    )
