"""The report's sections on segments: the annotations, the scores, and example tracks."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from affetto.evaluation.scores import score_table
from affetto.evaluation.segments.agreement import is_transitional
from affetto.evaluation.segments.ratings import score_rated
from affetto.evaluation.segments.runs import SegmentRuns
from affetto.evaluation.segments.scoring import p_values_of_default, track_scores
from affetto.features.cues.scales import MEL_CENTRES_HZ
from affetto.features.tables import FeatureTables
from affetto.features.timeline import Timeline
from affetto.reports.sections import Section, figure, plain, table, text
from affetto.segmentation.frames import FRAMES

_COLUMNS = 600
_MOST_RATINGS = 20


def annotation_section(segments: pd.DataFrame, statistics: pd.DataFrame, beats: str) -> Section:
    lengths = go.Figure(layout={"barmode": "overlay", "xaxis_title": "Length (s)", "height": 320})
    for marked, rows in segments.groupby(is_transitional(segments)):
        name = "transitional" if marked else "stable"
        lengths.add_histogram(x=rows["end_s"] - rows["start_s"], name=name, opacity=0.7)
    caption = (
        "F-measure, precision and recall (f, p, r) are at 3 s and 0.5 s. Fleiss' kappa is on "
        f"{beats} beats. Published values are the thesis's, for emotion in its own 52 songs."
    )
    blocks = [table(statistics, caption), figure(lengths, "Lengths of the annotated segments")]
    return Section("Segment annotations", blocks)


def detector_section(
    runs: SegmentRuns,
    scores: pd.DataFrame,
    tables: FeatureTables,
    rating_scale: tuple[float, float] | None,
) -> Section:
    p_values = p_values_of_default(runs.predictions).map("{:.1e}".format)
    blocks = [
        text(
            "Boundaries match within 3 s (f3, p3, r3) and 0.5 s (f05, p05, r05). Those within "
            "3 s of a track's ends are left out, and scores are averaged over tracks. Every track "
            "is predicted by a model that has not heard its group."
        ),
        table(score_table(scores, ["target", "model"]), "With 95% intervals over groups"),
        table(
            p_values.rename_axis("model").reset_index(name="p"),
            "One-sided Wilcoxon p over the tracks: the default has the higher F at 3 s",
        ),
    ]
    if len(runs.rated) and len(rated := score_rated(runs.rated, rating_scale)):
        caption = "The filter's model on the busiest annotators' own segments (thesis Table 6.3)"
        blocks.append(table(rated.nlargest(_MOST_RATINGS, "segments").sort_index(), caption))
    main = runs.predictions[runs.predictions["default"]]
    ranked = track_scores(main[main["target"] == main["target"].iloc[0]])["f3"].sort_values()
    examples = dict(
        zip(ranked.index[[-1, len(ranked) // 2, 0]], ["best", "median", "worst"], strict=True)
    )
    for track, rank in examples.items():
        plot = track_figure(runs, track, tables.timeline(FRAMES, track))
        blocks.append(figure(plot, f"The {rank} track, {track}: F {ranked[track]:.2f} at 3 s"))
    return Section("Segmentation", blocks)


def track_figure(runs: SegmentRuns, track: str, frames: Timeline) -> go.Figure:
    """The spectrogram, each detector's novelty curve, and reference against found boundaries."""
    found = runs.found[runs.found["track"] == track]
    truths = runs.predictions[runs.predictions["track"] == track].drop_duplicates("target")
    plot = make_subplots(rows=3, shared_xaxes=True, vertical_spacing=0.03)
    plot.add_trace(_spectrogram(frames), row=1, col=1)
    for row in found[found["curve"].map(len) > 0].itertuples():
        height = (row.curve - row.curve.min()) / max(np.ptp(row.curve), 1e-9)
        points = {"x": row.curve_times_s.astype("f4"), "y": height.astype("f4")}
        plot.add_scatter(**points, name=row.model, line_width=1, row=2, col=1)
    marks = [(f"reference: {plain(row.target)}", row.truth, "black") for row in truths.itertuples()]
    marks += [(row.model, row.prediction, "crimson") for row in found.itertuples()]
    for name, times_s, colour in reversed(marks):
        marker = {"symbol": "line-ns-open", "size": 12, "color": colour, "line_width": 2}
        points = {"x": times_s, "y": [name] * len(times_s), "name": name, "marker": marker}
        plot.add_scatter(**points, mode="markers", showlegend=False, row=3, col=1)
    return plot.update_layout(
        height=480 + 40 * len(marks),
        yaxis={"title": "Frequency (Hz)", "type": "log", "tickvals": [100, 300, 1000, 3000]},
        yaxis2_title="Novelty, scaled",
        # Named here, so that a detector that found nothing keeps its row.
        yaxis3={
            "type": "category",
            "categoryarray": [name for name, _, _ in reversed(marks)],
            "range": [-0.5, len(marks) - 0.5],
        },
        xaxis3={"title": "Time (s)", "range": [0, frames.duration_s]},
    )


def _spectrogram(frames: Timeline) -> go.Heatmap:
    parts = np.array_split(frames.values["levels"], min(_COLUMNS, len(frames.weight) * 4))
    levels = np.array([part.mean(axis=0) for part in parts]).round().astype(np.int8)
    step_s = frames.duration_s / len(parts)
    return go.Heatmap(
        z=levels.T, x0=step_s / 2, dx=step_s, y=MEL_CENTRES_HZ, colorscale="Magma", showscale=False
    )
