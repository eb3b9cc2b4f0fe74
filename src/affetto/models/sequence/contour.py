"""The default model: a song's level, plus a contour that follows the music as raters do.

Raters do not report the present moment. They nudge a cursor, so a rating is close to a fading
mean of all that they have heard. The contour is therefore a regression on fading means of the
features, relative to the song's own mean. The level is a regression on that mean.

Penalties, memories and the contour's size are all chosen on inner folds. Predicting needs NumPy
alone.
"""

from dataclasses import dataclass

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from affetto.features.timeline import STEP_S
from affetto.models.sequence.base import SequenceModel, State, Training
from affetto.models.sequence.filters import fading_mean
from affetto.models.sequence.kernels import gaussian_kernel
from affetto.models.sequence.songs import Songs

Splits = list[tuple[np.ndarray, np.ndarray]]

_LINEAR_PENALTIES = (0.01, 0.1, 0.3, 1.0, 4.0)
_KERNEL_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0)
_GAMMA = 0.2
# A rater's error persists, so each step is fitted less this share of the step 5 s before it.
_PERSISTENCE, _PERSISTENCE_STEPS = 0.8, 10
# Fading means change slowly: one row in four says as much as all of them.
_STRIDE = 4
# How much differences between songs count beside changes within them. The contour uses the first.
_BETWEEN = (0.03, 0.75)
_KERNEL_SHARES = np.linspace(0, 1, 5)
_GAINS = np.geomspace(1, 10, 21)
# In standard deviations of the ratings within a song. The last one is as good as no limit.
_LIMITS = np.array([1, 1.5, 2, 3, 5, 1000])


