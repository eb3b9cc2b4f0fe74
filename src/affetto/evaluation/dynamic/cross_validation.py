"""Cross-validating a sequence model. Whatever is fitted is fitted inside the training fold."""

import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.evaluation.dynamic.data import (
    Steps,
    tested_points,
)
from affetto.evaluation.dynamic.runs import Run
from affetto.evaluation.dynamic.settings import DynamicSettings
from affetto.evaluation.runs import Entries
from affetto.evaluation.splits import NEVER_TESTED
from affetto.features.timeline import STEP_S
from affetto.models.saved_types import to_entry
from affetto.models.sequence.base import SequenceModel, Training
from affetto.models.sequence.search import tuned
from affetto.models.sequence.trained import CurvePredictor
from affetto.options import build

logger = logging.getLogger(__name__)

# Each fold that runs at once holds its own scaled copy of the features.
_BYTES_FOR_COPIES = 1 << 30


@dataclass(frozen=True)
class Trainer:
    """A corpus's curves, and the settings under which models learn from them."""

    corpus: Corpus
    labels: Labels
    settings: DynamicSettings
    models: Entries
    seed: int = 0
    jobs: int = 1
    folder: Path | None = None
    """Where Optuna's studies and the networks' checkpoints persist."""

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
        tested = tested_points(points, design)
        rows, times = tested.groupby("track").indices, tested["time_s"].to_numpy()
        columns = pd.Index(self.targets).get_indexer(tested["target"])
        predictions = np.empty(len(tested))
        histories: dict[str, list[float]] = {}

        def run_fold(fold: int) -> pd.DataFrame:
            def on_epoch(name: str, epoch: int, training: float, validation: float) -> None:
                histories.setdefault(f"{name}/training_rmse", []).append(training)
                histories.setdefault(f"{name}/validation_rmse", []).append(validation)

            inside = design["fold"] == fold
            training = Training(self.seed, on_epoch, name=f"fold{fold}")
            predictor, trials = self.train(model, steps, design.loc[~inside, "group"], training)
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
        options = self.model(model).model_dump(mode="json")
        return Run(protocol, features, model, tested, cpu_s, options, trials, histories)

    def train(
        self, name: str, steps: Steps, groups: pd.Series, training: Training
    ) -> tuple[CurvePredictor, pd.DataFrame]:
        """A model of the tracks that index `groups`, less those that cleaning rejected."""
        assert self.labels.curves is not None
        kept = groups.drop(self.labels.curves_dropped, errors="ignore")
        songs = steps.songs(self.labels.curves, self.targets, kept)
        model, trials = self.model(name), pd.DataFrame()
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
            entry=to_entry(model),
            state=model.fit(songs, replace(training, checkpoints=checkpoints)),
            targets=self.targets,
            bounds=np.array(list(self.corpus.curve_scales.values()), float).T,
            names=steps.names,
            windows_s=self.settings.windows_s,
        )
        return predictor, trials

    def model(self, name: str) -> SequenceModel:
        return build(self.models, name, SequenceModel, key="models")

    @property
    def targets(self) -> list[str]:
        return list(self.corpus.curve_scales)
