"""What cleaning did: the removals, the evidence of a swap, and the judging of the consensus."""

import logging

import pandas as pd

from affetto.annotations import holdout
from affetto.annotations.cleaning import Cleaned
from affetto.annotations.consensus import fit_consensus
from affetto.annotations.levels import fit_ratings
from affetto.annotations.study import ALL, Study
from affetto.annotations.swap import song_means, swap_evidence
from affetto.reports.ratings import figures
from affetto.reports.ratings.findings import Findings

logger = logging.getLogger(__name__)


def describe_removals(cleaned: Cleaned, out: Findings) -> None:
    out.section("Cleaning")
    labels, removals = cleaned.labels, cleaned.after.removals
    if labels.static is not None:
        kept = len(labels.static) - len(labels.static_dropped)
        out.record("tracks_kept", "static", ALL, kept)
        out.text(f"Static labels: {kept} of {cleaned.before.ratings['track'].nunique()} are kept.")
    if labels.curves is not None:
        kept = labels.curves["track"].nunique() - len(labels.curves_dropped)
        panel = next(iter(cleaned.before.panels.values()))
        out.record("tracks_kept", "curves", ALL, kept)
        out.text(f"Curves at {panel.rate_hz} Hz: {kept} of {len(panel.tracks)} tracks are kept.")
    if labels.static is None and labels.curves is None:
        out.text("The corpus has no ratings or curves, so there is nothing to clean.")
    elif removals.empty:
        out.text("No step that removes ratings is switched on.")
    rows = []
    for (step, unit), part in removals.groupby(["step", "unit"], sort=False):
        if not unit:
            rows += [{"step": step, "removed": "", "why": remark} for remark in part["reason"]]
            continue
        why = part["reason"].iloc[0]
        if part["reason"].nunique() > 1:
            why = f"for example, track {part['track'].iloc[0]}: {why}"
        rows.append({"step": step, "removed": f"{part['count'].sum()} {unit}", "why": why})
    out.table(pd.DataFrame(rows), "What each step did. removals.csv has it track by track.")


def describe_swap(cleaned: Cleaned, out: Findings) -> None:
    evidence = swap_evidence(cleaned.as_read)
    if evidence.empty:
        return
    out.section("Static ratings against curves")
    for row in evidence.itertuples():
        out.record("r_with_own_curve", row.static, row.subset, row.r_own_curve)
        out.record("r_with_other_curve", row.static, row.subset, row.r_other_curve)
    swapped = ", ".join(evidence.query("swapped")["subset"].unique())
    if not swapped:
        out.text("There is no sign that static valence and arousal are exchanged.")
    elif swap_evidence(cleaned.before)["swapped"].any():
        warning = (
            f"Valence and arousal are exchanged between the ratings and the curves of subset "
            f"{swapped}, and the labels are left as they are. "
            "cleaning.steps.swapped_labels.enabled=true corrects the static ones."
        )
        logger.warning(warning)
        out.text(warning)
    else:
        out.text(
            f"The files have static valence and arousal exchanged for subset {swapped}. They are "
            "corrected in the labels, and in everything below this section."
        )
    out.table(evidence, "Pearson r of each static scale, as read, with the songs' mean curves.")
    means = song_means(cleaned.as_read)
    for scale in ("valence", "arousal") if swapped else ():
        clouds = {
            subset: part[[f"curve_{scale}", "static_valence"]]
            for subset, part in means.groupby("subset")
        }
        out.figure(
            figures.scatter(clouds, f"mean of the {scale} curves", "static valence, as read"),
            f"The column called valence against the {scale} curves.",
        )


def describe_raters(study: Study, out: Findings) -> None:
    out.section("Raters and their consensus")
    tables = [
        fit_consensus(panel).raters.assign(table="curves", dimension=scale)
        for scale, panel in study.panels.items()
        if panel.has_several_raters
    ]
    if "rater" in study.ratings:
        for scale in study.scales:
            if study.ratings.groupby("track")[scale].count().max() > 1:
                effects = fit_ratings(study.ratings, scale)[1].reset_index()
                tables.append(effects.assign(table="ratings", dimension=scale))
    if not tables:
        out.lacks("Raters' bias, scale, lag and reliability", "several named raters of a track")
        return
    raters = pd.concat(tables, ignore_index=True)
    out.rater_tables.append(raters)
    regular = raters[raters["tracks"] > 1].sort_values("tracks", ascending=False, kind="stable")
    out.table(
        regular.set_index(["rater", "table", "dimension"]).reset_index(),
        "Each rater of several tracks against the average rater; raters.csv has them all. Bias "
        "and noise are on the rated scale, and reliability is the mean correlation of the "
        "rater's curves with the others'.",
    )
    if study.panels and out.settings.holdout_folds:
        _judge_consensus(study, out)


def _judge_consensus(study: Study, out: Findings) -> None:
    scores = holdout.held_out_scores(study, folds=out.settings.holdout_folds, seed=out.seed)
    if scores.empty:
        out.lacks("Judging the consensus", "three raters' curves of a track, past 15 s")
        return
    table = holdout.compare(scores)
    for row in table.to_dict("records"):
        for metric in holdout.METRICS:
            subset = f"{row['method']}, {row['songs']} songs"
            out.record(f"held_out_{metric}", row["target"], subset, row[metric])
    for metric in holdout.METRICS:
        gain, margin = table.pop(f"{metric}_gain"), table.pop(f"{metric}_margin").fillna(0)
        change = gain.map("{:+.4f}".format) + margin.map(" ± {:.4f}".format)
        table[f"change in {metric}"] = change.where(table["method"] != holdout.METHODS[0], "")
    out.table(
        table,
        "How well four fifths of a song's raters predict each of the others, from 15 s on. "
        "Changes are from the plain mean, with 95% margins over songs. The selected songs are "
        "those that the 2015 recipe keeps, fold by fold.",
    )
