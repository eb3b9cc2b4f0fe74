"""The end of the evaluation stage: joins the tasks' scores, and writes the report."""

import pandas as pd
from kedro.pipeline import Node

from affetto.corpora.corpus import Corpus
from affetto.errors import DataError
from affetto.evaluation.scores import COLUMNS
from affetto.features.tables import FeatureTables
from affetto.reports.overview import overview
from affetto.reports.page import render
from affetto.reports.sections import Sections


def join_scores(name: str, *scores: pd.DataFrame) -> pd.DataFrame:
    scored = [table[COLUMNS] for table in scores if not table.empty]
    if not scored:
        raise DataError(f"{name} has too few tracks with both labels and audio to train any model")
    return pd.concat(scored, ignore_index=True)


def write_report(
    corpus: Corpus, tables: FeatureTables, scores: pd.DataFrame, *parts: Sections
) -> str:
    return render(corpus, [overview(corpus, tables, scores), *parts])


def nodes(tasks: list[str]) -> list[Node]:
    scores = [f"scores_{task}" for task in tasks]
    sections = [*(f"sections_{task}" for task in tasks), "ratings_sections"]
    return [
        Node(join_scores, ["params:name", *scores], "scores", name="join_scores"),
        Node(
            write_report, ["corpus", "feature_tables", "scores", *sections], "report", name="report"
        ),
    ]
