"""Cross-validating sequence models. Whatever is fitted is fitted inside the training fold."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.evaluation.dynamic.data import Steps, assign_tracks, load_steps, scored_points
from affetto.evaluation.dynamic.settings import BASELINE, DynamicSettings
from affetto.evaluation.dynamic.submissions import read_predictions
from affetto.evaluation.protocols import NEVER_TESTED
from affetto.features.tables import FeatureTables
from affetto.features.timeline import STEP_S
from affetto.models.sequence.base import SequenceModel, Training
from affetto.models.sequence.search import tuned
from affetto.models.sequence.trained import CurvePredictor
from affetto.options import build

logger = logging.getLogger(__name__)

Entries = Mapping[str, Mapping[str, Any]]

SUBMITTED = "submitted"
"""Stands for the unknown features behind a file of predictions."""

# Each fold that runs at once holds its own scaled copy of the features.
_BYTES_FOR_COPIES = 1 << 30


@dataclass(frozen=True)
class Run:
    """One feature set and model under one protocol.

    predictions: `track, time_s, target, truth, group, fold, prediction`.
    cpu_s: the processor time for training and predicting all folds.
    histories: learning curves: the error at each epoch, by name.
    """

    protocol: str
    features: str
    model: str
    predictions: pd.DataFrame
    default: bool = False
    cpu_s: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    trials: pd.DataFrame | None = None
    histories: dict[str, list[float]] = field(default_factory=dict)

    @property
    def identity(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("protocol", "features", "model", "default")}


@dataclass(frozen=True)
class DynamicRuns:
    """`notes` say what could not be run, and why."""

    FORMAT_VERSION: ClassVar[int] = 1

    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Benchmark:
    """A corpus's curves, and the settings under which systems are run on them."""

    corpus: Corpus
    labels: Labels
    settings: DynamicSettings
    models: Entries
    seed: int = 0
    jobs: int = 1
    folder: Path | None = None
    """Where Optuna's studies and the networks' checkpoints persist."""

    def run(
        self, tables: FeatureTables, feature_sets: Entries
    ) -> tuple[DynamicRuns, CurvePredictor | None]:
        """Every experiment that the settings ask for, and the default model of all tracks."""
        if self.labels.curves is None or not self.corpus.curve_scales:
            return DynamicRuns(notes=[f"{self.corpus.name} has no ratings over time."]), None
        settings, name = self.settings, self.corpus.name
        points = scored_points(self.labels.curves, self._targets, start_s=settings.start_s)
        if points.empty:
            note = f"No curve of {name} lasts until dynamic.start_s, {settings.start_s:g} s."
            return DynamicRuns(notes=[note]), None
        main = settings.main_features(self.corpus)
        plan = settings.experiments(main, settings.protocols[0])
        for model in {model for models in plan.values() for model in models}:
            self._model(model)  # A misspelt name should fail before anything is trained.
        steps = load_steps(main, points, tables, settings, feature_sets)
        if len(steps.values) < settings.min_tracks:
            return self._without_features(points, main, len(steps.values)), None
        designs = self._designs(pd.Index(list(steps.values)))
        first = designs[settings.protocols[0]]
        for path in settings.prediction_files.values():
            read_predictions(path, _tested(points, first))  # Refuse a faulty file now, not later.
        in_design = points[points["track"].isin(first.index)]
        own = {
            name: load_steps(name, in_design, tables, settings, feature_sets)
            for name in settings.feature_files.keys() - {main}
        }
        runs = [
            self.cross_validate(protocol, main, model, steps, design, points)
            for protocol, design in designs.items()
            for model in settings.experiments(main, protocol)[main]
        ]
        runs[0] = replace(runs[0], default=True)
        predictor, _ = self._train(settings.model, steps, first["group"], Training(self.seed))
        about = {"corpus": name, "credit": self.corpus.credit, "caveat": self.corpus.caveat}
        predictor = replace(predictor, about=about | {"features": main, "model": settings.model})
        for other in list(plan)[1:]:
            del steps
            steps = own.get(other) or load_steps(other, in_design, tables, settings, feature_sets)
            design = first[first.index.isin(list(steps.values))]
            protocol, (model,) = settings.protocols[0], plan[other]
            runs.append(self.cross_validate(protocol, other, model, steps, design, points))
        notes = [
            f"The protocol {protocol} was left out: too few of its tracks have curves and features."
            for protocol in settings.protocols
            if protocol not in designs
        ]
        return DynamicRuns(runs, notes), predictor

    def cross_validate(
        self,
        protocol: str,
        features: str,
        model: str,
        steps: Steps,
        design: pd.DataFrame,
        points: pd.DataFrame,
    ) -> Run:
        """Predict the `points` of each fold of `design` with a model of its other tracks."""
        folds = sorted(set(design["fold"]) - {NEVER_TESTED})
        if not folds:
            raise DataError(f"no test track of the protocol {protocol} has the features {features}")
        tested = _tested(points, design)
        rows, times = tested.groupby("track").indices, tested["time_s"].to_numpy()
        columns = pd.Index(self._targets).get_indexer(tested["target"])
        predictions = np.empty(len(tested))
        histories: dict[str, list[float]] = {}

        def run_fold(fold: int) -> pd.DataFrame:
            def on_epoch(name: str, epoch: int, training: float, validation: float) -> None:
                histories.setdefault(f"{name}/training_rmse", []).append(training)
                histories.setdefault(f"{name}/validation_rmse", []).append(validation)

            inside = design["fold"] == fold
            training = Training(self.seed, on_epoch, name=f"fold{fold}")
            predictor, trials = self._train(model, steps, design.loc[~inside, "group"], training)
            for track in design.index[inside]:
                curves, at = predictor.predict(steps.names, steps.values[track]), rows[track]
                ends = np.arange(1, len(curves) + 1) * STEP_S
                by_target = [np.interp(times[at], ends, curve) for curve in curves.T]
                predictions[at] = np.array(by_target)[columns[at], np.arange(len(at))]
            return trials.assign(fold=str(fold))

        size = sum(table.nbytes for table in steps.values.values())
        jobs = np.clip(_BYTES_FOR_COPIES // (2 * size), 1, joblib.effective_n_jobs(self.jobs))
        started = time.process_time()
        # One BLAS thread per fold also makes the result the same for any number of jobs.
        with threadpool_limits(1):
            parallel = joblib.Parallel(int(jobs), prefer="threads")
            trials = pd.concat(parallel(joblib.delayed(run_fold)(fold) for fold in folds))
        cpu_s = time.process_time() - started
        logger.info("%s on %s, %s: %.1f s of CPU", model, features, protocol, cpu_s)
        tested["prediction"] = predictions
        options = self._model(model).model_dump(mode="json")
        return Run(protocol, features, model, tested, False, cpu_s, options, trials, histories)

    def _train(
        self, name: str, steps: Steps, groups: pd.Series, training: Training
    ) -> tuple[CurvePredictor, pd.DataFrame]:
        """A model of the tracks that index `groups`, less those that cleaning rejected."""
        assert self.labels.curves is not None
        kept = groups.drop(self.labels.curves_dropped, errors="ignore")
        songs = steps.songs(self.labels.curves, self._targets, kept)
        model, trials = self._model(name), pd.DataFrame()
        if self.settings.trials and (ranges := self.settings.search.get(name)):
            model, trials = tuned(
                model,
                songs,
                ranges,
                trials=self.settings.trials,
                inner_folds=self.settings.inner_folds,
                seed=self.seed,
                studies=self.folder,
            )
        checkpoints = self.folder and self.folder / "checkpoints"
        predictor = CurvePredictor(
            entry={"type": self.models[name]["type"], **model.model_dump(mode="json")},
            state=model.fit(songs, replace(training, checkpoints=checkpoints)),
            targets=self._targets,
            bounds=np.array(list(self.corpus.curve_scales.values()), float).T,
            names=steps.names,
            windows_s=self.settings.windows_s,
        )
        return predictor, trials

    def _designs(self, usable: pd.Index) -> dict[str, pd.DataFrame]:
        """The protocols that apply, which must include the main one."""
        settings = self.settings
        designs = {
            name: assign_tracks(
                self.corpus, usable, settings.designs[name], folds=settings.folds, seed=self.seed
            )
            for name in settings.protocols
        }
        if designs[main := settings.protocols[0]] is None:
            raise DataError(
                f"dynamic.protocols: among the {len(usable)} tracks of {self.corpus.name} that "
                f"have curves and features, {main} finds too few to train and test on. It needs "
                f"3 groups, or 3 training tracks and a test track: {settings.designs[main]}"
            )
        return {name: design for name, design in designs.items() if design is not None}

    def _without_features(self, points: pd.DataFrame, features: str, count: int) -> DynamicRuns:
        """Files of predictions need no features, so they are still scored beside the baseline."""
        ends = points.groupby("track")["time_s"].max()
        note = (
            f"No model of emotion over time was trained: only {count} of the {len(ends)} tracks "
            f"with curves have the features {features}, and dynamic.min_tracks is "
            f"{self.settings.min_tracks}. docs/corpora.md says where the audio goes."
        )
        logger.warning(note)
        if not self.settings.prediction_files:
            return DynamicRuns(notes=[note])
        protocol = self.settings.protocols[0]
        design = self._designs(ends.index)[protocol]
        blank = {track: np.zeros((int(end / STEP_S) + 1, 1)) for track, end in ends.items()}
        steps = Steps(["none"], blank)
        baseline = self.cross_validate(protocol, "none", BASELINE, steps, design, points)
        return DynamicRuns([baseline], [note])

    def _model(self, name: str) -> SequenceModel:
        return build(self.models, name, SequenceModel, key="models")

    @property
    def _targets(self) -> list[str]:
        return list(self.corpus.curve_scales)


def submitted_runs(results: DynamicRuns, files: Mapping[str, Path]) -> list[Run]:
    """Files of predictions, at the very points that the first run was tested on."""
    if not results.runs:
        return []
    first = results.runs[0]
    return [
        Run(first.protocol, SUBMITTED, name, read_predictions(path, first.predictions))
        for name, path in files.items()
    ]


def _tested(points: pd.DataFrame, design: pd.DataFrame) -> pd.DataFrame:
    testing = design[design["fold"] != NEVER_TESTED]
    return points.join(testing, on="track", how="inner").reset_index(drop=True)
