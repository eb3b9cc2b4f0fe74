"""The game's feedback (thesis 2.3.1). Other players show only as averages."""

import json
from collections import Counter
from typing import Any

import numpy as np

from affetto.survey.questions import GEMS
from affetto.survey.store import Db, Row
from affetto.survey.survey import Survey

MIN_OTHERS = 3
"""An average over fewer players, or a comparison over fewer songs, would give answers away."""
_MAX_FRIENDS = 20


def score(db: Db, survey: Survey, person: Row) -> float | None:
    """The mean correlation of the player's answers with the others' average answers."""
    return _mean([song["score"] for song in _playlist(db, survey, person)])


def results(db: Db, survey: Survey, person: Row) -> dict[str, Any]:
    playlist = _playlist(db, survey, person)
    histogram: dict[str, Counter[str]] = {name: Counter() for name in GEMS}
    for song in playlist:
        for emotion in song["emotions"]:
            histogram[emotion][song["opinion"] or "neither"] += 1
    return {
        "score": _mean([song["score"] for song in playlist]),
        "histogram": histogram,
        "playlist": playlist,
        "friends": _friends(db, survey, person),
        "invitation": person["invitation"],
    }


def _played(db: Db, participant: int) -> dict[str, dict[str, Any]]:
    rows = db.execute(
        "SELECT track, key, answer FROM steps "
        "WHERE participant = ? AND name = 'game' AND answer IS NOT NULL ORDER BY id",
        (participant,),
    )
    return {row["track"]: json.loads(row["answer"]) | {"key": row["key"]} for row in rows}


def _playlist(db: Db, survey: Survey, person: Row) -> list[dict[str, Any]]:
    songs = []
    for name, answer in _played(db, person["id"]).items():
        track = survey.tracks.get(name)  # None for a check, whose average would be its answer.
        others = _others(db, name, person) if track else None
        songs.append(
            {
                "title": " - ".join(filter(None, [track.artist, track.title])) if track else "",
                "audio": f"audio/{answer['key']}",
                "emotions": answer["emotions"],
                "opinion": answer["opinion"],
                "others": others,
                "score": others and _correlation(answer["emotions"], [*others.values()]),
            }
        )
    return songs


def _others(db: Db, track: str, person: Row) -> dict[str, float] | None:
    """The share of the other players who felt each emotion."""
    (listed,) = db.execute(
        "SELECT json_group_array(json_extract(answer, '$.emotions')) FROM steps "
        "JOIN participants ON participants.id = participant WHERE track = ? AND name = 'game' "
        "AND answer IS NOT NULL AND participant != ? AND status = 'active'",
        (track, person["id"]),
    ).fetchone()
    choices = json.loads(listed)
    if len(choices) < MIN_OTHERS:
        return None
    counts = Counter(emotion for chosen in choices for emotion in chosen)
    return {name: counts[name] / len(choices) for name in GEMS}


def _friends(db: Db, survey: Survey, person: Row) -> list[dict[str, Any]]:
    mine = _played(db, person["id"])
    friends = db.execute(
        "SELECT id FROM participants WHERE id = ? OR inviter = ? ORDER BY id LIMIT ?",
        (person["inviter"], person["id"], _MAX_FRIENDS),
    )
    comparisons = []
    for (friend,) in friends.fetchall():
        pairs = [
            (mine[track]["emotions"], answer["emotions"])
            for track, answer in _played(db, friend).items()
            if track in mine and track in survey.tracks
        ]
        comparison = {"invited_you": friend == person["inviter"], "songs": len(pairs)}
        if len(pairs) >= MIN_OTHERS:
            comparison["score"] = _mean([_correlation(a, _ticks(b)) for a, b in pairs])
            comparison["shared"] = sum(not set(a).isdisjoint(b) for a, b in pairs)
        comparisons.append(comparison)
    return comparisons


def _ticks(emotions: list[str]) -> list[float]:
    return [float(name in emotions) for name in GEMS]


def _correlation(emotions: list[str], shares: list[float]) -> float | None:
    if min(shares) == max(shares):
        return None
    return float(np.corrcoef(_ticks(emotions), shares)[0, 1])


def _mean(scores: list[float | None]) -> float | None:
    known = [value for value in scores if value is not None]
    return sum(known) / len(known) if known else None
