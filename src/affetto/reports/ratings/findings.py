"""Where each analysis of the ratings puts its numbers, its report blocks and what it lacked."""

from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go
from pydantic import Field

from affetto.annotations.effects import Outcome
from affetto.annotations.study import ALL
from affetto.options import Options
from affetto.reports import sections

KEYS = ["statistic", "dimension", "subset"]
_MOST_ROWS = 100


class Analysis(Options):
    """factors: how many to extract; by default the median of the tests' advice.
    genre_tracks: agreement by genre and majorities use so many of each genre's most rated tracks.
    holdout_folds: how many fifths of the raters are left out in turn to judge the consensus.
    """

    factors: int | None = Field(default=None, ge=1)
    genre_tracks: int | None = Field(default=None, ge=3)
    holdout_folds: int = Field(default=5, ge=0, le=5)


@dataclass
class Findings:
    settings: Analysis
    seed: int
    values: dict[tuple[str, str, str], float] = field(default_factory=dict)
    parts: list[sections.Section] = field(default_factory=list)
    lacking: dict[str, str] = field(default_factory=dict)
    rater_tables: list[pd.DataFrame] = field(default_factory=list)

    def section(self, title: str) -> None:
        self.parts.append(sections.Section(title, []))

    def text(self, paragraph: str) -> None:
        self.parts[-1].blocks.append(sections.text(paragraph))

    def table(self, rows: pd.DataFrame, caption: str) -> None:
        if len(rows) > _MOST_ROWS:
            caption += f" The first {_MOST_ROWS} of {len(rows)} rows."
        if len(rows):
            self.parts[-1].blocks.append(sections.table(rows.head(_MOST_ROWS), caption))

    def figure(self, plot: go.Figure, caption: str) -> None:
        self.parts[-1].blocks.append(sections.figure(plot, caption))

    def lacks(self, analysis: str, needs: str) -> None:
        self.lacking[analysis] = needs

    def record(self, statistic: str, dimension: object, subset: object, value: float) -> float:
        """Keep a row of annotations.csv. An undefined value is listed as lacking instead."""
        if pd.isna(value):
            self.lacks(f"{statistic} ({dimension}, {subset})", "more raters or tracks")
        else:
            self.values[statistic, str(dimension), str(subset)] = float(value)
        return value

    def record_all(self, statistic: str, values: pd.Series, subset: object = ALL) -> None:
        """A row for each dimension in the index of `values`."""
        for dimension, value in values.items():
            self.record(statistic, dimension, subset, value)

    def record_test(
        self, test: str, symbol: str, dimension: str, subset: str, outcome: Outcome | None
    ) -> dict[str, object]:
        """Keep `<test>_<symbol>` and `<test>_p`, and return the cells of a table's row."""
        if outcome is None:
            return {symbol: "too little variation"}
        self.record(f"{test}_{symbol}", dimension, subset, outcome.statistic)
        self.record(f"{test}_p", dimension, subset, outcome.p)
        return {symbol: outcome.statistic, "df": str(outcome.df), "p": _p_value(outcome.p)}

    def record_pairs(self, test: str, dimension: str, pairs: pd.DataFrame) -> pd.DataFrame:
        """Keep the p-values of `effects.pairwise_tests`, and return its table for display."""
        for pair, p in zip(pairs["pair"], pairs["p"], strict=True):
            self.record(f"{test}_p", dimension, pair, p)
        return pairs.assign(p=pairs["p"].map(_p_value))


def _p_value(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.2g}"
