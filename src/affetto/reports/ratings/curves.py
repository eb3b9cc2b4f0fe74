"""Agreement on ratings over time."""

import numpy as np
import pandas as pd

from affetto.annotations import agreement, convergence, effects, masked
from affetto.annotations.ceilings import panel_ceilings
from affetto.annotations.cleaning import run_steps
from affetto.annotations.gam import fit_gam
from affetto.annotations.labels import Labels
from affetto.annotations.panel import ORIENTATION_S, Panel
from affetto.annotations.steps import CronbachFilter, RaterFilter
from affetto.annotations.study import ALL, Study
from affetto.emotions import SCALES
from affetto.reports.ratings import figures
from affetto.reports.ratings.findings import Findings

_MOST_SUBSETS = 8
_POST_HOC_LEVEL = 0.01


def song_agreement(panel: Panel) -> pd.DataFrame:
    """By track, each statistic of its curves. The alphas are clipped at 0, as in the thesis."""

    def statistics(values: np.ndarray) -> dict[str, np.ndarray]:
        w = agreement.kendall_w(values)
        return {
            "cronbach_alpha": agreement.cronbach_alpha(values).clip(0),
            "cronbach_alpha_standardised": agreement.cronbach_alpha(values, standardised=True).clip(
                0
            ),
            "icc_2": agreement.icc(values),
            "icc_3": agreement.icc(values, model="consistency"),
            "kendall_w": w,
            "kendall_w_significant": (agreement.kendall_p(values, w) < 0.05) + 0 * w,
            "gam_r2": fit_gam(values)[1],
        }

    return pd.concat(
        pd.DataFrame(statistics(stack.values), panel.tracks[stack.tracks]) for stack in panel.stacks
    )


def describe_curves(study: Study, labels: Labels, out: Findings) -> None:
    out.section("Agreement on curves")
    if set(SCALES) <= set(study.panels) and study.corpus.curves is not None:
        out.figure(
            figures.contours(study.corpus.curves[SCALES].dropna(), study.corpus.curve_scales),
            "Where the continuous ratings lie (1000 Songs, Figure 2).",
        )
    panels = {scale: panel.since(ORIENTATION_S) for scale, panel in study.panels.items()}
    start_s = ORIENTATION_S
    if not all(panel.has_several_raters for panel in panels.values()):
        panels, start_s = study.panels, 0
    panels = {scale: panel for scale, panel in panels.items() if panel.has_several_raters}
    if not panels:
        out.lacks("Agreement on curves, their errors and their ceiling", "several raters' curves")
        return
    songs = {scale: song_agreement(panel) for scale, panel in panels.items()}
    _by_subset(songs, study.subsets, start_s, out)
    _between_subsets(songs, study.subsets, out)
    if set(SCALES) <= set(songs):
        _between_scales(study, songs, out)
    _ceilings(panels, out)
    _selection(Study(study.corpus, study.ratings, panels), out)
    for scale, panel in panels.items():
        _example(scale, panel, songs[scale]["gam_r2"].dropna(), labels, out)
    _over_time(study, out)


def _by_subset(
    songs: dict[str, pd.DataFrame], subsets: pd.Series, start_s: float, out: Findings
) -> None:
    rows = []
    for scale, table in songs.items():
        for subset, part in ({ALL: table} | dict(list(table.groupby(subsets)))).items():
            row = {"scale": scale, "subset": subset, "songs": len(part)}
            row["too few raters or times"] = int(part["gam_r2"].isna().sum())
            for statistic, values in part.items():
                mean = out.record(str(statistic), scale, subset, values.mean())
                spread = values.count() > 1 and statistic != "kendall_w_significant"
                row[str(statistic)] = f"{mean:.3f} ± {values.std():.2f}" if spread else mean
            rows.append(row)
    out.table(
        pd.DataFrame(rows).rename(columns=lambda name: name.replace("_", " ")),
        f"Agreement within a song from {start_s:g} s on: mean and standard deviation over songs "
        "(thesis, Table 4.3). Alphas are clipped at 0. ICC 2 counts raters' offsets as "
        "disagreement, and ICC 3 does not. The test of Kendall's W (p < .05) takes successive "
        "samples as independent, so it overstates significance.",
    )


def _between_subsets(songs: dict[str, pd.DataFrame], subsets: pd.Series, out: Findings) -> None:
    if not 2 <= subsets.nunique() <= _MOST_SUBSETS:
        out.lacks("Kruskal-Wallis between subsets", "two to eight values of `subset` in tracks.csv")
        return
    tests, pairs = [], []
    for scale, table in songs.items():
        for statistic in ("cronbach_alpha", "gam_r2"):
            groups = dict(list(table[statistic].dropna().groupby(subsets)))
            keys = {"scale": scale, "statistic": statistic}
            outcome = effects.kruskal_test(groups)
            tests.append(keys | out.record_test("kruskal_wallis", "h", scale, statistic, outcome))
            found = effects.pairwise_tests(groups, equal_var=False)
            found["margin"] = effects.dunnett_margins(groups, alpha=_POST_HOC_LEVEL)
            found["differ"] = found["difference"].abs() > found["margin"]
            for pair, differ in zip(found["pair"], found["differ"], strict=True):
                out.record(f"dunnett_{statistic}_differ", scale, pair, differ)
            found = out.record_pairs(f"games_howell_{statistic}", scale, found)
            pairs += [keys | row for row in found.to_dict("records")]
    out.table(pd.DataFrame(tests), "Kruskal-Wallis tests between the subsets (thesis 4.4.1).")
    out.table(
        pd.DataFrame(pairs),
        "Post-hoc tests for unequal variances. p is by Games-Howell. In the thesis's "
        f"Dunnett-Tukey-Kramer test, a pair differs at {_POST_HOC_LEVEL:.0%} beyond the margin.",
    )


