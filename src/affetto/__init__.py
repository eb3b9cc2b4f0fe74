"""Affetto recognises emotion in music."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from affetto.analysis.result import Analysis
from affetto.errors import AffettoError, AudioError, SettingsError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from affetto.analysis.model import EmotionModel

__all__ = ["AffettoError", "Analysis", "AudioError", "analyze"]

# Set here because Kedro's and MLflow's telemetry read these as soon as they are imported.
os.environ.setdefault("KEDRO_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")


def analyze(
    source: str | os.PathLike[str] | ArrayLike,
    sample_rate: float | None = None,
    *,
    model: str | os.PathLike[str] | EmotionModel | None = None,
    min_change: float | None = None,
) -> Analysis:
    """The emotion of one recording. Raises `AudioError` if it cannot be analysed.

    source: an audio or video file, or an array of floats or integers shaped (samples,),
        (channels, samples) or (samples, channels).
    sample_rate: of an array, in Hz.
    model: a trained model, its file or its MLflow URI. The default is the shipped model.
    min_change: how much emotion must change at a boundary. 0 keeps every candidate.
    """
    from dataclasses import replace
    from pathlib import Path

    from affetto.analysis.analyzer import analyze_source
    from affetto.analysis.loading import find_model
    from affetto.audio.arrays import as_samples
    from affetto.segmentation.emotion import check_min_change

    check_min_change(min_change)
    if model is None or isinstance(model, str | os.PathLike):
        model = find_model(model)
    if not isinstance(source, str | os.PathLike):
        if sample_rate is None:
            raise SettingsError("an array needs its sample_rate, in Hz")
        return analyze_source(as_samples(source, sample_rate), model, min_change=min_change)
    if sample_rate is not None:
        raise SettingsError("sample_rate is for arrays: a file states its own")
    path = Path(source).expanduser()
    try:
        return replace(analyze_source(path, model, min_change=min_change), path=str(path))
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from None
