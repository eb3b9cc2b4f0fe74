"""The owner's view: recruitment, coverage, agreement and suspect raters."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from affetto.annotations import agreement
from affetto.evaluation.segments.scoring import boundaries_of, retrieval
from affetto.survey import tables
from affetto.survey.store import Db
from affetto.survey.study import BOUNDARIES, clip_id
from affetto.survey.survey import Survey

_MIN_RATINGS = 5
_MIN_R = 0.1
_MIN_TREND = 0.1
_WINDOW_S = 3.0

_PARTICIPANTS = """
    SELECT rater, worker, status, batch AS batches,
        (SELECT count(*) FROM assignments JOIN tracks USING (track)
         WHERE participant = p.id AND done) AS rated,
        (SELECT json_extract(answer, '$.description') FROM steps
         WHERE participant = p.id AND name = 'description') AS description,
        EXISTS (SELECT 1 FROM steps WHERE participant = p.id AND name = 'intake' AND answered)
         AS introduced
    FROM participants p ORDER BY id
"""
_COVERAGE = """
    SELECT tracks.track, genre, target, coalesce(sum(done AND counted), 0) AS rated,
        coalesce(sum(held_until > CAST(strftime('%s') AS REAL)), 0) AS held
    FROM tracks LEFT JOIN assignments USING (track) WHERE target
    GROUP BY tracks.track ORDER BY 1.0 * rated / target, tracks.track
"""
_VISITS = """
    SELECT worker, session, job, code, answers, batches
    FROM visits JOIN participants ON participants.id = participant ORDER BY visits.id
"""
# A page cannot have been open for less time than the browser says that it played.
_HURRIED = """
    SELECT rater, count(*) FROM steps JOIN participants ON participants.id = participant
    WHERE answer IS NOT NULL AND answered - opened < 0.8 * max(
        listened_s, coalesce(json_array_length(answer, '$.per_second') - 1, 0))
    GROUP BY rater
