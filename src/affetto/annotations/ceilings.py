"""The best scores that rater noise allows: those of a model that knows the noise-free label."""

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.annotations.agreement import complete, cronbach_alpha
from affetto.annotations.labels import Labels
from affetto.annotations.panel import ORIENTATION_S, Panel, resample
from affetto.corpora.corpus import Corpus

_CURVE_COLUMNS = ["track", "target", "reliability", "r", "ccc", "rmse"]


def static_ceilings(labels: Labels) -> pd.DataFrame:
    """`target, r, r2, rmse` over the kept tracks. It has no rows where raters are unknown."""
    if labels.static is None or labels.static_error is None:
        return pd.DataFrame(columns=["target", "r", "r2", "rmse"])
    noise = (labels.static_error.drop(labels.static_dropped) ** 2).mean().to_numpy()
    spread = labels.static_kept.var()
    r2 = np.clip(1 - masked.ratio(noise, spread.to_numpy(), 1.0), 0, 1)
    return pd.DataFrame({"target": spread.index, "r": r2**0.5, "r2": r2, "rmse": noise**0.5})


def curve_ceilings(corpus: Corpus, *, start_s: float = ORIENTATION_S) -> pd.DataFrame:
    """`track, target, reliability, r, ccc, rmse` against the raters' plain mean, from `start_s`.

    `reliability` is that of the full mean: Cronbach's alpha, clipped at 0. A track with one
    rater has no row.
    """
    tables = [
        panel_ceilings(panel.since(start_s)).reset_index().assign(target=scale)[_CURVE_COLUMNS]
        for scale, panel in resample(corpus).items()
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_CURVE_COLUMNS)


def panel_ceilings(panel: Panel) -> pd.DataFrame:
    """The columns of `curve_ceilings` for one scale, indexed by track."""
    panel = panel.with_values(lambda stack: complete(stack.values)[0])
    reliability = panel.per_track(cronbach_alpha).clip(lower=0)
    spread = panel.per_track(lambda values: masked.variance(masked.mean(values, -2)))
    noise = panel.per_track(
        lambda values: masked.mean(masked.variance(values, -2) / masked.count(values, -2))
    )
    signal = reliability * spread
    ceilings = {
        "reliability": reliability,
        "r": reliability**0.5,
        "ccc": masked.ratio(2 * signal, 2 * signal + noise, 0.0),
        "rmse": noise**0.5,
    }
    return pd.DataFrame(ceilings).dropna()
