"""The static task's part of the report."""

from typing import Any

import pandas as pd
import plotly.express as px
import plotly.graph_objects as go

from affetto.evaluation.scores import score_table
from affetto.evaluation.static.runs import Run
from affetto.evaluation.static.scoring import MEAN, p_values_against
from affetto.evaluation.static.settings import BASELINE
from affetto.reports.sections import Section, figure, plain, table, text

_PROTOCOLS = {
    "cleaned": "cross-validation on the tracks that cleaning kept",
    "all_tracks": "cross-validation on every track, including those that cleaning dropped",
    "official_split": "the corpus's own training and test sets, which may share artists",
}


def static_section(runs: list[Run], scores: pd.DataFrame, ceilings: pd.DataFrame) -> Section:
    """`runs[0]` is the default."""
    default = runs[0]
    sizes = {run.protocol: run.predictions["track"].nunique() for run in reversed(runs)}
    protocols = [f"{name}: {_PROTOCOLS[name]} ({sizes[name]} tested)" for name in reversed(sizes)]
    overall = scores[scores["target"] == MEAN] if MEAN in set(scores["target"]) else scores
    assert default.importance is not None
    optional = {
        "The features that outlast recursive elimination (thesis 3.6.2)": default.best_features,
        "The best scores that rater noise allows any model": ceilings,
        "Predicting single responses: the log loss saved by knowing the listener, with its 95% "
        "interval. Where all traits together help, the saved model takes them": default.listeners,
    }
    return Section(
        "Emotion per clip",
        [
            text(f"Protocols. {'; '.join(protocols)}."),
            table(
                score_table(overall, ["protocol", "features", "model"]),
                "Means over the targets. The baseline's pooled r is negative by construction: "
                "leaving out a high fold lowers the training mean.",
            ),
            figure(comparison(scores), "Pearson's r per target, under the main protocol"),
            figure(scatter(default), "Out-of-fold predictions of the default model"),
            figure(
                _heatmap(default.importance, color_continuous_scale="Blues", zmin=0),
                "R² that the default model loses on held-out tracks when a family is shuffled",
            ),
            table(_significance(runs), "One-sided Wilcoxon p: errors below the mean baseline's"),
            *(
                table(rows, name)
                for name, rows in optional.items()
                if rows is not None and len(rows)
            ),
        ],
    )


def cue_section(effects: pd.DataFrame) -> Section:
    """`effects` holds rows of `cue_effects`, with the `source` of their cues."""
    blocks = []
    for source, rows in effects.groupby("source", sort=False):
        kind = "automatic estimates" if source == "cues" else "the corpus's own cues"
        correlations, interactions = (
            rows[rows["test"] == test] for test in ("correlation", "interaction")
        )
        rho = correlations.pivot_table("value", "cue", "target", sort=False)
        found = interactions[interactions["q"] < 0.05].sort_values("p")
        blocks += [
            figure(
                _heatmap(rho, color_continuous_scale="RdBu_r", zmin=-1, zmax=1),
                f"Spearman's correlation of {kind} with the labels (thesis Table 3.3)",
            ),
            table(
                found[["cue", "other", "target", "value", "q"]],
                f"{len(found)} of {len(interactions)} interactions between two cues are "
                "significant at a false discovery rate of 5%",
            ),
        ]
    return Section("Perceptual cues", blocks)


def comparison(scores: pd.DataFrame) -> go.Figure:
    """Bars of r with their intervals, for the first protocol."""
    rows = scores[(scores["protocol"] == scores["protocol"].iloc[0]) & (scores["metric"] == "r")]
    rows = rows.assign(
        run=rows["model"] + " on " + rows["features"],
        target=rows["target"].map(plain),
        above=rows["ci_high"] - rows["value"],
        below=rows["value"] - rows["ci_low"],
    )
    bars = px.bar(
        rows, "target", "value", "run", error_y="above", error_y_minus="below", barmode="group"
    )
    bars.update_traces(error_y={"thickness": 1, "width": 0})
    return bars.update_layout(xaxis_title=None, yaxis_title="r", legend_title=None)


def scatter(run: Run) -> go.Figure:
    """Predicted against rated values, a panel per target."""
    rows = run.predictions.assign(
        **{name: run.predictions[name].map(plain) for name in ("track", "group", "target")}
    )
    panel_rows = -(-rows["target"].nunique() // 3)
    panels = px.scatter(
        rows,
        "truth",
        "prediction",
        facet_col="target",
        facet_col_wrap=3,
        facet_row_spacing=0.2 / panel_rows,
        hover_data=["track", "group"],
        labels={"truth": "rated", "prediction": "predicted"},
        opacity=0.5,
        render_mode="svg",
        height=100 + 280 * panel_rows,
    )
    low, high = rows["truth"].min(), rows["truth"].max()
    panels.add_shape(
        type="line", x0=low, y0=low, x1=high, y1=high, line_width=1, row="all", col="all"
    )
    panels.update_traces(marker_size=4)
    return panels.for_each_annotation(lambda a: a.update(text=a.text.removeprefix("target=")))


def _heatmap(values: pd.DataFrame, **colours: Any) -> go.Figure:
    named = values.rename(index=plain, columns=plain).rename_axis(index=None, columns=None)
    return px.imshow(named, text_auto=".2f", aspect="auto", **colours)


def _significance(runs: list[Run]) -> pd.DataFrame:
    baselines = {run.protocol: run.predictions for run in runs if run.model == BASELINE}
    rows = [
        {"protocol": run.protocol, "features": run.features, "model": run.model}
        | p_values_against(run.predictions, baselines[run.protocol]).map("{:.1e}".format).to_dict()
        for run in runs
        if run.model != BASELINE
    ]
    return pd.DataFrame(rows)
