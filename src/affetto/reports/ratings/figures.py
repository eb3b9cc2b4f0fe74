"""The papers' figures about ratings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative

from affetto.reports.sections import plain

_MOST_POINTS = 2000
_MOST_CURVES = 30


def _plot(traces: list, x: str, y: str, **layout: object) -> go.Figure:
    axes = {"xaxis_title": plain(x), "yaxis_title": plain(y)}
    return go.Figure(traces, {"height": 380, "colorway": qualitative.D3, **axes, **layout})


def bars(heights: pd.Series, x: str, y: str) -> go.Figure:
    return _plot([go.Bar(x=heights.index.tolist(), y=heights.tolist())], x, y)


def lines(series: Mapping[str, pd.Series], x: str, y: str) -> go.Figure:
    traces = [
        go.Scatter(x=line.index.tolist(), y=line.tolist(), name=plain(name), mode="lines+markers")
        for name, line in series.items()
    ]
    return _plot(traces, x, y, showlegend=True)


def scatter(clouds: Mapping[str, pd.DataFrame], x: str, y: str) -> go.Figure:
    """Each cloud's first column against its second, thinned to 2,000 points."""
    traces = []
    for name, points in clouds.items():
        across, up = points.to_numpy(np.float32)[:: len(points) // _MOST_POINTS + 1].T
        marker = {"size": 5, "opacity": 0.5}
        traces.append(go.Scatter(x=across, y=up, name=plain(name), mode="markers", marker=marker))
    return _plot(traces, x, y)


def boxes(values: pd.DataFrame, groups: pd.Series, y: str) -> go.Figure:
    """A box per column and group, with whiskers at the 5th and 95th percentiles."""
    parts = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
    traces = [
        go.Box(
            x=[plain(column) for column in values],
            name=plain(name),
            **{part: rows.quantile(share).tolist() for part, share in parts.items()},
        )
        for name, rows in values.groupby(groups)
    ]
    return _plot(traces, "", y, boxmode="group")


def heatmap(table: pd.DataFrame, x: str = "", y: str = "", *, signed: bool = False) -> go.Figure:
    colours = {"colorscale": "RdBu", "zmin": -1, "zmax": 1} if signed else {"colorscale": "Blues"}
    cells = go.Heatmap(
        z=table.round(2).to_numpy().tolist(),
        x=[plain(name) for name in table.columns],
        y=[plain(name) for name in table.index],
        texttemplate="%{z}",
        **colours,
    )
    return _plot([cells], x, y, height=440, yaxis_autorange="reversed" if signed else True)


def contours(points: pd.DataFrame, ranges: Mapping[str, tuple[float, float]]) -> go.Figure:
    """The density of two columns, on a grid of nine by nine."""
    x, y = points.columns
    centres = [np.linspace(*ranges[name], 9) for name in (x, y)]
    edges = [np.r_[c - (c[1] - c[0]) / 2, c[-1] + (c[1] - c[0]) / 2] for c in centres]
    counts = np.histogram2d(points[x], points[y], edges)[0]
    trace = go.Contour(z=counts.T.tolist(), x=centres[0], y=centres[1], colorscale="Blues")
    return _plot([trace], x, y, width=520, height=460)


def song(
    time_s: np.ndarray, raters: np.ndarray, summaries: Mapping[str, np.ndarray], y: str
) -> go.Figure:
    """Raters' curves (raters, times) in grey, under their summaries."""
    step = len(time_s) // _MOST_POINTS + 1
    grey = {"line": {"color": "#b8bec7", "width": 1}, "showlegend": False, "hoverinfo": "skip"}
    x = time_s[::step].astype(np.float32)
    traces = [
        go.Scatter(x=x, y=curve[::step].astype(np.float32), mode="lines", **grey)
        for curve in raters[:_MOST_CURVES]
    ]
    for colour, (name, curve) in zip(qualitative.D3, summaries.items(), strict=False):
        line = {"color": colour, "width": 3}
        traces.append(go.Scatter(x=x, y=curve[::step], name=name, mode="lines", line=line))
    return _plot(traces, "time (s)", y)
