"""How far annotators agree on boundaries (thesis section 5.4).

Agreement is among the raters who mark emotion. Where there are none, it is among those who mark
structure, and the thesis's figures are left out because they are of another task.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

from affetto.annotations.agreement import fleiss_kappa, oneway_icc
from affetto.emotions import SCALES
from affetto.evaluation.segments.scoring import (
    METRICS,
    align,
    boundaries_of,
    consensus,
    references,
    score_track,
)
from affetto.features.tables import FeatureTables
from affetto.segmentation.detector import inner
from affetto.segmentation.emotion import TRANSITION
from affetto.segmentation.frames import FRAMES
from affetto.segmentation.repetition_net import beats_in

_Row = tuple[str, str, str, float]

_RETRIEVAL = ["p05", "r05", "f05", "p3", "r3", "f3"]
_PUBLISHED = {
    **{
        (metric, dimension, subset): value
        for dimension, subset, values in [
            ("boundaries", "all pairs", [0.49, 0.48, 0.46, 0.76, 0.76, 0.73]),
            ("arousal", "from valence", [0.83, 0.74, 0.76, 0.89, 0.80, 0.83]),
        ]
        for metric, value in zip(_RETRIEVAL, values, strict=True)
    },
    ("fleiss_kappa", "boundaries", "same beat"): 0.25,
    ("fleiss_kappa", "boundaries", "within one beat"): 0.64,
    ("icc", "strength", "all"): 0.21,
    ("mean", "strength", "all"): 2.17,
    ("mean", "strength", "unanimous"): 3.74,
    ("mean", "strength", "not unanimous"): 2.99,
    ("mean", "length_s", "stable"): 18.92,
    ("sd", "length_s", "stable"): 17.76,
    ("mean", "length_s", "transitional"): 7.16,
    ("sd", "length_s", "transitional"): 7.79,
    ("mean_per_track", "boundaries", "all"): 12.3,
}


def emotional(segments: pd.DataFrame, structural: Collection[str]) -> pd.DataFrame:
    """The rows of the raters who mark emotion, or all rows where there are none."""
    chosen = segments[~segments.rater.isin(structural)]
    return segments if chosen.empty else chosen


def is_transitional(segments: pd.DataFrame) -> pd.Series:
    labels = segments.reindex(columns=["label"]).label.astype("str")
    return labels.str.lower().str.startswith(TRANSITION, na=False)


def boundary_strengths(segments: pd.DataFrame) -> pd.DataFrame:
    """For one rater and track: `time_s`, the change on each scale, and their sum (Eq. 5.2).

    A transition has no rating, so both of its ends get the change from before it to after it.
    """
    ordered = segments.sort_values("start_s")
    ratings = ordered.reindex(columns=SCALES).astype(float)
    changes = (ratings.bfill() - ratings.ffill().shift()).abs()
    strength = changes.sum(axis=1, skipna=False)
    return changes.assign(time_s=ordered.start_s, strength=strength).iloc[1:]


def boundaries_by_scale(segments: pd.DataFrame) -> dict[str, dict[str, np.ndarray]]:
    """For valence and for arousal, each rated track's consensus on where it changes."""
    found: dict[str, dict[str, np.ndarray]] = {scale: {} for scale in SCALES}
    for track, rows in segments.groupby("track"):
        raters = [boundary_strengths(own) for _, own in rows.groupby("rater")]
        rated = [own for own in raters if own.strength.notna().any()]
        for scale in SCALES if rated else []:
            found[scale][track] = consensus(
                [own.time_s[own[scale] > 0].to_numpy() for own in rated]
            )
    return found


def beat_times(tables: FeatureTables) -> tuple[dict[str, np.ndarray], str]:
    """Each track's beats, and whose they are: Essentia's where those have been extracted."""
    if "beat_features" in tables.clips:
        timelines = tables.timelines("beat_features")
        return {track: found.values["beats_s"] for track, found in timelines}, "Essentia's"
    timelines = tables.timelines(FRAMES) if FRAMES in tables.clips else iter([])
    return {track: beats_in(found) for track, found in timelines}, "Affetto's own"


def beat_kappa(raters: list[np.ndarray], beats_s: np.ndarray, *, tolerance: int) -> float:
    """Fleiss' kappa over beats. Marks at most `tolerance` beats apart count as on one beat."""
    middles = (beats_s[1:] + beats_s[:-1]) / 2
    groups = align([np.unique(np.searchsorted(middles, t)) for t in raters], window_s=tolerance)
    marks = np.zeros((len(raters), len(beats_s)))
    marks[:, : len(groups)] = np.isfinite(groups).T  # Kappa ignores the order of the beats.
    return float(fleiss_kappa(pd.DataFrame(marks), pd.Series(np.zeros(len(raters)))).iloc[0])


