"""The dynamic experiments of a corpus: each feature set and model under each protocol."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from affetto.errors import DataError
from affetto.evaluation.dynamic.cross_validation import Trainer
from affetto.evaluation.dynamic.data import (
    Steps,
    assign_tracks,
    load_steps,
    scored_points,
    tested_points,
)
from affetto.evaluation.dynamic.runs import DynamicRuns
from affetto.evaluation.dynamic.settings import BASELINE
from affetto.evaluation.dynamic.submissions import read_predictions
from affetto.evaluation.runs import Entries, provenance
from affetto.features.tables import FeatureTables
from affetto.features.timeline import STEP_S
from affetto.models.sequence.base import Training
from affetto.models.sequence.trained import CurvePredictor

logger = logging.getLogger(__name__)


def run_experiments(
    trainer: Trainer, tables: FeatureTables, feature_sets: Entries
) -> tuple[DynamicRuns, CurvePredictor | None]:
    """Every experiment that the settings ask for, and the default model of all tracks."""
    corpus, curves, settings = trainer.corpus, trainer.labels.curves, trainer.settings
    if curves is None or not corpus.curve_scales:
        return DynamicRuns(notes=[f"{corpus.name} has no ratings over time."]), None
    points = scored_points(curves, trainer.targets, start_s=settings.start_s)
    if points.empty:
        note = f"No curve of {corpus.name} lasts until dynamic.start_s, {settings.start_s:g} s."
        return DynamicRuns(notes=[note]), None
    main = settings.main_features(corpus)
    plan = settings.experiments(main, settings.protocols[0])
    for model in {model for models in plan.values() for model in models}:
        trainer.model(model)  # A misspelt name should fail before anything is trained.
    steps = load_steps(main, points, tables, settings, feature_sets)
    if len(steps.values) < settings.min_tracks:
        return _without_features(trainer, points, main, len(steps.values)), None
    designs = _designs(trainer, pd.Index(list(steps.values)))
    first = designs[settings.protocols[0]]
    for path in settings.prediction_files.values():
        read_predictions(path, tested_points(points, first))  # Refuse a faulty file now.
    in_design = points[points["track"].isin(first.index)]
    own = {
        name: load_steps(name, in_design, tables, settings, feature_sets)
        for name in settings.feature_files.keys() - {main}
    }
    runs = [
        trainer.cross_validate(protocol, main, model, steps, design, points)
        for protocol, design in designs.items()
        for model in settings.experiments(main, protocol)[main]
    ]
    runs[0] = replace(runs[0], default=True)
    predictor, _ = trainer.train(settings.model, steps, first["group"], Training(trainer.seed))
    versions = {part: tables.versions.get(part) for part in main.split("+")}
    about = provenance(corpus) | {"features": main, "versions": versions, "model": settings.model}
    for other in list(plan)[1:]:
        del steps
        steps = own.get(other) or load_steps(other, in_design, tables, settings, feature_sets)
        design = first[first.index.isin(list(steps.values))]
        protocol, (model,) = settings.protocols[0], plan[other]
        runs.append(trainer.cross_validate(protocol, other, model, steps, design, points))
    notes = [
        f"The protocol {protocol} was left out: too few of its tracks have curves and features."
        for protocol in settings.protocols
        if protocol not in designs
    ]
    return DynamicRuns(runs, notes), replace(predictor, about=about)


def _designs(trainer: Trainer, usable: pd.Index) -> dict[str, pd.DataFrame]:
    """The protocols that apply, which must include the main one."""
    corpus, settings = trainer.corpus, trainer.settings
    designs = {
        name: assign_tracks(
            corpus, usable, settings.designs[name], folds=settings.folds, seed=trainer.seed
        )
        for name in settings.protocols
    }
    if designs[main := settings.protocols[0]] is None:
        raise DataError(
            f"dynamic.protocols: among the {len(usable)} tracks of {corpus.name} that "
            f"have curves and features, {main} finds too few to train and test on. It needs "
            f"3 groups, or 3 training tracks and a test track: {settings.designs[main]}"
        )
    return {name: design for name, design in designs.items() if design is not None}


def _without_features(
    trainer: Trainer, points: pd.DataFrame, features: str, count: int
) -> DynamicRuns:
    """Files of predictions need no features, so they are still scored beside the baseline."""
    settings, ends = trainer.settings, points.groupby("track")["time_s"].max()
    note = (
        f"No model of emotion over time was trained: only {count} of the {len(ends)} tracks "
        f"with curves have the features {features}, and dynamic.min_tracks is "
        f"{settings.min_tracks}. docs/corpora.md says where the audio goes."
    )
    logger.warning(note)
    if not settings.prediction_files:
        return DynamicRuns(notes=[note])
    protocol = settings.protocols[0]
    design = _designs(trainer, ends.index)[protocol]
    blank = {track: np.zeros((int(end / STEP_S) + 1, 1)) for track, end in ends.items()}
    steps = Steps(["none"], blank)
    baseline = trainer.cross_validate(protocol, "none", BASELINE, steps, design, points)
    return DynamicRuns([baseline], [note])
