"""The static experiments of a corpus: each feature set and model under each protocol."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.evaluation.runs import Entries, provenance
from affetto.evaluation.splits import assign_folds
from affetto.evaluation.static.cross_validation import CrossValidated, cross_validate
from affetto.evaluation.static.importance import family_errors, last_eliminated
from affetto.evaluation.static.personal import compare_listeners, fit_listeners, sessions_of
from affetto.evaluation.static.protocols import gather, split
from affetto.evaluation.static.runs import Run, StaticRuns
from affetto.evaluation.static.settings import StaticSettings
from affetto.features.tables import FeatureTables
from affetto.models.static import StaticModel
from affetto.models.training import train
from affetto.models.tuning import fingerprint
from affetto.options import build

logger = logging.getLogger(__name__)


def run_experiments(
    corpus: Corpus,
    labels: Labels,
    tables: FeatureTables,
    settings: StaticSettings,
    entries: Entries,
    *,
    seed: int,
    jobs: int,
    studies: Path | None,
) -> StaticRuns:
    """Every experiment that the settings ask for. The first is the default one."""
    if labels.static is None or not corpus.scales:
        return StaticRuns()
    names = [name for _, name in settings.experiments(corpus, settings.protocols[0])]
    models = {name: build(entries, name, StaticModel, key="models") for name in names}
    runs: list[Run] = []
    for protocol in dict.fromkeys(settings.protocols):
        if runs and protocol == "all_tracks" and not labels.static_dropped:
            continue
        for features, name in settings.experiments(corpus, protocol):
            examples = gather(corpus, labels, tables.table(features), settings)
            design = split(examples, protocol, corpus, labels, folds=settings.folds, seed=seed)
            if design is None and not runs:
                raise DataError(f"static.protocols: {corpus.name} has no usable {protocol}")
            if design is None:
                continue
            examples, folds = design
            logger.info("%s on %s, %s: %d tracks", name, features, protocol, len(examples))
            trainer = partial(
                train,
                models[name],
                bounds=np.array([corpus.scales[target] for target in examples.labels]).T,
                trials=settings.trials,
                inner_folds=settings.inner_folds,
                coverage=settings.coverage,
                seed=seed,
                studies=studies,
            )
            fitted = cross_validate(trainer, examples, folds, jobs=jobs, title=name)
            versions = {part: tables.versions.get(part) for part in features.split("+")}
            about = provenance(corpus) | {"features": features, "versions": versions, "model": name}
            run = Run(
                protocol,
                features,
                name,
                fitted.predictions(),
                fingerprint(examples.features, examples.labels, folds),
                fitted.trials,
                replace(fitted.final, about=fitted.final.about | about),
            )
            if not runs:
                run = _as_default(run, fitted, models[name], corpus, settings.inner_folds, seed)
            runs.append(run)
    return StaticRuns(runs)


def _as_default(
    run: Run, fitted: CrossValidated, model: StaticModel, corpus: Corpus, inner: int, seed: int
) -> Run:
    """Add what only the headline run gets: importance, and the test of listeners' traits."""
    examples, folds = fitted.examples, fitted.folds
    run = replace(run, default=True, importance=family_errors(fitted.by_fold, examples, folds))
    run = replace(run, best_features=last_eliminated(examples))
    sessions = sessions_of(corpus, list(examples.labels))
    if sessions is None:
        return run
    shares = {}
    for fold, regressor in fitted.by_fold.items():
        training = examples.rows(folds != fold)
        inner_folds = assign_folds(training.groups, inner, seed=seed)
        held_out = model.held_out(training, regressor.about["params"], inner_folds)
        shares[fold] = (
            pd.DataFrame(held_out, training.labels.index, regressor.targets),
            _wide(run.predictions[run.predictions["fold"] == fold]),
        )
    groups = pd.Series(examples.groups, examples.labels.index)
    gains = compare_listeners(sessions, shares, groups, seed=seed)
    if gains["ci_low"].iloc[-1] > 0:
        traits = list(sessions.columns.drop(examples.labels.columns))
        listeners = fit_listeners(sessions, _wide(run.predictions), traits)
        run = replace(run, regressor=replace(run.regressor, listeners=listeners))
    return replace(run, listeners=gains)


def _wide(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions.pivot_table("prediction", "track", "target", sort=False)
