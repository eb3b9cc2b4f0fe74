"""Cross-validating boundary detectors, and the emotion filter, with folds by group."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from rich.progress import track as with_progress
from threadpoolctl import threadpool_limits

from affetto.corpora.corpus import Corpus
from affetto.errors import SettingsError
from affetto.evaluation.boundaries import CONSENSUS, METRICS, references, score_track
from affetto.evaluation.boundaries_agreement import emotional
from affetto.evaluation.metrics import weighted_mean
from affetto.evaluation.scores import bootstrap_weights, with_interval
from affetto.evaluation.splits import assign_folds
from affetto.features.base import FeatureSet
from affetto.features.cues import Cues
from affetto.features.tables import FeatureTables
from affetto.features.timeline import Timeline
from affetto.models.regressor import Regressor
from affetto.models.static import StaticModel
from affetto.models.tuning import fingerprint
from affetto.options import Options, build
from affetto.segmentation.detector import Candidates, Detector, Example, inner
from affetto.segmentation.emotion import emotion_in, segments_between
from affetto.segmentation.emotion_training import emotion_scales, train_emotion
from affetto.segmentation.frames import FRAMES
from affetto.segmentation.segmenter import Segmenter

logger = logging.getLogger(__name__)

BASELINE = "random_boundaries"
FILTERED = "+filter"
IDENTITY = ["protocol", "features", "model", "default"]
_MIN_GROUPS = 3

Entries = Mapping[str, Mapping[str, Any]]


class SegmentSettings(Options):
    """See conf/base/parameters_segments.yml."""

    model: str
    compare_models: list[str]
    extra_features: list[str]
    folds: int = Field(ge=2)
    reference: str
    structural_raters: list[str]
    min_change: float = Field(ge=0, le=2)
    emotion_model: str
    emotion_corpora: list[str]
    emotion_trials: int = Field(ge=1)
    export: list[Literal["txt", "lab", "svl", "jams"]]

    def wanted_features(self, corpus: Corpus) -> list[str]:
        if corpus.segments is None or corpus.tracks["audio"].isna().all():
            return []
        filters = self.emotion_corpora or emotion_scales(corpus.scales)
        return [FRAMES, *self.extra_features, *(["cues"] if filters else [])]


@dataclass(frozen=True)
class SegmentRuns:
    """Everything here is out of fold.

    predictions: per model, reference (`target`) and track: `truth` and `prediction`, in seconds.
    found: per model and track: `prediction`, and the novelty `curve` at `curve_times_s`.
    segments: the chosen model's segments.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    found: pd.DataFrame = field(default_factory=pd.DataFrame)
    segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    fingerprint: str = ""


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
    detectors = _detectors(settings, models)
    targets = _targets(corpus.segments, settings)
    tracks = _tracks(corpus, tables, detectors, targets, settings)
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
    learner = build(models, settings.emotion_model, StaticModel, key="models")

    def emotion_without(groups: pd.Series) -> Regressor | None:
        allowed = clips if clips.empty else clips[~clips["group"].isin(groups)]
        return train_emotion(learner, allowed, trials=settings.emotion_trials, seed=seed)

    found = {}
    with threadpool_limits(1):  # The matrices are small, and results repeat exactly.
        for name, detector in detectors.items():
            examples = _examples(detector, tracks, tables)
            found[name] = _cross_validate(detector, examples, tracks, seed=seed, title=name)
            if detector is chosen:
                weights = detector.fit(list(examples.values()), seed=seed)
        filters = {fold: emotion_without(rows["group"]) for fold, rows in tracks.groupby("fold")}
        segments = _segments(found[settings.model], tracks, tables, filters, settings.min_change)
        emotion = emotion_without(pd.Series([]))
    headline = settings.model
    if all(model is not None for model in filters.values()):
        starts = segments.groupby("track")["start_s"]
        found[settings.model + FILTERED] = {
            track: replace(Candidates.none(), times_s=times.to_numpy()[1:])
            for track, times in starts
        }
        # The filter is meant to drop structural boundaries, so those cannot judge it.
        raters = (
            set(corpus.segments["rater"])
            if settings.reference == CONSENSUS
            else {settings.reference}
        )
        headline += FILTERED if raters - set(settings.structural_raters) else ""
    table = _found_table(found, tracks, detectors).assign(protocol=f"by_{corpus.grouped_by}")
    table["default"] = table["model"] == headline
    runs = SegmentRuns(
        _predictions(table, targets),
        table,
        segments,
        {name: detector.model_dump(mode="json") for name, detector in detectors.items()},
        fingerprint(corpus.segments, tracks.drop(columns="truth").reset_index()),
    )
    features = build(feature_sets, chosen.features, FeatureSet, key="feature_sets")
    about = {"corpus": corpus.name, "credit": corpus.credit, "caveat": corpus.caveat}
    segmenter = Segmenter.of(
        chosen, features, weights, emotion=emotion, min_change=settings.min_change, about=about
    )
    return runs, segmenter


