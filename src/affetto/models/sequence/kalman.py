"""Emotion as the hidden state of a linear dynamical system (Schmidt and Kim 2010)."""

import numpy as np
from pydantic import PositiveFloat

from affetto.models.sequence.base import SequenceModel, State, Training, nest, part
from affetto.models.sequence.linear import LinearRegression
from affetto.models.sequence.moments import on_line
from affetto.models.sequence.songs import Songs

_TINY = 1e-12


class KalmanFilter(SequenceModel):
    """A regression's estimates are noisy readings of an emotion that changes slowly."""

    penalty: PositiveFloat = 1.0
    backward: bool = True
    """Add the Rauch-Tung-Striebel pass, so that later readings count too."""

    def learn(self, songs: Songs, training: Training) -> State:
        regression = LinearRegression(penalty=self.penalty)
        # Readings of the songs that the regression was fitted to would look too accurate.
        readings = np.concatenate(regression.held_out(songs, training, folds=3))
        values = np.concatenate(songs.curves)
        mean, variance = np.nanmean(values), np.nanvar(values) + _TINY
        changes = np.concatenate([np.diff(curve) for curve in songs.curves])
        changes = changes[np.isfinite(changes)]
        change = np.square(changes).mean() if len(changes) else variance
        return nest("reading", regression.learn(songs, training)) | {
            "mean": np.array(mean),
            "variance": np.array(variance),
            "persistence": np.clip(1 - change / (2 * variance), 0, 1 - 1e-6),
            "noise": np.array(np.nanmean(np.square(readings - values)) + _TINY),
        }

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        return state["mean"] + track_state(
            on_line(part(state, "reading"), features) - state["mean"],
            persistence=float(state["persistence"]),
            variance=float(state["variance"]),
            noise=float(state["noise"]),
            backward=self.backward,
        )


def track_state(
    readings: np.ndarray, *, persistence: float, variance: float, noise: float, backward: bool
) -> np.ndarray:
    """Posterior means of a stationary AR(1) state of mean 0, read with variance `noise`."""
    drift = variance * (1 - persistence**2)
    means, doubts = [], []
    mean, doubt = 0.0, variance
    for reading in readings.tolist():
        gain = doubt / (doubt + noise)
        means.append(mean + gain * (reading - mean))
        doubts.append((1 - gain) * doubt)
        mean, doubt = persistence * means[-1], persistence**2 * doubts[-1] + drift
    if backward:
        for step in reversed(range(len(means) - 1)):
            gain = persistence * doubts[step] / (persistence**2 * doubts[step] + drift)
            means[step] += gain * (means[step + 1] - persistence * means[step])
    return np.array(means)
