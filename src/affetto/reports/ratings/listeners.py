"""How listeners and their situation change ratings (thesis 2.5.3, 2.7, 4.4.2; 1000 Songs 3.4)."""

import math

import pandas as pd

from affetto.annotations import agreement, effects, listeners
from affetto.annotations.glad import glad
from affetto.annotations.levels import rater_ids
from affetto.annotations.panel import ORIENTATION_S
from affetto.annotations.study import ALL, Study
from affetto.reports.ratings import figures
from affetto.reports.ratings.findings import Findings

_AGE_BANDS = {20: "under 20", 30: "20 to 29", 40: "30 to 39", 50: "40 to 49", math.inf: "50 on"}


def describe_listeners(study: Study, out: Findings) -> None:
    out.section("Listener effects")
    for describe in (
        *(_mixed_models, _ticks_by_liking, _consistency, _confidence, _preference),
        *(_buttons, _language, _situation),
    ):
        describe(study, out)


def _mixed_models(study: Study, out: Findings) -> None:
    ratings = study.ratings
    factors = {
        "mood": listeners.levels(ratings, "mood"),
        "age": listeners.numbers(ratings, "age"),
        "gender": listeners.levels(ratings, "gender"),
        "genre": listeners.genre(study),
        "liking": listeners.liking(ratings),
    }
    for name, factor in factors.items():
        if factor.nunique() < 2:
            column = "`liking`, or `liked` and `disliked`," if name == "liking" else f"`{name}`"
            out.lacks(f"Effect of {name}", f"the column {column} with different values")
            continue
        groups = factor
        if name == "age":
            groups = pd.cut(factor, [0, *_AGE_BANDS], labels=_AGE_BANDS.values(), right=False)
        elif factor.nunique() > listeners.MAX_CATEGORIES:
            groups = pd.qcut(factor, 4, duplicates="drop")
        elif name == "liking" and "liking" not in ratings:
            groups = factor.map({-1: "disliked", 0: "neither", 1: "liked"})
        means = ratings[study.scales].groupby(groups, observed=True).mean()
        rows = []
        for scale in study.scales:
            outcome = effects.mixed_model_test(ratings[scale], factor, ratings["track"])
            test = out.record_test("mixed_model", "chi2", scale, name, outcome)
            rows.append({"scale": scale} | means[scale].add_prefix(f"{name} ").to_dict() | test)
        out.table(
            pd.DataFrame(rows),
            f"Mean rating by {name}, with the likelihood-ratio test in a mixed model that has an "
            "intercept per track (thesis 2.7). The p-values are not corrected for their number.",
        )


def _ticks_by_liking(study: Study, out: Findings) -> None:
    shares = {}
    for opinion in ("liked", "disliked"):
        ticks = study.ratings[study.tick_boxes][listeners.flag(study.ratings, opinion) == 1].sum()
        if len(ticks) > 1 and ticks.any():
            shares[opinion] = ticks / ticks.sum()
            out.record_all("share_of_ticks", shares[opinion], opinion)
    out.table(
        pd.DataFrame(shares).reset_index(names="scale"),
        "Each emotion's share of the ticks, by opinion of the music (thesis, Table 2.10).",
    )