def score(predictions: pd.DataFrame, *, seed: int) -> pd.DataFrame:
    """For one model: each metric against each reference, averaged over tracks, with intervals."""
    rows = []
    for target, own in predictions.groupby("target", sort=False):
        scores = track_scores(own)
        weights = bootstrap_weights(own["group"], seed=seed)
        rows += [
            {"target": target, "metric": metric}
            | with_interval(weighted_mean(scores[metric].to_numpy(), weights))
            for metric in METRICS
        ]
    return pd.DataFrame(rows)


def track_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    scores = [score_track(r.truth, r.prediction, r.duration_s) for r in predictions.itertuples()]
    return pd.DataFrame(scores, index=predictions["track"])


def one_timeline(tables: FeatureTables, name: str, track: str) -> Timeline:
    only = replace(tables, files=tables.files[tables.files["track"] == track])
    return next(only.timelines(name))[1]


def _detectors(settings: SegmentSettings, models: Entries) -> dict[str, Detector]:
    names = [settings.model, *settings.compare_models, BASELINE]
    detectors = {name: build(models, name, Detector, key="models") for name in names}
    for name, detector in detectors.items():
        if detector.features not in (FRAMES, *settings.extra_features):
            raise SettingsError(f"{name} needs {detector.features} in segments.extra_features")
    return detectors


def _targets(segments: pd.DataFrame, settings: SegmentSettings) -> dict[str, dict[str, np.ndarray]]:
    """Each reference's boundaries by track. The main one is first; structural raters follow."""
    raters = sorted(set(segments["rater"]))
    for key, names in [
        ("reference", {settings.reference} - {CONSENSUS}),
        ("structural_raters", set(settings.structural_raters)),
    ]:
        if unknown := names - set(raters):
            raise SettingsError(
                f"segments.{key}: there is no rater {min(unknown)!r}; there are {', '.join(raters)}"
            )
    agreeing = emotional(segments, settings.structural_raters)
    return {
        name: references(agreeing if name == CONSENSUS else segments, name)
        for name in (settings.reference, *settings.structural_raters)
    }


def _tracks(
    corpus: Corpus,
    tables: FeatureTables,
    detectors: Mapping[str, Detector],
    targets: Mapping[str, Mapping[str, np.ndarray]],
    settings: SegmentSettings,
) -> pd.DataFrame:
    """The tracks that every detector can read. Each is learnt from the first reference it has."""
    truths = {
        track: times for own in reversed(list(targets.values())) for track, times in own.items()
    }
    sets = dict.fromkeys([FRAMES, *(detector.features for detector in detectors.values())])
    usable = tables.table("+".join(sets)).index.intersection(list(truths)).sort_values()
    tracks = corpus.tracks.set_index("track").loc[usable, ["group"]].rename_axis("track")
    return tracks.assign(
        duration_s=tables.clips[FRAMES].get("frames.duration_s"),
        truth=pd.Series(truths, dtype=object),
    ).loc[usable]


def _examples(
    detector: Detector, tracks: pd.DataFrame, tables: FeatureTables
) -> dict[str, Example]:
    return {
        track: Example(
            detector.prepare(timeline), *tracks.loc[track, ["truth", "duration_s", "group"]]
        )
        for track, timeline in tables.timelines(detector.features)
        if track in tracks.index
    }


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
        frames, model = one_timeline(tables, FRAMES, track), filters[fold]
        emotion = emotion_in(one_timeline(tables, "cues", track), Cues(), model) if model else None
        segments = segments_between(
            inner(found[track].times_s, frames.duration_s),
            frames.duration_s,
            level_db=frames.values["level_db"],
            emotion=emotion,
            min_change=min_change,
        )
        rows += [{"track": track} | vars(segment) for segment in segments]
    return pd.DataFrame(rows).astype(dict.fromkeys(["valence", "arousal", "strength"], float))


def _found_table(
    found: Mapping[str, Mapping[str, Candidates]],
    tracks: pd.DataFrame,
    detectors: Mapping[str, Detector],
) -> pd.DataFrame:
    rows = [
        {"model": name, "features": detectors[name.removesuffix(FILTERED)].features, "track": track}
        | {"prediction": it.times_s, "curve_times_s": it.curve_times_s}
        | {"curve": it.curve.astype(float)}
        for name, by_track in found.items()
        for track, it in sorted(by_track.items())
    ]
    return pd.DataFrame(rows).join(tracks[["group", "fold", "duration_s"]], on="track")


def _predictions(
    found: pd.DataFrame, targets: Mapping[str, Mapping[str, np.ndarray]]
) -> pd.DataFrame:
    truths = pd.DataFrame(
        [(name, track, times) for name, own in targets.items() for track, times in own.items()],
        columns=["target", "track", "truth"],
    )
    columns = ["track", "group", "fold", "duration_s", "target", "truth", "prediction", *IDENTITY]
    return truths.merge(found, on="track")[columns]
