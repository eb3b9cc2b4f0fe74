"""From a corpus's ratings to labels: resample, run the steps in order, average."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from affetto.annotations import averaging
from affetto.annotations.consensus import fit_consensus
from affetto.annotations.glad import glad
from affetto.annotations.labels import Labels
from affetto.annotations.levels import fit_ratings
from affetto.annotations.panel import Panel
from affetto.annotations.steps import Step
from affetto.annotations.study import Study
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError, SettingsError
from affetto.options import Options, build


class Recipe(Options):
    """How to clean. Each entry of `steps` names a `Step` by `type`, and gives its options."""

    rate_hz: int = Field(default=2, ge=1, le=10)
    max_gap_s: float = Field(default=10.0, gt=0)
    steps: dict[str, dict[str, Any]] = Field(default_factory=dict)
    static_average: Literal["mean", "per_choice", "glad", "consensus"] = "mean"
    curve_average: Literal["consensus", "mean"] = "consensus"

    @model_validator(mode="after")
    def _known_steps(self) -> Self:
        typed = [name for name, entry in self.steps.items() if "type" in entry]
        for name in self.steps.keys() - typed:
            raise SettingsError(
                f"cleaning.steps.{name}: there is no such step; choose from {', '.join(typed)}"
            )
        self.enabled_steps()
        return self

    def enabled_steps(self) -> dict[str, Step]:
        steps = {name: build(self.steps, name, Step, key="cleaning.steps") for name in self.steps}
        return {name: step for name, step in steps.items() if step.enabled}

    def study(self, corpus: Corpus) -> Study:
        return Study.of(corpus, rate_hz=self.rate_hz, max_gap_s=self.max_gap_s)


@dataclass(frozen=True)
class Cleaned:
    """The labels, with the study as read, once corrected but before any filter, and at the end."""

    labels: Labels
    as_read: Study
    before: Study
    after: Study


def clean(corpus: Corpus, recipe: Recipe) -> Cleaned:
    """Make the labels. `after.removals` says what each step removed, and why."""
    steps = recipe.enabled_steps()
    as_read = recipe.study(corpus)
    before = run_steps(as_read, {name: step for name, step in steps.items() if step.corrects})
    study = run_steps(before, {name: step for name, step in steps.items() if not step.corrects})
    static = error = curves = None
    if study.scales:
        static, error = _static_labels(study, recipe)
        study, static = _without_holes(study, static)
        error = None if error.isna().all(axis=None) else error.loc[static.index]
    if study.panels:
        curves = _curve_labels(before, study, recipe)
        lost = next(iter(before.panels.values())).tracks.difference(curves["track"].unique())
        reasons = pd.Series("no time is left at which every scale is rated", lost)
        study = study.rejecting("averaging", "curves", reasons)
    labels = Labels(
        static=static,
        static_error=error,
        static_dropped=[] if static is None else _dropped(study, "ratings", static.index),
        curves=curves,
        curves_dropped=[] if curves is None else _dropped(study, "curves", curves["track"]),
    )
    return Cleaned(labels, as_read, before, study)


def run_steps(study: Study, steps: dict[str, Step]) -> Study:
    for name, step in steps.items():
        if lacking := step.lacks(study):
            study = study.noting(name, f"skipped: it needs {lacking}")
            continue
        entries = len(study.log)
        study = step.apply(study, name)
        if len(study.log) == entries:
            study = study.noting(name, "found nothing to remove")
    return study


def _dropped(study: Study, table: str, labelled: pd.Index | pd.Series) -> list[str]:
    tracks = pd.Index(labelled.unique())
    dropped = tracks[tracks.isin(study.dropped(table))]
    if len(dropped) == len(tracks):
        rows = study.removals.query("table == @table and unit == 'tracks'")
        causes = "; ".join(
            f"{step} rejected {len(part)} (track {part['track'].iloc[0]}: {part['reason'].iloc[0]})"
            for step, part in rows.groupby("step", sort=False)
        )
        raise DataError(
            f"{study.corpus.name}: cleaning leaves no track in the {table}: {causes}. "
            "See the settings under cleaning.steps"
        )
    return list(dropped)


def _static_labels(study: Study, recipe: Recipe) -> tuple[pd.DataFrame, pd.DataFrame]:
    ratings = study.ratings
    # A rejected track keeps a label, from all its sessions if none is left.
    ratings = ratings[ratings["kept"] | ~ratings.groupby("track")["kept"].transform("any")]
    answers, boxes = ratings[study.scales], study.tick_boxes
    method = recipe.static_average
    if method in ("per_choice", "glad") and not boxes:
        raise SettingsError(
            f"cleaning.static_average: {method} needs scales answered with 0 or 1, "
            f"and {study.corpus.name} has none"
        )
    if method == "per_choice":
        answers[boxes] = averaging.per_choice(answers[boxes])
    labels, error = averaging.mean_ratings(answers, ratings["track"])
    if method == "glad":
        probability = glad(ratings, boxes).probability
        labels[boxes], error[boxes] = probability, (probability * (1 - probability)) ** 0.5
    if method == "consensus":
        for scale in error.dropna(axis=1, how="all"):
            fitted = fit_ratings(ratings, scale)[0]
            labels[scale] = fitted["level"].clip(*study.corpus.scales[scale])
            error[scale] = fitted["error"]
    return labels, error


def _without_holes(study: Study, static: pd.DataFrame) -> tuple[Study, pd.DataFrame]:
    holes = static.isna()
    reasons = {
        track: f"nobody rated {', '.join(static.columns[row])}"
        for track, row in holes[holes.any(axis=1)].iterrows()
    }
    return study.rejecting("averaging", "ratings", pd.Series(reasons)), static.dropna()


def _curve_labels(before: Study, after: Study, recipe: Recipe) -> pd.DataFrame:
    tables = [
        _scale_labels(scale, before, panel, recipe).set_index(["track", "time_s"])
        for scale, panel in after.panels.items()
    ]
    curves = pd.concat(tables, axis=1, join="inner").sort_index().reset_index()
    return curves.assign(track=next(iter(before.panels.values())).tracks[curves["track"]])


def _scale_labels(scale: str, before: Study, panel: Panel, recipe: Recipe) -> pd.DataFrame:
    keys = ["track", "time_s"]
    if recipe.curve_average == "consensus" and panel.has_several_raters:
        consensus = fit_consensus(panel)
        table = panel.per_time({"value": consensus.values, "error": consensus.errors})
    else:
        table = averaging.mean_curves(panel).drop(columns="sd")
    table = table.merge(
        averaging.mean_curves(before.panels[scale]), on=keys, suffixes=("", "_plain")
    )
    # Where a filter has left no rater, the plain mean stands in.
    labels = {
        scale: table["value"].fillna(table["value_plain"]).clip(*before.corpus.curve_scales[scale]),
        f"{scale}_error": table["error"].fillna(table["error_plain"]),
        f"{scale}_mean": table["value_plain"],
        f"{scale}_sd": table["sd"],
    }
    return table[keys].assign(**labels).dropna(subset=scale)
