"""The static task: values per clip."""

from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from kedro.pipeline import Node

from affetto.annotations.ceilings import static_ceilings
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.evaluation.static.cue_effects import relate_cues
from affetto.evaluation.static.experiments import run_experiments
from affetto.evaluation.static.runs import StaticRuns
from affetto.evaluation.static.scoring import score
from affetto.evaluation.static.settings import StaticSettings
from affetto.features.tables import FeatureTables
from affetto.models.regressor import Regressor
from affetto.pipelines.tracking import log_experiment
from affetto.reports.sections import Sections
from affetto.reports.static import comparison, cue_section, scatter, static_section

Settings = StaticSettings


def train(
    corpus: Corpus,
    labels: Labels,
    tables: FeatureTables,
    settings: StaticSettings,
    models: dict[str, Any],
    seed: int,
    jobs: int,
    studies: Path,
) -> tuple[StaticRuns, list[Regressor]]:
    results = run_experiments(
        corpus, labels, tables, settings, models, seed=seed, jobs=jobs, studies=studies
    )
    return results, [run.regressor for run in results.runs if run.default]


def evaluate(corpus: Corpus, results: StaticRuns, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not results.runs:
        return pd.DataFrame(), pd.DataFrame()
    scores = []
    for run in results.runs:
        scores.append(score(run.predictions, seed=seed).assign(task="static", **run.identity))
        log_experiment(
            corpus,
            scores[-1],
            fingerprint=run.fingerprint,
            params=run.regressor.about["params"] | {"seed": seed},
            trials=run.trials,
            figures={"predictions": scatter(run)},
            model=run.regressor,
        )
    predictions = [run.predictions.assign(**run.identity) for run in results.runs]
    return pd.concat(scores, ignore_index=True), pd.concat(predictions, ignore_index=True)


def report(
    results: StaticRuns, scores: pd.DataFrame, labels: Labels, effects: pd.DataFrame
) -> tuple[Sections, go.Figure]:
    if not results.runs:
        return Sections(), go.Figure()
    sections = [static_section(results.runs, scores, static_ceilings(labels))]
    if len(effects):
        sections.append(cue_section(effects))
    return Sections(sections), comparison(scores)


TRAINING = [
    Node(
        train,
        [
            *("corpus", "labels", "feature_tables", "params:static", "params:models"),
            *("params:seed", "params:jobs", "studies"),
        ],
        ["runs_static", "model_static"],
        name="train_static",
    )
]
EVALUATION = [
    Node(
        evaluate,
        ["corpus", "runs_static", "params:seed"],
        ["scores_static", "predictions_static"],
        name="score_static",
    ),
    Node(relate_cues, ["corpus", "labels", "feature_tables"], "cue_effects", name="relate_cues"),
    Node(
        report,
        ["runs_static", "scores_static", "labels", "cue_effects"],
        ["sections_static", "comparison_static"],
        name="report_static",
    ),
]
