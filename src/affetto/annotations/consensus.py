"""A consensus curve that keeps every song and every rater.

A rater's curve is a level plus a shape. `levels.fit_levels` combines the levels. The shapes are
moved back by their rater's lag, brought to a common size, and weighted by how well the curve, and
its rater on all songs, agree with the others. The result has the average rater's size and lag.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from affetto.annotations import masked
from affetto.annotations.agreement import cronbach_alpha
from affetto.annotations.averaging import standard_error
from affetto.annotations.levels import fit_levels
from affetto.annotations.masked import ratio
from affetto.annotations.panel import Panel, joined

_MAX_LAG_S = 3
_LAG_COST = 0.08  # The correlation, summed over songs, that a lag must gain per second squared.
_PRIOR_SONGS = 10  # How many songs the assumption of an average rater is worth.
_LEAST_TRUST = 0.1  # Of the average rater's.
_SMALL_MOVE = 0.25  # Of the usual size of a shape. Smaller ones are not magnified much further.
_AGREEMENT_GAIN = 1.5
_SMOOTHING_S = 2.0


@dataclass(frozen=True)
class Consensus:
    """values, errors: a (tracks, times) array per stack of the panel.

    raters: `rater, tracks, bias, scale, noise` (of levels), `lag_s` (behind the average rater) and
        `reliability` (the mean correlation of the rater's curves with the others' consensus).
    """

    values: list[np.ndarray]
    errors: list[np.ndarray]
    raters: pd.DataFrame


def fit_consensus(panel: Panel) -> Consensus:
    """Estimate the raters and the curves from a panel in which some track has two raters."""
    stacks, raters = panel.stacks, len(panel.raters)
    rater = joined(stack.raters for stack in stacks)
    track = joined(np.repeat(stack.tracks, stack.raters.shape[1]) for stack in stacks)
    offsets = [_offsets(stack.values) for stack in stacks]
    levels = fit_levels(joined(offsets), track, rater, tracks=len(panel.tracks), raters=raters)
    shapes = [s.values - offset[..., None] for s, offset in zip(stacks, offsets, strict=True)]
    present = joined(~np.isnan(offset) for offset in offsets)
    songs = np.bincount(rater, present, raters)

    sizes = [np.sqrt(masked.mean(shape**2)) for shape in shapes]
    small = max(_SMALL_MOVE * masked.mean(joined(sizes)), 1e-6)
    weights = [masked.filled(1 / (size + small)) for size in sizes]
    lag = _lags(panel, shapes, weights, rater)
    shapes = [_advanced(shape, lag[s.raters]) for s, shape in zip(stacks, shapes, strict=True)]

    agreement = [
        masked.correlation(shape, _others(shape, weight))
        for shape, weight in zip(shapes, weights, strict=True)
    ]
    total = np.bincount(rater, joined(agreement), raters)
    usual = max(total.sum() / songs.sum(), 0.01)
    trust = np.maximum((total / usual + _PRIOR_SONGS) / (songs + _PRIOR_SONGS), _LEAST_TRUST)
    blends = [
        _blend(shape, weight * trust[stack.raters] * np.exp(_AGREEMENT_GAIN * r), panel.rate_hz)
        for stack, shape, weight, r in zip(stacks, shapes, weights, agreement, strict=True)
    ]
    pooled = masked.filled(masked.mean(joined(variance for _, variance, _ in blends)))
    values, errors = [], []
    for stack, (shape, variance, effective) in zip(stacks, blends, strict=True):
        values.append(levels.level[stack.tracks, None] + shape)
        shape_error = standard_error(variance, effective, pooled)
        errors.append(np.hypot(levels.error[stack.tracks, None], shape_error))
    table = {
        "rater": panel.raters,
        "tracks": songs.astype(int),
        "bias": levels.bias,
        "scale": levels.scale,
        "noise": levels.noise,
        "lag_s": lag / panel.rate_hz,
        "reliability": ratio(total, songs),
    }
    return Consensus(values, errors, pd.DataFrame(table)[songs > 0])


def _offsets(values: np.ndarray) -> np.ndarray:
    """Each curve's level, allowing for the part of the song that it covers."""
    offsets = masked.mean(values)
    if np.isnan(values[~np.isnan(offsets)]).any():
        for _ in range(5):
            shape = masked.centred(masked.mean(values - offsets[..., None], -2))
            offsets = masked.mean(values - shape[:, None])
    return offsets


def _others(shapes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each curve, the weighted sum of its song's other curves."""
    weighted = masked.filled(shapes) * weights[..., None]
    return weighted.sum(-2, keepdims=True) - weighted


def _lags(
    panel: Panel, shapes: list[np.ndarray], weights: list[np.ndarray], rater: np.ndarray
) -> np.ndarray:
    """Per rater, the lag in samples at which their curves best match the others'."""
    reach = _MAX_LAG_S * panel.rate_hz
    lags = np.arange(-reach, reach + 1)
    matches = []
    for shape, weight in zip(shapes, weights, strict=True):
        others = masked.centred(_others(shape, weight))
        padded = np.pad(masked.filled(shape), [(0, 0), (0, 0), (reach, reach)], mode="edge")
        moved = np.lib.stride_tricks.sliding_window_view(padded, shape.shape[-1], axis=-1)
        power = np.vecdot(moved, moved) - moved.sum(-1) ** 2 / shape.shape[-1]
        norm = np.sqrt(np.maximum(power, 0) * np.vecdot(others, others)[..., None])
        match = ratio(np.vecdot(moved, others[..., None, :]), norm * (power > 1e-9), 0.0)
        matches.append(match.reshape(-1, len(lags)))
    match = np.concatenate(matches)
    gain = np.stack([np.bincount(rater, column, len(panel.raters)) for column in match.T], axis=1)
    return lags[np.argmax(gain - _LAG_COST * (lags / panel.rate_hz) ** 2, axis=1)]


def _advanced(shapes: np.ndarray, lag: np.ndarray) -> np.ndarray:
    """Each curve `lag` samples earlier, over the times that it covered before."""
    times = shapes.shape[-1]
    moved = np.take_along_axis(shapes, (np.arange(times) + lag[..., None]).clip(0, times - 1), -1)
    return np.where(np.isnan(moved + shapes), shapes, moved)


def _blend(
    shapes: np.ndarray, weights: np.ndarray, rate_hz: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weighted shape, the raters' variance around it, and their effective number."""
    known = masked.filled(shapes)
    weight = weights[..., None] * ~np.isnan(shapes)
    share = ratio(weight, weight.sum(-2, keepdims=True), 0.0)
    blend = (share * known).sum(-2)
    concentration = np.square(share).sum(-2)
    scatter = (np.square(share * (known - blend[:, None]))).sum(-2)
    variance = ratio(scatter, concentration * (1 - concentration))
    rated = concentration > 0
    # Fast wiggles are kept as far as the raters agree.
    sigma = _SMOOTHING_S * rate_hz
    smooth = ratio(gaussian_filter1d(blend, sigma), gaussian_filter1d(1.0 * rated, sigma), 0.0)
    reliability = masked.filled(cronbach_alpha(shapes)).clip(0, 1)[:, None]
    blend = (reliability * blend + (1 - reliability) * smooth) * rated
    plain = masked.filled(masked.mean(shapes, -2))
    size = ratio(np.vecdot(plain, blend), np.vecdot(blend, blend), 0.0).clip(0, 2)[:, None]
    return np.where(rated, size * blend, np.nan), size**2 * variance, ratio(1, concentration, 0.0)
