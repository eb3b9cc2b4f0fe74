"""The two leaderboards: algorithms on fixed features (thesis 4.7), and the reverse (4.8)."""

import pandas as pd

from affetto.evaluation.dynamic.ranking import leaderboard, p_better
from affetto.evaluation.dynamic.runs import SUBMITTED
from affetto.evaluation.dynamic.scoring import METRICS
from affetto.evaluation.dynamic.settings import DynamicSettings

TESTED = ["ccc", "r", "rmse"]


def leaderboards(songs: pd.DataFrame, settings: DynamicSettings) -> pd.DataFrame:
    """`board, target, rank, features, model`, and each metric's mean and SD over the songs.

    `songs` holds every run's per-song scores, those of the default run first. `p_<metric>` is the
    one-sided Wilcoxon p-value for the default model, or features, being better than that row's.
    """
    protocol, features = songs[["protocol", "features"]].iloc[0]
    songs = songs[(songs["protocol"] == protocol) & (songs["target"] != "both")]
    on_main = songs["features"].isin([features, SUBMITTED])
    boards = [_board(songs[on_main], "model", settings).assign(board="algorithms")]
    if not on_main.all():
        fixed = songs[songs["model"] == songs.loc[~on_main, "model"].iloc[0]]
        boards.append(_board(fixed, "features", settings).assign(board="features"))
    joined = pd.concat(boards, ignore_index=True)
    front = ["board", "target", "rank", "features", "model", "songs"]
    return joined[[*front, *joined.columns.drop(front)]]


def _board(songs: pd.DataFrame, system: str, settings: DynamicSettings) -> pd.DataFrame:
    scores = dict(list(songs.set_index("track").groupby(["target", system])))
    rows = []
    for row in leaderboard(songs, system=system, by=settings.rank_by).to_dict("records"):
        own, first = (
            scores[row["target"], row[system]],
            scores[row["target"], songs[system].iloc[0]],
        )
        row |= own[["features", "model"]].iloc[0].to_dict() | {"songs": len(own)}
        for metric in METRICS:
            row |= {metric: own[metric].mean(), f"{metric}_sd": own[metric].std()}
        if own is not first:
            row |= {f"p_{name}": p_better(first[name], own[name], name) for name in TESTED}
        rows.append(row)
    return pd.DataFrame(rows)
