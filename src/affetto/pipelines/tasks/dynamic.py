"""The dynamic task: curves over time."""

from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from kedro.pipeline import Node

from affetto.annotations.ceilings import curve_ceilings
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.evaluation.dynamic.boards import leaderboards
from affetto.evaluation.dynamic.cross_validation import Trainer
from affetto.evaluation.dynamic.experiments import run_experiments
from affetto.evaluation.dynamic.runs import DynamicRuns, submitted_runs
from affetto.evaluation.dynamic.scoring import score_songs, summarise
from affetto.evaluation.dynamic.settings import DynamicSettings
from affetto.features.tables import FeatureTables
from affetto.models.sequence.trained import CurvePredictor
from affetto.models.tuning import fingerprint
from affetto.pipelines.tracking import log_experiment
from affetto.reports.dynamic import TITLE, dynamic_section, example_curves
from affetto.reports.sections import Section, Sections, text

Settings = DynamicSettings


def train(
    corpus: Corpus,
    labels: Labels,
    tables: FeatureTables,
    settings: DynamicSettings,
    models: dict[str, Any],
    feature_sets: dict[str, Any],
    seed: int,
    jobs: int,
    studies: Path,
) -> tuple[DynamicRuns, list[CurvePredictor]]:
    trainer = Trainer(corpus, labels, settings, models, seed, jobs, studies)
    results, predictor = run_experiments(trainer, tables, feature_sets)
    return results, [predictor] if predictor else []


def evaluate(
    corpus: Corpus,
    results: DynamicRuns,
    predictors: list[CurvePredictor],
    settings: DynamicSettings,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    if not results.runs:
        return pd.DataFrame(), pd.DataFrame(), pd.DataFrame()
    runs = results.runs + submitted_runs(results, settings.prediction_files)
    scores, songs = [], []
    for run in runs:
        songs.append(score_songs(run.predictions).assign(**run.identity))
        scores.append(summarise(songs[-1], seed=seed).assign(task="dynamic", **run.identity))
        log_experiment(
            corpus,
            scores[-1],
            fingerprint=fingerprint(run.predictions.drop(columns="prediction")),
            params=run.options | {"seed": seed, "cpu_s": run.cpu_s},
            trials=run.trials,
            histories=run.histories,
            model=predictors[0] if run.default else None,
        )
    predictions = [run.predictions.assign(**run.identity) for run in runs]
    return (
        pd.concat(scores, ignore_index=True),
        pd.concat(songs, ignore_index=True),
        pd.concat(predictions, ignore_index=True),
    )


def report(
    corpus: Corpus,
    labels: Labels,
    results: DynamicRuns,
    scores: pd.DataFrame,
    songs: pd.DataFrame,
    settings: DynamicSettings,
) -> tuple[Sections, pd.DataFrame, go.Figure]:
    if not results.runs or labels.curves is None:
        return Sections([Section(TITLE, [*map(text, results.notes)])]), pd.DataFrame(), go.Figure()
    first = results.runs[0]
    boards = leaderboards(songs, settings)
    examples = example_curves(first, songs.merge(pd.DataFrame([first.identity])), labels.curves)
    ceilings = curve_ceilings(corpus, start_s=settings.start_s)
    section = dynamic_section(results, scores, boards, ceilings, examples, settings)
    return Sections([section]), boards, examples


TRAINING = [
    Node(
        train,
        [
            *("corpus", "labels", "feature_tables", "params:dynamic", "params:models"),
            *("params:feature_sets", "params:seed", "params:jobs", "studies"),
        ],
        ["runs_dynamic", "model_dynamic"],
        name="train_dynamic",
    )
]
EVALUATION = [
    Node(
        evaluate,
        ["corpus", "runs_dynamic", "model_dynamic", "params:dynamic", "params:seed"],
        ["scores_dynamic", "songs_dynamic", "predictions_dynamic"],
        name="score_dynamic",
    ),
    Node(
        report,
        ["corpus", "labels", "runs_dynamic", "scores_dynamic", "songs_dynamic", "params:dynamic"],
        ["sections_dynamic", "leaderboards_dynamic", "curves_dynamic"],
        name="report_dynamic",
    ),
]