"""


def overview(survey: Survey) -> dict[str, Any]:
    with survey.store.reading() as db:
        people, coverage, visits = (_rows(db, q) for q in (_PARTICIPANTS, _COVERAGE, _VISITS))
        hurried = db.execute(_HURRIED).fetchall()
        answers = [read(db) for read in (tables.ratings, tables.traces, tables.segments)]
    reasons = defaultdict(list)
    for rater, count in hurried:
        reasons[rater].append(f"answered {count} pages faster than their audio plays")
    active = [person["rater"] for person in people if person["status"] == "active"]
    ratings, traces, segments = (
        table[table["track"].isin([*survey.tracks]) & table["rater"].isin(active)]
        for table in answers
    )
    ratings = ratings.reindex(columns=[*tables.KEYS, *survey.study.scales])
    doubts = [*_failed_checks(survey, *answers), *_unlike(survey, ratings), *_flat(traces)]
    for rater, reason in doubts:
        reasons[rater].append(reason)
    statistics = [*_rating_agreement(ratings), *_curve_agreement(traces), *_boundary_f(segments)]
    return {
        "title": survey.study.title,
        "funnel": _funnel(survey, people),
        "coverage": coverage,
        "agreement": [
            {"scale": scale, "statistic": name, "value": float(v) if np.isfinite(v) else None}
            for scale, name, v in statistics
        ],
        "participants": [person | {"suspect": reasons[person["rater"]]} for person in people],
        "visits": [_shown_visit(survey, visit) for visit in visits],
    }


def _rows(db: Db, query: str) -> list[dict[str, Any]]:
    return [dict(row) for row in db.execute(query)]


def _shown_visit(survey: Survey, visit: dict[str, Any]) -> dict[str, Any]:
    crowd = survey.study.crowd
    return visit if crowd and crowd.platform == "mturk" else visit | {"code": None}


def _funnel(survey: Survey, people: list[dict[str, Any]]) -> list[tuple[str, int]]:
    stages = {"Consented": people, "Answered the intake": [p for p in people if p["introduced"]]}
    if survey.study.qualification:
        tested = [person for person in people if person["status"] != "testing"]
        stages["Finished the test"] = tested
        stages["Passed the scored part"] = [person for person in tested if person["description"]]
        stages["Approved"] = [person for person in tested if person["status"] == "active"]
    stages["Rated a track"] = [person for person in people if person["rated"]]
    stages["Finished a batch"] = [person for person in people if person["batches"]]
    return [(stage, len(reached)) for stage, reached in stages.items()]


def _rating_agreement(ratings: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    for scale in ratings.columns.drop(tables.KEYS):
        values, tracks = ratings[scale].to_numpy(float), ratings["track"].to_numpy()
        alpha = agreement.krippendorff_alpha(values, tracks, level="ordinal")
        yield scale, "Krippendorff's alpha, ordinal", alpha


def _curve_agreement(traces: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    for dimension, rows in traces.groupby("dimension"):
        alphas = [
            agreement.cronbach_alpha(pd.DataFrame([*own]).to_numpy())
            for _, own in rows.groupby("track")["values"]
            if len(own) > 1
        ]
        mean = pd.Series(alphas, dtype=float).clip(lower=0).mean()
        yield f"{dimension} curves", "mean Cronbach's alpha, clipped at 0", mean


def _inner_boundaries(segments: pd.DataFrame) -> np.ndarray:
    return boundaries_of(segments)[1:]


def _boundary_f(segments: pd.DataFrame) -> Iterator[tuple[str, str, float]]:
    scores = []
    for _, rows in segments.groupby("track"):
        marks = [_inner_boundaries(own) for _, own in rows.groupby("rater")]
        pairs = [pair for pair in itertools.combinations(marks, 2) if any(map(len, pair))]
        if pairs:
            scores.append(np.mean([retrieval(*pair, window_s=_WINDOW_S)[0] for pair in pairs]))
    if len(segments):
        yield "boundaries", "mean F-measure between raters at 3 s", pd.Series(scores).mean()


def _failed_checks(
    survey: Survey, ratings: pd.DataFrame, traces: pd.DataFrame, segments: pd.DataFrame
) -> Iterator[tuple[str, str]]:
    passed: dict[str, dict[str, bool]] = defaultdict(dict)
    for check in survey.study.checks:
        clip = clip_id(check.audio)
        for name, expected in check.expect.items():
            if isinstance(expected, str):
                own = traces[(traces["track"] == clip) & (traces["dimension"] == name)]
                found = own.set_index("rater")["values"].map(_trend) == expected
            elif name == BOUNDARIES:
                found = {
                    rater: _has_boundaries(_inner_boundaries(own), np.array(expected))
                    for rater, own in segments[segments["track"] == clip].groupby("rater")
                }
            else:
                own = ratings[ratings["track"] == clip].set_index("rater").reindex(columns=[name])
                found = own[name].dropna().between(*expected)
            for rater, right in found.items():
                passed[rater][clip] = passed[rater].get(clip, True) and right
    for rater, clips in passed.items():
        if failed := sum(not right for right in clips.values()):
            yield rater, f"failed {failed} of {len(clips)} checks"


def _trend(values: np.ndarray) -> str:
    """From the second quarter to the last: in the first, the rater is still finding the level."""
    quarters = np.array_split(np.repeat(values, 4), 4)
    change = quarters[-1].mean() - quarters[1].mean()
    return "neither" if abs(change) < _MIN_TREND else "rises" if change > 0 else "falls"


def _has_boundaries(marked: np.ndarray, expected: np.ndarray) -> bool:
    if not len(expected):
        return not len(marked)
    _, precision, recall = retrieval(expected, marked, window_s=_WINDOW_S)
    return recall == 1 and precision >= 0.5


def _unlike(survey: Survey, ratings: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Raters who never vary and, unless feelings are asked for, who do not follow the others."""
    values = ratings.drop(columns=tables.KEYS).astype(float)
    tracks = values.groupby(ratings["track"])
    others = (tracks.transform("sum") - values) / (tracks.transform("count") - 1)
    own, others = values.to_numpy(), others.where(tracks.transform("count") > 2).to_numpy()
    for rater, rows in ratings.groupby("rater").indices.items():
        if len(rows) < _MIN_RATINGS:
            continue
        if len(np.unique(np.nan_to_num(own[rows]), axis=0)) == 1:
            yield rater, f"gave the same answer to all {len(rows)} tracks"
        elif survey.study.task.kind != "game":
            compared = rows[np.isfinite(others[rows]).all(1) & np.isfinite(own[rows]).all(1)]
            if len(compared) < _MIN_RATINGS:
                continue
            a, b = (table[compared] - table[compared].mean(0) for table in (own, others))
            if (size := np.linalg.norm(a) * np.linalg.norm(b)) and (a * b).sum() < _MIN_R * size:
                yield rater, f"correlates {(a * b).sum() / size:.2f} with the other raters"


def _flat(traces: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for rater, own in traces.groupby("rater")["values"]:
        flat = sum(np.ptp(values) == 0 for values in own)
        if flat > 1 and 2 * flat >= len(own):
            yield rater, f"left the slider still in {flat} of {len(own)} traces"