def _consistency(study: Study, out: Findings) -> None:
    ratings, measures = study.ratings, {}
    liking = listeners.liking(ratings).groupby(ratings["track"]).mean()
    if liking.nunique() < 2:
        out.lacks("Liking against consistency", "the column `liking`, or `liked` and `disliked`")
        return
    if len(study.tick_boxes) > 2:
        measures["ICC of the ticked profiles"] = _profile_icc(study, ratings)
        _leaving_out(study, listeners.disliked(ratings), "not disliked", out)
    for scale in study.scales:
        if scale not in study.tick_boxes or len(study.tick_boxes) <= 2:
            measures[f"minus the SD of {scale}"] = -ratings.groupby("track")[scale].std()
    for scale, panel in study.panels.items():
        alpha = panel.since(ORIENTATION_S).per_track(agreement.cronbach_alpha)
        measures[f"alpha of the {scale} curves"] = alpha.clip(lower=0)
    rows = [
        {"consistency": name}
        | out.record_test("liking_consistency", "rho", name, ALL, effects.rank_test(liking, values))
        | {"r": _pearson(name, liking, values, out)}
        for name, values in measures.items()
    ]
    out.table(
        pd.DataFrame(rows),
        "Spearman's rho, its test, and Pearson's r of a track's mean liking with its consistency.",
    )
    name, values = next(iter(measures.items()))
    points = pd.DataFrame({"liking": liking, "consistency": values}).dropna()
    out.figure(
        figures.scatter({"tracks": points}, "mean liking", name),
        "Liking against consistency (thesis, Figure 2.9).",
    )


def _pearson(name: str, liking: pd.Series, values: pd.Series, out: Findings) -> float | None:
    outcome = effects.linear_test(liking, values)
    return out.record("liking_consistency_r", name, ALL, outcome.statistic) if outcome else None


def _profile_icc(study: Study, ratings: pd.DataFrame) -> pd.Series:
    return agreement.per_track_icc(ratings[study.tick_boxes], ratings["track"])


def _leaving_out(study: Study, sessions: pd.Series, subset: str, out: Findings) -> None:
    """Compare each track's ICC with and without some sessions."""
    if not sessions.any() or sessions.all():
        return
    before, after = (_profile_icc(study, r) for r in (study.ratings, study.ratings[~sessions]))
    row = {
        name: out.record("profile_icc", ALL, name, values.mean())
        for name, values in {ALL: before, subset: after}.items()
    }
    test = out.record_test("profile_icc", "t", ALL, subset, effects.paired_test(after, before))
    out.table(pd.DataFrame([row | test]), "Mean ICC of a track's sessions, with the paired t-test.")


def _confidence(study: Study, out: Findings) -> None:
    liking, rows = listeners.liking(study.ratings), []
    for column in study.ratings.filter(regex="^confidence(_|$)"):
        confidence = listeners.numbers(study.ratings, column)
        if outcome := effects.rank_test(confidence, liking):
            test = out.record_test("confidence_liking", "rho", column, ALL, outcome)
            rows.append({"column": column} | test)
            counts = pd.crosstab(_coarse(confidence), _coarse(liking))
            out.figure(
                figures.heatmap(counts, "liking", column),
                "Sessions by confidence and liking (thesis, Figure 4.6).",
            )
    if not rows:
        out.lacks("Confidence against liking", "the columns `confidence` and `liking`")
    out.table(pd.DataFrame(rows), "Spearman's rho of confidence with liking.")


def _coarse(values: pd.Series) -> pd.Series:
    return pd.cut(values, 10) if values.nunique() > listeners.MAX_CATEGORIES else values


def _preference(study: Study, out: Findings) -> None:
    sessions = pd.DataFrame(
        {
            "genre": listeners.genre(study),
            "regular": listeners.prefers_genre(study),
            "liking": listeners.liking(study.ratings),
        }
    ).dropna()
    rows = []
    for genre, part in sessions.groupby("genre"):
        row: dict[str, object] = {"genre": genre}
        for regular, name in {1: "regular listeners", 0: "others"}.items():
            liking = part["liking"][part["regular"] == regular]
            if "liking" in study.ratings:
                row[f"{name}: mean liking"] = liking.mean()
            else:
                row[f"{name}: liked"] = (liking == 1).mean()
                row[f"{name}: disliked"] = (liking == -1).mean()
        counts = pd.crosstab(part["regular"], _coarse(part["liking"])).to_numpy()
        outcome = effects.independence_test(counts)
        rows.append(row | out.record_test("genre_preference", "chi2", "liking", genre, outcome))
    if not rows:
        needs = "the columns `preferred_genres` and `liking` or `liked`, and `genre` in tracks.csv"
        out.lacks("Genre preference against liking", needs)
    out.table(pd.DataFrame(rows), "Liking by genre preference (thesis, Table 2.11).")


