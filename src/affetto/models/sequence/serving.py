"""The loader that MLflow calls for a logged sequence model. A table is one song's steps."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from affetto.bundles import load_bundle
from affetto.models.sequence.trained import CurvePredictor


@dataclass(frozen=True)
class _Served:
    predictor: CurvePredictor

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        curves = self.predictor.predict(list(model_input), model_input.to_numpy("float32"))
        return pd.DataFrame(curves, model_input.index, self.predictor.targets)


def _load_pyfunc(path: str) -> _Served:
    return _Served(load_bundle(CurvePredictor, Path(path)))
