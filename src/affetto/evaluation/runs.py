"""What the experiments of all three tasks have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from affetto.corpora.corpus import Corpus

Entries = Mapping[str, Mapping[str, Any]]
"""The settings under `models` or `feature_sets`."""

IDENTITY = ["protocol", "features", "model", "default"]
"""The columns that say which run a score or a prediction belongs to."""


@dataclass(frozen=True)
class BaseRun:
    """One feature set and model under one protocol, with its out-of-fold predictions."""

    protocol: str
    features: str
    model: str
    predictions: pd.DataFrame
    default: bool = field(default=False, kw_only=True)

    @property
    def identity(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in IDENTITY}


def provenance(corpus: Corpus) -> dict[str, Any]:
    """What a saved model says about the corpus that it learnt from."""
    return {"corpus": corpus.name, "credit": corpus.credit, "caveat": corpus.caveat}
