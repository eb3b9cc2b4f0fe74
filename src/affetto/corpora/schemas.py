"""Checking a table as it was read, so that a fault is reported with its file, line and column."""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from affetto.corpora.cells import as_numbers, cell_error
from affetto.errors import DataError

logger = logging.getLogger(__name__)

Scales = dict[str, tuple[float, float]]

MAX_TIME_S = 24 * 3600
_FAULTS_SHOWN = 5


def validate(
    table: pd.DataFrame,
    path: Path,
    *,
    filled: Collection[str] = (),
    unique: Collection[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> pd.DataFrame:
    """Check a table from `read_table`, and return it with the columns of `ranges` as floats.

    Columns in `filled` have no gaps, those in `unique` no repeats, and those in `ranges` hold
    numbers from low to high.
    """
    import pandera.pandas as pandera
    from pandera.errors import SchemaErrors

    ranges = ranges or {}
    names = list(dict.fromkeys([*filled, *unique, *ranges]))
    if missing := [name for name in names if name not in table]:
        raise DataError(f"{path} has no column {', '.join(missing)}; it has {', '.join(table)}")
    if table.empty:
        raise DataError(f"{path} has no rows below its header")
    table = table.assign(**{name: as_numbers(table[name], path) for name in ranges})
    faults = {"not_nullable": "the cell is empty", "field_uniqueness": "{} is listed twice"}
    columns = {
        name: pandera.Column(
            checks=[_within(*ranges[name])] if name in ranges else [],
            nullable=name not in filled,
            unique=name in unique,
            report_duplicates="exclude_first",
        )
        for name in names
    }
    try:
        pandera.DataFrameSchema(columns).validate(table, lazy=True, inplace=True)
    except SchemaErrors as error:
        cases = error.failure_cases.sort_values("index")
        lines = [
            str(cell_error(path, line, column, faults.get(check, check).format(value)))
            for line, column, check, value in cases[["index", "column", "check", "failure_case"]]
            .head(_FAULTS_SHOWN)
            .itertuples(index=False)
        ]
        if len(cases) > len(lines):
            lines.append(f"and {len(cases) - len(lines)} more")
        raise DataError("\n".join(lines)) from None
    return table


def _within(low: float, high: float) -> Any:
    import pandera.pandas as pandera

    return pandera.Check.in_range(low, high, error=f"{{:g}} is outside {low:g} to {high:g}")


def without_blanks(table: pd.DataFrame, scales: Collection[str], path: Path) -> pd.DataFrame:
    """Leave out the rows that rate nothing. A gap in only some of the scales stays a gap."""
    gaps = table[list(scales)].isna()
    if gaps.all().any():
        raise DataError(f"{path}, column {gaps.all().idxmax()}: it has no values")
    blank = gaps.all(axis=1)
    if blank.any():
        logger.warning(
            "%s: left out %d rows without a rating, from line %d", path, blank.sum(), blank.idxmax()
        )
    return table[~blank]


def without_repeats(
    table: pd.DataFrame,
    keys: list[str],
    values: Collection[str],
    path: Path,
    *,
    average: bool = False,
) -> pd.DataFrame:
    """One row for each value of `keys`. Rows that differ in `values` are averaged, or refused."""
    repeated = table.duplicated(keys, keep=False)
    if not repeated.any():
        return table
    groups = table[repeated].groupby(keys, sort=False)
    merged = table[repeated].copy()
    for name in table.columns.difference(keys):
        merged[name] = groups[name].transform("mean" if average and name in values else "first")
        differs = (merged[name] != table.loc[repeated, name]) & table.loc[repeated, name].notna()
        if name in values and not average and differs.any():
            line = differs.idxmax()
            first = (merged[keys] == merged.loc[line, keys]).all(axis=1).idxmax()
            raise cell_error(
                path,
                line,
                name,
                f"line {first} has the same {', '.join(keys)} and another value. Remove one of "
                "them or, for ratings, set ingestion.repeats to average",
            )
    merged = merged.drop_duplicates(keys)
    logger.warning("%s: merged %d repeated rows", path, np.sum(repeated) - len(merged))
    return pd.concat([table[~repeated], merged]).sort_index()
