"""A corpus's ratings on their way through the cleaning steps."""

from dataclasses import dataclass, field, replace

import pandas as pd

from affetto.annotations.panel import Panel, resample
from affetto.corpora.corpus import Corpus

ALL = "all"
REMOVAL_COLUMNS = ["step", "table", "track", "unit", "count", "reason"]


@dataclass(frozen=True)
class Study:
    """What a step receives and returns.

    ratings: the corpus's, plus `kept`, which a step clears to leave a session out.
    panels: the curves by scale. A step blanks a rater's curve to leave it out.
    log: tables with `REMOVAL_COLUMNS`. The rows whose unit is "tracks" reject their track.
    """

    corpus: Corpus
    ratings: pd.DataFrame
    panels: dict[str, Panel]
    log: list[pd.DataFrame] = field(default_factory=list)

    @classmethod
    def of(cls, corpus: Corpus, *, rate_hz: int = 2, max_gap_s: float = 10.0) -> "Study":
        """The corpus as it was read, with its curves on a grid."""
        panels = resample(corpus, rate_hz=rate_hz, max_gap_s=max_gap_s)
        ratings = pd.DataFrame(columns=["track"]) if corpus.ratings is None else corpus.ratings
        scales = list(corpus.scales) if corpus.ratings is not None else []
        ratings = ratings.astype(dict.fromkeys(scales, float)).reset_index(drop=True)
        return cls(corpus, ratings.assign(kept=True), panels)

    @property
    def scales(self) -> list[str]:
        return [scale for scale in self.corpus.scales if scale in self.ratings]

    @property
    def kept(self) -> pd.DataFrame:
        return self.ratings[self.ratings["kept"]]

    @property
    def tick_boxes(self) -> list[str]:
        """The scales that are answered yes (1) or no (0), as those of GEMS are."""
        return [
            scale
            for scale in self.scales
            if tuple(self.corpus.scales[scale]) == (0, 1)
            and self.ratings[scale].dropna().isin([0, 1]).all()
        ]

    @property
    def subsets(self) -> pd.Series:
        """By track, the part of the corpus that it belongs to, such as DEAM's year."""
        tracks = self.corpus.tracks.set_index("track")
        return tracks.reindex(columns=["subset"])["subset"].astype("str").fillna(ALL)

    @property
    def removals(self) -> pd.DataFrame:
        if not self.log:
            return pd.DataFrame(columns=REMOVAL_COLUMNS)
        return pd.concat(self.log, ignore_index=True)

    def dropped(self, table: str) -> list[str]:
        """The tracks rejected so far from "ratings" or "curves"."""
        rows = self.removals
        rejected = rows[(rows["table"] == table) & (rows["unit"] == "tracks") & (rows["count"] > 0)]
        return list(rejected["track"].unique())

    def logged(
        self, step: str, table: str, unit: str, counts: pd.Series, reason: str | pd.Series
    ) -> "Study":
        """Record what a step removed. `counts`, and `reason` if it varies, are by track."""
        rows = pd.DataFrame({"count": counts.astype(int), "reason": reason}, counts.index)
        rows = rows[rows["count"] > 0].rename_axis("track").reset_index()
        if rows.empty:
            return self
        rows = rows.assign(step=step, table=table, unit=unit)[REMOVAL_COLUMNS]
        return replace(self, log=[*self.log, rows])

    def rejecting(self, step: str, table: str, reasons: pd.Series) -> "Study":
        """Reject the tracks in the index of `reasons`, unless an earlier step has."""
        reasons = reasons.drop(self.dropped(table), errors="ignore")
        return self.logged(step, table, "tracks", pd.Series(1, reasons.index), reasons)

    def noting(self, step: str, remark: str) -> "Study":
        """Record why a step removed nothing, or what it changed."""
        row = pd.DataFrame([[step, "", "", "", 0, remark]], columns=REMOVAL_COLUMNS)
        return replace(self, log=[*self.log, row])
