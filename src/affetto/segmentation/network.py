"""A small residual network that runs once over all the beats of a song, in NumPy alone.

Most blocks are dilated convolutions. The others let each beat see the beats that repeat it, so
that what shows at one chorus helps at the next. It is written out, gradients included, so that
neither training nor serving needs torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from affetto.segmentation.detector import Weights

REPEATS = 0
"""In a list of dilations, stands for a block that looks at repetitions."""


@dataclass(frozen=True)
class Song:
    """`inputs` is (beats, inputs). `repeats` is (beats, beats), with rows that sum to 1 at most."""

    inputs: np.ndarray
    repeats: np.ndarray


def initial_weights(
    inputs: int, channels: int, dilations: Sequence[int], random: np.random.Generator
) -> Weights:
    """Each layer is one matrix, whose last row is its bias."""
    shapes = {"first": (inputs, channels), "last": (channels, 1)}
    shapes |= {f"block{i}": ((3 if d else 2) * channels, channels) for i, d in enumerate(dilations)}
    weights = {
        name: random.normal(0, 0.5 / np.sqrt(rows), (rows + 1, columns)).astype(np.float32)
        for name, (rows, columns) in shapes.items()
    }
    weights["last"][-1] = -3  # Few beats are boundaries.
    return weights


def _dense(rows: np.ndarray, layer: np.ndarray) -> np.ndarray:
    return rows @ layer[:-1] + layer[-1]


def _gather(hidden: np.ndarray, dilation: int, repeats: np.ndarray) -> np.ndarray:
    if dilation == REPEATS:
        return np.hstack([hidden, repeats @ hidden])
    gathered = np.zeros((len(hidden), 3, hidden.shape[1]), hidden.dtype)
    gathered[:, 0] = hidden
    gathered[dilation:, 1] = hidden[:-dilation]
    gathered[:-dilation, 2] = hidden[dilation:]
    return gathered.reshape(len(hidden), -1)


def _scatter(slopes: np.ndarray, dilation: int, repeats: np.ndarray) -> np.ndarray:
    """The transpose of `_gather`."""
    parts = slopes.reshape(len(slopes), 3 if dilation else 2, -1)
    if dilation == REPEATS:
        return parts[:, 0] + repeats.T @ parts[:, 1]
    total = parts[:, 0].copy()
    total[:-dilation] += parts[dilation:, 1]
    total[dilation:] += parts[:-dilation, 2]
    return total


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def predict(weights: Weights, dilations: Sequence[int], song: Song) -> np.ndarray:
    """The chance that a section starts at each beat."""
    hidden = _dense(song.inputs, weights["first"])
    for number, dilation in enumerate(dilations):
        gathered = _gather(hidden, dilation, song.repeats)
        hidden += np.maximum(_dense(gathered, weights[f"block{number}"]), 0)
    return _sigmoid(_dense(hidden, weights["last"]))[:, 0]


def gradients(
    weights: Weights, dilations: Sequence[int], song: Song, targets: np.ndarray, masks: np.ndarray
) -> Weights:
    """Of the summed cross-entropy. `masks`, shaped (blocks, beats, channels), is the dropout."""
    hidden = _dense(song.inputs, weights["first"])
    tape = []
    for number, dilation in enumerate(dilations):
        gathered = _gather(hidden, dilation, song.repeats)
        summed = _dense(gathered, weights[f"block{number}"])
        gate = (summed > 0) * masks[number]
        hidden += summed * gate
        tape.append((f"block{number}", dilation, gathered, gate))
    errors = _sigmoid(_dense(hidden, weights["last"])) - targets[:, None]
    found = {"last": _layer_gradient(hidden, errors)}
    slopes = errors * weights["last"][:-1].T
    for name, dilation, gathered, gate in reversed(tape):
        gated = slopes * gate
        found[name] = _layer_gradient(gathered, gated)
        slopes += _scatter(gated @ weights[name][:-1].T, dilation, song.repeats)
    return found | {"first": _layer_gradient(song.inputs, slopes)}


def _layer_gradient(rows: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return np.vstack([rows.T @ slopes, np.ones(len(slopes), slopes.dtype) @ slopes])


def train(
    songs: Sequence[tuple[Song, np.ndarray]],
    dilations: Sequence[int],
    *,
    channels: int,
    steps: int,
    learning_rate: float,
    weight_decay: float,
    dropout: float,
    random: np.random.Generator,
) -> Weights:
    """AdamW on one song and its targets at a time, with a rate that falls to zero."""
    weights = initial_weights(songs[0][0].inputs.shape[1], channels, dilations, random)
    means = {name: np.zeros_like(layer) for name, layer in weights.items()}
    squares = {name: np.zeros_like(layer) for name, layer in weights.items()}
    order = np.concatenate([random.permutation(len(songs)) for _ in range(steps // len(songs) + 1)])
    # Drawing fresh masks would take longer than the rest of a step, so one stock is cut up.
    stock_shape = (len(dilations), 8 * max(len(targets) for _, targets in songs), channels)
    stock = (random.random(stock_shape) >= dropout) / np.float32(1 - dropout)
    for step, chosen in enumerate(order[:steps], start=1):
        song, targets = songs[chosen]
        start = random.integers(stock.shape[1] - len(targets))
        masks = stock[:, start : start + len(targets)]
        kept = (random.random(song.inputs.shape[1]) >= dropout) / np.float32(1 - dropout)
        found = gradients(
            weights, dilations, Song(song.inputs * kept, song.repeats), targets, masks
        )
        rate = learning_rate * min(step / 50, 1) * (1 - step / (steps + 1))
        for name, layer in weights.items():
            means[name] += 0.1 * (found[name] - means[name])
            squares[name] += 0.01 * (found[name] ** 2 - squares[name])
            layer[:-1] *= 1 - rate * weight_decay
            layer -= rate * means[name] / (np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-6)
    return weights
