"""The papers' cleaning steps. A new one is a subclass of `Step` and an entry in `conf/`."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from affetto.annotations import listeners, masked
from affetto.annotations.agreement import cronbach_alpha, fleiss_kappa
from affetto.annotations.panel import ORIENTATION_S, Panel, Stack
from affetto.annotations.study import Study
from affetto.annotations.swap import swap_evidence
from affetto.emotions import SCALES
from affetto.options import Options


class Step(Options):
    """One change to the ratings, which it records in the study's log under `name`."""

    corrects: ClassVar[bool] = False
    """Whether it mends the files. Such steps run first, and the analysis sees their result."""

    enabled: bool = True

    def lacks(self, study: Study) -> str | None:
        """What the step needs and the corpus does not have."""
        return None

    @abstractmethod
    def apply(self, study: Study, name: str) -> Study:
        """The study after this step, which `conf/` calls `name`."""


class SwappedLabels(Step):
    """Exchange static valence and arousal in each subset whose curves show them swapped."""

    corrects = True

    def lacks(self, study: Study) -> str | None:
        if swap_evidence(study).empty:
            return "ten tracks with both ratings and curves of valence and arousal"
        return None

    def apply(self, study: Study, name: str) -> Study:
        subsets = swap_evidence(study).query("swapped")["subset"].unique()
        ratings = study.ratings.copy()
        rows = ratings["track"].map(study.subsets).isin(subsets)
        if not rows.any():
            return study.noting(name, "the static ratings follow their own curves: no swap")
        ratings.loc[rows, SCALES] = ratings.loc[rows, SCALES[::-1]].to_numpy()
        remark = (
            f"exchanged static valence and arousal for the {ratings['track'][rows].nunique()} "
            f"tracks of {', '.join(subsets)}"
        )
        return replace(study, ratings=ratings).noting(name, remark)


class DropDisliked(Step):
    """Leave out the sessions in which the listener disliked the music (thesis 3.3)."""

    def lacks(self, study: Study) -> str | None:
        return None if "disliked" in study.ratings else "the column `disliked`"

    def apply(self, study: Study, name: str) -> Study:
        ratings = study.ratings
        disliked = ratings["kept"] & listeners.disliked(ratings)
        counts = disliked.groupby(ratings["track"], sort=False).sum()
        study = replace(study, ratings=ratings.assign(kept=ratings["kept"] & ~disliked))
        study = study.logged(name, "ratings", "sessions", counts, "the listener disliked the music")
        emptied = counts.index.difference(study.kept["track"].unique())
        return study.rejecting(name, "ratings", pd.Series("every listener disliked it", emptied))


class FleissFilter(Step):
    """Reject the tracks whose Fleiss' kappa is below `min_kappa` (thesis 3.3)."""

    min_kappa: float = Field(default=0.0, ge=-1, le=1)

    def lacks(self, study: Study) -> str | None:
        return None if len(study.tick_boxes) > 1 else "two scales answered with 0 or 1"

    def apply(self, study: Study, name: str) -> Study:
        kappa = fleiss_kappa(study.kept[study.tick_boxes], study.kept["track"])
        if kappa.isna().any():
            remark = f"kept {kappa.isna().sum()} tracks whose single session has no kappa"
            study = study.noting(name, remark)
        reason = f"Fleiss' kappa is {{:.3f}}, below {self.min_kappa:g}"
        return study.rejecting(name, "ratings", kappa[kappa < self.min_kappa].map(reason.format))


class MostRated(Step):
    """Keep the most rated tracks of each genre, which stand for subset A (thesis 2.4.1, 3.6.3)."""

    per_genre: int = Field(default=15, ge=1)

    def lacks(self, study: Study) -> str | None:
        return None if study.scales else "ratings"

    def apply(self, study: Study, name: str) -> Study:
        others = study.ratings["track"][~listeners.most_rated(study, per_genre=self.per_genre)]
        reason = f"it is not among the {self.per_genre} most rated tracks of its genre"
        return study.rejecting(name, "ratings", pd.Series(reason, others.unique()))


class CurveStep(Step):
    def lacks(self, study: Study) -> str | None:
        return None if study.panels else "curves"


class Orientation(CurveStep):
    """Drop the first `seconds`, in which raters are still finding their place (thesis 4.4.3)."""

    seconds: float = Field(default=ORIENTATION_S, ge=0)

    def apply(self, study: Study, name: str) -> Study:
        panels = {}
        for scale, panel in study.panels.items():
            panels[scale] = panel.since(self.seconds)
            left = panels[scale].per_track(_samples)
            removed = panel.per_track(_samples).sub(left, fill_value=0)
            reason = f"{scale} in the first {self.seconds:g} s"
            study = study.logged(name, "curves", "samples", removed, reason)
        return replace(study, panels=panels)


