"""Finding static valence and arousal that are exchanged, as DEAM's are for the songs of 2013."""

import numpy as np
import pandas as pd

from affetto.annotations import masked
from affetto.annotations.study import Study
from affetto.emotions import SCALES

_MIN_TRACKS = 10
_MIN_Z = 3.0


def song_means(study: Study) -> pd.DataFrame:
    """By track: `subset`, and `static_X` and `curve_X` for valence and arousal, if all exist."""
    if not set(SCALES) <= set(study.scales) & set(study.panels):
        return pd.DataFrame(columns=["subset"])
    means = study.ratings.groupby("track")[SCALES].mean().add_prefix("static_")
    for scale in SCALES:
        levels = study.panels[scale].per_track(lambda values: masked.mean(masked.mean(values)))
        means[f"curve_{scale}"] = levels
    return means.assign(subset=study.subsets).dropna()


def swap_evidence(study: Study) -> pd.DataFrame:
    """Per subset, how each static scale correlates with the songs' mean curves.

    A subset is `swapped` if both scales follow the other's curve better than their own, each by
    three standard errors of Fisher's z. So a copy that has been corrected is left alone.
    """
    rows = []
    for subset, means in song_means(study).groupby("subset"):
        if len(means) < _MIN_TRACKS:
            continue
        static = means[[f"static_{scale}" for scale in SCALES]].to_numpy().T
        curves = means[[f"curve_{scale}" for scale in SCALES]].to_numpy().T
        own, other = masked.correlation(static, curves), masked.correlation(static, curves[::-1])
        gain = np.arctanh(other.clip(0, 0.999)) - np.arctanh(own.clip(0, 0.999))
        swapped = bool((gain * np.sqrt((len(means) - 3) / 2) > _MIN_Z).all())
        rows += [
            (subset, len(means), *row, swapped) for row in zip(SCALES, own, other, strict=True)
        ]
    columns = ["subset", "tracks", "static", "r_own_curve", "r_other_curve", "swapped"]
    return pd.DataFrame(rows, columns=columns)
