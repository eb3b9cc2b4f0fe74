"""Who took part, and what they said of the task (thesis 2.5.1, 2.6.1, 2.6.3; 1000 Songs 3.4).

These read the listener columns of a ratings table. Without rater ids, each session is a person.
"""

import pandas as pd

from affetto.annotations import listeners
from affetto.annotations.levels import rater_ids

FEEDBACK = ["feedback_difficulty", "feedback_liking"]
UNCLEAR = "feedback_unclear"


def per_person(ratings: pd.DataFrame) -> pd.DataFrame:
    """A row per rater, with their first answer in each column and their number of `sessions`."""
    people = ratings.groupby(rater_ids(ratings).to_numpy())
    return people.first().assign(sessions=people.size())


def named(people: pd.DataFrame, column: str) -> pd.Series:
    """For each entry of a column of lists, how many of `people` name it, commonest first."""
    entries = listeners.listed(people, column).reset_index().drop_duplicates()
    return entries.iloc[:, -1].value_counts()


def unclear_shares(people: pd.DataFrame, boxes: list[str]) -> pd.Series:
    """Of those who gave any feedback, the share who found each box unclear (Table 2.3)."""
    if UNCLEAR not in people:
        return pd.Series(dtype=float)
    respondents = people[people.filter([*FEEDBACK, UNCLEAR]).notna().any(axis=1)]
    counts = named(respondents, UNCLEAR).groupby(lambda name: name.replace(" ", "_")).sum()
    return (counts.reindex(boxes, fill_value=0) / len(respondents)).dropna()


def suggestions(ratings: pd.DataFrame) -> pd.DataFrame:
    """By term in the column `label`: its `sessions` and `raters`, commonest first (Table 2.5)."""
    terms = listeners.listed(ratings, "label").str.strip(" .!?")
    uses = pd.DataFrame({"term": terms, "rater": rater_ids(ratings).loc[terms.index]})
    uses = uses[uses["term"] != ""].reset_index().drop_duplicates()
    counts = uses.groupby("term")["rater"].agg(sessions="size", raters="nunique")
    return counts.sort_values("sessions", ascending=False, kind="stable")