class CurveFilter(CurveStep):
    """A filter that leaves the tracks of the `exempt` subsets alone, such as a test set."""

    exempt: list[str | int] = Field(default_factory=list)

    def judged(self, study: Study, tracks: pd.Index) -> np.ndarray:
        return ~study.subsets.reindex(tracks).isin([str(name) for name in self.exempt]).to_numpy()


class RaterFilter(CurveFilter):
    """Drop the curves that correlate below `min_r` with their song's mean (thesis 4.5.3).

    A flat curve counts as uncorrelated. A track is rejected if any scale has too few curves left.
    """

    min_r: float = Field(default=0.1, ge=-1, le=1)
    min_raters: int = Field(default=5, ge=1)

    def apply(self, study: Study, name: str) -> Study:
        panels = {}
        for scale, panel in study.panels.items():
            panels[scale] = self._filter(panel, self.judged(study, panel.tracks))
            left = panels[scale].per_track(_raters)
            reason = f"{scale} correlates below {self.min_r:g} with the song's mean"
            study = study.logged(name, "curves", "raters", panel.per_track(_raters) - left, reason)
            few = left[(left < self.min_raters) & self.judged(study, left.index)]
            reason = f"fewer than {self.min_raters} raters of {scale} are left"
            study = study.rejecting(name, "curves", pd.Series(reason, few.index))
        return replace(study, panels=panels)

    def _filter(self, panel: Panel, judged: np.ndarray) -> Panel:
        def blank(stack: Stack) -> np.ndarray:
            r = masked.correlation(stack.values, masked.mean(stack.values, -2)[:, None])
            poor = (r < self.min_r) & judged[stack.tracks, None]
            return np.where(poor[..., None], np.nan, stack.values)

        return panel.with_values(blank)


class CronbachFilter(CurveFilter):
    """Keep the tracks whose Cronbach's alpha exceeds `min_alpha` (thesis 4.5.3).

    `combine` says whether that is the `mean` of the scales' alphas or their `min`.
    """

    min_alpha: float = Field(default=0.6, le=1)
    combine: Literal["mean", "min"] = "mean"

    def apply(self, study: Study, name: str) -> Study:
        alphas = {scale: panel.per_track(cronbach_alpha) for scale, panel in study.panels.items()}
        alpha = pd.DataFrame(alphas).agg(self.combine, axis=1, skipna=False)
        poor = alpha[~(alpha > self.min_alpha) & self.judged(study, alpha.index)]
        reason = f"Cronbach's alpha is {{:.3f}}, not above {self.min_alpha:g}"
        reasons = poor.map(reason.format).where(poor.notna(), "too few ratings for an alpha")
        return study.rejecting(name, "curves", reasons)


class BiasShift(CurveStep):
    """Move each curve's mean to the `song`'s mean or to its `static` rating (thesis Eq. 4.1).

    A track without a static rating is moved to its own mean.
    """

    target: Literal["song", "static"] = "song"

    def apply(self, study: Study, name: str) -> Study:
        panels = {}
        for scale, panel in study.panels.items():
            targets = pd.Series(np.nan, panel.tracks)
            if self.target == "static" and scale in study.scales:
                static = study.kept.groupby("track")[scale].mean().reindex(panel.tracks)
                ranges = study.corpus.scales[scale], study.corpus.curve_scales[scale]
                targets[:] = np.interp(static, *ranges)
            panels[scale] = shift_bias(panel, targets.to_numpy())
            remark = (
                f"shifted {scale} to the static rating for {targets.count()} tracks, "
                f"and to the song's mean for {targets.isna().sum()}"
            )
            study = study.noting(name, remark)
        return replace(study, panels=panels)


def shift_bias(panel: Panel, targets: np.ndarray | None = None) -> Panel:
    """Give every curve the mean `targets[track]`, or its song's mean where that is missing."""

    def shift(stack: Stack) -> np.ndarray:
        level = masked.mean(stack.values.reshape(len(stack.tracks), -1))
        if targets is not None:
            level = np.where(np.isnan(targets[stack.tracks]), level, targets[stack.tracks])
        return masked.centred(stack.values) + level[:, None, None]

    return panel.with_values(shift)


def _samples(values: np.ndarray) -> np.ndarray:
    return masked.count(values).sum(-1)


def _raters(values: np.ndarray) -> np.ndarray:
    return np.count_nonzero(masked.count(values), axis=-1)
