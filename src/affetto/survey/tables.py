"""The stored answers as tables, with check clips and rejected participants still in them."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from affetto.survey.questions import GEMS
from affetto.survey.store import Db, Row

KEYS = ["track", "rater"]
_LISTENER = ["age", "gender", "mother_tongue", "english", "preferred_genres", "mood"]
_FEEDBACK = {
    "difficulty": "feedback_difficulty",
    "music_liking": "feedback_liking",
    "unclear": "feedback_unclear",
}
_TRAITS = ["extraversion", "agreeableness", "conscientiousness", "stability", "openness"]


def _answered(db: Db, *names: str, column: str = "answer") -> list[Row]:
    return db.execute(
        f"SELECT rater, button_order, name, track, dimension, steps.batch, local_time, listened_s, "
        f"{column} AS answer FROM steps JOIN participants ON participants.id = participant "
        "WHERE steps.answer IS NOT NULL AND name IN (SELECT value FROM json_each(?)) "
        "ORDER BY steps.id",
        (json.dumps(names),),
    ).fetchall()


def _cells(row: Row) -> dict[str, Any]:
    values = json.loads(row["answer"])
    return {name: "|".join(v) if isinstance(v, list) else v for name, v in values.items()}


def raters(db: Db) -> pd.DataFrame:
    """A row per participant. Each trait is the mean of its two items, from 1 to 7."""
    rows = {row["rater"]: dict(row) for row in db.execute("SELECT rater, status FROM participants")}
    for row in _answered(db, "intake", "personality", "description", "closing"):
        cells = _cells(row)
        if row["name"] == "personality":
            pairs = {trait: (cells[trait], cells[f"{trait}_reversed"]) for trait in _TRAITS}
            cells = {trait: a and b and (a + 8 - b) / 2 for trait, (a, b) in pairs.items()}
        rows[row["rater"]] |= cells
    return _frame([*rows.values()], ["rater", "status"])


def ratings(db: Db) -> pd.DataFrame:
    """A row per track and rater, with the listener columns that the cleaning stage knows."""
    intake = {row["rater"]: _cells(row) for row in _answered(db, "intake")}
    feedback = {
        row["rater"]: {column: _cells(row)[name] for name, column in _FEEDBACK.items()}
        for row in _answered(db, "closing")
    }
    moods = {(row["rater"], row["batch"]): _cells(row) for row in _answered(db, "mood")}
    rows: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    for row in _answered(db, "game", "rating", "about", "scales"):
        cells = _game(row) if row["name"] == "game" else _cells(row)
        if row["name"] in ("game", "scales"):
            cells["listened_s"] = round(row["listened_s"], 1)
        rows[row["track"], row["rater"]] |= {
            **{key: row[key] for key in KEYS},
            **cells,
            **{name: intake[row["rater"]].get(name) for name in _LISTENER},
            **feedback.get(row["rater"], {}),
            **moods.get((row["rater"], row["batch"]), {}),
            "time_of_day": row["local_time"],
        }
    return _frame([*rows.values()], KEYS)


def _game(row: Row) -> dict[str, Any]:
    answer = json.loads(row["answer"])
    return {name: int(name in answer["emotions"]) for name in GEMS} | {
        "liked": int(answer["opinion"] == "like"),
        "disliked": int(answer["opinion"] == "dislike"),
        "familiar": int(bool(answer["familiar"])),
        "label": answer["label"],
        "button_order": row["button_order"],
    }


def curves(db: Db) -> pd.DataFrame:
    """The samples as they were recorded. A dimension is empty at the other one's times."""
    traces: dict[tuple[str, str], dict[str, np.ndarray]] = defaultdict(dict)
    for row in _answered(db, "trace", column="samples"):
        traces[row["track"], row["rater"]][row["dimension"]] = np.array(json.loads(row["answer"]))
    if not traces:
        return _frame([], KEYS)
    dimensions = list(dict.fromkeys(name for own in traces.values() for name in own))
    blocks = []
    for own in traces.values():
        time_s = np.unique(np.concatenate([samples[:, 0] for samples in own.values()]))
        block = np.column_stack([time_s, np.full((len(time_s), len(dimensions)), np.nan)])
        for name, samples in own.items():
            block[np.searchsorted(time_s, samples[:, 0]), 1 + dimensions.index(name)] = samples[
                :, 1
            ]
        blocks.append(block)
    keys = pd.DataFrame([*traces], columns=KEYS, dtype="category")
    keys = keys.loc[keys.index.repeat([len(block) for block in blocks])].reset_index(drop=True)
    return keys.join(pd.DataFrame(np.concatenate(blocks), columns=["time_s", *dimensions]))


def traces(db: Db) -> pd.DataFrame:
    """`track, rater, dimension, values`: each trace at whole seconds, shaped (seconds,)."""
    rows = [
        {key: row[key] for key in [*KEYS, "dimension"]}
        | {"values": np.array(json.loads(row["answer"])["per_second"])}
        for row in _answered(db, "trace")
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "dimension", "values"])


def segments(db: Db) -> pd.DataFrame:
    rows = [
        {key: row[key] for key in KEYS} | segment
        for row in _answered(db, "segments")
        for segment in json.loads(row["answer"])["segments"]
    ]
    return _frame(rows, KEYS)


def _frame(rows: list[dict[str, Any]], keys: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=keys)
