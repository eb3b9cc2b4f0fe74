"""The segments task: boundaries, and the emotion between them."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.emotions import emotion_scales
from affetto.evaluation.runs import IDENTITY
from affetto.evaluation.segments.agreement import agreement, beat_times, emotional
from affetto.evaluation.segments.experiments import run_experiments
from affetto.evaluation.segments.runs import FILTERED, SegmentRuns
from affetto.evaluation.segments.scoring import score
from affetto.evaluation.segments.settings import SegmentSettings
from affetto.features.tables import FeatureTables
from affetto.pipelines.tracking import log_experiment
from affetto.reports.sections import Sections
from affetto.reports.segments import annotation_section, detector_section
from affetto.segmentation.emotion_training import rated_clips, with_borrowed
from affetto.segmentation.export import write_tracks
from affetto.segmentation.segmenter import Segmenter

Settings = SegmentSettings


def share_ratings(corpus: Corpus, labels: Labels, tables: FeatureTables) -> pd.DataFrame:
    if labels.static is None or not emotion_scales(corpus.scales) or "cues" not in tables.clips:
        return pd.DataFrame()
    return rated_clips(corpus, labels.static_kept, tables.table("cues"))


def train(
    corpus: Corpus,
    tables: FeatureTables,
    own_clips: pd.DataFrame,
    shared_clips: Path,
    settings: SegmentSettings,
    models: dict[str, Any],
    feature_sets: dict[str, Any],
    seed: int,
) -> tuple[SegmentRuns, list[Segmenter]]:
    if corpus.segments is None:
        return SegmentRuns(), []
    clips = with_borrowed(corpus.name, own_clips, settings.emotion_corpora, shared_clips)
    runs, segmenter = run_experiments(
        corpus, tables, clips, settings, models, feature_sets, seed=seed
    )
    return runs, [segmenter] if segmenter else []


def evaluate(
    corpus: Corpus, runs: SegmentRuns, segmenters: list[Segmenter], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if runs.predictions.empty:
        return pd.DataFrame(), pd.DataFrame()
    scores = []
    for keys, rows in runs.predictions.groupby(IDENTITY, sort=False):
        identity = dict(zip(IDENTITY, keys, strict=True))
        scores.append(score(rows, seed=seed).assign(task="segments", **identity))
        log_experiment(
            corpus,
            scores[-1],
            fingerprint=runs.fingerprint,
            params=runs.options[identity["model"].removesuffix(FILTERED)] | {"seed": seed},
            model=segmenters[0] if identity["default"] else None,
        )
    return pd.concat(scores, ignore_index=True), runs.predictions


def export(runs: SegmentRuns, settings: SegmentSettings, folder: Path) -> pd.DataFrame:
    write_tracks(runs.segments, folder / "segments", formats=settings.export)
    return runs.segments


def report(
    corpus: Corpus,
    tables: FeatureTables,
    runs: SegmentRuns,
    scores: pd.DataFrame,
    settings: SegmentSettings,
) -> tuple[Sections, pd.DataFrame]:
    if corpus.segments is None:
        return Sections(), pd.DataFrame()
    beats_s, tracker = beat_times(tables)
    statistics = agreement(corpus.segments, beats_s=beats_s, structural=settings.structural_raters)
    main = emotional(corpus.segments, settings.structural_raters)
    sections = (
        [] if scores.empty else [detector_section(runs, scores, tables, settings.rating_scale)]
    )
    return Sections([*sections, annotation_section(main, statistics, tracker)]), statistics


TRAINING = [
    Node(
        share_ratings, ["corpus", "labels", "feature_tables"], "rated_clips", name="share_ratings"
    ),
    Node(
        train,
        [
            *("corpus", "feature_tables", "rated_clips", "shared_clips", "params:segments"),
            *("params:models", "params:feature_sets", "params:seed"),
        ],
        ["runs_segments", "model_segments"],
        name="train_segments",
    ),
]
EVALUATION = [
    Node(
        evaluate,
        ["corpus", "runs_segments", "model_segments", "params:seed"],
        ["scores_segments", "predictions_segments"],
        name="score_segments",
    ),
    Node(
        export,
        ["runs_segments", "params:segments", "export_folder"],
        "found_segments",
        name="export_segments",
    ),
    Node(
        report,
        ["corpus", "feature_tables", "runs_segments", "scores_segments", "params:segments"],
        ["sections_segments", "segment_annotations"],
        name="report_segments",
    ),
]
