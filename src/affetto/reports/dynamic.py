"""The report's section on emotion over time."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from affetto.evaluation.dynamic.boards import TESTED
from affetto.evaluation.dynamic.runs import DynamicRuns, Run
from affetto.evaluation.dynamic.scoring import METRICS
from affetto.evaluation.dynamic.settings import DynamicSettings
from affetto.evaluation.scores import score_table
from affetto.reports.sections import Block, Section, figure, plain, table, text

TITLE = "Emotion over time"

_RATED, _SPREAD, _PREDICTED = "#1c2430", "rgba(110, 125, 145, 0.2)", "#d1495b"
_BOARDS = {
    "algorithms": ("model", "Algorithms on {features}"),
    "features": ("features", "Feature sets with {model}"),
}


def dynamic_section(
    results: DynamicRuns,
    scores: pd.DataFrame,
    boards: pd.DataFrame,
    ceilings: pd.DataFrame,
    examples: go.Figure,
    settings: DynamicSettings,
) -> Section:
    """`ceilings` has the columns of `curve_ceilings`."""
    first, (primary, secondary) = results.runs[0], settings.rank_by
    tested = first.predictions
    blocks = [
        *map(text, results.notes),
        text(
            f"{tested['track'].nunique()} songs are tested under the protocol {first.protocol}. "
            f"Each is scored against its raters' plain mean from {settings.start_s:g} s on, and "
            "the scores are averaged over songs. Pooled scores take all moments together, so they "
            "also reward telling songs apart. Distance is the mean absolute error; for “both” it "
            "is the Euclidean distance."
        ),
        *_ceiling(ceilings.merge(tested[["track", "target"]].drop_duplicates())),
        figure(
            examples,
            f"{first.model}: the best, median and worst song by CCC. "
            "The band is one standard deviation of the raters.",
        ),
        text(
            f"Systems are ranked by {primary}. Neighbours tie unless a one-sided Wilcoxon test "
            f"over the songs gives p < 0.05, and {secondary} then breaks the tie in the same way. "
            "Cells hold the mean ± the standard deviation over songs. The p columns test whether "
            "the default, whose own are empty, is better than that row."
        ),
    ]
    for (board, target), rows in boards.groupby(["board", "target"], sort=False):
        system, caption = _BOARDS[str(board)]
        fixed = {"features": first.features, "model": rows["model"].iloc[0]}
        blocks.append(table(_readable(rows, system), f"{caption.format(**fixed)}: {target}"))
    everything = score_table(scores, ["protocol", "features", "model", "target"])
    blocks.append(table(everything, "All scores, with 95% bootstrap intervals over groups"))
    times = pd.DataFrame(
        [(r.protocol, r.features, r.model, f"{r.cpu_s:.1f}") for r in results.runs if r.cpu_s],
        columns=["protocol", "features", "model", "CPU seconds"],
    )
    return Section(TITLE, [*blocks, table(times, "Time to train and predict all folds")])


def example_curves(run: Run, songs: pd.DataFrame, curves: pd.DataFrame) -> go.Figure:
    """Predicted and rated curves of the best, median and worst song, a row per target.

    `songs` holds the run's per-song scores, and `curves` is the table of that name in `Labels`.
    """
    panels = []
    for target, scores in songs.dropna(subset="ccc").groupby("target", sort=False):
        ranked = scores.sort_values("ccc", ascending=False)
        places = {"Best": 0, "Median": len(ranked) // 2, "Worst": -1}
        panels += [(str(target), label, ranked.iloc[place]) for label, place in places.items()]
    titles = [
        f"{label}: {plain(song['track'][:24])}, CCC {song['ccc']:.2f}" for _, label, song in panels
    ]
    rows = len(panels) // 3
    plot = make_subplots(rows, 3, shared_yaxes=True, subplot_titles=titles)
    for index, (target, _, song) in enumerate(panels):
        points = run.predictions
        points = points[(points["track"] == song["track"]) & (points["target"] == target)]
        points = points.merge(curves[["track", "time_s", f"{target}_sd"]])
        row, column = index // 3 + 1, index % 3 + 1
        for trace in _traces(points, points[f"{target}_sd"].fillna(0)):
            shown = index == 0 and trace.showlegend is None
            plot.add_trace(trace.update(legendgroup=trace.name, showlegend=shown), row, column)
        plot.update_yaxes(title_text=plain(target), row=row, col=1)
    plot.update_xaxes(title_text="seconds", row=rows).update_annotations(font_size=13)
    return plot.update_layout(height=60 + 280 * rows, legend={"orientation": "h", "y": -0.15})


def _traces(points: pd.DataFrame, spread: pd.Series) -> list[go.Scatter]:
    line = {"x": points["time_s"], "mode": "lines"}
    band = line | {"name": "raters' spread", "line_width": 0, "hoverinfo": "skip"}
    return [
        go.Scatter(y=points["truth"] + spread, showlegend=False, **band),
        go.Scatter(y=points["truth"] - spread, fill="tonexty", fillcolor=_SPREAD, **band),
        go.Scatter(y=points["truth"], name="rated", line_color=_RATED, **line),
        go.Scatter(y=points["prediction"], name="predicted", line_color=_PREDICTED, **line),
    ]


def _ceiling(ceilings: pd.DataFrame) -> list[Block]:
    if ceilings.empty:
        return []
    means = ceilings.groupby("target", sort=False)[["reliability", *TESTED]].mean()
    caption = (
        "An estimate of the ceiling set by rater noise, from the reliability of the raters' mean "
        "within each song. It counts raters' lags as noise, so a model can pass it a little"
    )
    return [table(means.reset_index(), caption)]


def _readable(rows: pd.DataFrame, system: str) -> pd.DataFrame:
    shown = rows[["rank", system, "songs"]].copy()
    for metric in METRICS:
        spread = rows[f"{metric}_sd"].map(" ± {:.2f}".format, na_action="ignore").fillna("")
        shown[metric] = rows[metric].map("{:z.3f}".format) + spread.astype("str")
    for name in rows.filter(regex="^p_"):
        shown[name.replace("_", " ")] = rows[name].map("{:.2g}".format, na_action="ignore")
    return shown
