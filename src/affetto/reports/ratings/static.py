"""Agreement on ratings of whole tracks."""

import pandas as pd

from affetto.annotations import agreement, effects, listeners
from affetto.annotations.ceilings import static_ceilings
from affetto.annotations.glad import glad
from affetto.annotations.labels import Labels
from affetto.annotations.study import ALL, Study
from affetto.emotions import SCALES
from affetto.reports.ratings import figures
from affetto.reports.ratings.findings import Findings


def describe_static(study: Study, labels: Labels, out: Findings) -> None:
    out.section("Agreement on static ratings")
    ratings = study.ratings
    if set(SCALES) <= set(study.scales):
        out.figure(
            figures.contours(ratings[SCALES].dropna(), study.corpus.scales),
            "Where the static ratings lie (1000 Songs, Figure 2).",
        )
    sessions = ratings["track"].value_counts()
    if sessions.max() < 2:
        out.lacks("Agreement on static ratings, and their ceiling", "several raters of a track")
        return
    out.record("sessions", ALL, ALL, len(ratings))
    if sessions.nunique() > 1:
        out.figure(
            figures.bars(sessions.value_counts().sort_index(), "raters of a track", "tracks"),
            "How the ratings are spread over the tracks (thesis, Figure 2.6).",
        )
    _agreement(study, out)
    ceilings = static_ceilings(labels)
    for metric in ("r", "r2", "rmse"):
        out.record_all(f"static_ceiling_{metric}", ceilings.set_index("target")[metric])
    out.table(ceilings, "The best scores that rater noise allows against the cleaned labels.")
    if len(study.tick_boxes) > 1:
        _fleiss(study, out)
        _glad(study, out)
        _majorities(study, out)
    else:
        out.lacks("Fleiss' kappa and GLAD", "tick boxes: scales answered with 0 or 1")
    _by_genre(study, out)


def _agreement(study: Study, out: Findings) -> None:
    parts = {ALL: study.ratings} | dict(
        list(study.ratings.groupby(study.ratings["track"].map(study.subsets)))
    )
    rows = []
    for subset, ratings in parts.items():
        tracks = pd.factorize(ratings["track"])[0]
        for scale in study.scales:
            values = ratings[scale].to_numpy()
            single, mean = agreement.oneway_icc(ratings[scale], ratings["track"])
            found = {
                f"krippendorff_alpha_{level}": agreement.krippendorff_alpha(
                    values, tracks, level=level
                )
                for level in ("ordinal", "interval")
            } | {"icc_1": single, "icc_1_k": mean}
            if (table := agreement.crossed(ratings, scale)) is not None:
                found |= {
                    "static_icc_2": float(agreement.icc(table)),
                    "static_cronbach_alpha": float(agreement.cronbach_alpha(table)),
                    "static_cronbach_alpha_standardised": float(
                        agreement.cronbach_alpha(table, standardised=True)
                    ),
                    "static_kendall_w": float(agreement.kendall_w(table)),
                }
            for statistic, value in found.items():
                out.record(statistic, scale, subset, value)
            rows.append({"scale": scale, "subset": subset, **found})
    if not any("static_icc_2" in row for row in rows):
        out.lacks("Cronbach's alpha of static ratings", "the same raters for most tracks")
    out.table(
        pd.DataFrame(rows).rename(columns=lambda name: name.removeprefix("static_")),
        "Agreement with the tracks as items. icc_1 is the reliability of one rater, and icc_1_k "
        "that of a track's mean.",
    )


def _fleiss(study: Study, out: Findings) -> None:
    parts = {ALL: study.ratings}
    if "disliked" in study.ratings:
        parts["not disliked"] = study.ratings[~listeners.disliked(study.ratings)]
    rows = []
    for subset, ratings in parts.items():
        kappa = agreement.fleiss_kappa(ratings[study.tick_boxes], ratings["track"])
        found = {
            "sessions": len(ratings),
            "fleiss_kappa": kappa.mean(),
            "tracks_with_negative_kappa": int((kappa < 0).sum()),
            "tracks_without_kappa": int(kappa.isna().sum()),
        }
        rows.append(
            {"subset": subset} | {n: out.record(n, ALL, subset, v) for n, v in found.items()}
        )
    out.table(pd.DataFrame(rows), "Fleiss' kappa of each track, averaged (thesis 3.3).")


def _glad(study: Study, out: Findings) -> None:
    fit = glad(study.ratings, study.tick_boxes)
    present = fit.probability > 0.5
    out.record_all("glad_tracks", present.sum())
    out.record_all("glad_difficulty", fit.difficulty.median())
    tracks = out.record("glad_tracks", "any", ALL, int(present.any(axis=1).sum()))
    summary = pd.DataFrame({"tracks": present.sum(), "median difficulty": fit.difficulty.median()})
    unnamed = "" if "rater" in study.ratings else " Without rater ids, each session is a rater."
    out.table(
        summary.reset_index(names="scale"),
        f"The tracks in which GLAD finds each emotion (thesis Eq. 2.4); {tracks} have one or "
        f"more.{unnamed}",
    )
    if "rater" in study.ratings:
        out.rater_tables.append(fit.expertise.reset_index().assign(table="ratings", dimension=ALL))


def _most_rated(study: Study, out: Findings) -> pd.DataFrame:
    if out.settings.genre_tracks is None:
        return study.ratings
    return study.ratings[listeners.most_rated(study, per_genre=out.settings.genre_tracks)]


def _majorities(study: Study, out: Findings) -> None:
    majority = _most_rated(study, out).groupby("track")[study.tick_boxes].mean() > 0.5
    out.record_all("majority_tracks", majority.sum())
    tracks = out.record("majority_tracks", "any", ALL, int(majority.any(axis=1).sum()))
    out.table(
        majority.sum().rename_axis("scale").reset_index(name="tracks"),
        f"The tracks for which most listeners chose an emotion (thesis 2.6.2): {tracks} of "
        f"{len(majority)} have one or more.",
    )


def _by_genre(study: Study, out: Findings) -> None:
    alphas = {}
    for genre, ratings in _most_rated(study, out).groupby(listeners.genre(study)):
        alphas[genre] = {scale: _alpha(ratings, scale) for scale in study.scales}
    table = pd.DataFrame(alphas).dropna(axis=1)
    if table.shape[1] < 2:
        out.lacks("Alpha by genre", "two genres in tracks.csv, of three tracks each")
        return
    pairs = effects.pairwise_tests(dict(table.items()), equal_var=True)
    table["mean"] = table.mean(axis=1)
    for genre, values in table.items():
        out.record_all("genre_alpha", values, genre)
    out.table(
        table.reset_index(names="scale"),
        "Reliability of a track's mean within each of the commonest genres (thesis, Table 2.4): "
        "Cronbach's alpha where the same raters rated the tracks, and otherwise ICC(1, k).",
    )
    if pairs.empty:
        out.lacks("Tukey's test of alpha by genre", "two scales")
    out.table(out.record_pairs("tukey", "genre_alpha", pairs), "Tukey's test between the genres.")


def _alpha(ratings: pd.DataFrame, scale: str) -> float:
    if (table := agreement.crossed(ratings, scale)) is not None:
        return float(agreement.cronbach_alpha(table))
    return agreement.oneway_icc(ratings[scale], ratings["track"])[1]
