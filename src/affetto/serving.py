"""The loader that MLflow calls for any logged model. Logged models name this module."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import EmotionModel, load_model
from affetto.bundles import kind_of, load_bundle
from affetto.models.regressor import Regressor
from affetto.models.sequence.trained import CurvePredictor
from affetto.segmentation.segmenter import Segmenter


def _static(model: Regressor, clips: pd.DataFrame) -> pd.DataFrame:
    """Features with a row per clip in, a column per target out."""
    return pd.DataFrame(model.predict(clips), clips.index, model.targets)


def _dynamic(model: CurvePredictor, steps: pd.DataFrame) -> pd.DataFrame:
    """One song's features with a row per half second in, a column per target out."""
    curves = model.predict(list(steps), steps.to_numpy("float32"))
    return pd.DataFrame(curves, steps.index, model.targets)


def _segments(model: Segmenter, files: pd.DataFrame) -> pd.DataFrame:
    """A row for each segment of the files in the column `path`."""
    return pd.DataFrame(
        {"path": path} | vars(segment)
        for path in files["path"]
        for segment in model.segment(Path(path))
    )


def _analyses(model: EmotionModel, files: pd.DataFrame) -> list[dict[str, Any]]:
    """The analysis of each file in the column `path`."""
    return [asdict(analyze_source(Path(path), model)) for path in files["path"]]


_ANSWERS: dict[type, Callable[[Any, pd.DataFrame], Any]] = {
    Regressor: _static,
    CurvePredictor: _dynamic,
    Segmenter: _segments,
    EmotionModel: _analyses,
}


@dataclass(frozen=True)
class _Served:
    model: object

    def predict(self, model_input: pd.DataFrame) -> Any:
        return _ANSWERS[type(self.model)](self.model, model_input)


def _load_pyfunc(path: str) -> _Served:
    file = Path(path)
    kind = {kind.__name__: kind for kind in _ANSWERS}[kind_of(file)]
    return _Served(load_model(file) if kind is EmotionModel else load_bundle(kind, file))
