"""The report's account of the participants and their feedback.

What only one person wrote may be personal, and a report is passed around, so it is left out.
"""

import pandas as pd

from affetto.annotations import listeners, participants
from affetto.annotations.study import ALL, Study
from affetto.reports.ratings.findings import Findings

_AMOUNTS = ["age", *participants.FEEDBACK]
_CHOICES = ["gender", "mother_tongue", "english", "preferred_genres"]
_COMMONEST = 5
_TERMS = 20


def describe_participants(study: Study, out: Findings) -> None:
    out.section("Participants")
    ratings = study.ratings.drop(columns=study.scales)
    people = participants.per_person(ratings)
    amounts = _AMOUNTS
    if "rater" in ratings:
        amounts = ["sessions", *amounts]
        out.record("raters", ALL, ALL, len(people))
        out.text(f"{len(people)} raters took part (thesis 2.5.1; 1000 Songs 3.4).")
    elif people.filter([*_AMOUNTS, *_CHOICES]).size:
        out.text("There are no rater ids, so each session counts as a person.")
    _amounts(people, amounts, out)
    _choices(people, out)
    if (familiar := listeners.flag(ratings, "familiar")).notna().any():
        share = out.record("familiar", ALL, ALL, familiar.mean())
        out.text(f"The music was familiar in {share:.1%} of the sessions (thesis 4.4.2).")
    if study.tick_boxes:
        _unclear(people, study.tick_boxes, out)
    _suggestions(ratings, out)


def _amounts(people: pd.DataFrame, columns: list[str], out: Findings) -> None:
    rows = []
    for column in columns:
        values = listeners.numbers(people, column).dropna()
        if len(values):
            mean = out.record("participants_mean", column, ALL, values.mean())
            rows.append({"column": column, "people": len(values), "mean": mean, "sd": values.std()})
    out.table(pd.DataFrame(rows), "Means over the people who answered.")


def _choices(people: pd.DataFrame, out: Findings) -> None:
    rows = []
    for column in _CHOICES:
        counts = participants.named(people, column)
        shares = counts[counts > 1] / listeners.words(people, column).count()
        for answer, share in shares.head(_COMMONEST).items():
            out.record("participants_share", column, answer, share)
            rows.append({"column": column, "answer": answer, "share": share})
    out.table(pd.DataFrame(rows), "The commonest answers, as shares of the people who answered.")


def _unclear(people: pd.DataFrame, boxes: list[str], out: Findings) -> None:
    shares = participants.unclear_shares(people, boxes)
    if shares.empty:
        out.lacks("Unclear emotions", f"the column `{participants.UNCLEAR}`")
    out.record_all("unclear", shares)
    out.table(
        shares.rename_axis("scale").reset_index(name="share"),
        "How many of those who gave feedback found each emotion unclear (thesis, Table 2.3).",
    )


def _suggestions(ratings: pd.DataFrame, out: Findings) -> None:
    terms = participants.suggestions(ratings)
    if terms.empty:
        out.lacks("Suggested emotions", "the column `label`")
        return
    out.record("suggested_terms", ALL, ALL, len(terms))
    shared = terms[terms["raters"] > 1]
    out.text(f"Listeners suggested {len(terms)} terms; {len(shared)} came from several people.")
    out.table(
        shared.head(_TERMS).reset_index(),
        "The commonest terms that several people suggested (thesis, Table 2.5).",
    )
