"""Features over time that another tool measured, such as DEAM's official openSMILE files."""

from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from affetto.audio.decode import MAX_DURATION_S, Source
from affetto.corpora.feature_table import NOT_FEATURES, feature_name
from affetto.corpora.scales import numeric_columns
from affetto.corpora.tables import ALIASES, read_table
from affetto.errors import AudioError, DataError
from affetto.features.base import Features, FeatureSet
from affetto.features.timeline import STEP_S, Timeline

# The cache takes a tenth of a millisecond per array, so columns are stored in blocks, each under
# its columns' names.
_BLOCK_COLUMNS = 64


class Precomputed(FeatureSet):
    """Reads a table of `time_s` (or openSMILE's `frameTime`) and a column per feature.

    Rows are averaged within each half second. Half seconds without a value are interpolated.
    """

    version: ClassVar[int] = 1
    source_column: ClassVar[str] = "feature_file"

    def measure(self, source: Source) -> Timeline:
        if not isinstance(source, Path):
            raise AudioError("precomputed features come from a table, not from sound")
        try:
            times, table = _read(source)
        except DataError as error:
            raise AudioError(str(error)) from None
        step = (times / STEP_S + 1e-6).astype(int)
        steps = pd.DataFrame(table.to_numpy()).groupby(step).mean().reindex(range(step.max() + 1))
        if np.isnan(steps.to_numpy()).any():
            steps = steps.interpolate(limit_direction="both")
        values, names = steps.to_numpy(np.float32), list(table)
        blocks = {
            " ".join(names[at : at + _BLOCK_COLUMNS]): values[:, at : at + _BLOCK_COLUMNS]
            for at in range(0, len(names), _BLOCK_COLUMNS)
        }
        return Timeline(blocks, np.ones(len(values), np.float32), len(values) * STEP_S)

    def describe(self, timeline: Timeline, spans: np.ndarray) -> Features:
        return {
            feature_name(name): column
            for names, block in timeline.means(spans).items()
            for name, column in zip(names.split(), block.T, strict=True)
        }


def _read(path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    table = read_table(path, required=["time_s"], numbers=["time_s"], aliases=ALIASES)
    values = numeric_columns(table, NOT_FEATURES, path)
    if values.empty:
        raise DataError(f"{path} has no features beside its times")
    untimed = ~table["time_s"].between(0, MAX_DURATION_S)
    if untimed.any():
        raise DataError(
            f"{path}, line {untimed.idxmax()}: its time must be 0 to {MAX_DURATION_S} s"
        )
    if abs(values.to_numpy()).max(initial=0, where=values.notna().to_numpy()) > np.finfo("f4").max:
        raise DataError(f"{path} has values that are too large to be features")
    return table["time_s"].to_numpy(), values