def _between_scales(study: Study, songs: dict[str, pd.DataFrame], out: Findings) -> None:
    assert study.corpus.curves is not None
    curves, rows = study.corpus.curves, []
    parts = curves[SCALES].groupby(curves["track"].map(study.subsets))
    for subset, points in parts:
        tracks = study.subsets.index[study.subsets == subset]
        w = [songs[scale]["kendall_w"].reindex(tracks) for scale in SCALES]
        outcome = effects.signed_rank_test(*w)
        row = {"subset": subset} | out.record_test(
            "wilcoxon_w", "z", "/".join(SCALES), subset, outcome
        )
        if linked := effects.linear_test(*(points[scale] for scale in SCALES)):
            row["r"] = out.record("curves_r", "/".join(SCALES), subset, linked.statistic)
        rows.append(row)
    out.table(
        pd.DataFrame(rows).rename(columns={"df": "songs"}),
        "Wilcoxon's test of Kendall's W, positive where raters agree more on valence (1000 Songs "
        "3.4), and Pearson's r of valence with arousal over all samples (thesis, Figure 4.8).",
    )


def _ceilings(panels: dict[str, Panel], out: Findings) -> None:
    table = pd.DataFrame({scale: panel_ceilings(panel).mean() for scale, panel in panels.items()}).T
    for metric in ("r", "ccc", "rmse"):
        out.record_all(f"dynamic_ceiling_{metric}", table[metric])
    out.table(
        table.reset_index(names="scale"),
        "The best mean per-song scores that rater noise allows against the plain mean.",
    )


def _selection(study: Study, out: Findings) -> None:
    # DEAM's songs of 2015 were the test set, and not candidates.
    tracks = next(iter(study.panels.values())).tracks
    candidates = tracks[study.subsets.reindex(tracks) != "2015"]
    filtered = run_steps(study, {"raters": RaterFilter()})
    kept = {}
    for combine in ("mean", "min"):
        selected = run_steps(filtered, {"alpha": CronbachFilter(combine=combine)})
        kept[combine] = len(candidates.difference(selected.dropped("curves")))
        out.record(f"selected_by_{combine}_alpha", ALL, ALL, kept[combine])
    out.text(
        f"The 2015 selection (thesis 4.5.3) keeps {kept['mean']} of {len(candidates)} songs if the "
        f"mean of the scales' alphas must pass 0.6, and {kept['min']} if each must."
    )


def _example(scale: str, panel: Panel, r2: pd.Series, labels: Labels, out: Findings) -> None:
    if r2.empty or labels.curves is None:
        return
    ranked = r2.sort_values(kind="stable")
    for word, rank in {"best": -1, "median": len(ranked) // 2}.items():
        track = ranked.index[rank]
        stack = panel.track(track)
        label = labels.curves[labels.curves["track"] == track].set_index("time_s")[scale]
        summaries = {
            "plain mean": masked.mean(stack.values[0], 0),
            "GAM": fit_gam(stack.values)[0][0],
            "label": label.reindex(stack.time_s).to_numpy(),
        }
        out.figure(
            figures.song(stack.time_s, stack.values[0], summaries, scale),
            f"The song with the {word} agreement on {scale}: track {track}, GAM R² "
            f"{r2[track]:.2f} (thesis, Figure 4.5). Raters are grey.",
        )


def _over_time(study: Study, out: Findings) -> None:
    lines, settled = {}, []
    subsets = study.subsets
    if subsets.nunique() > _MOST_SUBSETS:
        subsets[:] = ALL
    for scale, panel in study.panels.items():
        for subset, tracks in subsets.groupby(subsets).groups.items():
            alpha = convergence.alpha_over_time(panel, tracks)
            if alpha.empty:
                continue
            name = scale if subset == ALL else f"{scale}, {subset}"
            lines[name] = alpha
            out.record("krippendorff_alpha_over_time", scale, subset, alpha.mean())
            if (seconds := convergence.orientation_time(alpha)) is not None:
                out.record("orientation_time_s", scale, subset, seconds)
                settled.append(f"{seconds:g} s for {name}")
    if lines:
        out.figure(
            figures.lines(lines, "time (s)", "Krippendorff's alpha"),
            "Agreement at each second, with the songs as items (thesis, Figure 4.7).",
        )
    else:
        out.lacks("Agreement over time", "five songs with several raters' curves")
    if settled:
        out.text(f"Agreement reaches 90% of its later level after {' and '.join(settled)}.")
    else:
        needs = f"agreeing curves of five songs that start within {convergence.LATEST_START_S} s"
        out.lacks("Orientation time", needs)
