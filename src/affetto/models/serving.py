"""The loader that MLflow calls for a logged static model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from affetto.bundles import load_bundle
from affetto.models.regressor import Regressor


@dataclass(frozen=True)
class _Served:
    regressor: Regressor

    def predict(self, model_input: pd.DataFrame) -> pd.DataFrame:
        predictions = self.regressor.predict(model_input)
        return pd.DataFrame(predictions, model_input.index, self.regressor.targets)


def _load_pyfunc(path: str) -> _Served:
    return _Served(load_bundle(Regressor, Path(path)))
