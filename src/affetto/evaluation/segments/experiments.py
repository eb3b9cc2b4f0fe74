"""Cross-validating boundary detectors, and the emotion filter, with folds by group."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
from rich.progress import track as with_progress
from threadpoolctl import threadpool_limits

from affetto.corpora.corpus import Corpus
from affetto.evaluation.runs import Entries, provenance
from affetto.evaluation.segments.data import (
    examples_for,
    reference_boundaries,
    usable_tracks,
)
from affetto.evaluation.segments.ratings import predict_rated
from affetto.evaluation.segments.runs import FILTERED, SegmentRuns, found_table, prediction_table
from affetto.evaluation.segments.settings import SegmentSettings
from affetto.evaluation.splits import assign_folds
from affetto.features.base import FeatureSet
from affetto.features.cues import Cues
from affetto.features.tables import FeatureTables
from affetto.models.common_scale import apart_from
from affetto.models.regressor import Regressor
from affetto.models.static import StaticModel
from affetto.models.tuning import fingerprint
from affetto.options import build
from affetto.segmentation.detector import Candidates, Detector, Example, inner
from affetto.segmentation.emotion import emotion_in, segments_between
from affetto.segmentation.emotion_training import train_emotion
from affetto.segmentation.frames import FRAMES
from affetto.segmentation.segmenter import Segmenter

logger = logging.getLogger(__name__)

_MIN_GROUPS = 3


def run_experiments(
    corpus: Corpus,
    tables: FeatureTables,
    clips: pd.DataFrame,
    settings: SegmentSettings,
    models: Entries,
    feature_sets: Entries,
    *,
    seed: int,
) -> tuple[SegmentRuns, Segmenter | None]:
    """Every detector's predictions, and the chosen one trained on all tracks.

    `clips` are the rows of `rated_clips` that the filter may learn from.
    """
    if corpus.segments is None or not settings.wanted_features(corpus):
        return SegmentRuns(), None
    detectors = settings.detectors(models)
    learner = build(models, settings.emotion_model, StaticModel, key="models")
    targets = reference_boundaries(corpus.segments, settings)
    sets = [detector.features for detector in detectors.values()]
    tracks = usable_tracks(corpus, tables, sets if clips.empty else [*sets, "cues"], targets)
    if tracks["group"].nunique() < _MIN_GROUPS:
        logger.warning(
            "No boundary detector is trained: the segmented tracks with usable audio belong to "
            "fewer than %d groups (by %s)",
            _MIN_GROUPS,
            corpus.grouped_by,
        )
        return SegmentRuns(), None
    tracks["fold"] = assign_folds(tracks["group"], settings.folds, seed=seed)
    chosen = detectors[settings.model]
    fit_filter = partial(train_emotion, learner, trials=settings.emotion_trials, seed=seed)
    found = {}
    with threadpool_limits(1):  # The matrices are small, and results repeat exactly.
        for name, detector in detectors.items():
            examples = examples_for(detector, tracks, tables)
            found[name] = _cross_validate(detector, examples, tracks, seed=seed, title=name)
            if detector is chosen:
                weights = detector.fit(list(examples.values()), seed=seed)
        filters = {
            fold: None if clips.empty else fit_filter(apart_from(clips, tested))
            for fold, tested in tracks.groupby("fold")
        }
        segments = _segments(found[settings.model], tracks, tables, filters, settings.min_change)
        emotion = fit_filter(clips)
    headline = settings.model
    if all(model is not None for model in filters.values()):
        found[settings.model + FILTERED] = _starts(segments)
        # The filter is meant to drop structural boundaries, so those cannot judge it.
        headline += FILTERED if settings.marks_emotion(corpus.segments["rater"]) else ""
    table = found_table(found, tracks, detectors).assign(protocol=f"by_{corpus.grouped_by}")
    table["default"] = table["model"] == headline
    runs = SegmentRuns(
        prediction_table(table, targets),
        table,
        segments,
        {name: detector.model_dump(mode="json") for name, detector in detectors.items()},
        fingerprint(corpus.segments, tracks.drop(columns="truth").reset_index()),
        _rated(corpus.segments, tracks, tables, filters),
    )
    features = build(feature_sets, chosen.features, FeatureSet, key="feature_sets")
    about = provenance(corpus)
    segmenter = Segmenter.of(
        chosen, features, weights, emotion=emotion, min_change=settings.min_change, about=about
    )
    return runs, segmenter


def _cross_validate(
    detector: Detector,
    examples: Mapping[str, Example],
    tracks: pd.DataFrame,
    *,
    seed: int,
    title: str,
) -> dict[str, Candidates]:
    found = {}
    for fold in with_progress(sorted(set(tracks["fold"])), description=title):
        tested = tracks["fold"] == fold
        weights = detector.fit([examples[track] for track in tracks.index[~tested]], seed=seed)
        for track in tracks.index[tested]:
            found[track] = detector.detect(examples[track].prepared, weights)
    return found


def _segments(
    found: Mapping[str, Candidates],
    tracks: pd.DataFrame,
    tables: FeatureTables,
    filters: Mapping[int, Regressor | None],
    min_change: float,
) -> pd.DataFrame:
    rows = []
    for track, fold in tracks["fold"].items():
        frames, model = tables.timeline(FRAMES, track), filters[fold]
        emotion = emotion_in(tables.timeline("cues", track), Cues(), model) if model else None
        segments = segments_between(
            inner(found[track].times_s, frames.duration_s),
            frames.duration_s,
            level_db=frames.values["level_db"],
            emotion=emotion,
            min_change=min_change,
        )
        rows += [{"track": track} | vars(segment) for segment in segments]
    return pd.DataFrame(rows).astype(dict.fromkeys(["valence", "arousal", "strength"], float))


def _rated(
    annotated: pd.DataFrame,
    tracks: pd.DataFrame,
    tables: FeatureTables,
    filters: Mapping[int, Regressor | None],
) -> pd.DataFrame:
    parts = [
        predict_rated(rows, emotion_in(tables.timeline("cues", track), Cues(), model))
        for track, rows in annotated.groupby("track")
        if track in tracks.index and (model := filters[tracks.loc[track, "fold"]])
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _starts(segments: pd.DataFrame) -> dict[str, Candidates]:
    """Each track's boundaries: where its segments start, but for the first."""
    return {
        track: replace(Candidates.none(), times_s=times.to_numpy()[1:])
        for track, times in segments.groupby("track")["start_s"]
    }