class LevelAndContour(SequenceModel):
    """See the module's description."""

    memories_s: tuple[PositiveFloat, ...] = Field(default=(0.5, 4, 16), min_length=1)
    """The time constants of the fading means. The kernel regression uses the last."""
    settle_s: NonNegativeFloat = 15.0
    """The level is that of the song from here on."""
    rmse_slack: NonNegativeFloat = 0.1
    """The share by which RMSE may rise as the contour is enlarged for concordance."""
    inner_folds: int = Field(default=5, ge=2)
    max_songs: int = Field(default=2500, ge=100)
    """The kernel regression of the level uses at most this many songs."""

    def learn(self, songs: Songs, training: Training) -> State:
        families = _families(songs)
        # Each family has the same say, however many features it has.
        balance = np.bincount(families)[families] ** -0.5
        splits = songs.splits(self.inner_folds, seed=training.seed)
        evidence = [self._evidence(songs, memory, balance, splits) for memory in self.memories_s]
        levels = evidence[0].levels
        paths = np.array([[one.paths(between) for between in _BETWEEN] for one in evidence])
        by_line, state = _linear_level(evidence, paths, splits)
        by_kernel, kernel = _kernel_level(evidence[-1], families, self.max_songs)
        blends = np.outer(by_line, 1 - _KERNEL_SHARES) + np.outer(by_kernel, _KERNEL_SHARES)
        credence = _credence(blends, levels)
        paths = np.concatenate(paths[:, 0], axis=2)
        candidates, rated = self._held_out_contours(songs, paths, splits)
        mix = _best_mix(candidates, rated)
        contours = [song @ mix for song in candidates]
        gain, limit = self._enlargement(contours, rated, blends @ credence - levels)
        contour = (paths[-1] * gain * mix).reshape(len(families), len(evidence), -1).sum(axis=2)
        chosen = {"gain": gain, "limit": limit, "kernel_share": _KERNEL_SHARES @ credence}
        return state | kernel | {"contour": contour} | {k: np.array(v) for k, v in chosen.items()}

    def apply(self, state: State, features: np.ndarray) -> np.ndarray:
        heard, settled = np.tanh(features), self._settled(np.arange(len(features)))
        mean = _faded(heard, self.memories_s[-1])[settled].mean(axis=0, dtype=float)
        scaled = (mean - state["centre"]) / state["spread"]
        similarity = _similarity(scaled[None], state["songs"], state["families"])[0]
        by_kernel = state["level"] + similarity @ state["duals"]
        by_line = state["offset"] + self._contours(heard, state["weights"])[settled].sum(1).mean()
        level = by_line + state["kernel_share"] * (by_kernel - by_line)
        contour = self._contours(heard, state["contour"]).sum(axis=1)
        contour -= contour[settled].mean()
        return level + contour * _damping(contour[settled].var(), state["limit"])

    def _settled(self, steps: np.ndarray) -> np.ndarray:
        """Which of `steps` end after `settle_s`, or the last of them if none does."""
        return steps >= min(self.settle_s / STEP_S - 1, steps[-1])

    def _contours(self, heard: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A contour per column of `weights`, which holds as many columns for each memory."""
        parts = np.hsplit(heard @ weights.astype(np.float32), len(self.memories_s))
        return np.hstack([*map(_faded, parts, self.memories_s)], dtype=float)

    def _evidence(
        self, songs: Songs, memory_s: float, balance: np.ndarray, splits: Splits
    ) -> "_Evidence":
        means, levels = np.zeros((len(songs), len(balance))), np.zeros(len(songs))
        within = np.zeros((len(splits), len(balance) + 1, len(balance) + 1))
        for fold, (_, positions) in enumerate(splits):
            changes = []
            for position, (features, curve) in zip(positions, songs.take(positions), strict=True):
                faded = _faded(np.tanh(features), memory_s)
                rated = np.flatnonzero(np.isfinite(curve))
                means[position] = faded[self._settled(np.arange(len(curve)))].mean(axis=0)
                levels[position] = curve[rated[self._settled(rated)]].mean()
                now = rated[::-_STRIDE]
                then = rated[np.searchsorted(rated, now - _PERSISTENCE_STEPS)]
                change = np.column_stack([v[now] - _PERSISTENCE * v[then] for v in (faded, curve)])
                # A long song counts for more than a short one, but not in proportion.
                changes.append((change - change.mean(axis=0)) * len(now) ** -0.25)
            table = np.vstack(changes)
            within[fold] = table.T @ table
        return _Evidence(within, means, levels, balance, splits)

    def _held_out_contours(
        self, songs: Songs, paths: np.ndarray, splits: Splits
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Each song's candidate contours and its rated one, centred, at its settled rated steps."""
        fold_of = {i: fold for fold, (_, positions) in enumerate(splits) for i in positions}
        candidates, truths = [], []
        for position, (features, curve) in enumerate(songs):
            rated = np.flatnonzero(np.isfinite(curve))
            rated = rated[self._settled(rated)]
            contours = self._contours(np.tanh(features), paths[fold_of[position]])[rated]
            candidates.append(contours - contours.mean(axis=0))
            truths.append(curve[rated] - curve[rated].mean())
        return candidates, truths

    def _enlargement(
        self, contours: list[np.ndarray], rated: list[np.ndarray], misses: np.ndarray
    ) -> tuple[float, float]:
        """A gain for the least-squares contour, which is flatter than ratings are, and a limit."""
        pairs = zip(contours, rated, strict=True)
        xx, xy, yy = np.array([np.mean([x * x, x * y, y * y], axis=1) for x, y in pairs]).T
        limits = _LIMITS * np.sqrt(yy.mean() + 1e-12)
        gains, limits = (axis.reshape(-1, 1) for axis in np.meshgrid(_GAINS, limits))
        factors = gains * _damping(gains**2 * xx, limits)
        variances = factors**2 * xx + yy + misses**2 + 1e-12
        ccc = (2 * factors * xy / variances).mean(axis=1)
        rmse = np.sqrt(np.maximum(variances - 2 * factors * xy, 0)).mean(axis=1)
        best = np.where(rmse <= (1 + self.rmse_slack) * rmse.min(), ccc, -1).argmax()
        return gains[best, 0], limits[best, 0]


@dataclass(frozen=True)
class _Evidence:
    """What the training songs say at one memory.

    within: for each inner fold, the sums of products of changes in the features and the rating.
    means, levels: each song's mean features and mean rating.
    """

    within: np.ndarray
    means: np.ndarray
    levels: np.ndarray
    balance: np.ndarray
    splits: Splits

    def paths(self, between: float) -> np.ndarray:
        """Ridge weights without each inner fold and last with all: (fits, features, penalties)."""
        from scipy.linalg import cho_factor, cho_solve

        scale = np.append(self.balance, 1)
        songs = np.column_stack([self.means, self.levels])
        total = self.within.sum(axis=0)
        fits = [(total - self.within[k], songs[rows]) for k, (rows, _) in enumerate(self.splits)]
        paths = []
        for within, table in [*fits, (total, songs)]:
            centred = table - table.mean(axis=0)
            parts = [
                products * np.outer(scale, scale) for products in (within, centred.T @ centred)
            ]
            first, second = (part / (np.diag(part)[:-1].mean() + 1e-9) for part in parts)
            products = (1 - between) * first + between * second
            xx, xy = products[:-1, :-1], products[-1, :-1]
            factors = (cho_factor(xx + penalty * np.eye(len(xy))) for penalty in _LINEAR_PENALTIES)
            paths.append(np.column_stack([self.balance * cho_solve(one, xy) for one in factors]))
        return np.array(paths)


def _linear_level(
    evidence: list[_Evidence], paths: np.ndarray, splits: Splits
) -> tuple[np.ndarray, State]:
    """Held-out levels, and the line of all songs, averaged over the candidates in `paths`.

    `paths` is shaped (memories, choices of `_BETWEEN`, fits, features, penalties).
    """
    levels, means = evidence[0].levels, np.array([one.means for one in evidence])
    held_out = np.zeros((len(levels), *paths[:, :, 0, 0].shape))
    for fold, (fitting, validating) in enumerate(splits):
        centred = means[:, validating] - means[:, fitting].mean(axis=1, keepdims=True)
        deviations = np.einsum("msf,mbfp->smbp", centred, paths[:, :, fold])
        held_out[validating] = levels[fitting].mean() + deviations
    candidates = held_out.reshape(len(levels), -1)
    credence = _credence(candidates, levels)
    weights = np.einsum("mbfp,mbp->fm", paths[:, :, -1], credence.reshape(held_out.shape[1:]))
    offset = levels.mean() - (means.mean(axis=1).T * weights).sum()
    return candidates @ credence, {"weights": weights, "offset": np.array(offset)}


def _kernel_level(
    evidence: _Evidence, families: np.ndarray, max_songs: int
) -> tuple[np.ndarray, State]:
    """Kernel ridge regression: held-out levels, and the fit to all songs."""
    means, levels = evidence.means, evidence.levels
    centre, spread = means.mean(axis=0), means.std(axis=0) + 1e-3
    scaled = ((means - centre) / spread).astype(np.float32)
    kept = np.unique(np.linspace(0, len(means) - 1, max_songs).astype(int))
    similarity = _similarity(scaled, scaled[kept], families)

    def fit(columns: np.ndarray) -> tuple[float, np.ndarray]:
        own, kernel = levels[kept[columns]], similarity[np.ix_(kept[columns], columns)]
        systems = (kernel + penalty * np.eye(len(own)) for penalty in _KERNEL_PENALTIES)
        return own.mean(), np.column_stack([np.linalg.solve(a, own - own.mean()) for a in systems])

    held_out = np.zeros((len(levels), len(_KERNEL_PENALTIES)))
    for fitting, validating in evidence.splits:
        level, duals = fit(columns := np.flatnonzero(np.isin(kept, fitting)))
        held_out[validating] = level + similarity[np.ix_(validating, columns)] @ duals
    credence = _credence(held_out, levels)
    level, duals = fit(np.arange(len(kept)))
    state = {"centre": centre, "spread": spread, "songs": scaled[kept], "families": families}
    return held_out @ credence, state | {"level": np.array(level), "duals": duals @ credence}


def _credence(candidates: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Weights for the columns of held-out levels: their likelihoods, tempered.

    With few songs, picking the one best would mostly pick noise.
    """
    errors = np.square(candidates - levels[:, None]).mean(axis=0) + 1e-12
    weights = (errors.min() / errors) ** (len(levels) / 8)
    return weights / weights.sum()


def _similarity(rows: np.ndarray, songs: np.ndarray, families: np.ndarray) -> np.ndarray:
    """The mean of one Gaussian kernel per family of features, plus 1 for the offset."""
    members = [families == family for family in range(families.max() + 1)]
    kernels = (gaussian_kernel(rows[:, own], songs[:, own], _GAMMA) for own in members)
    return sum(kernels, start=np.zeros(())) / len(members) + 1


def _best_mix(candidates: list[np.ndarray], rated: list[np.ndarray]) -> np.ndarray:
    """Non-negative least-squares weights of the candidate contours. Songs count alike."""
    from scipy.optimize import nnls

    weights = np.concatenate([np.full(len(song), len(song) ** -0.5) for song in rated])
    table, values = np.vstack(candidates) * weights[:, None], np.concatenate(rated) * weights
    return nnls(table, values, maxiter=100 * table.shape[1])[0]


def _damping(variance: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """The factor that spares a small contour, and keeps a large one's SD below `limit`."""
    return 1 / np.sqrt(1 + variance / limit**2)


def _families(songs: Songs) -> np.ndarray:
    """A number for each feature's family. Names without one make up a family together."""
    names = songs.names or [""] * songs.features[0].shape[1]
    families = [name.split(".")[0] if "." in name else "" for name in names]
    return np.unique(families, return_inverse=True)[1]


def _faded(values: np.ndarray, memory_s: float) -> np.ndarray:
    return fading_mean(values, memory=memory_s / STEP_S)
