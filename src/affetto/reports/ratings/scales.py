"""How the rated scales relate: frequencies, correlations and factors (thesis 2.6)."""

from itertools import combinations

import numpy as np
import pandas as pd

from affetto.annotations import factors, listeners
from affetto.annotations.masked import FLAT
from affetto.annotations.study import ALL, Study
from affetto.errors import SettingsError
from affetto.reports.ratings import figures
from affetto.reports.ratings.findings import Findings

_MIN_SCALES = 5


def describe_scales(study: Study, out: Findings) -> None:
    out.section("The rated scales")
    ratings = study.ratings
    if boxes := study.tick_boxes:
        shares = ratings[boxes].mean()
        out.record_all("frequency", shares)
        out.table(
            shares.rename("share of sessions").reset_index().rename(columns={"index": "scale"}),
            "How often each box is ticked (thesis, Table 2.3).",
        )
        ticks = ratings[boxes].sum(axis=1).astype(int).value_counts(normalize=True).sort_index()
        out.record_all("ticks_per_session", ticks)
        out.table(
            ticks.rename_axis("ticks").reset_index(name="share of sessions"),
            "How many boxes a session ticks (thesis 2.5.1).",
        )
    scores = ratings[~listeners.disliked(ratings)].groupby("track")[study.scales].mean()
    scores = scores.loc[:, scores.var() > FLAT].dropna()
    genres = listeners.genre(study).groupby(ratings["track"]).first()
    if genres.nunique() > 1 and not scores.empty:
        out.figure(
            figures.boxes(scores, genres, "mean rating of a track"),
            "The tracks' means in the commonest genres (thesis, Figure 2.8).",
        )
    if scores.shape[1] > 1 and len(scores) > 2:
        rho = scores.corr("spearman").dropna(how="all").dropna(axis=1)
        for first, second in combinations(rho, 2):
            out.record("spearman", f"{first}/{second}", ALL, rho.loc[first, second])
        out.figure(
            figures.heatmap(rho, signed=True),
            "Spearman correlations of the tracks' means, without any disliked sessions "
            "(thesis, Table 2.6).",
        )
    if _MIN_SCALES <= scores.shape[1] <= len(scores) / 2 and (scores.var() > FLAT).all():
        _factors(scores, out)
    else:
        out.lacks("Factor analysis", "five scales that vary, and twice as many tracks as scales")


def _factors(scores: pd.DataFrame, out: Findings) -> None:
    scree = factors.scree(scores, seed=out.seed)
    out.record_all("eigenvalue", scree["eigenvalue"])
    names = {"parallel": "parallel analysis", "coordinate": "optimal coordinates"}
    out.figure(
        figures.lines(dict(scree.rename(columns=names).items()), "component", "eigenvalue"),
        "Scree plot (thesis, Figure 2.7).",
    )
    counts = pd.Series(factors.factor_counts(scores, seed=out.seed), name="factors")
    out.record_all("factors", counts)
    out.table(counts.rename_axis("test").reset_index(), "How many factors each test advises.")
    most = factors.most_factors(scores.shape[1])
    chosen = out.settings.factors or int(np.clip(counts.median(), 1, most))
    if chosen > most:
        raise SettingsError(
            f"cleaning.analysis.factors: {scores.shape[1]} scales allow {most}; got {chosen}"
        )
    loadings = factors.loadings(scores, chosen)
    for factor, values in loadings.items():
        out.record_all("loading", values, factor)
    share = out.record("variance_explained", ALL, ALL, (loadings**2).sum(axis=1).mean())
    out.table(
        loadings.reset_index(names="scale"),
        f"Maximum-likelihood loadings after varimax (thesis, Table 2.7). They explain {share:.0%} "
        "of the variance.",
    )
