"""What the dynamic task's training hands to its evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from affetto.evaluation.dynamic.submissions import read_predictions
from affetto.evaluation.runs import BaseRun

SUBMITTED = "submitted"
"""Stands for the unknown features behind a file of predictions."""


@dataclass(frozen=True)
class Run(BaseRun):
    """predictions: `track, time_s, target, truth, group, fold, prediction`.

    cpu_s: the processor time for training and predicting all folds.
    histories: learning curves: the error at each epoch, by name.
    """

    cpu_s: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    trials: pd.DataFrame | None = None
    histories: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class DynamicRuns:
    """`notes` say what could not be run, and why."""

    FORMAT_VERSION: ClassVar[int] = 1

    runs: list[Run] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def submitted_runs(results: DynamicRuns, files: Mapping[str, Path]) -> list[Run]:
    """Files of predictions, at the very points that the first run was tested on."""
    if not results.runs:
        return []
    first = results.runs[0]
    return [
        Run(first.protocol, SUBMITTED, name, read_predictions(path, first.predictions))
        for name, path in files.items()
    ]
