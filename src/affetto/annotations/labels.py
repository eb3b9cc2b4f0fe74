"""What cleaning hands to training."""

from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd


@dataclass(frozen=True)
class Labels:
    """Cleaned labels on the corpus's own scales. A table that the corpus lacks is None.

    static: indexed by track, a column per target. It includes the tracks in `static_dropped`.
    static_error: the same shape: each label's standard error. None where raters are unknown.
    curves: `track, time_s` on a regular grid and, for each curve scale X: `X` (the consensus,
        to train on), `X_error` (its standard error), `X_mean` (the plain mean of all raters,
        to score against) and `X_sd` (their spread). It includes the tracks in `curves_dropped`.
        A time at which some scale has no rater has no row. `X_error` is missing only in a
        corpus with one curve per track.
    static_dropped, curves_dropped: the tracks that a cleaning step rejected.
    """

    FORMAT_VERSION: ClassVar[int] = 1

    static: pd.DataFrame | None = None
    static_error: pd.DataFrame | None = None
    static_dropped: list[str] = field(default_factory=list)
    curves: pd.DataFrame | None = None
    curves_dropped: list[str] = field(default_factory=list)

    @property
    def static_kept(self) -> pd.DataFrame:
        """`static` without the rejected tracks."""
        assert self.static is not None
        return self.static.drop(self.static_dropped)