def _buttons(study: Study, out: Findings) -> None:
    if len(study.tick_boxes) < 2 or listeners.words(study.ratings, "button_order").isna().all():
        out.lacks("Button position", "tick boxes and the column `button_order`")
        return
    counts = listeners.ticks_by_position(study.ratings, study.tick_boxes)
    side = math.isqrt(len(counts))
    grid = counts.reshape(side, side) if side**2 == len(counts) else counts[None]
    out.table(
        pd.DataFrame(grid).rename(columns=lambda n: f"column {n + 1}"),
        "Ticks by the button's position (thesis, Table 2.2).",
    )
    tests = {"equal shares": effects.uniformity_test(grid)}
    if len(grid) > 1:
        tests["row and column independent"] = effects.independence_test(grid)
    rows = [
        {"hypothesis": name} | out.record_test("button_position", "chi2", ALL, name, outcome)
        for name, outcome in tests.items()
    ]
    out.table(
        pd.DataFrame(rows),
        "Whether position matters is the test of equal shares. The thesis tested independence.",
    )


def _language(study: Study, out: Findings) -> None:
    ratings = study.ratings
    level = listeners.words(ratings, "english")
    beginner = level == "beginner"
    if len(study.tick_boxes) < 3 or not 0 < beginner.sum() < level.count():
        out.lacks("Language proficiency", "tick boxes, and `english` with beginners and others")
        return
    _leaving_out(study, beginner, "no beginners in English", out)
    expertise = glad(ratings, study.tick_boxes).expertise
    is_beginner = beginner[level.notna()].groupby(rater_ids(ratings)).any()
    groups = {
        name: expertise[is_beginner.index[is_beginner == flag]]
        for name, flag in {"beginners": True, "others": False}.items()
    }
    row = {name: out.record("glad_expertise", ALL, name, v.mean()) for name, v in groups.items()}
    outcome = effects.welch_test(*groups.values())
    out.table(
        pd.DataFrame([row | out.record_test("glad_expertise", "t", ALL, "english", outcome)]),
        "Mean GLAD expertise by level of English, with Welch's t-test (thesis 2.5.3).",
    )


def _situation(study: Study, out: Findings) -> None:
    ratings, hour = study.ratings, listeners.hour(study.ratings)
    moods = {name: listeners.levels(ratings, name) for name in ratings.filter(regex="^mood_")}
    factors = dict(moods)
    if hour.notna().any():
        factors["time_of_day"] = hour.astype("category")
        out.figure(
            figures.bars(hour.value_counts().sort_index(), "hour", "sessions"),
            "When people rated (1000 Songs, Figure 3).",
        )
    if "time_of_day" not in factors or "rater" not in ratings:
        out.lacks("ANOVA of the time of day", "the columns `time_of_day` and `rater`")
    if not moods or "rater" not in ratings:
        out.lacks("ANOVA of the mood words", "`rater`, and columns such as `mood_energetic`")
    if "rater" not in ratings:
        return
    rows = []
    for name, factor in factors.items():
        for scale in study.scales:
            outcome = effects.anova_test(ratings[scale], factor, ratings["track"], ratings["rater"])
            test = out.record_test("anova", "f", scale, name, outcome)
            rows.append({"factor": name, "scale": scale} | test)
    out.table(
        pd.DataFrame(rows),
        "Three-way ANOVA with rater and track (1000 Songs, Table 1). A factor must vary within "
        "raters to be told apart from them.",
    )
    if moods:
        word = "mood_energetic" if "mood_energetic" in moods else next(iter(moods))
        means = ratings[study.scales].groupby(moods[word]).mean()
        out.figure(
            figures.lines(dict(means.items()), word, "mean rating"),
            "Ratings by the score given to a nonsense word (1000 Songs, Figure 4).",
        )
