"""A generalised additive model of a song's curves, with time as its one term (thesis 4.4.1).

The smooth is a natural cubic regression spline with 20 knots, penalised by its squared second
derivative, and generalised cross-validation picks the penalty. Songs with the same times share
one decomposition, after which each penalty costs a few multiplications.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from affetto.annotations import masked
from affetto.annotations.agreement import complete

KNOTS = 20
_PENALTIES = np.logspace(-10, 4, 57)
_MIN_TIMES = 4


def fit_gam(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (songs, raters, times): the smooth (songs, times) and its adjusted R² (songs,).

    Each curve is first moved to its song's mean (Eq. 4.1), and the gaps are handled as
    `agreement.complete` does. The result is NaN for under two raters or four times.
    """
    table, raters, items = complete(values)
    deviations = masked.centred(table)
    mean, total = masked.mean(deviations, -2), np.nansum(deviations**2, (-2, -1))
    smooth, r2 = np.full(mean.shape, np.nan), np.full(len(mean), np.nan)
    alike: dict[bytes, list[int]] = {}
    for song in np.flatnonzero((raters > 1) & (items >= _MIN_TIMES)):
        alike.setdefault(np.isnan(mean[song]).tobytes(), []).append(int(song))
    for songs in map(np.array, alike.values()):
        times = np.flatnonzero(~np.isnan(mean[songs[0]]))
        basis, roughness = _orthogonal_splines(times)
        weights = mean[np.ix_(songs, times)] @ basis
        kept = 1 / (1 + _PENALTIES[:, None] * roughness)
        explained = raters[songs, None] * (weights**2 @ (kept * (2 - kept)).T)
        residual = np.maximum(total[songs, None] - explained, 0)
        points = raters[songs] * len(times)
        freedom = points[:, None] - kept.sum(1)
        best = np.argmin(residual / freedom**2, axis=1)
        noise = (residual / freedom)[np.arange(len(songs)), best]
        r2[songs] = 1 - masked.ratio(noise * (points - 1), total[songs], 1.0)
        smooth[np.ix_(songs, times)] = (weights * kept[best]) @ basis.T
    return smooth + masked.mean(masked.mean(table))[:, None], r2


def _orthogonal_splines(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis (times, knots) in which the penalty is diagonal, and that diagonal."""
    position = (times - times[0]) / (times[-1] - times[0])
    knots = np.quantile(position, np.linspace(0, 1, min(KNOTS, len(times))))
    splines = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    # The second derivative is linear between knots, so its square has a closed integral.
    bend, width = splines(knots, 2), np.diff(knots)[:, None]
    left, right = bend[:-1], bend[1:]
    penalty = ((left + right / 2) * width).T @ left / 3 + ((right + left / 2) * width).T @ right / 3
    basis, triangle = np.linalg.qr(splines(position))
    inverse = np.linalg.inv(triangle)
    roughness, rotation = np.linalg.eigh(inverse.T @ penalty @ inverse)
    return basis @ rotation, np.maximum(roughness, 0)