def agreement(
    segments: pd.DataFrame,
    *,
    beats_s: Mapping[str, np.ndarray],
    structural: Collection[str] = (),
) -> pd.DataFrame:
    """Rows of `statistic, dimension, subset, value, published`, for all that the table allows."""
    durations = segments.groupby("track").end_s.max().to_dict()
    main = emotional(segments, structural)
    rows = [
        *_counts(main, durations),
        *_pairs(main, durations),
        *_kappas(main, durations, beats_s),
        *_strengths(main),
        *_valence_against_arousal(main, durations),
    ]
    for rater in sorted(set(segments.rater) - set(main.rater)):
        scores = _retrieved(references(main), references(segments, rater), durations)
        rows += _rows(scores.mean(), "boundaries", f"from structure: {rater}")
    table = pd.DataFrame(rows, columns=["statistic", "dimension", "subset", "value"]).dropna()
    published = {} if main.rater.isin(structural).all() else _PUBLISHED
    keys = zip(table.statistic, table.dimension, table.subset, strict=True)
    return table.assign(published=[published.get(key, np.nan) for key in keys])


def _rows(values: pd.Series, dimension: str, subset: str) -> list[_Row]:
    return [(str(name), dimension, subset, value) for name, value in values.items()]


def _retrieved(
    reference: Mapping[str, np.ndarray],
    estimate: Mapping[str, np.ndarray],
    durations: Mapping[str, float],
) -> pd.DataFrame:
    shared = [track for track in reference if track in estimate]
    scores = [score_track(reference[track], estimate[track], durations[track]) for track in shared]
    return pd.DataFrame(scores, columns=METRICS, dtype=float)


def _marks(rows: pd.DataFrame, duration_s: float) -> list[np.ndarray]:
    return [inner(boundaries_of(own), duration_s) for _, own in rows.groupby("rater")]


def _counts(segments: pd.DataFrame, durations: Mapping[str, float]) -> Iterator[_Row]:
    marks = [_marks(rows, durations[track]) for track, rows in segments.groupby("track")]
    counts = [len(times) for raters in marks for times in raters]
    yield "mean_per_track", "boundaries", "all", float(np.mean(counts))
    yield "count", "boundaries", "consensus", sum(len(consensus(raters)) for raters in marks)
    kinds = is_transitional(segments).map({False: "stable", True: "transitional"})
    for kind, lengths in (segments.end_s - segments.start_s).groupby(kinds):
        summary = {"mean": lengths.mean(), "sd": lengths.std(), "p90": lengths.quantile(0.9)}
        yield from _rows(pd.Series(summary), "length_s", str(kind))


def _pairs(segments: pd.DataFrame, durations: Mapping[str, float]) -> Iterator[_Row]:
    scores = []
    for track, rows in segments.groupby("track"):
        marks = {rater: boundaries_of(own) for rater, own in rows.groupby("rater")}
        scores += [
            score_track(marks[a], marks[b], durations[track]) | {"pair": f"{a} from {b}"}
            for a, b in itertools.combinations(marks, 2)
        ]
    if not scores:
        return
    table = pd.DataFrame(scores)
    yield "count", "boundaries", "all pairs", len(table)
    yield from _rows(table[METRICS].mean(), "boundaries", "all pairs")
    if 1 < table.pair.nunique() <= 10:
        for pair, means in table.groupby("pair").mean().iterrows():
            yield from _rows(means, "boundaries", str(pair))


def _kappas(
    segments: pd.DataFrame, durations: Mapping[str, float], beats_s: Mapping[str, np.ndarray]
) -> Iterator[_Row]:
    cases = [
        (_marks(rows, durations[track]), beats_s[track])
        for track, rows in segments.groupby("track")
        if rows.rater.nunique() > 1 and len(beats_s.get(track, ())) > 1
    ]
    for tolerance, subset in enumerate(["same beat", "within one beat"]):
        kappas = pd.Series([beat_kappa(*case, tolerance=tolerance) for case in cases], dtype=float)
        yield "fleiss_kappa", "boundaries", subset, kappas.mean()
        yield "fleiss_kappa_sd", "boundaries", subset, kappas.std()


def _strengths(segments: pd.DataFrame) -> Iterator[_Row]:
    rows = []
    for track, marked in segments.groupby("track"):
        raters = [
            boundary_strengths(own).groupby("time_s").strength.max()
            for _, own in marked.groupby("rater")
        ]
        for number, times in enumerate(align([own.index.to_numpy() for own in raters])):
            given = [own[at] for own, at in zip(raters, times, strict=True) if np.isfinite(at)]
            subset = "unanimous" if len(given) == len(raters) else "not unanimous"
            rows += [(f"{track} {number}", subset, strength, len(raters)) for strength in given]
    table = pd.DataFrame(rows, columns=["boundary", "subset", "strength", "raters"]).dropna()
    if table.empty:
        return
    yield "mean", "strength", "all", table.strength.mean()
    yield "sd", "strength", "all", table.strength.std()
    shared = table[table.raters > 1]
    for subset, strengths in shared.groupby("subset").strength:
        yield "mean", "strength", str(subset), strengths.mean()
    repeated = shared[shared.duplicated("boundary", keep=False)]
    yield "icc", "strength", "all", oneway_icc(repeated.strength, repeated.boundary)[0]


def _valence_against_arousal(
    segments: pd.DataFrame, durations: Mapping[str, float]
) -> Iterator[_Row]:
    found = boundaries_by_scale(segments)
    if found["valence"]:
        for scale, tracks in found.items():
            yield "count", scale, "consensus", sum(map(len, tracks.values()))
        scores = _retrieved(found["arousal"], found["valence"], durations)
        yield from _rows(scores.mean(), "arousal", "from valence")
