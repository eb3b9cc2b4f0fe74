"""How a saved model names its classes, so that it outlives a change of Affetto's modules.

The names on the left are in users' files and never change. A class that is not listed, such as
a user's own, is saved under its import path.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from affetto.options import Options, build

T = TypeVar("T", bound=Options)

SAVED_TYPES = {
    "level_and_contour": "affetto.models.sequence.contour.LevelAndContour",
    "mean_curve": "affetto.models.sequence.linear.MeanCurve",
    "linear_regression": "affetto.models.sequence.linear.LinearRegression",
    "partial_least_squares": "affetto.models.sequence.linear.PartialLeastSquares",
    "multilevel_regression": "affetto.models.sequence.linear.MultiLevelRegression",
    "least_squares_boosting": "affetto.models.sequence.boosting.LeastSquaresBoosting",
    "single_feature_filters": "affetto.models.sequence.boosting.SingleFeatureFilters",
    "combination": "affetto.models.sequence.boosting.Combination",
    "step_svr": "affetto.models.sequence.kernels.SupportVectorRegression",
    "step_gaussian_process": "affetto.models.sequence.kernels.GaussianProcess",
    "kalman_filter": "affetto.models.sequence.kalman.KalmanFilter",
    "random_field": "affetto.models.sequence.fields.RandomField",
    "neural_field": "affetto.models.sequence.fields.NeuralField",
    "lstm": "affetto.models.sequence.recurrent.Lstm",
    "multi_scale_fusion": "affetto.models.sequence.recurrent.MultiScaleFusion",
    "similarity_lstm": "affetto.models.sequence.embedded.SimilarityLstm",
    "autoencoder_lstm": "affetto.models.sequence.embedded.AutoencoderLstm",
    "repetition_net": "affetto.segmentation.repetition_net.RepetitionNet",
    "thesis_cnn": "affetto.segmentation.cnn.ThesisCNN",
    "random_boundaries": "affetto.segmentation.unsupervised.RandomBoundaries",
    "foote": "affetto.segmentation.unsupervised.Foote",
    "convex_nmf": "affetto.segmentation.unsupervised.ConvexNMF",
    "mood_tracking": "affetto.segmentation.unsupervised.MoodTracking",
    "modified_mood_tracking": "affetto.segmentation.unsupervised.ModifiedMoodTracking",
    "structural_features": "affetto.segmentation.unsupervised.StructuralFeatures",
    "segment_frames": "affetto.segmentation.frames.SegmentFrames",
    "beat_features": "affetto.segmentation.thesis_features.BeatFeatures",
    "mel_spectrogram": "affetto.segmentation.thesis_features.MelSpectrogram",
}
_NAMES = {path: name for name, path in SAVED_TYPES.items()}


def to_entry(options: Options) -> dict[str, Any]:
    """The `type` and the options, as plain values."""
    path = f"{type(options).__module__}.{type(options).__qualname__}"
    return {"type": _NAMES.get(path, path), **options.model_dump(mode="json")}


def from_entry(entry: Mapping[str, Any], base: type[T]) -> T:
    """The inverse of `to_entry`."""
    name = entry["type"]
    return build({name: {**entry, "type": SAVED_TYPES.get(name, name)}}, name, base, key="saved")
